/* Tries every combination of values that the bytes of a slice can take, where they are so few that
 * this is cheaper than a circuit. */
#ifndef SOLVER_STAGES_ENUMERATE_H
#define SOLVER_STAGES_ENUMERATE_H

#include "solver/problem.h"

answer enumerate(lanes *l, problem *p);

#endif
