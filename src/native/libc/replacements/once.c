/* pthread_once() in one thread, with glibc's states. glibc's own wakes waiters through the kernel.
 */
#include <unistd.h>

#include "native/libc/replacements/replacements.h"

enum { IN_PROGRESS = 1, DONE = 2 };

int replacement_pthread_once(int *state, void (*initialize)(void))
{
    if (*state & DONE)
        return 0;
    if (*state & IN_PROGRESS)
        pause(); /* it would wait for itself, or for another thread */
    *state = IN_PROGRESS;
    initialize();
    *state = DONE;
    return 0;
}
