/* What a build without the native engine says, and what it can still do. */
#include "context.h"
#include "support/scratch.h"

static void add_input(void *total) { *(unsigned *)total += sx_any_u8("n"); }
static int target(const uint8_t *data, size_t size) { return size && data[0]; }

static void call_compiled_code(sx_path *path, void *user)
{
    (void)user;
    sx_call(path, SX_VOID, (sx_function)add_input, NULL, 0);
}

static void each_function_says_what_is_missing(void **state)
{
    sx_context *cx = *state;
    const char *cause = "no native engine";
    assert_false(sx_has_native_engine());
    expect_error(cx, sx_prove(cx, add_input, NULL), SX_ERROR_UNSUPPORTED, cause);
    expect_error(cx, sx_replay_property(cx, add_input, NULL, NULL), SX_ERROR_UNSUPPORTED, cause);
    expect_error(cx, sx_explore_target(cx, target, 0, 1), SX_ERROR_UNSUPPORTED, cause);
    expect_error(cx, sx_replay_target(cx, target, NULL), SX_ERROR_UNSUPPORTED, cause);
    expect_error(cx, sx_explore(cx, call_compiled_code, NULL), SX_ERROR_UNSUPPORTED, cause);
    assert_int_equal(sx_replace(cx, (sx_function)target, NULL), SX_ERROR_UNSUPPORTED);
    assert_int_equal(sx_set_model(cx, (sx_function)target, NULL, 0, NULL, NULL),
                     SX_ERROR_UNSUPPORTED);
}

static void a_property_fails_and_its_regression_test_runs(void **state)
{
    (void)state;
    sx_context *cx = sx_context_new();
    unsigned total = 0;
    const char *message;
    sx_test test = {sizeof test, "sum", .property = add_input, &total, .input_file = "n.bin"};
    put_file("n.bin", "\7", 1);
    assert_int_equal(sx_run_test(cx, &test, &message), SX_TEST_PASSED);
    assert_int_equal(total, 7);
    test.input_file = NULL;
    assert_int_equal(sx_run_test(cx, &test, &message), SX_TEST_FAILED);
    expect_text(message, "no native engine");
    sx_context_free(cx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(each_function_says_what_is_missing),
        scratch_test(a_property_fails_and_its_regression_test_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
