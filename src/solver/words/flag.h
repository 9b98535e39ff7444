/* Conditions, as polynomials whose value is 1 or 0. Comparisons, carries and sign bits all become
 * atoms of one normal form, so the carry of x + 1 and the test x > 254 of a byte are one flag. */
#ifndef SOLVER_WORDS_FLAG_H
#define SOLVER_WORDS_FLAG_H

#include "solver/words/span.h"

poly flag_at_least_zero(algebra *g, poly p);
poly flag_less(algebra *g, poly p, poly q);
poly flag_is_zero(algebra *g, poly p);
poly flag_not(algebra *g, poly flag);
poly flag_both(algebra *g, poly first, poly second);

/* flag ? then : otherwise */
poly choose(algebra *g, poly flag, poly then, poly otherwise);

/* Whether the flag is an atom, or if not `*holds` the opposite of one. */
bool flag_is_literal(algebra *g, poly flag, atom *x, bool *holds);

/* A polynomial that is at least zero whenever the flag is set; zero if no better one is plain. */
poly implied_by(algebra *g, poly flag);

#endif
