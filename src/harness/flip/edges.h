/* What a context remembers of the edges that seeds have met: which are covered, and when to try the
 * others again. No edge is given up for good, and the memory is bounded. */
#ifndef HARNESS_FLIP_EDGES_H
#define HARNESS_FLIP_EDGES_H

#include "solver/base/query.h"
#include "support/map.h"

/* When `recent` is full it replaces `older`, so that what was not met since is forgotten. A zeroed
 * one with its heap is empty. */
typedef struct {
    heap *heap;
    map recent, older;
} edges;

typedef struct {
    uint32_t wait;                         /* in meetings */
    uint8_t solutions, failures, timeouts; /* the last two in a row */
    uint8_t seeds;                         /* that have taken it; it stops at 255 */
} edge_state;

void edges_forget(edges *e);

edge_state edges_look_up(const edges *e, uint64_t edge);
void edges_cover(edges *e, uint64_t edge);

/* Any other word, under a key that is no edge. It is 0 if it has been forgotten. */
uint64_t edges_recall(const edges *e, uint64_t key);
void edges_remember(edges *e, uint64_t key, uint64_t word);

/* Whether it should be tried now. Each call brings an edge that is waiting nearer to its turn. */
bool edges_is_due(edges *e, uint64_t edge);
void edges_record(edges *e, uint64_t edge, answer outcome);

#endif
