/* Rules for multiplication, division and remainder, the operations that cost a solver most. */
#include "expr/rules.h"

#define UNSIGNED_DIVISIONS (ON(UDIV) | ON(UREM))
#define SIGNED_DIVISIONS (ON(SDIV) | ON(SREM))

static term multiply_by_zero(term_pool *pool, const shape *s)
{
    return is_value(pool, s->b, 0) ? s->b : TERM_NONE;
}

static term by_minus_one(term_pool *pool, const shape *s)
{
    if (!is_all_ones(pool, s->b))
        return TERM_NONE;
    return s->op == OP_SREM ? term_const(pool, s->width, 0) : term_neg(pool, s->a);
}

static term signed_by_one(term_pool *pool, const shape *s)
{
    if (!is_value(pool, s->b, 1))
        return TERM_NONE;
    return s->op == OP_SREM ? term_const(pool, s->width, 0) : s->a;
}

static term merge_factors(term_pool *pool, const shape *s)
{
    if (s->y->op != OP_CONST || !has_constant(pool, s->x, OP_MUL))
        return TERM_NONE;
    return term_mul(pool, s->x->operands[0], term_mul(pool, s->x->operands[1], s->b));
}

static term by_power_of_two(term_pool *pool, const shape *s)
{
    if (s->y->op != OP_CONST)
        return TERM_NONE;
    wide value = constant_wide(pool, s->b);
    unsigned length = wide_length(&value);
    if (length == 0)
        return TERM_NONE;
    wide lower = wide_truncate(value, length - 1);
    if (wide_length(&lower) > 0)
        return TERM_NONE;
    if (s->op == OP_UREM)
        return term_and(pool, s->a, term_sub(pool, s->b, term_const(pool, s->width, 1)));
    term count = term_const(pool, s->width, length - 1);
    return term_binary(pool, s->op == OP_MUL ? OP_SHL : OP_LSHR, s->a, count);
}

static term remainder_in_range(term_pool *pool, const shape *s)
{
    interval a = s->x->facts.range, b = s->y->facts.range;
    if (a.most < b.least)
        return s->a;
    if (b.least == 0 || a.least / b.most != a.most / b.least || s->y->op != OP_CONST)
        return TERM_NONE;
    return term_sub(pool, s->a, term_const(pool, s->width, a.least - a.least % b.least));
}

static term divide_non_negative(term_pool *pool, const shape *s)
{
    if (!is_non_negative(pool, s->a) || !is_non_negative(pool, s->b))
        return TERM_NONE;
    return term_binary(pool, s->op == OP_SDIV ? OP_UDIV : OP_UREM, s->a, s->b);
}

static term divide_low_bits(term_pool *pool, const shape *s, unsigned width)
{
    term a = term_extract(pool, s->a, 0, width), b = term_extract(pool, s->b, 0, width);
    return term_binary(pool, s->op, a, b);
}

static term narrow_unsigned_division(term_pool *pool, const shape *s)
{
    unsigned head_a = zero_head(pool, s->a), head_b = zero_head(pool, s->b);
    unsigned spare = head_a < head_b ? head_a : head_b;
    if (spare == 0 || spare == s->width)
        return TERM_NONE;
    term narrow = term_zext(pool, divide_low_bits(pool, s, s->width - spare), s->width);
    if (s->op == OP_UREM)
        return narrow;
    term by_zero = term_eq(pool, s->b, term_const(pool, s->width, 0));
    return term_ite(pool, by_zero, all_ones(pool, s->width), narrow);
}

static term narrow_signed_division(term_pool *pool, const shape *s)
{
    unsigned copies_a = sign_copies(pool, s->a), copies_b = sign_copies(pool, s->b);
    unsigned width = s->width - (copies_a < copies_b ? copies_a : copies_b);
    /* The least value over -1 needs one more bit, as does a lone sign bit over zero. */
    if (s->op == OP_SDIV && (s->y->op != OP_CONST || width == 1))
        width++;
    return width < s->width ? term_sext(pool, divide_low_bits(pool, s, width), s->width)
                            : TERM_NONE;
}

const rule product_rules[] = {
    {"multiply-by-zero", ON(MUL), multiply_by_zero},
    {"multiply-bits", ON(MUL), arithmetic_as_logic},
    {"merge-factors", ON(MUL), merge_factors},
    {"by-minus-one", ON(MUL) | SIGNED_DIVISIONS, by_minus_one},
    {"signed-by-one", SIGNED_DIVISIONS, signed_by_one},
    {"remainder-in-range", ON(UREM), remainder_in_range},
    {"by-power-of-two", ON(MUL) | UNSIGNED_DIVISIONS, by_power_of_two},
    {"divide-non-negative", SIGNED_DIVISIONS, divide_non_negative},
    {"narrow-unsigned-division", UNSIGNED_DIVISIONS, narrow_unsigned_division},
    {"narrow-signed-division", SIGNED_DIVISIONS, narrow_signed_division},
    {NULL, 0, NULL},
};
