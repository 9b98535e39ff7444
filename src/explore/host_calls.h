/* Tells whether host code that the library called is still running, or has left by longjmp. The
 * context looks the same in both cases, yet sx_reset() must refuse the one and recover from the
 * other. Only the stack knows, so it is searched for the frame that made the call. */
#ifndef EXPLORE_HOST_CALLS_H
#define EXPLORE_HOST_CALLS_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uintptr_t frame, return_address; /* 0 for no call */
    pthread_t thread;
} stack_mark;

/* Either may have been left while the other runs on. A zeroed one has no call. */
typedef struct {
    stack_mark outermost, innermost;
} host_calls;

/* Notes that the current function is about to call the host. It returns the earlier state, for
 * that function to put back afterwards. */
#ifdef __GNUC__
#define HOST_CALLS_ENTER(calls)                                                                    \
    host_calls_enter(calls, __builtin_frame_address(0), __builtin_return_address(0))
#else
#define HOST_CALLS_ENTER(calls) (*(calls))
#endif

host_calls host_calls_enter(host_calls *calls, const void *frame, const void *return_address);

/* Whether the caller runs inside one of the calls. On another stack it is taken not to. */
bool host_calls_enclose_caller(const host_calls *calls);

#endif
