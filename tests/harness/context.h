/* A context for each test, and short ways to look at its report. */
#ifndef TESTS_HARNESS_CONTEXT_H
#define TESTS_HARNESS_CONTEXT_H

#include <string.h>

#include <symexe/symexe.h>

#include "common/unit.h"

static inline int make_context(void **state) { return (*state = sx_context_new()) == NULL; }

static inline int free_context(void **state)
{
    sx_context_free(*state);
    return 0;
}

#define context_test(test) cmocka_unit_test_setup_teardown(test, make_context, free_context)

static inline void expect_verdict(sx_context *cx, sx_verdict actual, sx_verdict wanted)
{
    if (actual != wanted)
        sx_print_report(sx_get_report(cx), stderr);
    assert_string_equal(sx_verdict_name(actual), sx_verdict_name(wanted));
}

static inline const sx_fault *only_fault(sx_context *cx, sx_verdict actual, const char *kind)
{
    expect_verdict(cx, actual, SX_REFUTED);
    const sx_report *report = sx_get_report(cx);
    assert_int_equal(report->fault_count, 1);
    assert_string_equal(report->faults[0]->kind, kind);
    return report->faults[0];
}

static inline void expect_text(const char *text, const char *piece)
{
    if (!text || !strstr(text, piece))
        fail_msg("\"%s\" is not in \"%s\"", piece, text ? text : "(null)");
}

/* Also clears the error. */
static inline void expect_error(sx_context *cx, sx_verdict actual, sx_status status,
                                const char *piece)
{
    expect_verdict(cx, actual, SX_INVALID);
    assert_int_equal(sx_error(cx), status);
    expect_text(sx_error_message(cx), piece);
    sx_clear_error(cx);
}

#endif
