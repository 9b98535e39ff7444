#include "solver/rig.h"

#include <string.h>

const uint64_t backends[BACKEND_COUNT] = {
    BACKEND_AUTO,
    BACKEND_Z3,
#ifdef SYMEXE_HAVE_CADICAL
    BACKEND_CADICAL,
#endif
};

void tuned_start(tuned_solver *t, term_pool *pool, uint64_t backend, uint64_t stages)
{
    memset(t, 0, sizeof *t);
    options_init(&t->options);
    t->options.solver_backend = backend;
    t->options.solver_stages = stages;
    t->options.solver_timeout = t->limits.deadline = UNLIMITED;
    atomic_init(&t->limits.interrupted, false);
    t->solver = solver_new(pool, &t->options, &t->limits);
}

typedef struct {
    const char *name;
    double value;
} wanted_statistic;

static void note_statistic(const char *name, double value, void *user)
{
    wanted_statistic *wanted = user;
    if (strcmp(name, wanted->name) == 0)
        wanted->value = value;
}

double statistic(const solver *s, const char *name)
{
    wanted_statistic wanted = {name, -1};
    solver_visit_statistics(s, note_statistic, &wanted);
    return wanted.value;
}

route route_share(route r)
{
    return (route){constraints_share(r.constraints), model_share(r.model)};
}

void route_release(term_pool *pool, route *r)
{
    constraints_release(pool->heap, r->constraints);
    model_release(pool, r->model);
    *r = (route){0};
}

bool rig_start(rig *r, uint64_t backend, uint64_t stages)
{
    memset(r, 0, sizeof *r);
    if (!term_pool_init(&r->pool, &r->heap))
        return false;
    r->pool.rewrite = stages & STAGE_REWRITE;
    tuned_start(&r->tuned, &r->pool, backend, stages);
    return r->tuned.solver != NULL;
}

size_t rig_stop(rig *r)
{
    route_release(&r->pool, &r->route);
    solver_free(r->tuned.solver);
    term_pool_free(&r->pool);
    return r->heap.used;
}

answer rig_ask(rig *r, term condition)
{
    query q = {.under = r->route.constraints, .known = r->route.model, .condition = condition};
    return solver_check(r->tuned.solver, &q, NULL);
}

answer rig_assume(rig *r, term condition)
{
    query q = {.under = r->route.constraints, .known = r->route.model, .condition = condition};
    model *found = NULL;
    answer result = solver_check(r->tuned.solver, &q, &found);
    if (result != ANSWER_POSSIBLE)
        return result;
    model_release(&r->pool, r->route.model);
    r->route.model = found;
    return constraints_add(&r->heap, &r->route.constraints, condition) ? result : ANSWER_UNDECIDED;
}

term input_word(term_pool *pool, uint32_t first, unsigned bytes)
{
    term word = term_variable(pool, first, false);
    for (unsigned i = 1; i < bytes; i++)
        word = term_concat(pool, term_variable(pool, first + i, false), word);
    return word;
}

term with_constant(term_pool *pool, term_op op, term a, uint64_t b)
{
    return a ? term_binary(pool, op, a, term_const(pool, term_width(pool, a), b)) : TERM_NONE;
}
