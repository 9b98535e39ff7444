/* The hooks that instrumented code calls. The engine checks memory itself and keeps
 * AddressSanitizer's shadow clear, so that most of them have nothing to do. */
#include <stdio.h>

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

static void report_undefined(machine *m)
{
    char message[160];
    snprintf(message, sizeof message, "undefined behaviour, reported by %s", machine_model_name(m));
    machine_fault(m, FAULT_TRAP, message);
}

/* The handler would look the type up, which takes the C++ run-time's tables. */
static void skip_dynamic_type(machine *m)
{
    path_note_assumption(m->path, "C++ objects have the dynamic types that they are used as");
}

#define OUTLINED_CHECKS(size)                                                                      \
    MODEL("__asan_load" #size, do_nothing), MODEL("__asan_store" #size, do_nothing)
/* Given no fake frame, a function uses the real stack. */
#define FAKE_STACK(class) MODEL("__asan_stack_malloc_" #class, return_zero)
#define SHADOW_FILL(byte) MODEL("__asan_set_shadow_" #byte, do_nothing)
#define COVERAGE(name) MODEL("__sanitizer_cov_" #name, do_nothing)
#define FATAL_HANDLER(name) MODEL("__ubsan_handle_" #name, report_undefined)
#define HANDLER(name) FATAL_HANDLER(name), FATAL_HANDLER(name##_abort)

const model_entry sanitizer_models[] = {
    OUTLINED_CHECKS(1),
    OUTLINED_CHECKS(2),
    OUTLINED_CHECKS(4),
    OUTLINED_CHECKS(8),
    OUTLINED_CHECKS(16),
    MODEL("__asan_loadN", check_load),
    MODEL("__asan_storeN", check_store),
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
    MODEL("__asan_unregister_globals", do_nothing),
    MODEL("__asan_unregister_elf_globals", do_nothing),
    MODEL("__asan_alloca_poison", do_nothing),
    MODEL("__asan_allocas_unpoison", do_nothing),
    MODEL("__asan_poison_stack_memory", do_nothing),
    MODEL("__asan_unpoison_stack_memory", do_nothing),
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
    HANDLER(add_overflow),
    HANDLER(sub_overflow),
    HANDLER(mul_overflow),
    HANDLER(negate_overflow),
    HANDLER(divrem_overflow),
    HANDLER(shift_out_of_bounds),
    HANDLER(out_of_bounds),
    HANDLER(type_mismatch_v1),
    HANDLER(alignment_assumption),
    HANDLER(pointer_overflow),
    HANDLER(load_invalid_value),
    HANDLER(float_cast_overflow),
    HANDLER(implicit_conversion),
    HANDLER(invalid_builtin),
    HANDLER(vla_bound_not_positive),
    HANDLER(nonnull_arg),
    HANDLER(nonnull_return_v1),
    HANDLER(nullability_arg),
    HANDLER(nullability_return_v1),
    HANDLER(function_type_mismatch),
    FATAL_HANDLER(builtin_unreachable),
    FATAL_HANDLER(missing_return),
    MODEL("__ubsan_handle_dynamic_type_cache_miss", skip_dynamic_type),
    MODEL("__ubsan_handle_dynamic_type_cache_miss_abort", skip_dynamic_type),
    END_OF_MODELS,
};
