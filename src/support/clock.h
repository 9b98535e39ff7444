/* Monotonic time, for limits in seconds and for statistics. */
#ifndef SUPPORT_CLOCK_H
#define SUPPORT_CLOCK_H

#include <stdint.h>
#include <time.h>

#define NANOSECONDS_PER_SECOND UINT64_C(1000000000)

static inline uint64_t clock_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)now.tv_nsec;
}

/* The time `duration` from now; UINT64_MAX, which is never, if that does not fit. */
static inline uint64_t clock_after(uint64_t duration)
{
    uint64_t now = clock_nanoseconds();
    return duration > UINT64_MAX - now ? UINT64_MAX : now + duration;
}

#endif
