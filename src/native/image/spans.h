/* Address ranges that are sorted once and then searched. */
#ifndef NATIVE_IMAGE_SPANS_H
#define NATIVE_IMAGE_SPANS_H

#include <stdint.h>

#include "support/vector.h"

typedef struct {
    uint64_t start, end;
    uint64_t owner; /* what the range belongs to; of equal ranges, the lowest is preferred */
} span;

typedef VECTOR(span) span_vector;

static inline bool span_holds(const span *s, uint64_t address)
{
    return s->start <= address && address < s->end;
}

/* Sorts the spans, and lets each swallow the later ones that overlap it. */
void spans_settle(span_vector *spans);

/* These two need settled spans. */
const span *spans_find(const span_vector *spans, uint64_t address);
/* The range between the neighbours of an address that no span holds. */
span spans_gap(const span_vector *spans, uint64_t address);

#endif
