/* Tells the back end which blocks libFuzzer has reached. The compiler gives the executable a
 * counter for each block and a table of their addresses. libFuzzer clears the counters before each
 * run, so a look at them shows the last mutant's blocks, and a look after each that
 * libFuzzer keeps shows the corpus's. */
#ifndef FUZZERS_COUNTERS_H
#define FUZZERS_COUNTERS_H

#include <symexe/fuzz.h>

/* A zeroed one is ready. */
typedef struct {
    uint8_t *untold; /* by counter: all ones, until it has been seen to count */
} counter_watch;

/* Returns whether the last run reached a new block. */
bool sxf_counters_look(counter_watch *w, sx_context *cx);

#endif
