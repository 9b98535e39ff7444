#include "memory/demand.h"

#include "memory/select.h"

typedef struct symbolic_read symbolic_read;

struct symbolic_read {
    shared shared;
    symbolic_read *earlier;
    split_offset at; /* its range holds for every input, since the fresh byte may win for any */
    term offset, fresh;
    term value; /* what was read, which is right while the offset is in `answered` */
    interval answered;
};

/* The reads of one generation. A cell holds the byte that won there, so cells take precedence. */
typedef struct {
    shared shared;
    trie cells;
    symbolic_read *latest;
} demands;

static void *copy_demands(heap *h, const void *leaf)
{
    demands *d = heap_copy(h, leaf ? leaf : &(demands){0}, sizeof *d);
    if (!d)
        return NULL;
    d->cells = trie_share(&d->cells);
    if (d->latest)
        d->latest->shared.references++;
    return d;
}

static void destroy_demands(heap *h, void *leaf)
{
    demands *d = leaf;
    trie_release(h, &d->cells, &page_leaves);
    for (symbolic_read *r = d->latest, *earlier; r && !--r->shared.references; r = earlier) {
        earlier = r->earlier;
        heap_free(h, r);
    }
    heap_free(h, d);
}

static void mark_demands(const void *leaf, term_pool *pool, uint32_t round)
{
    const demands *d = leaf;
    trie_mark(&d->cells, &page_leaves, pool, round);
    for (symbolic_read *r = d->latest; r && shared_visit(&r->shared, round); r = r->earlier) {
        term_mark(pool, r->at.base);
        term_mark(pool, r->offset);
        term_mark(pool, r->fresh);
        term_mark(pool, r->value);
    }
}

const leaf_kind demand_leaves = {copy_demands, destroy_demands, mark_demands};

/* Goes by the term, since different places may add up to the same one. */
static const symbolic_read *find_read(const demands *d, term offset)
{
    const symbolic_read *r = d->latest;
    while (r && r->offset != offset)
        r = r->earlier;
    return r;
}

/* Wraps `fresh` in the reads from `r` back, which leaves the earliest outermost. */
static term after_reads(term_pool *pool, const symbolic_read *r, const split_offset *at, term fresh)
{
    for (; r; r = r->earlier) {
        term same = offsets_meet(pool, at, &r->at, 0);
        if (same != TERM_FALSE)
            fresh = term_ite(pool, same, r->fresh, fresh);
    }
    return fresh;
}

static bool record(memory *m, term_pool *pool, object_id id, uint32_t generation,
                   symbolic_read read)
{
    stored_object *o = object_own(m, pool->heap, id);
    demands *d = o ? trie_own(pool->heap, &o->demands, &demand_leaves, generation) : NULL;
    if (!d)
        return false;
    if (!read.at.base)
        return cells_store(pool, &d->cells, read.at.shift, o->info.capacity,
                           (tagged){read.value, TERM_NONE});
    read.earlier = d->latest;
    symbolic_read *kept = heap_copy(pool->heap, &read, sizeof read);
    if (kept)
        d->latest = kept;
    return kept != NULL;
}

term demand_byte(memory *m, const memory_host *host, object_id id, uint32_t generation,
                 const split_offset *at, bool certain)
{
    static const demands none;
    term_pool *pool = host->pool;
    const demands *d = trie_find(&object_find(m, id)->demands, generation);
    if (!d)
        d = &none;
    term offset = at->base ? offset_term(pool, at) : TERM_NONE;
    if (at->base && !offset)
        return TERM_NONE;
    const symbolic_read *same = at->base ? find_read(d, offset) : NULL;
    if (same && interval_holds(same->answered, at->range))
        return same->value;
    arm known = {.condition = TERM_FALSE};
    if (at->base)
        select_cells(pool, &d->cells, EVERY_OFFSET, at, 1, &known);
    else if (cells_load(pool, &d->cells, at->shift, 1, &known.value))
        return known.value.value;
    if (known.condition == TERM_TRUE)
        return known.value.value;

    bool was_input = generation > 0 && memory_object(m, id)->storage == STORAGE_INPUT;
    term fresh = same ? same->fresh
                      : host->fresh_byte(host->user, was_input ? NO_OBJECT : id, offset, at->shift);
    term value = after_reads(pool, same ? same->earlier : d->latest, at, fresh);
    if (known.condition != TERM_FALSE)
        value = term_ite(pool, known.condition, known.value.value, value);
    if (same || !value)
        return value;
    symbolic_read read = {SHARED_NEW, NULL, *at, offset, fresh, value, at->range};
    if (!certain)
        read.at.range = offset_reach(pool, at);
    return record(m, pool, id, generation, read) ? value : TERM_NONE;
}

bool demand_exposed(const stored_object *o, uint32_t generation, interval span)
{
    const demands *d = trie_find(&o->demands, generation);
    uint64_t offset;
    return generation < o->lent || (d && (d->latest || cells_first(&d->cells, span, &offset)));
}

static bool page_includes(term_pool *pool, const page *all, const page *part)
{
    for (unsigned cell = 0; part && cell < page_size(part); cell++)
        if (part->states[cell] && (!all || !same_cell(pool, all, part, cell)))
            return false;
    return true;
}

static bool generation_includes(term_pool *pool, const demands *all, const demands *part)
{
    heap *h = pool->heap;
    if (!part || !all)
        return !part;
    const symbolic_read *r = all->latest;
    while (r && r != part->latest)
        r = r->earlier;
    trie_keys pages = {0};
    bool includes =
        r == part->latest && trie_differences(h, &all->cells, &part->cells, &page_leaves, &pages);
    for (size_t i = 0; includes && i < pages.count; i++)
        includes = page_includes(pool, trie_find(&all->cells, pages.items[i]),
                                 trie_find(&part->cells, pages.items[i]));
    vector_free(h, &pages);
    return includes;
}

bool demands_include(term_pool *pool, const stored_object *all, const stored_object *part)
{
    heap *h = pool->heap;
    if (!part->demands.root || part->demands.root == all->demands.root)
        return true;
    trie_keys generations = {0};
    bool includes =
        trie_differences(h, &all->demands, &part->demands, &demand_leaves, &generations);
    for (size_t i = 0; includes && i < generations.count; i++)
        includes = generation_includes(pool, trie_find(&all->demands, generations.items[i]),
                                       trie_find(&part->demands, generations.items[i]));
    vector_free(h, &generations);
    return includes;
}
