#include "solver/solver.h"

#include <string.h>

#include "solver/revert.h"
#include "solver/smt.h"

struct solver {
    problem problem;
    smt *smt;
    stop_reason last_stop;
    uint64_t queries;
};

solver *solver_new(term_pool *pool, const options *o, const solver_limits *limits)
{
    solver *s = heap_zeroed(pool->heap, 1, sizeof *s);
    if (s)
        s->problem = (problem){.pool = pool, .view.pool = pool, .budget = {pool->heap, o, limits}};
    return s;
}

void solver_forget(solver *s)
{
    problem_free(&s->problem);
    smt_reset(s->smt);
}

void solver_free(solver *s)
{
    if (!s)
        return;
    solver_forget(s);
    smt_free(s->smt);
    heap_free(s->problem.pool->heap, s);
}

static bool begin(solver *s, constraints *under, term condition, model *known)
{
    problem *p = &s->problem;
    p->goal = literal_of(p->pool, condition, true);
    p->known = known;
    p->sliced = false;
    p->budget.timeout_at = 0;
    p->budget.stopped = STOP_NONE;
    problem_restart(p);
    return condition != TERM_NONE && view_move(&p->view, under);
}

static void end(solver *s)
{
    s->problem.known = NULL;
    problem_restart(&s->problem);
    if (s->problem.pool->heap->exhausted)
        solver_forget(s);
}

answer solver_check(solver *s, const query *q, model **found)
{
    problem *p = &s->problem;
    s->queries++;
    if (q->condition == TERM_FALSE)
        return ANSWER_IMPOSSIBLE;
    if (q->condition && p->budget.options->solver_stages & STAGE_MODEL &&
        term_evaluate(p->pool, q->condition, q->known)) {
        if (found)
            *found = model_share(q->known);
        return ANSWER_POSSIBLE;
    }
    answer result = ANSWER_UNDECIDED;
    if (begin(s, q->under, q->condition, q->known))
        result = smt_check(&s->smt, p, q->brief ? 200000 : UNLIMITED);
    if (result == ANSWER_POSSIBLE && !problem_verify(p))
        result = budget_give_up(&p->budget, STOP_FAILED);
    if (p->pool->heap->exhausted)
        result = budget_give_up(&p->budget, STOP_OUT_OF_MEMORY);
    if (result == ANSWER_UNDECIDED)
        s->last_stop = p->budget.stopped;
    if (result == ANSWER_POSSIBLE && found)
        *found = model_share(p->candidate);
    end(s);
    return result;
}

const char *solver_undecided_reason(const solver *s) { return stop_reason_text(s->last_stop); }

interval solver_range(solver *s, constraints *under, term t)
{
    (void)under;
    return term_range(s->problem.pool, t);
}

void solver_revert(solver *s, constraints *under, term condition, model **m, const model *base)
{
    problem *p = &s->problem;
    if (begin(s, under, condition, *m))
        revert_toward(p, base);
    if (!p->pool->heap->exhausted) {
        model_release(p->pool, *m);
        *m = model_share(p->candidate);
    }
    end(s);
}

size_t solver_outside_bytes(const solver *s) { return smt_bytes(s->smt); }

void solver_visit_statistics(const solver *s, statistic_visitor *visit, void *user)
{
    visit("solver.queries", (double)s->queries, user);
}

void solver_clear_statistics(solver *s) { s->queries = 0; }
