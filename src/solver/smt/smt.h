/* The Z3 back end: one incremental QF_BV solver, asked under assumptions. */
#ifndef SOLVER_SMT_SMT_H
#define SOLVER_SMT_SMT_H

#include "solver/problem/problem.h"

typedef struct smt smt;

/* Starts `*z` if it is NULL. `effort` is in Z3's own units of work, or UNLIMITED. */
answer smt_check(smt **z, problem *p, uint64_t effort);

/* These three take a back end that is NULL. */
void smt_free(smt *z);
size_t smt_bytes(const smt *z);

/* Drops the translated terms. A context is slow to make, so a small one is kept. */
void smt_reset(smt **z);

#endif
