/* Floating-point arithmetic on constants, in integers. Each operation works out its result exactly,
 * or with one more bit that stands for all that were lost, and round_number() does the rest. */
#include "expr/float_functions.h"

typedef enum {
    FINITE, /* and perhaps zero */
    INFINITE,
    QUIET_NAN,
    SIGNALING_NAN,
    UNSUPPORTED /* of 80 bits, with a leading bit that contradicts the exponent */
} number_class;

/* A finite one is significand * 2^exponent. A NaN has its payload at the top of the low word. */
typedef struct {
    word_pair significand;
    int exponent;
    uint8_t is;
    bool negative;
} number;

typedef struct {
    float_operation op;
    float_format format; /* of the result */
    unsigned flags;
} context;

static inline bool is_zero(number x) { return x.is == FINITE && pair_is_zero(x.significand); }

static inline number decode(context *c, float_format f, word_pair bits)
{
    bool is_extended = f.width == EXTENDED_BITS;
    unsigned fraction_bits = f.precision - 1, top = (unsigned)low_mask(f.exponent_bits);
    unsigned head = (unsigned)(is_extended ? bits.high : bits.low >> fraction_bits);
    unsigned field = head & top;
    uint64_t fraction = bits.low & low_mask(fraction_bits);
    uint64_t leading = is_extended ? bits.low >> 63 : field != 0;
    number x = {pair_from(leading << fraction_bits | fraction),
                (int)(field + !field) - float_bias(f) - (int)fraction_bits, FINITE,
                head >> f.exponent_bits & 1};
    if (field && !leading) {
        x.is = UNSUPPORTED;
    } else if (field == top) {
        x.significand.low = fraction << (64 - fraction_bits);
        x.is = !fraction ? INFINITE : x.significand.low >> 63 ? QUIET_NAN : SIGNALING_NAN;
    } else if (!field && !is_zero(x)) {
        if (c->op.flushes_operands)
            x.significand.low = 0;
        else
            c->flags |= RAISED_SUBNORMAL;
    }
    return x;
}

static inline word_pair assemble(float_format f, bool negative, uint64_t field, uint64_t fraction)
{
    uint64_t head = (uint64_t)negative << f.exponent_bits | field;
    if (f.width == EXTENDED_BITS)
        return (word_pair){(uint64_t)(field != 0) << 63 | fraction, head};
    return pair_from(head << (f.precision - 1) | fraction);
}

static word_pair zero(const context *c, bool negative)
{
    return assemble(c->format, negative, 0, 0);
}

static word_pair infinity(const context *c, bool negative)
{
    return assemble(c->format, negative, low_mask(c->format.exponent_bits), 0);
}

static word_pair quiet_nan(const context *c, bool negative, uint64_t payload)
{
    return assemble(c->format, negative, low_mask(c->format.exponent_bits),
                    (payload | sign_bit(64)) >> (65 - c->format.precision));
}

static word_pair invalid(context *c)
{
    c->flags = RAISED_INVALID;
    return quiet_nan(c, true, 0);
}

/* SSE takes the first NaN. x87 takes the one with the larger payload, or else the positive one. */
static word_pair propagate_nan(context *c, unsigned width, const number *in, unsigned count)
{
    const number *chosen = NULL;
    c->flags = 0;
    for (const number *x = in; x < in + count; x++) {
        if (x->is == UNSUPPORTED)
            return invalid(c);
        if (x->is == SIGNALING_NAN)
            c->flags = RAISED_INVALID;
        if (x->is < QUIET_NAN)
            continue;
        if (!chosen ||
            (width == EXTENDED_BITS && (x->significand.low == chosen->significand.low
                                            ? chosen->negative
                                            : x->significand.low > chosen->significand.low)))
            chosen = x;
    }
    return chosen ? quiet_nan(c, chosen->negative, chosen->significand.low) : invalid(c);
}

/* ---- Rounding ---- */

/* The lowest bit of the result is set if any bit that is lost was. */
static inline word_pair shift_sticky(word_pair x, unsigned count)
{
    word_pair kept = pair_right(x, count);
    kept.low |= pair_less(pair_left(kept, count), x);
    return kept;
}

static inline bool rounds_outward(float_rounding mode, bool negative, bool odd, unsigned rest)
{
    enum { HALF = 2 };
    switch (mode) {
    case ROUND_TO_EVEN:
        return rest + odd > HALF;
    case ROUND_AWAY:
        return rest >= HALF;
    case ROUND_DOWN:
    case ROUND_UP:
        return rest && negative == (mode == ROUND_DOWN);
    case ROUND_TO_ZERO:
        break;
    }
    return false;
}

/* The number as a multiple of 2^unit, which must fit 126 bits. */
static inline word_pair round_to_unit(const context *c, number x, int unit, unsigned *flags)
{
    int dropped = unit - x.exponent - 2;
    word_pair quarters = dropped > 0 ? shift_sticky(x.significand, (unsigned)dropped)
                                     : pair_left(x.significand, (unsigned)-dropped);
    unsigned rest = quarters.low & 3;
    bool outward = rounds_outward(c->op.rounding, x.negative, quarters.low & 4, rest);
    *flags = (rest ? RAISED_INEXACT : 0) | (outward ? RAISED_MAGNITUDE : 0);
    return pair_add(pair_right(quarters, 2), pair_from(outward));
}

static word_pair overflow(context *c, bool negative, unsigned precision)
{
    bool outward = rounds_outward(c->op.rounding, negative, true, 3);
    c->flags |= RAISED_OVERFLOW | RAISED_INEXACT | (outward ? RAISED_MAGNITUDE : 0);
    return outward ? infinity(c, negative)
                   : assemble(c->format, negative, low_mask(c->format.exponent_bits) - 1,
                              low_mask(precision - 1) << (c->format.precision - precision));
}

static word_pair round_number(context *c, number x)
{
    if (x.is == INFINITE || is_zero(x))
        return x.is == INFINITE ? infinity(c, x.negative) : zero(c, x.negative);
    unsigned precision = float_format_of(c->op.target).precision, flags = 0;
    int bias = float_bias(c->format), fraction_bits = (int)precision - 1;
    int field = x.exponent + (int)pair_length(x.significand) - 1 + bias;
    word_pair rounded = round_to_unit(c, x, field - bias - fraction_bits, &flags);
    bool carries = pair_length(rounded) > precision, is_tiny = field + carries < 1;
    if (is_tiny && c->op.flushes_result) {
        c->flags |= RAISED_TINY | RAISED_UNDERFLOW | RAISED_INEXACT;
        return zero(c, x.negative);
    }
    if (field < 1) {
        rounded = round_to_unit(c, x, 1 - bias - fraction_bits, &flags);
        field = pair_length(rounded) == precision;
        flags |= is_tiny ? RAISED_TINY | (flags ? RAISED_UNDERFLOW : 0) : 0;
    } else {
        field += carries;
    }
    if (field > 2 * bias)
        return overflow(c, x.negative, precision);
    c->flags |= flags;
    return assemble(c->format, x.negative, (uint64_t)field,
                    (rounded.low & low_mask(precision - 1)) << (c->format.precision - precision));
}

/* ---- Operations, on operands that are not NaNs ---- */

static inline number with_length(number x, unsigned length)
{
    unsigned shift = length - pair_length(x.significand);
    x.significand = pair_left(x.significand, shift);
    x.exponent -= (int)shift;
    return x;
}

/* Of finite numbers that are not zero. */
static inline bool is_smaller(number a, number b)
{
    return a.exponent != b.exponent ? a.exponent < b.exponent
                                    : pair_less(a.significand, b.significand);
}

static word_pair add(context *c, number a, number b)
{
    enum { LENGTH = 126 };
    bool opposed = a.negative != b.negative;
    if (a.is == INFINITE || b.is == INFINITE)
        return a.is == b.is && opposed ? invalid(c) : round_number(c, a.is == INFINITE ? a : b);
    number sum = is_zero(a) ? b : a;
    if (!is_zero(a) && !is_zero(b)) {
        a = with_length(a, LENGTH);
        b = with_length(b, LENGTH);
        bool swaps = is_smaller(a, b);
        number small = swaps ? a : b;
        sum = swaps ? b : a;
        word_pair part = shift_sticky(small.significand, (unsigned)(sum.exponent - small.exponent));
        sum.significand =
            opposed ? pair_subtract(sum.significand, part) : pair_add(sum.significand, part);
    }
    if (is_zero(sum) && opposed)
        sum.negative = c->op.rounding == ROUND_DOWN;
    return round_number(c, sum);
}

static bool product_is_invalid(number a, number b)
{
    return (a.is == INFINITE && is_zero(b)) || (b.is == INFINITE && is_zero(a));
}

static inline number product(number a, number b)
{
    return (number){pair_product(a.significand.low, b.significand.low), a.exponent + b.exponent,
                    a.is == INFINITE ? a.is : b.is, a.negative != b.negative};
}

/* The low bits of (*rest << shift) / divisor. The remainder is left in `*rest`. */
static word_pair long_divide(uint64_t *rest, uint64_t divisor, unsigned shift)
{
    word_pair quotient = pair_from(*rest / divisor);
    unsigned room = 64 - bit_length(divisor);
    *rest %= divisor;
    for (unsigned step = 0; shift; shift -= step) {
        step = !room ? 1 : room < shift ? room : shift;
        uint64_t raised = *rest << step;
        uint64_t digit = room ? raised / divisor : *rest >> 63 || raised >= divisor;
        *rest = raised - digit * divisor;
        quotient = pair_or(pair_left(quotient, step), pair_from(digit));
    }
    return quotient;
}

static word_pair divide(context *c, number a, number b)
{
    bool negative = a.negative != b.negative;
    if ((a.is == INFINITE && b.is == INFINITE) || (is_zero(a) && is_zero(b)))
        return invalid(c);
    if (a.is == FINITE && is_zero(b))
        c->flags = RAISED_DIVISION_BY_ZERO;
    if (a.is == INFINITE || is_zero(b))
        return infinity(c, negative);
    if (b.is == INFINITE || is_zero(a))
        return zero(c, negative);
    unsigned shift = c->format.precision + 2;
    a = with_length(a, c->format.precision);
    b = with_length(b, c->format.precision);
    word_pair quotient = long_divide(&a.significand.low, b.significand.low, shift);
    quotient.low |= a.significand.low != 0;
    return round_number(c,
                        (number){quotient, a.exponent - b.exponent - (int)shift, FINITE, negative});
}

static word_pair square_root(context *c, number x)
{
    if (x.negative && !is_zero(x))
        return invalid(c);
    if (x.is == INFINITE || is_zero(x))
        return round_number(c, x);
    x = with_length(x, 128 - ((x.exponent + (int)pair_length(x.significand)) & 1));
    unsigned digits = c->format.precision + 2;
    word_pair root = {0}, rest = {0};
    for (unsigned i = 0; i < digits; i++) {
        rest = pair_or(pair_left(rest, 2), pair_from(x.significand.high >> 62));
        x.significand = pair_left(x.significand, 2);
        word_pair step = pair_or(pair_left(root, 2), pair_from(1));
        uint64_t fits = !pair_less(rest, step);
        rest = pair_subtract(rest, (word_pair){step.low & (0 - fits), step.high & (0 - fits)});
        root = pair_or(pair_left(root, 1), pair_from(fits));
    }
    root.low |= !pair_is_zero(rest);
    return round_number(c, (number){root, x.exponent / 2 + 64 - (int)digits, FINITE, false});
}

static word_pair remainder_of(context *c, number a, number b)
{
    if (a.is == INFINITE || is_zero(b))
        return invalid(c);
    if (b.is == INFINITE || is_zero(a))
        return round_number(c, a);
    a = with_length(a, c->format.precision);
    b = with_length(b, c->format.precision);
    if (a.exponent < b.exponent - 1)
        return round_number(c, a);
    bool odd = false;
    if (a.exponent >= b.exponent) {
        unsigned shift = (unsigned)(a.exponent - b.exponent);
        odd = long_divide(&a.significand.low, b.significand.low, shift).low & 1;
        a.significand = pair_left(a.significand, 1);
        a.exponent = b.exponent - 1;
    }
    /* In the units of `a`, the significand of `b` is now half of it. */
    if (c->op.kind == FLOAT_REMAINDER &&
        pair_less(b.significand, pair_add(a.significand, pair_from(odd)))) {
        a.significand = pair_subtract(pair_left(b.significand, 1), a.significand);
        a.negative = !a.negative;
    }
    return round_number(c, a);
}

static word_pair scale(context *c, number x, uint64_t count)
{
    enum { BEYOND_ANY_FORMAT = 1 << 16 };
    int64_t by = (int64_t)sign_extend(count, SCALE_BITS);
    x.exponent += by > BEYOND_ANY_FORMAT    ? BEYOND_ANY_FORMAT
                  : by < -BEYOND_ANY_FORMAT ? -BEYOND_ANY_FORMAT
                                            : (int)by;
    return round_number(c, x);
}

static word_pair to_integral(context *c, number x)
{
    unsigned flags = 0;
    if (x.is == FINITE && x.exponent < 0)
        x = (number){round_to_unit(c, x, 0, &flags), 0, FINITE, x.negative};
    c->flags |= flags;
    return round_number(c, x);
}

static word_pair to_signed(context *c, number x)
{
    uint64_t least = sign_bit(c->op.target);
    if (x.is == FINITE && x.exponent + (int)pair_length(x.significand) <= 64) {
        word_pair size = round_to_unit(c, x, 0, &c->flags);
        if (pair_less(size, pair_from(least + x.negative)))
            return pair_from(negate_if(x.negative, size.low, c->op.target));
    }
    c->flags = RAISED_INVALID;
    return pair_from(least);
}

static word_pair from_integer(context *c, unsigned width, uint64_t bits)
{
    bool negative = c->op.kind == FLOAT_FROM_SIGNED && bits >> (width - 1);
    return round_number(c,
                        (number){pair_from(negate_if(negative, bits, width)), 0, FINITE, negative});
}

/* In one format, the exponent and then the significand order the magnitudes. */
static unsigned relation(context *c, number a, number b)
{
    if (a.is >= QUIET_NAN || b.is >= QUIET_NAN) {
        bool signals =
            c->op.kind == FLOAT_COMPARE_SIGNALING || a.is > QUIET_NAN || b.is > QUIET_NAN;
        c->flags = signals ? RAISED_INVALID : 0;
        return IS_UNORDERED;
    }
    if (a.negative != b.negative)
        return is_zero(a) && is_zero(b) ? IS_EQUAL : a.negative ? IS_LESS : IS_GREATER;
    if (!is_smaller(a, b) && !is_smaller(b, a))
        return IS_EQUAL;
    return is_smaller(a, b) != a.negative ? IS_LESS : IS_GREATER;
}

static word_pair on_numbers(context *c, number *in, uint64_t second_bits)
{
    switch ((float_kind)c->op.kind) {
    case FLOAT_ADD:
    case FLOAT_SUBTRACT:
        in[1].negative ^= float_negates_addend(c->op);
        return add(c, in[0], in[1]);
    case FLOAT_MULTIPLY:
        return product_is_invalid(in[0], in[1]) ? invalid(c)
                                                : round_number(c, product(in[0], in[1]));
    case FLOAT_FUSED:
    case FLOAT_FUSED_SUBTRACT:
    case FLOAT_FUSED_NEGATED:
    case FLOAT_FUSED_NEGATED_SUBTRACT:
        in[0].negative ^= float_negates_product(c->op);
        in[2].negative ^= float_negates_addend(c->op);
        return product_is_invalid(in[0], in[1]) ? invalid(c) : add(c, product(in[0], in[1]), in[2]);
    case FLOAT_DIVIDE:
        return divide(c, in[0], in[1]);
    case FLOAT_SQUARE_ROOT:
        return square_root(c, in[0]);
    case FLOAT_MODULO:
    case FLOAT_REMAINDER:
        return remainder_of(c, in[0], in[1]);
    case FLOAT_SCALE:
        return scale(c, in[0], second_bits);
    case FLOAT_TO_INTEGRAL:
        return to_integral(c, in[0]);
    case FLOAT_CONVERT:
    case FLOAT_FROM_SIGNED: /* compute() takes the rest */
    case FLOAT_FROM_UNSIGNED:
    case FLOAT_TO_SIGNED:
    case FLOAT_COMPARE:
    case FLOAT_COMPARE_SIGNALING:
    case FLOAT_FIRST_FUNCTION:
        break;
    }
    return round_number(c, in[0]);
}

static word_pair compute(context *c, unsigned width, const word_pair operands[3])
{
    if (float_takes_integer(c->op))
        return from_integer(c, width, operands[0].low);
    number in[3] = {0};
    unsigned count = c->op.kind == FLOAT_SCALE ? 1 : float_arity(c->op);
    bool has_nan = false;
    for (unsigned i = 0; i < count; i++) {
        in[i] = decode(c, float_format_of(width), operands[i]);
        has_nan |= in[i].is >= QUIET_NAN;
    }
    if (float_compares(c->op))
        return pair_from((relation(c, in[0], in[1]) & c->op.relations) != 0);
    if (c->op.kind == FLOAT_TO_SIGNED)
        return to_signed(c, in[0]);
    return has_nan ? propagate_nan(c, width, in, count) : on_numbers(c, in, operands[1].low);
}

float_outcome float_compute(float_operation op, unsigned width, const word_pair in[3])
{
    if (float_is_function(op)) {
        uint64_t result = 0;
        float_function_apply(op, &in[0].low, &in[1].low, &result, 1);
        return (float_outcome){pair_from(result), (uint8_t)result};
    }
    context c = {op, float_format_of(float_converts(op) ? op.target : width), 0};
    word_pair bits = compute(&c, width, in);
    return (float_outcome){bits, (uint8_t)c.flags};
}
