/* A saved input stays a test after the fault that it showed is mended. */
#include "api/fixture.h"
#include "common/scratch.h"

typedef struct {
    const char *first_name;
    bool mended;
} version;

static void two_steps(sx_path *path, void *user)
{
    const version *v = user;
    sx_expr first = sx_symbol(path, v->first_name, SX_U8);
    if (!v->mended)
        sx_assert(path, sx_ne(first, sx_lit(7)), "not seven");
    sx_symbol(path, "second", SX_U32);
}

static sx_test_result run(version v, const char *input_file)
{
    sx_context *cx = sx_context_new();
    sx_test test = {.size = sizeof test, .name = "steps", .body = two_steps, .user = &v};
    test.input_file = input_file;
    sx_test_result result = sx_run_test(cx, &test, NULL);
    sx_context_free(cx);
    return result;
}

static void mended_code_may_ask_for_more(void **state)
{
    (void)state;
    const char *saved = "symexe-failures/steps.ktest";
    assert_int_equal(run((version){"first", false}, NULL), SX_TEST_FAILED);
    assert_int_equal(run((version){"first", false}, saved), SX_TEST_FAILED);
    assert_int_equal(run((version){"first", true}, saved), SX_TEST_PASSED);
    /* Zeros in place of the saved value would test nothing. */
    assert_int_equal(run((version){"renamed", true}, saved), SX_TEST_FAILED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(mended_code_may_ask_for_more)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
