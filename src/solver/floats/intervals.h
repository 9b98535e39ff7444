/* Interval arithmetic on floats, with bisection of the input.
 *
 * Given 0 <= x < 1, it finds that (int)(x * 100) is at most 99 from two multiplications, where a
 * circuit has thousands of gates. If the sets are too loose to refute the query, the values of an
 * input word are split in two, down to single inputs, which are tried. */
#ifndef SOLVER_FLOATS_INTERVALS_H
#define SOLVER_FLOATS_INTERVALS_H

#include "solver/problem/back_end.h"

/* The effort is in nominal nanoseconds. */
answer split_intervals(problem *p, uint64_t effort);

extern const back_end intervals_back_end;

#endif
