/* The steps that the encodings of float_encode.c share: taking a float apart, shifting its
 * significand, and rounding a result and putting it together. */
#ifndef EXPR_FLOAT_PARTS_H
#define EXPR_FLOAT_PARTS_H

#include "expr/float_encode.h"

typedef struct {
    term_pool *pool;
    float_operation op;
    float_format from, to;
    unsigned exponent_width; /* room for the signed exponent of any product or quotient */
} float_encoder;

/* The exponent is biased, and is that of the significand's top bit, which may be clear. */
typedef struct {
    term negative, exponent, significand;
} finite_part;

/* Of the conditions, only `is_signaling` and `is_unsupported` mean anything in a NaN. */
typedef struct {
    term bits;
    term is_nan, is_signaling, is_unsupported, is_infinite, is_zero, is_subnormal;
    finite_part finite;
} float_parts;

typedef struct {
    term bits;
    term is_inexact, is_outward, overflows, is_tiny;
} rounded_float;

float_parts float_take_apart(const float_encoder *e, encoded_float x);

/* Of the result's format. The fraction is filled up with zeros below. */
term float_assemble(const float_encoder *e, term negative, term field, term fraction);
term float_special(const float_encoder *e, term negative, term is_infinite); /* or else zero */

/* Shifts until the top bit is set, or only as far as the least exponent of a normal number. */
finite_part float_normalize(const float_encoder *e, finite_part x);
finite_part float_normalize_in_range(const float_encoder *e, finite_part x);

/* To the right, by an unsigned count of any width. The lowest bit is set if any lost one was. */
term shift_sticky(term_pool *pool, term x, term count);

/* `half` is the first bit that is dropped, and `rest` whether any other is set. */
term rounds_outward(const float_encoder *e, term negative, term odd, term half, term rest);

/* Each takes what the function of that name above gives. */
rounded_float float_round(const float_encoder *e, finite_part x);
rounded_float float_round_in_range(const float_encoder *e, finite_part x);

/* These take TERM_NONE, as the constructors do. */
static inline term same_width(term_pool *pool, term like, int64_t value)
{
    return term_const(pool, term_width(pool, like), (uint64_t)value);
}

static inline term equals_zero(term_pool *pool, term x)
{
    return term_eq(pool, x, same_width(pool, x, 0));
}

static inline term has_any_bit(term_pool *pool, term x)
{
    return term_not(pool, equals_zero(pool, x));
}

static inline term and_not(term_pool *pool, term a, term b)
{
    return term_and(pool, a, term_not(pool, b));
}

static inline term top_bits(term_pool *pool, term x, unsigned count)
{
    return term_extract(pool, x, term_width(pool, x) - count, count);
}

static inline term below_top(term_pool *pool, term x, unsigned count)
{
    return term_extract(pool, x, 0, term_width(pool, x) - count);
}

static inline term append_zeros(term_pool *pool, term x, unsigned count)
{
    return count ? term_concat(pool, x, term_const(pool, count, 0)) : x;
}

static inline term plus_constant(term_pool *pool, term x, int64_t value)
{
    return term_add(pool, x, same_width(pool, x, value));
}

/* Cuts off the top, or extends with zeros. */
static inline term with_width(term_pool *pool, term x, unsigned width)
{
    return term_width(pool, x) > width ? term_extract(pool, x, 0, width)
                                       : term_zext(pool, x, width);
}

#endif
