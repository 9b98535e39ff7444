#include "harness/flip_edges.h"

#include <string.h>

/* A generation of this many edges takes 3 MiB. */
enum { GENERATION_EDGES = 60000 };

/* All the first rounds of a loop are tried, and then only powers of two. A round in which the seed
 * first goes the other way is where a comparison stopped, so that is tried for longer. */
enum { EARLY_ROUNDS = 16, LAST_TURNING_ROUND = 256 };

/* Waits are counted in meetings. A solved edge is tried again in case its input was lost or went
 * astray, but ever more rarely, or inputs that are fed back as seeds would breed without end. */
enum { WAIT_WHEN_SOLVED = 64, MOST_SOLUTIONS = 12, FAILURES_PER_WAIT = 4, MOST_TIMEOUTS = 8 };

typedef struct {
    uint32_t wait;
    uint8_t solutions, failures, timeouts;
    bool covered;
} edge_state;

struct edges {
    extension extension;
    heap *heap;
    /* When `recent` is full it replaces `older`, so that what was not met since is forgotten. */
    map recent, older;
    map meetings; /* of the current seed: the count, then a bit for each way taken */
};

static void forget(extension *self)
{
    edges *e = (edges *)self;
    map_free(e->heap, &e->recent);
    map_free(e->heap, &e->older);
    map_free(e->heap, &e->meetings);
    e->recent = e->older = e->meetings = (map){0};
}

static void free_edges(extension *self)
{
    forget(self);
    heap_free(((edges *)self)->heap, self);
}

edges *edges_of(sx_context *cx)
{
    extension **slot = &cx->extensions[EXTENSION_EDGES];
    edges fresh = {.extension = {forget, free_edges}, .heap = &cx->shared.heap};
    if (!*slot)
        *slot = heap_copy(fresh.heap, &fresh, sizeof fresh);
    return (edges *)*slot;
}

void edges_start_seed(edges *e) { map_clear(&e->meetings); }

uint64_t edges_meet(edges *e, uint64_t site_key, bool taken)
{
    uint64_t *met = map_insert(e->heap, &e->meetings, site_key), way = UINT64_C(1) << taken;
    if (!met)
        return 0;
    bool turns = !(*met & way);
    *met = (*met + 4) | way;
    uint64_t round = *met / 4;
    bool wanted =
        round <= EARLY_ROUNDS || !(round & (round - 1)) || (turns && round <= LAST_TURNING_ROUND);
    return wanted ? round : 0;
}

static edge_state load(const edges *e, uint64_t edge)
{
    const uint64_t *word = map_find(&e->recent, edge);
    if (!word)
        word = map_find(&e->older, edge);
    edge_state state = {0};
    if (word)
        memcpy(&state, word, sizeof state);
    return state;
}

static void store(edges *e, uint64_t edge, edge_state state)
{
    if (e->recent.count >= GENERATION_EDGES) {
        map emptied = e->older;
        map_clear(&emptied);
        e->older = e->recent;
        e->recent = emptied;
    }
    uint64_t *word = map_insert(e->heap, &e->recent, edge);
    if (word)
        memcpy(word, &state, sizeof state);
}

void edges_cover(edges *e, uint64_t edge) { store(e, edge, (edge_state){.covered = true}); }

edge_turn edges_ask(edges *e, uint64_t edge)
{
    edge_state state = load(e, edge);
    edge_turn turn = {!state.covered && !state.wait, state.timeouts};
    state.wait -= state.wait > 0;
    if (!turn.due)
        store(e, edge, state);
    return turn;
}

void edges_record(edges *e, uint64_t edge, answer outcome)
{
    edge_state state = load(e, edge);
    if (outcome == ANSWER_POSSIBLE) {
        state.wait = (uint32_t)WAIT_WHEN_SOLVED << 2 * state.solutions;
        state.solutions += state.solutions < MOST_SOLUTIONS;
        state.failures = state.timeouts = 0;
    } else if (outcome == ANSWER_IMPOSSIBLE) {
        state.failures += state.failures < UINT8_MAX;
        state.wait = state.failures / FAILURES_PER_WAIT;
        state.timeouts = 0;
    } else {
        state.wait = (1U << state.timeouts) - 1;
        state.timeouts += state.timeouts < MOST_TIMEOUTS;
    }
    store(e, edge, state);
}
