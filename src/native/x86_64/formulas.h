/* Operations on values that several instructions share. */
#ifndef NATIVE_X86_64_FORMULAS_H
#define NATIVE_X86_64_FORMULAS_H

#include "native/machine.h"

typedef enum { AS_UNSIGNED, AS_SIGNED } signedness;

/* value_binary(), not inlined: for operations that vary or are rare. */
value combine(term_pool *pool, term_op op, unsigned width, value a, value b);

static inline value offset_address(machine *m, value address, uint64_t bytes)
{
    return value_binary(m->pool, OP_ADD, 64, address, constant(bytes));
}

static ALWAYS_INLINE value bit_at(term_pool *pool, value x, unsigned position)
{
    return value_extract(pool, x, position, 1);
}

static inline value is_zero(term_pool *pool, unsigned width, value x)
{
    return value_binary(pool, OP_EQ, width, untagged(x), constant(0));
}

static inline value is_nonzero(term_pool *pool, unsigned width, value x)
{
    return value_not(pool, 1, is_zero(pool, width, x));
}

static inline value is_negative(term_pool *pool, unsigned width, value x)
{
    return value_binary(pool, OP_SLT, width, untagged(x), constant(0));
}

/* Every bit a copy of the sign. */
static inline value sign_fill(term_pool *pool, unsigned width, value x)
{
    return value_binary(pool, OP_ASHR, width, untagged(x), constant(width - 1));
}

static inline value widen(term_pool *pool, signedness sign, value x, unsigned from, unsigned width)
{
    if (from == width)
        return x;
    return sign == AS_SIGNED ? value_sext(pool, x, from, width) : value_zext(pool, x, width);
}

/* Cuts off, or extends with zeros. */
static inline value resize(term_pool *pool, value x, unsigned from, unsigned width)
{
    return width < from ? value_extract(pool, x, 0, width)
                        : widen(pool, AS_UNSIGNED, x, from, width);
}

/* The upper half of the full product. */
value multiply_high(term_pool *pool, signedness sign, unsigned width, value a, value b);

value count_ones(term_pool *pool, unsigned width, value x);
value swap_bytes(term_pool *pool, unsigned width, value x);

#endif
