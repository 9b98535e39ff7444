#include "expr/reciprocal.h"

#include "expr/rules.h"

enum { WORKING_BITS = 256 };

/* With d = ceil(2^k / m) and e = d * m - 2^k, x * m / 2^k exceeds x / d by x * e / (d * 2^k). While
 * that is under 1 / d, both round down to the same integer. A negative x rounds down to one less
 * than its quotient, if the excess is over zero and at most 1 / d.
 *
 * Returns d if that holds of every x of a magnitude up to `most`, and otherwise zero. For a signed
 * x, only a negative one reaches `most`. */
static uint64_t divisor_for(uint64_t multiplier, unsigned k, uint64_t most, bool is_signed)
{
    wide one = wide_from(1), m = wide_from(multiplier), x = wide_from(most);
    wide power = wide_shift_left(&one, k);
    wide d = wide_apply(OP_SUB, WORKING_BITS, WORKING_BITS, &power, &one);
    d = wide_apply(OP_UDIV, WORKING_BITS, WORKING_BITS, &d, &m);
    d = wide_apply(OP_ADD, WORKING_BITS, WORKING_BITS, &d, &one);
    wide excess = wide_multiply(&d, &m, WORKING_BITS);
    excess = wide_apply(OP_SUB, WORKING_BITS, WORKING_BITS, &excess, &power);
    excess = wide_multiply(&excess, &x, WORKING_BITS);
    if (is_signed)
        return wide_length(&excess) && !wide_less(&power, &excess) && wide_less(&d, &x) ? d.words[0]
                                                                                        : 0;
    return wide_less(&excess, &power) && !wide_less(&x, &d) ? d.words[0] : 0;
}

/* The greatest value of a term that is, but for zeros on top, at most 64 bits wide; else zero. */
static uint64_t greatest_factor(const term_pool *pool, term t)
{
    t = without_zero_head(pool, t);
    return term_width(pool, t) <= 64 ? term_range(pool, t).most : 0;
}

term quotient_by_reciprocal(term_pool *pool, term shifted, unsigned count)
{
    const term_node *product = term_at(pool, without_zero_head(pool, shifted));
    unsigned end = product->width;
    if (product->op == OP_EXTRACT) {
        count += (unsigned)product->value;
        end += (unsigned)product->value;
        product = operand_of(pool, product, 0);
    }
    if (!has_constant(pool, product, OP_MUL))
        return TERM_NONE;
    term x = product->operands[0];
    uint64_t multiplier = term_value(pool, product->operands[1]), most = greatest_factor(pool, x);
    wide m = wide_from(multiplier), greatest = wide_from(most);
    greatest = wide_multiply(&greatest, &m, 128);
    if (!is_value(pool, product->operands[1], multiplier) || wide_length(&greatest) > end ||
        count >= wide_length(&greatest))
        return TERM_NONE;
    uint64_t divisor = divisor_for(multiplier, count, most, false);
    if (divisor == 0)
        return TERM_NONE;
    term quotient = term_binary(pool, OP_UDIV, x, term_const(pool, product->width, divisor));
    unsigned width = term_width(pool, shifted);
    return width < product->width ? term_extract(pool, quotient, 0, width)
                                  : term_zext(pool, quotient, width);
}

term signed_quotient_by_reciprocal(term_pool *pool, term rounded_down, term increment)
{
    const term_node *high = term_at(pool, rounded_down);
    unsigned width = high->width;
    if (high->op == OP_SEXT)
        high = operand_of(pool, high, 0);
    if (high->op != OP_EXTRACT || !has_constant(pool, operand_of(pool, high, 0), OP_MUL))
        return TERM_NONE;
    const term_node *product = operand_of(pool, high, 0);
    term x = product->operands[0];
    uint64_t multiplier = term_value(pool, product->operands[1]);
    unsigned x_bits = product->width - sign_copies(pool, x), top = product->width - 1U;
    if (high->value + high->width != product->width || x_bits > width || x_bits > 64 ||
        multiplier == 0 || !is_value(pool, product->operands[1], multiplier) ||
        x_bits + bit_length(multiplier) > product->width || high->value > 128)
        return TERM_NONE;
    /* The product cannot overflow, so it has the sign of x, and either may have been tested. */
    if (increment != term_extract(pool, x, top, 1) &&
        increment != term_extract(pool, high->operands[0], top, 1))
        return TERM_NONE;
    uint64_t divisor = divisor_for(multiplier, (unsigned)high->value, sign_bit(x_bits), true);
    if (divisor == 0)
        return TERM_NONE;
    term quotient = term_binary(pool, OP_SDIV, term_extract(pool, x, 0, x_bits),
                                term_const(pool, x_bits, divisor));
    return term_sext(pool, quotient, width);
}
