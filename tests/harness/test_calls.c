/* The functions of native.h: the explicit API and compiled code, calling each other. */
#include <unistd.h>

#include "common/failing_malloc.h"
#include "context.h"
#include "subjects.h"

static sx_value address_of(const void *pointer)
{
    return (sx_value){.value = sx_lit((int64_t)(uintptr_t)pointer)};
}

static void sum_matches(sx_path *path, void *user)
{
    (void)user;
    static const sx_type types[] = {SX_I8, SX_U8, SX_I16, SX_U16, SX_I32, SX_U32, SX_I64, SX_U64};
    for (int chosen = 0; chosen < 8; chosen++) {
        sx_value arguments[8];
        for (int i = 0; i < 8; i++)
            arguments[i] = (sx_value){.value = sx_lit(0)};
        sx_expr x = sx_symbol(path, "x", types[chosen]);
        x = arguments[chosen].value = chosen % 2 ? sx_zext(x, 64) : sx_sext(x, 64);
        sx_value sum = sx_call(path, SX_I64, (sx_function)weighted_sum, arguments, 8);
        sx_assert(path, sx_eq(sum.value, sx_mul(x, sx_lit(chosen + 1))), "weighted");
    }
}

static void values_pass_in_registers_and_on_the_stack(void **state)
{
    expect_verdict(*state, sx_explore(*state, sum_matches, NULL), SX_PROVED);
}

static void store_and_read(sx_path *path, void *user)
{
    sx_expr index = sx_symbol(path, "index", SX_U8), byte = sx_symbol(path, "byte", SX_U8);
    sx_assume(path, sx_ule(index, sx_lit(*(int *)user)));
    sx_value arguments[] = {
        {.pointer = sx_symbolic_bytes(path, "bytes", 4)}, {.value = index}, {.value = byte}};
    sx_ptr stored = sx_call(path, SX_PTR, (sx_function)store_at, arguments, 3).pointer;
    sx_assert(path, sx_eq(sx_load(path, stored, SX_U8), byte), "stored");
}

static void pointers_keep_their_bounds(void **state)
{
    expect_verdict(*state, sx_explore(*state, store_and_read, &(int){3}), SX_PROVED);
    const sx_fault *fault =
        only_fault(*state, sx_explore(*state, store_and_read, &(int){200}), "out-of-bounds-write");
    assert_int_equal(sx_input_value(fault->input, "index"), 4);
    assert_string_equal(fault->function, "store_at");
    assert_true(fault->confirmed);
}

static void use_host_memory(sx_path *path, void *user)
{
    sx_branch(path, sx_eq(sx_symbol(path, "fork", SX_U8), sx_lit(1)));
    sx_value pointer = address_of(user);
    for (int expected = 1; expected <= 2; expected++) {
        sx_expr count = sx_call(path, SX_I32, (sx_function)count_up, NULL, 0).value;
        sx_assert(path, sx_eq(count, sx_lit(expected)), "sees the earlier call's write");
        *(int *)user = expected;
        sx_expr read = sx_call(path, SX_I32, (sx_function)read_through, &pointer, 1).value;
        sx_assert(path, sx_eq(read, sx_lit(expected)), "sees the host's write");
    }
}

static void each_path_has_its_own_view_of_the_host(void **state)
{
    static int number;
    expect_verdict(*state, sx_explore(*state, use_host_memory, &number), SX_PROVED);
    assert_int_equal(sx_get_report(*state)->paths, 2);
    assert_int_equal(counter, 0);
}

static void maybe_exit(sx_path *path, void *user)
{
    (void)user;
    sx_value wanted = {.value = sx_symbol(path, "wanted", SX_U8)};
    sx_call(path, SX_VOID, (sx_function)exit_if, &wanted, 1);
    sx_assert(path, sx_eq(wanted.value, sx_lit(0)), "returned");
}

static void exit_finishes_the_path(void **state)
{
    expect_verdict(*state, sx_explore(*state, maybe_exit, NULL), SX_PROVED);
    assert_int_equal(sx_get_report(*state)->paths, 2);
}

static void call_wrongly(sx_path *path, void *user)
{
    sx_value both = {sx_lit(1), sx_symbolic_bytes(path, "bytes", 1)};
    int mistake = *(int *)user;
    sx_call(path, mistake == 0 ? (sx_type)999 : SX_VOID,
            mistake == 1 ? NULL : (sx_function)count_up, &both,
            mistake == 2 ? SX_MAX_ARGUMENTS + 1 : mistake == 3);
}

static void mistakes_are_errors(void **state)
{
    static const char *const causes[] = {"the result", "null", "more than 16", "both"};
    for (int i = 0; i < 4; i++)
        expect_error(*state, sx_explore(*state, call_wrongly, &i), SX_ERROR_ARGUMENT, causes[i]);
    assert_int_equal(sx_replace(*state, NULL, NULL), SX_ERROR_ARGUMENT);
    assert_int_equal(sx_replace(NULL, (sx_function)count_up, NULL), SX_ERROR_ARGUMENT);
    assert_int_equal(
        sx_set_model(*state, (sx_function)count_up, (sx_type[]){SX_VOID}, 1, NULL, NULL),
        SX_ERROR_ARGUMENT);
    assert_int_equal(sx_error(*state), SX_OK);
}

static sx_value register_model(sx_path *path, const sx_value *arguments, void *most)
{
    sx_store(path, arguments[1].pointer, SX_U8, sx_extract(arguments[0].value, 0, 8));
    sx_expr reading = sx_symbol(path, "register", SX_U32);
    sx_branch(path, sx_ult(reading, sx_lit(10)));
    sx_assume(path, sx_ule(reading, sx_lit(*(int *)most)));
    return (sx_value){.value = reading};
}

static void expect_bad_reading(sx_context *cx)
{
    uint32_t result;
    const sx_fault *fault =
        only_fault(cx, sx_prove(cx, drive_hardware, &result), "division-by-zero");
    assert_int_equal(sx_input_value(fault->input, "register"), 0xbeef);
    assert_true(fault->confirmed);
}

static void a_model_stands_for_hardware(void **state)
{
    sx_context *cx = *state;
    static const sx_type parameters[] = {SX_U32, SX_PTR};
    uint32_t result;
    int most = 0xbeee;
    sx_set_option(cx, "confirm", "native");
    assert_int_equal(
        sx_set_model(cx, (sx_function)read_register, parameters, 2, register_model, &most), SX_OK);
    expect_verdict(cx, sx_prove(cx, drive_hardware, &result), SX_PROVED);
    assert_int_equal(sx_get_report(cx)->paths, 2);
    most = 0xffff;
    expect_bad_reading(cx);
    sx_reset(cx);
    expect_bad_reading(cx);

    assert_int_equal(sx_set_model(cx, (sx_function)read_register, NULL, 0, NULL, NULL), SX_OK);
    expect_verdict(cx, sx_prove(cx, drive_hardware, &result), SX_PROVED);
    assert_int_equal(sx_get_report(cx)->paths, 1);
}

static void a_replacement_stands_for_hardware(void **state)
{
    uint32_t result;
    assert_int_equal(sx_replace(*state, (sx_function)read_register, (sx_function)any_register),
                     SX_OK);
    expect_bad_reading(*state);
    assert_int_equal(sx_replace(*state, (sx_function)read_register, NULL), SX_OK);
    expect_verdict(*state, sx_prove(*state, drive_hardware, &result), SX_PROVED);
}

static void a_replacement_overrides_the_c_librarys_model(void **state)
{
    expect_verdict(*state, sx_prove(*state, call_getpid, &(int){2}), SX_REFUTED);
    assert_int_equal(sx_replace(*state, (sx_function)getpid, (sx_function)count_up), SX_OK);
    expect_verdict(*state, sx_prove(*state, call_getpid, &(int){2}), SX_PROVED);
}

static sx_value misbehave(sx_path *path, const sx_value *arguments, void *cx)
{
    (void)arguments;
    assert_int_equal(sx_replace(cx, (sx_function)count_up, NULL), SX_ERROR_STATE);
    return sx_call(path, SX_I32, (sx_function)count_up, NULL, 0);
}

static void a_model_cannot_enter_the_engine(void **state)
{
    uint32_t result;
    sx_set_model(*state, (sx_function)read_register, NULL, 0, misbehave, *state);
    expect_error(*state, sx_prove(*state, drive_hardware, &result), SX_ERROR_STATE, "sx_replace");
}

/* Leaks are left to LeakSanitizer: the engine frees blocks that libdw made, which spoils a count.
 */
static void a_lack_of_memory_is_an_error(void **state)
{
    (void)state;
    static const sx_type parameters[] = {SX_U32, SX_PTR};
    bool failed = true;
    for (long allowed = 0; failed; allowed += 1 + allowed / 16) {
        uint32_t result;
        sx_context *cx = sx_context_new();
        fail_allocation_after(allowed, allowed % 2);
        sx_set_model(cx, (sx_function)read_register, parameters, 2, register_model, &(int){0xffff});
        sx_verdict verdict = sx_prove(cx, drive_hardware, &result);
        failed = stop_failing_allocations();
        assert_true(verdict == SX_REFUTED || (verdict == SX_INVALID && failed));
        assert_int_equal(sx_error(cx), verdict == SX_INVALID ? SX_ERROR_MEMORY : SX_OK);
        sx_context_free(cx);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(values_pass_in_registers_and_on_the_stack),
        context_test(pointers_keep_their_bounds),
        context_test(each_path_has_its_own_view_of_the_host),
        context_test(exit_finishes_the_path),
        context_test(mistakes_are_errors),
        context_test(a_model_stands_for_hardware),
        context_test(a_replacement_stands_for_hardware),
        context_test(a_replacement_overrides_the_c_librarys_model),
        context_test(a_model_cannot_enter_the_engine),
        cmocka_unit_test(a_lack_of_memory_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
