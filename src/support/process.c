#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for NSIG and syscall() */
#include "support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/syscall.h>
#endif

#include "support/clock.h"

enum { FIRST_NAP_NANOSECONDS = 100000, LONGEST_NAP_NANOSECONDS = 4000000 };
enum { MOST_DESCRIPTORS = 1 << 16 };

static pid_t fork_with_signals_blocked(process_setup setup)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (setup.host_mask)
        *setup.host_mask = before;
    pid_t id = setup.fork ? setup.fork(setup.user) : fork();
    if (id != 0)
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    return id;
}

pid_t process_start(child_process *child, process_setup setup)
{
    enum { PARENT, CHILD };
    int ends[2] = {-1, -1};
    *child = (child_process){.socket = -1};
    if (setup.with_socket && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return -1;
    pid_t id = fork_with_signals_blocked(setup);
    int cause = errno;
    if (setup.with_socket && id <= 0)
        close(ends[PARENT]);
    if (setup.with_socket && id != 0)
        close(ends[CHILD]);
    if (id >= 0)
        *child = (child_process){.id = id, .socket = ends[id ? PARENT : CHILD]};
    errno = cause;
    return id;
}

process_state process_look(child_process *child)
{
    if (child->state != PROCESS_RUNNING)
        return child->state;
    pid_t found = waitpid(child->id, &child->status, WNOHANG);
    return child->state = found == 0 ? PROCESS_RUNNING : found > 0 ? PROCESS_ENDED : PROCESS_GONE;
}

/* Gives TRANSFER_DONE while the wait may go on. */
static transfer_end check_limit(const wait_limit *limit)
{
    if (limit->must_stop && limit->must_stop(limit->user))
        return TRANSFER_STOPPED;
    return clock_nanoseconds() >= limit->deadline ? TRANSFER_TIMED_OUT : TRANSFER_DONE;
}

/* It polls, since SIGCHLD belongs to the host. */
process_state process_await(child_process *child, const wait_limit *limit)
{
    for (uint64_t nap = FIRST_NAP_NANOSECONDS;
         process_look(child) == PROCESS_RUNNING && check_limit(limit) == TRANSFER_DONE;
         nap += nap < LONGEST_NAP_NANOSECONDS ? nap / 4 : 0)
        clock_sleep(nap);
    return child->state;
}

/* One that has been reaped is not signalled, as its number may be another's by now. */
void process_end(child_process *child, const wait_limit *limit)
{
    if (!child->id)
        return;
    if (process_look(child) == PROCESS_RUNNING) {
        kill(child->id, SIGKILL);
        if (limit)
            process_await(child, limit);
        while (!limit && waitpid(child->id, NULL, 0) < 0 && errno == EINTR)
            continue;
    }
    if (child->socket >= 0)
        close(child->socket);
    *child = (child_process){.socket = -1};
}

static transfer move_bytes(struct pollfd end, char *bytes, size_t least, size_t most,
                           const wait_limit *limit)
{
    int flags = limit ? MSG_DONTWAIT : 0;
    transfer t = {TRANSFER_DONE, 0};
    while (t.count < least && t.end == TRANSFER_DONE) {
        ssize_t count = end.events == POLLIN
                            ? recv(end.fd, bytes + t.count, most - t.count, flags)
                            : send(end.fd, bytes + t.count, most - t.count, flags | MSG_NOSIGNAL);
        if (count > 0)
            t.count += (size_t)count;
        else if (count == 0 || (errno != EAGAIN && errno != EINTR))
            t.end = TRANSFER_CLOSED;
        else if (limit && (t.end = check_limit(limit)) == TRANSFER_DONE)
            poll(&end, 1, PROCESS_POLL_MILLISECONDS);
    }
    return t;
}

transfer process_send(int socket, const void *bytes, size_t size, const wait_limit *limit)
{
    return move_bytes((struct pollfd){socket, POLLOUT, 0}, (void *)bytes, size, size, limit);
}

transfer process_receive(int socket, void *bytes, size_t least, size_t most,
                         const wait_limit *limit)
{
    return move_bytes((struct pollfd){socket, POLLIN, 0}, bytes, least, most, limit);
}

bool process_reset_signals(const sigset_t *unblocked)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_UNBLOCK, unblocked ? unblocked : &all, NULL);
    return setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0;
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

bool process_close_descriptors(int first)
{
    close_from(first);
    int nowhere = open("/dev/null", O_RDWR);
    for (int standard = 0; standard <= STDERR_FILENO; standard++)
        if (nowhere < 0 || dup2(nowhere, standard) != standard)
            return false;
    if (nowhere > STDERR_FILENO)
        close(nowhere);
    return true;
}
