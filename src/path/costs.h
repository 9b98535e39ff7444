/* Charges forks and queries to the site that a path is at, while the option "coverage" is on. */
#ifndef PATH_COSTS_H
#define PATH_COSTS_H

#include "path/path.h"
#include "support/clock.h"

void charge_site(path *p, uint64_t forks, uint64_t queries, uint64_t nanoseconds);

static inline void charge_fork(path *p)
{
    if (p->shared->coverage)
        charge_site(p, 1, 0, 0);
}

/* The first gives what the second takes. */
static inline uint64_t query_begins(const path *p)
{
    return p->shared->coverage ? clock_nanoseconds() : 0;
}

static inline void charge_query(path *p, uint64_t began)
{
    if (p->shared->coverage)
        charge_site(p, 0, 1, clock_nanoseconds() - began);
}

#endif
