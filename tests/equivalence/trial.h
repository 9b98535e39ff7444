/* Short ways to run a comparison in the tests' one context, and to look at its report. */
#ifndef TESTS_EQUIVALENCE_TRIAL_H
#define TESTS_EQUIVALENCE_TRIAL_H

#include <symexe/cmocka.h>

#include "subjects.h"

#define F(function) ((sx_function)(function))

extern sx_context *cx;

int open_context(void **state);
int close_context(void **state);
#define trial(test) cmocka_unit_test_setup_teardown(test, open_context, close_context)

/* Prints the report if the verdict is another. */
bool has_verdict(sx_verdict found, sx_verdict expected);

#define assert_equivalent(verdict, signature, a, b)                                                \
    assert_true(has_verdict(sx_equivalent(cx, signature, F(a), F(b)), verdict))
#define assert_inverse(verdict, signature, a, b)                                                   \
    assert_true(has_verdict(sx_inverse(cx, signature, F(a), F(b)), verdict))

/* The report's first fault, which must be of this kind. A mismatch must be confirmed. */
const sx_fault *fault_of(const char *kind);
uint64_t mismatch_value(const char *name);

void assert_contains(const char *text, const char *part);
bool is_assumed(const char *part);

int run_entry_tests(void);
int run_error_tests(void);
int run_inverse_tests(void);
int run_isolation_tests(void);
int run_random_tests(void);
int run_signature_tests(void);

#endif
