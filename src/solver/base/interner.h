/* Numbers sequences of words from 0 up, and gives equal sequences the same number. A normal form
 * that is stored here is compared in constant time. A zeroed interner is empty. */
#ifndef SOLVER_BASE_INTERNER_H
#define SOLVER_BASE_INTERNER_H

#include "solver/base/column.h"
#include "support/map.h"

typedef struct {
    numbers words, ends;
    map by_hash;
} interner;

/* Gives 0 when memory runs out. `words` must not point into the interner. */
uint32_t intern(heap *h, interner *in, const uint32_t *words, size_t count);

/* Returns false if the sequence has no number yet. */
bool interner_find(const interner *in, const uint32_t *words, size_t count, uint32_t *number);
void interner_free(heap *h, interner *in);

static inline size_t interner_count(const interner *in) { return in->ends.count; }

static inline size_t interned_start(const interner *in, uint32_t number)
{
    return number ? in->ends.items[number - 1] : 0;
}

static inline size_t interned_length(const interner *in, uint32_t number)
{
    return in->ends.items[number] - interned_start(in, number);
}

/* Valid until the next intern(). */
static inline const uint32_t *interned(const interner *in, uint32_t number)
{
    return in->words.items + interned_start(in, number);
}

#endif
