#include "expr/float_parts.h"

static term field_of(term_pool *pool, float_format f, term bits)
{
    return term_extract(pool, bits, f.width - 1 - f.exponent_bits, f.exponent_bits);
}

static term fraction_of(term_pool *pool, float_format f, term bits)
{
    return term_extract(pool, bits, 0, f.precision - 1);
}

static term is_all_set(term_pool *pool, term x) { return equals_zero(pool, term_not(pool, x)); }

static term is_unsupported(term_pool *pool, float_format f, term bits)
{
    if (f.width != EXTENDED_BITS)
        return TERM_FALSE;
    term has_exponent = has_any_bit(pool, field_of(pool, f, bits));
    return and_not(pool, has_exponent, term_extract(pool, bits, 63, 1));
}

encoded_float float_with_parts(term_pool *pool, encoded_float x)
{
    if (x.is_nan || !x.bits)
        return x;
    float_format f = float_format_of(term_width(pool, x.bits));
    term is_special = is_all_set(pool, field_of(pool, f, x.bits));
    term is_nan = term_and(pool, is_special, has_any_bit(pool, fraction_of(pool, f, x.bits)));
    return (encoded_float){x.bits, term_or(pool, is_nan, is_unsupported(pool, f, x.bits)), x.bits};
}

float_parts float_take_apart(const float_encoder *e, encoded_float x)
{
    term_pool *pool = e->pool;
    float_format f = e->from;
    x = float_with_parts(pool, x);
    term field = field_of(pool, f, x.number), is_small = equals_zero(pool, field);
    term leading =
        f.width == EXTENDED_BITS ? term_extract(pool, x.number, 63, 1) : term_not(pool, is_small);
    term significand = term_concat(pool, leading, fraction_of(pool, f, x.number));
    if (e->op.flushes_operands)
        significand = term_ite(pool, is_small, same_width(pool, significand, 0), significand);
    float_parts parts = {.bits = x.bits, .is_nan = x.is_nan};
    parts.is_unsupported = is_unsupported(pool, f, x.bits);
    parts.is_signaling = and_not(pool, x.is_nan, term_extract(pool, x.bits, f.precision - 2, 1));
    parts.is_signaling = term_or(pool, parts.is_signaling, parts.is_unsupported);
    parts.is_infinite = is_all_set(pool, field);
    parts.is_zero = equals_zero(pool, significand);
    parts.is_subnormal = and_not(pool, is_small, parts.is_zero);
    field = term_or(pool, field, term_zext(pool, is_small, f.exponent_bits));
    parts.finite.negative = top_bits(pool, x.number, 1);
    parts.finite.exponent = term_zext(pool, field, e->exponent_width);
    parts.finite.significand = significand;
    return parts;
}

term float_assemble(const float_encoder *e, term negative, term field, term fraction)
{
    term_pool *pool = e->pool;
    if (!fraction)
        return TERM_NONE;
    term head = term_concat(pool, negative, field);
    if (e->to.width == EXTENDED_BITS)
        head = term_concat(pool, head, has_any_bit(pool, field));
    unsigned missing = e->to.precision - 1 - term_width(pool, fraction);
    return term_concat(pool, head, append_zeros(pool, fraction, missing));
}

term float_special(const float_encoder *e, term negative, term is_infinite)
{
    return float_assemble(e, negative, term_sext(e->pool, is_infinite, e->to.exponent_bits),
                          TERM_FALSE);
}

/* Shifts by each power of two in turn. With `room`, by no more than that in all. */
static finite_part normalize(const float_encoder *e, finite_part x, term room)
{
    term_pool *pool = e->pool;
    unsigned width = term_width(pool, x.significand);
    if (width < 2)
        return x;
    unsigned stages = bit_length(width - 1);
    term count = TERM_NONE;
    /* Whether the count is below `room` in the bits so far, after which any bit may follow. */
    term is_free =
        room ? has_any_bit(pool, top_bits(pool, room, e->exponent_width - stages)) : TERM_TRUE;
    for (unsigned stage = stages; stage-- > 0;) {
        unsigned step = 1U << stage;
        term shifts = equals_zero(pool, top_bits(pool, x.significand, step));
        if (room) {
            term allowed = term_extract(pool, room, stage, 1);
            shifts = term_and(pool, shifts, term_or(pool, is_free, allowed));
            is_free = term_or(pool, is_free, and_not(pool, allowed, shifts));
        }
        term shifted = append_zeros(pool, below_top(pool, x.significand, step), step);
        x.significand = term_ite(pool, shifts, shifted, x.significand);
        count = count ? term_concat(pool, count, shifts) : shifts;
    }
    x.exponent = term_sub(pool, x.exponent, term_zext(pool, count, e->exponent_width));
    return x;
}

finite_part float_normalize(const float_encoder *e, finite_part x)
{
    return normalize(e, x, TERM_NONE);
}

finite_part float_normalize_in_range(const float_encoder *e, finite_part x)
{
    return normalize(e, x, plus_constant(e->pool, x.exponent, -1));
}

/* The top `width` bits, of which the lowest stands for all below it too. */
static term cut_sticky(term_pool *pool, term x, unsigned width)
{
    if (term_width(pool, x) <= width)
        return append_zeros(pool, x, width - term_width(pool, x));
    term lost = has_any_bit(pool, below_top(pool, x, width - 1));
    return width == 1 ? lost : term_concat(pool, top_bits(pool, x, width - 1), lost);
}

term shift_sticky(term_pool *pool, term x, term count)
{
    unsigned width = term_width(pool, x), count_width = term_width(pool, count), stage = 0;
    if (!x || !count)
        return TERM_NONE;
    for (; stage < count_width && 1U << stage < width; stage++) {
        term shifted = term_zext(pool, cut_sticky(pool, x, width - (1U << stage)), width);
        x = term_ite(pool, term_extract(pool, count, stage, 1), shifted, x);
    }
    if (stage == count_width)
        return x;
    term loses_all = has_any_bit(pool, top_bits(pool, count, count_width - stage));
    return term_ite(pool, loses_all, term_zext(pool, has_any_bit(pool, x), width), x);
}

term rounds_outward(const float_encoder *e, term negative, term odd, term half, term rest)
{
    term_pool *pool = e->pool;
    switch ((float_rounding)e->op.rounding) {
    case ROUND_TO_EVEN:
        return term_and(pool, half, term_or(pool, odd, rest));
    case ROUND_AWAY:
        return half;
    case ROUND_DOWN:
        return term_and(pool, term_or(pool, half, rest), negative);
    case ROUND_UP:
        return and_not(pool, term_or(pool, half, rest), negative);
    case ROUND_TO_ZERO:
        break;
    }
    return TERM_FALSE;
}

static unsigned precision_of(const float_encoder *e)
{
    return float_format_of(e->op.target).precision;
}

/* The significand has two bits more than the precision. */
static term gains_a_unit(const float_encoder *e, finite_part x)
{
    term low[3];
    for (unsigned i = 0; i < 3; i++)
        low[i] = term_extract(e->pool, x.significand, i, 1);
    return rounds_outward(e, x.negative, low[2], low[1], low[0]);
}

/* The unit is added to the exponent and the fraction together, so a carry needs no more. */
static rounded_float finish(const float_encoder *e, finite_part x, term is_tiny)
{
    term_pool *pool = e->pool;
    unsigned fraction_bits = precision_of(e) - 1, exponent_bits = e->to.exponent_bits;
    rounded_float r = {.is_outward = gains_a_unit(e, x), .is_tiny = is_tiny};
    r.is_inexact = has_any_bit(pool, term_extract(pool, x.significand, 0, 2));
    term field = term_ite(pool, top_bits(pool, x.significand, 1), x.exponent,
                          same_width(pool, x.exponent, 0));
    term size = term_concat(pool, field, term_extract(pool, x.significand, 2, fraction_bits));
    size = term_add(pool, size, term_zext(pool, r.is_outward, e->exponent_width + fraction_bits));
    field = top_bits(pool, size, e->exponent_width);
    r.overflows = term_ult(pool, same_width(pool, field, 2 * (int64_t)float_bias(e->to)), field);
    r.bits = float_assemble(e, x.negative, with_width(pool, field, exponent_bits),
                            with_width(pool, size, fraction_bits));

    term to_infinity = rounds_outward(e, x.negative, TERM_TRUE, TERM_TRUE, TERM_TRUE);
    term last_field =
        term_concat(pool, term_const(pool, exponent_bits - 1, UINT64_MAX), to_infinity);
    term limit = float_assemble(e, x.negative, last_field,
                                term_sext(pool, term_not(pool, to_infinity), fraction_bits));
    r.bits = term_ite(pool, r.overflows, limit, r.bits);
    r.is_outward = term_ite(pool, r.overflows, to_infinity, r.is_outward);
    r.is_inexact = term_or(pool, r.is_inexact, r.overflows);
    if (e->op.flushes_result) {
        r.bits = term_ite(pool, is_tiny, float_special(e, x.negative, TERM_FALSE), r.bits);
        r.is_inexact = term_or(pool, r.is_inexact, is_tiny);
        r.is_outward = and_not(pool, r.is_outward, is_tiny);
    }
    return r;
}

rounded_float float_round(const float_encoder *e, finite_part x)
{
    term_pool *pool = e->pool;
    x.significand = cut_sticky(pool, x.significand, precision_of(e) + 2);
    term one = same_width(pool, x.exponent, 1), is_below = term_slt(pool, x.exponent, one);
    term carries = is_all_set(pool, top_bits(pool, x.significand, precision_of(e)));
    carries = term_and(pool, carries, gains_a_unit(e, x));
    term is_tiny = and_not(pool, is_below, term_and(pool, carries, equals_zero(pool, x.exponent)));
    term shifted = shift_sticky(pool, x.significand, term_sub(pool, one, x.exponent));
    x.significand = term_ite(pool, is_below, shifted, x.significand);
    x.exponent = term_ite(pool, is_below, one, x.exponent);
    return finish(e, x, is_tiny);
}

rounded_float float_round_in_range(const float_encoder *e, finite_part x)
{
    x.significand = cut_sticky(e->pool, x.significand, precision_of(e) + 2);
    return finish(e, x, term_not(e->pool, top_bits(e->pool, x.significand, 1)));
}
