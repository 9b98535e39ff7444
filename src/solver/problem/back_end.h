/* A back end works on a query in turns of a given length. This is all that solver.c knows of one.
 *
 * Lengths are in *nominal nanoseconds*: counted work, times about what a unit of it takes. So the
 * results do not depend on the machine's speed. */
#ifndef SOLVER_PROBLEM_BACK_END_H
#define SOLVER_PROBLEM_BACK_END_H

#include "solver/problem/problem.h"

/* What a back end gets of a query with floating-point operations. */
typedef enum {
    FLOATS_ENCODED, /* a query over integers: see encoded.h */
    FLOATS_AS_THEY_ARE,
    FLOATS_ONLY, /* the same, and no query without them */
    FLOATS_NEVER
} float_support;

typedef bool float_filter(const term_pool *pool, const term_node *node);

/* `*state` is the back end's own. It is NULL until `check` starts it, and all four take that. */
typedef struct {
    /* `effort` is in its own units of work, or UNLIMITED. When undecided it tells the budget why:
     * after STOP_EFFORT it may get a longer turn, and after anything else no other. */
    answer (*check)(void **state, problem *p, uint64_t effort);
    void (*forget)(void **state);       /* drops whatever names a term */
    void (*stop)(void **state);         /* drops everything, and leaves NULL */
    size_t (*bytes)(const void *state); /* an estimate of what it holds outside the heap */

    /* A unit of its work, in nominal nanoseconds, and what each thousand gates add to that. */
    uint64_t unit_cost, unit_cost_per_kilogate;

    /* Given enough work it decides any query. The next two are for such a one, in its units. */
    bool is_complete;
    uint64_t quick_work; /* a query that outlasts this is worth a visit to the shared cache */
    uint64_t brief_work; /* all that a brief query gets */

    float_support floats;
    float_filter *keeps_float; /* the operations that need no encoding; NULL for none */

    /* These tell how much `forget` would lose. */
    bool polls_as_it_works; /* about once for each decision; if not, any turn counts as long */
    size_t costly_bytes; /* from this size on it is slow to fill again; 0 if size does not tell */
} back_end;

/* For a back end that keeps no state, or none outside the heap. */
static inline void back_end_keeps_nothing(void **state) { (void)state; }

static inline size_t back_end_holds_nothing(const void *state)
{
    (void)state;
    return 0;
}

#endif
