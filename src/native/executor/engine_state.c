#include "native/executor/engine_state.h"

#include <string.h>

/* Code reads a little above its arguments, as a variadic function does. */
enum { STACK_HEADROOM = 256 };

bool engine_state_reset(heap *h, engine_state *running)
{
    call_stack calls = running->calls;
    call_stack_empty(h, &calls);
    calls.generation = 0;
    *running = (engine_state){.calls = calls,
                              .stack_unused = STACK_BYTES,
                              .lowest_marked = STACK_TOP,
                              .stack_layered = NO_OFFSET};
    cpu_init(&running->cpu);
    running->cpu.registers[STACK_POINTER] = constant(STACK_TOP - STACK_HEADROOM);
    return push_frame(h, &running->calls, STACK_TOP, 0);
}

void engine_state_save(heap *h, engine_state *running, engine_state *saved)
{
    *saved = *running;
    saved->calls = (call_stack){.shared = call_stack_share(h, &running->calls),
                                .generation = running->calls.generation};
}

bool engine_state_restore(heap *h, engine_state *running, const engine_state *saved)
{
    call_stack calls = running->calls;
    *running = *saved;
    running->calls = calls;
    running->calls.generation = saved->calls.generation;
    return saved->calls.shared && call_stack_restore(h, &running->calls, saved->calls.shared);
}

void engine_state_release(heap *h, engine_state *state)
{
    call_stack_empty(h, &state->calls);
    vector_free(h, &state->calls.frames);
}

void engine_state_mark(const engine_state *state, term_pool *pool)
{
    cpu_mark(&state->cpu, pool);
    for (size_t i = 0; i < WALK_ENTRIES; i++)
        if (state->walks[i].tag)
            term_mark(pool, state->walks[i].tag);
    value_mark(pool, state->growth.rounded_size);
    for (size_t i = 0; i < MOST_STARTS; i++)
        if (state->starts[i])
            term_mark(pool, state->starts[i]);
}

/* An entry holds one walk, and dropping either side's would lose a bound. */
static bool walks_agree(const engine_state *a, const engine_state *b)
{
    for (size_t i = 0; i < WALK_ENTRIES; i++)
        if (a->walks[i].tag && b->walks[i].tag &&
            (a->walks[i].tag != b->walks[i].tag || a->walks[i].key != b->walks[i].key))
            return false;
    return true;
}

/* The frames and their seams bound objects, and so cannot depend on the input. */
static bool can_join(const engine_state *a, const engine_state *b)
{
    return same_shared_frames(a->calls.shared, b->calls.shared) && a->host == b->host &&
           a->written_map == b->written_map && a->statics == b->statics && a->stack == b->stack &&
           memcmp(a->seams, b->seams, sizeof a->seams) == 0 && a->probed_frame == b->probed_frame &&
           a->growth.instruction == b->growth.instruction &&
           a->growth.top_before == b->growth.top_before &&
           a->growth.tagging_left == b->growth.tagging_left && a->result_bits == b->result_bits &&
           memcmp(&a->watch, &b->watch, sizeof a->watch) == 0 && walks_agree(a, b);
}

state_relation engine_state_compare(const engine_state *a, const engine_state *b)
{
    state_relation registers = can_join(a, b) ? cpu_compare(&a->cpu, &b->cpu) : STATES_APART;
    if (registers != STATES_EQUAL)
        return registers;
    bool equal =
        a->ran_replacement == b->ran_replacement && a->calls.generation == b->calls.generation &&
        same_value(a->growth.rounded_size, b->growth.rounded_size) &&
        memcmp(a->starts, b->starts, sizeof a->starts) == 0 &&
        memcmp(a->walks, b->walks, sizeof a->walks) == 0 && a->stack_unused == b->stack_unused &&
        a->lowest_marked == b->lowest_marked && intervals_equal(a->stack_layered, b->stack_layered);
    return equal ? STATES_EQUAL : STATES_JOINABLE;
}

size_t engine_state_find_start(const engine_state *state, term tag)
{
    size_t at = 0;
    while (at < MOST_STARTS && state->starts[at] && state->starts[at] != tag)
        at++;
    return at;
}

void engine_state_add_start(engine_state *state, term tag)
{
    size_t at = engine_state_find_start(state, tag);
    if (at < MOST_STARTS)
        state->starts[at] = tag;
}

void engine_state_join(term_pool *pool, engine_state *into, const engine_state *other,
                       value condition)
{
    cpu_join(pool, &into->cpu, &other->cpu, condition);
    into->calls.generation = greater(into->calls.generation, other->calls.generation);
    if (!same_value(into->growth.rounded_size, other->growth.rounded_size))
        into->growth.rounded_size = constant(0); /* a block is made with no branch on the way */
    for (size_t i = 0; i < MOST_STARTS && other->starts[i]; i++)
        engine_state_add_start(into, other->starts[i]);
    into->ran_replacement |= other->ran_replacement;
    for (size_t i = 0; i < WALK_ENTRIES; i++)
        if (!into->walks[i].tag)
            into->walks[i] = other->walks[i];
    into->stack_unused = lesser(into->stack_unused, other->stack_unused);
    into->lowest_marked = lesser(into->lowest_marked, other->lowest_marked);
    into->stack_layered = interval_hull(into->stack_layered, other->stack_layered);
}
