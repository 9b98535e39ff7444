/* The context's open paths: what each holds, and how it is opened and released. */
#ifndef EXPLORE_PATHS_H
#define EXPLORE_PATHS_H

#include "explore/context.h"

struct open_path {
    path core;
    sx_path *handle;
    void *data;
    open_path *previous, *next;
    bool queued, left_unexplored;
    bool yielded; /* it looks dead only so that its run ends, and will wait for another turn */
    bool is_outside_search;       /* an abstract path, or a trial */
    uint64_t most_steps, ends_at; /* of a trial */
    bool released;                /* on_release has been called, and may have left by longjmp */
    bool in_model;                /* a model of the host's is running on it */
    uint64_t branch;              /* the site that best-first search knows it by */
    uintptr_t caller; /* of its latest sx_branch(), which stands in for a site that was not set */
    uint64_t turn_began; /* by solver_hard_queries() */
    scope scope;
    bool scope_shared; /* with another path, so it must not gain inputs or objects */
    confirming_replay replay;
};

static inline open_path *open_path_of(path *p) { return (open_path *)p; }

/* Returns NULL when memory runs out. */
open_path *paths_open(sx_context *cx, drive how);

void paths_release(sx_context *cx, open_path *p);
void paths_release_all(sx_context *cx);

/* Frees the paths that a run had no time to. Returns false if it was `hurried` and left some. */
bool paths_release_abandoned(sx_context *cx, bool hurried);

/* Takes the next path out of the queue, or gives NULL. */
open_path *paths_take_waiting(sx_context *cx);

/* A public handle for a term. One that is made outside a run keeps the term for good. */
sx_expr expr_handle(sx_context *cx, scope s, term t);

#endif
