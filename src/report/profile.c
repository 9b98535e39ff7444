#include "report/profile.h"

#include "support/hash.h"

sampled_site *profile_site(heap *h, profile *p, const sampled_site *wanted)
{
    uint64_t key =
        hash_join(hash_join((uintptr_t)wanted->site.file, wanted->site.line), wanted->site.address);
    for (size_t i = 0; i < SAMPLED_CALLS && wanted->calls[i]; i++)
        key = hash_join(key, wanted->calls[i]);
    const uint64_t *index = map_find(&p->site_indexes, key);
    if (index)
        return &p->sites.items[*index];
    sampled_site added = *wanted;
    added.site = frame_intern(h, &p->names, &wanted->site);
    if (!vector_push(h, &p->sites, added) || !map_set(h, &p->site_indexes, key, p->sites.count - 1))
        return NULL;
    return &vector_last(&p->sites);
}

void effort_add(effort *to, effort more)
{
    to->nanoseconds += more.nanoseconds;
    to->forks += more.forks;
    to->cuts += more.cuts;
}

/* Their strings are interned. */
static bool is_same_line(const sx_frame *a, const sx_frame *b)
{
    return a->file == b->file && a->line == b->line && a->function == b->function &&
           (a->line || (a->module == b->module && a->address == b->address));
}

void profile_add_spot(heap *h, profile *p, const hot_spot *spot)
{
    hot_spot added = *spot;
    added.place = frame_intern(h, &p->names, &spot->place);
    for (size_t i = 0; i < p->spots.count; i++) {
        hot_spot *known = &p->spots.items[i];
        if (known->kind == added.kind && is_same_line(&known->place, &added.place)) {
            effort_add(&known->effort, added.effort);
            return;
        }
    }
    (void)vector_push(h, &p->spots, added);
}

void profile_forget_sites(heap *h, profile *p)
{
    vector_free(h, &p->sites);
    map_free(h, &p->site_indexes);
}

void profile_clear(heap *h, profile *p)
{
    profile_forget_sites(h, p);
    vector_free(h, &p->spots);
    name_table_free(h, &p->names);
    *p = (profile){0};
}
