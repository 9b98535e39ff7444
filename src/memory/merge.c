#include "memory/merge.h"

#include "memory/access.h"
#include "memory/object.h"
#include "memory/tagged.h"

enum { MOST_PAGES = 32, MOST_WRITES = 4, WIDEST_WRITES = 1024 };

typedef struct {
    memory *into, *other;
    const memory_host *host;
    term condition;
    unsigned pages;
    interval written; /* of the object at hand, by either side at symbolic offsets */
} merger;

static tagged read_byte(memory *m, const memory_host *host, object_id id, uint64_t offset)
{
    target byte = {TERM_TRUE,
                   memory_object(m, id)->whole,
                   id,
                   term_const(host->pool, 64, offset),
                   (interval){offset, offset},
                   0};
    return memory_read(m, host, &(targets){&byte, 1, 1}, 1);
}

static bool merge_byte(merger *g, object_id id, uint64_t offset)
{
    term_pool *pool = g->host->pool;
    if (memory_object(g->into, id)->only_constants)
        return false;
    tagged theirs = read_byte(g->other, g->host, id, offset);
    tagged ours = read_byte(g->into, g->host, id, offset);
    /* Choosing between pointers makes every later access through them dearer than a fork is. */
    if (pool->heap->exhausted || (theirs.tag && ours.tag))
        return false;
    page *p = object_own_page(g->into, pool->heap, id, offset);
    return p &&
           page_store(pool, p, offset % PAGE_BYTES, tagged_ite(pool, g->condition, theirs, ours));
}

static bool merge_page(merger *g, object_id id, uint64_t start)
{
    const page *ours = memory_page(g->into, g->host, id, start);
    const page *theirs = memory_page(g->other, g->host, id, start);
    if (!ours || !theirs || ++g->pages > MOST_PAGES)
        return false;
    bool differs[PAGE_BYTES];
    unsigned size = page_size(ours);
    for (unsigned cell = 0; cell < size; cell++)
        differs[cell] = !interval_has(g->written, start + cell) &&
                        !same_cell(g->host->pool, ours, theirs, cell);
    for (unsigned cell = 0; cell < size; cell++)
        if (differs[cell] && !merge_byte(g, id, start + cell))
            return false;
    return true;
}

/* Returns false unless `top` is a few writes over `base`, whose bytes it adds to `span`. */
static bool is_writes_over(const layer *top, const layer *base, interval *span)
{
    for (unsigned count = 0; top != base; top = top->before.below) {
        if (!top || top->kind != LAYER_WRITE || top->value.tag || count++ == MOST_WRITES)
            return false;
        *span = interval_hull(*span, top->span);
    }
    return true;
}

/* Such as `out[made++] = byte` on one side or both, once `made` is symbolic. */
static bool find_writes(const layer *ours, const layer *theirs, interval *span)
{
    const layer *base = ours;
    for (unsigned count = 0; count <= MOST_WRITES; count++, base = base->before.below) {
        *span = NO_OFFSET;
        if (is_writes_over(ours, base, span) && is_writes_over(theirs, base, span))
            return interval_empty(*span) || interval_size(*span) <= WIDEST_WRITES;
        if (!base)
            break;
    }
    return false;
}

/* Those bytes become a copy of the other side's, under the condition. */
static bool merge_writes(merger *g, object_id id)
{
    term_pool *pool = g->host->pool;
    stored_object *o = object_own(g->into, pool->heap, id);
    if (!o || o->info.only_constants)
        return false;
    o->lent = o->generation + 1;
    layer copy = {.kind = LAYER_COPY,
                  .guard = g->condition,
                  .size = term_const(pool, 64, interval_size(g->written)),
                  .at = offset_at(g->written.least),
                  .span = g->written,
                  .source_object = id,
                  .from = offset_at(g->written.least),
                  .source = object_find(g->other, id)->contents};
    copy.source.valid = g->written;
    return copy.size && contents_push(pool->heap, &o->contents, &copy);
}

static bool merge_object(merger *g, object_id id, trie_keys *pages)
{
    const stored_object *a = object_find(g->into, id), *b = object_find(g->other, id);
    /* Reading such an object here could make an input that only one of the two knows of. */
    bool is_lazy_input = a->info.backing == BACKING_ON_DEMAND && a->info.storage == STORAGE_INPUT;
    if (!find_writes(a->contents.below, b->contents.below, &g->written) ||
        a->generation != b->generation || a->lent != b->lent || a->info.freed != b->info.freed ||
        a->info.read_only != b->info.read_only ||
        !trie_differences(g->host->pool->heap, &a->contents.cells, &b->contents.cells, &page_leaves,
                          pages))
        return false;
    for (size_t i = 0; i < pages->count; i++)
        if (is_lazy_input || !merge_page(g, id, pages->items[i] * PAGE_BYTES))
            return false;
    return interval_empty(g->written) || (!is_lazy_input && merge_writes(g, id));
}

bool memory_merge(memory *into, memory *other, const memory_host *host, term condition)
{
    if (into->state == other->state)
        return true;
    const memory_state *a = into->state, *b = other->state;
    if (!a || !b || a->object_count != b->object_count || a->regions.root != b->regions.root)
        return false;
    heap *h = host->pool->heap;
    merger g = {into, other, host, condition, 0, NO_OFFSET};
    trie_keys objects = {0}, pages = {0};
    bool merged = trie_differences(h, &a->objects, &b->objects, &object_leaves, &objects);
    for (size_t i = 0; merged && i < objects.count; i++)
        merged = merge_object(&g, (object_id)objects.items[i], &pages);
    vector_free(h, &objects);
    vector_free(h, &pages);
    return merged;
}
