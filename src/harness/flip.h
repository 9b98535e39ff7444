/* Guides a fuzzer's seed through a target: what is worth solving, for how long, and what the fuzzer
 * is given. */
#ifndef HARNESS_FLIP_H
#define HARNESS_FLIP_H

#include "explore/run.h"

/* The input whose data is these bytes. On failure it records the error and returns NULL. */
sx_input *flip_seed(sx_context *cx, const char *call, const uint8_t *bytes, size_t size);

/* Has `run` take the seeded path through the target at `code`, under the guide. */
void flip_run(const subject *s, path *p, uint64_t code, void (*run)(const subject *, path *));

#endif
