#include "solver/base/column.h"

#include <string.h>

enum { SPARE_CELLS = 256 };

bool column_grow(heap *h, column *c, uint32_t index)
{
    size_t old = c->capacity;
    c->cells =
        vector_grow(h, c->cells, &c->capacity, (size_t)index + SPARE_CELLS, sizeof *c->cells);
    if (c->capacity == old)
        return false;
    memset(c->cells + old, 0, (c->capacity - old) * sizeof *c->cells);
    return true;
}

void column_free(heap *h, column *c)
{
    heap_free(h, c->cells);
    *c = (column){0};
}

void marks_clear(marks *m)
{
    if (++m->cleared < UINT32_MAX)
        return;
    m->cleared = 0;
    if (m->stamps.cells)
        memset(m->stamps.cells, 0, m->stamps.capacity * sizeof *m->stamps.cells);
}

void marks_free(heap *h, marks *m)
{
    column_free(h, &m->stamps);
    m->cleared = 0;
}
