/* Takes back the changes to a model that its constraints do not need. */
#ifndef SOLVER_PROBLEM_REVERT_H
#define SOLVER_PROBLEM_REVERT_H

#include "solver/problem/problem.h"

/* Moves `p->candidate`, which satisfies the problem, toward `base`. */
void revert_toward(problem *p, const model *base);

#endif
