#include "solver/watch.h"

#include <signal.h>

#include "support/clock.h"

enum { PERIOD_NANOSECONDS = 4000000 };

static void *keep_watch(void *argument)
{
    watch *w = argument;
    pthread_mutex_lock(&w->lock);
    while (!w->stopping) {
        uint64_t next = clock_after(PERIOD_NANOSECONDS);
        struct timespec until = {(time_t)(next / NANOSECONDS_PER_SECOND),
                                 (long)(next % NANOSECONDS_PER_SECOND)};
        if (pthread_cond_timedwait(&w->wake, &w->lock, &until) != 0)
            w->look(w->user);
    }
    pthread_mutex_unlock(&w->lock);
    return NULL;
}

static int init_wake(watch *w)
{
    pthread_condattr_t monotonic;
    int error = pthread_condattr_init(&monotonic);
    if (error)
        return error;
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    error = pthread_cond_init(&w->wake, &monotonic);
    pthread_condattr_destroy(&monotonic);
    return error;
}

int watch_start(watch *w, void (*look)(void *user), void *user)
{
    *w = (watch){.look = look, .user = user, .lock = PTHREAD_MUTEX_INITIALIZER};
    int error = init_wake(w);
    if (error)
        return error;

    /* The host's handlers must not run on this thread. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    error = pthread_create(&w->thread, NULL, keep_watch, w);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error)
        pthread_cond_destroy(&w->wake);
    return error;
}

void watch_stop(watch *w)
{
    pthread_mutex_lock(&w->lock);
    w->stopping = 1;
    pthread_cond_signal(&w->wake);
    pthread_mutex_unlock(&w->lock);
    pthread_join(w->thread, NULL);
    pthread_cond_destroy(&w->wake);
    pthread_mutex_destroy(&w->lock);
}
