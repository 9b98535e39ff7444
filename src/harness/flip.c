#include "harness/flip.h"

#include <string.h>

#include "harness/child.h"
#include "harness/flip_edges.h"
#include "path/question.h"
#include "path/seed.h"
#include "path/test_case.h"
#include "path/witness.h"
#include "support/clock.h"
#include "support/hash.h"

/* An edge that has run out of time gets twice as long at its next turn, so many times over. */
enum { MOST_TIMEOUT_DOUBLINGS = 3 };

enum { MOST_OTHER_VALUES = 256 };

/* An offset that ranges wider than this is pinned: a read there would choose among all the bytes.
 * Tables of constants are cheap, and hold what parsers decide by. */
enum { WIDEST_INPUT_SPAN = 16, WIDEST_SPAN = 4096 };

typedef enum { SITE_BRANCH, SITE_VALUE, SITE_CHECK } site_kind;

typedef struct {
    guide guide;
    path *path;
    edges *edges;
    uint64_t code;
    uint64_t inputs, skipped, postponed;
} flipper;

static sx_input *input_of_data(heap *h, const uint8_t *bytes, size_t size)
{
    sx_input *input = input_new(&(input_part){TARGET_INPUT, SX_VOID, bytes, size}, 1);
    if (input)
        input_set_loose(input);
    h->exhausted |= !input;
    return input;
}

sx_input *flip_seed(sx_context *cx, const char *call, const uint8_t *bytes, size_t size)
{
    if (!bytes && size) {
        context_fail(cx, call, SX_ERROR_ARGUMENT, "the seed is null");
        return NULL;
    }
    sx_input *input = input_of_data(&cx->shared.heap, bytes, size);
    context_out_of_memory(cx, call);
    return input;
}

/* A test case also holds the values of the outside world, which a fuzzer cannot set. */
static sx_input *data_of(flipper *f, const sx_input *test_case)
{
    size_t size;
    const uint8_t *bytes = sx_input_find(test_case, TARGET_INPUT, &size);
    return input_of_data(&f->path->shared->heap, bytes, size);
}

/* The callback may leave by longjmp, so the caller holds nothing else. */
static void deliver_data(flipper *f, sx_input *data)
{
    f->inputs += data != NULL;
    if (data)
        f->path->shared->driver->flipped(f->path, data);
}

static bool has_seeds_data(const path *p, const sx_input *test_case)
{
    size_t size, seed_size;
    const uint8_t *bytes = sx_input_find(test_case, TARGET_INPUT, &size);
    const uint8_t *seed_bytes = sx_input_bytes(p->seed->input, &seed_size);
    return size == seed_size && (!size || memcmp(bytes, seed_bytes, size) == 0);
}

/* Names the edges of this meeting with the current site; 0 where a hot loop passes it over. */
static uint64_t meet(flipper *f, site_kind kind, bool taken)
{
    path *p = f->path;
    uint64_t key = hash_join(f->code + kind, path_address(p));
    if (p->locator)
        key = hash_join(key, p->locator->caller(p->locator));
    uint64_t round = path_alive(p) ? edges_meet(f->edges, key, taken) : 0;
    f->skipped += !round;
    return round ? hash_join(key, round) : 0;
}

static bool is_due(flipper *f, uint64_t edge, unsigned *timeouts)
{
    edge_turn turn = edges_ask(f->edges, edge);
    f->skipped += !turn.due;
    f->postponed += !turn.due && turn.timeouts;
    *timeouts = turn.timeouts;
    return turn.due;
}

static answer solve(flipper *f, site_kind kind, term condition, unsigned timeouts, model **found)
{
    path *p = f->path;
    workspace *w = p->shared;
    if (!path_alive(p) || !(p->alive = w->driver->may_go_on(p)))
        return ANSWER_UNDECIDED;
    uint64_t usual = w->limits.query_time;
    unsigned doublings = timeouts < MOST_TIMEOUT_DOUBLINGS ? timeouts : MOST_TIMEOUT_DOUBLINGS;
    w->limits.query_time = usual > UNLIMITED >> doublings ? UNLIMITED : usual << doublings;
    query q = {.under = p->constraints, .known = p->model, .condition = condition};
    q.hopeful = kind == SITE_BRANCH;
    answer result = solver_check(w->solver, &q, found);
    w->limits.query_time = usual;
    if (result == ANSWER_UNDECIDED && (p->alive = w->driver->may_go_on(p))) {
        f->postponed++;
        path_note_gap(p, "the solver gave a query up (flip.timeout)");
    }
    return result;
}

/* Takes over a model that meets `wanted`. */
static void deliver_model(flipper *f, term wanted, model *found)
{
    path *p = f->path;
    witness_stay_near_seed(p, wanted, &found);
    sx_input *test_case = path_test_case(p, found, wanted);
    model_release(path_pool(p), found);
    sx_input *data = test_case && !has_seeds_data(p, test_case) ? data_of(f, test_case) : NULL;
    sx_input_free(test_case);
    deliver_data(f, data);
}

/* An attempt that the end of the run cut short says nothing of the edge. */
static answer record(flipper *f, uint64_t edge, answer result)
{
    if (result != ANSWER_UNDECIDED || path_alive(f->path))
        edges_record(f->edges, edge, result);
    return result;
}

static answer flip_branch(guide *self, term wanted, bool side)
{
    flipper *f = (flipper *)self;
    uint64_t meeting = meet(f, SITE_BRANCH, !side);
    if (!meeting)
        return ANSWER_UNDECIDED;
    edges_cover(f->edges, meeting + !side);
    unsigned timeouts;
    if (!is_due(f, meeting + side, &timeouts) ||
        !f->path->shared->driver->wants_flip(f->path, side))
        return ANSWER_UNDECIDED;
    model *found = NULL;
    answer result = solve(f, SITE_BRANCH, wanted, timeouts, &found);
    if (result == ANSWER_POSSIBLE)
        deliver_model(f, wanted, found);
    return record(f, meeting + side, result);
}

/* All the targets of a jump table count as one edge, which no seed covers. */
static answer flip_value(guide *self, term x)
{
    flipper *f = (flipper *)self;
    path *p = f->path;
    term_pool *pool = path_pool(p);
    uint64_t edge = meet(f, SITE_VALUE, false), last = path_evaluate(p, x);
    unsigned timeouts, count = 0;
    if (!edge || !is_due(f, edge, &timeouts) || !p->shared->driver->wants_flip(p, true))
        return ANSWER_UNDECIDED;
    term unseen = TERM_TRUE;
    answer result = ANSWER_POSSIBLE;
    while (result == ANSWER_POSSIBLE && count < MOST_OTHER_VALUES) {
        unsigned width = term_width(pool, x);
        unseen = term_and(pool, unseen, term_ne(pool, x, term_const(pool, width, last)));
        model *found = NULL;
        result = solve(f, SITE_VALUE, unseen, timeouts, &found);
        if (result == ANSWER_POSSIBLE) {
            last = term_evaluate(pool, x, found);
            deliver_model(f, term_eq(pool, x, term_const(pool, width, last)), found);
            count++;
        }
    }
    return record(f, edge, count && result == ANSWER_IMPOSSIBLE ? ANSWER_POSSIBLE : result);
}

/* Only a check that runs out of time is remembered, so a fault is found on every call. */
static answer seek_fault(guide *self, term fails, model **witness)
{
    flipper *f = (flipper *)self;
    uint64_t edge = meet(f, SITE_CHECK, false);
    unsigned timeouts;
    if (!edge || !is_due(f, edge, &timeouts))
        return ANSWER_UNDECIDED;
    answer result = solve(f, SITE_CHECK, fails, timeouts, witness);
    return result == ANSWER_UNDECIDED ? record(f, edge, result) : result;
}

static void narrow(guide *self, target *t)
{
    path *p = ((flipper *)self)->path;
    term_pool *pool = path_pool(p);
    bool is_input = memory_object(&p->now.memory, t->object)->storage == STORAGE_INPUT;
    if (t->range.most - t->range.least < (is_input ? WIDEST_INPUT_SPAN : WIDEST_SPAN) ||
        !path_evaluate(p, t->guard))
        return;
    uint64_t offset = path_evaluate(p, t->offset);
    term pinned = term_const(pool, 64, offset);
    path_constrain(p, term_and(pool, t->guard, term_eq(pool, t->offset, pinned)));
    t->offset = pinned;
    t->range = (interval){offset, offset};
}

static void set_limits(sx_context *cx)
{
    workspace *w = &cx->shared;
    uint64_t deadline = clock_after(w->options.flip_time);
    if (deadline < w->limits.deadline) {
        w->limits.deadline = deadline;
        cx->deadline_option = "flip.time";
    }
    w->limits.query_time = w->options.flip_timeout;
}

void flip_run(const subject *s, path *p, uint64_t code, void (*run)(const subject *, path *))
{
    workspace *w = p->shared;
    sx_context *cx = context_of(w);
    flipper f = {.guide = {flip_branch, flip_value, seek_fault, narrow}, .path = p, .code = code};
    f.edges = edges_of(cx);
    if (!f.edges)
        return;
    uint64_t resets = cx->resets;
    edges_start_seed(f.edges);
    set_limits(cx);
    p->guide = &f.guide;
    run(s, p);
    if (cx->resets != resets)
        return;
    p->guide = NULL;

    for (size_t i = 0; i < findings_fault_count(w->findings); i++)
        deliver_data(&f, data_of(&f, findings_fault(w->findings, i)->input));
    f.postponed += !p->alive && !p->ended_early && clock_nanoseconds() >= w->limits.deadline;
    findings_set_statistic(w->findings, "flip.inputs", (double)f.inputs);
    findings_set_statistic(w->findings, "flip.skipped", (double)f.skipped);
    findings_set_statistic(w->findings, "flip.postponed", (double)f.postponed);
}
