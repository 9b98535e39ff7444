/* Small programs, explored depth-first straight on the solver, for the streams of queries that
 * they make. */
#ifndef TESTS_SOLVER_STREAMS_H
#define TESTS_SOLVER_STREAMS_H

#include "solver/rig.h"

typedef struct walk walk;

typedef struct {
    const char *name;
    void (*body)(walk *w, unsigned size);
    unsigned small_size, full_size;
    unsigned small_paths; /* worked out by hand */
} stream;

enum { STREAM_COUNT = 7 };
extern const stream streams[STREAM_COUNT];

/* Returns the number of paths; 0 if a query was undecided or a claim could fail. */
unsigned explore_stream(rig *r, const stream *s, unsigned size);

#endif
