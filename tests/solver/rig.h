/* A solver with all that it needs, and a path to ask it about. */
#ifndef TESTS_SOLVER_RIG_H
#define TESTS_SOLVER_RIG_H

#include "solver/solver.h"

#ifdef SYMEXE_HAVE_CADICAL
enum { BACKEND_COUNT = 3 };
#else
enum { BACKEND_COUNT = 2 };
#endif

/* Those that this build has. The first two are BACKEND_AUTO and BACKEND_Z3. */
extern const uint64_t backends[BACKEND_COUNT];

typedef struct {
    options options;
    solver_limits limits;
    solver *solver; /* NULL if memory ran out */
} tuned_solver;

void tuned_start(tuned_solver *t, term_pool *pool, uint64_t backend, uint64_t stages);
double statistic(const solver *s, const char *name);

typedef struct {
    constraints *constraints;
    model *model;
} route;

route route_share(route r);
void route_release(term_pool *pool, route *r);

typedef struct {
    heap heap;
    term_pool pool;
    tuned_solver tuned;
    route route;
} rig;

/* Returns false if memory ran out; rig_stop() is due either way. */
bool rig_start(rig *r, uint64_t backend, uint64_t stages);

/* Returns the bytes leaked. */
size_t rig_stop(rig *r);

answer rig_ask(rig *r, term condition);

/* Adds the condition to the route if it can hold. */
answer rig_assume(rig *r, term condition);

/* Little-endian, of `bytes` variables from `first` on. */
term input_word(term_pool *pool, uint32_t first, unsigned bytes);

/* With a constant second operand. */
term with_constant(term_pool *pool, term_op op, term a, uint64_t b);

#endif
