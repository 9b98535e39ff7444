#include "memory/differences.h"

#include <string.h>

#include "memory/demand.h"
#include "support/map.h"

enum { MOST_COPY_DEPTH = 8 };

typedef struct {
    memory *base, *later;
    const memory_host *host;
    heap *heap;
    memory_differences *found;
    trie_keys pages;
    map base_layers;
} comparison;

static void add(comparison *c, difference_kind kind, object_id id, interval bytes)
{
    if (c->found->count) {
        memory_difference *last = &vector_last(c->found);
        if (last->kind == kind && last->object == id && last->bytes.most + 1 == bytes.least) {
            last->bytes.most = bytes.most;
            return;
        }
    }
    (void)vector_push(c->heap, c->found, (memory_difference){kind, id, bytes});
}

static void compare_page(comparison *c, object_id id, uint64_t start)
{
    const page *old = memory_page(c->base, c->host, id, start);
    const page *now = memory_page(c->later, c->host, id, start);
    for (unsigned cell = 0; old && now && cell < page_size(now); cell++)
        if (!same_cell(c->host->pool, old, now, cell))
            add(c, now->states[cell] ? DIFFERENT_CELLS : DIFFERENT_BELOW, id,
                interval_of_bytes(start + cell, 1));
}

/* Lists the parts of a layer's span that no cell of the later memory hides. */
static void add_uncovered(comparison *c, object_id id, interval span)
{
    const trie *cells = &object_find(c->later, id)->contents.cells;
    uint64_t present;
    while (!interval_empty(span) && cells_first(cells, span, &present)) {
        if (present > span.least)
            add(c, DIFFERENT_BELOW, id, interval_before(span.least, present));
        const page *p = cells_page(cells, present);
        do
            present++;
        while (present % PAGE_BYTES && page_state(p, present % PAGE_BYTES));
        span.least = present;
    }
    if (!interval_empty(span))
        add(c, DIFFERENT_BELOW, id, span);
}

static void compare_layers(comparison *c, object_id id)
{
    const layer *old = object_find(c->base, id)->contents.below;
    const layer *now = object_find(c->later, id)->contents.below;
    if (old == now)
        return;
    map_clear(&c->base_layers);
    for (const layer *l = old; l; l = l->before.below)
        map_insert(c->heap, &c->base_layers, (uintptr_t)l);
    for (; now && !map_find(&c->base_layers, (uintptr_t)now); now = now->before.below)
        add_uncovered(c, id, now->span);
    for (; old && old != now; old = old->before.below)
        add_uncovered(c, id, old->span);
}

static bool same_object(const object_info *a, const object_info *b)
{
    bool both_freed = a->freed == TERM_TRUE && b->freed == TERM_TRUE;
    return a->address == b->address && a->whole == b->whole && a->storage == b->storage &&
           a->freed == b->freed &&
           (both_freed ||
            (a->size == b->size && a->capacity == b->capacity && a->backing == b->backing &&
             a->first_variable == b->first_variable && a->allocator == b->allocator &&
             a->origin == b->origin && a->read_only == b->read_only));
}

static bool compare_object(comparison *c, object_id id)
{
    const stored_object *old = object_find(c->base, id), *now = object_find(c->later, id);
    if (!same_object(&old->info, &now->info))
        return false;
    /* Even a freed object may still be read through a copy. */
    if (!demands_include(c->host->pool, now, old))
        add(c, DIFFERENT_DEMANDS, id, NO_OFFSET);
    if (old->info.freed == TERM_TRUE)
        return true;
    if (!trie_differences(c->heap, &old->contents.cells, &now->contents.cells, &page_leaves,
                          &c->pages))
        return false;
    for (size_t i = 0; i < c->pages.count; i++)
        compare_page(c, id, c->pages.items[i] * PAGE_BYTES);
    compare_layers(c, id);
    return true;
}

/* A region that was made for one check is named by no tag, and so is no part of the state. */
static bool same_region(const region_info *a, const region_info *b)
{
    if (!a || !b || a->is_transient || b->is_transient)
        return (!a || a->is_transient) && (!b || b->is_transient);
    /* A whole object's region is compared with the object. */
    return a->object == b->object && a->enclosing == b->enclosing &&
           (!a->enclosing || (a->start == b->start && a->size == b->size));
}

static bool same_regions(const memory *a, const memory *b)
{
    if (a->state->regions.root == b->state->regions.root)
        return true;
    for (region_id id = (region_id)greater(memory_region_count(a), memory_region_count(b)); id;
         id--)
        if (!same_region(memory_region(a, id), memory_region(b, id)))
            return false;
    return true;
}

bool memory_compare(memory *base, memory *later, const memory_host *host, memory_differences *out)
{
    out->count = 0;
    if (base->state == later->state)
        return true;
    if (memory_object_count(base) != memory_object_count(later) || !base->state || !later->state ||
        !same_regions(base, later))
        return false;
    heap *h = host->pool->heap;
    comparison c = {.base = base, .later = later, .host = host, .heap = h, .found = out};
    trie_keys objects = {0};
    bool alike = trie_differences(h, &base->state->objects, &later->state->objects, &object_leaves,
                                  &objects);
    for (size_t i = 0; alike && i < objects.count; i++)
        alike = compare_object(&c, (object_id)objects.items[i]);
    vector_free(h, &objects);
    vector_free(h, &c.pages);
    map_free(h, &c.base_layers);
    return alike && !h->exhausted;
}

bool memory_is_arbitrary(const memory *m, object_id object, interval bytes)
{
    const stored_object *o = object_find(m, object);
    uint64_t present;
    if (cells_first(&o->contents.cells, bytes, &present))
        return false;
    for (const layer *l = o->contents.below; (l = layer_first_over(l, bytes));
         l = l->before.below) {
        if (l->kind != LAYER_FORGET || demand_exposed(o, l->generation, bytes))
            return false;
        if (interval_holds(l->span, bytes))
            return true;
    }
    return o->info.backing == BACKING_ON_DEMAND && !demand_exposed(o, 0, bytes);
}

static bool cells_have_tags(const trie *cells, interval bytes)
{
    interval keys = {bytes.least / PAGE_BYTES, bytes.most / PAGE_BYTES};
    uint64_t key;
    for (const page *p; !interval_empty(keys) && (p = trie_first(cells, keys, &key));
         keys.least = key + 1) {
        interval here = interval_meet(bytes, interval_of_bytes(key * PAGE_BYTES, PAGE_BYTES));
        for (uint64_t at = here.least; p->tags && at <= here.most; at++)
            if (page_state(p, at % PAGE_BYTES) & CELL_TAGGED)
                return true;
    }
    return false;
}

static bool may_have_tags(const contents *c, interval bytes, unsigned depth)
{
    if (depth > MOST_COPY_DEPTH || cells_have_tags(&c->cells, bytes))
        return true;
    for (const layer *l = c->below; (l = layer_first_over(l, bytes)); l = l->before.below) {
        if (l->value.tag ||
            (l->kind == LAYER_COPY && may_have_tags(&l->source, l->source.valid, depth + 1)))
            return true;
        if (l->opaque && interval_holds(l->span, bytes))
            return false;
        if (cells_have_tags(&l->before.cells, interval_meet(l->span, bytes)))
            return true;
    }
    return false;
}

bool memory_may_have_tags(const memory *m, object_id object, interval bytes)
{
    return may_have_tags(&object_find(m, object)->contents, bytes, 0);
}

void memory_drop_demands(memory *m, const memory_host *host, object_id object)
{
    stored_object *o = object_own(m, host->pool->heap, object);
    if (o) {
        trie_release(host->pool->heap, &o->demands, &demand_leaves);
        o->demands = (trie){0};
    }
}
