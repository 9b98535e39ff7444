/* Keeps an exception in a real call from the host's handlers. In a child process, those would take
 * it for a failed test and go on to the next. */
#ifndef HARNESS_EXCEPTION_BARRIER_H
#define HARNESS_EXCEPTION_BARRIER_H

/* Aborts if the function throws, as a program with no handler does. */
void call_aborting_on_exception(void (*function)(void *user, void *state), void *user, void *state);

#endif
