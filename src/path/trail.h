/* The answers that a path has had. A child follows its trail with no solver call, and checks by the
 * keys that the body asks the same questions. Keys come from the structure of terms, so a trail
 * holds no term. */
#ifndef PATH_TRAIL_H
#define PATH_TRAIL_H

#include "support/chain.h"

typedef struct {
    chain *steps;
    chain_items in_order; /* the steps, while they are being followed */
    size_t followed;
} trail;

void trail_record(heap *h, chain **steps, uint64_t key, uint64_t answer);

/* Starts following from the first step. */
void trail_rewind(heap *h, trail *t);

static inline bool trail_following(const trail *t) { return t->followed < t->in_order.count; }

/* Takes the next answer. Returns false, and takes none, if it was for another question. */
bool trail_follow(trail *t, uint64_t key, uint64_t *answer);

void trail_clear(heap *h, trail *t);

#endif
