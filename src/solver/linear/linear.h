/* Refutes queries about sums of lengths, cursors and pointers, such as whether a round of a loop
 * keeps `at + left <= size`. A circuit takes thousands of conflicts to add up 64 bits. */
#ifndef SOLVER_LINEAR_LINEAR_H
#define SOLVER_LINEAR_LINEAR_H

#include "solver/problem/problem.h"

/* A zeroed one is ready. */
typedef struct {
    struct linear_work *work;
    unsigned misses, skipped; /* in a row; the more misses, the more queries it passes on unseen */
} linear_search;

answer refute_linearly(linear_search *s, problem *p);
void linear_search_free(heap *h, linear_search *s);

#endif
