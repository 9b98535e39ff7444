#include "support/chain.h"

void *chain_push(heap *h, chain **list, const void *item, size_t size)
{
    chain *first = heap_copy(h, item, size);
    if (!first)
        return NULL;
    *first = (chain){*list, 1, chain_count(*list) + 1};
    return *list = first;
}

void chain_release(heap *h, chain *list)
{
    while (list && --list->references == 0) {
        chain *earlier = list->earlier;
        heap_free(h, list);
        list = earlier;
    }
}

bool chain_list(heap *h, const chain *list, chain_items *out)
{
    out->count = 0;
    if (!vector_reserve(h, out, chain_count(list)))
        return false;
    out->count = chain_count(list);
    for (; list; list = list->earlier)
        out->items[list->count - 1] = list;
    return true;
}
