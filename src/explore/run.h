/* The drivers that run a body: over all its paths, along one input, or along a seed. */
#ifndef EXPLORE_RUN_H
#define EXPLORE_RUN_H

#include <symexe/explore.h>

#include "path/path.h"

/* The code under test, as the drivers see it. */
typedef struct subject {
    /* Runs the path until it dies or reaches its end. */
    void (*run)(const struct subject *self, path *p);
    /* Optional, for confirm=native: returns a note on what a real run of the fault's input did. */
    const char *(*confirm_natively)(const struct subject *self, const sx_fault *fault);
    bool raw_inputs; /* what out.format=auto means */
    bool checks_own_leaks;
} subject;

/* As sx_explore(), sx_replay() and sx_flip(). `call` names the public function in errors. */
sx_verdict run_all_paths(sx_context *cx, const char *call, const subject *s);
sx_verdict run_input(sx_context *cx, const char *call, const subject *s, const sx_input *input);
sx_verdict run_seed(sx_context *cx, const char *call, const subject *s, const sx_input *seed);

#endif
