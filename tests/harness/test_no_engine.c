/* What a build without the native engine says, and what it can still do. */
#include "common/scratch.h"
#include "context.h"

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

static void ask_for_a_number(sx_path *path, void *user)
{
    (void)user;
    sx_assert(path, sx_const(sx_path_context(path), 1, sx_any_u8("n") == 0), NULL);
}

static void assume_in_plain_c(sx_path *path, void *user)
{
    (void)path, (void)user;
    sx_given(false);
}

static void call_for_real(sx_path *path, void *total)
{
    sx_context *other = sx_context_new();
    sx_input *input = sx_input_from_bytes(other, "\7", 1);
    sx_run_native(other, add_input, total, input);
    sx_assert(path, sx_const(sx_path_context(path), 1, *(unsigned *)total == 7), NULL);
    sx_input_free(input);
    sx_context_free(other);
}

static void a_body_is_not_proved_on_the_inputs_of_a_property(void **state)
{
    sx_context *cx = *state;
    expect_error(cx, sx_explore(cx, ask_for_a_number, NULL), SX_ERROR_STATE, "sx_symbol()");
    expect_error(cx, sx_explore(cx, assume_in_plain_c, NULL), SX_ERROR_STATE, "sx_assume()");
    assert_int_equal(sx_any_u8("outside"), 0);
    expect_verdict(cx, sx_explore(cx, call_for_real, &(unsigned){0}), SX_PROVED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(each_function_says_what_is_missing),
        context_test(a_body_is_not_proved_on_the_inputs_of_a_property),
        scratch_test(a_property_fails_and_its_regression_test_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
