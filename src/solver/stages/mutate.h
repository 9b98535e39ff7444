/* Local search from the path's model: makes the goal hold, then repairs what that broke. */
#ifndef SOLVER_STAGES_MUTATE_H
#define SOLVER_STAGES_MUTATE_H

#include "solver/stages/steer.h"

/* A zeroed one is ready. */
typedef struct {
    steering steering;
    marks repaired;    /* atoms, in this query */
    unsigned setbacks; /* recent failures, which shorten the search */
} mutator;

/* It is `hurried` where the next stage is likely to answer at little cost. */
answer mutate(mutator *m, problem *p, bool hurried);
void mutator_free(heap *h, mutator *m);

#endif
