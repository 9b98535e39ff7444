/* The comparisons that hold on the path, as a graph: a walk through it finds what they imply. */
#ifndef SOLVER_KNOWN_ORDER_H
#define SOLVER_KNOWN_ORDER_H

#include "solver/base/view.h"

typedef enum { ORDER_UNSIGNED = 2, ORDER_SIGNED = 4 } order_kind;
typedef enum { ORDER_UP, ORDER_DOWN } order_direction;
typedef enum { ORDER_UNKNOWN, ORDER_AT_MOST, ORDER_BELOW } order_relation;

typedef struct {
    view *view;
    column edges[2]; /* lists in the view, by direction and term */
    column differs;  /* lists of the terms that a term is not equal to */
    numbers reached; /* twice a term, plus one if the way to it has a strict step */
    marks seen;
} order;

/* Takes in a conjunct whose atom is a comparison. */
void order_learn(order *o, literal l);

/* Fills `reached` with terms that are at least, or at most, `start`; with not all, if they are
 * many. */
void order_walk(order *o, term start, order_direction direction, order_kind kind);

order_relation order_between(order *o, term low, term high, order_kind kind);
bool order_excludes(const order *o, term t, uint64_t value);

static inline bool order_mentions(const order *o, term t)
{
    return column_get(&o->edges[ORDER_UP], t) || column_get(&o->edges[ORDER_DOWN], t);
}

void order_free(heap *h, order *o);

#endif
