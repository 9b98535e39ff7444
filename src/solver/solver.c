/* Passes each query down the table of stages and then to the back ends, and checks and counts what
 * they answer. */
#include "solver/solver.h"

#include <string.h>

#include "expr/operation.h"
#include "solver/base/background.h"
#include "solver/exhaust/exhaust.h"
#include "solver/floats/descent.h"
#include "solver/floats/intervals.h"
#include "solver/gf2/gf2.h"
#include "solver/guess/guess.h"
#include "solver/linear/linear.h"
#include "solver/problem/encoded.h"
#include "solver/problem/revert.h"
#include "solver/sat/sat.h"
#include "solver/shared/shared.h"
#include "solver/smt/smt.h"
#include "solver/stages/cache.h"
#include "solver/stages/cases.h"
#include "solver/stages/direct.h"
#include "solver/stages/enumerate.h"
#include "solver/stages/mutate.h"
#include "solver/stages/sample.h"
#include "solver/turns.h"
#include "solver/words/words.h"
#include "support/clock.h"

/* What the stages keep between queries. */
typedef struct {
    cache cache;
    mutator mutator;
    case_search cases;
    linear_search linear;
    lanes lanes;
} stage_state;

static void stage_state_forget(heap *h, stage_state *s)
{
    cache_free(h, &s->cache);
    mutator_free(h, &s->mutator);
    case_search_free(h, &s->cases);
    linear_search_free(h, &s->linear);
    lanes_free(h, &s->lanes);
}

static answer run_bytes(stage_state *s, problem *p)
{
    (void)s;
    return check_byte(p);
}

static answer run_lookup(stage_state *s, problem *p)
{
    (void)s;
    return check_lookup(p);
}

static answer run_cache(stage_state *s, problem *p) { return cache_check(&s->cache, p); }
static answer run_mutate(stage_state *s, problem *p)
{
    return mutate(&s->mutator, p, s->cases.answered_last);
}
static answer run_cases(stage_state *s, problem *p) { return split_into_cases(&s->cases, p); }
static answer run_linear(stage_state *s, problem *p) { return refute_linearly(&s->linear, p); }
static answer run_enumerate(stage_state *s, problem *p) { return enumerate_if_cheap(&s->lanes, p); }
static answer run_sample(stage_state *s, problem *p) { return sample(&s->lanes, p); }

/* A short turn for each back end that works on floats themselves: their circuits are large. */
static answer run_floats(stage_state *s, problem *p)
{
    enum { INTERVALS_EFFORT = 100000, DESCENT_EFFORT = 1500000 };
    (void)s;
    if (!problem_floats(p))
        return ANSWER_UNDECIDED;
    uint64_t on = p->budget.options->solver_stages;
    answer result = on & STAGE_WORDS ? split_intervals(p, INTERVALS_EFFORT) : ANSWER_UNDECIDED;
    if (result != ANSWER_UNDECIDED || !(on & STAGE_GUESS))
        return result;
    problem_restart(p);
    return descend(p, DESCENT_EFFORT);
}

typedef struct {
    const char *answers, *seconds;
} statistic_names;

#define NAMED(name) .names = {"solver." name ".answers", "solver." name ".seconds"}

/* In the order tried. */
static const struct {
    answer (*run)(stage_state *s, problem *p);
    uint64_t switched_by; /* in "solver.stages" */
    statistic_names names;
    bool is_instant; /* it costs no more than reading the clock, so few of its runs are timed */
    bool searches;   /* its answers are worth caching, and its models are no guesses */
    bool needs_floats;
} stages[] = {
    {run_bytes, STAGE_BYTES, NAMED("bytes"), .is_instant = true},
    {run_lookup, STAGE_LOOKUP, NAMED("lookup"), .is_instant = true},
    {run_cache, STAGE_CACHE, NAMED("cache")},
    {run_mutate, STAGE_MUTATE, NAMED("mutate")},
    {run_floats, STAGE_WORDS | STAGE_GUESS, NAMED("floats"), .searches = true,
     .needs_floats = true},
    {run_cases, STAGE_MUTATE, NAMED("cases"), .searches = true},
    {run_linear, STAGE_WORDS, NAMED("linear"), .searches = true},
    {run_enumerate, STAGE_BYTES, NAMED("enumerate"), .searches = true},
    {run_sample, STAGE_MUTATE, NAMED("sample")},
};

/* In the order of their turns, while nothing is known of how they fare. */
static const struct {
    const back_end *is;
    uint64_t chosen_by;   /* in "solver.backend"; BACKEND_AUTO if it never works alone */
    uint64_t switched_by; /* in "solver.stages"; 0 if it is always on */
    turn_terms terms;
    statistic_names names;
} back_ends[] = {
    {&guess_back_end, BACKEND_AUTO, STAGE_GUESS, {MILLISECOND / 4, 16}, NAMED("guess")},
    {&gf2_back_end, BACKEND_AUTO, STAGE_WORDS, {32 * MILLISECOND, 1}, NAMED("gf2")},
    {&sat_back_end, BACKEND_CADICAL, 0, {128 * MILLISECOND, 1}, NAMED("sat")},
    {&words_back_end, BACKEND_AUTO, STAGE_WORDS, {32 * MILLISECOND, 2}, NAMED("words")},
    {&exhaust_back_end, BACKEND_AUTO, STAGE_BYTES, {32 * MILLISECOND, 1}, NAMED("exhaust")},
    {&smt_back_end, BACKEND_Z3, 0, {1000 * MILLISECOND, 2}, NAMED("z3")},
    {&intervals_back_end, BACKEND_AUTO, STAGE_WORDS, {32 * MILLISECOND, 3}, NAMED("intervals")},
    {&descent_back_end, BACKEND_AUTO, STAGE_GUESS, {32 * MILLISECOND, 8}, NAMED("descent")},
};

enum {
    STAGE_COUNT = sizeof stages / sizeof *stages,
    BACK_END_COUNT = sizeof back_ends / sizeof *back_ends
};

_Static_assert((int)BACK_END_COUNT <= MOST_PLAYERS, "the schedule has room for all");

/* At least. That gives `exhaust`, which is much the quicker if it applies, a turn before then. */
enum { TURNS_BEFORE_ENUMERATION = 8 };

enum { TIMED_ONE_IN = 31 };

/* In polls of the budget: more than a sweep costs. */
enum { MUCH_SEARCH = 8192 };

/* A query that enumeration decides as quickly as this is not worth a visit to the shared cache. */
#define QUICK_ENUMERATION (5 * MILLISECOND)

/* One that it decides as quickly as this is not worth guesses or algebra. */
#define SHORT_ENUMERATION (100 * MILLISECOND)

typedef struct {
    uint64_t runs, answers, nanoseconds;
} stage_counts;

typedef struct {
    uint64_t queries, undecided, back_end_answers, rejected_models, kept, left_out;
    stage_counts model, stages[STAGE_COUNT], back_ends[BACK_END_COUNT];
} statistics;

/* An access asks for its address's range to check it, and at once again to read or write. */
typedef struct {
    term of;
    uint64_t serial; /* of the problem that worked it out */
    interval range;
} recent_range;

struct solver {
    problem problem;
    recent_range last_range;
    stage_state stages;
    shared_cache shared;
    void *back_ends[BACK_END_COUNT];
    encoded_query *encoded[2]; /* the second is for the back end that keeps some floats */
    track_record records[SOLVER_CLIENTS];
    unsigned client;
    uint64_t searched; /* by the back ends, in polls, since the solver last forgot */
    stop_reason last_stop;
    statistics counts;
};

solver *solver_new(term_pool *pool, const options *o, const solver_limits *limits)
{
    solver *s = heap_zeroed(pool->heap, 1, sizeof *s);
    if (!s)
        return NULL;
    problem *p = &s->problem;
    p->pool = p->view.pool = pool;
    p->budget = (budget){.heap = pool->heap, .options = o, .limits = limits};
    knowledge_attach(&p->knowledge, &p->view);
    return s;
}

void solver_forget(solver *s)
{
    heap *h = s->problem.pool->heap;
    problem_free(&s->problem);
    s->last_range.of = TERM_NONE;
    stage_state_forget(h, &s->stages);
    for (unsigned i = 0; i < BACK_END_COUNT; i++)
        back_ends[i].is->forget(&s->back_ends[i]);
    for (unsigned i = 0; i < COUNT_OF(s->encoded); i++)
        encoded_forget(s->encoded[i]);
    s->searched = 0;
}

bool solver_has_much_to_lose(const solver *s)
{
    for (unsigned i = 0; i < BACK_END_COUNT; i++) {
        const back_end *b = back_ends[i].is;
        if (b->costly_bytes && s->back_ends[i] && b->bytes(s->back_ends[i]) >= b->costly_bytes)
            return true;
    }
    return s->searched >= MUCH_SEARCH || s->shared.hits;
}

void solver_restart(solver *s)
{
    solver_forget(s);
    s->stages.cases = (case_search){0};
    memset(s->records, 0, sizeof s->records);
    for (unsigned i = 0; i < BACK_END_COUNT; i++)
        back_ends[i].is->stop(&s->back_ends[i]);
}

void solver_free(solver *s)
{
    if (!s)
        return;
    solver_restart(s);
    background_finish(&s->problem.budget);
    for (unsigned i = 0; i < COUNT_OF(s->encoded); i++)
        encoded_free(s->encoded[i]);
    shared_free(s->problem.pool->heap, &s->shared);
    heap_free(s->problem.pool->heap, s);
}

void solver_serve(solver *s, unsigned client) { s->client = client; }

static bool is_on(const solver *s, uint64_t stage)
{
    return s->problem.budget.options->solver_stages & stage;
}

/* Nothing that was worked out while memory ran short is kept. */
static void finish(solver *s)
{
    problem_end(&s->problem);
    if (s->problem.pool->heap->exhausted)
        solver_forget(s);
}

typedef struct {
    uint64_t weight; /* the runs that this one's time stands for */
    uint64_t start;
} stopwatch;

static inline stopwatch begin_run(stage_counts *counts, bool sampled)
{
    uint64_t runs = counts->runs++;
    uint64_t weight = !sampled || runs < TIMED_ONE_IN ? 1
                      : runs % TIMED_ONE_IN == 0      ? TIMED_ONE_IN
                                                      : 0;
    return (stopwatch){weight, weight ? clock_nanoseconds() : 0};
}

static inline void end_run(stage_counts *counts, stopwatch watch, bool answered)
{
    counts->answers += answered;
    if (watch.weight)
        counts->nanoseconds += watch.weight * (clock_nanoseconds() - watch.start);
}

static bool run_model(solver *s, term condition, const model *known, bool either_side)
{
    stopwatch watch = begin_run(&s->counts.model, true);
    bool holds = term_evaluate(s->problem.pool, condition, known);
    end_run(&s->counts.model, watch, holds || either_side);
    return holds;
}

bool solver_known_side(solver *s, term condition, const model *known)
{
    return is_on(s, STAGE_MODEL) ? run_model(s, condition, known, true)
                                 : term_evaluate(s->problem.pool, condition, known);
}

bool solver_finds_stated(const solver *s, const constraints *under, term condition, bool *side)
{
    const view *v = &s->problem.view;
    if (v->list != under || !is_on(s, STAGE_LOOKUP))
        return false;
    *side = view_holds(v, literal_of(v->pool, condition, true));
    return *side || view_holds(v, literal_of(v->pool, condition, false));
}

/* Checks a model, caches what a search found, and undoes an attempt that failed. */
static inline answer settle(solver *s, answer result, bool searched)
{
    problem *p = &s->problem;
    if (result == ANSWER_POSSIBLE && !problem_verify(p)) {
        s->counts.rejected_models += searched;
        result = budget_give_up(&p->budget, STOP_FAILED);
    }
    if (result == ANSWER_UNDECIDED)
        problem_restart(p);
    else if (searched && is_on(s, STAGE_CACHE))
        cache_store(&s->stages.cache, p, result);
    return result;
}

static answer run_stage(solver *s, unsigned index)
{
    stopwatch watch = begin_run(&s->counts.stages[index], stages[index].is_instant);
    answer result = settle(s, stages[index].run(&s->stages, &s->problem), stages[index].searches);
    end_run(&s->counts.stages[index], watch, result != ANSWER_UNDECIDED);
    return result;
}

/* Returns false if the query is over. */
static bool begin_turn(budget *b)
{
    if (budget_poll(b))
        return false;
    b->stopped = STOP_NONE;
    b->overtime = 0;
    return true;
}

static answer ask_back_end(solver *s, unsigned index, uint64_t effort)
{
    problem *p = &s->problem;
    const back_end *b = back_ends[index].is;
    if (b->floats == FLOATS_ENCODED && problem_floats(p))
        return encoded_check(&s->encoded[b->keeps_float != NULL], b, p, effort);
    return b->check(&s->back_ends[index], p, effort);
}

static answer take_turn(solver *s, unsigned index, uint64_t effort)
{
    problem *p = &s->problem;
    const back_end *b = back_ends[index].is;
    if (!begin_turn(&p->budget))
        return ANSWER_UNDECIDED;
    uint64_t polls = p->budget.polls;
    stopwatch watch = begin_run(&s->counts.back_ends[index], false);
    answer result = settle(s, ask_back_end(s, index, effort), true);
    end_run(&s->counts.back_ends[index], watch, result != ANSWER_UNDECIDED);
    s->counts.back_end_answers += result != ANSWER_UNDECIDED;
    s->searched += b->polls_as_it_works ? p->budget.polls - polls : MUCH_SEARCH;
    return result;
}

/* A turn without a limit for the `enumerate` stage. */
static answer enumerate_at_any_cost(solver *s)
{
    problem *p = &s->problem;
    if (!begin_turn(&p->budget))
        return ANSWER_UNDECIDED;
    unsigned index = 0;
    while (stages[index].run != run_enumerate)
        index++;
    uint64_t polls = p->budget.polls;
    stopwatch watch = begin_run(&s->counts.stages[index], false);
    answer result = settle(s, enumerate_inputs(&s->stages.lanes, p), true);
    end_run(&s->counts.stages[index], watch, result != ANSWER_UNDECIDED);
    s->searched += p->budget.polls - polls;
    return result;
}

static bool is_chosen(const solver *s, unsigned index)
{
    uint64_t option = s->problem.budget.options->solver_backend;
    return (option == BACKEND_AUTO || option == back_ends[index].chosen_by) &&
           (!back_ends[index].switched_by || is_on(s, back_ends[index].switched_by));
}

/* One short turn for the first complete back end that can take it. */
static answer search_briefly(solver *s)
{
    problem *p = &s->problem;
    for (unsigned index = 0; index < BACK_END_COUNT; index++) {
        const back_end *b = back_ends[index].is;
        if (!b->is_complete || !is_chosen(s, index))
            continue;
        const track_record *record = &s->records[s->client];
        answer result =
            take_turn(s, index, p->brief ? turns_brief_effort(record, b, p) : b->quick_work);
        if (result != ANSWER_UNDECIDED || p->budget.stopped == STOP_EFFORT)
            return result;
    }
    return ANSWER_UNDECIDED;
}

static void plan_turns(solver *s, turn_plan *plan, uint64_t enough)
{
    problem *p = &s->problem;
    bool is_alone = p->budget.options->solver_backend != BACKEND_AUTO;
    bool is_measured = !is_alone && problem_measure(p);
    turns_start(plan, &s->records[s->client], is_measured ? p->gates : 0);
    float_support unsuited = problem_floats(p) ? FLOATS_NEVER : FLOATS_ONLY;
    for (unsigned index = 0; index < BACK_END_COUNT; index++) {
        const back_end *b = back_ends[index].is;
        bool is_worthwhile = enough > SHORT_ENUMERATION || b->is_complete || b == &exhaust_back_end;
        if (is_chosen(s, index) && is_worthwhile && b->floats != unsuited)
            turns_enter(plan, index, b, back_ends[index].terms);
    }
}

/* The back ends get as long as trying every input would take, which is `enough`, so that few bytes
 * are never hard. One that stops for any reason but the length of its turn drops out. */
static answer run_back_ends(solver *s, uint64_t enough)
{
    problem *p = &s->problem;
    turn_plan plan;
    plan_turns(s, &plan, enough);
    stop_reason reason = STOP_NOT_BUILT;
    while (!budget_is_over(&p->budget)) {
        if (plan.spent >= enough) {
            answer result = enumerate_at_any_cost(s);
            if (result != ANSWER_UNDECIDED)
                return result;
            enough = UNLIMITED;
        }
        turn next;
        if (!turns_next(&plan, enough == UNLIMITED ? enough : enough / TURNS_BEFORE_ENUMERATION + 1,
                        &next))
            break;
        answer result = take_turn(s, next.player, next.effort);
        if (result != ANSWER_UNDECIDED) {
            turns_note_answer(&plan, &next, p->budget.overtime);
            return result;
        }
        bool goes_on = p->budget.stopped == STOP_EFFORT;
        turns_note_failure(&plan, &next, goes_on);
        if (!goes_on && back_ends[next.player].is->is_complete)
            reason = p->budget.stopped;
    }
    answer result = reason == STOP_FUNCTION && enough != UNLIMITED ? enumerate_at_any_cost(s)
                                                                   : ANSWER_UNDECIDED;
    return result != ANSWER_UNDECIDED ? result : budget_give_up(&p->budget, reason);
}

static answer run_with_shared_cache(solver *s, uint64_t enough)
{
    problem *p = &s->problem;
    answer result = search_briefly(s);
    if (result != ANSWER_UNDECIDED || budget_poll(&p->budget))
        return result;
    result = shared_look_up(&s->shared, p);
    if (result != ANSWER_UNDECIDED) {
        cache_store(&s->stages.cache, p, result);
        return result;
    }
    result = run_back_ends(s, enough);
    shared_record(&s->shared, p, result);
    return result;
}

static answer run_stages(solver *s, bool hasty)
{
    problem *p = &s->problem;
    for (unsigned index = 0; index < STAGE_COUNT; index++) {
        bool applies = !stages[index].needs_floats || p->pool->has_floats;
        answer result =
            applies && is_on(s, stages[index].switched_by) ? run_stage(s, index) : ANSWER_UNDECIDED;
        if (result != ANSWER_UNDECIDED)
            return result;
    }
    if (hasty)
        return budget_give_up(&p->budget, STOP_EFFORT);
    const numbers *assumed = problem_assumptions(p);
    if (!assumed)
        return ANSWER_UNDECIDED;
    s->counts.kept += assumed->count;
    s->counts.left_out += p->view.conjuncts.count - assumed->count;
    if (p->brief)
        return search_briefly(s);
    bool may_enumerate = p->budget.options->solver_backend == BACKEND_AUTO && is_on(s, STAGE_BYTES);
    uint64_t enough = may_enumerate ? enumeration_cost(p) : UNLIMITED;
    /* Another process may have another libm. */
    bool is_worth_sharing = enough > QUICK_ENUMERATION && !(problem_floats(p) & HAS_FUNCTION);
    return is_worth_sharing && shared_is_usable(&s->shared, p) ? run_with_shared_cache(s, enough)
                                                               : run_back_ends(s, enough);
}

answer solver_check(solver *s, const query *q, model **found)
{
    problem *p = &s->problem;
    s->counts.queries++;
    if (q->condition == TERM_FALSE)
        return ANSWER_IMPOSSIBLE;
    if (q->condition == TERM_TRUE || (q->condition != TERM_NONE && is_on(s, STAGE_MODEL) &&
                                      run_model(s, q->condition, q->known, false))) {
        if (found)
            *found = model_share(q->known);
        return ANSWER_POSSIBLE;
    }
    answer result = problem_begin(p, q) ? run_stages(s, q->hasty) : ANSWER_UNDECIDED;
    if (p->pool->heap->exhausted || q->condition == TERM_NONE)
        result = budget_give_up(&p->budget, STOP_OUT_OF_MEMORY);
    if (result == ANSWER_UNDECIDED) {
        s->counts.undecided++;
        s->last_stop = p->budget.stopped;
    }
    if (result == ANSWER_POSSIBLE && found)
        *found = model_share(p->candidate);
    finish(s);
    return result;
}

const char *solver_undecided_reason(const solver *s) { return stop_reason_text(s->last_stop); }

bool solver_timed_out(const solver *s) { return s->last_stop == STOP_TIMEOUT; }

interval solver_range(solver *s, constraints *under, term t)
{
    problem *p = &s->problem;
    interval range = term_range(p->pool, t);
    if (!under || t == TERM_NONE || range.least == range.most ||
        !is_on(s, STAGE_LOOKUP | STAGE_BYTES))
        return range;
    if (s->last_range.of == t && s->last_range.serial == p->serial && p->view.list == under)
        return s->last_range.range;
    if (problem_begin(p, &(query){.under = under, .condition = TERM_TRUE}))
        range = knowledge_deduce(&p->knowledge, t).facts.range;
    s->last_range = (recent_range){t, p->serial, range};
    finish(s);
    return range;
}

void solver_revert(solver *s, constraints *under, term condition, model **m, const model *base)
{
    problem *p = &s->problem;
    if (problem_begin(p, &(query){.under = under, .known = *m, .condition = condition}))
        revert_toward(p, base);
    if (!p->pool->heap->exhausted) {
        model_release(p->pool, *m);
        *m = model_share(p->candidate);
    }
    finish(s);
}

size_t solver_outside_bytes(const solver *s)
{
    size_t bytes = encoded_outside_bytes(s->encoded[0]) + encoded_outside_bytes(s->encoded[1]);
    for (unsigned i = 0; i < BACK_END_COUNT; i++)
        bytes += back_ends[i].is->bytes(s->back_ends[i]);
    return bytes;
}

uint64_t solver_page_faults(const solver *s)
{
    return background_page_faults(&s->problem.budget) + encoded_page_faults(s->encoded[0]);
}

static void visit_counts(statistic_names names, const stage_counts *counts,
                         statistic_visitor *visit, void *user)
{
    visit(names.answers, (double)counts->answers, user);
    visit(names.seconds, (double)counts->nanoseconds / NANOSECONDS_PER_SECOND, user);
}

void solver_visit_statistics(const solver *s, statistic_visitor *visit, void *user)
{
    const statistics *counts = &s->counts;
    visit("solver.queries", (double)counts->queries, user);
    visit("solver.undecided", (double)counts->undecided, user);
    visit_counts((statistic_names){"solver.model.answers", "solver.model.seconds"}, &counts->model,
                 visit, user);
    for (unsigned i = 0; i < STAGE_COUNT; i++)
        visit_counts(stages[i].names, &counts->stages[i], visit, user);
    for (unsigned i = 0; i < BACK_END_COUNT; i++)
        visit_counts(back_ends[i].names, &counts->back_ends[i], visit, user);
    visit("solver.slice.kept", (double)counts->kept, user);
    visit("solver.slice.dropped", (double)counts->left_out, user);
    visit("solver.rejected", (double)counts->rejected_models, user);
    shared_visit_statistics(&s->shared, visit, user);
}

uint64_t solver_hard_queries(const solver *s)
{
    return s->shared.hits + s->counts.undecided + s->counts.back_end_answers;
}

void solver_visit_warnings(const solver *s, warning_visitor *visit, void *user)
{
    shared_visit_warnings(&s->shared, visit, user);
}

void solver_clear_statistics(solver *s)
{
    s->counts = (statistics){0};
    shared_free(s->problem.pool->heap, &s->shared);
}

void solver_disconnect(solver *s) { helper_stop(s->problem.pool->heap, &s->shared.helper); }
