#include "path/decide.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "expr/lookup.h"
#include "path/abstraction.h"
#include "path/check.h"
#include "path/checkpoint.h"
#include "path/costs.h"
#include "path/merge.h"
#include "path/question.h"
#include "path/subspace.h"
#include "path/test_case.h"
#include "path/trace.h"

/* Where unwritten memory alone made the difference, a flip is the seed once more. */
static bool repeats_seed(path *p, const sx_input *input)
{
    sx_input *own = path_test_case(p, p->model, TERM_TRUE);
    size_t size, own_size;
    const uint8_t *bytes = sx_input_bytes(input, &size),
                  *own_bytes = sx_input_bytes(own, &own_size);
    bool same = size == own_size && (!size || memcmp(bytes, own_bytes, size) == 0);
    sx_input_free(own);
    return same;
}

/* Hands the driver an input that meets `wanted`, which the seed does not. */
static answer flip(path *p, term wanted, bool side)
{
    const driver *d = p->shared->driver;
    if (p->drive != DRIVE_SEEDED || !d->wants_flip(p, side) || !path_alive(p))
        return ANSWER_UNDECIDED;
    model *found = NULL;
    answer result = path_solve(p, wanted, &found);
    if (result == ANSWER_UNDECIDED)
        path_note_undecided(p);
    if (result != ANSWER_POSSIBLE)
        return result;
    solver_revert(p->shared->solver, p->constraints, wanted, &found, p->model);
    sx_input *input = path_test_case(p, found, wanted);
    model_release(path_pool(p), found);
    if (!input || (term_at(path_pool(p), wanted)->uninitialized && repeats_seed(p, input)))
        sx_input_free(input);
    else
        d->flipped(p, input);
    return result;
}

void path_leave_out_others(path *p, term condition)
{
    if (p->trace && path_evaluate(p, condition)) {
        trace_note(p, condition, EVENT_GIVEN);
        return;
    }
    if (p->trace)
        trace_branch(p, condition);
    else if (p->drive == DRIVE_SEEDED && condition != TERM_FALSE && !path_evaluate(p, condition))
        flip(p, condition, true);
    if (p->abstract.state)
        p->abstract.of->leaves_inputs_out = true;
    path_impose(p, condition);
}

bool path_assume(path *p, term condition)
{
    if (condition == TERM_TRUE)
        return path_alive(p);
    uint64_t key = question_key(p, ASK_ASSUME, condition), unused;
    if (question_settled(p, key, &unused))
        return path_alive(p);
    path_leave_out_others(p, condition);
    question_answered(p, key, 0);
    return path_alive(p);
}

static bool follow_seed(path *p, term condition)
{
    if (p->trace)
        return trace_branch(p, condition);
    bool side = path_evaluate(p, condition);
    term other = side ? term_not(path_pool(p), condition) : condition;
    if (flip(p, other, !side) != ANSWER_IMPOSSIBLE)
        path_constrain(p, term_not(path_pool(p), other));
    return side && path_alive(p);
}

/* On a doomed path: keeps just the inputs that give `x` the value that the model does. */
static uint64_t follow_model(path *p, term x)
{
    term_pool *pool = path_pool(p);
    uint64_t value = path_evaluate(p, x);
    path_constrain(p, term_eq(pool, x, term_const(pool, term_width(pool, x), value)));
    return path_alive(p) ? value : 0;
}

static bool may_fork(path *p)
{
    uint64_t most = p->shared->options.max_depth;
    if (path_leaves_attempt(p))
        return false;
    if (p->between_checkpoints) {
        path_give_up(p, "the engine could not save its state to fork here");
    } else if (p->seeks_real_fault && p->shared->seeking_forks_left-- <= 0) {
        p->alive = false;
    } else if (p->depth >= most && !p->abstract.of) {
        char reason[MESSAGE_BYTES];
        snprintf(reason, sizeof reason, "a path forked more than %" PRIu64 " times (max-depth)",
                 most);
        charge_cut(p, false);
        path_give_up(p, reason);
    }
    return path_alive(p);
}

/* Makes the false side of a fork. A child that will run again builds its own progress, and keeps
 * just the inputs until then, so that a callback can ask for its test case. */
static path *spawn(path *p, uint64_t key, term condition, model *m)
{
    heap *h = &p->shared->heap;
    path *child = p->shared->driver->new_path(p->shared, p->drive);
    if (!child)
        return NULL;
    child->depth = p->depth;
    child->merged = p->merged;
    child->never_merges = p->never_merges;
    child->seeks_real_fault = p->seeks_real_fault;
    child->abstract = p->abstract;
    child->abstract.ran_new_code = false;
    chain_share(child->abstract.visits);
    child->subspace = p->subspace;
    child->forks = chain_share(p->forks);
    subspace_note_fork(child, term_not(path_pool(p), condition));
    child->model = model_share(m);
    child->constraints = constraints_share(p->constraints);
    path_constrain(child, term_not(path_pool(p), condition));
    if (p->drive == DRIVE_MANUAL) {
        child->now = progress_share(&p->now);
    } else {
        child->now.inputs = chain_share(p->now.inputs);
        child->now.late_bytes = chain_share(p->now.late_bytes);
        child->checkpoint = checkpoint_share(p->checkpoint);
        child->trail.steps = chain_share(p->trail.steps);
        trail_record(h, &child->trail.steps, key, false);
    }
    child->site = p->site;
    return child;
}

/* Both sides are feasible, and `models` has one for each. `p` goes on as the true side. */
static path *split(path *p, uint64_t key, term condition, model *const models[2])
{
    if (!may_fork(p))
        return NULL;
    p->depth++;
    p->shared->forks++;
    charge_fork(p);
    path *child = spawn(p, key, condition, models[false]);
    path_adopt_model(p, model_share(models[true]));
    path_constrain(p, condition);
    subspace_note_fork(p, condition);
    question_answered(p, key, true);
    return child;
}

static bool explore_sides(path *p, uint64_t key, term condition, path **child, guest_saver *save)
{
    bool known;
    if (path_finds_stated(p, condition, &known)) {
        question_answered(p, key, known);
        return known && path_alive(p);
    }
    term_pool *pool = path_pool(p);
    term sides[2] = {term_not(pool, condition), condition};
    known = solver_known_side(p->shared->solver, condition, p->model);
    model *models[2] = {NULL, NULL};
    answer other = path_solve(p, sides[!known], &models[!known]);

    /* With the model stage off, as in the benchmark's baseline, the known side is solved too. */
    if (other != ANSWER_POSSIBLE || (p->shared->options.solver_stages & STAGE_MODEL) ||
        path_solve(p, sides[known], &models[known]) != ANSWER_POSSIBLE)
        models[known] = model_share(p->model);

    if (other == ANSWER_POSSIBLE) {
        if (save)
            path_checkpoint(p, save(p));
        *child = split(p, key, condition, models);
        known = true;
    } else {
        question_answered(p, key, known);
    }
    /* Callbacks come after this, since they may leave by longjmp. */
    model_release(pool, models[false]);
    model_release(pool, models[true]);
    if (other == ANSWER_UNDECIDED) {
        path_note_undecided(p);
        path_constrain(p, sides[known]);
    }
    if (*child && !p->shared->driver->forked(p, *child, condition))
        *child = NULL;
    return known && path_alive(p);
}

bool path_fork(path *p, term condition, path **child)
{
    *child = NULL;
    if (condition == TERM_TRUE || condition == TERM_FALSE)
        return condition == TERM_TRUE && path_alive(p);
    if (p->is_doomed)
        return follow_model(p, condition);
    if (!path_check_initialized(p, condition, "a branch"))
        return false;
    if (path_follows_seed(p))
        return follow_seed(p, condition);
    uint64_t key = question_key(p, ASK_BRANCH, condition), side;
    return question_settled(p, key, &side) ? side : explore_sides(p, key, condition, child, NULL);
}

bool path_may_save_late(const path *p, term condition)
{
    return p->between_checkpoints && path_wants_checkpoint(p) && !p->is_doomed &&
           !term_at(path_pool(p), condition)->uninitialized;
}

bool path_branch_saving_late(path *p, term condition, guest_saver *save)
{
    path *queued = NULL;
    return explore_sides(p, question_key(p, ASK_BRANCH, condition), condition, &queued, save);
}

bool path_branch(path *p, term condition)
{
    path *queued;
    return path_fork(p, condition, &queued);
}

static term equals(path *p, term x, uint64_t value)
{
    term_pool *pool = path_pool(p);
    return term_eq(pool, x, term_const(pool, term_width(pool, x), value));
}

/* Sets `*difference` if some feasible value of `x` differs from `value` among the bits of `mask`.
 */
static answer differ_within(path *p, term x, uint64_t value, uint64_t mask, uint64_t *difference)
{
    term_pool *pool = path_pool(p);
    term part = term_and(pool, x, term_const(pool, term_width(pool, x), mask));
    model *found = NULL;
    answer result = path_solve(p, term_not(pool, equals(p, part, value & mask)), &found);
    if (result == ANSWER_POSSIBLE)
        *difference = value ^ term_evaluate(pool, x, found);
    model_release(pool, found);
    return result;
}

static unsigned highest_bit(uint64_t bits)
{
    unsigned bit = 63;
    while (!(bits >> bit))
        bit--;
    return bit;
}

/* Returns the bits in which some other feasible value of `x` differs; 0 once `x` is `value`. */
static uint64_t find_difference(path *p, term x, uint64_t value)
{
    uint64_t key = question_key(p, ASK_SPLIT, x), difference;
    if (question_settled(p, key, &difference))
        return difference;
    answer other = differ_within(p, x, value, UINT64_MAX, &difference);
    if (other == ANSWER_UNDECIDED)
        path_note_undecided(p);
    if (!difference)
        path_constrain(p, equals(p, x, value));
    /* Flips reach every value only if all seeds split alike: at the highest bit that can differ. */
    while (p->drive == DRIVE_SEEDED && other == ANSWER_POSSIBLE && difference)
        other = differ_within(p, x, value, ~low_mask(highest_bit(difference) + 1), &difference);
    question_answered(p, key, difference);
    return difference;
}

/* Forking on a bit that two values differ in, and not on one value at a time, keeps every path
 * within 64 forks however many values there are. */
uint64_t path_enumerate(path *p, term x)
{
    if (p->is_doomed)
        return follow_model(p, x);
    if (!term_is_const(path_pool(p), x))
        path_check_initialized(p, x, "a choice");
    if (p->trace)
        return trace_value(p, x, EVENT_CHOICE);
    for (;;) {
        uint64_t value = path_example(p, x);
        uint64_t difference = term_is_const(path_pool(p), x) ? 0 : find_difference(p, x, value);
        if (!difference)
            return path_alive(p) ? value : 0;
        path_branch(p, term_extract(path_pool(p), x, highest_bit(difference), 1));
    }
}

answer path_query(path *p, term condition)
{
    if (path_alive(p) && (condition == TERM_TRUE || condition == TERM_FALSE))
        return condition == TERM_TRUE ? ANSWER_POSSIBLE : ANSWER_IMPOSSIBLE;
    if (p->trace && !p->shared->in_callback)
        return path_evaluate(p, condition) ? ANSWER_POSSIBLE : ANSWER_IMPOSSIBLE;
    uint64_t key = question_key(p, ASK_QUERY, condition), result;
    if (!question_settled(p, key, &result)) {
        result = path_solve(p, condition, NULL);
        question_answered(p, key, result);
    }
    return (answer)result;
}

uint64_t path_example(path *p, term x)
{
    if (term_is_const(path_pool(p), x))
        return path_alive(p) ? term_value(path_pool(p), x) : 0;
    uint64_t key = question_key(p, ASK_EXAMPLE, x), value;
    if (!question_settled(p, key, &value)) {
        value = path_evaluate(p, x);
        question_answered(p, key, value);
    }
    return value;
}

interval path_range(path *p, term x)
{
    term_pool *pool = path_pool(p);
    if (term_is_const(pool, x))
        return (interval){term_value(pool, x), term_value(pool, x)};
    if (p->trace)
        return term_range(pool, x);
    uint64_t least_key = question_key(p, ASK_LEAST, x), most_key = question_key(p, ASK_MOST, x);
    interval range = {0, 0};
    if (question_settled(p, least_key, &range.least)) {
        question_settled(p, most_key, &range.most);
        return path_alive(p) ? range : (interval){0, 0};
    }
    uint64_t began = query_begins(p);
    range = solver_range(p->shared->solver, p->constraints, term_expand(pool, x));
    charge_query(p, began);
    question_answered(p, least_key, range.least);
    question_answered(p, most_key, range.most);
    return range;
}

bool path_restrict(path *p, term condition, const char *reason)
{
    if (condition == TERM_TRUE)
        return path_alive(p);
    uint64_t key = question_key(p, ASK_RESTRICT, condition), unused;
    if (question_settled(p, key, &unused))
        return path_alive(p);
    /* Nothing more is lost: the report says already that little was covered, or the path fails. */
    if (p->trace && path_evaluate(p, condition))
        return path_assume(p, condition);
    if (p->trace) {
        path_give_up(p, reason);
        return false;
    }
    if (p->is_doomed && path_evaluate(p, condition))
        return path_impose(p, condition);
    if (path_solve(p, term_not(path_pool(p), condition), NULL) != ANSWER_IMPOSSIBLE) {
        if (path_regrets_merging(p))
            return false;
        path_note_gap(p, reason);
        if (!path_impose(p, condition) && p->replay)
            p->replay->cut_short = true;
    }
    question_answered(p, key, 0);
    return path_alive(p);
}

uint64_t path_pin(path *p, term x, const char *reason)
{
    uint64_t value = path_example(p, x);
    return path_restrict(p, equals(p, x, value), reason) ? value : 0;
}
