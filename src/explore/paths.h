/* The context's open paths: how they begin, wait and end, and what the host hears of it. */
#ifndef EXPLORE_PATHS_H
#define EXPLORE_PATHS_H

#include "explore/context.h"

struct open_path {
    path core;
    sx_path *handle;
    void *data;
    open_path *previous, *next;
    bool queued, left_unexplored;
    bool yielded;     /* it looks dead only so that its run ends, and will wait for another turn */
    bool released;    /* on_release has been called, and may have left by longjmp */
    bool in_model;    /* a model of the host's is running on it */
    uint64_t branch;  /* the site that best-first search knows it by */
    uintptr_t caller; /* of its latest sx_branch(), which stands in for a site that was not set */
    uint64_t turn_began; /* by solver_hard_queries() */
    scope scope;
    bool scope_shared; /* with another path, so it must not gain inputs or objects */
    confirming_replay replay;
};

extern const driver context_driver;

static inline open_path *open_path_of(path *p) { return (open_path *)p; }

/* Returns NULL when memory runs out. */
open_path *paths_open(sx_context *cx, drive how);

/* Counts a path that is still alive as one that ran to its end, and delivers its test case. */
void paths_count_finished(sx_context *cx, open_path *p);

void paths_release(sx_context *cx, open_path *p);
void paths_release_all(sx_context *cx);

/* Frees the paths that a run had no time to. Returns false if it was `hurried` and left some. */
bool paths_release_abandoned(sx_context *cx, bool hurried);

void paths_schedule(sx_context *cx, open_path *p);

/* After a run of the body: releases the path or, if it only gave up its turn, queues it again. */
void paths_end_turn(sx_context *cx, open_path *p);

/* Queues a path that explores a subspace from the top. Returns NULL when memory runs out. */
open_path *paths_schedule_subspace(sx_context *cx, chain *subspace);

/* Ends the run, with a gap, unless it has been ended already. */
void paths_stop(sx_context *cx, const char *reason);

/* Whether the run must end. See accounts_limit_reached() for `counts_apply`. */
bool paths_must_stop(sx_context *cx, bool counts_apply);

void paths_dismiss_overseer(sx_context *cx);

/* Saves, logs and announces a test case, and frees it. `label` is "path" or "flip". */
void paths_deliver(sx_context *cx, sx_input *input, const char *label);

/* The next path to run. Once the run must end, it drops those that wait and returns NULL. */
open_path *paths_next(sx_context *cx);

/* Saves, logs and announces a fault that needs nothing more. */
void paths_announce_fault(sx_context *cx, size_t index);

/* A public handle for a term. One that is made outside a run keeps the term for good. */
sx_expr expr_handle(sx_context *cx, scope s, term t);

#endif
