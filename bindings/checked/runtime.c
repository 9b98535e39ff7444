/* libsymexe-checked: what a checked build needs in order to link, and to run on the processor.
 *
 * The engine gives the sanitizers' hooks their meaning. Here they do nothing, so that a checked
 * build runs for real as a plain one does. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "support/checked_units.h"
#include TARGET_NUMBERS

/* NOLINTBEGIN(bugprone-reserved-identifier): the compilers choose these names */

/* Each function marks its variables in the shadow of the stack, and a stack may lie anywhere. Only
 * the pages that are written take memory. Where AddressSanitizer has mapped it, this does nothing.
 */
__attribute__((constructor(101))) static void map_shadow(void)
{
    char *start = (char *)SHADOW_OFFSET;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
    if (mmap(start, SHADOW_BYTES, PROT_READ | PROT_WRITE, flags, -1, 0) == start)
        madvise(start, SHADOW_BYTES, MADV_DONTDUMP);
}

_Atomic(checked_unit *) symexe_checked_units_;

/* A unit that cannot be listed gets the bounds of a plain build, and the report then says so. */
void __asan_register_globals(const checked_global *globals, size_t count)
{
    checked_unit *unit = malloc(sizeof *unit);
    if (!unit)
        return;
    *unit = (checked_unit){symexe_checked_units_, globals, count};
    while (!atomic_compare_exchange_weak(&symexe_checked_units_, &unit->next, unit)) {
    }
}

void __asan_unregister_globals(const checked_global *globals, size_t count)
{
    (void)count;
    for (checked_unit *unit = symexe_checked_units_; unit; unit = unit->next)
        if (unit->globals == globals)
            unit->count = 0;
}

void *__asan_memcpy(void *to, const void *from, size_t size) { return memcpy(to, from, size); }
void *__asan_memmove(void *to, const void *from, size_t size) { return memmove(to, from, size); }
void *__asan_memset(void *to, int byte, size_t size) { return memset(to, byte, size); }

#define IGNORED(name)                                                                              \
    void name(void) {}
#define ACCESSES(size) IGNORED(__asan_load##size##_noabort) IGNORED(__asan_store##size##_noabort)

/* clang-format off */
ACCESSES(1) ACCESSES(2) ACCESSES(4) ACCESSES(8) ACCESSES(16) ACCESSES(N)
IGNORED(__asan_alloca_poison) IGNORED(__asan_allocas_unpoison)
IGNORED(__asan_poison_stack_memory) IGNORED(__asan_unpoison_stack_memory)
IGNORED(__asan_set_shadow_00) IGNORED(__asan_set_shadow_f1) IGNORED(__asan_set_shadow_f2)
IGNORED(__asan_set_shadow_f3) IGNORED(__asan_set_shadow_f5) IGNORED(__asan_set_shadow_f8)
IGNORED(__asan_init) IGNORED(__asan_handle_no_return)
IGNORED(__asan_before_dynamic_init) IGNORED(__asan_after_dynamic_init)
IGNORED(__asan_poison_cxx_array_cookie)
/* Code calls these where it sees __SANITIZE_ADDRESS__. */
IGNORED(__asan_poison_memory_region) IGNORED(__asan_unpoison_memory_region)
IGNORED(__sanitizer_annotate_contiguous_container)
IGNORED(__ubsan_handle_out_of_bounds) IGNORED(__ubsan_handle_type_mismatch_v1)
IGNORED(__ubsan_handle_add_overflow) IGNORED(__ubsan_handle_sub_overflow)
IGNORED(__ubsan_handle_mul_overflow) IGNORED(__ubsan_handle_negate_overflow)
IGNORED(__ubsan_handle_divrem_overflow) IGNORED(__ubsan_handle_shift_out_of_bounds)
    /* clang-format on */

    /* NOLINTEND(bugprone-reserved-identifier) */
