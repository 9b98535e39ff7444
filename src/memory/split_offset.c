#include "memory/split_offset.h"

/* Moves a constant addend, or all of a constant, from the base to the shift. */
static bool peel(const term_pool *pool, split_offset *p)
{
    const term_node *node = term_at(pool, p->base);
    if (node->op == OP_CONST) {
        p->shift += node->value;
        p->base = TERM_NONE;
        return false;
    }
    if (node->op != OP_ADD && node->op != OP_SUB)
        return false;
    term left = node->operands[0], right = node->operands[1];
    if (term_is_const(pool, right)) {
        p->shift += node->op == OP_ADD ? term_value(pool, right) : -term_value(pool, right);
        p->base = left;
        return true;
    }
    if (node->op == OP_SUB || !term_is_const(pool, left))
        return false;
    p->shift += term_value(pool, left);
    p->base = right;
    return true;
}

interval offset_reach(const term_pool *pool, const split_offset *p)
{
    return interval_shifted(p->base ? term_range(pool, p->base) : (interval){0, 0}, p->shift);
}

split_offset offset_split(const term_pool *pool, term base, uint64_t shift, interval range)
{
    split_offset p = {base, shift, range};
    do
        p.range = interval_meet(p.range, offset_reach(pool, &p));
    while (peel(pool, &p));
    return p.range.least == p.range.most ? offset_at(p.range.least) : p;
}

static term plus(term_pool *pool, term base, uint64_t shift)
{
    if (base && !shift)
        return base;
    term constant = term_const(pool, 64, shift);
    return base ? term_add(pool, base, constant) : constant;
}

term offset_term(term_pool *pool, const split_offset *p) { return plus(pool, p->base, p->shift); }

split_offset offset_moved(term_pool *pool, const split_offset *p, const split_offset *from,
                          const split_offset *to, interval range)
{
    term base = p->base;
    if (base == from->base) {
        base = to->base;
    } else if (to->base != from->base) {
        if (from->base)
            base = term_sub(pool, plus(pool, base, 0), from->base);
        if (to->base)
            base = base ? term_add(pool, base, to->base) : to->base;
    }
    return offset_split(pool, base, p->shift - from->shift + to->shift, range);
}

static term_facts base_facts(const term_pool *pool, const split_offset *p)
{
    return p->base ? term_at(pool, p->base)->facts : (term_facts){.zeros = UINT64_MAX};
}

bool offsets_may_meet(const term_pool *pool, const split_offset *a, const split_offset *b,
                      uint64_t distance)
{
    uint64_t gap = b->shift + distance - a->shift; /* that the bases must have */
    if (a->base == b->base)
        return gap == 0;
    uint64_t spread = capped_sum(a->range.most - a->range.least, b->range.most - b->range.least);
    if (distance - (a->range.least - b->range.most) > spread)
        return false;
    term_facts x = base_facts(pool, a), y = base_facts(pool, b);
    uint64_t known = (x.zeros | x.ones) & (y.zeros | y.ones);
    uint64_t known_low = known & ~(known + 1);
    return ((x.ones - y.ones - gap) & known_low) == 0;
}

term offsets_meet(term_pool *pool, const split_offset *a, const split_offset *b, uint64_t distance)
{
    if (!offsets_may_meet(pool, a, b, distance))
        return TERM_FALSE;
    if (a->base == b->base)
        return TERM_TRUE;
    uint64_t gap = b->shift + distance - a->shift;
    if (!a->base)
        return term_eq(pool, b->base, term_const(pool, 64, -gap));
    return term_eq(pool, a->base, plus(pool, b->base, gap));
}
