/* The helper process: it cuts itself off from the host, opens the store and answers requests. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for NSIG and syscall() */

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/syscall.h>
#endif

#include "solver/shared/wire.h"

enum { CHANNEL = STDERR_FILENO + 1, MOST_DESCRIPTORS = 1 << 16 };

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

static void close_from(int first)
{
#ifdef SYS_close_range
    if (syscall(SYS_close_range, first, ~0U, 0) == 0)
        return;
#endif
    long limit = sysconf(_SC_OPEN_MAX);
    for (int descriptor = first; descriptor < (limit > 0 ? limit : MOST_DESCRIPTORS); descriptor++)
        close(descriptor);
}

/* A crash must run no handler of the host's, print nothing and leave no core; and the host's pipes
 * must close when the host closes them. Other signals stay blocked, so writes fail with an error.
 */
static bool leave_host(int socket)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t alarm_only;
    sigemptyset(&alarm_only);
    sigaddset(&alarm_only, SIGALRM);
    sigprocmask(SIG_UNBLOCK, &alarm_only, NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});

    if (dup2(socket, CHANNEL) != CHANNEL)
        return false;
    close_from(CHANNEL + 1);
    int nowhere = open("/dev/null", O_RDWR);
    for (int standard = 0; standard < CHANNEL; standard++)
        if (nowhere < 0 || dup2(nowhere, standard) != standard)
            return false;
    return true;
}

static bool receive(void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = recv(CHANNEL, (char *)bytes + done, size - done, 0);
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

static bool send_all(const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = send(CHANNEL, (const char *)bytes + done, size - done, 0);
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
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
