/* Shorthand for the operations on values that models use. Without a width they are of 64 bits, or
 * of one for conditions. */
#ifndef NATIVE_ARITHMETIC_H
#define NATIVE_ARITHMETIC_H

#include "native/machine.h"

static inline bool is_false(value condition) { return is_constant(condition) && !condition.bits; }
static inline bool is_true(value condition) { return is_constant(condition) && condition.bits; }

static inline value sum(machine *m, value a, value b)
{
    return value_binary(m->pool, OP_ADD, 64, a, b);
}

static inline value plus(machine *m, value a, uint64_t b) { return sum(m, a, constant(b)); }

static inline value difference(machine *m, value a, value b)
{
    return value_binary(m->pool, OP_SUB, 64, a, b);
}

static inline value times(machine *m, value a, uint64_t b)
{
    return b == 1 ? a : value_binary(m->pool, OP_MUL, 64, a, constant(b));
}

static inline value negated(machine *m, value condition)
{
    return value_not(m->pool, 1, condition);
}

static inline value both(machine *m, value a, value b)
{
    return value_binary(m->pool, OP_AND, 1, a, b);
}

static inline value either(machine *m, value a, value b)
{
    return value_binary(m->pool, OP_OR, 1, a, b);
}

static inline value equal(machine *m, unsigned width, value a, value b)
{
    return value_binary(m->pool, OP_EQ, width, a, b);
}

static inline value equals(machine *m, unsigned width, value a, uint64_t b)
{
    return equal(m, width, a, constant(b));
}

static inline value is_zero(machine *m, value x) { return equals(m, 64, x, 0); }

static inline value below(machine *m, value a, value b)
{
    return value_binary(m->pool, OP_ULT, 64, a, b);
}

static inline value is_negative(machine *m, unsigned width, value x)
{
    return value_binary(m->pool, OP_SLT, width, x, constant(0));
}

/* Unsigned and inclusive. */
static inline value between(machine *m, unsigned width, value x, uint64_t least, uint64_t most)
{
    value under = value_binary(m->pool, OP_ULT, width, x, constant(least));
    value over = value_binary(m->pool, OP_ULT, width, constant(most), x);
    return both(m, negated(m, under), negated(m, over));
}

static inline value choose(machine *m, value condition, value then, value otherwise)
{
    return value_ite(m->pool, 64, condition, then, otherwise);
}

static inline value smaller(machine *m, value a, value b)
{
    return choose(m, below(m, a, b), a, b);
}

/* By how much `a` exceeds `b`, or zero. */
static inline value excess(machine *m, value a, value b)
{
    return choose(m, below(m, b, a), difference(m, a, b), constant(0));
}

static inline value low_bits(machine *m, value x, unsigned width)
{
    return width == 64 ? x : value_extract(m->pool, x, 0, width);
}

static inline value widened(machine *m, value x) { return value_zext(m->pool, x, 64); }

static inline value sign_extended(machine *m, value x, unsigned from)
{
    return from == 64 ? x : value_sext(m->pool, x, from, 64);
}

/* The product, or the largest number where that overflows. */
value saturated_product(machine *m, value a, value b);

#endif
