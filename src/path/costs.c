#include "path/costs.h"

#include "report/coverage.h"
#include "support/hash.h"

static uint64_t site_key(const path *p)
{
    if (p->locator)
        return p->locator->fault_site(p->locator);
    uint64_t file = p->site.file ? hash_string(p->site.file) : 0;
    return hash_join(hash_join(file, p->site.line), p->site.address);
}

void charge_site(path *p, uint64_t forks, uint64_t queries, uint64_t nanoseconds)
{
    if (p->replay)
        return;
    site_table *sites = &p->shared->coverage->sites;
    uint64_t key = site_key(p);
    site_cost *cost = site_table_find(sites, key);
    if (!cost) {
        sx_frame place = {0};
        path_frames(p, &place, 1);
        cost = site_table_add(&p->shared->heap, sites, key, &place);
    }
    if (!cost)
        return;
    cost->forks += forks;
    cost->queries += queries;
    cost->nanoseconds += nanoseconds;
}
