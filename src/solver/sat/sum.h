/* Nested additions, subtractions and multiples as one list of summands. Sums that differ only in
 * order or grouping then get one circuit, and the SAT solver has nothing to prove. */
#ifndef SOLVER_SAT_SUM_H
#define SOLVER_SAT_SUM_H

#include "expr/term.h"
#include "solver/base/column.h"

enum { MOST_SUMMANDS = 256 };

typedef struct {
    term value; /* extended with zeros if it is narrower than the sum */
    uint64_t factor;
} summand;

typedef struct {
    summand items[MOST_SUMMANDS];
    size_t count;
    uint64_t constant;
} sum;

static inline bool is_sum(const term_node *node)
{
    return (node->op == OP_ADD || node->op == OP_SUB) && node->width <= 64;
}

/* A sum too long to flatten whole stops at the terms that `built` has, so that one that keeps
 * growing costs only its new part. */
void sum_flatten(const term_pool *pool, term root, const column *built, sum *out);

#endif
