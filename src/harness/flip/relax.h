/* Puts a goal to the solver. Only the earlier events that share its bytes constrain it, and if that
 * is impossible or hard, fewer do, down to none. Such an input leaves the seed's path before its
 * goal, but often comes back to it: a parser that first checks each character and then compares it
 * with '\t' takes another way through the check for a tab. */
#ifndef HARNESS_FLIP_RELAX_H
#define HARNESS_FLIP_RELAX_H

#include "harness/flip/flipper.h"

typedef enum {
    KEEP_ALL,      /* branches and pins that the goal's bytes lead to, directly or through others */
    KEEP_BRANCHES, /* the same, but for the pins */
    KEEP_NEAREST,  /* the last few branches on the goal's own bytes */
    KEEP_NONE,
} strictness;

typedef enum {
    EFFORT_HASTY, /* only the solver's stages */
    EFFORT_BRIEF, /* and a little work by a back end */
    EFFORT_FULL,  /* all that `timeout` allows */
} query_effort;

typedef struct {
    uint32_t event;
    term wanted;
    strictness loosest;
    query_effort effort;
    uint64_t timeout;
} request;

/* If it is possible, `found` gets a model that is as near to the seed as can quickly be had. */
answer relax_and_solve(flipper *f, request r, model **found);

#endif
