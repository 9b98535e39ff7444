/* An allowance of CPU time, so that a busy machine does not cut work short. It is spent once that
 * much has both elapsed and been used by the process, so the host's other threads cannot make it
 * shorter than the elapsed time either. */
#ifndef SUPPORT_CPU_BUDGET_H
#define SUPPORT_CPU_BUDGET_H

#include <stdbool.h>

#include "support/clock.h"

typedef struct {
    uint64_t cpu_end;
    uint64_t next_look; /* by clock_nanoseconds(), which needs no system call */
} cpu_budget;

static inline uint64_t cpu_nanoseconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (uint64_t)used.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)used.tv_nsec;
}

static inline cpu_budget cpu_budget_of(uint64_t duration)
{
    uint64_t used = cpu_nanoseconds();
    return (cpu_budget){duration > UINT64_MAX - used ? UINT64_MAX : used + duration,
                        clock_after(duration)};
}

static inline bool cpu_budget_is_spent(cpu_budget *b)
{
    if (clock_nanoseconds() < b->next_look)
        return false;
    uint64_t used = cpu_nanoseconds();
    if (used < b->cpu_end)
        b->next_look = clock_after(b->cpu_end - used);
    return used >= b->cpu_end;
}

#endif
