/* Charges forks, queries and time to the site that a path is at: exactly while the option
 * "coverage" is on, and always, by sampling, in the run's profile. */
#ifndef PATH_COSTS_H
#define PATH_COSTS_H

#include "path/path.h"
#include "support/clock.h"

void charge_fork(path *p);

/* Charges the time since the last tick of the coarse clock that anything was charged for. */
void charge_time(path *p);

/* A limit has ended the path here, or a query. */
void charge_cut(path *p, bool is_query);

/* The first gives what the second takes. */
static inline uint64_t query_begins(const path *p)
{
    return p->shared->coverage ? clock_nanoseconds() : clock_roughly();
}

void charge_query(path *p, uint64_t began);

/* Turns the profile's costliest sites into its spots. */
void find_hot_spots(workspace *w);

#endif
