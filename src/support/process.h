/* A child process, its socket and the waits for both, in a host whose signals, and way of reaping
 * children, are its own affair. Every child of the library is made here. */
#ifndef SUPPORT_PROCESS_H
#define SUPPORT_PROCESS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* How often a wait on a socket looks at its limit. */
enum { PROCESS_POLL_MILLISECONDS = 10 };

typedef enum {
    PROCESS_RUNNING,
    PROCESS_ENDED,
    PROCESS_GONE /* the host has reaped it, or ignores SIGCHLD, so there is no status */
} process_state;

typedef struct {
    pid_t id;   /* 0 if there is no child */
    int socket; /* this process's end, or -1 */
    process_state state;
    int status; /* waitpid()'s, after PROCESS_ENDED */
} child_process;

typedef struct {
    bool with_socket;
    pid_t (*fork)(void *user); /* NULL for fork() itself */
    void *user;
    sigset_t *host_mask; /* unless NULL, receives the caller's signal mask */
} process_setup;

/* When to give up a wait. A zeroed one does not wait at all. */
typedef struct {
    uint64_t deadline;                   /* by clock_nanoseconds(); UINT64_MAX for none */
    bool (*must_stop)(const void *user); /* may be NULL */
    const void *user;
} wait_limit;

/* Returns what fork() does, and fills `*child` in both processes. The child starts with every
 * signal blocked, so that none of the host's handlers runs there unasked. */
pid_t process_start(child_process *child, process_setup setup);

/* Reaps the child if it has ended, and never waits. */
process_state process_look(child_process *child);

/* Waits for the child to end. Gives PROCESS_RUNNING if the limit came first. */
process_state process_await(child_process *child, const wait_limit *limit);

/* Kills the child if it still runs, reaps it and closes the socket. With a NULL limit it waits as
 * long as that takes. Does nothing if there is no child. */
void process_end(child_process *child, const wait_limit *limit);

typedef enum { TRANSFER_DONE, TRANSFER_CLOSED, TRANSFER_TIMED_OUT, TRANSFER_STOPPED } transfer_end;

typedef struct {
    transfer_end end;
    size_t count; /* of the bytes that were moved, however it ended */
} transfer;

/* For either end of the socket. With a NULL limit they block; neither raises SIGPIPE. */
transfer process_send(int socket, const void *bytes, size_t size, const wait_limit *limit);
transfer process_receive(int socket, void *bytes, size_t least, size_t most,
                         const wait_limit *limit);

/* In the child: a crash will run no handler of the host's and leave no core. Unblocks the given
 * signals, or with NULL all. */
bool process_reset_signals(const sigset_t *unblocked);

/* In the child: closes the descriptors from `first` up, and points the standard ones at
 * /dev/null. */
bool process_close_descriptors(int first);

#endif
