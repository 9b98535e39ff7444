/* Tells the back end which blocks libFuzzer has reached. The compiler gives the executable a
 * counter for each block and a table of their addresses. libFuzzer clears the counters before each
 * run, so a look at them shows the last mutant's blocks, and many looks show the corpus's. */
#ifndef FUZZERS_COUNTERS_H
#define FUZZERS_COUNTERS_H

#include <symexe/fuzz.h>

/* A zeroed one is ready. */
typedef struct {
    uint8_t *told; /* by counter */
} counter_watch;

void sxf_counters_look(counter_watch *w, sx_context *cx);

#endif
