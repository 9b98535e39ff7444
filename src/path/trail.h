/* The answers that a path has had since its checkpoint. A child follows its trail with no solver
 * call, and checks by the keys that the body asks the same questions. Keys come from the structure
 * of terms, so a trail holds no term. */
#ifndef PATH_TRAIL_H
#define PATH_TRAIL_H

#include <stdint.h>

#include "support/vector.h"

typedef struct step {
    struct step *earlier;
    uint32_t references;
    bool shown; /* the host saw the answer, so a rehearsal must give the same */
    uint64_t key, answer;
} step;

typedef struct {
    step *last;
    VECTOR(const step *) ahead; /* what is still to follow, next at the end */
} trail;

/* Returns false when memory runs out. */
bool trail_record(heap *h, step **last, uint64_t key, uint64_t answer, bool shown);

step *steps_share(step *last);
void steps_release(heap *h, step *last);

/* Starts following from the first step; with `shown_only`, just the answers that the host saw. */
bool trail_rewind(heap *h, trail *t, bool shown_only);
void trail_free(heap *h, trail *t);

static inline bool trail_following(const trail *t) { return t->ahead.count > 0; }

#endif
