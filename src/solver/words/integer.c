#include "solver/words/integer.h"

#include <assert.h>
#include <string.h>

#include "expr/operation.h"

static void trim(integer *x)
{
    while (x->length && !x->limbs[x->length - 1])
        x->length--;
    x->negative = x->negative && x->length;
}

integer integer_from_words(const uint64_t *words, unsigned count)
{
    integer x = {.length = 2 * count};
    for (unsigned i = 0; i < x.length; i++)
        x.limbs[i] = (uint32_t)(words[i / 2] >> i % 2 * 32);
    trim(&x);
    return x;
}

integer integer_from(int64_t value)
{
    uint64_t magnitude = negate_if(value < 0, (uint64_t)value, 64);
    integer x = integer_from_words(&magnitude, 1);
    x.negative = value < 0;
    return x;
}

integer power_of_two(unsigned exponent)
{
    integer x = {.length = exponent / 32 + 1};
    assert(x.length <= INTEGER_LIMBS);
    x.limbs[exponent / 32] = UINT32_C(1) << exponent % 32;
    return x;
}

unsigned integer_bits(integer x)
{
    return x.length ? 32 * (x.length - 1) + bit_length(x.limbs[x.length - 1]) : 0;
}

static uint64_t limb(const integer *x, unsigned i) { return i < x->length ? x->limbs[i] : 0; }

uint64_t integer_low_word(integer x)
{
    return negate_if(x.negative, limb(&x, 1) << 32 | limb(&x, 0), 64);
}

static int compare_magnitudes(const integer *a, const integer *b)
{
    for (unsigned i = a->length > b->length ? a->length : b->length; i-- > 0;)
        if (limb(a, i) != limb(b, i))
            return limb(a, i) < limb(b, i) ? -1 : 1;
    return 0;
}

int integer_compare(integer a, integer b)
{
    if (a.negative != b.negative)
        return a.negative ? -1 : 1;
    return a.negative ? compare_magnitudes(&b, &a) : compare_magnitudes(&a, &b);
}

integer integer_add(integer a, integer b)
{
    bool swapped = compare_magnitudes(&a, &b) < 0, subtracts = a.negative != b.negative;
    integer *larger = swapped ? &b : &a;
    const integer *smaller = swapped ? &a : &b;
    uint64_t carry = 0;
    for (unsigned i = 0; i < larger->length; i++) {
        uint64_t change = limb(smaller, i) + carry;
        uint64_t sum = subtracts ? larger->limbs[i] - change : larger->limbs[i] + change;
        larger->limbs[i] = (uint32_t)sum;
        carry = sum >> 32 & 1;
    }
    assert(larger->length < INTEGER_LIMBS);
    larger->limbs[larger->length++] = (uint32_t)carry;
    trim(larger);
    return *larger;
}

integer integer_multiply(integer a, integer b)
{
    integer product = {.length = a.length + b.length, .negative = a.negative != b.negative};
    assert(product.length <= INTEGER_LIMBS);
    for (unsigned i = 0; i < a.length; i++) {
        uint64_t carry = 0;
        for (unsigned j = 0; j < b.length; j++) {
            carry += (uint64_t)a.limbs[i] * b.limbs[j] + product.limbs[i + j];
            product.limbs[i + j] = (uint32_t)carry;
            carry >>= 32;
        }
        product.limbs[i + b.length] = (uint32_t)carry;
    }
    trim(&product);
    return product;
}

/* Divides the magnitude in place, and returns the remainder. */
static uint32_t divide_by_limb(integer *x, uint32_t divisor)
{
    uint64_t rest = 0;
    for (unsigned i = x->length; i-- > 0;) {
        rest = rest << 32 | x->limbs[i];
        x->limbs[i] = (uint32_t)(rest / divisor);
        rest %= divisor;
    }
    trim(x);
    return (uint32_t)rest;
}

/* The 64 bits of the magnitude from `lowest` up. */
static uint64_t bits_from(const integer *x, unsigned lowest)
{
    unsigned i = lowest / 32, shift = lowest % 32;
    uint64_t low = (limb(x, i + 1) << 32 | limb(x, i)) >> shift;
    return shift ? low | limb(x, i + 2) << (64 - shift) : low;
}

/* Of the magnitudes. Each step divides the top 64 bits of the rest by the top 32 of the divisor,
 * rounded up, so it never takes too much and gains about 30 bits. */
static integer divide_magnitudes(integer *rest, integer divisor)
{
    integer quotient = {0};
    rest->negative = divisor.negative = false;
    if (divisor.length == 1) {
        quotient = *rest;
        *rest = integer_from(divide_by_limb(&quotient, divisor.limbs[0]));
        return quotient;
    }
    unsigned dropped = integer_bits(divisor) - 32;
    uint64_t top = bits_from(&divisor, dropped) + 1;
    while (compare_magnitudes(rest, &divisor) >= 0) {
        unsigned bits = integer_bits(*rest), shift = bits > dropped + 64 ? bits - dropped - 64 : 0;
        uint64_t digit = bits_from(rest, dropped + shift) / top;
        digit += !digit;
        integer part = integer_multiply(integer_from_words(&digit, 1), power_of_two(shift));
        quotient = integer_add(quotient, part);
        *rest = integer_subtract(*rest, integer_multiply(part, divisor));
    }
    return quotient;
}

integer integer_floor(integer a, integer divisor)
{
    assert(divisor.length);
    bool negative = a.negative != divisor.negative;
    integer quotient = divide_magnitudes(&a, divisor);
    return negative ? integer_negate(integer_plus(quotient, a.length > 0)) : quotient;
}

integer integer_ceiling(integer a, integer divisor)
{
    return integer_negate(integer_floor(integer_negate(a), divisor));
}

integer integer_modulo(integer a, integer divisor)
{
    return integer_subtract(a, integer_multiply(integer_floor(a, divisor), divisor));
}

integer integer_gcd(integer a, integer b)
{
    while (b.length) {
        integer rest = a;
        divide_magnitudes(&rest, b);
        a = b;
        b = rest;
    }
    a.negative = false;
    return a;
}

void integer_write(integer x, char text[INTEGER_TEXT_BYTES])
{
    char *end = text + INTEGER_TEXT_BYTES, *first = end;
    bool negative = x.negative;
    *--first = '\0';
    do
        *--first = (char)('0' + divide_by_limb(&x, 10));
    while (x.length);
    if (negative)
        *--first = '-';
    memmove(text, first, (size_t)(end - first));
}

bool integer_read(const char *text, integer *x)
{
    bool negative = *text == '-';
    const char *digit = text + negative;
    *x = integer_from(0);
    for (; *digit >= '0' && *digit <= '9' && integer_bits(*x) <= INTEGER_STORED_BITS; digit++)
        *x = integer_plus(integer_multiply(*x, integer_from(10)), *digit - '0');
    x->negative = negative && x->length;
    return !*digit && digit > text + negative && integer_bits(*x) <= INTEGER_STORED_BITS;
}
