#include "native/machine/reconvergence.h"

enum { MOST_NODES = 400, NO_NODE = MOST_NODES };

typedef struct {
    uint64_t address;
    uint16_t next[2];
    bool returns, leaves; /* `leaves`: on to the jump again, or out of sight */
    bool visited;
} node;

typedef struct {
    node nodes[MOST_NODES];
    size_t count;
    uint16_t postorder[MOST_NODES];
    size_t ordered;
} graph;

static uint16_t node_at(graph *g, node *from, uint64_t address)
{
    size_t found = 0;
    while (found < g->count && g->nodes[found].address != address)
        found++;
    if (found == MOST_NODES)
        from->leaves = true;
    else if (found == g->count)
        g->nodes[g->count++] = (node){.address = address, .next = {NO_NODE, NO_NODE}};
    return (uint16_t)found;
}

static void link_node(graph *g, node *n, const instruction *i)
{
    if (i->flow == FLOW_ONWARD || i->flow == FLOW_BRANCH)
        n->next[0] = node_at(g, n, i->address + i->length);
    if (i->flow == FLOW_JUMP || i->flow == FLOW_BRANCH)
        n->next[1] = node_at(g, n, i->immediate);
    n->returns = i->flow == FLOW_RETURN;
}

/* Breadth first, so that a long side does not hide the other. Node 0 is the jump as it is now, and
 * has no address, so that reaching the jump again gives another node. */
static void discover(engine *e, graph *g, const instruction *jump)
{
    g->nodes[g->count++] = (node){.next = {NO_NODE, NO_NODE}};
    link_node(g, &g->nodes[0], jump);
    for (size_t at = 1; at < g->count; at++) {
        node *n = &g->nodes[at];
        instruction decoded;
        n->leaves = n->address == jump->address;
        if (n->leaves)
            continue;
        decode_host_instruction(e, n->address, &decoded);
        link_node(g, n, &decoded);
    }
}

static void order_from(graph *g, uint16_t at)
{
    if (at == NO_NODE || g->nodes[at].visited)
        return;
    g->nodes[at].visited = true;
    order_from(g, g->nodes[at].next[1]);
    order_from(g, g->nodes[at].next[0]);
    g->postorder[g->ordered++] = at;
}

/* In an order like this one, every way passes a node that no edge leaps over. */
static uint64_t first_join(const graph *g, const uint64_t *ranks)
{
    uint64_t farthest = 0;
    bool leaves = false;
    for (size_t left = g->ordered; left > 0; left--) {
        uint16_t at = g->postorder[left - 1];
        const node *n = &g->nodes[at];
        if (at != 0 && farthest <= ranks[at])
            return ranks[at];
        for (size_t side = 0; side < 2; side++)
            if (n->next[side] != NO_NODE)
                farthest = greater(farthest, ranks[n->next[side]]);
        if (n->returns || n->leaves)
            farthest = RANK_RETURNED;
        leaves |= n->leaves;
    }
    return leaves ? RANK_UNKNOWN : RANK_RETURNED;
}

static void survey(engine *e, window *w, const instruction *jump)
{
    graph g = {.count = 0};
    uint64_t ranks[MOST_NODES] = {0};
    discover(e, &g, jump);
    order_from(&g, 0);
    for (size_t i = 0; i < g.ordered; i++) {
        uint16_t at = g.postorder[i];
        ranks[at] = g.ordered - i;
        map_set(engine_heap(e), &w->ranks, g.nodes[at].address, ranks[at]);
    }
    w->join = first_join(&g, ranks);
}

window *window_after(engine *e, const instruction *jump)
{
    heap *h = engine_heap(e);
    reconvergence_cache *cache = &e->windows;
    const uint64_t *known = map_find(&cache->by_address, jump->address);
    if (known)
        return cache->all.items[*known];
    window *w = heap_zeroed(h, 1, sizeof *w);
    if (!w || !vector_push(h, &cache->all, w)) {
        heap_free(h, w);
        return NULL;
    }
    survey(e, w, jump);
    return map_set(h, &cache->by_address, jump->address, cache->all.count - 1) ? w : NULL;
}

void reconvergence_cache_clear(heap *h, reconvergence_cache *cache)
{
    for (size_t i = 0; i < cache->all.count; i++) {
        map_free(h, &cache->all.items[i]->ranks);
        heap_free(h, cache->all.items[i]);
    }
    vector_free(h, &cache->all);
    map_free(h, &cache->by_address);
}
