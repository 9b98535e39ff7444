#include "native/executor/cycles.h"

#include <string.h>

#include "native/executor/locate.h"

enum { MOST_NODES = 4096, NO_NODE = MOST_NODES, MOST_INLINED = 32 };

/* One instruction that can follow the site's. */
typedef struct {
    uint64_t address;
    uint16_t next[2];
    bool jumps, leads_back;
} node;

typedef struct {
    engine *engine;
    map indexes;
    VECTOR(node) nodes;
    uint64_t function; /* a hash of its name */
} graph;

static uint64_t function_at(engine *e, uint64_t address)
{
    sx_frame frames[MOST_INLINED];
    const char *name = frames[image_frames(e->image, address, frames, MOST_INLINED) - 1].function;
    return name ? hash_string(name) : 0;
}

static uint16_t node_at(graph *g, uint64_t address)
{
    heap *h = engine_heap(g->engine);
    const uint64_t *known = map_find(&g->indexes, address);
    if (known)
        return (uint16_t)*known;
    if (g->nodes.count == MOST_NODES ||
        !vector_push(h, &g->nodes, (node){.address = address, .next = {NO_NODE, NO_NODE}}))
        return NO_NODE;
    map_set(h, &g->indexes, address, g->nodes.count - 1);
    return (uint16_t)(g->nodes.count - 1);
}

/* A tail call leaves the function, as does the way past a call that does not return. */
static void follow(graph *g, size_t index)
{
    instruction i;
    decode_host_instruction(g->engine, g->nodes.items[index].address, &i);
    bool jumps = i.flow == FLOW_JUMP || i.flow == FLOW_BRANCH;
    uint64_t after = i.address + i.length;
    uint16_t next[2] = {NO_NODE, NO_NODE};
    if ((i.flow == FLOW_ONWARD || i.flow == FLOW_BRANCH) &&
        (!instruction_is_call(&i) || function_at(g->engine, after) == g->function))
        next[0] = node_at(g, after);
    if (jumps && function_at(g->engine, i.immediate) == g->function)
        next[1] = node_at(g, i.immediate);
    memcpy(g->nodes.items[index].next, next, sizeof next);
    g->nodes.items[index].jumps = jumps;
}

/* Marks the nodes from which the first can be reached, which are those of its loop. */
static void mark_cycle(graph *g)
{
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = g->nodes.count; i-- > 0;) {
            node *n = &g->nodes.items[i];
            for (size_t side = 0; side < 2 && !n->leads_back; side++)
                if (n->next[side] != NO_NODE &&
                    (n->next[side] == 0 || g->nodes.items[n->next[side]].leads_back))
                    grew = n->leads_back = true;
        }
    }
}

typedef struct {
    sx_frame frames[MOST_INLINED];
    size_t count;
} inlined_calls;

/* Level 0 is the function that the others were inlined into. */
static const sx_frame *at_level(const inlined_calls *calls, size_t level)
{
    return &calls->frames[calls->count - 1 - level];
}

/* The loop is written in the innermost inlined call that holds all of its jumps, and starts at the
 * first line that they have there. */
static sx_frame first_line_of(const graph *g)
{
    inlined_calls best = {.count = 0}, here;
    size_t level = MOST_INLINED;
    for (const node *n = g->nodes.items; n < g->nodes.items + g->nodes.count; n++) {
        if (!n->leads_back || !n->jumps)
            continue;
        here.count = image_frames(g->engine->image, n->address, here.frames, MOST_INLINED);
        if (best.count && !at_level(&here, 0)->line && at_level(&best, 0)->line)
            continue;
        level = lesser(level, here.count - 1);
        for (size_t i = 0; best.count && i < level; i++)
            if (at_level(&here, i)->line != at_level(&best, i)->line)
                level = i;
        const sx_frame *mine = at_level(&here, level),
                       *theirs = best.count ? at_level(&best, level) : NULL;
        if (!theirs || (mine->line ? mine->line < theirs->line || !theirs->line
                                   : !theirs->line && mine->address < theirs->address))
            best = here;
    }
    return best.count ? *at_level(&best, level) : (sx_frame){0};
}

static bool find_loop(engine *e, uint64_t start, uint64_t inside, sx_frame *loop)
{
    graph g = {.engine = e, .function = function_at(e, inside)};
    node_at(&g, start);
    for (size_t i = 0; i < g.nodes.count; i++)
        follow(&g, i);
    mark_cycle(&g);
    bool found = g.nodes.count && g.nodes.items[0].leads_back;
    if (found)
        *loop = first_line_of(&g);
    map_free(engine_heap(e), &g.indexes);
    vector_free(engine_heap(e), &g.nodes);
    return found;
}

bool place_calls(workspace *w, const uint64_t calls[SAMPLED_CALLS], sx_frame *place, sx_frame *loop)
{
    engine *e = w->outside_owner;
    *place = place_of_instruction(e, calls[0] & ~SAMPLED_RETURN);
    for (size_t i = 0; i < SAMPLED_CALLS && calls[i]; i++) {
        uint64_t inside = calls[i] & ~SAMPLED_RETURN;
        if (find_loop(e, inside + (inside != calls[i]), inside, loop))
            return true;
    }
    return false;
}
