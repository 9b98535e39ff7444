#include "native/executor/host_memory.h"

#include <string.h>

#include "memory/access.h"
#include "native/executor/space.h"

enum { NOT_WRITTEN, MAYBE_WRITTEN, SURELY_WRITTEN };

static void remember_page(engine *e, uint64_t address)
{
    heap *h = engine_heap(e);
    if (!map_find(&e->writable_pages, address) &&
        (image_mapping_at(e->image, address).permissions & MAY_WRITE) &&
        vector_push(h, &e->pages_in_order, address))
        map_set(h, &e->writable_pages, address, 0);
}

void note_written_page(engine *e, uint64_t address)
{
    address -= address % PAGE_BYTES;
    remember_page(e, address);
    const uint64_t *is_written = map_find(&e->writable_pages, address);
    if (is_written && !*is_written && vector_push(engine_heap(e), &e->written_pages, address))
        map_set(engine_heap(e), &e->writable_pages, address, 1);
}

const uint8_t *host_page(void *user, uint64_t address)
{
    engine *e = ((path *)user)->shared->outside_owner;
    address -= address % PAGE_BYTES;
    const uint8_t *bytes = image_page(e->image, address);
    if (!bytes)
        return NULL;
    remember_page(e, address);
    return bytes + address % HOST_PAGE_BYTES;
}

void note_host_write(executor *ex, interval addresses, bool surely)
{
    path *p = executor_path(ex);
    for (uint64_t at = addresses.least, count; at <= addresses.most; at += count) {
        count = lesser(addresses.most - at + 1, PAGE_BYTES - at % PAGE_BYTES);
        note_written_page(ex->engine, at);
        if (ex->whole_body)
            continue;
        page *marks = memory_own_page(executor_memory(ex), &p->host, ex->state.written_map, at);
        if (!marks)
            executor_stop(ex);
        for (uint8_t *mark = marks->bytes + at % PAGE_BYTES, *end = mark + count; mark < end;
             mark++)
            *mark = (uint8_t)greater(*mark, surely ? SURELY_WRITTEN : MAYBE_WRITTEN);
    }
}

static void show_page(executor *ex, uint64_t address, const uint8_t *now)
{
    path *p = executor_path(ex);
    memory *m = executor_memory(ex);
    const page *cells = memory_page(m, &p->host, ex->state.host, address);
    if (!cells)
        executor_stop(ex);
    bool differs[PAGE_BYTES], any = false;
    for (size_t i = 0; i < PAGE_BYTES; i++) {
        differs[i] = cells->states[i] != CELL_CONSTANT || cells->bytes[i] != now[i];
        any |= differs[i];
    }
    const page *marked = any ? memory_page(m, &p->host, ex->state.written_map, address) : NULL;
    if (!marked)
        return;
    uint8_t marks[PAGE_BYTES];
    memcpy(marks, marked->bytes, sizeof marks);
    for (size_t i = 0; i < PAGE_BYTES; i++) {
        if (differs[i] && marks[i] == NOT_WRITTEN)
            memory_write_bytes(m, &p->host, ex->state.host, address + i, now + i, 1);
        else if (marks[i] == MAYBE_WRITTEN)
            path_note_assumption(p, "between calls, the host leaves alone the memory that a call "
                                    "wrote at a symbolic address");
    }
}

void show_host_changes(executor *ex)
{
    engine *e = ex->engine;
    for (size_t i = 0; i < e->pages_in_order.count; i++) {
        uint64_t address = e->pages_in_order.items[i];
        const uint8_t *bytes = image_page(e->image, address);
        if (bytes)
            show_page(ex, address, bytes + address % HOST_PAGE_BYTES);
    }
    forget_pages(ex);
}
