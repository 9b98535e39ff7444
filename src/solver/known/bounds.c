#include "solver/known/bounds.h"

#include <string.h>

#include "expr/operation.h"

static interval overlap(interval a, interval b)
{
    return (interval){a.least > b.least ? a.least : b.least, a.most < b.most ? a.most : b.most};
}

/* Carries `from` over to the other order. One that spans the middle covers both ends there. */
static interval overlap_flipped(interval range, interval from, unsigned width)
{
    uint64_t sign = sign_bit(width), least = from.least ^ sign, most = from.most ^ sign;
    if (least <= most)
        return overlap(range, (interval){least, most});
    if (range.least > most)
        return overlap(range, (interval){least, UINT64_MAX});
    return range.most < least ? overlap(range, (interval){0, most}) : range;
}

bounds bounds_from_facts(term_facts facts, unsigned width)
{
    return (bounds){facts, overlap_flipped((interval){0, low_mask(width)}, facts.range, width)};
}

bounds bounds_from_range(interval range, bool is_signed, unsigned width)
{
    interval all = {0, low_mask(width)};
    return (bounds){{.range = is_signed ? all : range}, is_signed ? range : all};
}

bool bounds_meet(bounds *b, const bounds *other, unsigned width)
{
    bounds both = {{b->facts.zeros | other->facts.zeros, b->facts.ones | other->facts.ones,
                    overlap(b->facts.range, other->facts.range)},
                   overlap(b->biased, other->biased)};
    if (memcmp(&both, b, sizeof both) == 0 || both.biased.least > both.biased.most)
        return false;
    both.facts.range = overlap_flipped(both.facts.range, both.biased, width);
    if (both.facts.range.least > both.facts.range.most || both.facts.zeros & both.facts.ones)
        return false;
    both.facts = facts_tighten(both.facts, width);
    both.biased = overlap_flipped(both.biased, both.facts.range, width);
    if (both.facts.range.least > both.facts.range.most || both.biased.least > both.biased.most)
        return false;
    *b = both;
    return true;
}
