#include "report/sites.h"

sx_frame frame_intern(heap *h, name_table *names, const sx_frame *frame)
{
    sx_frame copy = *frame;
    const char **fields[] = {&copy.function, &copy.file, &copy.module};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (*fields[i])
            *fields[i] = name_intern(h, names, *fields[i]);
    return copy;
}

site_cost *site_table_find(site_table *table, uint64_t key)
{
    const uint64_t *index = map_find(&table->by_key, key);
    return index ? &table->all.items[*index] : NULL;
}

site_cost *site_table_add(heap *h, site_table *table, uint64_t key, const sx_frame *place)
{
    site_cost added = {.place = frame_intern(h, &table->names, place)};
    if (!vector_push(h, &table->all, added) ||
        !map_set(h, &table->by_key, key, table->all.count - 1))
        return NULL;
    return &vector_last(&table->all);
}

static uint64_t forks_of(const site_cost *s) { return s->forks; }

/* A query can be quicker than the clock's tick. */
static uint64_t solver_time_of(const site_cost *s) { return s->nanoseconds + s->queries; }

static void rank(const site_table *table, site_ranking *best, uint64_t cost(const site_cost *))
{
    best->count = 0;
    for (size_t i = 0; i < table->all.count; i++) {
        const site_cost *s = &table->all.items[i];
        if (cost(s) == 0)
            continue;
        size_t at = best->count;
        best->count += best->count < MOST_RANKED;
        for (; at > 0 && cost(&best->items[at - 1]) < cost(s); at--)
            if (at < MOST_RANKED)
                best->items[at] = best->items[at - 1];
        if (at < MOST_RANKED)
            best->items[at] = *s;
    }
}

void site_table_rank(site_table *table)
{
    rank(table, &table->by_forks, forks_of);
    rank(table, &table->by_solver_time, solver_time_of);
}

void site_table_free(heap *h, site_table *table)
{
    vector_free(h, &table->all);
    map_free(h, &table->by_key);
    name_table_free(h, &table->names);
}
