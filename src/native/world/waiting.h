/* Which descriptors are ready. Nothing changes while the only thread waits, so poll(), select() and
 * epoll_wait() answer at once. */
#ifndef NATIVE_WORLD_WAITING_H
#define NATIVE_WORLD_WAITING_H

#include "native/world/sleeping.h"

/* One call's look at its descriptors. */
typedef struct {
    machine *machine;
    uint64_t ready;
    bool watches_network;
} survey;

/* As poll() gives them. */
unsigned events_of_opening(survey *s, row opening, unsigned wanted);

/* The call's result. If nothing is ready it waits, with a null `timeout` for ever. */
value conclude_survey(const survey *s, const duration *timeout);

/* The same for a timeout that is an int, and negative for none. */
value conclude_in_milliseconds(const survey *s, value timeout);

#endif
