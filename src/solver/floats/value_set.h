/* A set that holds every value which a term of up to 64 bits may have, as one range of bit patterns
 * in each of four zones. For a float, the zones are the positive numbers, the positive NaNs, and
 * the same with the sign set. So one kind of set serves floats, integers, and code that takes one
 * for the other. */
#ifndef SOLVER_FLOATS_VALUE_SET_H
#define SOLVER_FLOATS_VALUE_SET_H

#include "expr/float_term.h"

enum { ZONE_COUNT = 4 };

typedef struct {
    interval zones[ZONE_COUNT]; /* an empty one has `least` above `most` */
} value_set;

static inline bool zone_is_empty(interval zone) { return zone.least > zone.most; }

value_set set_empty(void);
value_set set_of_range(unsigned width, interval range);
void set_add_range(value_set *s, unsigned width, interval range);
value_set set_union(value_set a, const value_set *b);
value_set set_intersection(value_set a, const value_set *b);

interval set_hull(const value_set *s);

static inline bool set_is_empty(const value_set *s) { return zone_is_empty(set_hull(s)); }
static inline bool set_is_point(const value_set *s)
{
    return set_hull(s).least == set_hull(s).most;
}

static inline value_set set_of_everything(unsigned width)
{
    return set_of_range(width, (interval){0, low_mask(width)});
}

/* For sets of floats. Ranks are those of float_rank(), and are of numbers alone. */
bool set_has_nan(const value_set *s);
void set_add_nans(value_set *s, unsigned width);
interval set_ranks(const value_set *s, unsigned width);
value_set set_of_ranks(unsigned width, interval ranks);

/* The outcomes of a float comparison whose operands stand in one of those relations. */
value_set set_by_relations(const term_node *comparison, unsigned relations);

/* The bits from `lowest` up, of a set of wider values. */
value_set set_extract(const value_set *s, unsigned lowest, unsigned width);

/* The values of an operand of a float comparison under which that can have the outcome. */
value_set set_where(const term_pool *pool, const term_node *comparison, bool holds,
                    unsigned operand, const value_set *const in[2]);

/* The values of a node that is no OP_ITE, from those of its operands. None is wider than 64 bits.
 */
value_set set_after(const term_pool *pool, const term_node *node, const value_set *const in[3]);

#endif
