/* Decides what is linear over GF(2), which is where a SAT solver is at its worst: it proves CRCs
 * equal and hashes invertible by normal forms, and finds an input with a given CRC or hash by
 * Gaussian elimination. */
#ifndef SOLVER_GF2_GF2_H
#define SOLVER_GF2_GF2_H

#include "solver/problem/back_end.h"

extern const back_end gf2_back_end;

#endif
