/* A conversion from float to IEEE 754's half, on the bits, against its definition in arithmetic. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <symexe/symexe.h>

#include "claims.h"

enum { HALF_INFINITY = 0x7c00, HALF_NAN = 0x7e00, HALF_SIGN = 0x8000 };

/* The slip rounds a tie among the subnormal halves upward, and not to even. */
static uint16_t to_half(float x, bool slip)
{
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    uint32_t sign = bits >> 16 & HALF_SIGN, size = bits & 0x7fffffff, exponent = size >> 23;
    if (exponent >= 127 + 16)
        return sign | (size > 0x7f800000 ? HALF_NAN : HALF_INFINITY);
    if (exponent >= 127 - 14) /* a carry goes on into the exponent */
        return sign | (size - ((127 - 15) << 23) + 0xfff + (size >> 13 & 1)) >> 13;
    if (exponent < 127 - 25)
        return sign;
    uint32_t significand = (size & 0x7fffff) | 0x800000, dropped = 126 - exponent;
    uint32_t odd = slip | (significand >> dropped & 1);
    return sign | (significand + (UINT32_C(1) << (dropped - 1)) - 1 + odd) >> dropped;
}

/* Counts in units of the half's last place, and lets the processor round. */
static uint16_t by_definition(float x)
{
    uint16_t sign = signbit(x) ? HALF_SIGN : 0;
    if (isnan(x))
        return sign | HALF_NAN;
    if (fabsf(x) >= 65520)
        return sign | HALF_INFINITY;
    int exponent = -13;
    if (fabsf(x) >= 0x1p-14F)
        frexpf(x, &exponent);
    return sign | ((exponent + 13) * 1024 + (int)rintf(ldexpf(fabsf(x), 11 - exponent)));
}

void halves_are_rounded_to_the_nearest(void *slip)
{
    float x = sx_any_f32("x");
    if (to_half(x, *(const bool *)slip) != by_definition(x))
        abort();
}
