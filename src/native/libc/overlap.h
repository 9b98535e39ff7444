/* The check that a function does not read what it writes, where C leaves that undefined. */
#ifndef NATIVE_LIBC_OVERLAP_H
#define NATIVE_LIBC_OVERLAP_H

#include "native/libc/call.h"

typedef struct {
    value start, size;
} byte_range;

/* The condition that the two share a byte. Both have passed their checks of bounds. */
value ranges_overlap(machine *m, byte_range a, byte_range b);

/* The fault "overlap", in the name of the running model. */
void check_no_overlap(machine *m, value overlaps);

#endif
