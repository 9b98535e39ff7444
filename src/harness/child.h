/* Confirms a fault by a real call, in a child process that cannot touch the outside world. */
#ifndef HARNESS_CHILD_H
#define HARNESS_CHILD_H

#include <symexe/native.h>

#include "report/findings.h"

#define TARGET_INPUT "data"

/* A property with its argument, or a fuzz target with the sizes of its data. */
typedef struct {
    sx_function code;
    void *user;
    bool is_target;
    size_t least, most;
} real_call;

/* CONFIRMATION_FAILED is for a fault that must stop any real run, and did not. */
confirmation child_confirm(sx_context *cx, const real_call *function, const sx_fault *fault,
                           char *note, size_t capacity);

#endif
