#include "memory/page.h"

#include <string.h>

#include "memory/gather.h"

enum { MOST_SEARCHED_LAYERS = 64 };

/* Whether no constant lies under the page's absent cells, as is usual on a stack. Under very many
 * layers, none is worth the search. */
static bool is_unwritten_below(const stored_object *o, uint64_t offset)
{
    interval span = interval_of_bytes(offset - offset % PAGE_BYTES, PAGE_BYTES);
    if (o->info.backing != BACKING_ON_DEMAND && o->info.backing != BACKING_VARIABLES)
        return false;
    const layer *l = o->contents.below;
    for (unsigned searched = 0; l && searched < MOST_SEARCHED_LAYERS; searched++) {
        if (l->opaque && l->kind != LAYER_FORGET && intervals_overlap(l->span, span))
            return false;
        if (interval_holds(l->span, span))
            break;
        l = l->before.below;
    }
    return true;
}

/* Puts an input's variables in a new page, so that reading them needs no further look-up. */
static bool fill_in_variables(term_pool *pool, const stored_object *o, page *p, uint64_t start)
{
    if (o->info.backing != BACKING_VARIABLES || o->contents.below)
        return true;
    for (uint64_t at = start; at < o->info.capacity && at < start + PAGE_BYTES; at++) {
        tagged byte = {term_variable(pool, o->info.first_variable + (uint32_t)at, false),
                       TERM_NONE};
        if (!p->states[at - start] && !page_fill(pool, p, (unsigned)(at - start), 1, byte))
            return false;
    }
    return true;
}

const page *memory_page(memory *m, const memory_host *host, object_id object, uint64_t offset)
{
    const stored_object *o = object_find(m, object);
    const page *old = cells_page(&o->contents.cells, offset);
    unsigned size = page_size_at(offset, o->info.capacity);
    bool is_long_enough = old && page_size(old) >= size;
    if (is_long_enough && (!memchr(old->states, 0, size) || is_unwritten_below(o, offset)))
        return old;
    heap *h = host->pool->heap;
    if (!o->contents.below && o->info.backing == BACKING_ON_DEMAND)
        return object_own_page(m, h, object, offset);
    uint64_t start = offset - offset % PAGE_BYTES;
    if (!o->contents.below && !old && o->info.backing != BACKING_VARIABLES) {
        page *made = object_own_page(m, h, object, offset);
        if (made)
            gather_backing(host, &object_find(m, object)->info, start, size, made, 0);
        return made;
    }
    scratch_page known;
    gather_cells(m, host, object, start, size, &known);
    /* A page that has nothing to gain stays shared, and so do the caller's pointers to it. */
    if (is_long_enough && !memcmp(old->states, known.page.states, size))
        return old;
    page *p = object_own_page(m, h, object, offset);
    if (!p || !page_copy(h, p, 0, &known.page, 0, size))
        return NULL;
    return fill_in_variables(host->pool, object_find(m, object), p, start) ? p : NULL;
}

page *memory_own_page(memory *m, const memory_host *host, object_id object, uint64_t offset)
{
    if (!memory_page(m, host, object, offset))
        return NULL;
    return object_own_page(m, host->pool->heap, object, offset);
}
