#include "path/costs.h"

#include <stdlib.h>

#include "path/seed.h"
#include "report/coverage.h"
#include "support/hash.h"

/* A query that takes this long is to blame itself, and not the loop that asks many. */
#define SLOW_QUERY (NANOSECONDS_PER_SECOND / 25)

/* The stride is a prime, so that it does not keep step with a loop's branches. */
enum { FORKS_COUNTED_EXACTLY = 1024, FORK_STRIDE = 31, MOST_PLACED_SITES = 64 };

static uint64_t site_key(const path *p)
{
    if (p->locator)
        return p->locator->fault_site(p->locator);
    uint64_t file = p->site.file ? hash_string(p->site.file) : 0;
    return hash_join(hash_join(file, p->site.line), p->site.address);
}

static void charge_site(path *p, uint64_t forks, uint64_t queries, uint64_t nanoseconds)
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

static void sample(path *p, effort spent, bool is_solving)
{
    workspace *w = p->shared;
    /* Outside their compiled code, these are at no place that the user could name. */
    if (!p->locator && (p->abstract.of || seed_is_guess(p->seed)))
        return;
    sampled_site here = {
        .site = {.file = p->site.file, .line = p->site.line, .address = p->site.address}};
    if (p->locator) {
        here.site = (sx_frame){0};
        w->outside_checks->sample_calls(p, here.calls);
    }
    sampled_site *known = profile_site(&w->heap, &w->profile, &here);
    if (known)
        effort_add(is_solving ? &known->solving : &known->running, spent);
}

void charge_fork(path *p)
{
    workspace *w = p->shared;
    if (w->coverage)
        charge_site(p, 1, 0, 0);
    if (w->forks <= FORKS_COUNTED_EXACTLY || w->forks % FORK_STRIDE == 0)
        sample(p, (effort){.forks = w->forks <= FORKS_COUNTED_EXACTLY ? 1 : FORK_STRIDE}, false);
}

static void charge_until(path *p, uint64_t now, bool is_solving)
{
    uint64_t *last = &p->shared->profile.last_tick;
    if (now <= *last)
        return;
    sample(p, (effort){.nanoseconds = now - *last}, is_solving);
    *last = now;
}

void charge_time(path *p) { charge_until(p, clock_roughly(), false); }

void charge_cut(path *p, bool is_query)
{
    if (!p->replay)
        sample(p, (effort){.cuts = 1}, is_query);
}

void charge_query(path *p, uint64_t began)
{
    if (p->shared->coverage)
        charge_site(p, 0, 1, clock_nanoseconds() - began);
    uint64_t now = clock_roughly();
    charge_until(p, now, now > began + SLOW_QUERY);
}

/* A fork counts for a microsecond, which matters only in a run that is too short to be timed. */
static int compare_sites(const void *a, const void *b)
{
    uint64_t weights[2];
    const sampled_site *sites[] = {a, b};
    for (size_t i = 0; i < COUNT_OF(sites); i++) {
        effort all = sites[i]->running;
        effort_add(&all, sites[i]->solving);
        weights[i] = all.nanoseconds + all.forks * 1000 + (all.cuts ? UINT64_MAX / 2 : 0);
    }
    return (weights[0] < weights[1]) - (weights[0] > weights[1]);
}

static bool is_some(effort e) { return e.nanoseconds || e.forks || e.cuts; }

void find_hot_spots(workspace *w)
{
    profile *all = &w->profile;
    if (all->sites.count)
        qsort(all->sites.items, all->sites.count, sizeof *all->sites.items, compare_sites);
    for (size_t i = 0; i < all->sites.count && i < MOST_PLACED_SITES; i++) {
        const sampled_site *s = &all->sites.items[i];
        sx_frame place = s->site, loop;
        bool is_compiled = s->calls[0];
        bool in_loop = is_compiled && w->outside_checks &&
                       w->outside_checks->place_calls(w, s->calls, &place, &loop);
        if (is_some(s->solving))
            profile_add_spot(&w->heap, all,
                             &(hot_spot){SPOT_EXPRESSION, is_compiled, place, s->solving});
        if (is_some(s->running))
            profile_add_spot(&w->heap, all,
                             &(hot_spot){in_loop ? SPOT_LOOP : SPOT_CODE, is_compiled,
                                         in_loop ? loop : place, s->running});
    }
    profile_forget_sites(&w->heap, all);
}
