/* Takes back the changes to a model that its constraints do not need. */
#ifndef SOLVER_REVERT_H
#define SOLVER_REVERT_H

#include "solver/problem.h"

/* Moves `p->candidate`, which satisfies the problem, toward `base`. */
void revert_toward(problem *p, const model *base);

#endif
