/* What a memory keeps for each object, for the files of this folder. */
#ifndef MEMORY_OBJECT_H
#define MEMORY_OBJECT_H

#include "memory/layer.h"

typedef struct {
    shared shared;
    object_info info;
    contents contents;
    /* For BACKING_ON_DEMAND. Forgetting bytes may start a new generation of unwritten ones. */
    trie demands; /* by generation */
    uint32_t generation;
    uint32_t lent;            /* a copy may yet read the generations below this one */
    object_id earlier_placed; /* the placed objects form a list, newest first */
} stored_object;

extern const leaf_kind object_leaves;

struct memory_state {
    shared shared;
    trie objects, regions;
    uint32_t object_count, region_count;
    object_id last_placed;
};

static inline const stored_object *object_find(const memory *m, object_id id)
{
    return m->state ? trie_find(&m->state->objects, id) : NULL;
}

/* The object, copied if it was shared; NULL when memory runs out. */
stored_object *object_own(memory *m, heap *h, object_id id);

static inline page *object_own_page(memory *m, heap *h, object_id id, uint64_t offset)
{
    stored_object *o = object_own(m, h, id);
    return o ? cells_own_page(h, &o->contents.cells, offset, o->info.capacity) : NULL;
}

/* The addresses that name the object if no tag says otherwise and no newer object claims them. */
interval object_addresses(const object_info *info);

#endif
