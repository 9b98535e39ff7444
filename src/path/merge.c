#include "path/merge.h"

#include "memory/merge.h"
#include "path/check.h"
#include "path/question.h"
#include "support/hash.h"

unsigned path_sides(path *p, term condition)
{
    if (!path_check_initialized(p, condition, "a branch"))
        return 0;
    uint64_t key = question_key(p, ASK_SIDES, condition), sides;
    if (question_settled(p, key, &sides))
        return (unsigned)sides;
    bool known = path_evaluate(p, condition);
    answer other = path_solve(p, known ? term_not(path_pool(p), condition) : condition, NULL);
    if (other != ANSWER_UNDECIDED)
        sides = other == ANSWER_POSSIBLE ? BOTH_SIDES : known ? SIDE_TRUE : SIDE_FALSE;
    question_answered(p, key, sides);
    return (unsigned)sides;
}

/* A path that follows its trail already has the constraints and the model of the trail's end. */
static void narrow(path *p, strand *s, term condition)
{
    if (condition == TERM_TRUE || trail_following(&p->trail) || !path_alive(p))
        return;
    if (!path_evaluate(p, condition)) {
        model_release(path_pool(p), s->model);
        s->model = NULL;
        p->alive = path_solve(p, condition, &s->model) == ANSWER_POSSIBLE;
    }
    constraints_add(&p->shared->heap, &s->constraints, condition);
}

strand strand_save(path *p, term guard, term condition)
{
    strand s = {term_and(path_pool(p), guard, condition), memory_share(&p->now.memory),
                constraints_share(p->constraints), model_share(p->model)};
    narrow(p, &s, condition);
    return s;
}

void strand_release(path *p, strand *s)
{
    memory_release(&p->shared->heap, &s->memory);
    constraints_release(&p->shared->heap, s->constraints);
    model_release(path_pool(p), s->model);
    *s = (strand){0};
}

void strand_resume(path *p, strand *s)
{
    strand replaced = {TERM_TRUE, p->now.memory, p->constraints, p->model};
    p->now.memory = s->memory;
    p->constraints = s->constraints;
    p->model = s->model;
    *s = replaced;
    strand_release(p, s);
}

bool strand_join(path *p, const merge_attempt *a, strand *into, strand *other)
{
    heap *h = &p->shared->heap;
    if (!memory_merge(&into->memory, &other->memory, &p->host, other->guard))
        return false;
    into->guard = term_or(path_pool(p), into->guard, other->guard);
    if (a->repeats)
        return path_alive(p);
    constraints_release(h, into->constraints);
    into->constraints = constraints_share(a->start.constraints);
    if (into->guard != TERM_TRUE && path_alive(p))
        constraints_add(h, &into->constraints, into->guard);
    return path_alive(p);
}

bool attempt_begin(path *p, merge_attempt *a, term condition, bool worthwhile)
{
    uint64_t succeeds;
    *a = (merge_attempt){.key = question_key(p, ASK_MERGE, condition)};
    a->repeats = question_settled(p, a->key, &succeeds);
    if (a->repeats ? !succeeds : !worthwhile) {
        if (!a->repeats)
            question_answered(p, a->key, false);
        return false;
    }
    a->start = strand_save(p, TERM_TRUE, TERM_TRUE);
    a->trail = chain_share(p->trail.steps);
    a->before = progress_share(&p->now);
    if (!a->repeats)
        question_answered(p, a->key, true);
    p->attempts++;
    return true;
}

void attempt_succeed(path *p, merge_attempt *a)
{
    heap *h = &p->shared->heap;
    memory_release(h, &a->start.memory);
    a->start.memory = memory_share(&p->now.memory);
    strand_resume(p, &a->start);
    chain_release(h, a->trail);
    progress_release(h, &a->before);
    p->attempts--;
    p->merged = true;
    p->shared->merges += !a->repeats;
}

void attempt_abandon(path *p, merge_attempt *a)
{
    heap *h = &p->shared->heap;
    progress_release(h, &p->now);
    p->now = a->before;
    strand_resume(p, &a->start);
    chain_release(h, p->trail.steps);
    p->trail.steps = a->trail;
    p->attempts--;
    p->ended_early = false;
    p->alive = true;
    /* What ended the attempt may have been a limit or an error, which must still end the path. */
    if (!p->shared->driver->may_go_on(p))
        p->alive = false;
    else if (a->repeats)
        path_fail_to_repeat(p);
    question_answered(p, a->key, false);
}

uint64_t path_history(const path *p)
{
    uint64_t counts = (uint64_t)p->now.variables << 32 | chain_count(p->now.shown);
    return hash_join(p->now.fingerprint ^ p->now.route,
                     counts + ((uint64_t)p->now.invariant << 62));
}
