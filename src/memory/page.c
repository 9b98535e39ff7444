#include "memory/page.h"

#include <string.h>

#include "memory/gather.h"

const page *memory_page(memory *m, const memory_host *host, object_id object, uint64_t offset)
{
    const page *old = cells_page(&object_find(m, object)->contents.cells, offset);
    if (old && !memchr(old->states, 0, PAGE_BYTES))
        return old;
    scratch_page known;
    gather_cells(m, host, object, offset - offset % PAGE_BYTES, PAGE_BYTES, &known);
    /* A page that has nothing to gain stays shared, and so do the caller's pointers to it. */
    if (old && !memcmp(old->states, known.page.states, PAGE_BYTES))
        return old;
    heap *h = host->pool->heap;
    page *p = object_own_page(m, h, object, offset);
    return p && page_copy(h, p, 0, &known.page, 0, PAGE_BYTES) ? p : NULL;
}

page *memory_own_page(memory *m, const memory_host *host, object_id object, uint64_t offset)
{
    if (!memory_page(m, host, object, offset))
        return NULL;
    return object_own_page(m, host->pool->heap, object, offset);
}
