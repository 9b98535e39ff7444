/* Remembers the answers that took a search, by their goal. A refutation is kept as the conjuncts it
 * used, so it serves every path that has them; a model is tried wherever its goal comes again. */
#ifndef SOLVER_STAGES_CACHE_H
#define SOLVER_STAGES_CACHE_H

#include "solver/problem/problem.h"

/* Of fixed size, from the first answer on. A zeroed one is empty. */
typedef struct {
    struct cache_entry **entries;
} cache;

answer cache_check(cache *c, problem *p);
void cache_store(cache *c, problem *p, answer found);
void cache_free(heap *h, cache *c);

#endif
