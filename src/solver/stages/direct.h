/* The stages that read an answer off what the path already knows. */
#ifndef SOLVER_STAGES_DIRECT_H
#define SOLVER_STAGES_DIRECT_H

#include "solver/problem/problem.h"

/* For a condition on one byte: refutes it, or proposes a value. */
answer check_byte(problem *p);

/* Refutes a condition by the conjuncts themselves, their order and their bounds. */
answer check_lookup(problem *p);

#endif
