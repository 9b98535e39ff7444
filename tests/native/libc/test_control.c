/* Callbacks, jumps, the ends of a process, locks and sanitizers' hooks. */
#include "native/image/gnu.h"

#include <link.h>
#include <signal.h>

#include "native/libc/tables.h"
#include "suites.h"
#include "trial.h"

static void sorting_is_stable(void **state)
{
    (void)state;
    AGREES("qsort", GIVES_NOTHING, {BYTES("????"), NUMBER(4), NUMBER(1)},
           THROUGH(sort_by_high_half), ALPHABET("\x10\x11\x20"));
    AGREES("qsort_r", GIVES_NOTHING, {BYTES("?ab?cd?ef"), RANGE(0, 3), NUMBER(3), NUMBER(-1)},
           THROUGH(sort_by_high_half), ALPHABET("\x10\x11\x20"));
    assert_proved(OF("qsort", {NUMBER(16)}, THROUGH(sort_many),
                     .options = "alloc-may-fail=on check.leak=fault"));
    assert_faults(OF("qsort", {BYTES("abc"), NUMBER(4), NUMBER(1)}, THROUGH(sort_by_high_half)),
                  "out-of-bounds-read", "");
    AGREES("bsearch", GIVES_WORD, {BYTES("?"), BYTES("\x10\x30\x40"), RANGE(0, 3)},
           THROUGH(search_by_high_half), ALPHABET("\0\x10\x20\x30\x40\x50"));
}

static void jumps_return_their_value(void **state)
{
    (void)state;
    const char *const sets[] = {"setjmp", "_setjmp", "__sigsetjmp", "_setjmp"};
    const char *const jumps[] = {"longjmp", "_longjmp", "siglongjmp", "__longjmp_chk"};
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        AGREES(sets[i], GIVES_INT, {FUNCTION(jumps[i]), RANGE(-2, 2)}, THROUGH(jump_back));
    AGREES("qsort", GIVES_INT, {BYTES("??")}, THROUGH(jump_out_of_sort));
    assert_faults(OF("longjmp", {NUMBER(0)}, THROUGH(jump_to_dead_frame)), "invalid-pointer",
                  "has returned");
    assert_unknown(OF("longjmp", {ROOM(200), NUMBER(1)}), "no setjmp");
    assert_faults(OF("_setjmp", {ROOM(16)}), "out-of-bounds-write", "");
}

static void failures_are_faults(void **state)
{
    (void)state;
    assert_faults(OF("abort", {NUMBER(0)}), "abort", "");
    assert_faults(OF("__assert_fail", {TEXT("x < 100%s"), TEXT("f.c"), NUMBER(1), TEXT("f")}),
                  "assertion", "x < 100%s");
    assert_faults(OF("__assert", {TEXT("ready"), TEXT("f.c"), NUMBER(1)}), "assertion", "ready");
    assert_faults(OF("__stack_chk_fail", {NUMBER(0)}), "out-of-bounds-write", "stack protector");
    assert_faults(OF("__chk_fail", {NUMBER(0)}), "out-of-bounds-write", "_FORTIFY_SOURCE");
    assert_faults(OF("raise", {NUMBER(SIGABRT)}), "abort", "SIGABRT");
    assert_faults(OF("kill", {NUMBER(SIGABRT)}, THROUGH(signal_self)), "abort", "SIGABRT");
    assert_results(OF_INT("raise", {NUMBER(0)}), 0, 0, NULL);
    assert_unknown(OF("raise", {NUMBER(SIGURG)}), "signals are not supported");
    assert_unknown(OF("kill", {NUMBER(INT32_MAX), NUMBER(0)}), "another process");
}

static void exit_runs_its_own_handlers_in_reverse(void **state)
{
    (void)state;
    const char *const exits[] = {"exit", "quick_exit", "_exit", "_Exit"};
    const char *const lists[] = {"__cxa_atexit", "__cxa_at_quick_exit"};
    for (size_t i = 0; i < COUNT_OF(exits); i++) {
        for (size_t k = 0; k < COUNT_OF(lists); k++) {
            assert_ends_process(
                OF(exits[i], {FUNCTION(lists[k]), NUMBER(0)}, THROUGH(exit_with_handlers)));
            const trial *failing =
                OF(exits[i], {FUNCTION(lists[k]), NUMBER(1)}, THROUGH(exit_with_handlers));
            if (i == k)
                assert_faults(failing, "abort", "");
            else
                assert_ends_process(failing);
        }
    }
    assert_faults(
        OF("exit", {FUNCTION("__cxa_thread_atexit_impl"), NUMBER(1)}, THROUGH(exit_with_handlers)),
        "abort", "");
    /* This program creates keys, whose destructors would be due. */
    assert_unknown(OF("pthread_exit", {NUMBER(0)}), "destructors");
    assert_unknown(OF("thrd_exit", {NUMBER(0)}), "destructors");
    assert_ends_process(OF("on_exit", {NUMBER(3)}, THROUGH(exit_with_status_handler)));
    assert_faults(OF("on_exit", {RANGE(3, 4)}, THROUGH(exit_with_status_handler)), "abort", "");
}

static int find_first_block(struct dl_phdr_info *module, size_t size, void *index)
{
    (void)size;
    *(uint64_t *)index = module->dlpi_tls_modid;
    return module->dlpi_tls_modid != 0;
}

static void one_thread_may_use_locks_and_keys(void **state)
{
    (void)state;
    AGREES("pthread_once", GIVES_WORD, {NUMBER(0)}, THROUGH(once_twice));
    AGREES("pthread_mutex_lock", GIVES_WORD, {NUMBER(0)}, THROUGH(use_locks));
    assert_unknown(OF("pthread_mutex_lock", {NUMBER(0)}, THROUGH(lock_twice)), "system call");
    uint64_t index[2] = {0, 4};
    assert_true(dl_iterate_phdr(find_first_block, index));
    AGREES("__tls_get_addr", GIVES_WORD, {NUMBER((uintptr_t)index)});
    assert_unknown(OF("__tls_get_addr", {BYTES("no such module..")}), "thread-local");
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static void assert_hook_works(const char *name)
{
    const trial *t = OF(name, {ROOM(4), NUMBER(4)});
    if (strstr(name, "dynamic_type")) {
        assert_assumes(t, "dynamic types");
    } else if (starts_with(name, "__ubsan_")) {
        assert_faults(t, "trap", "undefined behaviour");
    } else if (strstr(name, "_poison_memory_region") || strstr(name, "container")) {
        assert_assumes(t, "poisons");
    } else if (strstr(name, "stack_malloc")) {
        assert_results(t, 0, 0, NULL);
    } else {
        assert_proved(t);
    }
}

static void sanitizer_hooks_let_code_run(void **state)
{
    (void)state;
    for (const model_entry *entry = sanitizer_models; entry->name; entry++)
        assert_hook_works(entry->name);
    assert_faults(OF("__asan_loadN", {ROOM(4), RANGE(4, 5)}), "out-of-bounds-read", "");
    assert_faults(OF("__asan_storeN", {ROOM(4), RANGE(4, 5)}), "out-of-bounds-write", "");
}

/* The records that the handlers get, as the compilers lay them out. */
static const struct {
    uint16_t kind, width_and_sign;
    char name[12];
} int_type = {0, 5 << 1 | 1, "'int'"}, array_type = {0xffff, 0, "'int[4]'"};

static const struct {
    const char *file;
    uint32_t line, column;
    const void *types[2];
} of_ints = {"a.c", 1, 1, {&int_type, &int_type}},
  of_array = {"a.c", 1, 1, {&array_type, &int_type}};

static const struct {
    const char *handler, *kind, *message;
    int64_t left, right;
} handlers[] = {
    {"add_overflow", "signed-overflow", "2147483647 + 1 does not fit in 'int'", INT32_MAX, 1},
    {"sub_overflow", "signed-overflow", "-2147483648 - 2 does not fit", INT32_MIN, 2},
    {"mul_overflow", "signed-overflow", "65536 * -65536 does not fit", 65536, -65536},
    {"negate_overflow", "signed-overflow", "the negation of -2147483648 does not", INT32_MIN, 0},
    {"divrem_overflow", "division-by-zero", "7 / 0", 7, 0},
    {"divrem_overflow", "division-overflow", "-2147483648 / -1", INT32_MIN, -1},
    {"shift_out_of_bounds", "oversized-shift", "a shift of 1 by 32", 1, 32},
    {"shift_out_of_bounds", "signed-overflow", "a shift of 2 by 31", 2, 31},
    {"out_of_bounds", "out-of-bounds-read", "the index 4 is outside an array of type 'int[4]'", 4,
     0},
};

static bool assert_handler_words_its_fault(const char *name)
{
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(handlers); i++) {
        if (!starts_with(name + strlen("__ubsan_handle_"), handlers[i].handler))
            continue;
        uintptr_t record = (uintptr_t)(strstr(name, "handle_out_of_bounds") ? &of_array : &of_ints);
        assert_faults(
            OF(name, {NUMBER(record), NUMBER(handlers[i].left), NUMBER(handlers[i].right)}),
            handlers[i].kind, handlers[i].message);
        found = true;
    }
    return found;
}

static void undefined_behaviour_has_its_own_kind(void **state)
{
    (void)state;
    for (const model_entry *entry = undefined_behaviour_models; entry->name; entry++)
        if (!assert_handler_words_its_fault(entry->name))
            assert_hook_works(entry->name);
}

static void unsupported_functions_give_up(void **state)
{
    (void)state;
    for (const model_entry *entry = refusal_models; entry->name; entry++)
        assert_unknown(OF(entry->name, {NUMBER(0)}), entry->name);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(sorting_is_stable),
    cmocka_unit_test(jumps_return_their_value),
    cmocka_unit_test(failures_are_faults),
    cmocka_unit_test(exit_runs_its_own_handlers_in_reverse),
    cmocka_unit_test(one_thread_may_use_locks_and_keys),
    cmocka_unit_test(sanitizer_hooks_let_code_run),
    cmocka_unit_test(undefined_behaviour_has_its_own_kind),
    cmocka_unit_test(unsupported_functions_give_up),
};

const suite control_suite = {tests, COUNT_OF(tests)};
