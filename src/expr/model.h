/* Values for the variables, and the evaluation of terms under them. */
#ifndef EXPR_MODEL_H
#define EXPR_MODEL_H

#include "expr/term.h"

/* Shared by reference count. Variables past `count` are zero, and NULL is the model of zeros. */
typedef struct {
    uint32_t references, count, capacity;
    uint64_t stamp; /* unique in the pool, and new after a change: it keys remembered values */
    uint8_t bytes[];
} model;

static inline uint8_t model_get(const model *m, uint32_t variable)
{
    return m && variable < m->count ? m->bytes[variable] : 0;
}

static inline model *model_share(model *m)
{
    if (m)
        m->references++;
    return m;
}

void model_release(term_pool *pool, model *m);

/* Changes a variable, in a copy if `*m` is shared. Both return false when memory runs out. */
bool model_set(term_pool *pool, model **m, uint32_t variable, uint8_t value);

/* The same for variables that no term evaluated under `*m` has held, so remembered values stay. */
bool model_extend(term_pool *pool, model **m, uint32_t first, const uint8_t *values, size_t count);

/* Values are remembered for each node while the model stays the same, so evaluating a term that
 * grows costs only its new nodes. Only the chosen side of an OP_ITE is visited. */
uint64_t term_evaluate(term_pool *pool, term t, const model *m); /* the low 64 bits */
void term_evaluate_words(term_pool *pool, term t, const model *m, uint64_t words[TERM_MAX_WORDS]);

#endif
