#include "native/loops/flow_graph.h"

#include "support/hash.h"

enum { MOST_CALLERS = 8 };

static uint64_t key_of_block(const executor *ex)
{
    const call_stack *calls = &ex->state.calls;
    uint64_t key =
        hash_join(ex->block->instructions[ex->block->count - 1].address, top_frame(calls)->cfa);
    for (size_t i = calls->frames.count - lesser(calls->frames.count, MOST_CALLERS);
         i < calls->frames.count; i++)
        key = hash_join(key, calls->frames.items[i].return_address);
    return key;
}

/* Returns whether it is new. */
static bool add_edge(heap *h, flow_graph *g, uint32_t from, uint32_t to)
{
    uint32_t *first = &g->nodes.items[from].first_edge;
    for (uint32_t at = *first; at; at = g->edges.items[at].next)
        if (g->edges.items[at].to == to)
            return false;
    if (vector_push(h, &g->edges, (flow_edge){to, *first}))
        *first = (uint32_t)g->edges.count - 1;
    return true;
}

uint32_t flow_note_block(flow_graph *g, executor *ex, uint32_t from)
{
    heap *h = engine_heap(ex->engine);
    if ((!g->nodes.count && !vector_push(h, &g->nodes, (flow_node){0})) ||
        (!g->edges.count && !vector_push(h, &g->edges, (flow_edge){0})))
        return 0;
    uint64_t *index = map_insert(h, &g->node_indexes, key_of_block(ex));
    bool is_known = index && *index;
    if (!is_known && (!index || !vector_push(h, &g->nodes, (flow_node){0})))
        return 0;
    if (!is_known)
        *index = g->nodes.count - 1;
    flow_node *node = &g->nodes.items[*index];
    node->start = greater(node->start, ex->block->address);
    if (add_edge(h, g, from, (uint32_t)*index) && is_known)
        node->is_head = g->has_new_joins = true;
    return (uint32_t)*index;
}

void flow_find_heads(heap *h, flow_graph *g)
{
    enum { UNSEEN, OPEN, CLOSED };
    uint8_t *states = g->has_new_joins ? heap_zeroed(h, g->nodes.count, 1) : NULL;
    if (!states)
        return;
    for (size_t i = 0; i < g->nodes.count; i++)
        g->nodes.items[i].is_head = false;
    VECTOR(flow_edge) open = {0}; /* each node on the way, with its next edge */
    (void)vector_push(h, &open, (flow_edge){0, g->nodes.items[0].first_edge});
    while (open.count) {
        flow_edge *top = &vector_last(&open);
        if (!top->next) {
            states[vector_pop(&open).to] = CLOSED;
            continue;
        }
        flow_edge taken = g->edges.items[top->next];
        top->next = taken.next;
        g->nodes.items[taken.to].is_head |= states[taken.to] == OPEN;
        if (states[taken.to] == UNSEEN) {
            states[taken.to] = OPEN;
            (void)vector_push(h, &open, (flow_edge){taken.to, g->nodes.items[taken.to].first_edge});
        }
    }
    vector_free(h, &open);
    heap_free(h, states);
    g->has_new_joins = false;
}

void flow_graph_free(heap *h, flow_graph *g)
{
    vector_free(h, &g->nodes);
    vector_free(h, &g->edges);
    map_free(h, &g->node_indexes);
}
