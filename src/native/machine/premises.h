/* What a verdict takes for granted about memory, once a run has come to rest on it. */
#ifndef NATIVE_MACHINE_PREMISES_H
#define NATIVE_MACHINE_PREMISES_H

#include "native/machine/state.h"

typedef enum {
    PREMISE_STACK_BOUNDS,
    PREMISE_GLOBAL_BOUNDS,
    PREMISE_HOST_BOUNDS,
    PREMISE_SCOPES,
    PREMISE_HEAP_ADDRESSES,
} premise;

static inline bool is_noted(const thread *t, premise which) { return t->noted >> which & 1; }

/* Lists it as an assumption. Under `strict`, one that can hide a bad access is a gap too. */
void note_premise(thread *t, premise which);

#endif
