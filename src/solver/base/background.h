/* A large back end does long stretches of work without looking at any limit. Such work is done on
 * a thread of its own, while the caller watches the budget. If the run must end and the work does
 * not, the caller abandons it, and it ends by itself. */
#ifndef SOLVER_BASE_BACKGROUND_H
#define SOLVER_BASE_BACKGROUND_H

#include "solver/base/budget.h"

typedef struct {
    void (*work)(void *user);   /* on the other thread, so it must not use the heap */
    void (*stop)(void *user);   /* asks `work` to return, again and again; may be NULL */
    void (*finish)(void *user); /* afterwards, on the caller's thread; may be NULL */
    void *user;
    size_t sudden_bytes; /* see budget_ends_turn() */
} background_task;

typedef enum {
    BACKGROUND_DONE,
    BACKGROUND_NOT_RUN,  /* no thread could start, or the run ended first */
    BACKGROUND_ABANDONED /* `user` is still in use, and may only go to background_dispose() */
} background_outcome;

background_outcome background_run(budget *b, background_task task);

/* For a task that frees something. It always runs, and after any thread that was abandoned. */
void background_dispose(budget *b, background_task task);

/* Waits for the threads that were abandoned, however long they take. */
void background_finish(budget *b);

/* The page faults of all threads so far. */
uint64_t background_page_faults(const budget *b);

#endif
