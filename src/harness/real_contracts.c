/* What the functions of contract.h do in a real call, which is next to nothing. */
#include <symexe/contract.h>

#include "harness/real_run.h"

DISTINCT bool sx_can_read(const volatile void *pointer, size_t size) { return pointer || !size; }
DISTINCT bool sx_can_write(const volatile void *pointer, size_t size) { return pointer || !size; }
DISTINCT bool sx_same_object(const volatile void *a, const volatile void *b) { return a && b; }

DISTINCT bool sx_overlap(const volatile void *a, size_t a_size, const volatile void *b,
                         size_t b_size)
{
    uintptr_t distance = (uintptr_t)b - (uintptr_t)a;
    return a_size && b_size && (distance < a_size || -distance < b_size);
}
