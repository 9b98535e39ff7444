/* Which path runs next, when a path gives up its turn, and when the run stops. */
#ifndef EXPLORE_SCHEDULE_H
#define EXPLORE_SCHEDULE_H

#include "explore/paths.h"

void schedule_path(sx_context *cx, open_path *p);

/* After a run of the body: releases the path or, if it only gave up its turn, queues it again. */
void schedule_end_turn(sx_context *cx, open_path *p);

/* Queues a path that explores a subspace from the top. Returns NULL when memory runs out. */
open_path *schedule_subspace(sx_context *cx, chain *subspace);

/* Ends the run, with a gap, unless it has been ended already. */
void schedule_stop(sx_context *cx, const char *reason);

/* Whether the run must end. See run_report_limit_reached() for `counts_apply`. */
bool schedule_must_stop(sx_context *cx, bool counts_apply);

/* The next path to run. Once the run must end, it drops those that wait and returns NULL. */
open_path *schedule_next(sx_context *cx);

/* Tells the search, once, that the run has stopped before this path's end. */
void schedule_leave_unexplored(sx_context *cx, open_path *p);

/* What best-first search knows the path's current branch by. */
uint64_t schedule_branch_site(const open_path *p);

/* At a fork under best-first search: ends the path's turn if it has had enough hard queries. */
void schedule_yield_if_due(open_path *p, uint64_t branch);

#endif
