#include "path/overread.h"

#include <stdio.h>

#include "path/check.h"
#include "path/inputs.h"

typedef struct {
    chain link;
    uint32_t first_variable, count;
    const char *load; /* interned */
} overread;

void path_overread(path *p, unsigned count, const char *load, term *bytes)
{
    heap *h = &p->shared->heap;
    overread made = {.first_variable = p->now.variables,
                     .count = count,
                     .load = name_intern(h, &p->shared->names, load)};
    for (unsigned i = 0; i < count; i++)
        bytes[i] = path_uninitialized(p, 8);
    chain_push(h, &p->now.overreads, &made, sizeof made);
}

typedef struct {
    const path *path;
    const overread *newest; /* of those that were met */
} search;

static term zero_if_overread(term variable, void *user)
{
    search *s = user;
    term_pool *pool = path_pool(s->path);
    uint32_t number = term_at(pool, variable)->variable;
    for (const chain *link = s->path->now.overreads; link; link = link->earlier) {
        const overread *o = (const overread *)link;
        if (number - o->first_variable >= o->count)
            continue;
        if (!s->newest || s->newest->link.count < link->count)
            s->newest = o;
        return term_const(pool, 8, 0);
    }
    return variable;
}

bool path_check_overread(path *p, term x, const char *use)
{
    term_pool *pool = path_pool(p);
    if (!p->now.overreads || !term_at(pool, x)->uninitialized)
        return path_alive(p);
    search s = {p, NULL};
    term fails = term_ne(pool, x, term_substitute(pool, x, zero_if_overread, &s));
    if (!s.newest)
        return path_alive(p);
    char message[2 * MESSAGE_BYTES];
    snprintf(message, sizeof message, "%s, and %s depends on the bytes past its end",
             s.newest->load, use);
    return path_check(p, &(check){.fails = fails,
                                  .kind = FAULT_OUT_OF_BOUNDS_READ,
                                  .message = message,
                                  .needs_symbols = true,
                                  .is_about_unwritten_bytes = true});
}
