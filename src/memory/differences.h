/* Where two memories that grew from one may differ, in time that follows what they do not share. */
#ifndef MEMORY_DIFFERENCES_H
#define MEMORY_DIFFERENCES_H

#include "memory/memory.h"
#include "support/vector.h"

typedef enum {
    DIFFERENT_CELLS, /* the later memory has these bytes at constant offsets */
    DIFFERENT_BELOW, /* it has no cells there, and its layers decide */
    /* The base has read bytes on demand that the later memory has not, or not as those terms. */
    DIFFERENT_DEMANDS,
} difference_kind;

typedef struct {
    difference_kind kind;
    object_id object;
    interval bytes;
} memory_difference;

typedef VECTOR(memory_difference) memory_differences;

/* Replaces `out`. A byte that is not listed has the same value and tag in both, or else is one that
 * the base has never read or written. Returns false if the two have different objects or regions,
 * or when memory runs out. Both may get new pages, as from memory_page(). */
bool memory_compare(memory *base, memory *later, const memory_host *host, memory_differences *out);

/* Whether each of the bytes is unwritten or forgotten, and has been neither read nor copied. */
bool memory_is_arbitrary(const memory *m, object_id object, interval bytes);

/* False only if none of the bytes has a tag, for any input. */
bool memory_may_have_tags(const memory *m, object_id object, interval bytes);

/* Makes the bytes that were read on demand new ones again. */
void memory_drop_demands(memory *m, const memory_host *host, object_id object);

#endif
