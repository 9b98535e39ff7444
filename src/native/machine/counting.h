/* Counts what a thread runs, for the option "coverage". A child that retraces its parent's steps
 * counts nothing until it parts from them, and the sides of a merge count only once it succeeds. */
#ifndef NATIVE_MACHINE_COUNTING_H
#define NATIVE_MACHINE_COUNTING_H

#include "native/machine/state.h"
#include "report/coverage.h"

/* Gives the block its probes in the thread's coverage. */
void attach_probes(thread *t, block *b);

void count_unusual_event(thread *t, uint32_t index, probe_event event);

static inline void count_event(thread *t, uint32_t index, probe_event event)
{
    if (trail_following(&thread_path(t)->trail))
        return;
    uint64_t *count = &t->coverage->probes.items[index].counts[event];
    if (*count && !t->confluence)
        ++*count;
    else
        count_unusual_event(t, index, event);
}

static inline void execute_counting(thread *t, uint32_t index, const instruction *i)
{
    uint64_t splits = t->splits;
    count_event(t, index, EVENT_RAN);
    i->execute(&t->machine, i);
    if (i->flow == FLOW_BRANCH && t->splits == splits)
        count_event(t, index,
                    t->machine.cpu.rip == i->immediate ? EVENT_JUMPED : EVENT_FELL_THROUGH);
}

/* The current jump goes both ways, in an attempt to merge. */
void count_split(thread *t);

typedef struct {
    size_t held_back;
    uint64_t splits;
} counting_mark;

static inline counting_mark counting_now(const thread *t)
{
    return (counting_mark){t->held_back.count, t->splits};
}

/* After the attempt that began at `mark`, when the thread has left its confluence. */
void count_attempt(thread *t, counting_mark mark, bool merged);

#endif
