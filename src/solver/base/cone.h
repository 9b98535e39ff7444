/* The terms below some roots, operands first, found with no recursion. */
#ifndef SOLVER_BASE_CONE_H
#define SOLVER_BASE_CONE_H

#include "solver/base/budget.h"
#include "solver/base/column.h"

typedef struct {
    numbers order, stack;
    marks seen;
    budget *budget; /* NULL if the limit on terms is enough */
    uint64_t gates; /* about what a circuit for these terms takes */
} cone;

void cone_clear(cone *c);
void cone_free(heap *h, cone *c);

/* Returns false, leaving the cone fit only for clearing, if it would hold more than `limit` terms
 * or time or memory runs out. */
bool cone_add(const term_pool *pool, cone *c, term root, size_t limit);

/* The gates for one node, given its operands. */
uint64_t estimate_gates(const term_pool *pool, const term_node *node);

#endif
