/* Unsigned numbers of two words: a float's bits, or the product of two significands. C11 has no
 * such type, and a `wide` is several times slower. */
#ifndef EXPR_PAIR_H
#define EXPR_PAIR_H

#include "expr/operation.h"

typedef struct {
    uint64_t low, high;
} word_pair;

static inline word_pair pair_from(uint64_t low) { return (word_pair){low, 0}; }
static inline bool pair_is_zero(word_pair x) { return !(x.low | x.high); }
static inline word_pair pair_or(word_pair a, word_pair b)
{
    return (word_pair){a.low | b.low, a.high | b.high};
}

static inline unsigned pair_length(word_pair x)
{
    return x.high ? 64 + bit_length(x.high) : bit_length(x.low);
}

static inline bool pair_less(word_pair a, word_pair b)
{
    return a.high != b.high ? a.high < b.high : a.low < b.low;
}

static inline word_pair pair_add(word_pair a, word_pair b)
{
    return (word_pair){a.low + b.low, a.high + b.high + (a.low + b.low < a.low)};
}

static inline word_pair pair_subtract(word_pair a, word_pair b)
{
    return (word_pair){a.low - b.low, a.high - b.high - (a.low < b.low)};
}

/* Both take any count. */
static inline word_pair pair_left(word_pair x, unsigned count)
{
    if (count >= 64)
        return (word_pair){0, count < 128 ? x.low << (count - 64) : 0};
    return (word_pair){x.low << count, x.high << count | x.low >> 1 >> (63 - count)};
}

static inline word_pair pair_right(word_pair x, unsigned count)
{
    if (count >= 64)
        return pair_from(count < 128 ? x.high >> (count - 64) : 0);
    return (word_pair){x.low >> count | x.high << 1 << (63 - count), x.high >> count};
}

static inline word_pair pair_product(uint64_t a, uint64_t b)
{
    uint64_t a_low = a & UINT32_MAX, a_high = a >> 32, b_low = b & UINT32_MAX, b_high = b >> 32;
    uint64_t middle = a_high * b_low + (a_low * b_low >> 32);
    uint64_t other = a_low * b_high + (middle & UINT32_MAX);
    return (word_pair){a * b, a_high * b_high + (middle >> 32) + (other >> 32)};
}

#endif
