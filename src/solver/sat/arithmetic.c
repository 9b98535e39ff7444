#include "solver/sat/arithmetic.h"

#include <string.h>

typedef wire word[TERM_MAX_BITS + 1];

/* Adds b, or its complement and one if `subtract` is set. Returns the carry. */
static wire ripple(circuit *c, wire *out, const wire *a, const wire *b, unsigned width,
                   bool subtract)
{
    wire carry = subtract;
    for (unsigned i = 0; i < width; i++) {
        wire x = a[i], y = b[i] ^ subtract;
        out[i] = circuit_xor(c, circuit_xor(c, x, y), carry);
        carry = circuit_majority(c, x, y, carry);
    }
    return carry;
}

void word_add(circuit *c, wire *out, const wire *a, const wire *b, unsigned width)
{
    ripple(c, out, a, b, width, false);
}

void word_subtract(circuit *c, wire *out, const wire *a, const wire *b, unsigned width)
{
    ripple(c, out, a, b, width, true);
}

static void negate_if(circuit *c, wire *out, const wire *a, wire condition, unsigned width)
{
    wire lower_one = WIRE_FALSE;
    for (unsigned i = 0; i < width; i++) {
        wire bit = a[i];
        out[i] = circuit_xor(c, bit, circuit_and(c, condition, lower_one));
        lower_one = circuit_or(c, lower_one, bit);
    }
}

static unsigned count_unknown(const wire *a, unsigned width)
{
    unsigned count = 0;
    for (unsigned i = 0; i < width; i++)
        count += !wire_is_constant(a[i]);
    return count;
}

static unsigned significant_bits(const wire *a, unsigned width)
{
    while (width && a[width - 1] == WIRE_FALSE)
        width--;
    return width;
}

void word_multiply(circuit *c, wire *out, const wire *a, const wire *b, unsigned width)
{
    unsigned unknown_a = count_unknown(a, width), unknown_b = count_unknown(b, width);
    if (unknown_a < unknown_b || (unknown_a == unknown_b && memcmp(a, b, width * sizeof *a) < 0)) {
        word_multiply(c, out, b, a, width);
        return;
    }
    word row;
    memset(out, 0, width * sizeof *out);
    for (unsigned shift = 0; shift < width && !c->stopped; shift++) {
        /* A long run of ones is the power of two above it less the one at its foot. */
        unsigned end = shift;
        while (end < width && b[end] == WIRE_TRUE)
            end++;
        if (end - shift > 2) {
            word_add(c, out + end, out + end, a, width - end);
            word_subtract(c, out + shift, out + shift, a, width - shift);
            shift = end - 1;
        } else if (b[shift] != WIRE_FALSE) {
            for (unsigned i = 0; i < width - shift; i++)
                row[i] = circuit_and(c, a[i], b[shift]);
            word_add(c, out + shift, out + shift, row, width - shift);
        }
    }
}

static wire all_zero(circuit *c, const wire *a, unsigned width)
{
    if (width <= 1)
        return width ? wire_not(a[0]) : WIRE_TRUE;
    unsigned half = 1;
    while (2 * half < width)
        half *= 2;
    wire low = all_zero(c, a, half);
    return circuit_and(c, low, all_zero(c, a + half, width - half));
}

/* Long division. The running remainder is below the divisor, so it needs no more bits than that
 * has, which makes division by a small number cheap. */
static void divide(circuit *c, wire *quotient, wire *remainder, const wire *a, const wire *b,
                   unsigned width)
{
    unsigned divisor_bits = significant_bits(b, width), used = 0;
    word rest = {0}, divisor = {0}, reduced, none_from = {0};
    memcpy(divisor, b, width * sizeof *b);
    none_from[width] = WIRE_TRUE;
    for (unsigned i = width; i-- > 0;)
        none_from[i] = circuit_and(c, none_from[i + 1], wire_not(b[i]));

    memset(quotient, 0, width * sizeof *quotient);
    for (unsigned i = significant_bits(a, width); i-- > 0 && !c->stopped;) {
        memmove(rest + 1, rest, used++ * sizeof *rest);
        rest[0] = a[i];
        wire no_borrow = ripple(c, reduced, rest, divisor, used, true);
        quotient[i] = circuit_and(c, no_borrow, none_from[used]);
        if (used > divisor_bits)
            rest[--used] = WIRE_FALSE;
        for (unsigned k = 0; k < used; k++)
            rest[k] = circuit_mux(c, quotient[i], reduced[k], rest[k]);
    }
    for (unsigned i = 0; i < width; i++) {
        quotient[i] = circuit_or(c, none_from[0], quotient[i]);
        remainder[i] = circuit_mux(c, none_from[0], a[i], rest[i]);
    }
}

void word_divide(circuit *c, term_op op, wire *out, const wire *a, const wire *b, unsigned width)
{
    bool is_signed = op == OP_SDIV || op == OP_SREM;
    wire a_negative = is_signed ? a[width - 1] : WIRE_FALSE;
    wire b_negative = is_signed ? b[width - 1] : WIRE_FALSE;
    word a_size = {0}, b_size = {0}, quotient, remainder;
    negate_if(c, a_size, a, a_negative, width);
    negate_if(c, b_size, b, b_negative, width);
    divide(c, quotient, remainder, a_size, b_size, width);
    if (op == OP_UDIV || op == OP_SDIV)
        negate_if(c, out, quotient, circuit_xor(c, a_negative, b_negative), width);
    else
        negate_if(c, out, remainder, a_negative, width);
}

void word_shift(circuit *c, term_op op, wire *out, const wire *a, const wire *b, unsigned width)
{
    wire fill = op == OP_ASHR ? a[width - 1] : WIRE_FALSE;
    word before;
    memcpy(out, a, width * sizeof *a);
    unsigned bit = 0;
    for (unsigned step = 1; step < width; step *= 2, bit++) {
        memcpy(before, out, width * sizeof *out);
        for (unsigned i = 0; i < width; i++) {
            unsigned from = op == OP_SHL ? i - step : i + step;
            out[i] = circuit_mux(c, b[bit], from < width ? before[from] : fill, before[i]);
        }
    }
    wire in_range = all_zero(c, b + bit, width - bit);
    for (unsigned i = 0; i < width; i++)
        out[i] = circuit_mux(c, in_range, out[i], fill);
}

/* The highest bit that differs decides. A borrow chain is half the size, but has no wires that say
 * "these bits are equal", without which proofs of transitivity take far longer. */
wire word_less(circuit *c, bool is_signed, const wire *a, const wire *b, unsigned width)
{
    wire less = WIRE_FALSE;
    for (unsigned i = 0; i < width; i++) {
        bool is_sign = is_signed && i == width - 1;
        less = circuit_mux(c, circuit_xor(c, a[i], b[i]), b[i] ^ is_sign, less);
    }
    return less;
}

void word_bitwise(circuit *c, wire (*combine)(circuit *, wire, wire), wire *out, const wire *a,
                  const wire *b, unsigned width)
{
    for (unsigned i = 0; i < width; i++)
        out[i] = combine(c, a[i], b[i]);
}

wire word_equal(circuit *c, const wire *a, const wire *b, unsigned width)
{
    word differences;
    word_bitwise(c, circuit_xor, differences, a, b, width);
    return all_zero(c, differences, width);
}
