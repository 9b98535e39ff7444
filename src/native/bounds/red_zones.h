/* Bounds for the stack variables of code that AddressSanitizer has built, which has no usable
 * debug information for them but marks the gaps between them in its shadow. */
#ifndef NATIVE_BOUNDS_RED_ZONES_H
#define NATIVE_BOUNDS_RED_ZONES_H

#include "native/executor/executor.h"

/* Narrows a part of a frame to the variable at `address`, or just below it, if red zones enclose
 * one. It becomes empty for the red zone in which the sanitizer describes the frame. */
bool bound_by_red_zones(executor *ex, uint64_t address, interval *area);

#endif
