/* The memory that induction has seen used at a symbolic index.
 *
 * An array has too many elements for each to get an invariant. So if any of them differs between
 * two arrivals at a head, all are forgotten. Only the bytes that the index could reach count, which
 * leaves out `used` in `struct { char text[64]; int used; }`. */
#ifndef NATIVE_LOOPS_ARRAYS_H
#define NATIVE_LOOPS_ARRAYS_H

#include "native/loops/proof.h"

/* Whether the array is in memory that the running path has for the same purpose. */
bool array_is_live(executor *ex, const indexed_array *a);

/* Whether a byte lies in an array that a template would forget. */
bool is_in_array(const loop_proof *proof, location at);

#endif
