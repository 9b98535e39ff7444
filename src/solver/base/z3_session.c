#include "solver/base/z3_session.h"

#include <string.h>

#include "solver/base/background.h"

z3_session *session_new(budget *b)
{
    heap *h = b->heap;
    z3_session *z = heap_zeroed(h, 1, sizeof *z);
    Z3_config config = z ? z3.mk_config() : NULL;
    if (config) {
        z->heap = h;
        z->budget = b;
        z->context = z3.mk_context_rc(config);
        z3.del_config(config);
    }
    if (!z || !z->context) {
        h->exhausted = true;
        heap_free(h, z);
        return NULL;
    }
    z3.set_error_handler(z->context, NULL);
    return z;
}

bool session_succeeded(z3_session *z)
{
    Z3_error_code error = z3.get_error_code(z->context);
    if (error == Z3_MEMOUT_FAIL ||
        (error == Z3_EXCEPTION && strstr(z3.get_error_msg(z->context, error), "memory")))
        z->heap->exhausted = z->ran_out = true;
    z->failed |= error != Z3_OK || z->heap->exhausted;
    return !z->failed;
}

Z3_ast session_hold(z3_session *z, Z3_ast ast)
{
    if (!session_succeeded(z) || !ast || !vector_push(z->heap, &z->held, ast)) {
        z->failed = true;
        return NULL;
    }
    z3.inc_ref(z->context, ast);
    return ast;
}

Z3_ast session_fresh_name(z3_session *z, Z3_sort sort)
{
    if (!session_succeeded(z))
        return NULL;
    return MAKE(z, z3.mk_const, z3.mk_int_symbol(z->context, (int)z->names++), sort);
}

void session_assert(z3_session *z, Z3_ast fact)
{
    if (z->failed)
        return;
    z3.solver_assert(z->context, z->solver, fact);
    session_succeeded(z);
}

bool session_set(z3_session *z, const char *parameter, unsigned value)
{
    Z3_context context = z->context;
    Z3_params params = z3.mk_params(context);
    if (!session_succeeded(z))
        return false;
    z3.params_inc_ref(context, params);
    z3.params_set_bool(context, params, z3.mk_string_symbol(context, "ctrl_c"), false);
    z3.params_set_uint(context, params, z3.mk_string_symbol(context, parameter), value);
    if (session_succeeded(z))
        z3.solver_set_params(context, z->solver, params);
    session_succeeded(z);
    z3.params_dec_ref(context, params);
    return !z->failed;
}

static bool limit_effort(z3_session *z, unsigned effort)
{
    z->effort = effort;
    return session_set(z, "rlimit", effort);
}

bool session_use_solver(z3_session *z, Z3_solver solver, unsigned effort)
{
    if (!session_succeeded(z))
        return false;
    z->solver = solver;
    z3.solver_inc_ref(z->context, solver);
    return limit_effort(z, effort);
}

static void check(void *user)
{
    z3_session *z = user;
    z->result = z3.solver_check_assumptions(z->context, z->solver, (unsigned)z->assumptions.count,
                                            z->assumptions.items);
}

static void interrupt(void *user)
{
    const z3_session *z = user;
    z3.solver_interrupt(z->context, z->solver);
}

static Z3_lbool result_of_check(z3_session *z)
{
    if (z->failed || !session_succeeded(z))
        return Z3_L_UNDEF;
    if (z->result == Z3_L_UNDEF) {
        const char *reason = z3.solver_get_reason_unknown(z->context, z->solver);
        if (reason && (strstr(reason, "memory") || strstr(reason, "bad_alloc")))
            z->heap->exhausted = z->ran_out = true;
    }
    return z->result;
}

Z3_lbool session_check_here(z3_session *z, unsigned effort)
{
    if (z->effort != effort && !limit_effort(z, effort))
        return Z3_L_UNDEF;
    check(z);
    return result_of_check(z);
}

Z3_lbool session_check_watched(z3_session *z, unsigned effort, size_t sudden_bytes)
{
    if (z->effort != effort && !limit_effort(z, effort))
        return Z3_L_UNDEF;
    background_outcome outcome =
        background_run(z->budget, (background_task){check, interrupt, NULL, z, sudden_bytes});
    z->left_running = outcome == BACKGROUND_ABANDONED;
    z->failed |= outcome != BACKGROUND_DONE;
    return result_of_check(z);
}

static void release_terms(const z3_session *z)
{
    if (z->solver)
        z3.solver_dec_ref(z->context, z->solver);
    for (size_t i = z->held.count; i > 0; i--)
        z3.dec_ref(z->context, z->held.items[i - 1]);
}

static void free_context(void *user)
{
    const z3_session *z = user;
    if (z->ran_out)
        return;
    release_terms(z);
    z3.del_context(z->context);
}

static void free_lists(z3_session *z)
{
    vector_free(z->heap, &z->held);
    vector_free(z->heap, &z->assumptions);
}

void session_drop(z3_session *z)
{
    free_lists(z);
    heap_free(z->heap, z);
}

static void drop(void *user) { session_drop(user); }

void session_dispose(z3_session *z, bool is_large)
{
    if (is_large || z->left_running) {
        background_dispose(z->budget, (background_task){free_context, NULL, drop, z, 0});
    } else {
        free_context(z);
        session_drop(z);
    }
}

void session_clear(z3_session *z)
{
    release_terms(z);
    free_lists(z);
    *z = (z3_session){.heap = z->heap, .budget = z->budget, .context = z->context};
}
