/* Arithmetic on ranges of offsets and addresses. One whose least exceeds its most is empty.
 *
 * Every range of bytes is kept in this form, from its first byte to its last, so that one can end
 * at the top of the address space. A size or an end is converted where it comes in. */
#ifndef MEMORY_INTERVAL_H
#define MEMORY_INTERVAL_H

#include "expr/term.h"

#define EVERY_OFFSET ((interval){0, UINT64_MAX})
#define NO_OFFSET ((interval){UINT64_MAX, 0})

static inline uint64_t lesser(uint64_t a, uint64_t b) { return a < b ? a : b; }
static inline uint64_t greater(uint64_t a, uint64_t b) { return a > b ? a : b; }
static inline uint64_t capped_sum(uint64_t a, uint64_t b) { return a + lesser(b, ~a); }

static inline bool interval_empty(interval a) { return a.least > a.most; }

static inline bool interval_has(interval a, uint64_t x) { return a.least <= x && x <= a.most; }

static inline bool intervals_equal(interval a, interval b)
{
    return a.least == b.least && a.most == b.most;
}

static inline interval interval_meet(interval a, interval b)
{
    return (interval){greater(a.least, b.least), lesser(a.most, b.most)};
}

static inline interval interval_hull(interval a, interval b)
{
    return (interval){lesser(a.least, b.least), greater(a.most, b.most)};
}

static inline bool intervals_overlap(interval a, interval b)
{
    return !interval_empty(interval_meet(a, b));
}

static inline bool interval_holds(interval outer, interval inner)
{
    return outer.least <= inner.least && inner.most <= outer.most;
}

/* Adds modulo 2^64. A range that comes to straddle zero says nothing. */
static inline interval interval_shifted(interval a, uint64_t by)
{
    interval moved = {a.least + by, a.most + by};
    return interval_empty(moved) ? EVERY_OFFSET : moved;
}

/* The bytes that `size` bytes, at least one, may touch if they start within `starts`. */
static inline interval interval_touched(interval starts, uint64_t size)
{
    return (interval){starts.least, capped_sum(starts.most, size - 1)};
}

static inline interval interval_of_bytes(uint64_t offset, uint64_t size)
{
    return size ? interval_touched((interval){offset, offset}, size) : NO_OFFSET;
}

/* From `start` up to the byte before `end`. */
static inline interval interval_before(uint64_t start, uint64_t end)
{
    return start < end ? (interval){start, end - 1} : NO_OFFSET;
}

static inline uint64_t interval_end(interval a) { return a.most + 1; }

static inline uint64_t interval_size(interval a)
{
    return interval_empty(a) ? 0 : a.most - a.least + 1;
}

static inline interval interval_widened(interval a, uint64_t margin)
{
    return (interval){a.least - lesser(margin, a.least), capped_sum(a.most, margin)};
}

#endif
