#include "harness/changes.h"

#include "native/executor/space.h"

unsigned find_change(executor *ex, object_id id, uint64_t offset, const uint8_t *original,
                     unsigned cell)
{
    const page *cells = memory_page(executor_memory(ex), &executor_path(ex)->host, id, offset);
    if (!cells)
        executor_stop(ex);
    while (cell < PAGE_BYTES && (cells->states[cell] & CELL_CONSTANT) &&
           cells->bytes[cell] == (original ? original[cell] : 0))
        cell++;
    return cell;
}

static void visit_page(executor *ex, uint64_t start, change_visitor *visit, void *user)
{
    const uint8_t *original = image_page(ex->engine->image, start);
    for (unsigned cell = 0; original && cell < PAGE_BYTES;) {
        cell = find_change(ex, ex->state.host, start, original + start % HOST_PAGE_BYTES, cell);
        if (cell == PAGE_BYTES)
            return;
        image_global global = {0};
        bool is_named = image_global_at(ex->engine->image, start + cell, &global);
        visit(ex, &(host_change){start + cell, is_named ? global.name : NULL, global.addresses},
              user);
        cell = (unsigned)lesser(greater(interval_end(global.addresses), start + cell + 1) - start,
                                PAGE_BYTES);
    }
}

void visit_host_changes(executor *ex, change_visitor *visit, void *user)
{
    for (size_t i = 0; i < ex->engine->pages_in_order.count; i++)
        visit_page(ex, ex->engine->pages_in_order.items[i], visit, user);
    forget_pages(ex);
}
