/* The blocks that abstract paths have run and the edges between them, which show the loops' heads.
 *
 * A backward jump would not: compilers also put a rare side of a branch before its loop, or after
 * the function's end. A head is the target of a back edge in a depth-first search, so that every
 * cycle has one, and a round begins there. The same code under other callers is another block. */
#ifndef NATIVE_LOOPS_FLOW_GRAPH_H
#define NATIVE_LOOPS_FLOW_GRAPH_H

#include "native/executor/executor.h"

typedef struct {
    uint64_t start; /* blocks that end alike are one, from the last of their starts */
    uint32_t first_edge;
    uint32_t site; /* for the user of the graph, or 0 */
    bool is_head;  /* or, until the next search, it has got a new edge and so may be one */
} flow_node;

typedef struct {
    uint32_t to, next;
} flow_edge;

/* Both lists are from 1. */
typedef struct {
    VECTOR(flow_node) nodes;
    VECTOR(flow_edge) edges;
    map node_indexes;
    bool has_new_joins;
} flow_graph;

/* For the start of the executor's block. Returns its node, or 0 when memory runs out. */
uint32_t flow_note_block(flow_graph *g, executor *ex, uint32_t from);

void flow_find_heads(heap *h, flow_graph *g);
void flow_graph_free(heap *h, flow_graph *g);

#endif
