/* Where the sides of a conditional jump can meet again, from the code that follows it. */
#ifndef NATIVE_MACHINE_RECONVERGENCE_H
#define NATIVE_MACHINE_RECONVERGENCE_H

#include "native/executor/executor.h"

/* Ranks order the instructions so that, loops aside, each comes after all that lead to it. */
enum { RANK_UNKNOWN = 0, RANK_RETURNED = 1 << 20 };

typedef struct window {
    map ranks; /* by address; the jump itself is ranked as where it is next reached */
    /* The first rank that every way must pass before it reaches the jump again; RANK_UNKNOWN if
     * there is none, as for a jump that leaves a loop. */
    uint64_t join;
    uint64_t successes, failures;
} window;

/* Returns NULL when memory runs out. */
window *window_after(engine *e, const instruction *jump);

void reconvergence_cache_clear(heap *h, reconvergence_cache *cache);

#endif
