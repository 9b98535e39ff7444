/* Seeded random terms, each built both with and without rewriting. The choices depend on the seed
 * alone, and lean toward what rules look for: shared operands, masks, extensions, edge values. */
#ifndef TESTS_EXPR_RANDOM_TERMS_H
#define TESTS_EXPR_RANDOM_TERMS_H

#include "expr/model.h"

enum { RANDOM_TERM_COUNT = 24 };

typedef struct {
    term plain, rewritten;
    unsigned width;
} twin;

typedef struct {
    term_pool *pool;
    uint64_t random;
    unsigned variables, widest;
    bool hampered; /* rules run out of fuel midway, and meet operands that were not rewritten */
    unsigned count;
    twin terms[RANDOM_TERM_COUNT];
} random_terms;

/* Fills `terms`, from the fields before `count`. */
void random_terms_build(random_terms *r);

uint64_t random_edgy_word(uint64_t *random, unsigned width);
term random_constant(term_pool *pool, uint64_t *random, unsigned width);

#endif
