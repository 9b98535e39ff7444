/* Checks the shape and size of what accesses build, and what they allocate and ask for. */
#include "common/failing_malloc.h"
#include "memory/world.h"

#define GIGABYTE (UINT64_C(1) << 30)

static term byte(world *w, uint64_t value) { return term_const(&w->pool, 8, value); }

static term scaled(world *w, term index, uint64_t scale)
{
    return term_mul(&w->pool, index, word(w, scale));
}

static uint64_t byte_at(world *w, object_id object, term offset)
{
    return value_of(w, load(w, object, offset, 1).value);
}

static void stored_values_come_back_as_the_same_term(void **state)
{
    world *w = *state;
    object_id id = add_object(w, "block", GIGABYTE, BACKING_ON_DEMAND);
    tagged pointer = pointer_into(w, 1, scaled(w, symbol(w, 0, 1), 12));
    const term offsets[] = {word(w, 8), word(w, PAGE_BYTES - 3), symbol(w, 1, 3), symbol(w, 4, 8)};
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        store(w, id, offsets[i], pointer);
        tagged loaded = load(w, id, offsets[i], 8);
        assert_int_equal(loaded.value, pointer.value);
        assert_int_equal(loaded.tag, pointer.tag);
    }
    assert_int_equal(w->request_count, 0);
}

static void a_copied_value_is_the_same_term(void **state)
{
    world *w = *state;
    object_id id = add_object(w, "block", 1024, BACKING_ZEROS);
    tagged pointer = pointer_into(w, 1, scaled(w, symbol(w, 0, 1), 12));
    store(w, id, word(w, 16), pointer);
    copy(w, id, word(w, 512), id, word(w, 8), word(w, 40));
    assert_int_equal(load(w, id, word(w, 520), 8).value, pointer.value);
}

static void constant_accesses_allocate_nothing(void **state)
{
    world *w = *state;
    object_id id = add_object(w, "block", GIGABYTE, BACKING_ZEROS);
    term value = word(w, 0x1122334455667788), offset = word(w, 64), other = word(w, 68);
    store_value(w, id, offset, value);
    term straddling = load(w, id, other, 8).value;
    fail_allocation_after(0, true);
    store_value(w, id, offset, value);
    term loaded = load(w, id, offset, 8).value, again = load(w, id, other, 8).value;
    assert_false(stop_failing_allocations());
    assert_int_equal(loaded, value);
    assert_int_equal(again, straddling);
    assert_int_equal(value_of(w, again), 0x11223344);
}

static object_id add_table(world *w, const uint8_t entries[256])
{
    object_id table = add_object(w, "table", 256, BACKING_ZEROS);
    for (uint64_t i = 0; i < 256; i++)
        store_value(w, table, word(w, i), byte(w, entries[i]));
    return table;
}

static term look_up(world *w, object_id table, term index)
{
    return load(w, table, term_zext(&w->pool, index, 64), 1).value;
}

/* The second table undoes the first, but for flipped and moved bits or a few changed entries. */
static void a_table_read_through_another_is_one_table(void **state)
{
    world *w = *state;
    for (unsigned round = 0; round < 120; round++) {
        unsigned bits = 2 + round % 7, changes = round % 3 ? 0 : 1 + below(w, 3);
        unsigned turn = round % 2 ? below(w, 8) : 0, flips = round % 2 ? below(w, 256) : 0;
        uint8_t first[256], second[256];
        for (unsigned i = 0; i < 256; i++) {
            unsigned other = below(w, i + 1);
            first[i] = (uint8_t)i;
            first[i] = first[other];
            first[other] = (uint8_t)i;
        }
        for (unsigned i = 0; i < 256; i++)
            second[first[i]] = (uint8_t)((i << turn | i >> (8 - turn)) ^ flips);
        for (unsigned i = 0; i < changes; i++)
            second[first[below(w, 1U << bits)]] = (uint8_t)below(w, 256);
        term index = term_extract(&w->pool, symbol(w, 0, 2), 5, bits);
        term letter = look_up(w, add_table(w, first), index);
        term entry = look_up(w, add_table(w, second), letter);
        for (uint64_t i = 0; i < 1U << bits; i++) {
            assign(w, 0, 2, i << 5);
            assert_int_equal(value_of(w, entry), second[first[i]]);
        }
        if (!changes && !turn && !flips && bits > 2)
            assert_int_equal(entry, term_zext(&w->pool, index, 8));
    }
}

static void a_remembered_read_follows_each_change_of_its_table(void **state)
{
    enum { START = PAGE_BYTES - 100, ENTRIES = 256 };
    world *w = *state;
    object_id id = add_object(w, "table", START + ENTRIES, BACKING_ZEROS);
    uint8_t entries[ENTRIES];
    for (unsigned i = 0; i < ENTRIES; i++)
        store_value(w, id, word(w, START + i), byte(w, entries[i] = (uint8_t)below(w, 256)));
    for (unsigned round = 0; round < 2 * ENTRIES; round++) {
        unsigned changed = round % ENTRIES;
        if (round % 7 == 0)
            term_sweep(&w->pool);
        term offset = term_add(&w->pool, symbol(w, 0, 1), word(w, START));
        assign(w, 0, 1, changed);
        assert_int_equal(byte_at(w, id, offset), entries[changed]);
        store_value(w, id, word(w, START + changed), byte(w, ++entries[changed]));
        assert_int_equal(byte_at(w, id, offset), entries[changed]);
    }
}

static void a_table_of_words_is_one_tree(void **state)
{
    world *w = *state;
    object_id table = add_object(w, "table", 1024, BACKING_ZEROS);
    for (uint64_t i = 0; i < 256; i++)
        store_value(w, table, word(w, 4 * i), term_const(&w->pool, 32, i * i * 40503));
    term entry = load(w, table, scaled(w, symbol(w, 0, 1), 4), 4).value;
    assert_in_range(term_size(w, entry), 1, 2 * 256 + 20);
    for (uint64_t i = 0; i < 256; i++) {
        assign(w, 0, 1, i);
        assert_int_equal(value_of(w, entry), i * i * 40503);
    }
}

static void counting_gives_short_chains(void **state)
{
    world *w = *state;
    enum { COUNTED = 10 };
    object_id counts = add_object(w, "counts", 256, BACKING_ZEROS);
    term count = TERM_NONE;
    for (uint32_t i = 0; i < COUNTED; i++) {
        term offset = scaled(w, term_and(&w->pool, symbol(w, i, 1), word(w, 63)), 4);
        count = term_add(&w->pool, load(w, counts, offset, 4).value, term_const(&w->pool, 32, 1));
        store_value(w, counts, offset, count);
        assign(w, i, 1, (uint64_t)(i % 3) * 32);
    }
    assert_in_range(term_size(w, count), 1, 2 * COUNTED * COUNTED);
    assert_int_equal(value_of(w, count), 7);
}

static void huge_objects_cost_only_what_is_touched(void **state)
{
    world *w = *state;
    size_t used = w->heap.used;
    object_id from = add_object(w, "from", 4 * GIGABYTE, BACKING_ZEROS);
    object_id to = add_object(w, "to", UINT64_MAX, BACKING_ZEROS);
    fill(w, from, word(w, 100), byte(w, 7), word(w, 3 * GIGABYTE));
    store_value(w, from, word(w, GIGABYTE), byte(w, 8));
    store_value(w, from, word(w, 4 * GIGABYTE - 1), byte(w, 9));
    copy(w, to, word(w, 1), from, word(w, 0), word(w, 4 * GIGABYTE));
    store_value(w, to, word(w, UINT64_MAX - 1), byte(w, 10));
    term read = load(w, to, symbol(w, 0, 8), 1).value;
    assert_in_range(term_size(w, read), 1, 60);
    assert_in_range(w->heap.used - used, 1, 16384);

    static const uint64_t expected[][2] = {{0, 0},
                                           {100, 0},
                                           {101, 7},
                                           {GIGABYTE, 7},
                                           {GIGABYTE + 1, 8},
                                           {3 * GIGABYTE + 100, 7},
                                           {4 * GIGABYTE, 9},
                                           {3 * GIGABYTE + 101, 0},
                                           {UINT64_MAX - 1, 10}};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assign(w, 0, 8, expected[i][0]);
        assert_int_equal(value_of(w, read), expected[i][1]);
        assert_int_equal(load(w, to, word(w, expected[i][0]), 1).value, byte(w, expected[i][1]));
    }
    const page *p = memory_page(&w->memory, &w->host, to, GIGABYTE);
    assert_int_equal(p->states[2], CELL_CONSTANT);
    assert_memory_equal(p->bytes, "\7\10\7", 3);
}

static void long_chains_need_no_recursion(void **state)
{
    world *w = *state;
    enum { COPIES = 50000 };
    const object_id ids[] = {add_object(w, "even", GIGABYTE, BACKING_ZEROS),
                             add_object(w, "odd", GIGABYTE, BACKING_ZEROS)};
    store_value(w, ids[0], word(w, 5), byte(w, 42));
    for (unsigned i = 0; i < COPIES; i++)
        copy(w, ids[1 - i % 2], word(w, 0), ids[i % 2], word(w, 0), symbol(w, i % 7, 2));
    memory_mark(&w->memory, &w->pool, 1);
    term_sweep(&w->pool);
    term read = load(w, ids[1], word(w, 5), 1).value;
    assert_int_equal(value_of(w, read), 0);
    assign(w, 0, 2, 6);
    assert_int_equal(value_of(w, read), 42);
}

static void overlapping_moves_do_not_blow_up(void **state)
{
    world *w = *state;
    enum { MOVES = 60 };
    object_id id = add_object(w, "text", GIGABYTE, BACKING_ZEROS);
    store_value(w, id, word(w, 0), byte(w, 1));
    for (uint32_t i = 0; i < MOVES; i++) {
        copy(w, id, word(w, 1), id, word(w, 0), symbol(w, 2 * i, 2));
        assign(w, 2 * i, 2, 1000);
    }
    term read = load(w, id, symbol(w, 2 * MOVES, 1), 1).value;
    assert_in_range(term_size(w, read), 1, 4 * MOVES * MOVES);
    for (uint64_t offset = 0; offset < 256; offset++) {
        assign(w, 2 * MOVES, 1, offset);
        assert_int_equal(value_of(w, read), offset <= MOVES);
    }
}

static void moves_by_symbolic_distances_do_not_blow_up(void **state)
{
    world *w = *state;
    enum { MOVES = 40 };
    object_id id = add_object(w, "text", 32, BACKING_ZEROS);
    store_value(w, id, word(w, 0), byte(w, 1));
    for (uint32_t i = 0; i < MOVES; i++) {
        copy(w, id, symbol(w, 2 * i, 1), id, word(w, 0), symbol(w, 2 * i + 1, 1));
        assign(w, 2 * i, 2, i < 20 ? 0x1f01 : 0);
    }
    for (uint64_t offset = 0; offset < 32; offset++)
        assert_int_equal(byte_at(w, id, word(w, offset)), offset <= 20);
    assert_in_range(w->pool.limit, 1, 200000);
}

static void tabled_reads_survive_any_failed_allocation(void **state)
{
    world *w = *state;
    bool failed = true;
    for (long allowed = 0; failed; allowed++) {
        world_end(w);
        world_start(w, 1);
        object_id id = add_object(w, "text", 6, BACKING_ON_DEMAND);
        for (uint32_t i = 0; i < 6; i++)
            copy(w, id, symbol(w, 2 * i, 1), id, word(w, 0), symbol(w, 2 * i + 1, 1));
        term offset = symbol(w, 20, 1);
        fail_allocation_after(allowed, allowed % 2);
        term read = load(w, id, offset, 2).value;
        failed = stop_failing_allocations();
        assert_true(w->heap.exhausted ? failed : read != TERM_NONE);
    }
}

static void constant_reads_on_demand_stay_linear(void **state)
{
    world *w = *state;
    enum { READS = 200000 };
    object_id id = add_object(w, "input", GIGABYTE, BACKING_ON_DEMAND);
    for (uint64_t i = 0; i < 2 * (uint64_t)READS; i++)
        assert_int_equal(term_size(w, load(w, id, word(w, i % READS), 1).value), 1);
    load(w, id, symbol(w, 0, 1), 4);
    assert_int_equal(w->request_count, READS);
}

static void neighbouring_reads_on_demand_are_not_compared(void **state)
{
    world *w = *state;
    object_id id = add_object(w, "input", GIGABYTE, BACKING_ON_DEMAND);
    for (uint64_t i = 0; i < 100; i++) {
        term offset = term_add(&w->pool, symbol(w, 0, 3), word(w, i));
        term read = load(w, id, offset, 1).value;
        assert_int_equal(read, w->requests[i].byte);
    }
}

static void a_byte_of_a_word_is_not_asked_for_twice(void **state)
{
    world *w = *state;
    object_id id = add_object(w, "input", GIGABYTE, BACKING_ON_DEMAND);
    term offset = scaled(w, symbol(w, 0, 2), 4);
    load(w, id, offset, 4);
    term third = load(w, id, term_add(&w->pool, offset, word(w, 2)), 1).value;
    assert_int_equal(third, w->requests[2].byte);
    assert_int_equal(w->request_count, 4);
}

static void forgotten_bytes_are_new(void **state)
{
    world *w = *state;
    object_id stack = add_object(w, "stack", 4096, BACKING_ON_DEMAND);
    object_id kept = add_object(w, "kept", 4096, BACKING_ZEROS);
    term offset = word(w, 100), neighbour = load(w, stack, word(w, 200), 1).value;
    term first = load(w, stack, offset, 1).value;
    memory_forget(&w->memory, &w->host, stack, 64, 64);
    copy(w, kept, word(w, 0), stack, word(w, 0), word(w, 4096));
    memory_forget(&w->memory, &w->host, stack, 64, 64);
    term third = load(w, stack, offset, 1).value, second = load(w, kept, offset, 1).value;
    assert_true(first != second && second != third && third != first);
    assert_int_equal(load(w, stack, word(w, 200), 1).value, neighbour);
    assert_int_equal(w->request_count, 4);
}

static void frames_that_come_and_go_leave_nothing(void **state)
{
    world *w = *state;
    object_id stack = add_object(w, "stack", 4096, BACKING_ON_DEMAND);
    size_t used = 0;
    for (uint64_t call = 0; call < 1000; call++) {
        store_value(w, stack, word(w, call % 4 * 64), word(w, 1));
        memory_forget(&w->memory, &w->host, stack, call % 4 * 64, 64);
        if (!call)
            used = w->heap.used;
    }
    assert_int_equal(w->heap.used, used);
}

static void a_choice_between_far_addresses_is_read_apart(void **state)
{
    world *w = *state;
    object_id host = add_object(w, "host", UINT64_C(1) << 47, BACKING_OUTSIDE);
    const uint64_t near = 0x401234, far = UINT64_C(0x7ffe12345679);
    term chosen = term_extract(&w->pool, symbol(w, 0, 1), 0, 1);
    term read = load(w, host, term_ite(&w->pool, chosen, word(w, near), word(w, far)), 1).value;
    assert_int_equal(value_of(w, read), outside_byte(w, far));
    assign(w, 0, 1, 1);
    assert_int_equal(value_of(w, read), outside_byte(w, near));
    term wild = term_ite(&w->pool, chosen, word(w, near), word(w, UINT64_C(1) << 60));
    assert_int_equal(load(w, host, wild, 1).value, byte(w, outside_byte(w, near)));
    assert_false(w->heap.exhausted);

    assert_int_equal(load(w, host, symbol(w, 0, 8), 1).value, TERM_NONE);
    assert_true(w->heap.exhausted);
}

static void sharing_costs_only_what_changes(void **state)
{
    world *w = *state;
    for (unsigned i = 0; i < 5000; i++)
        fill(w, add_object(w, "block", 600, BACKING_ZEROS), word(w, 0), byte(w, 1), word(w, 600));
    term two = byte(w, 2);
    size_t used = w->heap.used;
    memory original = memory_share(&w->memory);
    assert_int_equal(w->heap.used, used);
    store_value(w, 77, word(w, 0), two);
    assert_in_range(w->heap.used - used, 1, 2048);
    memory_release(&w->heap, &w->memory);
    w->memory = original;
    assert_int_equal(byte_at(w, 77, word(w, 0)), 1);
}

static void a_small_block_is_small(void **state)
{
    enum { COUNT = 1000 };
    world *w = *state;
    add_object(w, "head", 16, BACKING_ZEROS);
    tagged pointer = pointer_into(w, 1, word(w, 0));
    term value = symbol(w, 0, 8), first = word(w, 0), second = word(w, 8);
    size_t used = w->heap.used;
    for (size_t i = 0; i < COUNT; i++) {
        object_id id = add_object(w, "node", 16, BACKING_ON_DEMAND);
        store(w, id, first, pointer);
        store_value(w, id, second, value);
    }
    assert_in_range(w->heap.used - used, 1, 300 * COUNT);
}

static void a_stored_word_is_not_cut_into_bytes(void **state)
{
    world *w = *state;
    object_id id = add_object(w, "block", 16, BACKING_ZEROS);
    term value = term_mul(&w->pool, symbol(w, 0, 2), symbol(w, 2, 2)), offset = word(w, 8);
    uint32_t terms = w->pool.limit;
    store_value(w, id, offset, value);
    assert_int_equal(load(w, id, offset, 8).value, value);
    assert_int_equal(w->pool.limit, terms);
    assert_int_equal(memory_page(&w->memory, &w->host, id, 0)->states[12], CELL_CONSTANT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(stored_values_come_back_as_the_same_term),
        WORLD_TEST(a_copied_value_is_the_same_term),
        WORLD_TEST(constant_accesses_allocate_nothing),
        WORLD_TEST(a_table_read_through_another_is_one_table),
        WORLD_TEST(a_remembered_read_follows_each_change_of_its_table),
        WORLD_TEST(a_table_of_words_is_one_tree),
        WORLD_TEST(counting_gives_short_chains),
        WORLD_TEST(huge_objects_cost_only_what_is_touched),
        WORLD_TEST(long_chains_need_no_recursion),
        WORLD_TEST(overlapping_moves_do_not_blow_up),
        WORLD_TEST(moves_by_symbolic_distances_do_not_blow_up),
        WORLD_TEST(tabled_reads_survive_any_failed_allocation),
        WORLD_TEST(constant_reads_on_demand_stay_linear),
        WORLD_TEST(neighbouring_reads_on_demand_are_not_compared),
        WORLD_TEST(a_byte_of_a_word_is_not_asked_for_twice),
        WORLD_TEST(forgotten_bytes_are_new),
        WORLD_TEST(frames_that_come_and_go_leave_nothing),
        WORLD_TEST(a_choice_between_far_addresses_is_read_apart),
        WORLD_TEST(sharing_costs_only_what_changes),
        WORLD_TEST(a_small_block_is_small),
        WORLD_TEST(a_stored_word_is_not_cut_into_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
