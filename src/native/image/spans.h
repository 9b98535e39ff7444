/* Address ranges that are sorted once and then searched. */
#ifndef NATIVE_IMAGE_SPANS_H
#define NATIVE_IMAGE_SPANS_H

#include "memory/interval.h"
#include "support/vector.h"

typedef struct {
    interval addresses;
    uint64_t owner; /* what the range belongs to; of equal ranges, the lowest is preferred */
} span;

typedef VECTOR(span) span_vector;

/* Sorts the spans, and lets each swallow the later ones that overlap it. */
void spans_settle(span_vector *spans);

/* These two need settled spans. */
const span *spans_find(const span_vector *spans, uint64_t address);
/* The range between the neighbours of an address that no span holds. */
interval spans_gap(const span_vector *spans, uint64_t address);

#endif
