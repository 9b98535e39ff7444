/* Turns a query into a program that tells which inputs of a space meet it. */
#ifndef SOLVER_EXHAUST_LOWER_H
#define SOLVER_EXHAUST_LOWER_H

#include "solver/exhaust/space.h"

/* `p->cone` holds the query, and `out` has been started. Returns false if it is too long, or time
 * or memory runs out. */
bool lower_query(problem *p, const space *s, program *out);

#endif
