#include "share.h"

#define MOST_CREDIT 0.5 /* which the solver starts with, and may save up */

/* After this much barren solving the share is halved, after twice as much it is a third, ... */
#define PATIENCE 0.25
#define LEAST_PART (1.0 / 16)

/* A fuzzer that has been stalled for this long gives up the whole share. */
#define LONG_STALL 10.0

#define FADING 0.95

time_share sxf_share_of(double most)
{
    return (time_share){.most = most, .credit = most > 0 ? MOST_CREDIT : 0};
}

double sxf_share_now(const time_share *s)
{
    double part = PATIENCE / (PATIENCE + s->barren), for_stall = s->stalled / LONG_STALL;
    if (part < LEAST_PART)
        part = LEAST_PART;
    if (part < for_stall)
        part = for_stall < 1 ? for_stall : 1;
    return s->most * part;
}

void sxf_share_note_fuzzing(time_share *s, double elapsed)
{
    bool is_busy = s->recent_cpu < s->recent_elapsed;
    double cpu = is_busy ? elapsed * s->recent_cpu / s->recent_elapsed : elapsed;
    double share = sxf_share_now(s);
    s->stalled += cpu;
    s->credit += share < 1 ? cpu * share / (1 - share) : MOST_CREDIT;
    if (s->credit > MOST_CREDIT)
        s->credit = MOST_CREDIT;
}

void sxf_share_note_solving(time_share *s, double cpu, double elapsed)
{
    s->credit -= cpu;
    s->barren += cpu;
    s->recent_cpu = s->recent_cpu * FADING + cpu;
    s->recent_elapsed = s->recent_elapsed * FADING + elapsed;
}

void sxf_share_note_entry(time_share *s, bool was_solved)
{
    s->stalled = 0;
    if (was_solved)
        s->barren = 0;
}
