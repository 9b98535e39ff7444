/* Tries every combination of values that the bytes of a slice can take, where they are so few that
 * this is cheaper than a circuit, or than a search that has turned out to be hard. */
#ifndef SOLVER_STAGES_ENUMERATE_H
#define SOLVER_STAGES_ENUMERATE_H

#include "solver/problem/problem.h"

answer enumerate_if_cheap(lanes *l, problem *p);

/* At any cost. Undecided if the answer may depend on unwritten memory. */
answer enumerate_inputs(lanes *l, problem *p);

/* The nominal nanoseconds that a search may take before enumerate_inputs() would have been quicker;
 * UNLIMITED if the combinations are too many to try. */
uint64_t enumeration_cost(problem *p);

#endif
