/* Finds a model for comparisons among input bytes, as a sorted array gives. Changing one byte
 * breaks its neighbours' order, so all start at their least values and are raised until each holds.
 */
#ifndef SOLVER_STAGES_RAISE_H
#define SOLVER_STAGES_RAISE_H

#include "solver/problem/problem.h"

/* Returns whether the candidate is now a model. */
bool raise_into_order(problem *p);

#endif
