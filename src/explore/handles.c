#include "explore/handles.h"

/* A slot rests while RESTING_SLOTS others are used, so a handle is known to be stale for at least
 * the next 65,536 paths, and the table's size follows the number of open paths alone. */
enum { SLOT_ALIGNMENT = 64, SLOTS_PER_BLOCK = 64, RESTING_SLOTS = 1024 };

struct handle_slot {
    sx_context *cx;
    void *owner;
    handle_slot *next_free;
    uintptr_t generation;
};

static uintptr_t generation_of(const void *address) { return (uintptr_t)address % SLOT_ALIGNMENT; }

static handle_slot *slot_of(const sx_path *handle)
{
    return (handle_slot *)((uintptr_t)handle - generation_of(handle));
}

static handle_slot *unused_slot(heap *h, handle_table *table)
{
    if (!table->unused_count) {
        char *block = heap_zeroed(h, SLOTS_PER_BLOCK + 1, SLOT_ALIGNMENT);
        if (!block || !vector_push(h, &table->blocks, block)) {
            heap_free(h, block);
            return NULL;
        }
        table->unused = block + SLOT_ALIGNMENT - generation_of(block);
        table->unused_count = SLOTS_PER_BLOCK;
    }
    return (handle_slot *)(table->unused + --table->unused_count * SLOT_ALIGNMENT);
}

sx_path *handle_new(heap *h, handle_table *table, sx_context *cx, void *owner)
{
    handle_slot *slot = table->oldest_free;
    if (table->free_count > RESTING_SLOTS) {
        table->oldest_free = slot->next_free;
        table->free_count--;
    } else if (!(slot = unused_slot(h, table))) {
        return NULL;
    }
    *slot = (handle_slot){cx, owner, NULL, (slot->generation + 1) % SLOT_ALIGNMENT};
    return (sx_path *)((char *)slot + slot->generation);
}

void handle_retire(handle_table *table, sx_path *handle)
{
    handle_slot *slot = slot_of(handle);
    slot->owner = NULL;
    if (table->free_count++)
        table->newest_free->next_free = slot;
    else
        table->oldest_free = slot;
    table->newest_free = slot;
}

void handle_table_free(heap *h, handle_table *table)
{
    for (size_t i = 0; i < table->blocks.count; i++)
        heap_free(h, table->blocks.items[i]);
    vector_free(h, &table->blocks);
}

sx_context *handle_context(const sx_path *handle) { return slot_of(handle)->cx; }

void *handle_owner(const sx_path *handle)
{
    const handle_slot *slot = slot_of(handle);
    return slot->generation == generation_of(handle) ? slot->owner : NULL;
}
