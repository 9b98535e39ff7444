/* Puts a sliced query in an order that follows from its structure, and not from the ids of its
 * terms or the numbers of its variables. Any order is sound: a poor one only costs hits. */
#ifndef SOLVER_SHARED_CANONICAL_H
#define SOLVER_SHARED_CANONICAL_H

#include "solver/problem.h"

/* A zeroed one is empty. */
typedef struct {
    numbers conjuncts; /* literals */
    numbers terms;     /* operands first */
    numbers variables; /* as they first occur in `terms` */

    column term_places, variable_places; /* one more than the index in those lists */
    column cone_places;
    struct colour *colours; /* by place in the problem's cone */
} canonical;

/* `c` is empty. Returns false if the query is too large, or time or memory runs out. */
bool canonical_arrange(canonical *c, problem *p);

/* The operand of an arranged term that comes at `index`. */
term canonical_operand(const canonical *c, const term_node *node, unsigned index);

void canonical_free(heap *h, canonical *c); /* leaves an empty one */

#endif
