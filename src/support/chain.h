/* Immutable lists, newest first, whose tails are shared by reference count. An item starts with a
 * `chain`, and owns nothing else. NULL is the empty list. */
#ifndef SUPPORT_CHAIN_H
#define SUPPORT_CHAIN_H

#include <stdint.h>

#include "support/vector.h"

typedef struct chain {
    struct chain *earlier;
    uint32_t references, count;
} chain;

typedef VECTOR(const void *) chain_items;

static inline uint32_t chain_count(const chain *list) { return list ? list->count : 0; }

static inline chain *chain_share(chain *list)
{
    if (list)
        list->references++;
    return list;
}

/* Puts a copy of `item` in front of `*list`, and returns it; NULL when memory runs out. */
void *chain_push(heap *h, chain **list, const void *item, size_t size);
void chain_release(heap *h, chain *list);

/* Replaces `out` with the items, oldest first. Returns false when memory runs out. */
bool chain_list(heap *h, const chain *list, chain_items *out);

#endif
