/* The public functions of floating.h. */
#include "api/floating.h"

#include <inttypes.h>
#include <string.h>

#include <symexe/floating.h>

#include "expr/float_term.h"

_Static_assert((int)SX_DOWNWARD == ROUND_DOWN && (int)SX_UPWARD == ROUND_UP &&
                   (int)SX_TOWARD_ZERO == ROUND_TO_ZERO && (int)SX_TIES_AWAY == ROUND_AWAY,
               "the modes are numbered alike");

static term_pool *pool_of(const call *c) { return &c->cx->shared.pool; }

static bool check_format(call *c, unsigned width, const char *role)
{
    if (width != 16 && width != 32 && width != 64 && width != EXTENDED_BITS)
        call_fail(c, SX_ERROR_ARGUMENT, "%s has %u bits, and a float has 16, 32, 64 or 80", role,
                  width);
    return !c->failed;
}

static term float_of_literal(call *c, int64_t number, unsigned width)
{
    float_operation op = {FLOAT_FROM_SIGNED, .target = (uint8_t)width};
    float_outcome exact = float_compute(op, 64, (const word_pair[3]){{(uint64_t)number, 0}});
    if (exact.flags & RAISED_INEXACT)
        call_fail(c, SX_ERROR_ARGUMENT, "a float of %u bits cannot hold the literal %" PRId64,
                  width, number);
    const uint64_t words[TERM_MAX_WORDS] = {exact.bits.low, exact.bits.high};
    return c->failed ? TERM_NONE : term_const_words(pool_of(c), width, words);
}

term call_float(call *c, sx_expr x, unsigned width, const char *role)
{
    if (is_literal(x) && width != ANY_WIDTH && c->cx)
        return check_format(c, width, role) ? float_of_literal(c, (int64_t)x.id_, width)
                                            : TERM_NONE;
    term t = call_value(c, x, width, FIT_EITHER, role);
    return t && check_format(c, term_width(pool_of(c), t), role) ? t : TERM_NONE;
}

/* A call with up to three operands, of one format unless it converts an integer. */
typedef struct {
    call call;
    term operands[3];
    unsigned width;
} float_call;

static const char *role_of(unsigned index, unsigned count)
{
    if (count == 1)
        return "the operand";
    return index == 0   ? "the first operand"
           : index == 1 ? "the second operand"
                        : "the third operand";
}

static float_call call_on_floats(const char *name, const sx_expr *values, unsigned count)
{
    float_call f = {.call = call_on_values(name, values, count)};
    unsigned sized = 0;
    while (sized + 1 < count && is_literal(values[sized]))
        sized++;
    f.operands[sized] = call_float(&f.call, values[sized], ANY_WIDTH, role_of(sized, count));
    f.width = f.call.failed ? 0 : term_width(pool_of(&f.call), f.operands[sized]);
    for (unsigned i = 0; i < count && !f.call.failed; i++)
        f.operands[i] = call_float(&f.call, values[i], f.width, role_of(i, count));
    return f;
}

static sx_expr apply(float_call *f, float_kind kind, sx_rounding rounding, unsigned width)
{
    call *c = &f->call;
    if ((unsigned)rounding > SX_TIES_AWAY)
        call_fail(c, SX_ERROR_ARGUMENT, "%d is no way of rounding, such as SX_TO_NEAREST",
                  (int)rounding);
    float_operation op = {kind, (uint8_t)rounding, .target = (uint8_t)width};
    if (!c->failed && !float_is_valid(op, f->width))
        call_fail(c, SX_ERROR_ARGUMENT, "it takes no operand of %u bits", f->width);
    const term *in = f->operands;
    return call_wrap(c, c->failed ? TERM_NONE : term_float(pool_of(c), op, in[0], in[1], in[2]));
}

static sx_expr compute(const char *name, float_kind kind, const sx_expr *values,
                       sx_rounding rounding)
{
    float_call f = call_on_floats(name, values, float_arity((float_operation){.kind = kind}));
    return apply(&f, kind, rounding, f.width);
}

static sx_expr constant_of(const char *name, sx_context *cx, unsigned width, uint64_t bits)
{
    call c = call_on_context(name, cx);
    return call_wrap(&c, call_ok(&c) ? term_const(pool_of(&c), width, bits) : TERM_NONE);
}

sx_expr sx_const_f32(sx_context *cx, float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return constant_of(__func__, cx, 32, bits);
}

sx_expr sx_const_f64(sx_context *cx, double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return constant_of(__func__, cx, 64, bits);
}

#define ARITHMETIC(name, kind)                                                                     \
    sx_expr name(sx_expr a, sx_expr b, sx_rounding rounding)                                       \
    {                                                                                              \
        return compute(#name, kind, (const sx_expr[]){a, b}, rounding);                            \
    }

ARITHMETIC(sx_fadd, FLOAT_ADD)
ARITHMETIC(sx_fsub, FLOAT_SUBTRACT)
ARITHMETIC(sx_fmul, FLOAT_MULTIPLY)
ARITHMETIC(sx_fdiv, FLOAT_DIVIDE)

sx_expr sx_fsqrt(sx_expr x, sx_rounding rounding)
{
    return compute(__func__, FLOAT_SQUARE_ROOT, &x, rounding);
}

sx_expr sx_fma(sx_expr a, sx_expr b, sx_expr c, sx_rounding rounding)
{
    return compute(__func__, FLOAT_FUSED, (const sx_expr[]){a, b, c}, rounding);
}

sx_expr sx_fmod(sx_expr a, sx_expr b)
{
    return compute(__func__, FLOAT_MODULO, (const sx_expr[]){a, b}, SX_TO_NEAREST);
}

sx_expr sx_fround(sx_expr x, sx_rounding rounding)
{
    return compute(__func__, FLOAT_TO_INTEGRAL, &x, rounding);
}

static sx_expr change_sign(const char *name, sx_expr x, bool flips)
{
    float_call f = call_on_floats(name, &x, 1);
    if (f.call.failed)
        return call_wrap(&f.call, TERM_NONE);
    term_pool *pool = pool_of(&f.call);
    term sign = term_concat(pool, TERM_TRUE, term_const(pool, f.width - 1, 0));
    return call_wrap(&f.call, flips ? term_xor(pool, f.operands[0], sign)
                                    : term_and(pool, f.operands[0], term_not(pool, sign)));
}

sx_expr sx_fneg(sx_expr x) { return change_sign(__func__, x, true); }
sx_expr sx_fabs(sx_expr x) { return change_sign(__func__, x, false); }

static sx_expr compare(const char *name, unsigned relations, sx_expr a, sx_expr b)
{
    float_call f = call_on_floats(name, (const sx_expr[]){a, b}, 2);
    return call_wrap(&f.call, f.call.failed ? TERM_NONE
                                            : term_float_compare(pool_of(&f.call), relations,
                                                                 f.operands[0], f.operands[1]));
}

#define COMPARISON(name, relations)                                                                \
    sx_expr name(sx_expr a, sx_expr b) { return compare(#name, relations, a, b); }

COMPARISON(sx_feq, IS_EQUAL)
COMPARISON(sx_fne, IS_LESS | IS_GREATER | IS_UNORDERED)
COMPARISON(sx_flt, IS_LESS)
COMPARISON(sx_fle, IS_LESS | IS_EQUAL)
COMPARISON(sx_fgt, IS_GREATER)
COMPARISON(sx_fge, IS_GREATER | IS_EQUAL)

sx_expr sx_fwithin(sx_expr a, sx_expr b, uint64_t ulps)
{
    float_call f = call_on_floats(__func__, (const sx_expr[]){a, b}, 2);
    if (f.width == EXTENDED_BITS)
        call_fail(&f.call, SX_ERROR_ARGUMENT, "it takes no operand of %u bits", f.width);
    return call_wrap(&f.call, f.call.failed ? TERM_NONE
                                            : term_floats_within(pool_of(&f.call), f.operands[0],
                                                                 f.operands[1], ulps));
}

sx_expr sx_fconvert(sx_expr x, unsigned bits, sx_rounding rounding)
{
    float_call f = call_on_floats(__func__, &x, 1);
    check_format(&f.call, bits, "the result");
    return apply(&f, FLOAT_CONVERT, rounding, bits);
}

static sx_expr from_integer(const char *name, float_kind kind, sx_expr n, unsigned bits,
                            sx_rounding rounding)
{
    float_call f = {.call = call_on_values(name, &n, 1)};
    f.operands[0] = call_value(&f.call, n, ANY_WIDTH, FIT_EITHER, "the operand");
    if (check_format(&f.call, bits, "the result"))
        f.width = term_width(pool_of(&f.call), f.operands[0]);
    return apply(&f, kind, rounding, bits);
}

sx_expr sx_ffrom_signed(sx_expr n, unsigned bits, sx_rounding rounding)
{
    return from_integer(__func__, FLOAT_FROM_SIGNED, n, bits, rounding);
}

sx_expr sx_ffrom_unsigned(sx_expr n, unsigned bits, sx_rounding rounding)
{
    return from_integer(__func__, FLOAT_FROM_UNSIGNED, n, bits, rounding);
}

sx_expr sx_fto_signed(sx_expr x, unsigned bits, sx_rounding rounding)
{
    float_call f = call_on_floats(__func__, &x, 1);
    if (bits != 8 && bits != 16 && bits != 32 && bits != 64)
        call_fail(&f.call, SX_ERROR_ARGUMENT,
                  "the result has %u bits, and must have 8, 16, 32 or 64", bits);
    return apply(&f, FLOAT_TO_SIGNED, rounding, bits);
}

/* ---- C's conversions ---- */

static term operate(term_pool *pool, float_kind kind, float_rounding rounding, unsigned width,
                    term a, term b)
{
    return term_float(pool, (float_operation){kind, rounding, .target = (uint8_t)width}, a, b,
                      TERM_NONE);
}

static term power_of_two(term_pool *pool, unsigned width, unsigned exponent, bool negative)
{
    float_format f = float_format_of(width);
    uint64_t field = (uint64_t)float_bias(f) + exponent;
    return term_const(pool, width, (negative ? sign_bit(width) : 0) | field << (f.precision - 1));
}

static term truncated(term_pool *pool, term x, unsigned width, const number_type *to, term *misfits)
{
    unsigned bits = 8 * to->bytes;
    term whole = operate(pool, FLOAT_TO_INTEGRAL, ROUND_TO_ZERO, width, x, TERM_NONE);
    term least =
        to->is_signed ? power_of_two(pool, width, bits - 1, true) : term_const(pool, width, 0);
    term fits = term_float_compare(pool, IS_LESS, x,
                                   power_of_two(pool, width, bits - to->is_signed, false));
    *misfits = term_not(
        pool, term_and(pool, fits, term_float_compare(pool, IS_GREATER | IS_EQUAL, whole, least)));
    term result = operate(pool, FLOAT_TO_SIGNED, ROUND_TO_ZERO, bits - to->is_signed < 32 ? 32 : 64,
                          x, TERM_NONE);
    if (bits < 64 || to->is_signed)
        return term_extract(pool, result, 0, bits);
    /* The upper half of the numbers is shifted down by 2^64, exactly, and so wraps around. */
    term lowered = operate(pool, FLOAT_SUBTRACT, ROUND_TO_EVEN, width, x,
                           power_of_two(pool, width, 64, false));
    term wrapped = operate(pool, FLOAT_TO_SIGNED, ROUND_TO_ZERO, 64, lowered, TERM_NONE);
    return term_ite(pool,
                    term_float_compare(pool, IS_LESS, x, power_of_two(pool, width, 63, false)),
                    result, wrapped);
}

term cast_with_float(term_pool *pool, term x, const number_type *from, const number_type *to,
                     term *misfits)
{
    *misfits = TERM_FALSE;
    if (!to->is_float)
        return truncated(pool, x, 8 * from->bytes, to, misfits);
    if (from->is_float && from->bytes == to->bytes)
        return x;
    float_kind kind = from->is_float    ? FLOAT_CONVERT
                      : from->is_signed ? FLOAT_FROM_SIGNED
                                        : FLOAT_FROM_UNSIGNED;
    return operate(pool, kind, ROUND_TO_EVEN, 8 * to->bytes, x, TERM_NONE);
}
