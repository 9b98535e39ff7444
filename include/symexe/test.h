/* A property as a unit test, for any framework; cmocka.h is built on this. */
#ifndef SYMEXE_TEST_H
#define SYMEXE_TEST_H

#include <symexe/equivalence.h>
#include <symexe/explore.h>
#include <symexe/property.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What sx_run_test() runs. Later versions only append fields, for which zero is the default. */
typedef struct {
    size_t size; /* sizeof(sx_test) */
    const char *name;
    sx_body *body; /* set one of these two, or else `comparison` */
    sx_property *property;
    void *user;
    const char *options;    /* as for sx_set_options(), or NULL; SYMEXE_OPTIONS overrides them */
    const char *input_file; /* makes it a regression test, of just this saved input */
    const sx_comparison *comparison;
} sx_test;

/* What to tell the test framework. */
typedef enum { SX_TEST_FAILED = 0, SX_TEST_PASSED = 1, SX_TEST_SKIPPED = 2 } sx_test_result;

/* Passes only on SX_PROVED or, for a regression test, if the input runs to its end with no fault;
 * a property then also gets a real call, as by sx_run_native(). Inputs that the code makes after
 * all the saved ones are zeros. It is skipped if every input reaches the framework's skip.
 *
 * `*message` is text to print, valid as long as the context or until the next test. After a proof
 * it has the assumptions that bear on it, and any warnings. After a failure it has the report and
 * the commands that replay its faults. Their inputs are saved in the folder "symexe-failures" or,
 * with the option "out", in a folder there that is named after the test.
 *
 * If the environment variable SYMEXE_REPLAY is "NAME=FILE", the test of that name runs just that
 * input, a property by a real call alone, and other tests are skipped. */
sx_test_result sx_run_test(sx_context *cx, const sx_test *test, const char **message);

/* Which of a cmocka test's functions has just returned. */
typedef enum { SX_STAGE_SET_UP = 0, SX_STAGE_TEST = 1, SX_STAGE_TEAR_DOWN = 2 } sx_test_stage;

/* Inside a property that has used a cmocka assertion: makes the checks that cmocka makes when such
 * a function returns, of mocks that are left over and of blocks from test_malloc(). In a real call
 * it does nothing. The entries of cmocka.h call it for you. */
void sx_end_test_stage(sx_test_stage stage);

#ifdef __cplusplus
}
#endif

#endif
