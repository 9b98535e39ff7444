/* Puts a sliced query in an order that follows from its structure, and not from the ids of its
 * terms or the numbers of its variables. Any order is sound: a poor one only costs hits. */
#ifndef SOLVER_SHARED_CANONICAL_H
#define SOLVER_SHARED_CANONICAL_H

#include "expr/stored.h"
#include "solver/problem/problem.h"

/* A zeroed one is empty. */
typedef struct {
    numbers conjuncts; /* literals */
    term_list listed;
    numbers variables;       /* as they first occur in `listed` */
    column variable_numbers; /* one more than the index in `variables` */

    column cone_indices;    /* of each term, in the problem's cone */
    struct colour *colours; /* by that index */
} canonical;

/* `c` is empty. Returns false if the query is too large, or time or memory runs out. */
bool canonical_arrange(canonical *c, problem *p);

/* The operand of an arranged term that comes at `index`. */
term canonical_operand(const canonical *c, const term_node *node, unsigned index);

void canonical_free(heap *h, canonical *c); /* leaves an empty one */

#endif
