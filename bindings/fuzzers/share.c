#include "share.h"

#define MOST_CREDIT 0.5 /* which the solver starts with, and may save up */

#define LEAST_PART (1.0 / 16) /* of the greatest share */

/* Finds count for about this long. */
#define MEMORY 5.0

/* An entry that only goes round a loop more often, or is shorter, counts for this much. */
#define MINOR_FIND 0.02

/* Each side is given these besides its own. When neither finds anything, the times are as their
 * square roots, so solving gets a quarter. */
#define SOLVING_HOPE 0.25
#define FUZZING_HOPE 2.25

#define FADING 0.95

time_share sxf_share_of(double most)
{
    return (time_share){.most = most, .credit = most > 0 ? MOST_CREDIT : 0};
}

static double rate_of(recent_work w, double hope)
{
    return (w.finds + hope) / (w.seconds + MEMORY / 1000);
}

double sxf_share_now(const time_share *s)
{
    double ours = rate_of(s->solving, SOLVING_HOPE), theirs = rate_of(s->fuzzing, FUZZING_HOPE);
    double share = ours / (ours + theirs), least = s->most * LEAST_PART;
    return share < least ? least : share > s->most ? s->most : share;
}

static void spend(time_share *s, recent_work *on, double seconds)
{
    double kept = MEMORY / (MEMORY + seconds);
    on->seconds += seconds;
    s->solving = (recent_work){s->solving.finds * kept, s->solving.seconds * kept};
    s->fuzzing = (recent_work){s->fuzzing.finds * kept, s->fuzzing.seconds * kept};
}

void sxf_share_note_fuzzing(time_share *s, double elapsed)
{
    bool is_busy = s->recent_cpu < s->recent_elapsed;
    double cpu = is_busy ? elapsed * s->recent_cpu / s->recent_elapsed : elapsed;
    double share = sxf_share_now(s);
    spend(s, &s->fuzzing, cpu);
    s->credit += share < 1 ? cpu * share / (1 - share) : MOST_CREDIT;
    if (s->credit > MOST_CREDIT)
        s->credit = MOST_CREDIT;
}

void sxf_share_note_solving(time_share *s, double cpu, double elapsed)
{
    s->credit -= cpu;
    spend(s, &s->solving, cpu);
    s->recent_cpu = s->recent_cpu * FADING + cpu;
    s->recent_elapsed = s->recent_elapsed * FADING + elapsed;
}

void sxf_share_note_entry(time_share *s, bool was_solved, bool reaches_new_code)
{
    (was_solved ? &s->solving : &s->fuzzing)->finds += reaches_new_code ? 1 : MINOR_FIND;
}
