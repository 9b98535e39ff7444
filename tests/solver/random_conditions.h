/* Seeded conditions over a few bytes: arbitrary ones, and the shapes that programs make. */
#ifndef TESTS_SOLVER_RANDOM_CONDITIONS_H
#define TESTS_SOLVER_RANDOM_CONDITIONS_H

#include "solver/rig.h"

typedef struct {
    term_pool *pool;
    uint64_t state;
    unsigned variables; /* at least 2 */
    term recent[8];     /* words that conditions come back to, as programs' do */
} generator;

unsigned pick(generator *g, unsigned count);
uint64_t random_value(generator *g, unsigned width); /* often one at a boundary */
term random_term(generator *g, unsigned width, unsigned depth);

/* Replaces the recent words, all with one width. */
void choose_words(generator *g);
term random_condition(generator *g);

#endif
