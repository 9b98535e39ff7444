/* The side of the process that starts the workers: it hands out subspaces and gathers results. */
#include "explore/share/workers.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "explore/results.h"
#include "explore/run_report.h"
#include "explore/schedule.h"
#include "explore/share/channel.h"
#include "explore/share/frontier.h"
#include "explore/share/outcome.h"
#include "explore/strategies.h"
#include "support/clock.h"
#include "support/process.h"

/* How long a silent worker may take to stop. It is in the host's code, and its share stays
 * unexplored. */
#define GRACE (NANOSECONDS_PER_SECOND / 2)

/* The workers tell their frontiers at about the same time, and one save takes in all. */
#define WAIT_FOR_FRONTIERS (NANOSECONDS_PER_SECOND / 20)

typedef struct {
    child_process process;
    channel channel;
    bool busy, asked_to_share, told_to_stop;
    uint64_t last_heard;
    encoder share; /* what it is exploring */
} member;

typedef struct crew {
    sx_context *cx;
    search *search;
    VECTOR(member) members;
    VECTOR(struct pollfd) watched;
    VECTOR(encoder) waiting; /* encoded subspaces, which no collection can harm */
    bool stopping, has_proof;
    uint64_t saves_at; /* or 0 */
} crew;

static void add_waiting(crew *c, encoder subspaces)
{
    if (!vector_push(subspaces.heap, &c->waiting, subspaces))
        encoder_free(&subspaces);
}

static void add_decoded(crew *c, const decoder *subspaces)
{
    encoder copy = {.heap = c->search->heap};
    put_raw(&copy, subspaces->at, decoder_left(subspaces));
    add_waiting(c, copy);
}

static pid_t fork_worker(void *user)
{
    sx_context *cx = user;
    if (!cx->callbacks.fork_worker)
        return fork();
    host_calls outer = HOST_CALLS_ENTER(&cx->host_calls);
    cx->shared.in_callback = true;
    pid_t process = cx->callbacks.fork_worker(cx->callbacks.user);
    cx->shared.in_callback = false;
    cx->host_calls = outer;
    return process;
}

static bool start_member(crew *c)
{
    sigset_t host_mask;
    child_process process;
    process_setup setup = {
        .with_socket = true, .fork = fork_worker, .user = c->cx, .host_mask = &host_mask};
    pid_t id = process_start(&process, setup);
    if (id == 0) {
        for (size_t i = 0; i < c->members.count; i++)
            close(c->members.items[i].process.socket);
        if (c->members.count)
            strategies_leave_to_others(c->cx);
        worker_serve(c->cx, c->search, process.socket, &host_mask);
    }
    if (id < 0)
        return false;
    heap *h = c->search->heap;
    c->members.items[c->members.count++] = (member){
        .process = process, .channel = channel_on(h, process.socket), .share = {.heap = h}};
    return true;
}

static void receive(crew *c, member *m, message_kind kind, decoder *d)
{
    sx_context *cx = c->cx;
    sx_input *input;
    sx_status status;
    switch (kind) {
    case MESSAGE_PATHS:
        findings_count_paths(cx->shared.findings, take_number(d));
        break;
    case MESSAGE_INPUT:
        if ((input = take_input(d, &cx->shared.heap)))
            results_deliver(cx, input, "path");
        break;
    case MESSAGE_FAULT:
        take_fault(d, cx);
        break;
    case MESSAGE_STOPPED:
        schedule_stop(cx, take_text(d));
        add_decoded(c, d);
        break;
    case MESSAGE_OFFER:
        m->asked_to_share = false;
        add_decoded(c, d);
        break;
    case MESSAGE_FRONTIER:
        m->share.bytes.count = 0;
        put_raw(&m->share, d->at, decoder_left(d));
        c->saves_at = c->saves_at ? c->saves_at : clock_after(WAIT_FOR_FRONTIERS);
        break;
    case MESSAGE_REMARKS:
        take_remarks(d, cx);
        take_obligations(d, cx);
        break;
    case MESSAGE_IDLE:
        m->busy = m->asked_to_share = false;
        encoder_free(&m->share);
        break;
    case MESSAGE_PROVED:
        c->has_proof = !cx->stop_reason[0];
        break;
    case MESSAGE_FAILED:
        status = (sx_status)take_number(d);
        context_fail(cx, "a worker", status, "%s", take_text(d));
        break;
    default:
        take_statistics(d, cx, true);
        take_hot_spots(d, cx);
    }
}

/* What it had finished stays counted, though its whole share is left to explore again. */
static void bury(crew *c, member *m)
{
    process_end(&m->process, NULL);
    channel_free(&m->channel);
    if (!m->busy)
        return;
    m->busy = false;
    schedule_stop(c->cx,
                  "a worker was killed or ran out of memory, so its share is unexplored (jobs)");
    add_waiting(c, m->share);
    m->share = (encoder){.heap = c->search->heap};
}

/* What the busy workers would find, the proof has found or ruled out. */
static void drop_remaining_work(crew *c)
{
    for (member *m = c->members.items; m < c->members.items + c->members.count; m++) {
        bool was_busy = m->busy;
        m->busy = false;
        if (was_busy && m->process.id)
            bury(c, m);
    }
    while (c->waiting.count)
        encoder_free(&vector_pop(&c->waiting));
    findings_close_gaps_of_limits(c->cx->shared.findings);
}

static void hand_out(crew *c)
{
    size_t idle = 0;
    for (member *m = c->members.items; m < c->members.items + c->members.count; m++) {
        if (m->process.id && !m->busy && c->waiting.count) {
            m->share = vector_pop(&c->waiting);
            put_raw(&m->channel.message, m->share.bytes.items, m->share.bytes.count);
            channel_queue(&m->channel, MESSAGE_EXPLORE);
            m->busy = true;
        }
        idle += m->process.id && !m->busy;
    }
    /* Every busy one is asked, since any of them may be deep in a query. */
    for (member *m = c->members.items; idle && m < c->members.items + c->members.count; m++) {
        if (m->busy && !m->asked_to_share) {
            channel_queue(&m->channel, MESSAGE_SHARE);
            m->asked_to_share = true;
        }
    }
}

/* What a worker has finished since it told its frontier is counted, and is in the shards too. */
static void save_if_due(crew *c)
{
    heap *h = c->search->heap;
    if (!c->saves_at || clock_nanoseconds() < c->saves_at)
        return;
    c->saves_at = 0;
    shard_list left = {0};
    for (size_t i = 0; i < c->waiting.count; i++)
        (void)vector_push(h, &left, c->waiting.items[i]);
    for (const member *m = c->members.items; m < c->members.items + c->members.count; m++)
        if (m->busy)
            (void)vector_push(h, &left, m->share);
    frontier_save(c->cx, c->search, &left);
    vector_free(h, &left);
}

static bool has_work(const crew *c)
{
    for (size_t i = 0; i < c->members.count; i++)
        if (c->members.items[i].busy)
            return true;
    return c->waiting.count > 0;
}

static bool is_running(member *m) { return process_look(&m->process) == PROCESS_RUNNING; }

static void tell_to_stop(crew *c, uint64_t now)
{
    for (member *m = c->members.items; m < c->members.items + c->members.count; m++) {
        if (m->process.id && !m->told_to_stop) {
            channel_queue(&m->channel, MESSAGE_STOP);
            if (m->busy && is_running(m))
                kill(m->process.id, STOP_SIGNAL);
            m->told_to_stop = true;
            m->last_heard = now;
        }
    }
}

/* Returns whether any worker lives. */
static bool exchange_messages(crew *c)
{
    c->watched.count = 0;
    for (member *m = c->members.items; m < c->members.items + c->members.count; m++) {
        if (!m->process.id)
            continue;
        channel_flush(&m->channel, false);
        short events = m->channel.outgoing.bytes.count ? POLLIN | POLLOUT : POLLIN;
        c->watched.items[c->watched.count++] = (struct pollfd){m->channel.socket, events, 0};
    }
    if (!c->watched.count)
        return false;
    poll(c->watched.items, c->watched.count, PROCESS_POLL_MILLISECONDS);

    for (member *m = c->members.items; m < c->members.items + c->members.count; m++) {
        if (!m->process.id)
            continue;
        message_kind kind;
        decoder contents;
        m->channel.closed = false; /* it may have said more before it stopped listening */
        /* Its socket stays open if another thread forked while this one held the worker's end. */
        bool has_ended = !is_running(m);
        has_ended &= !channel_fill(&m->channel, false);
        bool heard = false;
        for (; channel_next(&m->channel, &kind, &contents); heard = true)
            receive(c, m, kind, &contents);
        uint64_t now = clock_nanoseconds();
        m->last_heard = heard ? now : m->last_heard;
        if (m->channel.closed || has_ended ||
            (m->told_to_stop && m->busy && now - m->last_heard > GRACE))
            bury(c, m);
    }
    return true;
}

void workers_dismiss(search *s)
{
    crew *c = s->crew;
    if (!c)
        return;
    for (member *m = c->members.items; m < c->members.items + c->members.count; m++) {
        m->busy = false;
        if (m->process.id)
            bury(c, m);
        encoder_free(&m->share);
    }
    for (size_t i = 0; i < c->waiting.count; i++)
        encoder_free(&c->waiting.items[i]);
    vector_free(s->heap, &c->waiting);
    vector_free(s->heap, &c->members);
    vector_free(s->heap, &c->watched);
    heap_free(s->heap, c);
    s->crew = NULL;
}

static bool assemble(crew *c, size_t size)
{
    sx_context *cx = c->cx;
    heap *h = c->search->heap;
    if (!vector_reserve(h, &c->members, size) || !vector_reserve(h, &c->watched, size))
        return false;
    while (start_member(c) && c->members.count < size && heap_allows(h, 0))
        continue;
    if (!c->members.count)
        context_fail(cx, cx->call, SX_ERROR_IO, "cannot start a worker: %s", strerror(errno));
    return c->members.count > 0;
}

static const char *objection(const sx_context *cx)
{
    const sx_callbacks *calls = &cx->callbacks;
    if (calls->on_fork || calls->on_release || cx->shared.options.search == SEARCH_CUSTOM)
        return "on_fork, on_release and search=custom need jobs=1, as paths stay in the workers";
    return NULL;
}

void workers_run(sx_context *cx, search *s)
{
    if (objection(cx)) {
        context_fail(cx, cx->call, SX_ERROR_OPTION, "%s", objection(cx));
        return;
    }
    crew *c = s->crew = heap_copy(s->heap, &(crew){.cx = cx, .search = s}, sizeof *c);
    if (!c)
        return;
    if (s->subspaces.count) {
        encoder all = {.heap = s->heap};
        put_subspaces(&all, &cx->shared.pool, s->subspaces.items, s->subspaces.count);
        add_waiting(c, all);
        subspace_list_free(s->heap, &s->subspaces);
    }
    for (bool alive = assemble(c, (size_t)cx->shared.options.jobs); alive;) {
        c->stopping = c->stopping || !has_work(c) || schedule_must_stop(cx, true);
        if (c->stopping) {
            tell_to_stop(c, clock_nanoseconds());
        } else {
            hand_out(c);
            save_if_due(c);
        }
        alive = exchange_messages(c);
        if (c->has_proof)
            drop_remaining_work(c);
    }
    if (c->waiting.count)
        schedule_stop(cx, "no worker was left for the rest of the search (jobs)");
    for (size_t i = 0; s->hooks.keeps_frontier && i < c->waiting.count; i++) {
        const encoder *left = &c->waiting.items[i];
        decoder d = {left->bytes.items, left->bytes.items + left->bytes.count, false};
        take_subspaces(&d, &cx->shared.pool, &s->subspaces);
    }
    workers_dismiss(s);
}
