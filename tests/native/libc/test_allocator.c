/* malloc and its relatives. */
#include "suites.h"
#include "trial.h"

#define HUGE_SIZE ((uint64_t)PTRDIFF_MAX + 1)

static void blocks_have_exact_symbolic_sizes(void **state)
{
    (void)state;
    const char *const names[] = {"malloc",
                                 "valloc",
                                 "_Znwm",
                                 "_Znam",
                                 "_ZnwmRKSt9nothrow_t",
                                 "_ZnamRKSt9nothrow_t",
                                 "_ZnwmSt11align_val_t",
                                 "_ZnamSt11align_val_t"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_results(OF(names[i], {RANGE(5, 200), NUMBER(64), NUMBER(4)}, THROUGH(touch_block),
                          .most_paths = 1),
                       5, 200, NULL);
        assert_faults(OF(names[i], {RANGE(4, 200), NUMBER(64), NUMBER(4)}, THROUGH(touch_block)),
                      "out-of-bounds-write", "");
    }
    assert_results(OF("calloc", {RANGE(1, 9), RANGE(2, 5), NUMBER(1)}, THROUGH(touch_block)), 2, 45,
                   NULL);
    AGREES("malloc_usable_size", GIVES_WORD, {NUMBER(0)});
    assert_assumes(OF("malloc", {NUMBER(1)}), "allocation succeeds");
}

static void only_calloc_clears(void **state)
{
    (void)state;
    assert_results(OF("calloc", {NUMBER(3), NUMBER(3), RANGE(0, 8)}, THROUGH(read_block)), 0, 0,
                   NULL);
    assert_results(OF("malloc", {NUMBER(9), NUMBER(0), RANGE(0, 8)}, THROUGH(read_block)), 0, 255,
                   NULL);
}

static void impossible_sizes_are_refused(void **state)
{
    (void)state;
    AGREES("malloc", GIVES_WORD, {RANGE(HUGE_SIZE, HUGE_SIZE + 2)});
    AGREES("malloc", GIVES_WORD, {RANGE(1ULL << 47, (1ULL << 47) + 2)});
    assert_results(OF("malloc", {RANGE(1, 1ULL << 39)}, THROUGH(is_null)), 0, 0, NULL);
    assert_results(OF("malloc", {RANGE((1ULL << 39) + 1, UINT64_MAX)}, THROUGH(is_null)), 1, 1,
                   NULL);
    assert_assumes(OF("malloc", {NUMBER(1ULL << 40)}), "more than 512 GiB fails");
    AGREES("calloc", GIVES_WORD,
           {RANGE(1ULL << 32, (1ULL << 32) + 2), RANGE(1ULL << 32, (1ULL << 32) + 2)});
    AGREES("calloc", GIVES_WORD, {NUMBER(HUGE_SIZE + 1), RANGE(1, 4)});
    AGREES("memalign", GIVES_WORD, {RANGE(HUGE_SIZE - 1, HUGE_SIZE + 1), NUMBER(HUGE_SIZE)});
}

static void allocation_fails_on_request(void **state)
{
    (void)state;
    assert_results(OF("malloc", {NUMBER(4)}, THROUGH(is_null), .options = "alloc-may-fail=on"), 0,
                   1, NULL);
    assert_faults(OF("malloc", {NUMBER(4)}, THROUGH(touch_block), .options = "alloc-may-fail=on"),
                  "null-dereference", "");
    assert_results(OF("malloc", {NUMBER(4)}, THROUGH(is_null)), 0, 0, NULL);
}

static void release_is_checked(void **state)
{
    (void)state;
    static const struct {
        const char *release, *make;
        uint64_t second; /* its size, or else its alignment */
    } pairs[] = {{"free", "malloc", 0},
                 {"_ZdlPv", "_Znwm", 0},
                 {"_ZdaPv", "_Znam", 0},
                 {"_ZdlPvm", "_Znwm", 4},
                 {"_ZdaPvm", "_Znam", 4},
                 {"_ZdlPvRKSt9nothrow_t", "_Znwm", 0},
                 {"_ZdaPvRKSt9nothrow_t", "_Znam", 0},
                 {"_ZdlPvSt11align_val_t", "_ZnwmSt11align_val_t", 16},
                 {"_ZdaPvSt11align_val_t", "_ZnamSt11align_val_t", 16},
                 {"_ZdlPvmSt11align_val_t", "_ZnwmSt11align_val_t", 4},
                 {"_ZdaPvmSt11align_val_t", "_ZnamSt11align_val_t", 4}};
#define RELEASE(make, ...)                                                                         \
    OF(name, {FUNCTION(make), __VA_ARGS__}, THROUGH(release_then_read),                            \
       .options = "check.leak=fault")
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        const char *name = pairs[i].release, *make = pairs[i].make;
        uint64_t second = pairs[i].second;
        assert_proved(OF(name, {NUMBER(0)}));
        assert_proved(RELEASE(make, NUMBER(second), NUMBER(1)));
        assert_faults(RELEASE(make, NUMBER(second), RANGE(1, 2)), "double-free", "");
        assert_faults(RELEASE(make, NUMBER(second), NUMBER(1), NUMBER(1)), "use-after-free", "");
        assert_faults(OF(name, {ROOM(4)}), "invalid-free", "");
        if (second == 4)
            assert_faults(RELEASE(make, RANGE(3, 4), NUMBER(1)), "invalid-free", "another size");
        for (size_t k = 0; k < COUNT_OF(pairs); k++)
            if (strcmp(pairs[k].make, make) != 0)
                assert_faults(RELEASE(pairs[k].make, NUMBER(second), NUMBER(1)), "invalid-free",
                              "came from");
    }
}

static void reallocation_moves_and_keeps_contents(void **state)
{
    (void)state;
    assert_results(OF("realloc", {RANGE(0, 9)}, THROUGH(resize), .options = "check.leak=fault"), 0,
                   'a' * 1009 + 'b', NULL);
    assert_faults(OF("realloc", {NUMBER(4), NUMBER(0), NUMBER(1)}, THROUGH(resize)),
                  "use-after-free", "");
    assert_faults(OF("realloc", {ROOM(4), NUMBER(8)}), "invalid-free", "");
    assert_results(OF("realloc", {NUMBER(0), RANGE(1, 7)}, THROUGH(touch_block)), 1, 7, NULL);
    assert_results(OF("reallocarray", {RANGE(2, 3), NUMBER(3)}, THROUGH(resize)), 'a' * 1009 + 'b',
                   'a' * 1009 + 'b', NULL);
    assert_results(OF("reallocarray", {NUMBER(2), NUMBER(HUGE_SIZE)}, THROUGH(resize),
                      .options = "check.leak=fault"),
                   0, 0, NULL);
}

static void alignment_is_met(void **state)
{
    (void)state;
    assert_results(OF("memalign", {NUMBER(4096), RANGE(0, 9), NUMBER(4096)}, THROUGH(misalignment)),
                   0, 0, NULL);
    assert_results(
        OF("aligned_alloc", {NUMBER(1 << 20), NUMBER(8), NUMBER(1 << 20)}, THROUGH(misalignment)),
        0, 0, NULL);
    assert_unknown(OF("memalign", {NUMBER(1ULL << 62), NUMBER(8)}), "alignment");
    assert_results(OF("posix_memalign", {NUMBER(64), RANGE(0, 5)}, THROUGH(allocate_through_slot)),
                   0, 0, NULL);
    AGREES("posix_memalign", GIVES_INT, {SLOT, RANGE(7, 9), NUMBER(HUGE_SIZE)});
}

static void strings_are_duplicated(void **state)
{
    (void)state;
    AGREES("strdup", GIVES_WORD, {ROOM(4), TEXT("???")}, THROUGH(copy_of_block), .most_paths = 1);
    AGREES("strndup", GIVES_WORD, {ROOM(4), BYTES("???"), RANGE(0, 3)}, THROUGH(copy_of_block),
           .most_paths = 1);
    assert_faults(OF("strdup", {BYTES("a?")}), "out-of-bounds-read", "");
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(blocks_have_exact_symbolic_sizes),
    cmocka_unit_test(only_calloc_clears),
    cmocka_unit_test(impossible_sizes_are_refused),
    cmocka_unit_test(allocation_fails_on_request),
    cmocka_unit_test(release_is_checked),
    cmocka_unit_test(reallocation_moves_and_keeps_contents),
    cmocka_unit_test(alignment_is_met),
    cmocka_unit_test(strings_are_duplicated),
};

const suite allocator_suite = {tests, COUNT_OF(tests)};
