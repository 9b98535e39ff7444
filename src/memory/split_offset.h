/* An offset as a term plus a constant, with its range. In this form most pairs of offsets can be
 * told apart without building a term, and neighbouring bytes share their conditions. */
#ifndef MEMORY_SPLIT_OFFSET_H
#define MEMORY_SPLIT_OFFSET_H

#include "memory/interval.h"

typedef struct {
    term base; /* TERM_NONE if the offset is just `shift` */
    uint64_t shift;
    interval range; /* holds the offset wherever it matters; empty if it matters nowhere */
} split_offset;

static inline split_offset offset_at(uint64_t offset)
{
    return (split_offset){TERM_NONE, offset, {offset, offset}};
}

static inline split_offset offset_after(split_offset p, uint64_t bytes)
{
    return (split_offset){p.base, p.shift + bytes, interval_shifted(p.range, bytes)};
}

/* The offset `base` + `shift`; a constant one if `range` leaves no choice. */
split_offset offset_split(const term_pool *pool, term base, uint64_t shift, interval range);

/* What holds of the offset for all inputs, whether it matters or not. */
interval offset_reach(const term_pool *pool, const split_offset *p);

term offset_term(term_pool *pool, const split_offset *p);

/* The offset `p` - `from` + `to`. */
split_offset offset_moved(term_pool *pool, const split_offset *p, const split_offset *from,
                          const split_offset *to, interval range);

/* Whether a = b + distance may hold with both in their ranges, and the condition that it does. */
bool offsets_may_meet(const term_pool *pool, const split_offset *a, const split_offset *b,
                      uint64_t distance);
term offsets_meet(term_pool *pool, const split_offset *a, const split_offset *b, uint64_t distance);

#endif
