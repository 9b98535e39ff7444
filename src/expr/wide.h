/* Arithmetic on values of up to TERM_MAX_BITS bits, for the few terms that outgrow one word. */
#ifndef EXPR_WIDE_H
#define EXPR_WIDE_H

#include "expr/term.h"

/* Least significant word first, and zero above the value's width. */
typedef struct {
    uint64_t words[TERM_MAX_WORDS];
} wide;

static inline wide wide_from(uint64_t value) { return (wide){{value}}; }

static inline bool wide_bit(const wide *x, unsigned bit)
{
    return x->words[bit / 64] >> bit % 64 & 1;
}

/* The bits needed to write the value. */
unsigned wide_length(const wide *x);
bool wide_less(const wide *a, const wide *b);

wide wide_truncate(wide x, unsigned width);
wide wide_shift_left(const wide *x, unsigned count);
wide wide_shift_right(const wide *x, unsigned count);
wide wide_multiply(const wide *a, const wide *b, unsigned width);

/* As operation_apply(), for every operation but OP_ITE and OP_FLOAT. */
wide wide_apply(term_op op, unsigned width, unsigned first_width, const wide *a, const wide *b);

#endif
