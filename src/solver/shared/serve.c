/* The helper process: it cuts itself off from the host, opens the store and answers requests. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "solver/shared/wire.h"
#include "support/process.h"

enum { CHANNEL = STDERR_FILENO + 1 };

/* Ends a helper that hangs after its owner has died. A live owner gives up sooner. */
enum { SECONDS_ALLOWED = 10 };

store_reply store_failure(store_status status, const char *cause)
{
    return (store_reply){status, cause, strlen(cause)};
}

static const store_driver *driver_for(cache_kind kind)
{
    static const store_driver *const drivers[CACHE_REDIS_SOCKET + 1] = {
#ifdef SYMEXE_HAVE_LMDB
        [CACHE_LMDB] = &lmdb_driver,
#else
        [CACHE_LMDB] = NULL,
#endif
#ifdef SYMEXE_HAVE_REDIS
        [CACHE_REDIS_HOST] = &redis_driver,
        [CACHE_REDIS_SOCKET] = &redis_driver,
#endif
    };
    return drivers[kind];
}

/* A crash must run no handler of the host's, print nothing and leave no core; and the host's pipes
 * must close when the host closes them. Other signals stay blocked, so writes fail with an error.
 */
static bool leave_host(int socket)
{
    sigset_t alarm_only;
    sigemptyset(&alarm_only);
    sigaddset(&alarm_only, SIGALRM);
    process_reset_signals(&alarm_only);
    return dup2(socket, CHANNEL) == CHANNEL && process_close_descriptors(CHANNEL + 1);
}

static bool receive(void *bytes, size_t size)
{
    return process_receive(CHANNEL, bytes, size, size, NULL).end == TRANSFER_DONE;
}

static bool send_all(const void *bytes, size_t size)
{
    return process_send(CHANNEL, bytes, size, NULL).end == TRANSFER_DONE;
}

typedef struct {
    const store_driver *driver;
    void *store;
    store_reply opening;
} server;

static store_reply perform(const server *s, const request_header *request, const void *value)
{
    if (s->opening.status != STORE_DONE)
        return s->opening;
    return request->size ? s->driver->put(s->store, request->key, value, request->size)
                         : s->driver->get(s->store, request->key);
}

static bool answer_one(const server *s)
{
    request_header request;
    alarm(0);
    if (!receive(&request, sizeof request))
        return false;
    void *value = malloc((size_t)request.size + 1);
    bool answered = value && receive(value, request.size);
    if (answered) {
        alarm(SECONDS_ALLOWED);
        store_reply reply = perform(s, &request, value);
        reply_header header = {reply.status, (uint32_t)reply.size};
        answered = send_all(&header, sizeof header) && send_all(reply.bytes, reply.size);
    }
    free(value);
    return answered;
}

void serve_requests(int socket, const cache_uri *uri)
{
    server s = {.driver = driver_for(uri->kind)};
    char *name = strndup(uri->name, uri->name_length);
    if (name && s.driver && leave_host(socket)) {
        alarm(SECONDS_ALLOWED);
        s.opening = s.driver->open(&s.store, uri, name);
        while (answer_one(&s))
            continue;
    }
    _exit(0);
}
