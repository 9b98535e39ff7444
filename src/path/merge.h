/* Runs the sides of a branch one after the other on one path, and goes on with conditional values
 * where they meet, in place of a fork.
 *
 * That is exact only if no side does anything that would tell it apart for good: a fork, a fault, a
 * gap, a constraint, a new input. So merging is an attempt. Such a thing makes the path look dead
 * and records nothing; the caller then abandons the attempt, and forks. Attempts nest. */
#ifndef PATH_MERGE_H
#define PATH_MERGE_H

#include "path/path.h"

/* The path's share of one side, while another runs. */
typedef struct {
    term guard; /* its inputs, among those that the attempt began with */
    memory memory;
    constraints *constraints;
    model *model;
} strand;

typedef struct {
    strand start;
    progress before;
    uint64_t key;
    chain *trail;
    bool repeats; /* the trail says that it succeeds */
} merge_attempt;

static inline bool path_may_merge(const path *p)
{
    return p->drive == DRIVE_EXPLORE && p->shared->merging && !p->never_merges && !p->is_doomed &&
           !p->abstract.of;
}

/* Comes before a symbolic value is treated inexactly, since it may be symbolic only because it was
 * merged. Returns whether that ended the path, whose inputs are then explored without merging. */
static inline bool path_regrets_merging(path *p)
{
    if (!p->merged || trail_following(&p->trail) || path_leaves_attempt(p))
        return false;
    p->runs_again = p->never_merges = true;
    p->alive = false;
    return true;
}

/* A bit for each feasible side; none if the solver could not tell. */
enum { SIDE_FALSE = 1, SIDE_TRUE = 2, BOTH_SIDES = 3 };
unsigned path_sides(path *p, term condition);

/* Returns whether the attempt has begun. `worthwhile` may differ from run to run: a path that
 * follows its trail does as it did before. */
bool attempt_begin(path *p, merge_attempt *a, term condition, bool worthwhile);

/* Ends it with the path's present memory, or with the state that it began in. */
void attempt_succeed(path *p, merge_attempt *a);
void attempt_abandon(path *p, merge_attempt *a);

/* Sets aside the path's present state, for the inputs of `guard` that also meet `condition`, which
 * some do. */
strand strand_save(path *p, term guard, term condition);

/* These two release the strand. */
void strand_resume(path *p, strand *s);
void strand_release(path *p, strand *s);

/* Makes `into` stand for both. If that fails, `into` is fit only to be released. */
bool strand_join(path *p, const merge_attempt *a, strand *into, strand *other);

/* Differs once the path has done something for good that no question shows: made a variable, or let
 * the host steer. */
uint64_t path_history(const path *p);

#endif
