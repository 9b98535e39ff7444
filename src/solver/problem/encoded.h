/* Puts a query with floats to a back end that knows only integers. The query is copied to a pool of
 * its own with each operation encoded, and the back end solves that problem as any other.
 *
 * A call of a function such as sin() becomes new variables, and all that is stated of them is that
 * equal arguments give equal results. So a refutation holds, while a model may be false. Then the
 * function's true value at that argument is stated too, and the back end is asked again. That
 * settles an argument with few values. */
#ifndef SOLVER_PROBLEM_ENCODED_H
#define SOLVER_PROBLEM_ENCODED_H

#include "solver/problem/back_end.h"

typedef struct encoded_query encoded_query;

/* As the back end's `check`. `*state` starts as NULL, and serves a few back ends that have the same
 * `keeps_float`. The other functions take NULL too. */
answer encoded_check(encoded_query **state, const back_end *b, problem *p, uint64_t effort);

void encoded_forget(encoded_query *e);
void encoded_free(encoded_query *e); /* waits as background_finish() does */

size_t encoded_outside_bytes(const encoded_query *e);
uint64_t encoded_page_faults(const encoded_query *e);

#endif
