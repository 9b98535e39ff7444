#include "explore/schedule.h"

#include <math.h>

#include "explore/callback.h"
#include "explore/results.h"
#include "explore/run_report.h"
#include "explore/strategies.h"
#include "path/checkpoint.h"
#include "path/subspace.h"
#include "support/clock.h"
#include "support/hash.h"

/* Under best-first search a path gives up its turn after this many queries to a back end, or a loop
 * with a symbolic bound could keep all others waiting. A loop that is cheap to solve runs on, since
 * that is what reaches the ends of buffers. Only a path that has a checkpoint can be put aside. */
enum { HARD_QUERIES_IN_A_TURN = 16 };

enum { MANY_PATHS = 1000 };

uint64_t schedule_branch_site(const open_path *p)
{
    const path *core = &p->core;
    uint64_t address = path_address(core);
    if (core->locator)
        return address;
    if (!core->site.file && !core->site.line && !address)
        return p->caller;
    return hash_join(hash_join((uintptr_t)core->site.file, core->site.line), address);
}

void schedule_path(sx_context *cx, open_path *p)
{
    if (p->queued)
        return;
    const options *o = &cx->shared.options;
    uint64_t search = cx->hooks && o->split ? SEARCH_BFS : o->search;
    if (!cx->queue.count && cx->queue.search != search)
        queue_reset(&cx->shared.heap, &cx->queue, search, o->seed);
    queue_entry entry = {.path = p, .site = p->branch, .had_turn = p->yielded};
    if (p->core.drive != DRIVE_EXPLORE && o->search == SEARCH_BEST_FIRST)
        entry.site = schedule_branch_site(p);
    p->queued = true;
    if (cx->queue.search == SEARCH_CUSTOM && !cx->callbacks.priority)
        context_fail(cx, cx->call, SX_ERROR_STATE, "search=custom needs the callback `priority`");
    else if (cx->queue.search == SEARCH_CUSTOM)
        CALL_BACK(cx, entry.priority = cx->callbacks.priority(p->handle, cx->callbacks.user));
    if (isnan(entry.priority))
        entry.priority = -INFINITY;
    p->queued = queue_add(&cx->shared.heap, &cx->queue, entry);
}

void schedule_end_turn(sx_context *cx, open_path *p)
{
    if (!p->yielded || p->left_unexplored) {
        results_count_finished(cx, p);
        paths_release(cx, p);
        return;
    }
    p->core.alive = true;
    schedule_path(cx, p);
    p->yielded = false;
}

open_path *schedule_subspace(sx_context *cx, chain *subspace)
{
    open_path *p = paths_open(cx, DRIVE_EXPLORE);
    if (p) {
        subspace_enter(&p->core, subspace);
        schedule_path(cx, p);
    }
    return p;
}

void schedule_stop(sx_context *cx, const char *reason)
{
    if (cx->stop_reason[0])
        return;
    snprintf(cx->stop_reason, sizeof cx->stop_reason, "%s", reason[0] ? reason : "the run stopped");
    findings_add_gap(cx->shared.findings, cx->stop_reason, NULL);
}

bool schedule_must_stop(sx_context *cx, bool counts_apply)
{
    uint64_t now = clock_nanoseconds();
    results_report_progress(cx, now);
    if (cx->hooks && cx->hooks->poll)
        cx->hooks->poll(cx->hooks, now);
    if (cx->strategies)
        strategies_poll(cx, now);
    if (context_out_of_memory(cx, cx->call) || cx->spoiled || (counts_apply && cx->stop_reason[0]))
        return true;
    char reason[MESSAGE_BYTES];
    if (!run_report_limit_reached(cx, now, counts_apply, reason, sizeof reason))
        return false;
    if (counts_apply)
        schedule_stop(cx, reason);
    return true;
}

void schedule_leave_unexplored(sx_context *cx, open_path *p)
{
    if (cx->hooks && !p->left_unexplored && !p->is_outside_search)
        cx->hooks->left_unexplored(cx->hooks, p);
    p->left_unexplored = true;
}

/* Freeing many paths takes long. It can wait if the host has never seen their handles. */
static bool may_abandon_waiting(const sx_context *cx)
{
    const sx_callbacks *calls = &cx->callbacks;
    return cx->hooks && cx->queue.count >= MANY_PATHS && !cx->abandoned_paths && !calls->on_fork &&
           !calls->on_release && !calls->priority;
}

/* Between runs of the body, when every open path is waiting. */
static void abandon_waiting(sx_context *cx)
{
    strategies_end(cx);
    for (open_path *p; cx->hooks->keeps_frontier && (p = paths_take_waiting(cx));)
        schedule_leave_unexplored(cx, p);
    queue_reset(&cx->shared.heap, &cx->queue, cx->queue.search, cx->queue.random);
    cx->abandoned_paths = cx->open_paths;
    cx->open_paths = NULL;
}

open_path *schedule_next(sx_context *cx)
{
    uint64_t shards = cx->hooks ? cx->shared.options.split : 0;
    if (shards && cx->queue.count >= shards)
        schedule_stop(cx, "the search was split into shards; run each, and merge their reports");
    if (!cx->queue.count || !schedule_must_stop(cx, true))
        return paths_take_waiting(cx);
    if (may_abandon_waiting(cx))
        abandon_waiting(cx);
    for (open_path *p; (p = paths_take_waiting(cx)); paths_release(cx, p))
        schedule_leave_unexplored(cx, p);
    return NULL;
}

void schedule_yield_if_due(open_path *p, uint64_t branch)
{
    uint64_t spent = solver_hard_queries(p->core.shared->solver) - p->turn_began;
    if (spent < HARD_QUERIES_IN_A_TURN || !p->core.checkpoint || !path_alive(&p->core))
        return;
    p->branch = branch;
    p->yielded = true;
    p->core.alive = false;
}
