/* Passes each query down the table of stages, and checks and counts what they answer. */
#include "solver/solver.h"

#include "solver/base/background.h"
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
#include "support/clock.h"

/* The shortcuts, in the order tried, then the back ends. */
enum { BYTES, LOOKUP, CACHE, MUTATE, CASES, ENUMERATE, SAMPLE, SAT, Z3, STAGE_COUNT };

/* In the automatic mode the back ends take turns, each longer than the last. Turns are measured in
 * work, so that results do not depend on the machine's speed. */
enum { FIRST_TURN_CONFLICTS = 50000, TURN_GROWTH = 4, Z3_WORK_PER_CONFLICT = 20 };
enum { BRIEF_CONFLICTS = 2000, BRIEF_Z3_WORK = 500000 };

/* Reading the clock costs as much as a stage before CACHE, so their time is sampled. */
enum { TIMED_ONE_IN = 31 };

/* More than a sweep costs. CaDiCaL polls the budget about once for each decision or conflict. */
enum { MUCH_SEARCH = 8192, MUCH_SAT_BYTES = 8 << 20 };

/* A query that outlasts this much work is slow, and worth a visit to the shared cache. */
enum { QUICK_CONFLICTS = 100, QUICK_Z3_WORK = 30000 };

typedef struct {
    uint64_t runs, answers, nanoseconds;
} stage_counts;

typedef struct {
    uint64_t queries, undecided, rejected_models, kept, left_out;
    stage_counts model, stages[STAGE_COUNT];
} statistics;

struct solver {
    problem problem;
    cache cache;
    shared_cache shared;
    mutator mutator;
    case_search cases;
    lanes lanes;
    sat *sat;
    smt *smt;
    uint64_t effort;   /* for the stage whose turn it is; 0 among the shortcuts */
    uint64_t searched; /* by the back ends, in polls, since the solver last forgot */
    stop_reason last_stop;
    statistics counts;
};

static answer run_bytes(solver *s) { return check_byte(&s->problem); }
static answer run_lookup(solver *s) { return check_lookup(&s->problem); }
static answer run_cache(solver *s) { return cache_check(&s->cache, &s->problem); }
static answer run_mutate(solver *s)
{
    return mutate(&s->mutator, &s->problem, s->cases.answered_last);
}
static answer run_cases(solver *s) { return split_into_cases(&s->cases, &s->problem); }
static answer run_sample(solver *s) { return sample(&s->lanes, &s->problem); }
static answer run_sat(solver *s) { return sat_check(&s->sat, &s->problem, s->effort); }
static answer run_z3(solver *s) { return smt_check(&s->smt, &s->problem, s->effort); }

static answer run_enumerate(solver *s)
{
    return (s->effort ? enumerate_inputs : enumerate_if_cheap)(&s->lanes, &s->problem);
}

static const struct {
    answer (*run)(solver *s);
    uint64_t switched_by;
    bool searches; /* its answers are worth caching, and its models are no guesses */
    const char *answers_name, *seconds_name;
} stages[STAGE_COUNT] = {
    [BYTES] = {run_bytes, STAGE_BYTES, false, "solver.bytes.answers", "solver.bytes.seconds"},
    [LOOKUP] = {run_lookup, STAGE_LOOKUP, false, "solver.lookup.answers", "solver.lookup.seconds"},
    [CACHE] = {run_cache, STAGE_CACHE, false, "solver.cache.answers", "solver.cache.seconds"},
    [MUTATE] = {run_mutate, STAGE_MUTATE, false, "solver.mutate.answers", "solver.mutate.seconds"},
    [CASES] = {run_cases, STAGE_MUTATE, true, "solver.cases.answers", "solver.cases.seconds"},
    [ENUMERATE] = {run_enumerate, STAGE_BYTES, true, "solver.enumerate.answers",
                   "solver.enumerate.seconds"},
    [SAMPLE] = {run_sample, STAGE_MUTATE, false, "solver.sample.answers", "solver.sample.seconds"},
    [SAT] = {run_sat, 0, true, "solver.sat.answers", "solver.sat.seconds"},
    [Z3] = {run_z3, 0, true, "solver.z3.answers", "solver.z3.seconds"},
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
    cache_free(h, &s->cache);
    mutator_free(h, &s->mutator);
    case_search_free(h, &s->cases);
    lanes_free(h, &s->lanes);
    sat_free(s->sat);
    s->sat = NULL;
    smt_reset(&s->smt);
    s->searched = 0;
}

bool solver_has_much_to_lose(const solver *s)
{
    return s->searched >= MUCH_SEARCH || s->shared.hits || sat_bytes(s->sat) >= MUCH_SAT_BYTES;
}

void solver_restart(solver *s)
{
    solver_forget(s);
    s->cases = (case_search){0};
    smt_free(s->smt);
    s->smt = NULL;
}

void solver_free(solver *s)
{
    if (!s)
        return;
    solver_restart(s);
    background_finish(&s->problem.budget);
    shared_free(s->problem.pool->heap, &s->shared);
    heap_free(s->problem.pool->heap, s);
}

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

static answer run_stage(solver *s, unsigned index)
{
    problem *p = &s->problem;
    stopwatch watch = begin_run(&s->counts.stages[index], index < CACHE);
    answer result = stages[index].run(s);
    if (result == ANSWER_POSSIBLE && !problem_verify(p)) {
        s->counts.rejected_models += stages[index].searches;
        result = budget_give_up(&p->budget, STOP_FAILED);
    }
    if (result == ANSWER_UNDECIDED)
        problem_restart(p);
    else if (stages[index].searches && is_on(s, STAGE_CACHE))
        cache_store(&s->cache, p, result);
    end_run(&s->counts.stages[index], watch, result != ANSWER_UNDECIDED);
    return result;
}

static answer take_turn(solver *s, unsigned back_end, uint64_t effort)
{
    budget *b = &s->problem.budget;
    if (budget_poll(b))
        return ANSWER_UNDECIDED;
    b->stopped = STOP_NONE;
    s->effort = s->problem.brief ? (back_end == SAT ? BRIEF_CONFLICTS : BRIEF_Z3_WORK) : effort;
    uint64_t polls = b->polls;
    answer result = run_stage(s, back_end);
    s->searched += back_end == Z3 ? MUCH_SEARCH : b->polls - polls;
    return result;
}

/* A search gets as long as trying every input would take, so that few bytes are never hard. */
static answer search_then_enumerate(solver *s, uint64_t conflicts)
{
    answer result = conflicts ? take_turn(s, SAT, conflicts) : ANSWER_UNDECIDED;
    if (conflicts && result == ANSWER_UNDECIDED && s->problem.budget.stopped != STOP_EFFORT)
        result = take_turn(s, Z3, conflicts * Z3_WORK_PER_CONFLICT);
    return result == ANSWER_UNDECIDED ? take_turn(s, ENUMERATE, UNLIMITED) : result;
}

/* The conflicts that cost as much as trying every input; UNLIMITED where that is not to be done. */
static uint64_t enumeration_cost(solver *s)
{
    problem *p = &s->problem;
    bool may_enumerate =
        p->budget.options->solver_backend == BACKEND_AUTO && is_on(s, STAGE_BYTES) && !p->brief;
    return may_enumerate ? enumeration_in_conflicts(p) : UNLIMITED;
}

static answer run_back_ends(solver *s, uint64_t enough)
{
    problem *p = &s->problem;
    uint64_t backend = p->budget.options->solver_backend;
    if (backend != BACKEND_AUTO)
        return take_turn(s, backend == BACKEND_Z3 ? Z3 : SAT, UNLIMITED);
    for (uint64_t conflicts = FIRST_TURN_CONFLICTS;; conflicts *= TURN_GROWTH) {
        answer result;
        if (enough / TURN_GROWTH <= conflicts) {
            result = search_then_enumerate(s, enough);
            if (result != ANSWER_UNDECIDED)
                return result;
            enough = UNLIMITED;
        }
        result = take_turn(s, SAT, conflicts);
        if (result != ANSWER_UNDECIDED || (p->brief && p->budget.stopped == STOP_EFFORT))
            return result;
        if (p->budget.stopped != STOP_EFFORT)
            return take_turn(s, Z3, UNLIMITED);
        result = take_turn(s, Z3, conflicts * Z3_WORK_PER_CONFLICT);
        if (result != ANSWER_UNDECIDED)
            return result;
        if (p->budget.stopped != STOP_EFFORT)
            return take_turn(s, SAT, UNLIMITED);
    }
}

static answer search_quickly(solver *s)
{
    const budget *b = &s->problem.budget;
    if (b->options->solver_backend != BACKEND_Z3) {
        answer result = take_turn(s, SAT, QUICK_CONFLICTS);
        if (result != ANSWER_UNDECIDED || b->stopped == STOP_EFFORT ||
            b->options->solver_backend == BACKEND_CADICAL)
            return result;
    }
    return take_turn(s, Z3, QUICK_Z3_WORK);
}

static answer run_with_shared_cache(solver *s, uint64_t enough)
{
    problem *p = &s->problem;
    answer result = search_quickly(s);
    if (result != ANSWER_UNDECIDED || budget_poll(&p->budget))
        return result;
    result = shared_look_up(&s->shared, p);
    if (result != ANSWER_UNDECIDED) {
        cache_store(&s->cache, p, result);
        return result;
    }
    result = run_back_ends(s, enough);
    shared_record(&s->shared, p, result);
    return result;
}

static answer run_stages(solver *s)
{
    problem *p = &s->problem;
    s->effort = 0;
    for (unsigned index = 0; index < SAT; index++) {
        answer result =
            is_on(s, stages[index].switched_by) ? run_stage(s, index) : ANSWER_UNDECIDED;
        if (result != ANSWER_UNDECIDED)
            return result;
    }
    const numbers *assumed = problem_assumptions(p);
    if (!assumed)
        return ANSWER_UNDECIDED;
    s->counts.kept += assumed->count;
    s->counts.left_out += p->view.conjuncts.count - assumed->count;
    uint64_t enough = enumeration_cost(s);
    bool may_be_slow = !p->brief && enough > QUICK_CONFLICTS;
    return may_be_slow && shared_is_usable(&s->shared, p) ? run_with_shared_cache(s, enough)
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
    answer result = problem_begin(p, q) ? run_stages(s) : ANSWER_UNDECIDED;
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

interval solver_range(solver *s, constraints *under, term t)
{
    problem *p = &s->problem;
    interval range = term_range(p->pool, t);
    if (!under || t == TERM_NONE || range.least == range.most ||
        !is_on(s, STAGE_LOOKUP | STAGE_BYTES))
        return range;
    if (problem_begin(p, &(query){.under = under, .condition = TERM_TRUE}))
        range = knowledge_deduce(&p->knowledge, t).facts.range;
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

size_t solver_outside_bytes(const solver *s) { return sat_bytes(s->sat) + smt_bytes(s->smt); }

uint64_t solver_page_faults(const solver *s) { return background_page_faults(&s->problem.budget); }

void solver_visit_statistics(const solver *s, statistic_visitor *visit, void *user)
{
    const statistics *counts = &s->counts;
    visit("solver.queries", (double)counts->queries, user);
    visit("solver.undecided", (double)counts->undecided, user);
    visit("solver.model.answers", (double)counts->model.answers, user);
    visit("solver.model.seconds", (double)counts->model.nanoseconds / NANOSECONDS_PER_SECOND, user);
    for (unsigned index = 0; index < STAGE_COUNT; index++) {
        visit(stages[index].answers_name, (double)counts->stages[index].answers, user);
        visit(stages[index].seconds_name,
              (double)counts->stages[index].nanoseconds / NANOSECONDS_PER_SECOND, user);
    }
    visit("solver.slice.kept", (double)counts->kept, user);
    visit("solver.slice.dropped", (double)counts->left_out, user);
    visit("solver.rejected", (double)counts->rejected_models, user);
    shared_visit_statistics(&s->shared, visit, user);
}

uint64_t solver_hard_queries(const solver *s)
{
    return s->counts.stages[SAT].answers + s->counts.stages[Z3].answers + s->shared.hits +
           s->counts.undecided;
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
