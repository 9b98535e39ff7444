/* What a verdict takes for granted about memory, once a run has come to rest on it. */
#ifndef NATIVE_EXECUTOR_ASSUMPTIONS_H
#define NATIVE_EXECUTOR_ASSUMPTIONS_H

#include "native/executor/executor.h"

typedef enum {
    ASSUMED_STACK_BOUNDS,
    ASSUMED_GLOBAL_BOUNDS,
    ASSUMED_HOST_BOUNDS,
    ASSUMED_SCOPES,
    ASSUMED_HEAP_ADDRESSES,
} assumption_kind;

static inline bool is_noted(const executor *ex, assumption_kind which)
{
    return ex->noted >> which & 1;
}

/* Lists it as an assumption. Under `strict`, one that can hide a bad access is a gap too. */
void note_assumption(executor *ex, assumption_kind which);

#endif
