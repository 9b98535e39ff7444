/* Quick proofs that a polynomial is at least zero, and what follows from assuming that one is. */
#ifndef SOLVER_WORDS_INEQUALITY_H
#define SOLVER_WORDS_INEQUALITY_H

#include "solver/words/span.h"

/* -1 - p, which is at least zero exactly when p is not. */
poly opposite_of(algebra *g, poly p);

/* True only if that is proved, which takes bounded work. */
bool is_never_negative(algebra *g, poly p);

/* Narrows spans to the inputs that set the flag. Returns whether any changed. */
bool assume_flag(algebra *g, poly flag);

#endif
