/* Unsigned numbers of two words: a float's bits, or the product of two significands. C11 has no
 * such type, and a `wide` is several times slower. */
#ifndef EXPR_PAIR_H
#define EXPR_PAIR_H

#include "expr/operation.h"

typedef struct {
    uint64_t low, high;
} pair;

static inline pair pair_from(uint64_t low) { return (pair){low, 0}; }
static inline bool pair_is_zero(pair x) { return !(x.low | x.high); }
static inline pair pair_or(pair a, pair b) { return (pair){a.low | b.low, a.high | b.high}; }

static inline unsigned pair_length(pair x)
{
    return x.high ? 64 + bit_length(x.high) : bit_length(x.low);
}

static inline bool pair_less(pair a, pair b)
{
    return a.high != b.high ? a.high < b.high : a.low < b.low;
}

static inline pair pair_add(pair a, pair b)
{
    return (pair){a.low + b.low, a.high + b.high + (a.low + b.low < a.low)};
}

static inline pair pair_subtract(pair a, pair b)
{
    return (pair){a.low - b.low, a.high - b.high - (a.low < b.low)};
}

/* Both take any count. */
static inline pair pair_left(pair x, unsigned count)
{
    if (count >= 64)
        return (pair){0, count < 128 ? x.low << (count - 64) : 0};
    return (pair){x.low << count, x.high << count | x.low >> 1 >> (63 - count)};
}

static inline pair pair_right(pair x, unsigned count)
{
    if (count >= 64)
        return pair_from(count < 128 ? x.high >> (count - 64) : 0);
    return (pair){x.low >> count | x.high << 1 << (63 - count), x.high >> count};
}

static inline pair pair_product(uint64_t a, uint64_t b)
{
    uint64_t a_low = a & UINT32_MAX, a_high = a >> 32, b_low = b & UINT32_MAX, b_high = b >> 32;
    uint64_t middle = a_high * b_low + (a_low * b_low >> 32);
    uint64_t other = a_low * b_high + (middle & UINT32_MAX);
    return (pair){a * b, a_high * b_high + (middle >> 32) + (other >> 32)};
}

#endif
