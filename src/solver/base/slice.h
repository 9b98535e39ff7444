/* The part of a path that a condition depends on: the conjuncts that share variables with it,
 * directly or through each other. The path's own model already satisfies the rest. */
#ifndef SOLVER_BASE_SLICE_H
#define SOLVER_BASE_SLICE_H

#include "solver/base/budget.h"
#include "solver/base/view.h"

typedef struct {
    numbers conjuncts, variables;
    marks has_variable, seen;
    numbers stack;
} slice;

/* Returns false when time or memory runs out. */
bool slice_find(slice *part, view *v, term condition, budget *b);
void slice_free(heap *h, slice *part);

#endif
