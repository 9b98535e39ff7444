/* What a verdict takes for granted about memory, once a run has come to rest on it. */
#ifndef NATIVE_EXECUTOR_ASSUMPTIONS_H
#define NATIVE_EXECUTOR_ASSUMPTIONS_H

#include "native/executor/executor.h"

typedef enum {
    ASSUMED_STACK_BOUNDS,
    ASSUMED_GLOBAL_BOUNDS,
    ASSUMED_HOST_BOUNDS,
    ASSUMED_SCOPES,
    ASSUMED_FRAMES_APART,
    ASSUMED_WIDENED_READ,
    ASSUMED_MEMBERS_KEPT,
    ASSUMED_HEAP_ADDRESSES,
} assumption_kind;

static inline bool is_noted(const executor *ex, assumption_kind which)
{
    return ex->noted >> which & 1;
}

/* Lists it as an assumption. Under `strict`, one that can hide a bad access is a gap too. */
void note_assumption(executor *ex, assumption_kind which);

/* What machine code cannot show. `a[8]` at -O0 is the same instruction as an access to the variable
 * after `a`, and nothing marks where one member of a structure ends. */
typedef enum { NO_BLIND_SPOT, BLIND_TO_INDICES, BLIND_TO_VARIABLES } blind_spot;

/* For a block of the user's code. */
void find_blind_spot(executor *ex, block *b, image_function function);

/* Lists the block's blind spot, naming its module. */
void note_blind_spot(executor *ex, block *b);

#endif
