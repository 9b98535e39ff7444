/* Monotonic time, for limits in seconds and for statistics. */
#ifndef SUPPORT_CLOCK_H
#define SUPPORT_CLOCK_H

#include <stdint.h>
#include <time.h>

#define NANOSECONDS_PER_SECOND UINT64_C(1000000000)
#define MILLISECOND (NANOSECONDS_PER_SECOND / 1000)

static inline uint64_t clock_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)now.tv_nsec;
}

/* Up to a few milliseconds behind, and cheaper to read where the system has such a clock. */
static inline uint64_t clock_roughly(void)
{
#ifdef CLOCK_MONOTONIC_COARSE
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (uint64_t)now.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)now.tv_nsec;
#else
    return clock_nanoseconds();
#endif
}

static inline struct timespec clock_timespec(uint64_t nanoseconds)
{
    struct timespec time = {(time_t)(nanoseconds / NANOSECONDS_PER_SECOND),
                            (long)(nanoseconds % NANOSECONDS_PER_SECOND)};
    return time;
}

/* A signal ends it early. */
static inline void clock_sleep(uint64_t duration)
{
    struct timespec time = clock_timespec(duration);
    nanosleep(&time, NULL);
}

/* The time `duration` from now; UINT64_MAX, which is never, if that does not fit. */
static inline uint64_t clock_after(uint64_t duration)
{
    uint64_t now = clock_nanoseconds();
    return duration > UINT64_MAX - now ? UINT64_MAX : now + duration;
}

#endif
