/* Decides a query over few free bits by evaluating it on every input, sixteen at a time. A turn
 * goes on where the last one stopped. */
#ifndef SOLVER_EXHAUST_EXHAUST_H
#define SOLVER_EXHAUST_EXHAUST_H

#include "solver/problem/back_end.h"

extern const back_end exhaust_back_end;

/* The same, as it works without AVX-512, and where no code can be compiled. */
extern const back_end avx2_exhaust_back_end;
extern const back_end interpreting_exhaust_back_end;

#endif
