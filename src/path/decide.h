/* The questions that code asks of its path: which way, which value, and whether at all. */
#ifndef PATH_DECIDE_H
#define PATH_DECIDE_H

#include "path/path.h"

/* Leaves out the inputs that make the condition false; returns whether the path lives on. */
bool path_assume(path *p, term condition);

/* The same, outside the trail. Where the seed fails the condition, a flip gets past it. */
void path_leave_out_others(path *p, term condition);

/* These fork, or follow the seed, and so are not for DRIVE_MANUAL. Values are at most 64 bits. */
bool path_branch(path *p, term condition);
uint64_t path_enumerate(path *p, term x);

/* Most branches have one feasible side, and so need no checkpoint. Where the first function allows,
 * the second stands for path_checkpoint() and path_branch(), and calls `save` only if it forks.
 * The state must be such that this branch is the first question that follows. */
typedef guest *guest_saver(path *p);
bool path_may_save_late(const path *p, term condition);
bool path_branch_saving_late(path *p, term condition, guest_saver *save);

/* For DRIVE_MANUAL. Returns the side that `p` goes on as, and sets `*child` to the false side if
 * both were feasible and the driver kept it, else to NULL. */
bool path_fork(path *p, term condition, path **child);

/* These three constrain nothing. The range is sound but may be loose, and costs no search. */
answer path_query(path *p, term condition);
uint64_t path_example(path *p, term x);
interval path_range(path *p, term x);

/* Pins `x` to one value. If others were feasible, `reason` becomes a gap. */
uint64_t path_pin(path *p, term x, const char *reason);

/* Goes on with the inputs that meet the condition. If others exist, `reason` becomes a gap. */
bool path_restrict(path *p, term condition, const char *reason);

#endif
