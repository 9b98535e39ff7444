/* What a context remembers of the edges that seeds have met: which are covered, and when to try the
 * others again. No edge is given up for good, and the memory is bounded. */
#ifndef HARNESS_FLIP_EDGES_H
#define HARNESS_FLIP_EDGES_H

#include "explore/context.h"

typedef struct edges edges;

/* The context's, made on first need; NULL when memory runs out. */
edges *edges_of(sx_context *cx);

/* Starts the counts of edges_meet() afresh. */
void edges_start_seed(edges *e);

/* Counts a meeting with a site at which the seed goes the way `taken`. Returns which meeting it is,
 * from 1; or 0 for those of a hot loop that are to be passed over. */
uint64_t edges_meet(edges *e, uint64_t site_key, bool taken);

void edges_cover(edges *e, uint64_t edge);

typedef struct {
    bool due;          /* it should be tried now */
    unsigned timeouts; /* how many attempts in a row have run out of time */
} edge_turn;

/* Each call brings an edge that is waiting nearer to its turn. */
edge_turn edges_ask(edges *e, uint64_t edge);
void edges_record(edges *e, uint64_t edge, answer outcome);

#endif
