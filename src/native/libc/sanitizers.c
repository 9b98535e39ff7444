/* The hooks that AddressSanitizer's and the fuzzers' instrumentation calls. The engine checks
 * memory itself, so that most of them have nothing to do. */
#include <stdlib.h>
#include <string.h>

#include "native/bounds/bounds.h"
#include "native/executor/shadow.h"
#include "native/libc/call.h"
#include "native/libc/tables.h"

static void check_sized(machine *m, pointer_use use)
{
    machine_check_access(m, machine_argument(m, 0), machine_argument(m, 1), use);
}

static void check_load(machine *m) { check_sized(m, USE_READ); }
static void check_store(machine *m) { check_sized(m, USE_WRITE); }

static void poison_region(machine *m)
{
    path_note_assumption(m->path,
                         "memory that the code poisons for AddressSanitizer is not touched");
}

static uint64_t number_argument(machine *m, unsigned index)
{
    return machine_enumerate(m, abi_argument(m, index));
}

/* Of those up to `limit`, by halving. */
static uint64_t greatest_value(machine *m, value x, uint64_t limit)
{
    interval range = interval_meet(machine_range(m, x), (interval){0, limit});
    while (range.least < range.most) {
        uint64_t middle = range.least + (range.most - range.least) / 2;
        if (machine_may(m, below(m, constant(middle), x)))
            range.least = middle + 1;
        else
            range.most = middle;
    }
    return range.most;
}

static void add_block(machine *m)
{
    uint64_t start = number_argument(m, 0);
    value size = untagged(abi_argument(m, 1));
    if (in_stack(start))
        bounds_add_stack_block(executor_of(m), start, size,
                               greatest_value(m, size, STACK_TOP - start));
}

/* These take the shadow's own address, and the name has the mark. */
static void set_shadow(machine *m)
{
    uint8_t mark = (uint8_t)strtoul(strrchr(machine_model_name(m), '_') + 1, NULL, 16);
    fill_shadow(executor_of(m), number_argument(m, 0), mark, number_argument(m, 1));
}

static void mark_variable(machine *m, bool ended)
{
    uint64_t start = shadow_of(number_argument(m, 0)), size = number_argument(m, 1);
    fill_shadow(executor_of(m), start, ended ? SHADOW_BLOCK_ENDED : 0, size / GRANULE);
    fill_shadow(executor_of(m), start + size / GRANULE, ended ? SHADOW_BLOCK_ENDED : size % GRANULE,
                size % GRANULE != 0);
}

static void end_variable(machine *m) { mark_variable(m, true); }
static void begin_variable(machine *m) { mark_variable(m, false); }

#define OUTLINED_CHECKS(size)                                                                      \
    MODEL("__asan_load" #size, do_nothing), MODEL("__asan_store" #size, do_nothing),               \
        MODEL("__asan_load" #size "_noabort", do_nothing),                                         \
        MODEL("__asan_store" #size "_noabort", do_nothing)
/* Given no fake frame, a function uses the real stack. */
#define FAKE_STACK(class) MODEL("__asan_stack_malloc_" #class, return_zero)
#define SHADOW_FILL(byte) MODEL("__asan_set_shadow_" #byte, set_shadow)
#define COVERAGE(name) MODEL("__sanitizer_cov_" #name, do_nothing)

const model_entry sanitizer_models[] = {
    OUTLINED_CHECKS(1),
    OUTLINED_CHECKS(2),
    OUTLINED_CHECKS(4),
    OUTLINED_CHECKS(8),
    OUTLINED_CHECKS(16),
    MODEL("__asan_loadN", check_load),
    MODEL("__asan_storeN", check_store),
    MODEL("__asan_loadN_noabort", check_load),
    MODEL("__asan_storeN_noabort", check_store),
    FAKE_STACK(0),
    FAKE_STACK(1),
    FAKE_STACK(2),
    FAKE_STACK(3),
    FAKE_STACK(4),
    FAKE_STACK(5),
    FAKE_STACK(6),
    FAKE_STACK(7),
    FAKE_STACK(8),
    FAKE_STACK(9),
    FAKE_STACK(10),
    SHADOW_FILL(00),
    SHADOW_FILL(f1),
    SHADOW_FILL(f2),
    SHADOW_FILL(f3),
    SHADOW_FILL(f5),
    SHADOW_FILL(f8),
    MODEL("__asan_handle_no_return", do_nothing),
    /* A program's constructors run on each path. */
    MODEL("__asan_init", do_nothing),
    MODEL("__asan_register_globals", do_nothing),
    MODEL("__asan_register_elf_globals", do_nothing),
    MODEL("__asan_before_dynamic_init", do_nothing),
    MODEL("__asan_after_dynamic_init", do_nothing),
    MODEL("__asan_unregister_globals", do_nothing),
    MODEL("__asan_unregister_elf_globals", do_nothing),
    MODEL("__asan_alloca_poison", add_block),
    MODEL("__asan_allocas_unpoison", do_nothing),
    MODEL("__asan_poison_stack_memory", end_variable),
    MODEL("__asan_unpoison_stack_memory", begin_variable),
    MODEL("__asan_unpoison_memory_region", do_nothing),
    MODEL("__sanitizer_ptr_cmp", do_nothing),
    MODEL("__sanitizer_ptr_sub", do_nothing),
    MODEL("__asan_poison_memory_region", poison_region),
    MODEL("__sanitizer_annotate_contiguous_container", poison_region),
    COVERAGE(trace_pc),
    COVERAGE(trace_pc_guard),
    COVERAGE(trace_pc_indir),
    COVERAGE(trace_cmp1),
    COVERAGE(trace_cmp2),
    COVERAGE(trace_cmp4),
    COVERAGE(trace_cmp8),
    COVERAGE(trace_cmpf),
    COVERAGE(trace_cmpd),
    COVERAGE(trace_const_cmp1),
    COVERAGE(trace_const_cmp2),
    COVERAGE(trace_const_cmp4),
    COVERAGE(trace_const_cmp8),
    COVERAGE(trace_switch),
    COVERAGE(trace_div4),
    COVERAGE(trace_div8),
    COVERAGE(trace_gep),
    END_OF_MODELS,
};
