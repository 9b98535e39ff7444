/* The option "io-failures": calls that fail, or that move fewer bytes than they could. An input
 * decides each, until the path has had as many as the option allows. */
#ifndef NATIVE_WORLD_FAILURES_H
#define NATIVE_WORLD_FAILURES_H

#include "native/world/calls.h"

typedef enum { FAILING_OPEN, FAILING_READ, FAILING_WRITE, FAILING_CLOSE } failing_call;

/* A failure, or else SUCCESS. */
value injected_failure(machine *m, failing_call call);

/* For a read or a write that could move `count` bytes: how many it does, which is at least one. */
value shortened(machine *m, failing_call call, value count);

#endif
