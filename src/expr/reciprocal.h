/* Recognises the multiplication and shift that compilers put for a division by a constant. As a
 * division it has a tight range, and equals the code of a compiler that kept the division. */
#ifndef EXPR_RECIPROCAL_H
#define EXPR_RECIPROCAL_H

#include "expr/term.h"

/* The quotient that `shifted` is once shifted right by `count`, or TERM_NONE. */
term quotient_by_reciprocal(term_pool *pool, term shifted, unsigned count);

/* The signed quotient that `rounded_down` is once the one bit `increment` is added, or TERM_NONE.
 */
term signed_quotient_by_reciprocal(term_pool *pool, term rounded_down, term increment);

#endif
