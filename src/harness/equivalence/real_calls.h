/* Repeats a comparison on one input by real calls, each in a child process of its own, so that
 * neither function sees what the other wrote. */
#ifndef HARNESS_EQUIVALENCE_REAL_CALLS_H
#define HARNESS_EQUIVALENCE_REAL_CALLS_H

#include "harness/child.h"
#include "harness/equivalence/plan.h"

confirmation confirm_by_real_calls(sx_context *cx, const plan *p, const sx_fault *fault, char *note,
                                   size_t capacity);

#endif
