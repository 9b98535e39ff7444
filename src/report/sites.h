/* The forks and the solver's time, by the place in the user's code that caused them. */
#ifndef REPORT_SITES_H
#define REPORT_SITES_H

#include <symexe/report.h>

#include "support/names.h"

typedef struct {
    sx_frame place;
    uint64_t forks, queries, nanoseconds;
} site_cost;

enum { MOST_RANKED = 20 };

typedef struct {
    site_cost items[MOST_RANKED]; /* the costliest first; of equals, the one that was met first */
    size_t count;
} site_ranking;

/* A zeroed one is empty. */
typedef struct {
    VECTOR(site_cost) all;
    map by_key;
    name_table names;
    site_ranking by_forks, by_solver_time; /* as of the last site_table_rank() */
} site_table;

/* Both are valid until the next addition. NULL means not listed, or that memory ran out. */
site_cost *site_table_find(site_table *table, uint64_t key);
site_cost *site_table_add(heap *h, site_table *table, uint64_t key, const sx_frame *place);

void site_table_rank(site_table *table);
void site_table_free(heap *h, site_table *table);

/* A copy whose strings live as long as `names`. */
sx_frame frame_intern(heap *h, name_table *names, const sx_frame *frame);

#endif
