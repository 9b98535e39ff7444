/* What a register, or a piece of memory, holds. Constants are plain numbers, so that concrete code
 * builds no term. A value does not know its width: each operation is told. */
#ifndef NATIVE_VALUE_H
#define NATIVE_VALUE_H

#include "memory/pointer.h"

typedef struct {
    uint64_t bits; /* of a constant; zero above its width */
    term symbolic; /* TERM_NONE for a constant; else never a constant term */
    term tag;      /* see memory.h; TERM_NONE for none */
} value;

static inline value constant(uint64_t bits) { return (value){bits, TERM_NONE, TERM_NONE}; }
static inline bool is_constant(value v) { return v.symbolic == TERM_NONE; }

static inline term value_term(term_pool *pool, value v, unsigned width)
{
    return is_constant(v) ? term_const(pool, width, v.bits) : v.symbolic;
}

/* Of a term of up to 64 bits. TERM_NONE gives zero: the heap has recorded the failure. */
static inline value value_of(const term_pool *pool, term t)
{
    return term_is_const(pool, t) ? constant(term_value(pool, t)) : (value){0, t, TERM_NONE};
}

static inline tagged value_tagged(term_pool *pool, value v, unsigned width)
{
    return (tagged){value_term(pool, v, width), v.tag};
}

static inline value value_of_tagged(const term_pool *pool, tagged t)
{
    value v = value_of(pool, t.value);
    if (!term_is_const(pool, t.tag) || term_value(pool, t.tag) != 0)
        v.tag = t.tag;
    return v;
}

/* Operations of 1 to 64 bits, with the meanings of term.h; a comparison gives one bit. Tags add and
 * subtract with their values, follow the chosen side, and survive masks that align. */
value value_binary(term_pool *pool, term_op op, unsigned width, value a, value b);
value value_not(term_pool *pool, unsigned width, value x);
value value_ite(term_pool *pool, unsigned width, value condition, value then, value otherwise);
value value_extract(term_pool *pool, value x, unsigned lowest_bit, unsigned width);
value value_zext(term_pool *pool, value x, unsigned width);
value value_sext(term_pool *pool, value x, unsigned from, unsigned width);

#endif
