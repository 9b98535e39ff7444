/* Which object a pointer means, for code that asks instead of trying. It is never a fault. */
#ifndef NATIVE_MACHINE_EXTENT_H
#define NATIVE_MACHINE_EXTENT_H

#include "native/machine.h"

/* All is zero for a pointer to no object. */
typedef struct {
    value start, size;
    value is_live, is_writable; /* conditions */
    bool is_on_heap;
    bool is_loose; /* the object has no known bounds, and these are its mapping's */
} pointer_extent;

/* Forks where the input chooses among objects. */
pointer_extent machine_extent(machine *m, value pointer);

pointer_reach machine_reach(machine *m, value pointer); /* the same, seen from the pointer */

/* The condition that the bytes can be read, or also written. */
value machine_can_access(machine *m, value pointer, value size, pointer_use use);

#endif
