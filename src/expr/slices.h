/* A value as a row of bit ranges of other terms. Concatenations, extracts and sign extensions are
 * all taken apart into this form and built again from it, so that the same bits give the same term
 * however they were cut and joined. */
#ifndef EXPR_SLICES_H
#define EXPR_SLICES_H

#include "expr/term.h"

typedef struct {
    term source; /* a constant is always taken whole */
    uint16_t lowest_bit, width;
    bool repeated; /* `width` copies of the one bit */
} slice;

/* Most significant first. Set `count` to zero to start. */
typedef struct {
    unsigned count;
    slice items[TERM_MAX_BITS];
} slices;

/* Both add bits below those already there: a range of `t`, or copies of one of its bits. */
void slices_add(term_pool *pool, slices *row, term t, unsigned lowest_bit, unsigned width);
void slices_repeat(term_pool *pool, slices *row, term t, unsigned bit, unsigned copies);

/* Concatenations nest to the right, so an extension keeps what it extends as an operand. */
term slices_join(term_pool *pool, slices *row);

#endif
