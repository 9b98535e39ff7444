/* Joins input bytes into the words that the program reads them as. It is a guess at the program's
 * types: any grouping is correct, and a good one makes a product of two words one product. */
#ifndef SOLVER_BASE_INPUT_WORDS_H
#define SOLVER_BASE_INPUT_WORDS_H

#include "solver/base/cone.h"

enum { MOST_WORD_BYTES = 8 };

/* By variable. A zeroed one has each byte as an unsigned word of its own. */
typedef struct {
    column above, below; /* the next more and less significant byte, plus one */
    column is_signed;    /* for a word's lowest byte */
} input_words;

typedef struct {
    uint32_t variables[MOST_WORD_BYTES]; /* least significant first */
    unsigned bytes;
    bool is_signed;
} input_word_bytes;

void input_words_find(input_words *w, const term_pool *pool, const cone *c);
void input_words_free(heap *h, input_words *w);

/* The word in which a variable lies, and which byte of it that is. */
input_word_bytes input_word_around(const input_words *w, uint32_t variable, unsigned *byte);

#endif
