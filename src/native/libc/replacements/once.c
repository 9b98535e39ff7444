/* pthread_once() in one thread, with glibc's states. glibc's own wakes waiters through the kernel.
 */
#include <unistd.h>

#include "native/libc/replacements/replacements.h"

enum { IN_PROGRESS = 1, DONE = 2 };

/* After an exception, as std::call_once() allows, the next call tries again. */
static void reset_unless_done(int *const *state)
{
    if (**state != DONE)
        **state = 0;
}

int replacement_pthread_once(int *state, void (*initialize)(void))
{
    if (*state & DONE)
        return 0;
    if (*state & IN_PROGRESS)
        pause(); /* it would wait for itself, or for another thread */
    __attribute__((cleanup(reset_unless_done))) int *running = state;
    *running = IN_PROGRESS;
    initialize();
    *running = DONE;
    return 0;
}
