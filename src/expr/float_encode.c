/* Each operation gives its finite result, and says when that does not apply. conclude() then
 * chooses among NaN, infinity, zero and that result, and works out the flags. */
#include "expr/float_parts.h"

/* The first of the conditions that holds decides. Any may be TERM_FALSE. */
typedef struct {
    term is_invalid, is_infinite, is_zero;
    term negative; /* of an infinity or a zero */
    term divides_by_zero;
    rounded_float rounded;
} outcome;

static finite_part normalized(const float_encoder *e, const float_parts *x)
{
    finite_part f = float_normalize(e, x->finite);
    /* That is wrong only for zero, and the constant bit makes a divider far smaller. */
    f.significand = term_concat(e->pool, TERM_TRUE, below_top(e->pool, f.significand, 1));
    return f;
}

static outcome of_one_operand(const float_parts *x, rounded_float rounded)
{
    return (outcome){TERM_FALSE,         x->is_infinite, x->is_zero,
                     x->finite.negative, TERM_FALSE,     rounded};
}

static finite_part choose_part(term_pool *pool, term condition, finite_part a, finite_part b)
{
    finite_part chosen;
    chosen.negative = term_ite(pool, condition, a.negative, b.negative);
    chosen.exponent = term_ite(pool, condition, a.exponent, b.exponent);
    chosen.significand = term_ite(pool, condition, a.significand, b.significand);
    return chosen;
}

static term is_smaller(term_pool *pool, finite_part a, finite_part b)
{
    term first = term_concat(pool, a.exponent, a.significand);
    return term_slt(pool, first, term_concat(pool, b.exponent, b.significand));
}

/* Three more bits are enough: if the shift loses any, at most one cancels. */
static finite_part aligned_sum(term_pool *pool, finite_part a, finite_part b, term opposed)
{
    term swaps = is_smaller(pool, a, b);
    finite_part sum = choose_part(pool, swaps, b, a), small = choose_part(pool, swaps, a, b);
    term part = shift_sticky(pool, append_zeros(pool, small.significand, 3),
                             term_sub(pool, sum.exponent, small.exponent));
    term whole = term_concat(pool, TERM_FALSE, append_zeros(pool, sum.significand, 3));
    part = term_concat(pool, TERM_FALSE, part);
    term added = term_add(pool, whole, part);
    sum.significand = term_ite(pool, opposed, term_sub(pool, whole, part), added);
    sum.exponent = plus_constant(pool, sum.exponent, 1);
    return sum;
}

static outcome add(const float_encoder *e, const float_parts *a, const float_parts *b)
{
    term_pool *pool = e->pool;
    if (term_hash(pool, a->finite.significand) > term_hash(pool, b->finite.significand))
        return add(e, b, a);
    term opposed = term_xor(pool, a->finite.negative, b->finite.negative);
    finite_part sum = aligned_sum(pool, a->finite, b->finite, opposed);
    outcome o = {.divides_by_zero = TERM_FALSE};
    o.is_invalid = term_and(pool, term_and(pool, a->is_infinite, b->is_infinite), opposed);
    o.is_infinite = term_or(pool, a->is_infinite, b->is_infinite);
    o.is_zero = equals_zero(pool, sum.significand);
    o.negative = term_ite(pool, opposed, term_bool(e->op.rounding == ROUND_DOWN), sum.negative);
    o.negative = term_ite(pool, b->is_infinite, b->finite.negative, o.negative);
    o.negative = term_ite(pool, a->is_infinite, a->finite.negative, o.negative);
    /* A sum that is subnormal is exact, so it need not be shifted up and down again. */
    bool is_plain_sum = !float_is_fused(e->op) && e->op.target == e->to.width;
    o.rounded = is_plain_sum ? float_round_in_range(e, float_normalize_in_range(e, sum))
                             : float_round(e, float_normalize(e, sum));
    return o;
}

/* For a significand of which one of the top two bits is set. */
static finite_part normalize_by_one(term_pool *pool, finite_part x)
{
    finite_part doubled = {x.negative, plus_constant(pool, x.exponent, -1), TERM_NONE};
    doubled.significand = append_zeros(pool, below_top(pool, x.significand, 1), 1);
    return choose_part(pool, top_bits(pool, x.significand, 1), x, doubled);
}

/* Exact, with a significand of twice the precision. */
static float_parts product(const float_encoder *e, const float_parts *a, const float_parts *b,
                           term *is_invalid)
{
    term_pool *pool = e->pool;
    finite_part x = normalized(e, a), y = normalized(e, b);
    float_parts p = {.is_infinite = term_or(pool, a->is_infinite, b->is_infinite)};
    p.is_zero = term_or(pool, a->is_zero, b->is_zero);
    *is_invalid = term_and(pool, p.is_infinite, p.is_zero);
    p.finite.negative = term_xor(pool, x.negative, y.negative);
    p.finite.exponent =
        plus_constant(pool, term_add(pool, x.exponent, y.exponent), 1 - float_bias(e->to));
    term first = term_zext(pool, x.significand, 2 * e->to.precision);
    p.finite.significand =
        term_mul(pool, first, term_zext(pool, y.significand, 2 * e->to.precision));
    p.finite = normalize_by_one(pool, p.finite);
    return p;
}

static outcome multiply(const float_encoder *e, const float_parts *in)
{
    term is_invalid = TERM_NONE;
    float_parts p = product(e, &in[0], &in[1], &is_invalid);
    outcome o = of_one_operand(&p, float_round(e, p.finite));
    o.is_invalid = is_invalid;
    return o;
}

/* Gives a zero an exponent below that of any other number. */
static void sink_zero(const float_encoder *e, float_parts *x)
{
    term_pool *pool = e->pool;
    finite_part zero = {x->finite.negative, TERM_NONE, same_width(pool, x->finite.significand, 0)};
    zero.exponent = same_width(pool, x->finite.exponent, -(INT64_C(1) << (e->exponent_width - 2)));
    x->finite = choose_part(pool, x->is_zero, zero, x->finite);
}

static outcome fuse(const float_encoder *e, const float_parts *in)
{
    term_pool *pool = e->pool;
    term is_invalid = TERM_NONE;
    float_parts p = product(e, &in[0], &in[1], &is_invalid), addend = in[2];
    p.finite.negative = term_xor(pool, p.finite.negative, term_bool(float_negates_product(e->op)));
    addend.finite = normalized(e, &addend);
    addend.finite.significand = append_zeros(pool, addend.finite.significand, e->to.precision);
    sink_zero(e, &p);
    sink_zero(e, &addend);
    outcome o = add(e, &p, &addend);
    o.is_invalid = term_or(pool, o.is_invalid, is_invalid);
    return o;
}

static outcome divide(const float_encoder *e, const float_parts *a, const float_parts *b)
{
    term_pool *pool = e->pool;
    unsigned precision = e->to.precision;
    finite_part x = normalized(e, a), y = normalized(e, b), q;
    term dividend = append_zeros(pool, x.significand, precision + 1);
    term divisor = term_zext(pool, y.significand, 2 * precision + 1);
    term rest = with_width(pool, term_binary(pool, OP_UREM, dividend, divisor), precision);
    term digits = with_width(pool, term_binary(pool, OP_UDIV, dividend, divisor), precision + 2);
    q.negative = term_xor(pool, x.negative, y.negative);
    q.exponent = plus_constant(pool, term_sub(pool, x.exponent, y.exponent), float_bias(e->to));
    q.significand = term_concat(pool, digits, has_any_bit(pool, rest));
    outcome o = {.negative = q.negative, .rounded = float_round(e, normalize_by_one(pool, q))};
    o.is_infinite = term_or(pool, a->is_infinite, b->is_zero);
    o.is_zero = term_or(pool, a->is_zero, b->is_infinite);
    o.is_invalid = term_and(pool, o.is_infinite, o.is_zero);
    o.divides_by_zero = and_not(pool, b->is_zero, a->is_infinite);
    return o;
}

/* Digit by digit. After each, the rest is at most twice the root. */
static outcome square_root(const float_encoder *e, const float_parts *a)
{
    term_pool *pool = e->pool;
    unsigned digits = e->to.precision + 1;
    finite_part x = normalized(e, a);
    term twice = plus_constant(pool, x.exponent, float_bias(e->to));
    term square = append_zeros(pool, x.significand, digits + 1);
    term halved = term_concat(pool, TERM_FALSE, top_bits(pool, square, 2 * digits - 1));
    square = term_ite(pool, term_extract(pool, twice, 0, 1), square, halved);
    term root = TERM_TRUE, rest = plus_constant(pool, top_bits(pool, square, 2), -1);
    for (unsigned done = 1; done < digits; done++) {
        rest = term_concat(pool, rest, term_extract(pool, square, 2 * (digits - done - 1), 2));
        term step = term_zext(pool, term_concat(pool, root, term_const(pool, 2, 1)), done + 3);
        term fits = term_ule(pool, step, rest);
        rest = with_width(pool, term_ite(pool, fits, term_sub(pool, rest, step), rest), done + 2);
        root = term_concat(pool, root, fits);
    }
    x.exponent = term_binary(pool, OP_LSHR, twice, same_width(pool, twice, 1));
    x.significand = term_concat(pool, root, has_any_bit(pool, rest));
    outcome o = of_one_operand(a, float_round_in_range(e, x));
    o.is_invalid = and_not(pool, x.negative, a->is_zero);
    return o;
}

static term product_modulo(term_pool *pool, term a, term b, term modulus)
{
    unsigned width = term_width(pool, a) + term_width(pool, b);
    if (!a || !b)
        return TERM_NONE;
    a = term_zext(pool, a, width);
    term whole = term_mul(pool, a, term_zext(pool, b, width));
    term rest = term_binary(pool, OP_UREM, whole, term_zext(pool, modulus, width));
    return with_width(pool, rest, term_width(pool, modulus));
}

/* x * 2^count modulo a number whose top bit is set, by repeated squaring. */
static term shift_modulo(term_pool *pool, term x, term count, term modulus)
{
    unsigned width = term_width(pool, modulus), bits = term_width(pool, count);
    if (!count || !modulus)
        return TERM_NONE;
    unsigned direct = bit_length(width - 1) - 1; /* so many bits make a power below the modulus */
    term power = term_binary(pool, OP_SHL, term_const(pool, width, 1),
                             term_zext(pool, top_bits(pool, count, direct), width));
    for (unsigned bit = bits - direct; bit-- > 0;) {
        term factor = term_ite(pool, term_extract(pool, count, bit, 1),
                               append_zeros(pool, power, 1), term_zext(pool, power, width + 1));
        power = product_modulo(pool, power, factor, modulus);
    }
    return product_modulo(pool, power, x, modulus);
}

/* In units of half the divisor's last place, and modulo twice the divisor, which also tells whether
 * the quotient is odd. */
static outcome remainder_of(const float_encoder *e, const float_parts *a, const float_parts *b)
{
    term_pool *pool = e->pool;
    unsigned width = e->to.precision + 2;
    finite_part x = normalized(e, a), y = normalized(e, b), r = x;
    term count = plus_constant(pool, term_sub(pool, x.exponent, y.exponent), 1);
    term stays = term_or(pool, top_bits(pool, count, 1), b->is_infinite);
    term rest = shift_modulo(pool, x.significand, with_width(pool, count, e->to.exponent_bits + 1),
                             append_zeros(pool, y.significand, 2));
    term divisor = term_zext(pool, append_zeros(pool, y.significand, 1), width);
    term odd = term_ule(pool, divisor, rest);
    rest = term_ite(pool, odd, term_sub(pool, rest, divisor), rest);
    if (e->op.kind == FLOAT_REMAINDER) {
        term half = term_zext(pool, y.significand, width);
        term flips = term_ult(pool, half, term_add(pool, rest, term_zext(pool, odd, width)));
        rest = term_ite(pool, flips, term_sub(pool, divisor, rest), rest);
        r.negative = term_xor(pool, r.negative, flips);
    }
    r.exponent = plus_constant(pool, y.exponent, 1);
    r.significand = rest;
    x.significand = append_zeros(pool, x.significand, 2);
    outcome o =
        of_one_operand(a, float_round(e, choose_part(pool, stays, x, float_normalize(e, r))));
    o.is_invalid = term_or(pool, a->is_infinite, b->is_zero);
    o.is_zero = term_or(pool, a->is_zero, and_not(pool, equals_zero(pool, rest), stays));
    return o;
}

static outcome scale(const float_encoder *e, const float_parts *a, term count)
{
    term_pool *pool = e->pool;
    int64_t far = INT64_C(2) << e->to.exponent_bits;
    term most = same_width(pool, count, far), least = same_width(pool, count, -far);
    count = term_ite(pool, term_slt(pool, most, count), most, count);
    count = term_ite(pool, term_slt(pool, count, least), least, count);
    finite_part x = normalized(e, a);
    x.exponent = term_add(pool, x.exponent, with_width(pool, count, e->exponent_width));
    return of_one_operand(a, float_round(e, x));
}

static outcome convert(const float_encoder *e, const float_parts *a)
{
    finite_part x = normalized(e, a);
    x.exponent = plus_constant(e->pool, x.exponent, float_bias(e->to) - float_bias(e->from));
    bool stays_normal = float_bias(e->to) >= float_bias(e->from) + (int)e->from.precision;
    return of_one_operand(a, stays_normal ? float_round_in_range(e, x) : float_round(e, x));
}

static outcome from_integer(const float_encoder *e, term n)
{
    term_pool *pool = e->pool;
    float_parts x = {.is_infinite = TERM_FALSE, .is_zero = equals_zero(pool, n)};
    x.finite.negative = e->op.kind == FLOAT_FROM_SIGNED ? top_bits(pool, n, 1) : TERM_FALSE;
    x.finite.exponent =
        term_const(pool, e->exponent_width, float_bias(e->to) + term_width(pool, n) - 1);
    x.finite.significand = term_ite(pool, x.finite.negative, term_neg(pool, n), n);
    return of_one_operand(&x, float_round_in_range(e, float_normalize(e, x.finite)));
}

/* Clears the bits below the unit's place. A number below one has no such place. */
static outcome to_integral(const float_encoder *e, const float_parts *a)
{
    term_pool *pool = e->pool;
    finite_part x = a->finite;
    unsigned precision = e->to.precision, width = e->to.exponent_bits + precision - 1;
    term of_one = same_width(pool, x.exponent, float_bias(e->to));
    term is_small = term_ult(pool, x.exponent, of_one);
    term places = with_width(pool, term_sub(pool, x.exponent, of_one), width);
    term below =
        term_binary(pool, OP_LSHR, term_const(pool, width, low_mask(precision - 1)), places);
    term below_half = term_binary(pool, OP_LSHR, below, same_width(pool, below, 1));
    term unit = plus_constant(pool, below, 1), digits = term_zext(pool, x.significand, width);
    term fraction = below_top(pool, x.significand, 1);

    term half = has_any_bit(pool, term_and(pool, digits, term_xor(pool, below, below_half)));
    term rest = has_any_bit(pool, term_and(pool, digits, below_half));
    term odd = and_not(pool, has_any_bit(pool, term_and(pool, digits, unit)), is_small);
    term from_half = term_eq(pool, x.exponent, plus_constant(pool, of_one, -1));
    half = term_ite(pool, is_small, from_half, half);
    rest = term_ite(pool, is_small,
                    term_not(pool, term_and(pool, from_half, equals_zero(pool, fraction))), rest);

    rounded_float r = {.overflows = TERM_FALSE, .is_tiny = TERM_FALSE};
    r.is_inexact = term_or(pool, half, rest);
    r.is_outward = rounds_outward(e, x.negative, odd, half, rest);
    term size = term_concat(pool, with_width(pool, x.exponent, e->to.exponent_bits), fraction);
    term zero = same_width(pool, size, 0);
    term one = append_zeros(pool, with_width(pool, of_one, e->to.exponent_bits), precision - 1);
    term outer = term_ite(pool, is_small, one, plus_constant(pool, term_or(pool, size, below), 1));
    size = term_ite(pool, r.is_outward, outer,
                    term_ite(pool, is_small, zero, and_not(pool, size, below)));
    term field = top_bits(pool, size, e->to.exponent_bits);
    r.bits = float_assemble(e, x.negative, field, with_width(pool, size, precision - 1));
    return of_one_operand(a, r);
}

/* From the lowest up; TERM_NONE is not among them unless memory has run out. */
static term join_flags(term_pool *pool, const term flags[FLOAT_FLAG_BITS])
{
    term joined = flags[0];
    for (unsigned i = 1; i < FLOAT_FLAG_BITS; i++)
        joined = term_concat(pool, flags[i], joined);
    return joined;
}

static term to_signed(const float_encoder *e, const float_parts *a)
{
    term_pool *pool = e->pool;
    finite_part x = a->finite;
    unsigned width = e->op.target, precision = e->from.precision;
    unsigned whole = (width > precision ? width : precision) + 2;
    term count = term_sub(pool, same_width(pool, x.exponent, float_bias(e->from) + (int)width - 1),
                          x.exponent);
    term fixed = shift_sticky(pool, append_zeros(pool, x.significand, whole - precision), count);
    term size = top_bits(pool, fixed, width), fraction = below_top(pool, fixed, width);
    term half = top_bits(pool, fraction, 1), rest = has_any_bit(pool, below_top(pool, fraction, 1));
    term outward = rounds_outward(e, x.negative, with_width(pool, size, 1), half, rest);
    size = term_zext(pool, size, width + 1);
    size = term_add(pool, size, term_zext(pool, outward, width + 1));
    term limit = term_const(pool, width + 1, sign_bit(width));
    limit = term_or(pool, limit, term_zext(pool, x.negative, width + 1));
    term is_huge =
        term_or(pool, top_bits(pool, count, 1), term_or(pool, a->is_nan, a->is_infinite));
    term fits = and_not(pool, term_ult(pool, size, limit), is_huge);
    if (e->op.gives_flags) {
        term inexact = term_and(pool, fits, term_or(pool, half, rest));
        outward = term_and(pool, fits, outward);
        return join_flags(pool,
                          (const term[]){term_not(pool, fits), TERM_FALSE, TERM_FALSE, TERM_FALSE,
                                         TERM_FALSE, inexact, outward, TERM_FALSE});
    }
    size = with_width(pool, size, width);
    size = term_ite(pool, x.negative, term_neg(pool, size), size);
    return term_ite(pool, fits, size, term_const(pool, width, sign_bit(width)));
}

static term is_less(term_pool *pool, const float_parts *a, const float_parts *b)
{
    term below = is_smaller(pool, a->finite, b->finite),
         above = is_smaller(pool, b->finite, a->finite);
    term apart = term_not(pool, term_and(pool, a->is_zero, b->is_zero));
    term if_negative = term_ite(pool, b->finite.negative, above, apart);
    return term_ite(pool, a->finite.negative, if_negative,
                    and_not(pool, below, b->finite.negative));
}

static term compare(const float_encoder *e, const float_parts *a, const float_parts *b)
{
    term_pool *pool = e->pool;
    term unordered = term_or(pool, a->is_nan, b->is_nan);
    if (e->op.gives_flags) {
        term invalid = e->op.kind == FLOAT_COMPARE ? term_or(pool, a->is_signaling, b->is_signaling)
                                                   : unordered;
        term subnormal = and_not(pool, term_or(pool, a->is_subnormal, b->is_subnormal), unordered);
        return term_zext(pool, term_concat(pool, subnormal, invalid), FLOAT_FLAG_BITS);
    }
    bool with_equal = e->op.relations & IS_EQUAL;
    unsigned strict = with_equal ? ~e->op.relations : e->op.relations;
    term differs = strict & IS_LESS ? is_less(pool, a, b) : TERM_FALSE;
    differs = term_or(pool, differs, strict & IS_GREATER ? is_less(pool, b, a) : TERM_FALSE);
    return and_not(pool, with_equal ? term_not(pool, differs) : differs, unordered);
}

static term quieted(const float_encoder *e, term bits)
{
    term_pool *pool = e->pool;
    unsigned precision = e->from.precision < e->to.precision ? e->from.precision : e->to.precision;
    term payload = term_extract(pool, bits, e->from.precision - precision, precision - 2);
    term field = term_const(pool, e->to.exponent_bits, UINT64_MAX),
         negative = top_bits(pool, bits, 1);
    return float_assemble(e, negative, field, term_concat(pool, TERM_TRUE, payload));
}

/* x87 prefers the larger payload, and then the positive one. */
static term outranks(term_pool *pool, term a, term b)
{
    term ranks[2] = {a, b};
    for (unsigned i = 0; i < 2; i++) {
        term positive = term_not(pool, top_bits(pool, ranks[i], 1));
        ranks[i] = term_concat(pool, with_width(pool, ranks[i], 63), positive);
    }
    return term_ult(pool, ranks[1], ranks[0]);
}

static term nan_result(const float_encoder *e, const float_parts *in, unsigned count)
{
    term_pool *pool = e->pool;
    term fresh =
        float_assemble(e, TERM_TRUE, term_const(pool, e->to.exponent_bits, UINT64_MAX), TERM_TRUE);
    term nan = fresh, unsupported = TERM_FALSE;
    for (unsigned i = count; i-- > 0;) {
        term wins = in[i].is_nan;
        if (e->from.width == EXTENDED_BITS && i + 1 < count)
            wins = and_not(pool, wins,
                           term_and(pool, in[1].is_nan, outranks(pool, in[1].bits, in[0].bits)));
        nan = term_ite(pool, wins, quieted(e, in[i].bits), nan);
        unsupported = term_or(pool, unsupported, in[i].is_unsupported);
    }
    return term_ite(pool, unsupported, fresh, nan);
}

static term flags_of(const float_encoder *e, const float_parts *in, unsigned count,
                     const outcome *o, term has_nan)
{
    term_pool *pool = e->pool;
    term signals = and_not(pool, o->is_invalid, has_nan), subnormal = TERM_FALSE;
    for (unsigned i = 0; i < count; i++) {
        signals = term_or(pool, signals, in[i].is_signaling);
        subnormal = term_or(pool, subnormal, in[i].is_subnormal);
    }
    term is_nan = term_or(pool, has_nan, o->is_invalid);
    term is_special = term_or(pool, is_nan, term_or(pool, o->is_infinite, o->is_zero));
    const rounded_float *r = &o->rounded;
    term flags[FLOAT_FLAG_BITS] = {signals,
                                   and_not(pool, subnormal, o->divides_by_zero),
                                   o->divides_by_zero,
                                   r->overflows,
                                   TERM_NONE,
                                   r->is_inexact,
                                   r->is_outward,
                                   r->is_tiny};
    flags[4] = term_and(pool, r->is_tiny, r->is_inexact);
    for (unsigned i = 1; i < FLOAT_FLAG_BITS; i++)
        flags[i] = and_not(pool, flags[i], i < 3 ? is_nan : is_special);
    return join_flags(pool, flags);
}

static encoded_float conclude(const float_encoder *e, const float_parts *in, unsigned count,
                              outcome o)
{
    term_pool *pool = e->pool;
    term has_nan = TERM_FALSE;
    for (unsigned i = 0; i < count; i++)
        has_nan = term_or(pool, has_nan, in[i].is_nan);
    if (e->op.gives_flags)
        return (encoded_float){.bits = flags_of(e, in, count, &o, has_nan)};
    encoded_float result = {.is_nan = term_or(pool, has_nan, o.is_invalid)};
    term special = float_special(e, o.negative, o.is_infinite);
    result.number =
        term_ite(pool, term_or(pool, o.is_infinite, o.is_zero), special, o.rounded.bits);
    result.bits = term_ite(pool, result.is_nan, nan_result(e, in, count), result.number);
    return result;
}

encoded_float float_encode(term_pool *pool, float_operation op, const encoded_float operands[3])
{
    enum { LEAST_EXPONENT_WIDTH = 10 }; /* for a shift by the width of an integer */
    for (unsigned i = 0; i < float_arity(op); i++)
        if (!operands[i].bits)
            return (encoded_float){0};
    unsigned width = term_width(pool, operands[0].bits);
    float_encoder e = {.pool = pool, .op = op};
    e.from = float_format_of(float_takes_integer(op) ? op.target : width);
    e.to = float_converts(op) && op.kind != FLOAT_TO_SIGNED ? float_format_of(op.target) : e.from;
    e.exponent_width = 3 + (e.from.width > e.to.width ? e.from : e.to).exponent_bits;
    if (e.exponent_width < LEAST_EXPONENT_WIDTH)
        e.exponent_width = LEAST_EXPONENT_WIDTH;

    float_parts in[3] = {{0}};
    unsigned count = float_takes_integer(op) ? 0 : op.kind == FLOAT_SCALE ? 1 : float_arity(op);
    for (unsigned i = 0; i < count; i++)
        in[i] = float_take_apart(&e, operands[i]);
    if (float_negates_addend(op))
        in[count - 1].finite.negative = term_not(pool, in[count - 1].finite.negative);
    switch ((float_kind)op.kind) {
    case FLOAT_ADD:
    case FLOAT_SUBTRACT:
        return conclude(&e, in, count, add(&e, &in[0], &in[1]));
    case FLOAT_MULTIPLY:
        return conclude(&e, in, count, multiply(&e, in));
    case FLOAT_DIVIDE:
        return conclude(&e, in, count, divide(&e, &in[0], &in[1]));
    case FLOAT_SQUARE_ROOT:
        return conclude(&e, in, count, square_root(&e, in));
    case FLOAT_FUSED:
    case FLOAT_FUSED_SUBTRACT:
    case FLOAT_FUSED_NEGATED:
    case FLOAT_FUSED_NEGATED_SUBTRACT:
        return conclude(&e, in, count, fuse(&e, in));
    case FLOAT_MODULO:
    case FLOAT_REMAINDER:
        return conclude(&e, in, count, remainder_of(&e, &in[0], &in[1]));
    case FLOAT_SCALE:
        return conclude(&e, in, count, scale(&e, in, operands[1].bits));
    case FLOAT_TO_INTEGRAL:
        return conclude(&e, in, count, to_integral(&e, in));
    case FLOAT_CONVERT:
        return conclude(&e, in, count, convert(&e, in));
    case FLOAT_FROM_SIGNED:
    case FLOAT_FROM_UNSIGNED:
        return conclude(&e, in, count, from_integer(&e, operands[0].bits));
    case FLOAT_TO_SIGNED:
        return (encoded_float){.bits = to_signed(&e, in)};
    case FLOAT_COMPARE:
    case FLOAT_COMPARE_SIGNALING:
        return (encoded_float){.bits = compare(&e, &in[0], &in[1])};
    case FLOAT_FIRST_FUNCTION:
        break;
    }
    return (encoded_float){0};
}
