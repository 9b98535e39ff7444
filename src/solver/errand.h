/* A large back end does long stretches of work without looking at any limit. Such work is done on
 * a thread of its own, while the caller watches the budget. If the run must end and the work does
 * not, the caller leaves it to end by itself. */
#ifndef SOLVER_ERRAND_H
#define SOLVER_ERRAND_H

#include "solver/budget.h"

typedef struct {
    void (*work)(void *user);   /* on the other thread, so it must not use the heap */
    void (*stop)(void *user);   /* asks `work` to return, again and again; may be NULL */
    void (*finish)(void *user); /* afterwards, on the caller's thread; may be NULL */
    void *user;
    size_t sudden_bytes; /* see budget_ends_turn() */
} errand_task;

typedef enum {
    ERRAND_DONE,
    ERRAND_NOT_RUN, /* no thread could start, or the run ended first */
    ERRAND_LEFT     /* `user` is still in use, and may only go to errand_dispose() */
} errand_outcome;

errand_outcome errand_run(budget *b, errand_task task);

/* For a task that frees something. It always runs, and after any errand that was left. */
void errand_dispose(budget *b, errand_task task);

/* Waits for the errands that were left, however long they take. */
void errands_finish(budget *b);

/* The page faults of all errands so far. */
uint64_t errands_page_faults(const budget *b);

#endif
