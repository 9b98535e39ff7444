/* An offset as a term plus a constant, with its range. In this form most pairs of offsets can be
 * told apart without building a term, and neighbouring bytes share their conditions. */
#ifndef MEMORY_PLACE_H
#define MEMORY_PLACE_H

#include "memory/interval.h"

typedef struct {
    term base; /* TERM_NONE if the offset is just `shift` */
    uint64_t shift;
    interval range; /* holds the offset wherever it matters; empty if it matters nowhere */
} place;

static inline place place_at(uint64_t offset)
{
    return (place){TERM_NONE, offset, {offset, offset}};
}

static inline place place_after(place p, uint64_t bytes)
{
    return (place){p.base, p.shift + bytes, interval_shifted(p.range, bytes)};
}

/* The place of `base` + `shift`; a constant one if `range` leaves no choice. */
place place_of(const term_pool *pool, term base, uint64_t shift, interval range);

/* What holds of the offset for all inputs, whether it matters or not. */
interval place_reach(const term_pool *pool, const place *p);

term place_term(term_pool *pool, const place *p);

/* The place of `p` - `from` + `to`. */
place place_moved(term_pool *pool, const place *p, const place *from, const place *to,
                  interval range);

/* Whether a = b + distance may hold with both in their ranges, and the condition that it does. */
bool places_may_meet(const term_pool *pool, const place *a, const place *b, uint64_t distance);
term places_meet(term_pool *pool, const place *a, const place *b, uint64_t distance);

#endif
