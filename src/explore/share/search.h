/* A search over all paths, which may start from a shard or an earlier run, may be shared among
 * workers, and leaves what it did not explore as shards. */
#ifndef EXPLORE_SHARE_SEARCH_H
#define EXPLORE_SHARE_SEARCH_H

#include "explore/run.h"
#include "explore/share/ledger.h"

/* The context owns it, so that a host's longjmp leaks nothing. */
typedef struct search {
    search_hooks hooks;
    heap *heap;
    subspace_list subspaces; /* to explore at the start; from then on, those left unexplored */
    uint64_t explored;
    fingerprint print;
    ledger earlier;
    uint64_t saved_at; /* see frontier.h */
    bool has_saved;
    struct crew *crew;     /* while there are workers */
    struct worker *worker; /* in a worker's process */
} search;

/* Queues a path for each of the subspaces, and empties the list. */
void search_schedule(sx_context *cx, search *s);

#endif
