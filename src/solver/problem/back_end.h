/* A back end decides any query, given enough work. This is all that solver.c knows of one. */
#ifndef SOLVER_PROBLEM_BACK_END_H
#define SOLVER_PROBLEM_BACK_END_H

#include "solver/problem/problem.h"

/* `*state` is the back end's own. It is NULL until `check` starts it, and all four take that. */
typedef struct {
    /* `effort` is in its own units of work, or UNLIMITED. When undecided it tells the budget why:
     * after STOP_EFFORT it may get a longer turn, and after anything else no other. */
    answer (*check)(void **state, problem *p, uint64_t effort);
    void (*forget)(void **state);       /* drops whatever names a term */
    void (*stop)(void **state);         /* drops everything, and leaves NULL */
    size_t (*bytes)(const void *state); /* an estimate of what it holds outside the heap */

    /* In its units: a turn is measured in CaDiCaL's conflicts, and then scaled by the first. */
    uint64_t work_per_conflict;
    uint64_t quick_work; /* a query that outlasts this is worth a visit to the shared cache */
    uint64_t brief_work; /* all that a brief query gets */

    /* These tell how much `forget` would lose. */
    bool polls_as_it_works; /* about once for each decision; if not, any turn counts as long */
    size_t costly_bytes; /* from this size on it is slow to fill again; 0 if size does not tell */
} back_end;

#endif
