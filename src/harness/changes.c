#include "harness/changes.h"

#include <string.h>

#include "native/executor/space.h"

enum { WORD = sizeof(uint64_t) };

/* Every path's end comes here, and most of a page is as it was. */
static bool is_same_word(const page *cells, const uint8_t *original, unsigned cell)
{
    const uint64_t all_constant = UINT64_MAX / UINT8_MAX * CELL_CONSTANT;
    uint64_t states;
    memcpy(&states, cells->states + cell, WORD);
    return (states & all_constant) == all_constant &&
           memcmp(cells->bytes + cell, original + cell, WORD) == 0;
}

unsigned find_change(executor *ex, object_id id, uint64_t offset, const uint8_t *original,
                     unsigned cell)
{
    const page *cells = memory_page(executor_memory(ex), &executor_path(ex)->host, id, offset);
    if (!cells)
        executor_stop(ex);
    while (original && cell + WORD <= PAGE_BYTES && is_same_word(cells, original, cell))
        cell += WORD;
    while (cell < PAGE_BYTES && (cells->states[cell] & CELL_CONSTANT) &&
           cells->bytes[cell] == (original ? original[cell] : 0))
        cell++;
    return cell;
}

/* Returns whether the whole page is of no further interest. */
static bool visit_page(executor *ex, uint64_t start, change_visitor *visit, void *user)
{
    const uint8_t *original = image_page(ex->engine->image, start);
    for (unsigned cell = 0; original && cell < PAGE_BYTES;) {
        cell = find_change(ex, ex->state.host, start, original + start % HOST_PAGE_BYTES, cell);
        if (cell == PAGE_BYTES)
            break;
        image_global global = {0};
        bool is_named = image_global_at(ex->engine->image, start + cell, &global);
        host_change found = {start + cell, is_named ? global.name : NULL, global.addresses};
        if (visit(ex, &found, user) &&
            interval_holds(global.addresses, interval_of_bytes(start, PAGE_BYTES)))
            return true;
        cell = (unsigned)lesser(greater(interval_end(global.addresses), start + cell + 1) - start,
                                PAGE_BYTES);
    }
    return false;
}

void visit_host_changes(executor *ex, change_visitor *visit, void *user)
{
    engine *e = ex->engine;
    for (size_t i = 0; i < e->written_pages.count;) {
        if (!visit_page(ex, e->written_pages.items[i], visit, user)) {
            i++;
            continue;
        }
        uint64_t last = vector_pop(&e->written_pages);
        if (i < e->written_pages.count)
            e->written_pages.items[i] = last;
    }
    forget_pages(ex);
}
