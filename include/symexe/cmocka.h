/* Properties as cmocka tests. Header-only: libsymexe does not link cmocka.
 *
 * Each macro is an entry for a CMUnitTest array. It passes only on SX_PROVED, and otherwise fails
 * with the report: the inputs by name, the site, and how to replay it. See sx_run_test(). */
#ifndef SYMEXE_CMOCKA_H
#define SYMEXE_CMOCKA_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif
#include <cmocka.h>
#ifdef __cplusplus
}
#endif

#include <symexe/symexe.h>

/* An ordinary cmocka test that calls sx_any_*(). Its set-up, its tear-down and cmocka's checks of
 * mocks and of test_malloc() run on every path. `options` is as for sx_set_options(). Any argument
 * but the test may be NULL. */
#define sx_cmocka_property(test) SX_CMOCKA_ENTRY_(#test, NULL, test, NULL, NULL, NULL, NULL)
#define sx_cmocka_property_options(test, options)                                                  \
    SX_CMOCKA_ENTRY_(#test, NULL, test, NULL, NULL, options, NULL)
#define sx_cmocka_property_setup_teardown(test, setup, teardown)                                   \
    SX_CMOCKA_ENTRY_(#test, NULL, test, setup, teardown, NULL, NULL)
#define sx_cmocka_property_setup_teardown_options(test, setup, teardown, options)                  \
    SX_CMOCKA_ENTRY_(#test, NULL, test, setup, teardown, options, NULL)

/* The same test on one saved input. */
#define sx_cmocka_regression(test, file) sx_cmocka_regression_setup_teardown(test, NULL, NULL, file)
#define sx_cmocka_regression_setup_teardown(test, setup, teardown, file)                           \
    SX_CMOCKA_ENTRY_(#test "_regression", NULL, test, setup, teardown, NULL, file)

/* An sx_body. Set-up and tear-down run once, and the state is the body's `user`. */
#define sx_cmocka_explore(body) SX_CMOCKA_ENTRY_(#body, body, NULL, NULL, NULL, NULL, NULL)
#define sx_cmocka_explore_options(body, options)                                                   \
    SX_CMOCKA_ENTRY_(#body, body, NULL, NULL, NULL, options, NULL)
#define sx_cmocka_explore_setup_teardown(body, setup, teardown)                                    \
    SX_CMOCKA_ENTRY_(#body, body, NULL, setup, teardown, NULL, NULL)
#define sx_cmocka_explore_setup_teardown_options(body, setup, teardown, options)                   \
    SX_CMOCKA_ENTRY_(#body, body, NULL, setup, teardown, options, NULL)
#define sx_cmocka_explore_regression(body, file)                                                   \
    SX_CMOCKA_ENTRY_(#body "_regression", body, NULL, NULL, NULL, NULL, file)

/* Two functions, as for sx_equivalent() and sx_inverse(). The longer forms also take a
 * precondition, as in sx_comparison, and options; either may be NULL. */
#define sx_cmocka_equivalent(signature, a, b)                                                      \
    SX_CMOCKA_PAIR_(#a " equals " #b, SX_EQUIVALENT, signature, a, b, NULL, NULL)
#define sx_cmocka_equivalent_given(signature, a, b, precondition, options)                         \
    SX_CMOCKA_PAIR_(#a " equals " #b, SX_EQUIVALENT, signature, a, b, precondition, options)
#define sx_cmocka_inverse(signature, f, undo)                                                      \
    SX_CMOCKA_PAIR_(#undo " undoes " #f, SX_INVERSE, signature, f, undo, NULL, NULL)
#define sx_cmocka_inverse_given(signature, f, undo, precondition, options)                         \
    SX_CMOCKA_PAIR_(#undo " undoes " #f, SX_INVERSE, signature, f, undo, precondition, options)

/* Everything below is private. */

typedef struct {
    sx_body *body;
    CMUnitTestFunction test;
    CMFixtureFunction setup, teardown;
    const char *options, *input_file;
    sx_comparison comparison; /* its size is 0 where there is none */
    const char *file;
    int line;
} sx_cmocka_entry_;

/* clang-format off */
#ifdef __cplusplus
#define SX_CMOCKA_STORE_(...) [] { static sx_cmocka_entry_ entry = {__VA_ARGS__}; return &entry; }()
#else
#define SX_CMOCKA_STORE_(...) &(sx_cmocka_entry_){__VA_ARGS__}
#endif
#define SX_CMOCKA_UNIT_(name, ...)                                                                 \
    {name, sx_cmocka_run_, NULL, sx_cmocka_end_, SX_CMOCKA_STORE_(__VA_ARGS__, __FILE__, __LINE__)}
#define SX_CMOCKA_ENTRY_(name, ...)                                                                \
    SX_CMOCKA_UNIT_(name, __VA_ARGS__, {0, SX_EQUIVALENT, NULL, NULL, NULL, NULL})
#define SX_CMOCKA_PAIR_(name, relation, signature, first, second, precondition, options)           \
    SX_CMOCKA_UNIT_(name, NULL, NULL, NULL, NULL, options, NULL,                                   \
                    {sizeof(sx_comparison), relation, signature, (sx_function)(first),             \
                     (sx_function)(second), (sx_function)(precondition)})
/* clang-format on */

/* The test that is running. The engine knows the bounds of a static variable, and not of an entry
 * on main()'s stack. A failed assertion leaves by longjmp, so sx_cmocka_end_() tidies up. */
static struct {
    sx_cmocka_entry_ entry;
    sx_context *cx;
    bool needs_teardown;
    volatile bool lacks_entry; /* read after a crash */
} sx_cmocka_now_;
static void *sx_cmocka_state_;

static inline void sx_cmocka_set_up_(void)
{
    CMFixtureFunction setup = sx_cmocka_now_.entry.setup;
    _assert_true(!setup || setup(&sx_cmocka_state_) == 0, "the set-up returns 0",
                 sx_cmocka_now_.entry.file, sx_cmocka_now_.entry.line);
    sx_cmocka_now_.needs_teardown = sx_cmocka_now_.entry.teardown != NULL;
}

static inline void sx_cmocka_tear_down_(void)
{
    if (!sx_cmocka_now_.needs_teardown)
        return;
    sx_cmocka_now_.needs_teardown = false;
    _assert_true(sx_cmocka_now_.entry.teardown(&sx_cmocka_state_) == 0, "the tear-down returns 0",
                 sx_cmocka_now_.entry.file, sx_cmocka_now_.entry.line);
}

static inline void sx_cmocka_one_path_(void *unused)
{
    (void)unused;
    sx_cmocka_set_up_();
    sx_end_test_stage(SX_STAGE_SET_UP);
    sx_cmocka_now_.entry.test(&sx_cmocka_state_);
    sx_end_test_stage(SX_STAGE_TEST);
    if (sx_cmocka_now_.needs_teardown) {
        sx_cmocka_tear_down_();
        sx_end_test_stage(SX_STAGE_TEAR_DOWN);
    }
}

static inline void sx_cmocka_run_(void **state)
{
    /* A group's state replaces the entry's initial state, and cmocka documents no other way to tell
     * a function which test it is. It does keep the test's address just before the state. Should a
     * version not, the test fails here, by the check or by a crash that cmocka catches. */
    sx_cmocka_now_.lacks_entry = true;
    const struct CMUnitTest *unit = ((const struct CMUnitTest *volatile *)state)[-1];
    if (!unit || *(const volatile CMUnitTestFunction *)&unit->test_func != sx_cmocka_run_) {
        _fail(__FILE__, __LINE__);
        return;
    }
    sx_cmocka_now_.lacks_entry = false;

    const sx_cmocka_entry_ *entry = (const sx_cmocka_entry_ *)unit->initial_state;
    sx_cmocka_now_.entry = *entry;
    sx_cmocka_now_.cx = sx_context_new();
    sx_cmocka_state_ = *state == entry ? NULL : *state;
    sx_test test = {sizeof test, unit->name,     entry->body,       NULL,
                    NULL,        entry->options, entry->input_file, NULL};
    if (entry->body) {
        sx_cmocka_set_up_();
        test.user = sx_cmocka_state_;
    } else if (entry->comparison.size) {
        test.comparison = &entry->comparison;
    } else {
        test.property = sx_cmocka_one_path_;
    }

    const char *message = "";
    sx_test_result result = sx_run_test(sx_cmocka_now_.cx, &test, &message);
    /* In pieces, since cmocka cuts a long message short. */
    for (size_t left = strlen(message), piece; left; left -= piece, message += piece) {
        piece = left < 512 ? left : 512;
        print_error("%.*s", (int)piece, message);
    }
    /* Now, or cmocka would take the set-up's blocks for the test's leaks. */
    sx_cmocka_tear_down_();
    if (result == SX_TEST_SKIPPED)
        _skip(entry->file, entry->line);
    if (result == SX_TEST_FAILED)
        _fail(entry->file, entry->line);
}

static inline int sx_cmocka_end_(void **state)
{
    (void)state;
    if (sx_cmocka_now_.lacks_entry)
        print_error("symexe/cmocka.h cannot find its test: this version of cmocka, or whatever "
                    "called the entry, keeps a test's state in another way. Use sx_run_test().\n");
    sx_cmocka_now_.lacks_entry = false;
    sx_context_free(sx_cmocka_now_.cx);
    sx_cmocka_now_.cx = NULL;
    sx_cmocka_tear_down_();
    return 0;
}

#endif
