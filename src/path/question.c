#include "path/question.h"

#include "path/abstraction.h"
#include "path/costs.h"
#include "path/seed.h"
#include "support/hash.h"

/* What a solver call counts for, in steps, towards the next look at the limits. */
enum { WORK_OF_A_QUERY = 64, WORK_OF_A_HARD_QUERY = 1024 };

static void tell_abstraction(path *p, term about, bool divides)
{
    if (p->abstract.of && path_alive(p))
        p->abstract.of->methods->note_question(p->abstract.of, p, about, divides);
}

uint64_t question_key(path *p, question_kind kind, term about)
{
    tell_abstraction(p, about, kind == ASK_BRANCH || kind == ASK_SIDES || kind == ASK_ASSUME);
    return hash_join(term_hash(path_pool(p), about) + kind, p->now.fingerprint ^ p->now.route);
}

static bool keeps_trail(const path *p)
{
    return p->drive == DRIVE_EXPLORE && !p->between_checkpoints && !p->shared->in_callback;
}

void path_fail_to_repeat(path *p)
{
    path_fail(p, SX_ERROR_STATE,
              "the body is not deterministic: after %zu decisions it did not do what it did on an "
              "earlier run; it must start from the same state each time",
              p->trail.followed);
}

bool question_settled(path *p, uint64_t key, uint64_t *known)
{
    *known = 0;
    if (!path_alive(p))
        return true;
    if (!trail_following(&p->trail) || !keeps_trail(p))
        return false;
    if (!trail_follow(&p->trail, key, known))
        path_fail_to_repeat(p);
    return true;
}

void question_answered(path *p, uint64_t key, uint64_t found)
{
    if (keeps_trail(p) && path_alive(p))
        trail_record(&p->shared->heap, &p->trail.steps, key, found);
}

/* Conditional values can hide from the simplifier what it would see on each side. While few
 * branches have been merged, forking them all costs less than one hard query. */
static bool would_rather_fork(const path *p)
{
    enum { FEW_MERGES = 4 };
    const workspace *w = p->shared;
    return p->merged && w->options.merge == MERGE_AUTO && w->merges <= FEW_MERGES;
}

static bool is_postponed(const path *p)
{
    return p->shared->postpones_queries && solver_timed_out(p->shared->solver);
}

answer path_solve(path *p, term condition, model **found)
{
    tell_abstraction(p, condition, false);
    if (p->shared->heap.exhausted || p->runs_again || (p->abstract.of && !p->alive))
        return ANSWER_UNDECIDED;
    p->shared->work += WORK_OF_A_QUERY;
    query q = {.under = p->constraints, .known = p->model, .condition = condition};
    q.brief = would_rather_fork(p);
    uint64_t began = query_begins(p), hard_before = solver_hard_queries(p->shared->solver);
    answer result = solver_check(p->shared->solver, &q, found);
    p->shared->work +=
        WORK_OF_A_HARD_QUERY * (solver_hard_queries(p->shared->solver) - hard_before);
    charge_query(p, began);
    if (result == ANSWER_UNDECIDED && (q.brief || is_postponed(p))) {
        p->never_merges |= q.brief;
        p->runs_again = true;
        p->alive = false;
    }
    return result;
}

bool path_finds_stated(path *p, term condition, bool *side)
{
    /* An abstraction learns from each query, so it is spared none. */
    if (p->abstract.of || !solver_finds_stated(p->shared->solver, p->constraints, condition, side))
        return false;
    p->shared->work += WORK_OF_A_QUERY;
    return true;
}

void path_note_undecided(path *p)
{
    if (!p->runs_again && !p->abstract.of && !limits_run_is_over(&p->shared->limits))
        charge_cut(p, true);
    /* A limit on the whole run also stops the solver, and is the better reason. A mere guess covers
     * no input that the search will not. */
    if (!p->runs_again && !seed_is_guess(p->seed) && (p->alive || !p->abstract.of) &&
        p->shared->driver->may_go_on(p))
        path_note_gap(p, solver_undecided_reason(p->shared->solver));
    else
        p->alive = false;
    if (p->replay)
        p->replay->cut_short = true;
}

void path_constrain(path *p, term condition)
{
    tell_abstraction(p, condition, true);
    if (condition != TERM_TRUE && !path_leaves_attempt(p))
        constraints_add(&p->shared->heap, &p->constraints, condition);
}

void path_adopt_model(path *p, model *m)
{
    model_release(path_pool(p), p->model);
    p->model = m;
}

bool path_impose(path *p, term condition)
{
    if (!path_alive(p))
        return false;
    if (!path_evaluate(p, condition)) {
        model *found = NULL;
        answer result = condition == TERM_FALSE || path_follows_seed(p)
                            ? ANSWER_IMPOSSIBLE
                            : path_solve(p, condition, &found);
        if (result == ANSWER_UNDECIDED)
            path_note_undecided(p);
        if (result != ANSWER_POSSIBLE)
            return p->alive = false;
        path_adopt_model(p, found);
    }
    path_constrain(p, condition);
    return path_alive(p);
}
