/* Waiting takes no time here. It only moves the clocks that cannot go back, so that code which
 * measures its wait sees at least what it asked for. */
#ifndef NATIVE_WORLD_SLEEPING_H
#define NATIVE_WORLD_SLEEPING_H

#include "native/world/calls.h"

enum { NANOSECONDS_IN_SECOND = 1000000000 };

typedef struct {
    value seconds, nanoseconds;
} duration;

/* Reads a struct timespec, or with 1,000 nanoseconds to the unit a struct timeval. Returns false if
 * it is out of range. */
bool load_duration(machine *m, value from, uint64_t unit, duration *out);

/* From an int that is not negative. */
duration duration_of_milliseconds(machine *m, value milliseconds);

void pass_time(machine *m, duration waited);

/* Ends the path, for a call that waits for the network with no limit. */
_Noreturn void wait_for_ever(machine *m);

#endif
