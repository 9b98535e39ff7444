/* What the solver is asked and what it gives back: the types that its callers and its stages share.
 */
#ifndef SOLVER_BASE_QUERY_H
#define SOLVER_BASE_QUERY_H

#include <stdatomic.h>

#include "expr/model.h"
#include "support/options.h"

/* An immutable list, newest first, that forked paths share. NULL is the empty list. */
typedef struct constraints {
    struct constraints *earlier;
    uint32_t references, count;
    term condition;
} constraints;

/* Puts a condition in front of `*list`. Returns false, changing nothing, when memory runs out. */
bool constraints_add(heap *h, constraints **list, term condition);
constraints *constraints_share(constraints *list);
void constraints_release(heap *h, constraints *list);

/* The owner's, and read at each query. */
typedef struct {
    uint64_t deadline;    /* by clock_nanoseconds() */
    uint64_t query_time;  /* unless 0, it overrides "solver.timeout" */
    bool counts_cpu_time; /* for that: see support/cpu_budget.h */
    atomic_bool interrupted;
} solver_limits;

bool limits_run_is_over(const solver_limits *limits);

typedef enum { ANSWER_UNDECIDED, ANSWER_POSSIBLE, ANSWER_IMPOSSIBLE } answer;

typedef struct {
    constraints *under;
    model *known; /* satisfies `under` */
    term condition;
    bool hopeful; /* a model matters more than a refutation, so guessing is worth a try */
    bool brief;   /* a nicety: give up after a small amount of work, counted and not timed */
    bool hasty;   /* give up rather than start a back end */
} query;

typedef void statistic_visitor(const char *name, double value, void *user);
typedef void warning_visitor(const char *warning, void *user);

#endif
