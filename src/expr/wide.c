#include "expr/wide.h"

#include <string.h>

#include "expr/operation.h"

unsigned wide_length(const wide *x)
{
    for (unsigned i = TERM_MAX_WORDS; i-- > 0;)
        if (x->words[i])
            return 64 * i + bit_length(x->words[i]);
    return 0;
}

bool wide_less(const wide *a, const wide *b)
{
    for (unsigned i = TERM_MAX_WORDS; i-- > 0;)
        if (a->words[i] != b->words[i])
            return a->words[i] < b->words[i];
    return false;
}

wide wide_truncate(wide x, unsigned width)
{
    for (unsigned i = width / 64; i < TERM_MAX_WORDS; i++)
        x.words[i] &= width > 64 * i ? low_mask(width - 64 * i) : 0;
    return x;
}

wide wide_shift_left(const wide *x, unsigned count)
{
    wide result = {{0}};
    unsigned whole = count / 64, part = count % 64;
    for (unsigned i = whole; i < TERM_MAX_WORDS; i++) {
        result.words[i] = x->words[i - whole] << part;
        if (part && i > whole)
            result.words[i] |= x->words[i - whole - 1] >> (64 - part);
    }
    return result;
}

wide wide_shift_right(const wide *x, unsigned count)
{
    wide result = {{0}};
    unsigned whole = count / 64, part = count % 64;
    for (unsigned i = whole; i < TERM_MAX_WORDS; i++) {
        result.words[i - whole] = x->words[i] >> part;
        if (part && i + 1 < TERM_MAX_WORDS)
            result.words[i - whole] |= x->words[i + 1] << (64 - part);
    }
    return result;
}

static wide bitwise(term_op op, wide a, const wide *b)
{
    for (unsigned i = 0; i < TERM_MAX_WORDS; i++)
        a.words[i] = operation_apply(op, 64, 64, a.words[i], b->words[i], 0);
    return a;
}

static wide invert_if(bool wanted, wide x, unsigned width)
{
    return wanted ? wide_truncate(bitwise(OP_NOT, x, &x), width) : x;
}

/* Modulo 2^TERM_MAX_BITS. */
static wide add_or_subtract(wide a, const wide *b, bool subtract)
{
    bool carry = subtract;
    for (unsigned i = 0; i < TERM_MAX_WORDS; i++) {
        uint64_t addend = subtract ? ~b->words[i] : b->words[i];
        a.words[i] += addend + carry;
        carry = carry ? a.words[i] <= addend : a.words[i] < addend;
    }
    return a;
}

static wide wide_negate_if(bool wanted, const wide *x, unsigned width)
{
    return wanted ? wide_truncate(add_or_subtract(wide_from(0), x, true), width) : *x;
}

static uint64_t half_word(const wide *x, unsigned index)
{
    return x->words[index / 2] >> index % 2 * 32 & UINT32_MAX;
}

wide wide_multiply(const wide *a, const wide *b, unsigned width)
{
    uint32_t halves[2 * TERM_MAX_WORDS] = {0};
    unsigned count = (width + 31) / 32;
    for (unsigned i = 0; i < count; i++) {
        uint64_t factor = half_word(a, i), carry = 0;
        for (unsigned j = 0; factor && i + j < count; j++) {
            carry += factor * half_word(b, j) + halves[i + j];
            halves[i + j] = (uint32_t)carry;
            carry >>= 32;
        }
    }
    wide product;
    for (size_t i = 0; i < TERM_MAX_WORDS; i++)
        product.words[i] = (uint64_t)halves[2 * i + 1] << 32 | halves[2 * i];
    return wide_truncate(product, width);
}

static wide divide(bool wants_remainder, wide rest, const wide *divisor, unsigned width)
{
    unsigned length = wide_length(divisor);
    wide quotient = invert_if(length == 0, wide_from(0), width);
    for (int bit = (int)wide_length(&rest) - (int)length; length && bit >= 0; bit--) {
        wide multiple = wide_shift_left(divisor, (unsigned)bit);
        if (!wide_less(&rest, &multiple)) {
            rest = add_or_subtract(rest, &multiple, true);
            quotient.words[bit / 64] |= UINT64_C(1) << bit % 64;
        }
    }
    return wants_remainder ? rest : quotient;
}

static wide wide_divide_signed(bool wants_remainder, const wide *a, const wide *b, unsigned width)
{
    bool a_negative = wide_bit(a, width - 1), b_negative = wide_bit(b, width - 1);
    wide divisor = wide_negate_if(b_negative, b, width);
    wide result = divide(wants_remainder, wide_negate_if(a_negative, a, width), &divisor, width);
    return wide_negate_if(wants_remainder ? a_negative : a_negative != b_negative, &result, width);
}

static unsigned shift_count(const wide *x)
{
    return wide_length(x) > 16 ? TERM_MAX_BITS : (unsigned)x->words[0];
}

wide wide_apply(term_op op, unsigned width, unsigned first_width, const wide *a, const wide *b)
{
    bool negative = wide_bit(a, first_width - 1);
    switch (op) {
    case OP_ADD:
    case OP_SUB:
        return wide_truncate(add_or_subtract(*a, b, op == OP_SUB), width);
    case OP_MUL:
        return wide_multiply(a, b, width);
    case OP_UDIV:
    case OP_UREM:
        return divide(op == OP_UREM, *a, b, width);
    case OP_SDIV:
    case OP_SREM:
        return wide_divide_signed(op == OP_SREM, a, b, width);
    case OP_SHL:
        return wide_truncate(wide_shift_left(a, shift_count(b)), width);
    case OP_LSHR:
    case OP_EXTRACT:
        return wide_truncate(wide_shift_right(a, shift_count(b)), width);
    case OP_ASHR: {
        wide positive = invert_if(negative, *a, width);
        return invert_if(negative, wide_shift_right(&positive, shift_count(b)), width);
    }
    case OP_EQ:
        return wide_from(memcmp(a, b, sizeof *a) == 0);
    case OP_ULT:
        return wide_from(wide_less(a, b));
    case OP_SLT:
        return wide_from(negative == wide_bit(b, first_width - 1) ? wide_less(a, b) : negative);
    case OP_CONCAT:
        return bitwise(OP_OR, wide_shift_left(a, width - first_width), b);
    case OP_SEXT:
        return invert_if(negative, invert_if(negative, *a, first_width), width);
    case OP_NOT:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
        return wide_truncate(bitwise(op, *a, b), width);
    case OP_ITE:
    case OP_FLOAT:
    case NOT_COMPUTED:
        break;
    }
    return wide_from(0);
}
