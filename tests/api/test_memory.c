/* What memory.h promises, beyond what the random programs cover. */
#include "api/fixture.h"

#define GIGABYTE (INT64_C(1) << 30)

static sx_expr byte_at(sx_path *path, sx_ptr p, sx_expr offset)
{
    return sx_load(path, sx_ptr_add(p, offset), SX_U8);
}

static void types_read_bytes_in_their_order(void **state)
{
    static const uint64_t expected[] = {0x81,   0x0281,     0x04030281,        0x0807060504030281,
                                        0x8102, 0x81020304, 0x8102030405060708};
    sx_path *path = sx_path_new(*state);
    sx_ptr p = sx_ptr_add(sx_alloc_copy(path, "bytes", "\0\x81\2\3\4\5\6\7\10", 9), sx_lit(1));
    for (sx_type type = SX_U8; type <= SX_I64_BE; type++) {
        sx_expr value = sx_load(path, p, type);
        assert_int_equal(constant_value(value), expected[(type - SX_U8) / 2]);
        sx_ptr copy = sx_alloc(path, "copy", sx_lit(sx_width(value) / 8));
        sx_store(path, copy, type, value);
        assert_int_equal(constant_value(sx_load(path, copy, SX_U8)), 0x81);
    }
}

/* Swaps bytes through memory and back by shifts, with one mask that may be wrong. */
static void swap_twice(sx_path *path, void *mask)
{
    sx_expr host = sx_symbol(path, "host", SX_U16);
    sx_ptr buffer = sx_alloc(path, "buffer", sx_lit(2));
    sx_store(path, buffer, SX_U16_BE, host);
    sx_expr net = sx_load(path, buffer, SX_U16);
    sx_expr low = sx_and(sx_lshr(net, sx_lit(8)), sx_lit(*(int *)mask));
    sx_assert(path, sx_eq(sx_or(sx_shl(net, sx_lit(8)), low), host), "restored");
}

static void an_inversion_is_proved_and_a_slip_is_caught(void **state)
{
    assert_int_equal(sx_explore(*state, swap_twice, &(int){0xff}), SX_PROVED);
    assert_int_equal(sx_explore(*state, swap_twice, &(int){0xf7}), SX_REFUTED);
    assert_int_equal(witness_value(*state, "assertion", "host"), 8);
}

/* After the example in the EXE paper: an element is changed through a byte pointer, and then serves
 * as an index and as a divisor. */
static void index_and_divide(sx_path *path, void *user)
{
    (void)user;
    sx_ptr words = sx_alloc_copy(path, "words", (uint16_t[]){3, 1, 4}, 6);
    sx_expr i = any_offset(path, "i");
    if (!sx_branch(path, sx_ult(i, sx_lit(3))))
        return;
    sx_ptr element = sx_ptr_add(words, sx_shl(i, sx_lit(1)));
    sx_store(path, element, SX_U8, sx_add(sx_load(path, element, SX_U8), sx_lit(-1)));
    sx_expr changed = sx_load(path, element, SX_U16);
    sx_expr other =
        sx_load(path, sx_ptr_add(words, sx_shl(sx_zext(changed, 64), sx_lit(1))), SX_U16);
    sx_assert(path, sx_eq(sx_compute(path, SX_U16, other, SX_DIV, changed), sx_lit(2)), NULL);
}

static void checks_cover_every_input_of_a_path(void **state)
{
    assert_int_equal(sx_explore(*state, index_and_divide, NULL), SX_REFUTED);
    const sx_report *report = sx_get_report(*state);
    assert_true(report->complete && report->paths == 2 && report->fault_count == 2);
    assert_int_equal(witness_value(*state, "out-of-bounds-read", "i"), 2);
    assert_int_equal(witness_value(*state, "division-by-zero", "i"), 1);
}

static void pointers_wander_compare_and_narrow(void **state)
{
    sx_path *path = sx_path_new(*state);
    sx_expr far = sx_symbol(path, "far", SX_U64), near = any_offset(path, "near");
    sx_ptr start = sx_alloc(path, "record", sx_lit(300)), other = sx_alloc(path, "other", near);
    sx_ptr inside = sx_ptr_add(sx_ptr_add(sx_ptr_add(start, far), near), sx_neg(far));
    sx_store(path, inside, SX_U8, sx_lit(1));
    assert_true(always(path, sx_eq(sx_ptr_diff(path, start, inside), sx_neg(near))));
    assert_true(always(path, sx_ptr_le(path, start, inside)));
    assert_true(always(path, sx_eq(sx_ptr_lt(path, start, inside), sx_ne(near, sx_lit(0)))));
    assert_true(always(path, sx_ptr_lt(path, sx_ptr_add(start, sx_lit(-1)), start)));
    assert_true(always(path, sx_not(sx_ptr_eq(path, other, inside))));
    assert_true(always(path, sx_eq(sx_bounds_size(other.bounds), near)));

    sx_ptr field = sx_ptr_narrow(path, inside, sx_lit(100));
    assert_int_equal(constant_value(sx_bounds_size(field.bounds)), 100);
    assert_true(always(path, sx_eq(field.offset, sx_lit(0))));
    assert_true(always(path, sx_ptr_eq(path, field, inside)));
    assert_true(
        always(path, sx_eq(sx_in_bounds(path, field, sx_lit(100)), sx_ule(near, sx_lit(200)))));
    assert_true(always(path, sx_ptr_same_object(path, field, start)));
    assert_true(always(path, sx_not(sx_ptr_same_object(path, other, start))));
    assert_true(always(path, sx_eq(sx_ptr_overlap(path, start, sx_lit(7), inside, sx_lit(1)),
                                   sx_ult(near, sx_lit(7)))));
    assert_true(always(path, sx_not(sx_ptr_overlap(path, start, far, other, near))));
    assert_true(always(path, sx_ptr_writable(path, other, near)));
    sx_make_read_only(path, other);
    assert_true(always(path, sx_eq(sx_ptr_writable(path, other, near), sx_eq(near, sx_lit(0)))));
    sx_ptr widened = sx_ptr_from_int(path, sx_ptr_to_int(path, field));
    assert_true(always(path, sx_eq(sx_bounds_size(widened.bounds), sx_lit(300))));
    assert_int_equal(sx_get_report(*state)->fault_count, 0);

    sx_ptr_lt(path, start, other);
    assert_false(sx_path_alive(path));
    assert_true(contains(fault_of(*state, "invalid-pointer")->message, "different objects"));
}

static void a_zeroed_pointer_is_null(void **state)
{
    sx_path *path = sx_path_new(*state);
    sx_ptr null = {0}, slot = sx_alloc(path, "slot", sx_lit(8));
    sx_free(path, null);
    sx_copy(path, null, null, sx_lit(0));
    sx_fill(path, sx_ptr_add(slot, sx_lit(99)), sx_lit(1), sx_lit(0));
    assert_true(always(path, sx_ptr_eq(path, sx_load_ptr(path, slot), null)));
    assert_int_equal(constant_value(sx_ptr_to_int(path, sx_ptr_add(null, sx_lit(4)))), 4);
    assert_int_equal(constant_value(sx_bounds_size(null.bounds)), 0);
    assert_int_equal(constant_value(sx_in_bounds(path, null, sx_lit(1))), 0);
    sx_store_ptr(path, slot, slot);
    assert_true(always(path, sx_eq(sx_load(path, slot, SX_U64), sx_ptr_to_int(path, slot))));
    assert_int_equal(sx_get_report(*state)->fault_count, 0);
    sx_load(path, sx_ptr_add(null, sx_lit(24)), SX_U8);
    assert_true(contains(fault_of(*state, "null-dereference")->message, "offset 24"));
}

static void a_pointer_from_a_table_does_not_fork(void **state)
{
    sx_context *cx = *state;
    sx_path *path = sx_path_new(cx);
    sx_ptr table = sx_alloc(path, "table", sx_lit(40));
    sx_ptr entries[] = {{{0}, {0}},
                        sx_alloc(path, "gone", sx_lit(2)),
                        table,
                        sx_ptr_narrow(path, table, sx_lit(1))};
    for (int64_t i = 0; i < 4; i++)
        sx_store_ptr(path, sx_ptr_add(table, sx_lit(8 * i)), entries[i]);
    sx_free(path, entries[1]);
    sx_copy(path, sx_ptr_add(table, sx_lit(8)), table, sx_lit(32));
    sx_expr i = any_offset(path, "i");
    sx_assume(path, sx_ult(i, sx_lit(5)));
    sx_load(path, sx_load_ptr(path, sx_ptr_add(table, sx_mul(i, sx_lit(8)))), SX_U16);
    assert_true(always(path, sx_eq(i, sx_lit(3))));
    assert_int_equal(witness_value(cx, "null-dereference", "i"), 0);
    assert_int_equal(witness_value(cx, "use-after-free", "i"), 2);
    assert_int_equal(witness_value(cx, "out-of-bounds-read", "i"), 4);
}

static void inputs_are_named_in_order(void **state)
{
    sx_path *path = sx_path_new(*state);
    sx_ptr p = sx_alloc_copy(path, "text", "abcd", 4);
    sx_assume(path, sx_eq(sx_symbol(path, "x", SX_U16_BE), sx_lit(0x0102)));
    sx_make_symbolic(path, "x", sx_ptr_add(p, sx_lit(1)), 2);
    sx_symbolic_bytes(path, "nothing", 0);
    assert_true(sx_assume(path, sx_eq(sx_load(path, p, SX_U32_BE), sx_lit(0x61030464))));
    sx_input *input = sx_path_input(path);
    size_t size;
    assert_memory_equal(sx_input_bytes(input, &size), "\1\2\3\4", 4);
    assert_int_equal(size, 4);
    assert_string_equal(sx_input_at(input, 1, NULL, NULL), "x#2");
    assert_string_equal(sx_input_at(input, 2, NULL, NULL), "nothing");
    assert_int_equal(sx_input_value(input, "x"), 0x0102);
    sx_input_free(input);
    sx_make_symbolic(path, "too much", p, 5);
    assert_non_null(fault_of(*state, "out-of-bounds-write"));
}

static void use_huge_objects(sx_path *path, void *slack)
{
    sx_expr size = sx_symbol(path, "size", SX_U64), at = sx_symbol(path, "at", SX_U64);
    sx_assume(path,
              sx_and(sx_uge(size, sx_lit(5 * GIGABYTE)), sx_ule(size, sx_lit(64 * GIGABYTE))));
    sx_assume(path, sx_ult(at, sx_add(size, sx_lit(*(int *)slack))));
    sx_ptr source = sx_alloc(path, "source", size);
    sx_ptr copy = sx_alloc_uninitialized(path, "copy", sx_lit(64 * GIGABYTE));
    sx_fill(path, source, sx_lit(3), size);
    sx_store(path, sx_ptr_add(source, at), SX_U8, sx_lit(4));
    sx_copy(path, copy, source, size);
    sx_expr read = byte_at(path, copy, sx_lit(4 * GIGABYTE));
    sx_assert(path, sx_eq(sx_eq(read, sx_lit(4)), sx_eq(at, sx_lit(4 * GIGABYTE))), NULL);
}

static void read_huge_input(sx_path *path, void *size)
{
    sx_ptr input = sx_symbolic_bytes(path, "input", (size_t) * (int64_t *)size);
    sx_expr last = byte_at(path, input, sx_lit(*(int64_t *)size - 1));
    for (int i = 0; i < 5000; i++) /* long enough for the limits to be looked at */
        sx_example(path, last);
    sx_assert(path, sx_ne(last, sx_lit(9)), NULL);
}

static void read_huge_buffer(sx_path *path, void *user)
{
    (void)user;
    sx_ptr buffer = sx_symbolic_buffer(path, "buffer", 1, 8 * GIGABYTE);
    byte_at(path, buffer, sx_zext(byte_at(path, buffer, sx_lit(0)), 64));
}

static void the_size_of_an_object_costs_nothing(void **state)
{
    sx_context *cx = *state;
    set_options(cx, "max-memory=48M confirm=all");
    assert_int_equal(sx_explore(cx, use_huge_objects, &(int){0}), SX_PROVED);
    assert_int_equal(sx_explore(cx, use_huge_objects, &(int){1}), SX_REFUTED);
    assert_true(sx_get_report(cx)->complete && fault_of(cx, "out-of-bounds-write")->confirmed);
    assert_int_equal(witness_value(cx, "out-of-bounds-write", "at"), 5 * GIGABYTE);

    size_t size;
    assert_int_equal(sx_explore(cx, read_huge_buffer, NULL), SX_REFUTED);
    sx_input_bytes(fault_of(cx, "out-of-bounds-read")->input, &size);
    assert_true(size == 1 && sx_get_report(cx)->complete);

    /* A test case has to hold all its bytes, but the objects of the run that confirms it need not.
     */
    set_options(cx, "max-memory=8M confirm=faults");
    assert_int_equal(sx_explore(cx, read_huge_input, &(int64_t){16 << 20}), SX_REFUTED);
    assert_true(fault_of(cx, "assertion")->confirmed);
}

static void take_address(sx_path *path, void *user)
{
    (void)user;
    sx_ptr_to_int(path, sx_alloc(path, "vast", sx_symbol(path, "size", SX_U64)));
}

static void the_address_of_a_vast_object_rules_out_a_proof(void **state)
{
    sx_explore(*state, take_address, NULL);
    assert_true(is_unknown(*state, "512 GiB"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        api_test(types_read_bytes_in_their_order),
        api_test(an_inversion_is_proved_and_a_slip_is_caught),
        api_test(checks_cover_every_input_of_a_path),
        api_test(pointers_wander_compare_and_narrow),
        api_test(a_zeroed_pointer_is_null),
        api_test(a_pointer_from_a_table_does_not_fork),
        api_test(inputs_are_named_in_order),
        api_test(the_size_of_an_object_costs_nothing),
        api_test(the_address_of_a_vast_object_rules_out_a_proof),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
