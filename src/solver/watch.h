/* A thread that watches a query's budget while a call that cannot poll is running. It lives only
 * from watch_start() to watch_stop(), during which the budget is its alone. */
#ifndef SOLVER_WATCH_H
#define SOLVER_WATCH_H

#include <pthread.h>

typedef struct {
    void (*look)(void *user); /* called every few milliseconds */
    void *user;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    int stopping;
} watch;

/* Returns 0, or the error that kept a thread from starting. */
int watch_start(watch *w, void (*look)(void *user), void *user);
void watch_stop(watch *w);

#endif
