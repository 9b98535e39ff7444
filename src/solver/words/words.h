/* Reasons about whole words as integers, where a circuit would have to multiply and divide bit by
 * bit. Normal forms alone settle most identities; Z3 gets what is left as a linear problem, with
 * more lemmas about products each time that its solution is no real input. */
#ifndef SOLVER_WORDS_WORDS_H
#define SOLVER_WORDS_WORDS_H

#include "solver/problem/back_end.h"

extern const back_end words_back_end;

#endif
