/* State merging. The sides of a conditional jump wait in a list, and the one that is furthest
 * behind always runs, so that they arrive together where they can. Two at one place become one. */
#include <string.h>

#include "native/executor/snapshot.h"
#include "native/executor/space.h"
#include "native/machine/counting.h"
#include "native/machine/reconvergence.h"
#include "native/machine/run.h"
#include "path/merge.h"

/* What "soon" means. The steps count for nested attempts too. */
enum { MOST_SIDES = 8, MOST_INSTRUCTIONS = 2000, MOST_NESTED = 8, LONG_ATTEMPT = 256 };

/* A jump is given up on after this many more failures than twice its successes. */
enum { PATIENCE = 4 };

typedef struct {
    strand strand;
    engine_state state;
    uint64_t rank;
    unsigned tests; /* the conditional jumps that it has passed in the jump's own function */
} side;

typedef struct open_merge {
    struct open_merge *outer;
    merge_attempt attempt;
    const window *window;
    uint64_t jump;
    size_t depth;
    unsigned nesting;
    uint64_t *instructions_left;
    side start, sides[MOST_SIDES];
    size_t count;
    /* Of the side that is running. */
    term guard;
    unsigned tests;
    uint64_t history, pause_rank;
    bool has_moved, has_split;
} open_merge;

static uint64_t rank_at(const executor *ex, const open_merge *merge, uint64_t address)
{
    if (ex->state.calls.frames.count != merge->depth)
        return ex->state.calls.frames.count < merge->depth ? RANK_RETURNED : RANK_UNKNOWN;
    const uint64_t *rank = map_find(&merge->window->ranks, address);
    return rank ? *rank : RANK_UNKNOWN;
}

static void save_state(executor *ex, side *s)
{
    engine_state_save(engine_heap(ex->engine), &ex->state, &s->state);
    forget_pages(ex);
}

static void restore_state(executor *ex, side *s)
{
    engine_state_restore(engine_heap(ex->engine), &ex->state, &s->state);
    engine_state_release(engine_heap(ex->engine), &s->state);
    forget_pages(ex);
    forget_bounds(ex);
}

/* Puts the running side in the list, at `pc` and for the inputs that meet `condition`. */
static void set_aside(executor *ex, open_merge *merge, term condition, uint64_t pc)
{
    if (merge->count == MOST_SIDES || path_history(executor_path(ex)) != merge->history)
        executor_stop(ex);
    side *s = &merge->sides[merge->count++];
    save_state(ex, s);
    s->state.cpu.pc = pc;
    s->rank = rank_at(ex, merge, pc);
    s->tests = merge->tests;
    s->strand = strand_save(executor_path(ex), merge->guard, condition);
    stop_if_dead(ex);
}

static void split(executor *ex, open_merge *merge, term taken)
{
    set_aside(ex, merge, term_not(ex->machine.pool, taken), ex->state.cpu.pc);
    set_aside(ex, merge, taken, ex->current->immediate);
    count_split(ex);
    merge->has_split = true;
}

static void remove_side(executor *ex, open_merge *merge, size_t index)
{
    strand_release(executor_path(ex), &merge->sides[index].strand);
    engine_state_release(engine_heap(ex->engine), &merge->sides[index].state);
    if (index != --merge->count)
        merge->sides[index] = merge->sides[merge->count];
}

static bool is_pointer(value v) { return v.tag || (is_constant(v) && v.bits >= HOST_END / 4); }

/* Past the join, two sides may be in different rounds of a loop, and merging them would make its
 * counter symbolic. They are taken to be in one round if they have moved no pointer apart, and have
 * either passed as many tests or no different constants. */
static bool are_in_step(const open_merge *merge, const side *a, const side *b)
{
    if (a->rank <= merge->window->join)
        return true;
    bool may_count = false;
    for (size_t i = 0; i < REGISTER_COUNT; i++) {
        value ours = a->state.cpu.registers[i], theirs = b->state.cpu.registers[i];
        if (is_pointer(ours) && is_pointer(theirs) && !same_value(ours, theirs))
            return false;
        may_count |= is_constant(ours) && is_constant(theirs) && ours.bits != theirs.bits;
    }
    return a->tests == b->tests || !may_count;
}

static void join_arrivals(executor *ex, open_merge *merge)
{
    for (size_t later = merge->count; later-- > 1;) {
        for (size_t earlier = 0; earlier < later; earlier++) {
            side *into = &merge->sides[earlier], *other = &merge->sides[later];
            if (into->state.cpu.pc != other->state.cpu.pc || into->rank != other->rank)
                continue;
            state_relation relation = engine_state_compare(&into->state, &other->state);
            if (relation == STATES_APART || !are_in_step(merge, into, other) ||
                !strand_join(executor_path(ex), &merge->attempt, &into->strand, &other->strand))
                executor_stop(ex);
            if (relation != STATES_EQUAL)
                engine_state_join(ex->machine.pool, &into->state, &other->state,
                                  value_of(ex->machine.pool, other->strand.guard));
            remove_side(ex, merge, later);
            break;
        }
    }
}

static void resume(executor *ex, open_merge *merge, size_t index)
{
    side *s = &merge->sides[index];
    merge->guard = s->strand.guard;
    merge->tests = s->tests;
    merge->history = path_history(executor_path(ex));
    merge->has_moved = merge->has_split = false;
    strand_resume(executor_path(ex), &s->strand);
    restore_state(ex, s);
    remove_side(ex, merge, index);
    stop_if_dead(ex);
}

/* A path cannot be set aside in the middle of an attempt. */
static bool keeps_others_waiting(executor *ex, const open_merge *merge)
{
    if (ex->engine->shared->work >= WORK_BEFORE_A_PAUSE)
        count_steps(ex);
    return ex->engine->shared->turn_is_over && !merge->attempt.repeats &&
           MOST_INSTRUCTIONS - *merge->instructions_left > LONG_ATTEMPT;
}

static bool must_pause(executor *ex, const instruction *next)
{
    open_merge *merge = ex->open_merge;
    uint64_t rank = rank_at(ex, merge, next->address);
    bool is_back = rank != RANK_UNKNOWN && next->address == merge->jump;
    if (merge->has_split || (merge->has_moved && (rank >= merge->pause_rank || is_back)))
        return true;
    if (*merge->instructions_left == 0 || keeps_others_waiting(ex, merge))
        executor_stop(ex);
    --*merge->instructions_left;
    merge->has_moved = true;
    merge->tests += rank != RANK_UNKNOWN && next->flow == FLOW_BRANCH;
    return false;
}

static void advance_hindmost(executor *ex, open_merge *merge)
{
    size_t hindmost = 0;
    for (size_t i = 1; i < merge->count; i++)
        if (merge->sides[i].rank < merge->sides[hindmost].rank)
            hindmost = i;
    if (merge->sides[hindmost].rank == RANK_RETURNED ||
        merge->sides[hindmost].state.cpu.pc == merge->jump)
        executor_stop(ex);
    resume(ex, merge, hindmost);
    merge->pause_rank = RANK_RETURNED;
    for (size_t i = 0; i < merge->count; i++)
        merge->pause_rank = lesser(merge->pause_rank, greater(merge->sides[i].rank, 1));
    run_until_paused(ex, must_pause);
    if (!merge->has_split)
        set_aside(ex, merge, TERM_TRUE, ex->state.cpu.pc);
}

/* Whatever would end the path, or leave by longjmp, lands here and ends only the attempt. */
static bool run_sides(executor *ex, open_merge *merge, term taken)
{
    activation own = {.outer = ex->activation, .scratch_count = ex->scratch.count};
    own.nesting = own.outer->nesting + 1;
    ex->activation = &own;
    if (setjmp(ex->stop))
        return false;
    if (setjmp(own.resume))
        return false;
    split(ex, merge, taken);
    for (join_arrivals(ex, merge); merge->count > 1; join_arrivals(ex, merge))
        advance_hindmost(ex, merge);
    resume(ex, merge, 0);
    return true;
}

/* What the instruction loop that called the jump relies on. */
typedef struct {
    activation *activation;
    const block *block;
    const instruction *current;
    size_t scratch_count;
    jmp_buf stop;
} caller_state;

static bool run_attempt(executor *ex, open_merge *merge, term taken)
{
    path *p = executor_path(ex);
    caller_state caller = {
        .activation = ex->activation, .block = ex->block, .current = ex->current};
    caller.scratch_count = ex->scratch.count;
    memcpy(caller.stop, ex->stop, sizeof caller.stop);
    save_state(ex, &merge->start);
    merge->history = path_history(p);
    ex->open_merge = merge;
    counting_mark counted = counting_now(ex);

    bool merged = run_sides(ex, merge, taken);

    while (merge->count > 0)
        remove_side(ex, merge, merge->count - 1);
    if (merged) {
        engine_state_release(engine_heap(ex->engine), &merge->start.state);
        attempt_succeed(p, &merge->attempt);
    } else {
        restore_state(ex, &merge->start);
        attempt_abandon(p, &merge->attempt);
    }
    release_scratch(ex, caller.scratch_count);
    memcpy(ex->stop, caller.stop, sizeof caller.stop);
    ex->open_merge = merge->outer;
    count_attempt(ex, counted, merged);
    ex->activation = caller.activation;
    ex->block = caller.block;
    ex->current = caller.current;
    ex->model = NULL;
    ex->blamed = 0;
    executor_path(ex)->bounds_are_guessed = false;
    ex->needs_tidying = true;
    forget_pages(ex);
    return merged;
}

static bool attempt_merge(executor *ex, term taken)
{
    heap *h = engine_heap(ex->engine);
    open_merge *outer = ex->open_merge;
    window *w = window_after(ex->engine, ex->current);
    open_merge *merge = w ? heap_alloc(h, sizeof *merge) : NULL;
    if (!merge)
        executor_stop(ex);
    uint64_t budget = MOST_INSTRUCTIONS;
    merge->outer = outer;
    merge->window = w;
    merge->jump = ex->current->address;
    merge->depth = ex->state.calls.frames.count;
    merge->nesting = outer ? outer->nesting + 1 : 0;
    merge->instructions_left = outer ? outer->instructions_left : &budget;
    merge->count = merge->tests = 0;
    merge->guard = TERM_TRUE;

    bool worthwhile = merge->nesting < MOST_NESTED && w->failures < PATIENCE + 2 * w->successes;
    bool merged = false;
    if (attempt_begin(executor_path(ex), &merge->attempt, taken, worthwhile)) {
        merged = run_attempt(ex, merge, taken);
        *(merged ? &w->successes : &w->failures) += !merge->attempt.repeats;
    }
    heap_free(h, merge);
    stop_if_dead(ex);
    return merged;
}

bool machine_merge_sides(machine *m, value taken)
{
    executor *ex = executor_of(m);
    if (!path_may_merge(m->path))
        return false;
    unsigned sides = path_sides(prepare_question(ex), taken.symbolic);
    stop_if_dead(ex);
    if (sides == SIDE_TRUE)
        cpu_of(m)->pc = ex->current->immediate;
    if (sides != BOTH_SIDES)
        return sides != 0;

    open_merge *merge = ex->open_merge;
    if (!merge || ex->state.calls.frames.count != merge->depth)
        return attempt_merge(ex, taken.symbolic);
    split(ex, merge, taken.symbolic);
    return true;
}
