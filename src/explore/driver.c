#include "explore/driver.h"

#include "explore/callback.h"
#include "explore/prover.h"
#include "explore/results.h"
#include "explore/schedule.h"
#include "support/clock.h"

static path *new_path(workspace *w, drive how)
{
    open_path *p = paths_open(context_of(w), how);
    return p ? &p->core : NULL;
}

static bool forked(path *parent_core, path *child_core, term condition)
{
    sx_context *cx = context_of(parent_core->shared);
    open_path *parent = open_path_of(parent_core), *child = open_path_of(child_core);
    child->scope = parent->scope;
    parent->scope_shared = true;
    child->is_outside_search = parent->is_outside_search;
    if (child_core->abstract.of)
        return vector_push(&cx->shared.heap, &cx->prover->waiting, child);
    if (cx->shared.options.search == SEARCH_BEST_FIRST || cx->strategies)
        child->branch = schedule_branch_site(parent);

    bool kept = true;
    if (cx->callbacks.on_fork) {
        sx_expr shown = expr_handle(cx, parent->scope, condition);
        CALL_BACK(cx, kept = cx->callbacks.on_fork(parent->handle, child->handle, shown,
                                                   cx->callbacks.user));
    }
    if (!kept) {
        path_note_gap(parent_core, "on_fork discarded a path");
        paths_release(cx, child);
    } else if (child_core->drive == DRIVE_EXPLORE) {
        schedule_path(cx, child);
        if (cx->hooks->forked)
            cx->hooks->forked(cx->hooks, parent);
        if (cx->queue.search == SEARCH_BEST_FIRST)
            schedule_yield_if_due(parent, child->branch);
    }
    return kept;
}

static void found_fault(path *p, size_t index, bool replayable)
{
    sx_context *cx = context_of(p->shared);
    fresh_fault fault = {index,
                         replayable,
                         replayable && p->bounds_are_guessed,
                         p->now.route,
                         p->bounds_are_guessed ? path_address(p) : 0,
                         p->now.shown,
                         p->now.doubt,
                         p->forks};
    if (!cx->subject)
        results_announce_fault(cx, index);
    else if (vector_push(&cx->shared.heap, &cx->fresh_faults, fault))
        chain_share(fault.shown);
}

static bool wants_flip(path *p, bool side)
{
    sx_context *cx = context_of(p->shared);
    bool wanted = !open_path_of(p)->is_outside_search;
    if (wanted && cx->callbacks.want_flip)
        CALL_BACK(cx, wanted = cx->callbacks.want_flip(open_path_of(p)->handle, path_address(p),
                                                       side, cx->callbacks.user));
    return wanted;
}

static void flipped(path *p, sx_input *input)
{
    results_deliver(context_of(p->shared), input, "flip");
}

static bool may_go_on(path *p)
{
    bool stop = schedule_must_stop(context_of(p->shared), !p->replay);
    if (stop && p->replay)
        p->replay->cut_short = true;
    else if (stop)
        schedule_leave_unexplored(context_of(p->shared), open_path_of(p));
    const open_path *open = open_path_of(p);
    return !stop && (!open->most_steps ||
                     (p->now.steps <= open->most_steps && clock_nanoseconds() < open->ends_at));
}

static void set_aside(path *p)
{
    open_path_of(p)->yielded = true;
    p->alive = false;
}

static void fail(workspace *w, sx_status status, const char *message)
{
    if (!context_out_of_memory(context_of(w), context_of(w)->call))
        context_fail(context_of(w), context_of(w)->call, status, "%s", message);
}

const driver context_driver = {
    .new_path = new_path,
    .forked = forked,
    .found_fault = found_fault,
    .wants_flip = wants_flip,
    .flipped = flipped,
    .may_go_on = may_go_on,
    .set_aside = set_aside,
    .fail = fail,
};
