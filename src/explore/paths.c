#include "explore/paths.h"

#include <math.h>

#include "explore/accounts.h"
#include "path/checkpoint.h"
#include "path/subspace.h"
#include "path/test_case.h"
#include "report/print.h"
#include "support/clock.h"
#include "support/hash.h"

#define PROGRESS_INTERVAL (NANOSECONDS_PER_SECOND / 4)

/* Under best-first search a path gives up its turn after this many queries to a back end, or a loop
 * with a symbolic bound could keep all others waiting. A loop that is cheap to solve runs on, since
 * that is what reaches the ends of buffers. Only a path that has a checkpoint can be put aside. */
enum { HARD_QUERIES_IN_A_TURN = 16 };

enum { MANY_PATHS = 1000 };

typedef struct {
    bool nested;
    const char *call;
} callback_frame;

static callback_frame enter_callback(sx_context *cx)
{
    callback_frame frame = {cx->shared.in_callback, cx->call};
    cx->shared.in_callback = true;
    return frame;
}

static void leave_callback(sx_context *cx, callback_frame frame)
{
    cx->shared.in_callback = frame.nested;
    cx->call = frame.call;
}

/* Runs a statement that calls the host. */
#define CALL_BACK(cx, statement)                                                                   \
    do {                                                                                           \
        callback_frame frame = enter_callback(cx);                                                 \
        host_calls outer = HOST_CALLS_ENTER(&(cx)->host_calls);                                    \
        statement;                                                                                 \
        (cx)->host_calls = outer;                                                                  \
        leave_callback(cx, frame);                                                                 \
    } while (0)

sx_expr expr_handle(sx_context *cx, scope s, term t)
{
    if (!cx->scopes.in_run && t != TERM_NONE)
        term_make_permanent(&cx->shared.pool, t);
    return (sx_expr){cx, s << TERM_ID_BITS | t};
}

open_path *paths_open(sx_context *cx, drive how)
{
    heap *h = &cx->shared.heap;
    open_path *p = heap_alloc(h, sizeof *p);
    sx_path *handle = p ? handle_new(h, &cx->handles, cx, p) : NULL;
    if (!handle) {
        heap_free(h, p);
        return NULL;
    }
    *p = (open_path){.handle = handle, .next = cx->open_paths};
    p->scope = cx->scopes.root;
    p->scope_shared = true;
    if (p->next)
        p->next->previous = p;
    cx->open_paths = p;
    path_init(&p->core, &cx->shared, how);
    return p;
}

static void free_path(sx_context *cx, open_path *p)
{
    handle_retire(&cx->handles, p->handle);
    trail_clear(&cx->shared.heap, &p->replay.shown);
    path_clear(&p->core);
    heap_free(&cx->shared.heap, p);
}

void paths_release(sx_context *cx, open_path *p)
{
    bool is_news = !p->released && !p->core.replay;
    p->released = true;
    if (cx->callbacks.on_release && is_news)
        CALL_BACK(cx, cx->callbacks.on_release(p->handle, cx->callbacks.user));
    if (p->queued)
        queue_remove(&cx->queue, p);
    *(p->previous ? &p->previous->next : &cx->open_paths) = p->next;
    if (p->next)
        p->next->previous = p->previous;
    free_path(cx, p);
}

bool paths_release_abandoned(sx_context *cx, bool hurried)
{
    while (cx->abandoned_paths && (!hurried || heap_allows(&cx->shared.heap, 0))) {
        open_path *p = cx->abandoned_paths;
        cx->abandoned_paths = p->next;
        free_path(cx, p);
    }
    return !cx->abandoned_paths;
}

static open_path *take_waiting(sx_context *cx)
{
    open_path *p = queue_take(&cx->shared.heap, &cx->queue);
    if (p)
        p->queued = false;
    return p;
}

static void release_waiting(sx_context *cx)
{
    for (open_path *p; (p = take_waiting(cx));)
        paths_release(cx, p);
}

void paths_release_all(sx_context *cx)
{
    release_waiting(cx);
    while (cx->open_paths)
        paths_release(cx, cx->open_paths);
}

void paths_deliver(sx_context *cx, sx_input *input, const char *label)
{
    error_record error;
    cx->delivering = input;
    if (cx->folder && folder_add_to_corpus(cx->folder, input, &error) != SX_OK)
        context_fail(cx, cx->call, error.status, "%s", error.message);
    if (cx->shared.options.log == LOG_PATHS) {
        writer log = writer_to_stream(stderr);
        write_format(&log, "symexe: %s\n", label);
        print_input(&log, input);
    }
    if (cx->callbacks.on_input)
        CALL_BACK(cx, cx->callbacks.on_input(input, cx->callbacks.user));
    cx->delivering = NULL;
    sx_input_free(input);
}

void paths_count_finished(sx_context *cx, open_path *p)
{
    if (!path_alive(&p->core))
        return;
    findings_count_paths(cx->shared.findings, 1);
    bool wanted = cx->callbacks.on_input || cx->folder || cx->shared.options.log == LOG_PATHS;
    if (!wanted || p->core.drive == DRIVE_SEEDED)
        return;
    sx_input *input = path_test_case(&p->core, p->core.model, TERM_TRUE);
    if (input)
        paths_deliver(cx, input, "path");
}

void paths_announce_fault(sx_context *cx, size_t index)
{
    findings *f = cx->shared.findings;
    if (cx->folder) {
        error_record error;
        const char *file = folder_add_fault(cx->folder, findings_fault(f, index)->input, &error);
        if (file)
            findings_set_input_file(f, index, file);
        else
            context_fail(cx, cx->call, error.status, "%s", error.message);
    }
    if (cx->shared.options.log != LOG_OFF) {
        writer log = writer_to_stream(stderr);
        write_text(&log, "symexe: ");
        print_fault(&log, findings_fault(f, index));
    }
    if (cx->callbacks.on_fault)
        CALL_BACK(cx, cx->callbacks.on_fault(findings_fault(f, index), cx->callbacks.user));
}

static uint64_t branch_site(const open_path *p)
{
    const path *core = &p->core;
    uint64_t address = path_address(core);
    if (core->locator)
        return address;
    if (!core->site.file && !core->site.line && !address)
        return p->caller;
    return hash_join(hash_join((uintptr_t)core->site.file, core->site.line), address);
}

void paths_schedule(sx_context *cx, open_path *p)
{
    if (p->queued)
        return;
    const options *o = &cx->shared.options;
    uint64_t search = cx->overseer && o->split ? SEARCH_BFS : o->search;
    if (!cx->queue.count && cx->queue.search != search)
        queue_reset(&cx->shared.heap, &cx->queue, search, o->seed);
    queue_entry entry = {.path = p, .site = p->branch, .had_turn = p->yielded};
    if (p->core.drive != DRIVE_EXPLORE && o->search == SEARCH_BEST_FIRST)
        entry.site = branch_site(p);
    p->queued = true;
    if (cx->queue.search == SEARCH_CUSTOM && !cx->callbacks.priority)
        context_fail(cx, cx->call, SX_ERROR_STATE, "search=custom needs the callback `priority`");
    else if (cx->queue.search == SEARCH_CUSTOM)
        CALL_BACK(cx, entry.priority = cx->callbacks.priority(p->handle, cx->callbacks.user));
    if (isnan(entry.priority))
        entry.priority = -INFINITY;
    p->queued = queue_add(&cx->shared.heap, &cx->queue, entry);
}

void paths_end_turn(sx_context *cx, open_path *p)
{
    if (!p->yielded || p->left_unexplored) {
        paths_count_finished(cx, p);
        paths_release(cx, p);
        return;
    }
    path_revive(&p->core);
    paths_schedule(cx, p);
    p->yielded = false;
}

static void report_progress(sx_context *cx, uint64_t now)
{
    if (!cx->callbacks.on_progress || now < cx->next_progress || cx->shared.in_callback)
        return;
    cx->next_progress = now + PROGRESS_INTERVAL;
    CALL_BACK(cx, cx->callbacks.on_progress(accounts_report(cx), cx->callbacks.user));
}

open_path *paths_schedule_subspace(sx_context *cx, chain *subspace)
{
    open_path *p = paths_open(cx, DRIVE_EXPLORE);
    if (p) {
        subspace_enter(&p->core, subspace);
        paths_schedule(cx, p);
    }
    return p;
}

void paths_dismiss_overseer(sx_context *cx)
{
    if (cx->overseer)
        cx->overseer->free(cx->overseer);
    cx->overseer = NULL;
}

void paths_stop(sx_context *cx, const char *reason)
{
    if (cx->stop_reason[0])
        return;
    snprintf(cx->stop_reason, sizeof cx->stop_reason, "%s", reason[0] ? reason : "the run stopped");
    findings_add_gap(cx->shared.findings, cx->stop_reason, NULL);
}

bool paths_must_stop(sx_context *cx, bool counts_apply)
{
    uint64_t now = clock_nanoseconds();
    report_progress(cx, now);
    if (cx->overseer && cx->overseer->poll)
        cx->overseer->poll(cx->overseer, now);
    if (context_out_of_memory(cx, cx->call) || cx->spoiled || (counts_apply && cx->stop_reason[0]))
        return true;
    char reason[MESSAGE_BYTES];
    if (!accounts_limit_reached(cx, now, counts_apply, reason, sizeof reason))
        return false;
    if (counts_apply)
        paths_stop(cx, reason);
    return true;
}

static void leave_unexplored(sx_context *cx, open_path *p)
{
    if (cx->overseer && !p->left_unexplored)
        cx->overseer->left_unexplored(cx->overseer, p);
    p->left_unexplored = true;
}

/* Freeing many paths takes long. It can wait if the host has never seen their handles. */
static bool may_abandon_waiting(const sx_context *cx)
{
    const sx_callbacks *calls = &cx->callbacks;
    return cx->overseer && cx->queue.count >= MANY_PATHS && !cx->abandoned_paths &&
           !calls->on_fork && !calls->on_release && !calls->priority;
}

/* Between runs of the body, when every open path is waiting. */
static void abandon_waiting(sx_context *cx)
{
    for (open_path *p; cx->overseer->keeps_frontier && (p = take_waiting(cx));)
        leave_unexplored(cx, p);
    queue_reset(&cx->shared.heap, &cx->queue, cx->queue.search, cx->queue.random);
    cx->abandoned_paths = cx->open_paths;
    cx->open_paths = NULL;
}

open_path *paths_next(sx_context *cx)
{
    uint64_t shards = cx->overseer ? cx->shared.options.split : 0;
    if (shards && cx->queue.count >= shards)
        paths_stop(cx, "the search was split into shards; run each, and merge their reports");
    if (!cx->queue.count || !paths_must_stop(cx, true))
        return take_waiting(cx);
    if (may_abandon_waiting(cx))
        abandon_waiting(cx);
    for (open_path *p; (p = take_waiting(cx)); paths_release(cx, p))
        leave_unexplored(cx, p);
    return NULL;
}

static path *new_path(workspace *w, drive how)
{
    open_path *p = paths_open(context_of(w), how);
    return p ? &p->core : NULL;
}

static void yield_if_due(open_path *p, uint64_t branch)
{
    uint64_t spent = solver_hard_queries(p->core.shared->solver) - p->turn_began;
    if (spent < HARD_QUERIES_IN_A_TURN || !p->core.checkpoint || !path_alive(&p->core))
        return;
    p->branch = branch;
    p->yielded = true;
    p->core.alive = false;
}

static bool forked(path *parent_core, path *child_core, term condition)
{
    sx_context *cx = context_of(parent_core->shared);
    open_path *parent = open_path_of(parent_core), *child = open_path_of(child_core);
    child->scope = parent->scope;
    parent->scope_shared = true;
    if (cx->shared.options.search == SEARCH_BEST_FIRST)
        child->branch = branch_site(parent);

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
        paths_schedule(cx, child);
        if (cx->overseer->forked)
            cx->overseer->forked(cx->overseer, parent);
        if (cx->queue.search == SEARCH_BEST_FIRST)
            yield_if_due(parent, child->branch);
    }
    return kept;
}

static void found_fault(path *p, size_t index, bool replayable)
{
    sx_context *cx = context_of(p->shared);
    fresh_fault fault = {index, replayable, p->now.route, p->now.shown};
    if (!cx->subject)
        paths_announce_fault(cx, index);
    else if (vector_push(&cx->shared.heap, &cx->fresh_faults, fault))
        chain_share(fault.shown);
}

static bool wants_flip(path *p, bool side)
{
    sx_context *cx = context_of(p->shared);
    bool wanted = true;
    if (cx->callbacks.want_flip)
        CALL_BACK(cx, wanted = cx->callbacks.want_flip(open_path_of(p)->handle, path_address(p),
                                                       side, cx->callbacks.user));
    return wanted;
}

static void flipped(path *p, sx_input *input)
{
    paths_deliver(context_of(p->shared), input, "flip");
}

static bool may_go_on(path *p)
{
    bool stop = paths_must_stop(context_of(p->shared), !p->replay);
    if (stop && p->replay)
        p->replay->cut_short = true;
    else if (stop)
        leave_unexplored(context_of(p->shared), open_path_of(p));
    return !stop;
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
    .fail = fail,
};
