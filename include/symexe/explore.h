/* Running a body over all inputs, or along one. */
#ifndef SYMEXE_EXPLORE_H
#define SYMEXE_EXPLORE_H

#include <symexe/path.h>
#include <symexe/report.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Runs from the top for each path, and again to confirm a fault; it must be deterministic. When its
 * path dies, control leaves the body by longjmp, never through a callback. */
typedef void sx_body(sx_path *path, void *user);

/* With `unwind` false, as bindings need, calls on a dead path return instead, and the body must
 * look at sx_path_alive(). */
void sx_set_unwind(sx_context *cx, bool unwind);

/* Runs every path of the body. This and the next two start a new report; they return SX_INVALID
 * in a body or a callback, while a manual path is open, or while an error is recorded. */
sx_verdict sx_explore(sx_context *cx, sx_body *body, void *user);

/* Runs the one path of `input`, on constants: SX_REFUTED if it faults, else SX_UNKNOWN. */
sx_verdict sx_replay(sx_context *cx, sx_body *body, void *user, const sx_input *input);

/* Follows `seed`, and hands on_input, in branch order, an input for the other side of each branch
 * that has one; never the seed itself. An assumption or a check that the seed fails counts as a
 * branch. Checks and assertions still cover all inputs of the path. */
sx_verdict sx_flip(sx_context *cx, sx_body *body, void *user, const sx_input *seed);

/* Joins the reports in the "out" folders of a run with the option "split" and of the runs of its
 * shards into a new one, with their test cases if "out" is set. It is SX_PROVED only if they cover
 * the whole search; a missing shard is a gap. See docs/parallel.md. */
sx_verdict sx_merge_shards(sx_context *cx, const char *const *folders, size_t count);

/* Returns once for every feasible answer, true first. This and the next two are for a body, or for
 * a path that follows a seed. */
bool sx_branch(sx_path *path, sx_expr condition);

/* Returns once for every feasible value of `x`, which is at most 64 bits wide. */
uint64_t sx_enumerate(sx_path *path, sx_expr x);

/* Returns each of 0 to count - 1. The choice is an input of the fewest of 1, 2 or 4 bytes. */
unsigned sx_choose(sx_path *path, const char *name, unsigned count);

/* Any callback may be NULL. Arguments are valid during the call. A callback may build values, use
 * inputs, read the report, get and set a path's data, and call sx_path_input(), sx_query(),
 * sx_example(), sx_fail() and sx_interrupt(); what would change a path is SX_ERROR_STATE. */
typedef struct {
    size_t size; /* sizeof(sx_callbacks) */
    void *user;
    /* Once for each branch with two feasible sides, when it is first met; `child` takes the false
     * side. The host may give `child` its own data, or return false to discard it, which rules out
     * SX_PROVED. Under sx_explore() the child starts from the top of the body, so its data is a
     * label and not a saved state. */
    bool (*on_fork)(sx_path *parent, sx_path *child, sx_expr condition, void *user);
    void (*on_release)(sx_path *path, void *user);       /* once for each path, however it ends */
    void (*on_input)(const sx_input *input, void *user); /* one for each finished path or flip */
    void (*on_fault)(const sx_fault *fault, void *user); /* once for each, after confirming it */
    /* Before a flip is solved: false skips it, as a fuzzer would for an edge it has covered.
     * `address` is the site's, and `side` is the one that the new input would take. */
    bool (*want_flip)(const sx_path *path, uint64_t address, bool side, void *user);
    /* For search=custom: asked once as a path joins the queue. The highest runs first. */
    double (*priority)(const sx_path *path, void *user);
    /* A few times a second during a long run, with the report so far. */
    void (*on_progress)(const sx_report *report, void *user);
    /* Takes the place of fork() for each worker of the option "jobs", and returns what that does.
     * It is for a host, such as a language's run time, that must do its own forking. */
    int (*fork_worker)(void *user);
} sx_callbacks;

/* Copies the callbacks; NULL removes them. A rejected call changes nothing. */
sx_status sx_set_callbacks(sx_context *cx, const sx_callbacks *callbacks);

#ifdef __cplusplus
}
#endif

#endif
