/* A worker's side: it explores what it is sent, and reports through callbacks of its own. */
#include <unistd.h>

#include "explore/results.h"
#include "explore/run_report.h"
#include "explore/share/channel.h"
#include "explore/share/frontier.h"
#include "explore/share/outcome.h"
#include "explore/share/workers.h"
#include "explore/strategies.h"
#include "path/subspace.h"
#include "support/clock.h"

#define LISTEN_INTERVAL (NANOSECONDS_PER_SECOND / 500)

enum { MOST_TRIED_FOR_SHARING = 64, FULL_BATCH = 1 << 15 };

typedef struct worker {
    sx_context *cx;
    search *search;
    channel channel;
    uint64_t next_listen, paths_told;
    size_t faults_told;
    bool owes_a_subspace, told_to_stop;
} worker;

static void tell_paths(worker *w)
{
    uint64_t paths = findings_paths(w->cx->shared.findings);
    if (paths > w->paths_told) {
        put_number(&w->channel.message, paths - w->paths_told);
        channel_queue(&w->channel, MESSAGE_PATHS);
        w->paths_told = paths;
    }
    channel_flush(&w->channel, true);
}

static void tell_input(const sx_input *input, void *user)
{
    worker *w = user;
    put_input(&w->channel.message, input);
    channel_queue(&w->channel, MESSAGE_INPUT);
    if (w->channel.outgoing.bytes.count >= FULL_BATCH)
        tell_paths(w);
}

/* Faults are announced in the order in which they were found. */
static void tell_fault(const sx_fault *fault, void *user)
{
    (void)fault;
    worker *w = user;
    put_fault(&w->channel.message, w->cx->shared.findings, w->faults_told++);
    channel_queue(&w->channel, MESSAGE_FAULT);
    tell_paths(w);
}

/* The oldest path is nearest the root, and so likely to hold the most work. */
static void offer_subspace(worker *w)
{
    sx_context *cx = w->cx;
    size_t kept = cx->running ? 0 : 1;
    for (size_t i = 0; cx->queue.count > kept && i < MOST_TRIED_FOR_SHARING; i++) {
        open_path *p = queue_peek(&cx->queue, i);
        bool exact = false;
        chain *subspace = p ? subspace_of(&p->core, &exact) : NULL;
        if (!exact)
            continue;
        put_subspaces(&w->channel.message, &cx->shared.pool, &subspace, 1);
        channel_queue(&w->channel, MESSAGE_OFFER);
        paths_release(cx, p);
        w->owes_a_subspace = false;
        return;
    }
}

static void read_messages(worker *w, bool wait)
{
    message_kind kind;
    decoder contents;
    channel_fill(&w->channel, wait);
    while (channel_next(&w->channel, &kind, &contents)) {
        if (kind == MESSAGE_EXPLORE)
            take_subspaces(&contents, &w->cx->shared.pool, &w->search->subspaces);
        w->owes_a_subspace = kind == MESSAGE_SHARE;
        w->told_to_stop |= kind == MESSAGE_STOP;
    }
    w->told_to_stop |= w->channel.closed;
    if (w->told_to_stop)
        atomic_store(&w->cx->shared.limits.interrupted, true);
}

static void listen_now_and_then(search_hooks *self, uint64_t now)
{
    worker *w = ((search *)self)->worker;
    if (now < w->next_listen || w->cx->shared.in_callback)
        return;
    w->next_listen = now + LISTEN_INTERVAL;
    read_messages(w, false);
    if (w->owes_a_subspace && !w->told_to_stop)
        offer_subspace(w);
    tell_paths(w);
}

static void tell_remarks(worker *w)
{
    put_remarks(&w->channel.message, w->cx);
    put_obligations(&w->channel.message, w->cx);
    channel_queue(&w->channel, MESSAGE_REMARKS);
}

/* The gaps of the paths that have ended come first, as the frontier no longer holds those. */
static void tell_frontier_if_due(search_hooks *self)
{
    worker *w = ((search *)self)->worker;
    encoder left = {.heap = w->search->heap};
    if (frontier_put_if_due(w->cx, w->search, &left)) {
        tell_paths(w);
        tell_remarks(w);
        put_raw(&w->channel.message, left.bytes.items, left.bytes.count);
        if (!w->search->heap->exhausted)
            channel_queue(&w->channel, MESSAGE_FRONTIER);
        channel_flush(&w->channel, true);
    }
    encoder_free(&left);
}

static void tell_outcome(worker *w)
{
    sx_context *cx = w->cx;
    encoder *message = &w->channel.message;
    subspace_list *left = &w->search->subspaces;
    if (cx->spoiled) {
        put_number(message, cx->error.status);
        put_text(message, cx->error.message);
        channel_queue(&w->channel, MESSAGE_FAILED);
    } else if (left->count || (cx->stop_reason[0] && !w->search->hooks.keeps_frontier)) {
        put_text(message, cx->stop_reason);
        put_subspaces(message, &cx->shared.pool, left->items, left->count);
        channel_queue(&w->channel, MESSAGE_STOPPED);
    }
    subspace_list_free(&cx->shared.heap, left); /* or a failed worker would take them up for ever */
    tell_paths(w);
    tell_remarks(w);
    channel_queue(&w->channel, MESSAGE_IDLE);
    if (strategies_have_proof(cx))
        channel_queue(&w->channel, MESSAGE_PROVED);
    channel_flush(&w->channel, true);
}

static void take_over_context(worker *w)
{
    sx_context *cx = w->cx;
    options *o = &cx->shared.options;
    bool wants_inputs = results_want_each_input(cx);
    cx->callbacks = (sx_callbacks){.user = w, .on_fault = tell_fault};
    cx->callbacks.on_input = wants_inputs ? tell_input : NULL;
    cx->folder = NULL;
    map_clear(&cx->carried);
    resources_measure_afresh(cx);
    o->log = LOG_OFF;
    w->paths_told = findings_paths(cx->shared.findings);
    w->faults_told = findings_fault_count(cx->shared.findings);

    search *s = w->search;
    subspace_list_free(s->heap, &s->subspaces);
    s->worker = w;
    s->hooks.poll = listen_now_and_then;
    s->hooks.between_paths = s->hooks.keeps_frontier ? tell_frontier_if_due : NULL;
}

static atomic_bool *interrupted; /* set only in a worker's process */

static void on_stop_signal(int number)
{
    (void)number;
    atomic_store(interrupted, true); /* NOLINT(bugprone-signal-handler): it is free of locks */
}

static void catch_stop_signal(sx_context *cx, sigset_t mask)
{
    interrupted = &cx->shared.limits.interrupted;
    struct sigaction action = {.sa_handler = on_stop_signal, .sa_flags = SA_RESTART};
    sigaction(STOP_SIGNAL, &action, NULL);
    sigdelset(&mask, STOP_SIGNAL);
    sigprocmask(SIG_SETMASK, &mask, NULL);
}

void worker_serve(sx_context *cx, search *s, int socket, const sigset_t *host_mask)
{
    catch_stop_signal(cx, *host_mask);
    worker w = {.cx = cx, .search = s, .channel = channel_on(s->heap, socket)};
    take_over_context(&w);
    for (;;) {
        while (!s->subspaces.count && !w.told_to_stop)
            read_messages(&w, true);
        if (!s->subspaces.count)
            break;
        cx->shared.profile.last_tick = clock_roughly();
        search_schedule(cx, s);
        if (!run_waiting_paths(cx))
            _exit(1);
        tell_outcome(&w);
    }
    strategies_end(cx);
    put_statistics(&w.channel.message, cx);
    put_hot_spots(&w.channel.message, cx);
    channel_queue(&w.channel, MESSAGE_STATISTICS);
    channel_flush(&w.channel, true);
    solver_disconnect(cx->shared.solver);
    _exit(0);
}
