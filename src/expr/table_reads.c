#include "expr/table_reads.h"

#include <string.h>

#include "expr/store.h"
#include "support/hash.h"

enum { SLOT_COUNT = 256 };

/* Only the first `size` of the table's bytes are there. */
struct remembered_read {
    term value;
    bool rewrite;
    size_t length;
    uint8_t key[];
};

static size_t length_of(const table_read *read)
{
    _Static_assert(offsetof(table_read, bytes) == 4 * sizeof(uint64_t), "there is no padding");
    return offsetof(table_read, bytes) + read->size;
}

/* One byte is enough to keep most tables with the same index apart. */
static size_t slot_for(const term_pool *pool, const table_read *read)
{
    uint64_t hash = hash_join(term_hash(pool, read->index), read->bytes[read->size - 1]);
    for (size_t i = 0; i < COUNT_OF(read->details); i++)
        hash = hash_join(hash, read->details[i]);
    return hash % SLOT_COUNT;
}

term table_reads_recall(const term_pool *pool, const table_read *read)
{
    struct remembered_read **slots = pool->store->table_reads;
    const struct remembered_read *known = slots ? slots[slot_for(pool, read)] : NULL;
    bool is_same = known && known->rewrite == pool->rewrite && known->length == length_of(read) &&
                   memcmp(known->key, read, known->length) == 0;
    return is_same ? known->value : TERM_NONE;
}

void table_reads_remember(term_pool *pool, const table_read *read, term value)
{
    term_store *store = pool->store;
    if (!store->table_reads)
        store->table_reads = heap_zeroed(pool->heap, SLOT_COUNT, sizeof(struct remembered_read *));
    if (pool->heap->exhausted)
        return;
    struct remembered_read **slot = &store->table_reads[slot_for(pool, read)];
    struct remembered_read *kept = heap_resize(pool->heap, *slot, sizeof *kept + length_of(read));
    if (!kept)
        return;
    *kept = (struct remembered_read){value, pool->rewrite, length_of(read)};
    memcpy(kept->key, read, kept->length);
    *slot = kept;
}

void table_reads_forget(term_pool *pool)
{
    term_store *store = pool->store;
    for (size_t i = 0; store->table_reads && i < SLOT_COUNT; i++)
        heap_free(pool->heap, store->table_reads[i]);
    heap_free(pool->heap, store->table_reads);
    store->table_reads = NULL;
}
