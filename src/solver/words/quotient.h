/* Division that rounds down. It stands for quotients and remainders, for shifts and slices, and for
 * the wrapping of a sum or product: the low 32 bits of p are p - 2^32 * floor(p / 2^32). */
#ifndef SOLVER_WORDS_QUOTIENT_H
#define SOLVER_WORDS_QUOTIENT_H

#include "solver/words/span.h"

/* The divisor is positive. */
poly floor_of(algebra *g, poly p, integer divisor);
poly remainder_of(algebra *g, poly p, integer divisor);

/* The value of that many bits, signed or not, that is congruent to p. */
poly wrap(algebra *g, poly p, unsigned width, bool is_signed);

/* By any polynomial. Where that is not positive, the result is zero. */
poly quotient_of(algebra *g, poly p, poly divisor);

#endif
