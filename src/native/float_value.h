/* Floating-point operations on values. As elsewhere, constants build no term. */
#ifndef NATIVE_FLOAT_VALUE_H
#define NATIVE_FLOAT_VALUE_H

#include "expr/float_operation.h"
#include "native/value.h"

/* A float or an integer of any width. Only one of 80 bits has a `high` part. */
typedef struct {
    value low, high;
} long_value;

/* `width` is the first operand's. Unless `flags` is NULL, it gets the operation's. */
long_value long_value_float(term_pool *pool, float_operation op, unsigned width,
                            const long_value operands[3], value *flags);

/* The same where nothing is wider than 64 bits. */
static inline value value_float(term_pool *pool, float_operation op, unsigned width, value a,
                                value b, value c, value *flags)
{
    const long_value operands[3] = {{.low = a}, {.low = b}, {.low = c}};
    return long_value_float(pool, op, width, operands, flags).low;
}

static inline value value_float_compare(term_pool *pool, unsigned relations, unsigned width,
                                        value a, value b)
{
    float_operation op = {FLOAT_COMPARE, .relations = (uint8_t)relations, .target = (uint8_t)width};
    return value_float(pool, op, width, a, b, b, NULL);
}

static inline value value_is_nan(term_pool *pool, unsigned width, value x)
{
    return value_float_compare(pool, IS_UNORDERED, width, x, x);
}

#endif
