/* What an object that was built for a fuzzer expects the fuzzer to define. Its constructors and
 * real calls use these, and without them the loader would end the command.
 *
 * They are weak, since a sanitizer's library has them too, and ignore their arguments. */
#include <stdint.h>

/* NOLINTBEGIN(bugprone-reserved-identifier) */
#define HOOK(name)                                                                                 \
    __attribute__((weak)) void __sanitizer_cov_##name(void) {}

HOOK(8bit_counters_init)
HOOK(bool_flag_init)
HOOK(pcs_init)
HOOK(trace_cmp1)
HOOK(trace_cmp2)
HOOK(trace_cmp4)
HOOK(trace_cmp8)
HOOK(trace_cmpd)
HOOK(trace_cmpf)
HOOK(trace_const_cmp1)
HOOK(trace_const_cmp2)
HOOK(trace_const_cmp4)
HOOK(trace_const_cmp8)
HOOK(trace_div4)
HOOK(trace_div8)
HOOK(trace_gep)
HOOK(trace_pc)
HOOK(trace_pc_guard)
HOOK(trace_pc_guard_init)
HOOK(trace_pc_indir)
HOOK(trace_switch)

__attribute__((weak)) _Thread_local uintptr_t __sancov_lowest_stack;
/* NOLINTEND(bugprone-reserved-identifier) */
