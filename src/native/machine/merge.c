/* State merging. The sides of a conditional jump wait in a list, and the one that is furthest
 * behind always runs, so that they arrive together where they can. Two at one place become one. */
#include <string.h>

#include "native/machine/counting.h"
#include "native/machine/run.h"
#include "native/machine/snapshot.h"
#include "native/machine/space.h"
#include "native/semantics/flags.h"
#include "path/merge.h"

/* What "soon" means. The steps count for nested attempts too. */
enum { MOST_SIDES = 8, MOST_INSTRUCTIONS = 2000, MOST_NESTED = 8 };

/* A jump is given up on after this many more failures than twice its successes. */
enum { PATIENCE = 4 };

typedef struct {
    strand strand;
    cpu cpu;
    resumable_state state;
    chain *calls;
    uint64_t rank;
    unsigned tests; /* the conditional jumps that it has passed in the jump's own function */
} side;

typedef struct confluence {
    struct confluence *outer;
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
} confluence;

static uint64_t rank_at(const thread *t, const confluence *c, uint64_t address)
{
    if (t->calls.frames.count != c->depth)
        return t->calls.frames.count < c->depth ? RANK_RETURNED : RANK_UNKNOWN;
    const uint64_t *rank = map_find(&c->window->ranks, address);
    return rank ? *rank : RANK_UNKNOWN;
}

static void save_thread(thread *t, side *s)
{
    s->cpu = t->machine.cpu;
    s->state = t->state;
    s->calls = call_stack_share(engine_heap(t->engine), &t->calls);
    forget_pages(t);
}

static void restore_thread(thread *t, side *s)
{
    t->machine.cpu = s->cpu;
    t->state = s->state;
    if (s->calls)
        call_stack_restore(engine_heap(t->engine), &t->calls, s->calls);
    chain_release(engine_heap(t->engine), s->calls);
    s->calls = NULL;
    forget_pages(t);
    forget_bounds(t);
}

/* Puts the running side in the list, at `rip` and for the inputs that meet `condition`. */
static void set_aside(thread *t, confluence *c, term condition, uint64_t rip)
{
    if (c->count == MOST_SIDES || path_history(thread_path(t)) != c->history)
        thread_stop(t);
    side *s = &c->sides[c->count++];
    save_thread(t, s);
    s->cpu.rip = rip;
    s->rank = rank_at(t, c, rip);
    s->tests = c->tests;
    s->strand = strand_save(thread_path(t), c->guard, condition);
    stop_if_dead(t);
}

static void split(thread *t, confluence *c, term taken)
{
    set_aside(t, c, term_not(t->machine.pool, taken), t->machine.cpu.rip);
    set_aside(t, c, taken, t->current->immediate);
    count_split(t);
    c->has_split = true;
}

static void remove_side(thread *t, confluence *c, size_t index)
{
    strand_release(thread_path(t), &c->sides[index].strand);
    chain_release(engine_heap(t->engine), c->sides[index].calls);
    if (index != --c->count)
        c->sides[index] = c->sides[c->count];
}

static bool same_value(value a, value b)
{
    return a.symbolic == b.symbolic && a.tag == b.tag && (a.symbolic || a.bits == b.bits);
}

static void join_value(term_pool *pool, value chooses_other, value *into, value other)
{
    if (!same_value(*into, other))
        *into = value_ite(pool, 64, chooses_other, other, *into);
}

static bool same_control_state(const cpu *a, const cpu *b)
{
    return a->registers[RSP].bits == b->registers[RSP].bits && a->backwards == b->backwards &&
           a->mxcsr == b->mxcsr && !a->x87.occupied && !b->x87.occupied &&
           a->x87.control == b->x87.control && a->x87.status == b->x87.status &&
           a->x87.top == b->x87.top;
}

static void join_registers(machine *m, term guard, cpu *into, const cpu *other)
{
    value chooses_other = value_of(m->pool, guard);
    for (size_t i = 0; i < REGISTER_COUNT; i++) {
        join_value(m->pool, chooses_other, &into->registers[i], other->registers[i]);
        join_value(m->pool, chooses_other, &into->vectors[i][0], other->vectors[i][0]);
        join_value(m->pool, chooses_other, &into->vectors[i][1], other->vectors[i][1]);
    }
    m->cpu.flags = into->flags;
    flags_restore_if(m, chooses_other, &other->flags);
    into->flags = m->cpu.flags;
}

/* The seams bound the objects of a frame, and cannot depend on the input. */
static bool same_seams(const resumable_state *a, const resumable_state *b)
{
    return memcmp(a->seams, b->seams, sizeof a->seams) == 0 && a->probed_frame == b->probed_frame;
}

static void join_state(resumable_state *into, const resumable_state *other)
{
    into->ran_replacement |= other->ran_replacement;
    into->stack_unused = lesser(into->stack_unused, other->stack_unused);
    into->stack_layered = interval_hull(into->stack_layered, other->stack_layered);
    for (size_t i = 0; i < WALK_ENTRIES; i++)
        if (!into->walks[i].tag)
            into->walks[i] = other->walks[i];
}

static bool is_pointer(value v) { return v.tag || (is_constant(v) && v.bits >= HOST_END / 4); }

/* Past the join, two sides may be in different rounds of a loop, and merging them would make its
 * counter symbolic. They are taken for copies of one loop's end only if they have passed as many
 * tests, and have moved no pointer apart. */
static bool are_in_step(const confluence *c, const side *a, const side *b)
{
    if (a->rank <= c->window->join)
        return true;
    for (size_t i = 0; i < REGISTER_COUNT; i++) {
        value ours = a->cpu.registers[i], theirs = b->cpu.registers[i];
        if (is_pointer(ours) && is_pointer(theirs) && !same_value(ours, theirs))
            return false;
    }
    return a->tests == b->tests;
}

static void join_arrivals(thread *t, confluence *c)
{
    for (size_t later = c->count; later-- > 1;) {
        for (size_t earlier = 0; earlier < later; earlier++) {
            side *into = &c->sides[earlier], *other = &c->sides[later];
            if (into->cpu.rip != other->cpu.rip || into->rank != other->rank)
                continue;
            if (!are_in_step(c, into, other) || into->calls->count != other->calls->count ||
                !same_control_state(&into->cpu, &other->cpu) ||
                !same_seams(&into->state, &other->state) ||
                !strand_join(thread_path(t), &c->attempt, &into->strand, &other->strand))
                thread_stop(t);
            join_registers(&t->machine, other->strand.guard, &into->cpu, &other->cpu);
            join_state(&into->state, &other->state);
            remove_side(t, c, later);
            break;
        }
    }
}

static void resume(thread *t, confluence *c, size_t index)
{
    side *s = &c->sides[index];
    c->guard = s->strand.guard;
    c->tests = s->tests;
    c->history = path_history(thread_path(t));
    c->has_moved = c->has_split = false;
    strand_resume(thread_path(t), &s->strand);
    restore_thread(t, s);
    remove_side(t, c, index);
    stop_if_dead(t);
}

static bool must_pause(thread *t, const instruction *next)
{
    confluence *c = t->confluence;
    uint64_t rank = rank_at(t, c, next->address);
    bool is_back = rank != RANK_UNKNOWN && next->address == c->jump;
    if (c->has_split || (c->has_moved && (rank >= c->pause_rank || is_back)))
        return true;
    if (*c->instructions_left == 0)
        thread_stop(t);
    --*c->instructions_left;
    c->has_moved = true;
    c->tests += rank != RANK_UNKNOWN && next->flow == FLOW_BRANCH;
    return false;
}

static void advance_hindmost(thread *t, confluence *c)
{
    size_t hindmost = 0;
    for (size_t i = 1; i < c->count; i++)
        if (c->sides[i].rank < c->sides[hindmost].rank)
            hindmost = i;
    if (c->sides[hindmost].rank == RANK_RETURNED || c->sides[hindmost].cpu.rip == c->jump)
        thread_stop(t);
    resume(t, c, hindmost);
    c->pause_rank = RANK_RETURNED;
    for (size_t i = 0; i < c->count; i++)
        c->pause_rank = lesser(c->pause_rank, greater(c->sides[i].rank, 1));
    run_until_paused(t, must_pause);
    if (!c->has_split)
        set_aside(t, c, TERM_TRUE, t->machine.cpu.rip);
}

/* Whatever would end the path, or leave by longjmp, lands here and ends only the attempt. */
static bool run_sides(thread *t, confluence *c, term taken)
{
    activation own = {.outer = t->activation, .scratch_count = t->scratch.count};
    own.nesting = own.outer->nesting + 1;
    t->activation = &own;
    if (setjmp(t->stop))
        return false;
    if (setjmp(own.resume))
        return false;
    split(t, c, taken);
    for (join_arrivals(t, c); c->count > 1; join_arrivals(t, c))
        advance_hindmost(t, c);
    resume(t, c, 0);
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

static bool merge(thread *t, confluence *c, term taken)
{
    path *p = thread_path(t);
    caller_state caller = {.activation = t->activation, .block = t->block, .current = t->current};
    caller.scratch_count = t->scratch.count;
    memcpy(caller.stop, t->stop, sizeof caller.stop);
    save_thread(t, &c->start);
    c->history = path_history(p);
    t->confluence = c;
    counting_mark counted = counting_now(t);

    bool merged = run_sides(t, c, taken);

    while (c->count > 0)
        remove_side(t, c, c->count - 1);
    if (merged) {
        chain_release(engine_heap(t->engine), c->start.calls);
        attempt_succeed(p, &c->attempt);
    } else {
        restore_thread(t, &c->start);
        attempt_abandon(p, &c->attempt);
    }
    release_scratch(t, caller.scratch_count);
    memcpy(t->stop, caller.stop, sizeof caller.stop);
    t->confluence = c->outer;
    count_attempt(t, counted, merged);
    t->activation = caller.activation;
    t->block = caller.block;
    t->current = caller.current;
    t->model = NULL;
    t->blamed = 0;
    thread_path(t)->needs_symbols = false;
    t->needs_tidying = true;
    forget_pages(t);
    return merged;
}

static bool attempt_merge(thread *t, term taken)
{
    heap *h = engine_heap(t->engine);
    confluence *outer = t->confluence;
    window *w = window_after(t->engine, t->current);
    confluence *c = w ? heap_alloc(h, sizeof *c) : NULL;
    if (!c)
        thread_stop(t);
    uint64_t budget = MOST_INSTRUCTIONS;
    c->outer = outer;
    c->window = w;
    c->jump = t->current->address;
    c->depth = t->calls.frames.count;
    c->nesting = outer ? outer->nesting + 1 : 0;
    c->instructions_left = outer ? outer->instructions_left : &budget;
    c->count = c->tests = 0;
    c->guard = TERM_TRUE;

    bool worthwhile = c->nesting < MOST_NESTED && w->failures < PATIENCE + 2 * w->successes;
    bool merged = false;
    if (attempt_begin(thread_path(t), &c->attempt, taken, worthwhile)) {
        merged = merge(t, c, taken);
        *(merged ? &w->successes : &w->failures) += !c->attempt.repeats;
    }
    heap_free(h, c);
    stop_if_dead(t);
    return merged;
}

bool machine_merge_sides(machine *m, value taken)
{
    thread *t = thread_of(m);
    if (!path_may_merge(m->path))
        return false;
    unsigned sides = path_sides(prepare_question(t), taken.symbolic);
    stop_if_dead(t);
    if (sides == SIDE_TRUE)
        m->cpu.rip = t->current->immediate;
    if (sides != BOTH_SIDES)
        return sides != 0;

    confluence *c = t->confluence;
    if (!c || t->calls.frames.count != c->depth)
        return attempt_merge(t, taken.symbolic);
    split(t, c, taken.symbolic);
    return true;
}
