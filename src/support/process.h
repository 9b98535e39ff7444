/* Child processes, in a host whose signals, and way of reaping children, are its own affair. */
#ifndef SUPPORT_PROCESS_H
#define SUPPORT_PROCESS_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

/* Like fork(), but the child starts with every signal blocked, so that none of the host's handlers
 * runs there unasked. `host_mask`, unless NULL, receives the mask that the caller has. */
pid_t process_start(sigset_t *host_mask);

/* The same with a function in the place of fork(). */
pid_t process_start_by(pid_t (*forker)(void *user), void *user, sigset_t *host_mask);

/* In the child: gives every signal its default action, and unblocks it. */
void process_use_default_signals(void);

typedef enum {
    PROCESS_RUNNING,
    PROCESS_ENDED,
    PROCESS_GONE /* the host has reaped it, or ignores SIGCHLD, so there is no status */
} process_state;

/* Reaps the child if it has ended, and never waits. `status` is waitpid()'s, and may be NULL. */
process_state process_look(pid_t child, int *status);

/* Kills the child, if it still runs, and reaps it. */
void process_end(pid_t child);

#endif
