/* A search for a model that only evaluates the query, so it works through sin() as through a sum.
 *
 * An input's *distance* is how many floats or integers lie between the two sides of the comparisons
 * that it fails. A step adds a power of two to one input word, or takes it off, and the step that
 * leaves the least distance is taken. For x * x == 2.25 that is much like a binary search. Where no
 * step helps, the search starts again elsewhere. */
#ifndef SOLVER_FLOATS_DESCENT_H
#define SOLVER_FLOATS_DESCENT_H

#include "solver/problem/back_end.h"

/* The effort is in nominal nanoseconds. */
answer descend(problem *p, uint64_t effort);

extern const back_end descent_back_end;

#endif
