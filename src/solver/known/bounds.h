/* Known bits with an unsigned and a signed range, for a value of up to 64 bits. */
#ifndef SOLVER_KNOWN_BOUNDS_H
#define SOLVER_KNOWN_BOUNDS_H

#include "expr/facts.h"

typedef struct {
    term_facts facts;
    interval biased; /* of the value with its sign bit flipped, which orders as a signed one does */
} bounds;

bounds bounds_from_facts(term_facts facts, unsigned width);
bounds bounds_from_range(interval range, bool is_signed, unsigned width);

static inline interval bounds_range(const bounds *b, bool is_signed)
{
    return is_signed ? b->biased : b->facts.range;
}

static inline bool bounds_are_fixed(const bounds *b)
{
    return b->facts.range.least == b->facts.range.most;
}

static inline bool facts_allow(const term_facts *f, uint64_t value)
{
    return value >= f->range.least && value <= f->range.most && !(value & f->zeros) &&
           !(~value & f->ones);
}

/* Narrows `*b` to what both allow, and tells whether that changed it. If they allow nothing, the
 * path has no inputs, and `*b` stays. */
bool bounds_meet(bounds *b, const bounds *other, unsigned width);

#endif
