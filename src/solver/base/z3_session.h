/* A context of Z3 with one solver, for the back ends that use it. Z3's defaults exit on an error,
 * take over SIGINT and leave a timer thread behind, so none of them is used.
 *
 * Every call but session_drop() belongs between fork_guard_enter_z3() and its leaving. */
#ifndef SOLVER_BASE_Z3_SESSION_H
#define SOLVER_BASE_Z3_SESSION_H

#include "solver/base/budget.h"
#include "solver/base/z3_library.h"
#include "support/vector.h"

enum { SESSION_BYTES = 20 << 20, SESSION_SPARE_BYTES = 1 << 20 };

typedef struct {
    heap *heap;
    budget *budget;
    Z3_context context;
    Z3_solver solver;
    unsigned effort; /* the solver's "rlimit" */
    Z3_lbool result;
    bool failed, left_running;
    bool ran_out; /* of memory, after which even freeing its objects may crash */
    VECTOR(Z3_ast) held, assumptions;
    unsigned names;
} z3_session;

/* After z3_load(). NULL when memory runs out. */
z3_session *session_new(budget *b);

/* Frees it: on another thread if it `is_large`, or was left running. */
void session_dispose(z3_session *z, bool is_large);

/* Frees all but the context, which is slow to make. Not after `ran_out` or `left_running`. */
void session_clear(z3_session *z);

/* For a process that may not enter Z3: frees what is the library's own. */
void session_drop(z3_session *z);

/* Whether the last call of Z3, and all before it, did. */
bool session_succeeded(z3_session *z);

/* Keeps the result of the last call until the session is cleared. NULL after a failure. */
Z3_ast session_hold(z3_session *z, Z3_ast ast);

/* Z3 does not take a null operand, so nothing is made after a failure. The arguments must not
 * themselves use MAKE. */
#define MAKE(z, maker, ...)                                                                        \
    ((z)->failed ? NULL : session_hold((z), maker((z)->context, __VA_ARGS__)))

/* `sort` is the result of the last call. */
Z3_ast session_fresh_name(z3_session *z, Z3_sort sort);
void session_assert(z3_session *z, Z3_ast fact);

/* Takes `solver`, the result of the last call. An effort of 0 is no limit. */
bool session_use_solver(z3_session *z, Z3_solver solver, unsigned effort);
bool session_set(z3_session *z, const char *parameter, unsigned value);

/* Checks the `assumptions`: on this thread, where no other limit holds, or on a background one. */
Z3_lbool session_check_here(z3_session *z, unsigned effort);
Z3_lbool session_check_watched(z3_session *z, unsigned effort, size_t sudden_bytes);

#endif
