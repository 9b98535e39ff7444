/* Tries random values from the bytes' domains. That meets a condition which is hard to invert but
 * not very rare, such as a remainder or a short hash, long before a back end would. */
#ifndef SOLVER_STAGES_SAMPLE_H
#define SOLVER_STAGES_SAMPLE_H

#include "solver/problem/problem.h"

/* Only for a hopeful query. It never refutes. */
answer sample(lanes *l, problem *p);

#endif
