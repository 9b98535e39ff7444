/* Counts what an executor runs, for the option "coverage". A child that retraces its parent's steps
 * counts nothing until it parts from them, and the sides of a merge count only once it succeeds. */
#ifndef NATIVE_MACHINE_COUNTING_H
#define NATIVE_MACHINE_COUNTING_H

#include "native/executor/executor.h"
#include "report/coverage.h"

/* Gives the block its probes in the executor's coverage. */
void attach_probes(executor *ex, block *b);

void count_unusual_event(executor *ex, uint32_t index, probe_event event);

static inline void count_event(executor *ex, uint32_t index, probe_event event)
{
    if (trail_following(&executor_path(ex)->trail))
        return;
    uint64_t *count = &ex->counting.coverage->probes.items[index].counts[event];
    if (*count && !ex->open_merge)
        *count += !executor_path(ex)->abstract.of;
    else
        count_unusual_event(ex, index, event);
}

static inline void execute_counting(executor *ex, uint32_t index, const instruction *i)
{
    uint64_t splits = ex->counting.splits;
    count_event(ex, index, EVENT_RAN);
    i->execute(&ex->machine, i);
    if (i->flow == FLOW_BRANCH && ex->counting.splits == splits)
        count_event(ex, index,
                    ex->state.cpu.pc == i->immediate ? EVENT_JUMPED : EVENT_FELL_THROUGH);
}

/* The current jump goes both ways, in an attempt to merge. */
void count_split(executor *ex);

typedef struct {
    size_t held_back;
    uint64_t splits;
} counting_mark;

static inline counting_mark counting_now(const executor *ex)
{
    return (counting_mark){ex->counting.held_back.count, ex->counting.splits};
}

/* After the attempt that began at `mark`, when the executor has left the merge. */
void count_attempt(executor *ex, counting_mark mark, bool merged);

#endif
