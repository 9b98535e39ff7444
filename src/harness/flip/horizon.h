/* A solved input that comes back as a seed mostly repeats the seed that it was made from. So its
 * first trace ends a little after the last event that depended on the edited bytes in that seed,
 * unless it is still meeting new edges. A second call traces all of it.
 *
 * The name of a PNG's first chunk is matched a byte at a time, which takes four traces. Each ends
 * after some 400 events, and not after the 7,000 that decompress the same image again. */
#ifndef HARNESS_FLIP_HORIZON_H
#define HARNESS_FLIP_HORIZON_H

#include "harness/flip/flipper.h"

/* Remembers how far to trace the input with this hash, which was made for `g`. */
void horizon_note_input(flipper *f, const goal *g, uint64_t hash);

/* Sets that limit on a trace that is about to begin, if the seed has one. */
void horizon_apply(flipper *f);

/* After the trace, so that the next one of this seed goes further. */
void horizon_lift(flipper *f);

#endif
