#include "trial.h"

sx_context *cx;

int open_context(void **state)
{
    (void)state;
    cx = sx_context_new();
    return cx == NULL;
}

int close_context(void **state)
{
    (void)state;
    sx_context_free(cx);
    return 0;
}

bool has_verdict(sx_verdict found, sx_verdict expected)
{
    if (found != expected)
        sx_print_report(sx_get_report(cx), stderr);
    return found == expected;
}

const sx_fault *fault_of(const char *kind)
{
    const sx_report *report = sx_get_report(cx);
    assert_true(report->fault_count > 0);
    const sx_fault *fault = report->faults[0];
    assert_string_equal(fault->kind, kind);
    if (strcmp(kind, "mismatch") == 0)
        assert_contains(fault->note, "real calls show the mismatch");
    return fault;
}

uint64_t mismatch_value(const char *name)
{
    return sx_input_value(fault_of("mismatch")->input, name);
}

void assert_contains(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        fail_msg("\"%s\" is not in \"%s\"", part, text ? text : "(null)");
}

bool is_assumed(const char *part)
{
    const sx_report *report = sx_get_report(cx);
    for (size_t i = 0; i < report->assumption_count; i++)
        if (strstr(report->assumptions[i], part))
            return true;
    return false;
}
