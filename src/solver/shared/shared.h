/* The cache that runs share through a file or a server. Whatever goes wrong with it becomes a miss
 * and a warning. */
#ifndef SOLVER_SHARED_SHARED_H
#define SOLVER_SHARED_SHARED_H

#include "solver/shared/entry.h"

typedef enum { TROUBLE_ENTRY, TROUBLE_WRITING, TROUBLE_STORE, TROUBLE_COUNT } trouble;

/* A zeroed one is ready. */
typedef struct {
    helper helper;
    uint64_t uri_hash; /* of the option's value that the helper and `troubled` are about */
    bool troubled[TROUBLE_COUNT];
    char *warnings[TROUBLE_COUNT]; /* the last of each kind, or NULL */
    shared_entry missed;           /* from a look-up until shared_record() */
    uint64_t hits, misses, stores, rejected, nanoseconds;
} shared_cache;

/* Whether the options name a store that has not failed in this run. */
bool shared_is_usable(shared_cache *c, const problem *p);

/* A model that it returns is verified. After ANSWER_UNDECIDED, shared_record() must follow. */
answer shared_look_up(shared_cache *c, problem *p);

/* Stores the answer to the query that was missed, unless that is ANSWER_UNDECIDED. */
void shared_record(shared_cache *c, problem *p, answer found);

void shared_visit_statistics(const shared_cache *c, statistic_visitor *visit, void *user);
void shared_visit_warnings(const shared_cache *c, warning_visitor *visit, void *user);

/* Ends the helper, and leaves a zeroed cache. */
void shared_free(heap *h, shared_cache *c);

#endif
