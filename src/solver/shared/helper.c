#include "solver/shared/helper.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "solver/shared/wire.h"
#include "support/clock.h"
#include "support/process.h"

#define PATIENCE (2 * NANOSECONDS_PER_SECOND)

/* One request may take this part of the time that the run has left. */
enum { SHARE_OF_RUN = 4 };

static const char *const failures[] = {
    [TRANSFER_CLOSED] = "its helper process crashed, as it does on a damaged file",
    [TRANSFER_TIMED_OUT] = "it did not answer in time",
    [TRANSFER_STOPPED] = "the wait for it was interrupted",
};

static bool is_running(const helper *self) { return self->process.id && self->owner == getpid(); }

static bool start(helper *self, const cache_uri *uri)
{
    pid_t id = process_start(&self->process, (process_setup){.with_socket = true});
    if (id == 0)
        serve_requests(self->process.socket, uri);
    self->owner = getpid();
    return id > 0;
}

/* A child that is stuck in a dead file system is not waited for long. An inherited socket is left
 * open, since the host may have closed it and used its number again. */
static void end_process(helper *self)
{
    if (is_running(self))
        process_end(&self->process, &(wait_limit){.deadline = clock_after(PATIENCE)});
    self->process.id = 0;
}

static bool is_interrupted(const void *limits)
{
    return atomic_load(&((const solver_limits *)limits)->interrupted);
}

static uint64_t deadline_within(const solver_limits *limits)
{
    uint64_t now = clock_nanoseconds();
    uint64_t share = limits->deadline > now ? (limits->deadline - now) / SHARE_OF_RUN : 0;
    return now + (share < PATIENCE ? share : PATIENCE);
}

static store_reply converse(heap *h, helper *self, const store_request *request)
{
    int socket = self->process.socket;
    wait_limit limit = {deadline_within(request->limits), is_interrupted, request->limits};
    request_header header = {.size = (uint32_t)request->size};
    snprintf(header.key, sizeof header.key, "%s", request->key);
    reply_header reply = {0};
    transfer_end end = process_send(socket, &header, sizeof header, &limit).end;
    if (end == TRANSFER_DONE)
        end = process_send(socket, request->value, request->size, &limit).end;
    if (end == TRANSFER_DONE)
        end = process_receive(socket, &reply, sizeof reply, sizeof reply, &limit).end;
    if (end != TRANSFER_DONE)
        return store_failure(STORE_BROKEN, failures[end]);
    if (reply.status >= STORE_STATUS_COUNT || reply.size > STORE_MOST_BYTES)
        return store_failure(STORE_BROKEN, failures[TRANSFER_CLOSED]);
    if (!vector_reserve(h, &self->received, (size_t)reply.size + 1))
        return store_failure(STORE_BROKEN, "out of memory");
    end = process_receive(socket, self->received.items, reply.size, reply.size, &limit).end;
    self->received.items[reply.size] = '\0';
    return end != TRANSFER_DONE
               ? store_failure(STORE_BROKEN, failures[end])
               : (store_reply){(store_status)reply.status, self->received.items, reply.size};
}

/* Both keep errno, which compiled code under test shares with the library. */
store_reply helper_ask(heap *h, helper *self, const store_request *request)
{
    int host_error = errno;
    store_reply reply = is_running(self) || start(self, &request->uri)
                            ? converse(h, self, request)
                            : store_failure(STORE_BROKEN, "no helper process could be started");
    if (reply.status == STORE_BROKEN)
        end_process(self);
    errno = host_error;
    return reply;
}

void helper_stop(heap *h, helper *self)
{
    int host_error = errno;
    end_process(self);
    vector_free(h, &self->received);
    errno = host_error;
}
