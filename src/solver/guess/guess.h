/* Tries the inputs that a tester would: boundary values, the query's own constants, short repeated
 * patterns and random words. A slip in wide arithmetic often shows on one of these, and can take a
 * search minutes. It only ever finds models, so it cannot be wrong. */
#ifndef SOLVER_GUESS_GUESS_H
#define SOLVER_GUESS_GUESS_H

#include "solver/problem/back_end.h"

extern const back_end guess_back_end;

#endif
