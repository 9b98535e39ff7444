/* Hashing and random numbers that are the same on every run and every machine. The keys of stored
 * faults and the order of terms in the shared cache depend on these hashes, so they must stay. */
#ifndef SUPPORT_HASH_H
#define SUPPORT_HASH_H

#include <stdint.h>

#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

/* SplitMix64's output function: a bijection in which every bit affects every other. */
static inline uint64_t hash_word(uint64_t x)
{
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

static inline uint64_t hash_join(uint64_t hash, uint64_t next)
{
    return hash_word((hash + 1) * GOLDEN_RATIO + next);
}

static inline uint64_t hash_string(const char *text)
{
    uint64_t hash = 0;
    for (; *text; text++)
        hash = (hash ^ hash >> 29 ^ (unsigned char)*text) * GOLDEN_RATIO;
    return hash_word(hash);
}

static inline uint64_t random_next(uint64_t *state) { return hash_word(*state += GOLDEN_RATIO); }

#endif
