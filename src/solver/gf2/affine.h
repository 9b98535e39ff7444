/* Writes every bit of a term as an exclusive or of base bits. Those are the bits of the input, and
 * one for each result that is not linear in its operands. Such a result is named by its operation
 * and the normal forms of its operands, so equal names mean equal values, and two terms with the
 * same sums are equal on every input. */
#ifndef SOLVER_GF2_AFFINE_H
#define SOLVER_GF2_AFFINE_H

#include "solver/base/cone.h"
#include "solver/gf2/xor_sum.h"

/* A sequence of sums, least significant first, by its number in `words`. */
typedef uint32_t bit_word;

/* word = factor * base + offset, modulo a power of two of up to 64 bits. */
typedef struct {
    bit_word word, base;
    uint64_t factor, offset;
} multiple;

typedef struct {
    xor_sums sums;
    const term_pool *pool;
    interner words, operations;
    column word_of;    /* by term */
    column results;    /* by operation: the word */
    column first_bits; /* by variable: the number of its lowest base bit, plus one */
    map gates;         /* the base bit for the `and` of two sums */
    VECTOR(multiple) multiples;
    column multiple_of; /* by word: the position, plus one */
} affine_terms;

/* `a` is zeroed. Check `sums.failed` afterwards. */
void affine_translate(affine_terms *a, const term_pool *pool, const cone *c, budget *b,
                      uint64_t most_work);
void affine_free(affine_terms *a);

static inline unsigned word_width(const affine_terms *a, bit_word w)
{
    return (unsigned)interned_length(&a->words, w);
}

static inline xor_sum word_bit(const affine_terms *a, bit_word w, unsigned bit)
{
    return interned(&a->words, w)[bit];
}

static inline xor_sum term_bit(const affine_terms *a, term t, unsigned bit)
{
    return word_bit(a, column_get(&a->word_of, t), bit);
}

#endif
