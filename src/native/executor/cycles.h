/* Finds the loop that a profile's site is in, from the machine code alone. */
#ifndef NATIVE_EXECUTOR_CYCLES_H
#define NATIVE_EXECUTOR_CYCLES_H

#include "native/executor/executor.h"

/* As outside_checks.place_calls. Of nested loops in one function, it gives the outermost. */
bool place_calls(workspace *w, const uint64_t calls[SAMPLED_CALLS], sx_frame *place,
                 sx_frame *loop);

#endif
