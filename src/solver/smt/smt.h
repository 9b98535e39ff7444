/* The Z3 back end: one incremental QF_BV solver, asked under assumptions. */
#ifndef SOLVER_SMT_SMT_H
#define SOLVER_SMT_SMT_H

#include "solver/problem/back_end.h"

/* Its work is counted as Z3's "rlimit" counts it. */
extern const back_end smt_back_end;

#endif
