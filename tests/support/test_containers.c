/* The heap, vectors and maps, against plain arrays and a failing allocator. */
#include <string.h>

#include "common/failing_malloc.h"
#include "common/unit.h"
#include "support/fault_kind.h"
#include "support/hash.h"
#include "support/map.h"
#include "support/types.h"
#include "support/vector.h"

static void heap_counts_its_bytes(void **state)
{
    (void)state;
    heap h = {0};
    char *text = heap_string(&h, "abc");
    size_t small = h.used;
    text = heap_resize(&h, text, 1004);
    assert_int_equal(h.used, small + 1000);
    assert_string_equal(text, "abc");
    assert_int_equal((uintptr_t)text % _Alignof(max_align_t), 0);
    heap_free(&h, text);
    assert_int_equal(h.used, 0);
    assert_false(h.exhausted);
}

static void heap_refuses_sizes_that_overflow(void **state)
{
    (void)state;
    heap h = {0};
    char *kept = heap_string(&h, "kept");
    assert_null(heap_alloc(&h, SIZE_MAX - 1));
    assert_null(heap_zeroed(&h, SIZE_MAX / 2 + 2, 2));
    assert_null(heap_resize(&h, kept, SIZE_MAX));
    assert_true(h.exhausted);
    assert_string_equal(kept, "kept");
    heap_free(&h, kept);
    assert_int_equal(h.used, 0);
}

static void map_agrees_with_an_array(void **state)
{
    (void)state;
    enum { KEYS = 500 };
    heap h = {0};
    map m = {0};
    uint64_t expected[KEYS] = {0}, random = 1;
    for (uint64_t step = 1; step <= 20000; step++) {
        uint64_t key = random_next(&random) % KEYS;
        const uint64_t *found = map_find(&m, key << 40);
        assert_int_equal(found ? *found : 0, expected[key]);
        assert_true(map_set(&h, &m, key << 40, expected[key] = step));
        if (step % 3000 == 0) {
            map_clear(&m);
            memset(expected, 0, sizeof expected);
        }
    }
    map_free(&h, &m);
    assert_int_equal(h.used, 0);
}

static void map_is_empty_when_its_epoch_wraps(void **state)
{
    (void)state;
    heap h = {0};
    map m = {0};
    assert_true(map_set(&h, &m, 1, 1));
    map_clear(&m);
    m.epoch = UINT32_MAX;
    assert_true(map_set(&h, &m, 2, 2));
    map_clear(&m);
    assert_true(map_set(&h, &m, 3, 3));
    assert_null(map_find(&m, 0));
    assert_null(map_find(&m, 1));
    assert_null(map_find(&m, 2));
    map_free(&h, &m);
}

static void containers_keep_their_items_when_memory_runs_out(void **state)
{
    (void)state;
    bool failed = true;
    for (long allowed = 0; failed; allowed++) {
        heap h = {0};
        map m = {0};
        VECTOR(uint64_t) v = {0};
        long live = live_allocations();
        uint64_t count = 0;
        fail_allocation_after(allowed, false);
        while (count < 100 && vector_push(&h, &v, count) && map_set(&h, &m, count, ~count))
            count++;
        failed = stop_failing_allocations();
        assert_int_equal(h.exhausted, failed);
        assert_int_equal(count < 100, failed);
        for (uint64_t i = 0; i < count; i++) {
            assert_int_equal(v.items[i], i);
            assert_int_equal(*map_find(&m, i), ~i);
        }
        vector_free(&h, &v);
        map_free(&h, &m);
        assert_int_equal(live_allocations(), live);
    }
}

static void tables_cover_their_enums(void **state)
{
    (void)state;
    for (fault_kind kind = 0; kind < FAULT_KIND_COUNT; kind++)
        assert_non_null(fault_kind_name(kind));
    assert_null(integer_type_of(SX_PTR));
    assert_null(integer_type_of(SX_I64_BE + 1));
    assert_string_equal(integer_type_of(SX_U8)->name, "u8");
    assert_string_equal(integer_type_of(SX_I64_BE)->name, "i64be");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(heap_counts_its_bytes),
        cmocka_unit_test(heap_refuses_sizes_that_overflow),
        cmocka_unit_test(map_agrees_with_an_array),
        cmocka_unit_test(map_is_empty_when_its_epoch_wraps),
        cmocka_unit_test(containers_keep_their_items_when_memory_runs_out),
        cmocka_unit_test(tables_cover_their_enums),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
