#include "harness/flip/edges.h"

#include <string.h>

/* A generation of this many edges takes 3 MiB. */
enum { GENERATION_EDGES = 60000 };

/* A solved edge is tried again in case its input was lost or went astray, but ever more rarely, or
 * inputs that are fed back as seeds would breed without end. */
enum { WAIT_WHEN_SOLVED = 64, MOST_SOLUTIONS = 12, MOST_FAILURES = 7, MOST_TIMEOUTS = 8 };

void edges_forget(edges *e)
{
    map_free(e->heap, &e->recent);
    map_free(e->heap, &e->older);
    e->recent = e->older = (map){0};
}

uint64_t edges_recall(const edges *e, uint64_t key)
{
    const uint64_t *word = map_find(&e->recent, key);
    if (!word)
        word = map_find(&e->older, key);
    return word ? *word : 0;
}

void edges_remember(edges *e, uint64_t key, uint64_t word)
{
    if (e->recent.count >= GENERATION_EDGES) {
        map emptied = e->older;
        map_clear(&emptied);
        e->older = e->recent;
        e->recent = emptied;
    }
    map_set(e->heap, &e->recent, key, word);
}

edge_state edges_look_up(const edges *e, uint64_t edge)
{
    uint64_t word = edges_recall(e, edge);
    edge_state state;
    memcpy(&state, &word, sizeof state);
    return state;
}

static void store(edges *e, uint64_t edge, edge_state state)
{
    uint64_t word;
    memcpy(&word, &state, sizeof word);
    edges_remember(e, edge, word);
}

void edges_cover(edges *e, uint64_t edge)
{
    edge_state state = edges_look_up(e, edge);
    state.seeds += state.seeds < UINT8_MAX;
    store(e, edge, state);
}

bool edges_is_due(edges *e, uint64_t edge)
{
    edge_state state = edges_look_up(e, edge);
    bool due = !state.seeds && !state.wait;
    state.wait -= state.wait > 0;
    if (!due)
        store(e, edge, state);
    return due;
}

void edges_record(edges *e, uint64_t edge, answer outcome)
{
    edge_state state = edges_look_up(e, edge);
    if (outcome == ANSWER_POSSIBLE) {
        state.wait = (uint32_t)WAIT_WHEN_SOLVED << 2 * state.solutions;
        state.solutions += state.solutions < MOST_SOLUTIONS;
        state.failures = state.timeouts = 0;
    } else if (outcome == ANSWER_IMPOSSIBLE) {
        state.wait = (1U << state.failures) - 1;
        state.failures += state.failures < MOST_FAILURES - 1;
        state.timeouts = 0;
    } else {
        state.wait = (1U << state.timeouts) - 1;
        state.timeouts += state.timeouts < MOST_TIMEOUTS;
    }
    store(e, edge, state);
}
