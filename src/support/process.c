#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for NSIG */
#include "support/process.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

pid_t process_start_by(pid_t (*forker)(void *user), void *user, sigset_t *host_mask)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (host_mask)
        *host_mask = before;
    pid_t child = forker ? forker(user) : fork();
    if (child != 0)
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    return child;
}

pid_t process_start(sigset_t *host_mask) { return process_start_by(NULL, NULL, host_mask); }

void process_use_default_signals(void)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

process_state process_look(pid_t child, int *status)
{
    pid_t found = waitpid(child, status, WNOHANG);
    return found == 0 ? PROCESS_RUNNING : found > 0 ? PROCESS_ENDED : PROCESS_GONE;
}

/* One that the host has reaped is not signalled, as its number may be another's by now. */
void process_end(pid_t child)
{
    if (process_look(child, NULL) != PROCESS_RUNNING)
        return;
    kill(child, SIGKILL);
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
}
