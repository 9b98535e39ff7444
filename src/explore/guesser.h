/* Makes inputs with no solver: one byte repeated, short patterns, boundary words and noise. They
 * reach at once the ends of buffers and counters that a search reaches last. */
#ifndef EXPLORE_GUESSER_H
#define EXPLORE_GUESSER_H

#include "explore/trial.h"

typedef struct {
    uint64_t random, count;
    size_t longest; /* that the code has taken */
    /* Bytes that have meant something to the code: the solver chose them. */
    uint8_t alphabet[256];
    bool is_in_alphabet[256];
    unsigned alphabet_size;
} guesser;

void guesser_learn(guesser *g, const model *m);
trial guesser_try(sx_context *cx, guesser *g);

#endif
