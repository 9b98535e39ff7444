/* Multiplication and division, whose operands may span two registers. */
#include <assert.h>

#include "native/x86_64/flags.h"
#include "native/x86_64/formulas.h"
#include "native/x86_64/instructions/operands.h"
#include "native/x86_64/instructions/rules.h"

static located_operand high_accumulator(unsigned width)
{
    return width == 8 ? locate_register(OPERAND_HIGH_BYTE, RAX, 8)
                      : locate_register(OPERAND_REGISTER, RDX, width);
}

static void multiply(machine *m, const instruction *self)
{
    unsigned width = self->width;
    bool full = self->operands[1].kind == OPERAND_NONE;
    unsigned first = self->operands[2].kind == OPERAND_NONE ? 0 : 1;
    value a = read_operand(m, self, first);
    value b = full ? read_register(m, RAX, width) : read_operand(m, self, first + 1);
    value low = value_binary(m->pool, OP_MUL, width, a, b);
    a = untagged(a);
    b = untagged(b);
    write_register(m, full ? RAX : self->operands[0].number, width, low);
    if (full)
        write_located(m, high_accumulator(width),
                      multiply_high(m->pool, self->variant, width, a, b));
    flags_record(m,
                 self->variant == AS_SIGNED ? FLAGS_OF_SIGNED_PRODUCT : FLAGS_OF_UNSIGNED_PRODUCT,
                 width, a, b, low);
}

static void multiply_without_flags(machine *m, const instruction *self)
{
    value a = read_register(m, RDX, self->width), b = read_operand(m, self, 2);
    write_operand(m, self, 1, combine(m->pool, OP_MUL, self->width, a, b));
    write_operand(m, self, 0, multiply_high(m->pool, AS_UNSIGNED, self->width, a, b));
}

typedef struct {
    signedness sign;
    unsigned width;
    value high, low, divisor;
} division;

typedef struct {
    value quotient, remainder, overflows;
} division_result;

static term dividend_term(term_pool *pool, const division *d)
{
    term high = value_term(pool, d->high, d->width);
    return term_concat(pool, high, value_term(pool, d->low, d->width));
}

/* Whether the upper half of the dividend plainly only extends the lower. */
static bool dividend_is_narrow(term_pool *pool, const division *d)
{
    value extension = d->sign == AS_SIGNED ? sign_fill(pool, d->width, d->low) : constant(0);
    if (extension.symbolic == d->high.symbolic && extension.bits == d->high.bits)
        return true;
    return d->sign == AS_SIGNED && !is_constant(d->low) &&
           dividend_term(pool, d) == term_sext(pool, d->low.symbolic, 2 * d->width);
}

static division_result divide_narrow(term_pool *pool, const division *d)
{
    unsigned width = d->width;
    bool is_signed = d->sign == AS_SIGNED;
    division_result result = {.overflows = constant(0)};
    result.quotient = combine(pool, is_signed ? OP_SDIV : OP_UDIV, width, d->low, d->divisor);
    result.remainder = combine(pool, is_signed ? OP_SREM : OP_UREM, width, d->low, d->divisor);
    if (is_signed) {
        value least = combine(pool, OP_EQ, width, d->low, constant(sign_bit(width)));
        value minus_one = combine(pool, OP_EQ, width, d->divisor, constant(low_mask(width)));
        result.overflows = combine(pool, OP_AND, 1, least, minus_one);
    }
    return result;
}

static division_result divide_wide_constants(const division *d)
{
    unsigned width = d->width;
    bool dividend_negative = d->sign == AS_SIGNED && d->high.bits & sign_bit(width);
    bool divisor_negative = d->sign == AS_SIGNED && d->divisor.bits & sign_bit(width);
    bool quotient_negative = dividend_negative != divisor_negative;
    __uint128_t dividend = (__uint128_t)d->high.bits << width | d->low.bits;
    if (dividend_negative)
        dividend = -dividend & ((__uint128_t)low_mask(width) << width | low_mask(width));
    uint64_t divisor = negate_if(divisor_negative, d->divisor.bits, width);
    assert(divisor != 0);
    __uint128_t quotient = dividend / divisor;
    uint64_t largest =
        d->sign == AS_SIGNED ? sign_bit(width) - !quotient_negative : low_mask(width);
    return (division_result){
        constant(negate_if(quotient_negative, (uint64_t)quotient, width)),
        constant(negate_if(dividend_negative, (uint64_t)(dividend % divisor), width)),
        constant(quotient > largest),
    };
}

static division_result divide_wide_terms(term_pool *pool, const division *d)
{
    unsigned width = d->width;
    bool is_signed = d->sign == AS_SIGNED;
    term dividend = dividend_term(pool, d);
    term divisor =
        (is_signed ? term_sext : term_zext)(pool, value_term(pool, d->divisor, width), 2 * width);
    term quotient = term_binary(pool, is_signed ? OP_SDIV : OP_UDIV, dividend, divisor);
    term remainder = term_binary(pool, is_signed ? OP_SREM : OP_UREM, dividend, divisor);
    term kept = term_extract(pool, quotient, 0, width);
    division_result result = {.quotient = value_of(pool, kept)};
    result.remainder = value_of(pool, term_extract(pool, remainder, 0, width));
    result.overflows =
        is_signed ? value_of(pool, term_ne(pool, quotient, term_sext(pool, kept, 2 * width)))
                  : value_not(pool, 1, combine(pool, OP_ULT, width, d->high, d->divisor));
    return result;
}

static void divide(machine *m, const instruction *self)
{
    term_pool *pool = m->pool;
    unsigned width = self->width;
    division d = {.sign = self->variant, .width = width, .divisor = read_operand(m, self, 0)};
    d.high = read_located(m, high_accumulator(width));
    d.low = read_register(m, RAX, width);
    machine_check(m, FAULT_DIVISION_BY_ZERO, is_zero(pool, width, d.divisor), "division by zero");

    /* The options may ask to go on after a fault, and terms give a zero divisor a meaning. */
    division_result result;
    if (dividend_is_narrow(pool, &d))
        result = divide_narrow(pool, &d);
    else if (is_constant(d.high) && is_constant(d.low) && is_constant(d.divisor) && d.divisor.bits)
        result = divide_wide_constants(&d);
    else
        result = divide_wide_terms(pool, &d);
    machine_check(m, FAULT_DIVISION_OVERFLOW, result.overflows,
                  "the quotient does not fit its type");
    write_register(m, RAX, width, result.quotient);
    write_located(m, high_accumulator(width), result.remainder);
}

const instruction_rule multiply_instructions[] = {
    RULE(IMUL, multiply, AS_SIGNED),    RULE(MUL, multiply, AS_UNSIGNED),
    RULE(MULX, multiply_without_flags), RULE(IDIV, divide, AS_SIGNED),
    RULE(DIV, divide, AS_UNSIGNED),     END_OF_RULES,
};
