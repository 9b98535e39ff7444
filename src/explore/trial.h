/* Runs one input in the middle of a search. Its faults and gaps are findings, and it is no path of
 * the search. */
#ifndef EXPLORE_TRIAL_H
#define EXPLORE_TRIAL_H

#include "explore/paths.h"

typedef struct {
    bool reached_end, context_was_reset;
    size_t bytes_taken; /* of raw ones */
} trial;

/* With DRIVE_SEEDED, the checks along the input's path are solved for too. */
trial run_trial(sx_context *cx, const sx_input *input, drive how, uint64_t most_steps);

#endif
