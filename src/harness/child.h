/* Confirms a fault by a real call, in a child process that cannot touch the outside world. */
#ifndef HARNESS_CHILD_H
#define HARNESS_CHILD_H

#include <symexe/native.h>

#include "path/path.h"
#include "report/findings.h"

#define TARGET_INPUT "data"

/* A property with its argument, or a fuzz target with the sizes of its data. */
typedef struct {
    sx_function code;
    void *user;
    bool is_target;
    size_t least, most;
} entry_point;

/* CONFIRMATION_FAILED is for a fault that must stop any real run, and did not. */
confirmation child_confirm(sx_context *cx, const entry_point *function, const sx_fault *fault,
                           char *note, size_t capacity);

/* Whether a real call would do what the path did. If not, the note says why none is made. */
bool child_can_repeat(const path *p, char *note, size_t capacity);

/* The parts of child_confirm(), for callers that make other calls. */
typedef struct {
    void (*run)(void *user, void *state);
    void *user;
    void *state; /* the only memory in which the parent sees the child's changes */
    size_t state_size;
} child_task;

/* Gives the child's status as waitpid() does. Returns false if there is none to judge by. */
bool child_run(sx_context *cx, const child_task *task, const sx_input *input, int *status);

/* `known` is that status, or NULL. */
confirmation child_judge(const int *known, const sx_fault *fault, char *note, size_t capacity);

/* In the child: a copy of the data that ends at a forbidden page, or else starts at one. */
uint8_t *child_guarded_copy(const uint8_t *bytes, size_t size, bool aligned);

#endif
