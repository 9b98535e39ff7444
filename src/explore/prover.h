/* Drives an abstraction: runs its paths, tries its leads, and starts it over when it has learned.
 */
#ifndef EXPLORE_PROVER_H
#define EXPLORE_PROVER_H

#include "explore/paths.h"
#include "path/abstraction.h"

typedef enum { PROVER_GOES_ON, PROVER_PROVED, PROVER_FAILED, PROVER_WAS_RESET } prover_status;

typedef struct prover {
    abstraction *abstraction;
    VECTOR(open_path *) waiting;
    bool has_started;
    bool has_ending;         /* some real path is known to reach the end */
    unsigned tried_ends;     /* in the hope of that */
    unsigned paths_in_doubt; /* that induction has run since a lead showed nothing */
    map doubts;              /* the faults that it allows for, to how often, by key */
    sx_input *last_lead;     /* to a fault, which a short trial did not show */
} prover;

/* Runs one of its paths, for a turn at most. */
prover_status prover_step(sx_context *cx, prover *pr);

/* Under "coverage": how many instructions and jumps it allows for that no real path has run. */
size_t prover_unconfirmed_code(const sx_context *cx, const prover *pr);

/* Its paths are the context's open paths, which the caller releases first or leaves to the context.
 */
void prover_release_paths(sx_context *cx, prover *pr);
void prover_free(heap *h, prover *pr);

#endif
