#include "exhaustion_loops.h"

#include <stdint.h>

/* In blocks, since a loop that may end at any input is not vectorised. */
#define SEARCH(name, is_counterexample)                                                            \
    bool name(void)                                                                                \
    {                                                                                              \
        uint32_t found = 0;                                                                        \
        for (uint64_t block = 0; block >> 32 == 0 && !found; block += 4096)                        \
            for (uint32_t i = 0; i < 4096; i++)                                                    \
                found |= is_counterexample((uint32_t)block + i);                                   \
        return found;                                                                              \
    }

static uint32_t hash_collides_with_zero(uint32_t x)
{
    uint32_t h = (x ^ x >> 16) * 0x85ebca6b;
    h = (h ^ h >> 13) * 0xc2b2ae35;
    return ((h ^ h >> 16) == 0) & (x != 0);
}

static uint32_t root_is_too_large(uint32_t x)
{
    uint32_t rest = x, root = 0;
#pragma GCC unroll 16
    for (uint32_t bit = 1U << 30; bit; bit >>= 2) {
        uint32_t fits = 0 - (uint32_t)(rest >= root + bit);
        rest -= (root + bit) & fits;
        root = (root >> 1) + (bit & fits);
    }
    return x < root * root;
}

static uint32_t wide_product_mixes_to_one(uint32_t x)
{
    uint64_t product = (uint64_t)x * (x ^ 0x9e3779b9);
    return (product ^ product >> 29) * 0xbf58476d1ce4e5b9 == 0xbf58476d1ce4e5b9;
}

static uint32_t remainder_is_too_large(uint32_t x)
{
    uint32_t divisor = x >> 20 | 1;
    return x % divisor + x % 1000 == divisor + 999;
}

SEARCH(loop_hash, hash_collides_with_zero)
SEARCH(loop_square_root, root_is_too_large)
SEARCH(loop_wide_product, wide_product_mixes_to_one)
SEARCH(loop_division, remainder_is_too_large)
