/* The explicit API's accesses through pointers that come from compiled code. */
#include "context.h"
#include "subjects.h"

static sx_ptr call_for_pointer(sx_path *path, destination where)
{
    sx_value argument = {.value = sx_lit(where)};
    return sx_call(path, SX_PTR, (sx_function)pointer_to, &argument, 1).pointer;
}

static sx_expr any_up_to(sx_path *path, int64_t most)
{
    sx_expr number = sx_symbol(path, "number", SX_U64);
    sx_assume(path, sx_ule(number, sx_lit(most)));
    return number;
}

typedef struct {
    destination where;
    int64_t last_offset;
} reach;

static void write_within(sx_path *path, void *user)
{
    const reach *r = user;
    sx_ptr start = call_for_pointer(path, r->where);
    sx_store(path, sx_ptr_add(start, any_up_to(path, r->last_offset)), SX_U8, sx_lit(1));
}

static void a_result_has_the_checks_of_compiled_code(void **state)
{
    sx_context *cx = *state;
    expect_verdict(cx, sx_explore(cx, write_within, &(reach){TO_GLOBAL, 15}), SX_PROVED);
    static const struct {
        reach reach;
        const char *kind;
    } wrong[] = {{{TO_GLOBAL, 16}, "out-of-bounds-write"},
                 {{TO_GLOBAL, 1 << 30}, "out-of-bounds-write"},
                 {{TO_LITERAL, 0}, "read-only-write"},
                 {{TO_ENDED_FRAME, 0}, "use-after-free"},
                 {{TO_NOWHERE, 0}, "invalid-pointer"}};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        reach r = wrong[i].reach;
        assert_true(only_fault(cx, sx_explore(cx, write_within, &r), wrong[i].kind)->confirmed);
    }
}

static void hand_back(sx_path *path, void *last)
{
    sx_value arguments[] = {{.pointer = call_for_pointer(path, TO_GLOBAL)},
                            {.value = sx_lit(*(int *)last)},
                            {.value = sx_lit(1)}};
    sx_assert(path, sx_eq(sx_bounds_size(arguments[0].pointer.bounds), sx_lit(16)), "the size");
    sx_call(path, SX_VOID, (sx_function)store_at, arguments, 3);
}

static void a_result_keeps_its_bounds_on_the_way_back(void **state)
{
    expect_verdict(*state, sx_explore(*state, hand_back, &(int){15}), SX_PROVED);
    only_fault(*state, sx_explore(*state, hand_back, &(int){16}), "out-of-bounds-write");
}

static void hand_back_dangling(sx_path *path, void *user)
{
    (void)user;
    sx_value dangling = {.pointer = call_for_pointer(path, TO_ENDED_FRAME)};
    sx_call(path, SX_I32, (sx_function)read_through, &dangling, 1);
}

static void a_later_call_does_not_revive_a_frame(void **state)
{
    only_fault(*state, sx_explore(*state, hand_back_dangling, NULL), "use-after-free");
}

static void write_then_call(sx_path *path, void *user)
{
    (void)user;
    sx_expr byte = sx_symbol(path, "byte", SX_U8);
    sx_store(path, sx_ptr_add(call_for_pointer(path, TO_GLOBAL), sx_lit(3)), SX_U8, byte);
    sx_value index = {.value = sx_lit(3)};
    sx_expr read = sx_call(path, SX_U8, (sx_function)byte_of_global, &index, 1).value;
    sx_assert(path, sx_eq(read, byte), "the call sees the write");
}

static void a_later_call_sees_what_the_body_wrote(void **state)
{
    expect_verdict(*state, sx_explore(*state, write_then_call, NULL), SX_PROVED);
}

static void read_narrowed(sx_path *path, void *user)
{
    (void)user;
    sx_load(path, sx_ptr_narrow(path, call_for_pointer(path, TO_GLOBAL), sx_lit(3)), SX_U32);
}

static void ask_whether_it_fits(sx_path *path, void *user)
{
    (void)user;
    sx_ptr global = call_for_pointer(path, TO_GLOBAL), literal = call_for_pointer(path, TO_LITERAL);
    sx_expr size = sx_symbol(path, "size", SX_U64), one = sx_lit(1);
    sx_assert(path, sx_eq(sx_ptr_writable(path, global, size), sx_ule(size, sx_lit(16))), "global");
    sx_assert(path, sx_in_bounds(path, literal, one), "read a literal");
    sx_assert(path, sx_not(sx_ptr_writable(path, literal, one)), "write a literal");
    sx_assert(path, sx_not(sx_in_bounds(path, call_for_pointer(path, TO_NOWHERE), one)), "wild");
    sx_assert(path, sx_not(sx_in_bounds(path, call_for_pointer(path, TO_ENDED_FRAME), one)),
              "ended");
    sx_assert(path, sx_ptr_same_object(path, global, sx_ptr_add(global, one)), "same");
    sx_assert(path, sx_not(sx_ptr_same_object(path, global, literal)), "different");
}

static void protect(sx_path *path, void *user)
{
    (void)user;
    sx_make_read_only(path, call_for_pointer(path, TO_GLOBAL));
}

static void other_uses_are_checked_or_unknown(void **state)
{
    only_fault(*state, sx_explore(*state, read_narrowed, NULL), "out-of-bounds-read");
    expect_verdict(*state, sx_explore(*state, ask_whether_it_fits, NULL), SX_PROVED);
    expect_verdict(*state, sx_explore(*state, protect, NULL), SX_UNKNOWN);
}

static void read_anywhere(sx_path *path, void *user)
{
    (void)user;
    call_for_pointer(path, TO_GLOBAL);
    sx_load(path, sx_ptr_from_int(path, sx_symbol(path, "address", SX_U64)), SX_U8);
}

static void a_wild_pointer_is_a_fault(void **state)
{
    expect_verdict(*state, sx_explore(*state, read_anywhere, NULL), SX_REFUTED);
}

typedef struct {
    int64_t byte, most;
} filling;

static sx_value fill_buffer(sx_path *path, const sx_value *arguments, void *user)
{
    const filling *f = user;
    sx_fill(path, arguments[0].pointer, sx_lit(f->byte), any_up_to(path, f->most));
    return (sx_value){0};
}

static sx_value free_buffer(sx_path *path, const sx_value *arguments, void *user)
{
    (void)user;
    sx_free(path, arguments[0].pointer);
    return (sx_value){0};
}

static sx_verdict prove_with(sx_context *cx, sx_property *property, sx_model *model, void *user)
{
    assert_int_equal(sx_set_model(cx, (sx_function)receive, (sx_type[]){SX_PTR}, 1, model, user),
                     SX_OK);
    return sx_prove(cx, property, NULL);
}

static void a_model_is_held_to_its_callers_buffer(void **state)
{
    sx_context *cx = *state;
    sx_property *const callers[] = {receive_on_stack, receive_on_heap};
    for (size_t i = 0; i < 2; i++) {
        expect_verdict(cx, prove_with(cx, callers[i], fill_buffer, &(filling){1, 8}), SX_PROVED);
        only_fault(cx, prove_with(cx, callers[i], fill_buffer, &(filling){2, 8}), "assertion");
        const sx_fault *fault = only_fault(
            cx, prove_with(cx, callers[i], fill_buffer, &(filling){1, 9}), "out-of-bounds-write");
        assert_int_equal(sx_input_value(fault->input, "number"), 9);
        assert_true(fault->confirmed);
    }
}

static void the_caller_sees_that_a_model_freed_its_block(void **state)
{
    only_fault(*state, prove_with(*state, receive_on_heap, free_buffer, NULL), "use-after-free");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(a_result_has_the_checks_of_compiled_code),
        context_test(a_result_keeps_its_bounds_on_the_way_back),
        context_test(a_later_call_does_not_revive_a_frame),
        context_test(a_later_call_sees_what_the_body_wrote),
        context_test(other_uses_are_checked_or_unknown),
        context_test(a_wild_pointer_is_a_fault),
        context_test(a_model_is_held_to_its_callers_buffer),
        context_test(the_caller_sees_that_a_model_freed_its_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
