/* The CaDiCaL back end: the gates that a query depends on go into one incremental instance, which
 * is then asked under assumptions. */
#ifndef SOLVER_SAT_SAT_H
#define SOLVER_SAT_SAT_H

#include "solver/problem/back_end.h"

/* Its work is counted in conflicts. In a build without CaDiCaL it gives up at once. */
extern const back_end sat_back_end;

#endif
