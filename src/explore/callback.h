/* Calls one of the host's callbacks, in which the public calls that change a path are refused. */
#ifndef EXPLORE_CALLBACK_H
#define EXPLORE_CALLBACK_H

#include "explore/context.h"
#include "explore/results.h"

typedef struct {
    bool nested;
    const char *call;
} callback_frame;

static inline callback_frame enter_callback(sx_context *cx)
{
    results_flush(cx); /* the host may look at the folder, or never come back */
    callback_frame frame = {cx->shared.in_callback, cx->call};
    cx->shared.in_callback = true;
    return frame;
}

static inline void leave_callback(sx_context *cx, callback_frame frame)
{
    cx->shared.in_callback = frame.nested;
    cx->call = frame.call;
}

/* Runs a statement that calls the host. */
#define CALL_BACK(cx, statement)                                                                   \
    do {                                                                                           \
        callback_frame frame = enter_callback(cx);                                                 \
        host_calls outer = HOST_CALLS_ENTER(&(cx)->host_calls);                                    \
        statement;                                                                                 \
        (cx)->host_calls = outer;                                                                  \
        leave_callback(cx, frame);                                                                 \
    } while (0)

#endif
