/* Side tables indexed by a term's id or a variable's number: faster than hashing, as both are
 * dense. A zeroed one is empty. */
#ifndef SOLVER_BASE_COLUMN_H
#define SOLVER_BASE_COLUMN_H

#include <stdint.h>

#include "support/vector.h"

typedef VECTOR(uint32_t) numbers;

/* Zero wherever nothing was stored. */
typedef struct {
    uint32_t *cells;
    size_t capacity;
} column;

bool column_grow(heap *h, column *c, uint32_t index);
void column_free(heap *h, column *c);

static inline uint32_t column_get(const column *c, uint32_t index)
{
    return index < c->capacity ? c->cells[index] : 0;
}

/* Returns false when memory runs out. */
static inline bool column_set(heap *h, column *c, uint32_t index, uint32_t value)
{
    if (index >= c->capacity && !column_grow(h, c, index))
        return false;
    c->cells[index] = value;
    return true;
}

/* A set of indices that is emptied in constant time. */
typedef struct {
    column stamps;
    uint32_t cleared; /* members are stamped with one more than this */
} marks;

void marks_clear(marks *m);
void marks_free(heap *h, marks *m);

static inline bool marks_has(const marks *m, uint32_t index)
{
    return column_get(&m->stamps, index) > m->cleared;
}

/* Whether the index is new; false too when memory runs out, which ends any search. */
static inline bool marks_add(heap *h, marks *m, uint32_t index)
{
    return !marks_has(m, index) && column_set(h, &m->stamps, index, m->cleared + 1);
}

#endif
