/* Builds terms from short S-expressions, at a width W chosen by the caller.
 *
 *   x y z    inputs of W bits           p q   the same values, but not concatenations
 *   g h      inputs of W / 2 bits       a b   bytes
 *   c d f    conditions                 -3    a constant of W bits; 5:8 is one of 8
 *
 * Operators are named as term_format() names them, with zext, neg, bswap, rotl and rotr besides.
 * An extract ends with its lowest bit and width; an extension may end with its width, else W. In
 * those numbers W and H stand for W and W / 2. */
#ifndef TESTS_EXPR_NOTATION_H
#define TESTS_EXPR_NOTATION_H

#include "expr/term.h"

term term_from(term_pool *pool, const char *text, unsigned width);

/* An input made of variables from `first` up, least significant first. */
term input_of(term_pool *pool, uint32_t first, unsigned width);

#endif
