/* Where a run's effort went, so that an unknown verdict can say what to change.
 *
 * It is kept for every run, and so must cost next to nothing. Time is sampled with the coarse
 * clock, and a site stays a few raw addresses until a report needs its line. */
#ifndef REPORT_PROFILE_H
#define REPORT_PROFILE_H

#include "report/sites.h"

typedef struct {
    uint64_t nanoseconds, forks;
    uint64_t cuts; /* paths that a limit ended here, or queries that it did */
} effort;

enum { SAMPLED_CALLS = 6 };

typedef struct {
    sx_frame site; /* of the explicit API */
    uint64_t
        calls[SAMPLED_CALLS]; /* or else the user's instructions, innermost first; 0 ends them */
    effort running, solving;  /* the second has the queries that were slow by themselves */
} sampled_site;

typedef enum { SPOT_LOOP, SPOT_EXPRESSION, SPOT_CODE, SPOT_KINDS } spot_kind;

/* The sites of one loop, or of one line. Unlike a sampled site, it can go to another process. */
typedef struct {
    spot_kind kind;
    bool is_compiled;
    sx_frame place;
    effort effort;
} hot_spot;

/* A zeroed one is empty. */
typedef struct {
    uint64_t last_tick;
    VECTOR(sampled_site) sites;
    map site_indexes;
    VECTOR(hot_spot) spots;
    name_table names;
} profile;

/* NULL when memory runs out; else valid until the next call. */
sampled_site *profile_site(heap *h, profile *p, const sampled_site *wanted);

/* Adds to the spot of that kind and line. Its strings are copied. */
void profile_add_spot(heap *h, profile *p, const hot_spot *spot);

void effort_add(effort *to, effort more);
void profile_forget_sites(heap *h, profile *p);
void profile_clear(heap *h, profile *p);

#endif
