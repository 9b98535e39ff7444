#include "explore/prover.h"

#include "explore/run.h"
#include "explore/trial.h"
#include "report/coverage.h"

enum { SHORT_TRIAL = 1 << 18, SEEDED_TRIAL = 1 << 16, MOST_TRIED_ENDS = 8, EAGER_TRIES = 16 };

void prover_release_paths(sx_context *cx, prover *pr)
{
    while (pr->waiting.count)
        paths_release(cx, vector_pop(&pr->waiting));
}

static void drop_leads(abstraction *a)
{
    while (a->leads.count)
        sx_input_free(vector_pop(&a->leads).input);
}

void prover_free(heap *h, prover *pr)
{
    if (pr->abstraction) {
        drop_leads(pr->abstraction);
        vector_free(h, &pr->abstraction->leads);
        map_free(h, &pr->abstraction->new_code);
        pr->abstraction->methods->free(pr->abstraction);
    }
    vector_free(h, &pr->waiting);
    map_free(h, &pr->doubts);
    sx_input_free(pr->last_lead);
    pr->abstraction = NULL;
    pr->last_lead = NULL;
}

static void start_over(sx_context *cx, prover *pr)
{
    abstraction *a = pr->abstraction;
    prover_release_paths(cx, pr);
    a->methods->start_over(a);
    a->must_start_over = a->has_gap = a->leaves_inputs_out = false;
    map_free(&cx->shared.heap, &pr->doubts);
    map_free(&cx->shared.heap, &a->new_code);
    pr->has_started = true;
    pr->paths_in_doubt = 0;
    open_path *root = paths_open(cx, DRIVE_EXPLORE);
    if (!root)
        return;
    root->is_outside_search = true;
    root->core.abstract.of = a;
    (void)vector_push(&cx->shared.heap, &pr->waiting, root);
}

static bool is_known(const sx_context *cx, uint64_t fault_key)
{
    return findings_has_fault(cx->shared.findings, fault_key);
}

static void keep_as_last(prover *pr, abstract_lead *l)
{
    sx_input_free(pr->last_lead);
    pr->last_lead = l->input;
    l->input = NULL;
}

/* Where a run on constants shows nothing, the solver may still find the fault along the same path:
 * with another length, say, or by bounds that only a symbolic index shows. */
static trial solve_along(sx_context *cx, const sx_input *input)
{
    return run_trial(cx, input, DRIVE_SEEDED, SEEDED_TRIAL);
}

/* Returns false if the context was reset. After the first few for one fault, ever fewer are tried.
 */
static bool try_lead(sx_context *cx, prover *pr, abstract_lead *l)
{
    uint64_t tries = 1;
    if (l->fault_key) {
        uint64_t *doubts = map_insert(&cx->shared.heap, &pr->doubts, l->fault_key);
        if (!doubts || is_known(cx, l->fault_key))
            return true;
        tries = ++*doubts;
    }
    bool is_round = (tries & (tries - 1)) == 0;
    if (tries > EAGER_TRIES && !is_round)
        return true;
    trial result = run_trial(cx, l->input, DRIVE_CONCRETE, SHORT_TRIAL);
    if (result.context_was_reset)
        return false;
    pr->has_ending |= result.reached_end;
    if (!l->fault_key || is_known(cx, l->fault_key))
        return true;
    bool goes_on = pr->abstraction->kind != ABSTRACT_BY_INDUCTION;
    if (goes_on && tries > 1 && is_round && solve_along(cx, l->input).context_was_reset)
        return false;
    keep_as_last(pr, l);
    return true;
}

static bool has_doubts(const sx_context *cx, const prover *pr)
{
    for (size_t i = 0; i < pr->doubts.capacity; i++)
        if (pr->doubts.slots[i].epoch == pr->doubts.epoch && !is_known(cx, pr->doubts.slots[i].key))
            return true;
    return false;
}

static void explain_failure(sx_context *cx, const abstraction *a)
{
    char warning[2 * MESSAGE_BYTES];
    snprintf(warning, sizeof warning, "the invariants gave no proof: %s", a->obstacle);
    if (a->has_invariants && !cx->shared.has_wrong_invariant)
        findings_add_warning(cx->shared.findings, warning);
}

/* The last lead gets all the steps that it needs. If it is a fault, the rest may yet be proved. */
static prover_status fail(sx_context *cx, prover *pr)
{
    size_t faults = findings_fault_count(cx->shared.findings);
    if (pr->last_lead && run_trial(cx, pr->last_lead, DRIVE_CONCRETE, UNLIMITED).context_was_reset)
        return PROVER_WAS_RESET;
    if (pr->last_lead && findings_fault_count(cx->shared.findings) == faults &&
        solve_along(cx, pr->last_lead).context_was_reset)
        return PROVER_WAS_RESET;
    sx_input_free(pr->last_lead);
    pr->last_lead = NULL;
    if (findings_fault_count(cx->shared.findings) == faults) {
        explain_failure(cx, pr->abstraction);
        return PROVER_FAILED;
    }
    start_over(cx, pr);
    return PROVER_GOES_ON;
}

static prover_status refine_or_fail(sx_context *cx, prover *pr)
{
    if (!pr->abstraction->methods->refine(pr->abstraction))
        return fail(cx, pr);
    start_over(cx, pr);
    return PROVER_GOES_ON;
}

static prover_status conclude(sx_context *cx, prover *pr)
{
    abstraction *a = pr->abstraction;
    if (pr->paths_in_doubt || has_doubts(cx, pr))
        return refine_or_fail(cx, pr);
    bool loops_end = a->methods->loops_end(a);
    if (!loops_end && !a->has_invariants)
        return refine_or_fail(cx, pr);
    if (!loops_end)
        findings_add_assumption(cx->shared.findings,
                                "every loop ends: the invariants rule out faults, but no variable "
                                "was found that moves one way in each round");
    /* A real path reached the first head, and from there on none is left out or runs for ever. */
    pr->has_ending |= loops_end && a->has_loops && a->states && !a->leaves_inputs_out;
    return PROVER_PROVED;
}

static void end_turn(sx_context *cx, prover *pr, open_path *p)
{
    path *core = &p->core;
    bool wants_ending = path_alive(core) && !pr->has_ending && pr->tried_ends < MOST_TRIED_ENDS;
    pr->tried_ends += wants_ending;
    if (wants_ending || core->abstract.ran_new_code)
        path_add_lead(core, 0, core->model);
    core->abstract.ran_new_code = false;
    if (p->yielded && vector_push(&cx->shared.heap, &pr->waiting, p)) {
        p->yielded = false;
        core->alive = true;
    } else {
        paths_release(cx, p);
    }
}

/* The invariant that one check lacks may show only in a check on the other side of a branch: with
 * `n < 32 ? n : 31` bytes copied, it is the first side that compares `p + n` with the end. */
static bool has_seen_enough(prover *pr, bool is_in_doubt)
{
    enum { MOST_PATHS_IN_DOUBT = 32 };
    const abstraction *a = pr->abstraction;
    if (a->kind != ABSTRACT_BY_INDUCTION || (!is_in_doubt && !pr->paths_in_doubt))
        return false;
    return a->methods->has_learned(a) || ++pr->paths_in_doubt > MOST_PATHS_IN_DOUBT;
}

static prover_status follow_leads(sx_context *cx, prover *pr)
{
    abstraction *a = pr->abstraction;
    bool is_in_doubt = false;
    for (size_t i = 0; i < a->leads.count; i++) {
        abstract_lead *l = &a->leads.items[i];
        if (!try_lead(cx, pr, l))
            return PROVER_WAS_RESET;
        is_in_doubt |= l->fault_key && !is_known(cx, l->fault_key);
        if (is_in_doubt && a->kind == ABSTRACT_BY_INDUCTION)
            break;
    }
    drop_leads(a);
    if (!a->must_start_over && (a->has_gap || has_seen_enough(pr, is_in_doubt)))
        return refine_or_fail(cx, pr);
    /* Otherwise pruning goes on, since most of its paths are real and another may show it. */
    if (a->must_start_over ||
        (is_in_doubt && a->kind != ABSTRACT_BY_INDUCTION && a->methods->refine(a)))
        start_over(cx, pr);
    return PROVER_GOES_ON;
}

prover_status prover_step(sx_context *cx, prover *pr)
{
    abstraction *a = pr->abstraction;
    if (!pr->has_started)
        start_over(cx, pr);
    if (!pr->waiting.count)
        return cx->shared.heap.exhausted ? PROVER_FAILED : conclude(cx, pr);
    open_path *p = vector_pop(&pr->waiting);
    if (!a->methods->is_current(a, &p->core)) {
        paths_release(cx, p);
        return PROVER_GOES_ON;
    }
    cx->prover = pr;
    if (!run_body(cx, p))
        return PROVER_WAS_RESET;
    cx->prover = NULL;
    /* A path that the run's end cut short leaves the proof unfinished. */
    if (p->left_unexplored || cx->spoiled) {
        paths_release(cx, p);
        return PROVER_FAILED;
    }
    end_turn(cx, pr, p);
    return follow_leads(cx, pr);
}

size_t prover_unconfirmed_code(const sx_context *cx, const prover *pr)
{
    const map *events = &pr->abstraction->new_code;
    size_t count = 0;
    for (size_t i = 0; i < events->capacity; i++) {
        const map_slot *s = &events->slots[i];
        count +=
            s->epoch == events->epoch && s->key / EVENT_COUNT != NOT_LISTED &&
            !cx->shared.coverage->probes.items[s->key / EVENT_COUNT].counts[s->key % EVENT_COUNT];
    }
    return count;
}
