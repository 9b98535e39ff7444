/* One CaDiCaL instance, kept within the query's budget. A small one works on the caller's thread,
 * and a large one on a background thread. */
#ifndef SOLVER_SAT_INSTANCE_H
#define SOLVER_SAT_INSTANCE_H

#include "solver/base/budget.h"
#include "solver/sat/cdcl.h"
#include "support/vector.h"

typedef struct {
    budget *budget;
    cdcl *cdcl;
    int variable_count;   /* the owner raises it before it uses new variables */
    VECTOR(int) literals; /* the owner fills it, and each call below empties it */
    int conflicts;
    cdcl_result result;
    bool in_background;
    atomic_bool must_stop;
} instance;

/* See cdcl_new() for `frugal`. Returns NULL when memory runs out. */
instance *instance_new(budget *b, bool frugal);
void instance_free(instance *self); /* takes NULL */

/* Whether `literals` holds as many clauses as are worth adding at once. */
bool instance_has_full_batch(const instance *self);

/* After a false result from either of these, the instance may only be freed. */
bool instance_add_clauses(instance *self);
bool instance_solve(instance *self, int conflicts); /* under `literals`; sets `result` */

#endif
