/* The CaDiCaL back end: the gates that a query depends on go into one incremental instance, which
 * is then asked under assumptions. */
#ifndef SOLVER_SAT_SAT_H
#define SOLVER_SAT_SAT_H

#include "solver/problem/problem.h"

typedef struct sat sat;

/* Starts `*s` if it is NULL. `effort` counts conflicts, or is UNLIMITED. */
answer sat_check(sat **s, problem *p, uint64_t effort);

/* Both take NULL. */
void sat_free(sat *s);
size_t sat_bytes(const sat *s);

#endif
