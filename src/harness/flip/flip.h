/* The fuzzers' back end. A seed is first traced with no query (path/trace.h). What the trace shows
 * that other inputs might do becomes a queue of goals, which are solved for while time lasts.
 *
 *     support.c    which bytes each event of the trace depends on
 *     edges.c      what the context remembers from one seed to the next
 *     goals.c      which events are worth solving, and in what order
 *     obstacles.c  the tests that stop an input short of something new
 *     horizon.c    how far to trace an input that comes back as a seed
 *     rations.c    how much time the less promising ones get
 *     guesses.c    answers that need no solver
 *     relax.c      queries, with fewer constraints each time
 *     checksums.c  repairs after an edit
 *     drafts.c     hands the inputs over
 *     faults.c     checks, and the replays that show their faults
 *
 * An input that misses its goal costs the fuzzer one run, so none of this has to be exact. A fault
 * is only reported once a run on constants has met it. */
#ifndef HARNESS_FLIP_FLIP_H
#define HARNESS_FLIP_FLIP_H

#include "explore/run.h"

/* Has `run` take the seeded path through the target at `code`, and delivers new data. */
void flip_run(const subject *s, path *p, uint64_t code, void (*run)(const subject *, path *));

/* As sx_note_covered(). */
void flip_note_covered(sx_context *cx, uint64_t address);

#endif
