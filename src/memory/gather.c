#include "memory/gather.h"

#include <string.h>

/* The length of the run at `cell`, up to `most`, in which all cells are present or none is. */
static unsigned like_cells(const page *p, unsigned cell, unsigned most)
{
    unsigned count = 1;
    while (count < most && !page_state(p, cell + count) == !page_state(p, cell))
        count++;
    return count;
}

/* The first layer over `offset`; `count` is cut so that the same goes for all of the run. */
static const layer *layer_of_run(const layer *l, uint64_t offset, unsigned *count)
{
    while ((l = layer_first_over(l, interval_of_bytes(offset, *count))) && l->span.least > offset)
        *count = (unsigned)(l->span.least - offset);
    if (l)
        *count = (unsigned)lesser(*count - 1, l->span.most - offset) + 1;
    return l;
}

void gather_backing(const memory_host *host, const object_info *info, uint64_t offset,
                    unsigned count, page *out, unsigned cell)
{
    if (info->backing != BACKING_ZEROS && info->backing != BACKING_OUTSIDE)
        return;
    const uint8_t *outside = NULL;
    if (info->backing == BACKING_OUTSIDE)
        outside = host->outside_page(host->user, info->address + offset - offset % PAGE_BYTES);
    if (outside)
        memcpy(out->bytes + cell, outside + offset % PAGE_BYTES, count);
    memset(out->states + cell, CELL_CONSTANT, count);
}

/* Deals with up to `count` bytes, and returns how many. */
static unsigned gather_run(const memory *m, const memory_host *host, object_id id, uint64_t offset,
                           unsigned count, page *out, unsigned cell)
{
    const contents *c = &object_find(m, id)->contents;
    for (;;) {
        count = page_portion(offset, count);
        const page *p = cells_page(&c->cells, offset);
        if (p)
            count = like_cells(p, offset % PAGE_BYTES, count);
        if (p && page_state(p, offset % PAGE_BYTES)) {
            page_copy(host->pool->heap, out, cell, p, offset % PAGE_BYTES, count);
            return count;
        }
        const layer *l = layer_of_run(c->below, offset, &count);
        if (!l)
            gather_backing(host, memory_object(m, id), offset, count, out, cell);
        else if (l->opaque && l->kind == LAYER_FILL)
            page_fill(host->pool, out, cell, count, l->value);
        if (!l || !l->opaque || l->kind != LAYER_COPY || l->from.base)
            return count;
        offset += l->from.shift - l->at.shift;
        id = l->source_object;
        c = &l->source;
    }
}

void gather_cells(const memory *m, const memory_host *host, object_id id, uint64_t offset,
                  unsigned count, scratch_page *out)
{
    out->page.bytes = out->page.states + PAGE_BYTES;
    out->page.terms = (term *)(void *)(out->page.bytes + PAGE_BYTES);
    memset(out->page.states, 0, count);
    memset(out->page.bytes, 0, count);
    for (unsigned done = 0; done < count;)
        done += gather_run(m, host, id, offset + done, count - done, &out->page, done);
}
