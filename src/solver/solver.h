/* Decides conditions under a path's constraints, through a stack of stages. Each stage answers or
 * passes the query on, and can be switched off; Z3 alone is the oracle for the others. */
#ifndef SOLVER_SOLVER_H
#define SOLVER_SOLVER_H

#include "solver/base/query.h"

typedef struct solver solver;

/* Cheap: back ends start on first need. `o` and `limits` outlive the solver, and may change
 * between queries. Returns NULL when memory runs out. */
solver *solver_new(term_pool *pool, const options *o, const solver_limits *limits);
void solver_free(solver *s);

/* Whether the condition can hold as well. If so, and `found` is not NULL, it receives a reference
 * to a model that evaluation has checked. That model differs from `known` only in variables that
 * constraints connect to the condition. */
answer solver_check(solver *s, const query *q, model **found);

/* Says whose queries follow; at first they are client 0's. Each client has its own record of which
 * back ends work, since one's queries may be of another kind than another's. */
enum { SOLVER_CLIENTS = 5 };
void solver_serve(solver *s, unsigned client);

/* The side of a branch that `known` takes, which therefore needs no query. */
bool solver_known_side(solver *s, term condition, const model *known);

/* Whether the condition or its negation is itself among the constraints, as when a parser that has
 * backtracked tests a byte again. That needs no query. It may miss one. `*side` says which. */
bool solver_finds_stated(const solver *s, const constraints *under, term condition, bool *side);

/* Why the last undecided query was: "the solver ran out of time (solver.timeout)". */
const char *solver_undecided_reason(const solver *s);
bool solver_timed_out(const solver *s);

/* Sound bounds on a term of up to 64 bits under the constraints, found with no search. */
interval solver_range(solver *s, constraints *under, term t);

/* Sets variables of `*m`, which satisfies `under` and `condition`, back to their values in `base`
 * wherever evaluation shows that it then still does. */
void solver_revert(solver *s, constraints *under, term condition, model **m, const model *base);

/* Drops everything that names a term or a constraint, as before a sweep. */
void solver_forget(solver *s);
bool solver_has_much_to_lose(const solver *s);

/* Also drops Z3's context, whose history would otherwise steer the models of the next run. */
void solver_restart(solver *s);

/* An estimate of what the back ends hold outside the heap, in bytes. */
size_t solver_outside_bytes(const solver *s);

/* A running count for the threads on which large back ends work. */
uint64_t solver_page_faults(const solver *s);

/* Visits the counts since they were cleared: "solver.queries", "solver.sat.answers", ...
 * The names are string constants. */
void solver_visit_statistics(const solver *s, statistic_visitor *visit, void *user);

/* Visits what went wrong with the shared cache since the statistics were cleared. */
void solver_visit_warnings(const solver *s, warning_visitor *visit, void *user);

/* Also drops the warnings, and gives a shared cache that has failed another chance. */
void solver_clear_statistics(solver *s);

/* Of those queries, how many reached a back end: a measure of work that no clock sways. */
uint64_t solver_hard_queries(const solver *s);

/* Ends the shared cache's helper process, so that none outlives a run.
 */
void solver_disconnect(solver *s);

#endif
