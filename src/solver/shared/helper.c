#include "solver/shared/helper.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "solver/shared/wire.h"
#include "support/clock.h"
#include "support/process.h"

#define PATIENCE (2 * NANOSECONDS_PER_SECOND)

/* One request may take this part of the time that the run has left. */
enum { SHARE_OF_RUN = 4 };
enum { POLL_MILLISECONDS = 10, REAP_NANOSECONDS = 200000 };

static const char crashed[] = "its helper process crashed, as it does on a damaged file";

static bool is_running(const helper *self) { return self->child && self->owner == getpid(); }

static bool start(helper *self, const cache_uri *uri)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    pid_t child = process_start(NULL);
    if (child == 0)
        serve_requests(ends[1], uri);
    close(ends[1]);
    if (child < 0) {
        close(ends[0]);
        return false;
    }
    self->owner = getpid();
    self->child = child;
    self->socket = ends[0];
    return true;
}

/* A child that the host has reaped is not signalled, as its number may be another's by now. One
 * that is stuck in a dead file system is not waited for long. An inherited socket is left open,
 * since the host may have closed it and used its number again. */
static void end_process(helper *self)
{
    if (is_running(self)) {
        if (waitpid(self->child, NULL, WNOHANG) == 0) {
            kill(self->child, SIGKILL);
            uint64_t deadline = clock_after(PATIENCE);
            while (waitpid(self->child, NULL, WNOHANG) == 0 && clock_nanoseconds() < deadline)
                clock_sleep(REAP_NANOSECONDS);
        }
        close(self->socket);
    }
    self->child = 0;
}

typedef struct {
    int socket;
    uint64_t deadline;
    const atomic_bool *interrupted;
    const char *failure; /* once it is set, nothing more is transferred */
} exchange;

static void await(exchange *e, short direction)
{
    if (atomic_load(e->interrupted))
        e->failure = "the wait for it was interrupted";
    else if (clock_nanoseconds() >= e->deadline)
        e->failure = "it did not answer in time";
    else
        poll(&(struct pollfd){.fd = e->socket, .events = direction}, 1, POLL_MILLISECONDS);
}

static void transfer(exchange *e, short direction, void *bytes, size_t size)
{
    for (size_t done = 0; done < size && !e->failure;) {
        char *rest = (char *)bytes + done;
        ssize_t count = direction == POLLIN
                            ? recv(e->socket, rest, size - done, MSG_DONTWAIT)
                            : send(e->socket, rest, size - done, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (count > 0)
            done += (size_t)count;
        else if (count < 0 && (errno == EAGAIN || errno == EINTR))
            await(e, direction);
        else
            e->failure = crashed;
    }
}

static uint64_t deadline_within(const solver_limits *limits)
{
    uint64_t now = clock_nanoseconds();
    uint64_t share = limits->deadline > now ? (limits->deadline - now) / SHARE_OF_RUN : 0;
    return now + (share < PATIENCE ? share : PATIENCE);
}

static store_reply converse(heap *h, helper *self, const store_request *request)
{
    exchange e = {self->socket, deadline_within(request->limits), &request->limits->interrupted,
                  NULL};
    request_header header = {.size = (uint32_t)request->size};
    snprintf(header.key, sizeof header.key, "%s", request->key);
    reply_header reply = {0};
    transfer(&e, POLLOUT, &header, sizeof header);
    transfer(&e, POLLOUT, (void *)request->value, request->size);
    transfer(&e, POLLIN, &reply, sizeof reply);
    if (e.failure || reply.status >= STORE_STATUS_COUNT || reply.size > STORE_MOST_BYTES)
        return store_failure(STORE_BROKEN, e.failure ? e.failure : crashed);
    if (!vector_reserve(h, &self->received, (size_t)reply.size + 1))
        return store_failure(STORE_BROKEN, "out of memory");
    transfer(&e, POLLIN, self->received.items, reply.size);
    self->received.items[reply.size] = '\0';
    return e.failure ? store_failure(STORE_BROKEN, e.failure)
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
