/* One execution: its inputs, its constraints and its forks. */
#ifndef SYMEXE_PATH_H
#define SYMEXE_PATH_H

#include <symexe/expr.h>
#include <symexe/input.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A path dies when no input can take it further (a certain fault, an impossible assumption), when
 * it meets a limit, or when an error is recorded while its body runs. Its handle stays valid and
 * inert until it is finished or dropped: calls on it record nothing and return zero, false or a
 * zero constant. After that the handle is stale, and using it is an error. The context owns every
 * path, and copies every string that it is given. */
typedef struct sx_path sx_path;

/* False for a null or stale handle too, which is no error here. */
bool sx_path_alive(const sx_path *path);

/* NULL for a null handle. */
sx_context *sx_path_context(const sx_path *path);

/* A new input that may hold any value of the integer type. */
sx_expr sx_symbol(sx_path *path, const char *name, sx_type type);

/* Leaves out the inputs that make the condition false, and returns whether the path lives on. */
bool sx_assume(sx_path *path, sx_expr condition);

/* Records a fault if any input on this path can make the condition false, then assumes it.
 * The message may be NULL. */
bool sx_assert(sx_path *path, sx_expr condition, const char *message);

/* The same with another fault kind: the host's own, such as "lock-held", or a built-in one, such
 * as "abort". It is reported whatever the options "check.*" say. */
bool sx_check(sx_path *path, sx_expr condition, const char *kind, const char *message);

/* Ends the path short of its end, as at a loop limit of the host's own. That rules out SX_PROVED,
 * and `reason` appears in the report. Merely returning would count the path as explored. */
void sx_give_up(sx_path *path, const char *reason);

/* What sx_query() found. It is undecided when the solver meets a limit. */
typedef enum { SX_UNDECIDED = 0, SX_POSSIBLE = 1, SX_IMPOSSIBLE = 2 } sx_answer;

/* Whether some input on this path makes the condition true. It constrains nothing, and
 * SX_UNDECIDED does not change the verdict: what follows from it is the host's to say. */
sx_answer sx_query(sx_path *path, sx_expr condition);

/* One feasible value of `x`, which is at most 64 bits wide. It constrains nothing. */
uint64_t sx_example(sx_path *path, sx_expr x);

/* The same, and pins `x` to it. That rules out SX_PROVED if other values were feasible. */
uint64_t sx_concretize(sx_path *path, sx_expr x);

/* An input that takes this path, for the caller to free; NULL if the path is dead. It may differ
 * from one run of a body to the next, so the body must not steer by it. */
sx_input *sx_path_input(sx_path *path);

/* Where the path is in the host's program: names its faults, tells them apart and guides
 * best-first search. `file` may be NULL; `address` is any number of the host's choosing. */
void sx_path_set_site(sx_path *path, const char *file, unsigned line, uint64_t address);

/* Sets the site to this line of the host's source. */
#define SX_HERE(path) sx_path_set_site((path), __FILE__, __LINE__, 0)

/* The host's own pointer. A child starts with NULL: see on_fork. A run that confirms a path starts
 * with that path's pointer, and what it sets is forgotten. */
void sx_path_set_data(sx_path *path, void *data);
void *sx_path_data(const sx_path *path);

/* Manual driving, for hosts that keep their own state (interpreters, emulators). None of the
 * functions below is allowed in a body. No call forks behind the host's back: one that would is
 * SX_ERROR_STATE outside a body. */

/* A path with no constraints; NULL on an error. It adds to the report of earlier manual paths, and
 * replaces that of sx_explore(), sx_replay() or sx_flip(). */
sx_path *sx_path_new(sx_context *cx);

/* The paths that leave sx_fork(). */
typedef struct {
    sx_path *if_true, *if_false;
} sx_sides;

/* Returns the feasible sides; the other is NULL. `path` itself goes on as `if_true`, or as the only
 * side; a second side is a new child. Both are NULL if `path` is dead, or dies here of a limit. */
sx_sides sx_fork(sx_path *path, sx_expr condition);

/* Ends a path that ran to its end, or died. NULL is ignored. */
void sx_path_finish(sx_path *path);

/* Gives a path up. A live path that is dropped or still open rules out SX_PROVED. NULL is ignored.
 */
void sx_path_drop(sx_path *path);

/* For tracers, which have no body: from now on sx_branch() follows a copy of `seed`, as in
 * sx_flip(). Inputs that the path already has take the seed's values, which must meet its
 * constraints (else SX_ERROR_STATE). */
sx_status sx_path_follow(sx_path *path, const sx_input *seed);

/* Puts a path in the context's queue. NULL, or a path that is there already, is ignored. */
void sx_schedule(sx_path *path);

/* Takes the next path from the queue, in the order of the option "search". NULL when it is empty,
 * or when a limit or an error has ended the run; the queued paths are then dropped. */
sx_path *sx_next_path(sx_context *cx);

#ifdef __cplusplus
}
#endif

#endif
