#include "explore/run.h"

#include "explore/confirm.h"
#include "explore/results.h"
#include "explore/run_report.h"
#include "explore/schedule.h"
#include "explore/strategies.h"
#include "path/check.h"
#include "path/checkpoint.h"
#include "path/collect.h"
#include "path/inputs.h"
#include "path/question.h"
#include "path/seed.h"
#include "path/subspace.h"
#include "support/text.h"

static _Thread_local uint64_t stray_inputs;

void run_note_stray_input(void) { stray_inputs++; }

void run_host_code(sx_context *cx, sx_body *code, sx_path *handle, void *user)
{
    jmp_buf here;
    jmp_buf *volatile outer = cx->unwind_to;
    const char *call = cx->call;
    uint64_t resets = cx->resets;
    uint64_t strays = stray_inputs;
    host_calls outer_calls = HOST_CALLS_ENTER(&cx->host_calls);
    cx->unwind_to = &here;
    if (!setjmp(here))
        code(handle, user);
    cx->unwind_to = cx->resets == resets ? outer : NULL;
    cx->host_calls = outer_calls;
    cx->call = call;
    if (stray_inputs != strays && cx->resets == resets)
        context_fail(cx, call, SX_ERROR_STATE,
                     "sx_any_*() and sx_given() are for properties; a body or a model calls "
                     "sx_symbol() and sx_assume(), or runs such code by sx_call()");
}

bool run_body(sx_context *cx, open_path *p)
{
    uint64_t resets = cx->resets;
    path *core = &p->core;
    scopes_end_run(&cx->scopes, true);
    p->scope = scope_current(&cx->scopes);
    p->turn_began = solver_hard_queries(cx->shared.solver);
    cx->running = p;
    path_rewind(core);
    cx->subject->run(cx->subject, core);
    if (cx->resets != resets)
        return false;

    core->alive |= core->ended_early;
    /* Only a limit on the whole run may end a real path before its trail does. */
    if (trail_following(&core->trail) && core->abstract.of)
        core->abstract.of->has_gap = true;
    else if (trail_following(&core->trail) && cx->shared.driver->may_go_on(core))
        path_fail_to_repeat(core);
    if (trail_following(&core->trail))
        core->alive = false;
    core->locator = NULL;
    if (!cx->subject->checks_own_leaks)
        path_check_leaks(core);
    cx->running = NULL;
    return true;
}

/* Returns false if the run had to end first. */
static bool sweep(sx_context *cx)
{
    workspace *w = &cx->shared;
    if (limits_run_is_over(&w->limits))
        return false;
    collection c = {.shared = w, .round = ++cx->collections};
    term_begin_marking(&w->pool);
    const open_path *p = cx->open_paths;
    for (; p && heap_allows(&w->heap, 0); p = p->next)
        collection_keep(&c, &p->core);
    strategies_mark(cx, c.round);
    if (p)
        term_abandon_marking(&w->pool);
    return collection_finish(&c);
}

static bool collect_terms(sx_context *cx, bool may_come_again)
{
    workspace *w = &cx->shared;
    bool is_reluctant = solver_has_much_to_lose(w->solver) || may_come_again;
    return !term_pool_wants_sweep(&w->pool, is_reluctant) || w->heap.exhausted || sweep(cx);
}

/* Once the run has stopped, the search holds terms that no path does. */
void run_collect_terms(sx_context *cx)
{
    if (!cx->stop_reason[0])
        collect_terms(cx, false);
}

/* So that a run which came near "max-memory" leaves room for the next. */
static bool give_back_memory(sx_context *cx)
{
    workspace *w = &cx->shared;
    if (w->heap.used <= w->options.max_memory / 2 || w->heap.exhausted)
        return true;
    if (!sweep(cx))
        return false;
    term_pool_shrink(&w->pool);
    return true;
}

/* A run of one path, such as a replay, is often followed by one that builds the same terms. */
static void tidy(sx_context *cx)
{
    cx->owes_tidying = !paths_release_abandoned(cx, true) || !give_back_memory(cx) ||
                       !collect_terms(cx, cx->shared.forks == 0);
}

void run_start_clock(sx_context *cx)
{
    resources_start(cx);
    if (!cx->owes_tidying)
        return;
    tidy(cx);
    resources_measure_afresh(cx);
}

bool run_refuses_busy_context(sx_context *cx, const char *call)
{
    if (cx->subject || cx->shared.in_callback)
        context_fail(cx, call, SX_ERROR_STATE,
                     "a run is under way; after leaving one by longjmp, call sx_reset()");
    else if (cx->open_paths)
        context_fail(cx, call, SX_ERROR_STATE,
                     "a manual path is still open; finish it, drop it or call sx_reset()");
    return cx->shared.in_callback || context_is_busy(cx);
}

bool run_may_start(sx_context *cx, const char *call)
{
    if (!run_refuses_busy_context(cx, call) && cx->error.status == SX_OK)
        run_start_clock(cx);
    return !context_out_of_memory(cx, call) && cx->error.status == SX_OK;
}

void run_begin(sx_context *cx, const char *call, const subject *s)
{
    cx->call = call;
    cx->subject = s;
    cx->terms_inspected = false;
    scopes_end_run(&cx->scopes, true);
}

sx_verdict run_end(sx_context *cx)
{
    strategies_end(cx);
    paths_release_all(cx);
    context_drop_hooks(cx);
    tidy(cx);
    scopes_end_run(&cx->scopes, false);
    cx->subject = NULL;
    run_report_close(cx);
    return run_report_current(cx)->verdict;
}

sx_verdict run_end_after_reset(sx_context *cx, const char *call)
{
    cx->error.status = SX_OK; /* the errors that followed from it say less */
    context_fail(cx, call, SX_ERROR_STATE, "the body called sx_reset()");
    return SX_INVALID;
}

static void run_again(sx_context *cx, open_path *p)
{
    bool exact;
    p->core.alive = false;
    if (p->left_unexplored)
        return;
    open_path *again = schedule_subspace(cx, subspace_of(&p->core, &exact));
    if (again) {
        again->core.never_merges = p->core.never_merges;
        again->core.seeks_real_fault = p->core.seeks_real_fault;
    }
}

bool run_waiting_paths(sx_context *cx)
{
    for (;;) {
        if (cx->strategies && !strategies_take_turns(cx))
            return false;
        open_path *p = schedule_next(cx);
        if (!p)
            return true;
        if (!run_body(cx, p) || !confirm_path(cx, p))
            return false;
        if (cx->strategies)
            strategies_note_path(cx, p);
        if (p->core.runs_again)
            run_again(cx, p);
        schedule_end_turn(cx, p);
        if (cx->hooks->between_paths)
            cx->hooks->between_paths(cx->hooks);
        run_collect_terms(cx);
    }
}

static void require_all_dealt(path *p)
{
    if (!path_alive(p) || input_is_loose(p->seed->input))
        return;
    for (size_t i = 0; i < input_part_count(p->seed->input); i++) {
        input_part rest = seed_leftover(p->seed, i);
        if (rest.bytes && rest.name[0])
            path_fail(p, SX_ERROR_ARGUMENT, "the input does not fit: nothing asked for \"%s\"",
                      excerpt_of(rest.name).text);
        else if (rest.bytes)
            path_fail(p, SX_ERROR_ARGUMENT, "the input does not fit: %zu bytes are left over",
                      rest.size);
    }
}

static sx_verdict run_one_path(sx_context *cx, const char *call, const subject *s, drive how,
                               const sx_input *input)
{
    if (!input)
        context_fail(cx, call, SX_ERROR_ARGUMENT, "the input is null");
    if (!run_may_start(cx, call))
        return SX_INVALID;
    run_begin(cx, call, s);
    /* The input is copied first, as it may belong to the report that this one replaces. */
    open_path *p = paths_open(cx, how);
    if (p)
        path_follow(&p->core, input, how);
    if (!run_report_open(cx, s->raw_inputs) || !p)
        return run_end(cx);
    if (!run_body(cx, p) || !confirm_path(cx, p))
        return run_end_after_reset(cx, call);
    if (how == DRIVE_CONCRETE)
        require_all_dealt(&p->core);
    results_count_finished(cx, p);

    findings *f = cx->shared.findings;
    const char *reason = how == DRIVE_CONCRETE ? "only one input was run" : SEED_ONLY;
    if (!p->core.alive && !findings_fault_count(f))
        reason = "the input did not reach the end: an assumption or a limit stopped it";
    findings_add_gap(f, reason, NULL);
    return run_end(cx);
}

sx_verdict run_input(sx_context *cx, const char *call, const subject *s, const sx_input *input)
{
    return run_one_path(cx, call, s, DRIVE_CONCRETE, input);
}

sx_verdict run_seed(sx_context *cx, const char *call, const subject *s, const sx_input *input)
{
    return run_one_path(cx, call, s, DRIVE_SEEDED, input);
}
