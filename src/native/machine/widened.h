/* Reads that a compiler may have made wider than the source's, up to the alignment that it knows
 * the address to have. path/overread.h says what becomes of the bytes past the object's end.
 *
 *     struct { char b[6]; } *p = malloc(6); f(*p);       mov (%rbx), %rdi
 */
#ifndef NATIVE_MACHINE_WIDENED_H
#define NATIVE_MACHINE_WIDENED_H

#include "native/executor/access.h"

typedef struct widened_read {
    bool found;
    value address;
    term inside; /* how many of its bytes the object has */
    const char *object;
} widened_read;

/* For a read of so many bytes by the current instruction. */
bool may_be_widened(executor *ex, uint64_t size);

/* Forks on whether the read is aligned, and starts in the object but ends past it. If so, it fills
 * in the request's `widened`. `end` is the address after the object. */
bool find_widened_read(executor *ex, pointer_case c, const access_request *request, term start,
                       term end, const char *object);

/* Reads `count` values of `bytes` each. */
void load_widened(executor *ex, const widened_read *read, unsigned bytes, unsigned count,
                  value *out);

#endif
