/* Checks resolution and hazards against brute force over one input byte. */
#include "common/failing_malloc.h"
#include "memory/interval.h"
#include "memory/tagged.h"
#include "memory/world.h"

#define HOST_BYTES (UINT64_C(1) << 47)
#define INNER_ADDRESS UINT64_C(0x500000)

enum { NO_FAULT = FAULT_KIND_COUNT, INNER_BYTES = 24 };

static term random_condition(world *w)
{
    term input = symbol(w, 0, 1);
    if (below(w, 2))
        return term_extract(&w->pool, input, (unsigned)below(w, 8), 1);
    return term_ult(&w->pool, input, word(w, below(w, 256)));
}

/* Small, near an edge at which something wraps, or depending on the input. */
static term random_number(world *w)
{
    static const uint64_t edges[] = {0,
                                     0,
                                     0,
                                     0,
                                     NULL_REACH,
                                     -NULL_REACH,
                                     HOST_BYTES,
                                     INT64_MAX,
                                     SLOT_BYTES,
                                     -SLOT_MARGIN,
                                     INNER_ADDRESS};
    uint64_t edge = edges[below(w, COUNT_OF(edges))];
    term near = word(w, edge + below(w, 20) - 4);
    if (below(w, 2))
        return near;
    term low = term_extract(&w->pool, symbol(w, 0, 1), (unsigned)below(w, 4), 4);
    return term_add(&w->pool, near, term_sext(&w->pool, low, 64));
}

static void populate(world *w)
{
    add_object(w, "host", HOST_BYTES, BACKING_OUTSIDE);
    for (unsigned i = 0; i < 5; i++) {
        object_info info = {.name = "object", .size = random_number(w), .capacity = UINT64_MAX};
        info.storage = (storage)below(w, 4);
        if (i == 2)
            info = (object_info){.size = word(w, INNER_BYTES),
                                 .capacity = INNER_BYTES,
                                 .placed = true,
                                 .address = INNER_ADDRESS};
        object_id id = memory_add_object(&w->memory, &w->host, &info);
        if (!below(w, 3))
            memory_free_object(&w->memory, &w->host, id, random_condition(w));
        if (!below(w, 3))
            memory_protect_object(&w->memory, &w->host, id, random_condition(w));
    }
    for (unsigned i = 0; i < 4; i++) {
        region_info part = {.enclosing = 1 + (region_id)below(w, memory_region_count(&w->memory))};
        part.object = memory_region(&w->memory, part.enclosing)->object;
        part.start = random_number(w);
        part.size = random_number(w);
        assert_true(memory_add_region(&w->memory, &w->host, &part));
    }
}

static tagged random_pointer(world *w, unsigned depth)
{
    term_pool *pool = &w->pool;
    if (!depth || !below(w, 4)) {
        region_id region = 1 + (region_id)below(w, memory_region_count(&w->memory));
        tagged p = pointer_into(w, region, random_number(w));
        if (!below(w, 3))
            p.tag = below(w, 2) ? TERM_NONE : term_const(pool, TAG_BITS, below(w, 5));
        return p;
    }
    tagged a = random_pointer(w, depth - 1), b = random_pointer(w, depth - 1);
    term a_tag = tag_or_zero(pool, a.tag), b_tag = tag_or_zero(pool, b.tag);
    switch (below(w, 6)) {
    case 0: {
        tagged c = below(w, 2) ? a : random_pointer(w, depth - 1);
        return (tagged){term_add(pool, a.value, term_sub(pool, b.value, c.value)),
                        term_add(pool, a_tag, term_sub(pool, b_tag, tag_or_zero(pool, c.tag)))};
    }
    case 1: {
        term mask = term_sext(pool, random_condition(w), TAG_BITS);
        return (tagged){a.value, term_xor(pool, a_tag, term_and(pool, mask, b_tag))};
    }
    default:
        return tagged_ite(pool, random_condition(w), a, b);
    }
}

static region_id expected_region(world *w, uint64_t address, uint64_t tag)
{
    for (region_id id = 1; id <= memory_region_count(&w->memory); id++)
        if (region_tag(id) == tag)
            return id;
    for (object_id id = memory_object_count(&w->memory); id; id--) {
        const object_info *info = memory_object(&w->memory, id);
        if (info->placed ? address >= NULL_REACH && address - info->address < info->capacity
                         : address - (info->address - SLOT_MARGIN) < SLOT_BYTES)
            return info->whole;
    }
    return NO_REGION;
}

/* Goes by the first and the last byte, unlike the code under test. */
static bool fits(world *w, region_id id, uint64_t offset, uint64_t size)
{
    for (const region_info *r; (r = memory_region(&w->memory, id)); id = r->enclosing) {
        uint64_t first = offset - value_of(w, r->start), last = first + size - 1;
        if (last < first || last >= value_of(w, r->size))
            return false;
    }
    return true;
}

static int expected_fault(world *w, const target *t, uint64_t size, pointer_use use)
{
    uint64_t offset = value_of(w, t->offset);
    const object_info *info = memory_object(&w->memory, t->object);
    if (use == USE_FREE) {
        if (info && (info->storage == STORAGE_STACK || info->storage == STORAGE_STATIC))
            return FAULT_INVALID_FREE;
        if (info && value_of(w, info->freed))
            return FAULT_DOUBLE_FREE;
        return offset ? FAULT_INVALID_FREE : NO_FAULT;
    }
    if (!size)
        return NO_FAULT;
    if (!info)
        return offset < NULL_REACH || offset >= -NULL_REACH ? FAULT_NULL_DEREFERENCE
                                                            : FAULT_INVALID_POINTER;
    if (value_of(w, info->freed))
        return FAULT_USE_AFTER_FREE;
    if (!fits(w, t->region, offset, size))
        return use == USE_READ ? FAULT_OUT_OF_BOUNDS_READ : FAULT_OUT_OF_BOUNDS_WRITE;
    return use == USE_WRITE && value_of(w, info->read_only) ? FAULT_READ_ONLY_WRITE : NO_FAULT;
}

static void check_hazards(world *w, const target *t, term size, pointer_use use)
{
    hazard hazards[MOST_HAZARDS];
    size_t count = target_hazards(&w->memory, &w->host, t, size, use, true, hazards);
    for (unsigned input = 0; input < 256; input++) {
        assign(w, 0, 1, input);
        int found = NO_FAULT;
        for (size_t i = 0; i < count; i++) {
            for (const term *telling = hazards[i].telling; *telling; telling++)
                assert_true(!value_of(w, *telling) || value_of(w, hazards[i].occurs));
            if (value_of(w, hazards[i].occurs)) {
                assert_int_equal(found, NO_FAULT);
                found = hazards[i].kind;
            }
        }
        assert_int_equal(found, value_of(w, t->guard) ? expected_fault(w, t, value_of(w, size), use)
                                                      : NO_FAULT);
    }
}

static void check_target(world *w, const target *t, tagged pointer, extent bounds)
{
    uint64_t address = value_of(w, pointer.value), offset = value_of(w, t->offset);
    assert_int_equal(t->region, expected_region(w, address, value_of(w, pointer.tag)));
    const region_info *r = memory_region(&w->memory, t->region);
    uint64_t base = r ? memory_object(&w->memory, r->object)->address : 0;
    assert_int_equal(t->object, r ? r->object : NO_OBJECT);
    assert_int_equal(offset, address - base);
    assert_true(t->range.least <= offset && offset <= t->range.most);
    assert_int_equal(value_of(w, bounds.tag), region_tag(t->region));
    assert_int_equal(value_of(w, bounds.base), r ? base + value_of(w, r->start) : 0);
    assert_int_equal(value_of(w, bounds.size), r ? value_of(w, r->size) : 0);
}

static void check_resolution(world *w, tagged pointer)
{
    interval range = below(w, 2) ? EVERY_OFFSET : NO_OFFSET;
    for (unsigned input = 0; input < 256; input++) {
        assign(w, 0, 1, input);
        range = interval_hull(range, interval_of_bytes(value_of(w, pointer.value), 1));
    }
    assert_true(pointer_resolve(&w->memory, &w->host, pointer, range, &w->resolved));
    extent bounds = targets_extent(&w->memory, &w->host, &w->resolved);
    for (unsigned input = 0; input < 256; input++) {
        assign(w, 0, 1, input);
        unsigned matches = 0;
        for (size_t i = 0; i < w->resolved.count; i++) {
            if (value_of(w, w->resolved.items[i].guard)) {
                check_target(w, &w->resolved.items[i], pointer, bounds);
                matches++;
            }
        }
        assert_int_equal(matches, 1);
    }
}

static void agrees_with_brute_force(void **state)
{
    world *w = *state;
    for (unsigned round = 0; round < 500; round++) {
        memory_release(&w->heap, &w->memory);
        w->pool.rewrite = round % 4 != 0;
        populate(w);
        check_resolution(w, random_pointer(w, round % 4));
        for (size_t i = 0; i < w->resolved.count; i++) {
            term size = below(w, 2) ? word(w, below(w, 9)) : random_number(w);
            check_hazards(w, &w->resolved.items[i], size, (pointer_use)below(w, 3));
        }
    }
}

static tagged long_choice(world *w)
{
    tagged pointer = random_pointer(w, 0);
    for (unsigned i = 0; i < 200; i++) {
        term chosen = term_eq(&w->pool, symbol(w, 0, 1), word(w, i));
        pointer = tagged_ite(&w->pool, chosen, random_pointer(w, 0), pointer);
    }
    return pointer;
}

static void resolves_a_choice_too_deep_to_take_apart(void **state)
{
    world *w = *state;
    populate(w);
    check_resolution(w, long_choice(w));
}

static void resolution_survives_any_failed_allocation(void **state)
{
    world *w = *state;
    bool failed = true;
    for (long allowed = 0; failed; allowed++) {
        world_end(w);
        world_start(w, 1);
        populate(w);
        tagged pointer = long_choice(w);
        fail_allocation_after(allowed, true);
        bool resolved = pointer_resolve(&w->memory, &w->host, pointer, EVERY_OFFSET, &w->resolved);
        failed = stop_failing_allocations();
        assert_true(resolved ? w->resolved.count > 1 : w->heap.exhausted);
    }
}

static void a_table_of_pointers_gives_constant_offsets(void **state)
{
    world *w = *state;
    object_id table = add_object(w, "table", 32, BACKING_ZEROS);
    for (uint64_t i = 0; i < 3; i++) {
        object_id id = add_object(w, "entry", 4, BACKING_ZEROS);
        store(w, table, word(w, 8 * i), pointer_into(w, id, word(w, i)));
    }
    tagged loaded = load(w, table, term_mul(&w->pool, symbol(w, 0, 8), word(w, 8)), 8);
    loaded.value = term_add(&w->pool, loaded.value, word(w, 1));
    const targets *list = resolve(w, loaded);
    assert_int_equal(list->count, 4);
    for (size_t i = 0; i < list->count; i++) {
        const target *t = &list->items[i];
        assert_int_equal(t->offset, word(w, t->object ? t->object - 1 : 1));
    }
}

static void tags_name_their_regions_and_sums_do_not(void **state)
{
    world *w = *state;
    for (unsigned i = 0; i < 100; i++)
        add_object(w, "object", 1, BACKING_ZEROS);
    assert_int_equal(region_tag(NO_REGION), 0);
    for (region_id a = 1; a <= 100; a++) {
        assert_int_equal(memory_region_of_tag(&w->memory, region_tag(a)), a);
        for (region_id b = 1; b <= 100; b++) {
            assert_false(memory_region_of_tag(&w->memory, region_tag(a) + region_tag(b)));
            assert_false(memory_region_of_tag(&w->memory, region_tag(a) - region_tag(b)));
        }
    }
}

static void telling_inputs_are_just_outside(void **state)
{
    world *w = *state;
    add_object(w, "words", 16, BACKING_ZEROS);
    term index = term_sext(&w->pool, term_variable(&w->pool, 0, false), 64);
    const targets *list = resolve(w, pointer_into(w, 1, term_mul(&w->pool, index, word(w, 4))));
    hazard h[MOST_HAZARDS];
    assert_int_equal(
        target_hazards(&w->memory, &w->host, list->items, word(w, 4), USE_READ, true, h), 1);
    for (int i = INT8_MIN; i <= INT8_MAX; i++) {
        assign(w, 0, 1, (uint8_t)i);
        assert_int_equal(value_of(w, h[0].telling[0]), i == 4);
        assert_int_equal(value_of(w, h[0].telling[1]), i == -1);
        assert_int_equal(value_of(w, h[0].telling[2]), (i >= -16 && i < 0) || (i >= 4 && i < 20));
    }
}

static void assert_words(world *w, tagged pointer, uint64_t size, pointer_use use,
                         const char *expected)
{
    const target *t = resolve(w, pointer)->items;
    hazard h[MOST_HAZARDS];
    assert_int_equal(target_hazards(&w->memory, &w->host, t, word(w, size), use, false, h), 1);
    char text[200];
    hazard_describe(&w->memory, &w->host, t, word(w, size), use, h[0].kind, NULL, text,
                    sizeof text);
    assert_string_equal(text, expected);
}

static void hazards_are_worded(void **state)
{
    world *w = *state;
    object_id data = add_object(w, "data", 8, BACKING_ZEROS);
    region_info field = {
        .name = "field", .object = data, .enclosing = 1, .start = word(w, 6), .size = word(w, 4)};
    region_id narrowed = memory_add_region(&w->memory, &w->host, &field);
    assert_words(w, pointer_into(w, 1, word(w, 8)), 1, USE_READ,
                 "1-byte read at offset 8 of the 8-byte object data");
    assert_words(w, pointer_into(w, 1, word(w, -UINT64_C(2))), 4, USE_WRITE,
                 "4-byte write at offset -2 of the 8-byte object data");
    assert_words(w, pointer_into(w, narrowed, word(w, 5)), 1, USE_READ,
                 "1-byte read at offset -1 of the 4-byte region field at offset 6 of the 8-byte "
                 "object data");
    assert_words(w, pointer_into(w, narrowed, word(w, 8)), 1, USE_READ,
                 "1-byte read at offset 8 of the 8-byte object data");
    assert_words(w, pointer_into(w, 1, word(w, 1)), 0, USE_FREE,
                 "free at offset 1 of the 8-byte object data");
    assert_words(w, (tagged){word(w, 16), TERM_NONE}, 8, USE_READ,
                 "8-byte read at offset 16 of the null pointer");
    assert_words(w, (tagged){word(w, 0xabcdef), TERM_NONE}, 2, USE_WRITE,
                 "2-byte write at address 0xabcdef, which is in no object");
    object_info local = {.name = "local", .size = word(w, 4), .storage = STORAGE_STACK};
    object_id on_stack = memory_add_object(&w->memory, &w->host, &local);
    assert_words(w, pointer_into(w, memory_object(&w->memory, on_stack)->whole, word(w, 0)), 0,
                 USE_FREE, "free at offset 0 of the 4-byte stack object local");
    memory_protect_object(&w->memory, &w->host, data, TERM_TRUE);
    assert_words(w, pointer_into(w, 1, word(w, 0)), 1, USE_WRITE,
                 "1-byte write at offset 0 of the 8-byte read-only object data");
    memory_free_object(&w->memory, &w->host, data, TERM_TRUE);
    assert_words(w, pointer_into(w, 1, word(w, 9)), 1, USE_READ,
                 "1-byte read at offset 9 of the 8-byte freed object data");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(agrees_with_brute_force),
        WORLD_TEST(resolves_a_choice_too_deep_to_take_apart),
        WORLD_TEST(resolution_survives_any_failed_allocation),
        WORLD_TEST(a_table_of_pointers_gives_constant_offsets),
        WORLD_TEST(tags_name_their_regions_and_sums_do_not),
        WORLD_TEST(telling_inputs_are_just_outside),
        WORLD_TEST(hazards_are_worded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
