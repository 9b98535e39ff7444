/* Scans of a large input that go straight to where they stop: see machine/runs.h. Each returns
 * false, having done nothing, where the memory is better read a unit at a time. */
#ifndef NATIVE_LIBC_LEAP_H
#define NATIVE_LIBC_LEAP_H

#include "native/libc/call.h"

typedef struct {
    value index;
    value stopped;  /* the condition that it was a byte, and not the limit */
    value bytes[2]; /* if so, those at the index */
} landing;

/* To the first byte that is one of `stops` or, with two pointers, that differs between them. It
 * checks the reads up to there. */
bool leap_forward(machine *m, const value *pointers, size_t count, value limit, const value *stops,
                  size_t stop_count, landing *out);

/* To the last byte that is `wanted`, among `size` that have been checked. */
bool leap_backward(machine *m, value start, value size, value wanted, landing *out);

#endif
