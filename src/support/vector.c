#include "support/vector.h"

#include <stdint.h>

enum { FIRST_CAPACITY = 8 };

void *vector_grow(heap *h, void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    size_t grown = *capacity ? *capacity * 2 : FIRST_CAPACITY;
    if (grown < wanted)
        grown = wanted;
    void *moved =
        heap_resize(h, items, grown > SIZE_MAX / item_size ? SIZE_MAX : grown * item_size);
    if (!moved)
        return items;
    *capacity = grown;
    return moved;
}
