/* Splits into cases on the few bytes that steer a query, such as the lengths that move a cursor.
 * In each case the other conditions are often tests of one byte, which narrow its set. */
#ifndef SOLVER_STAGES_CASES_H
#define SOLVER_STAGES_CASES_H

#include "solver/stages/partial.h"

/* A zeroed one is ready. */
typedef struct {
    partial partial;
    numbers literals; /* those that a case has yet to meet come first */
    VECTOR(partial_value) awaited;
    bool answered_last;
    long saved; /* fuel */
} case_search;

answer split_into_cases(case_search *s, problem *p);
void case_search_free(heap *h, case_search *s); /* keeps the fuel that it has saved */

#endif
