#include "expr/memo.h"

#include <string.h>

enum { FIRST_CAPACITY = 128, ALWAYS_ALLOWED = 1 << 16, SLOTS_PER_NODE = 4 };

static void forget_all(term_pool *pool)
{
    term_store *store = pool->store;
    heap_free(pool->heap, store->memo);
    store->memo = NULL;
    store->memo_count = store->memo_capacity = 0;
}

/* Calls that keep making nodes are being made for the first time, as in one long run of a body.
 * If they are ever made again, they will make none, and the memo can grow then. */
static bool is_making_nodes(const term_store *store)
{
    return store->memo_capacity >= ALWAYS_ALLOWED / 2 && store->memo_nodes > store->memo_count / 2;
}

/* Returns false if there is still no room: memory ran out, or the run cannot afford more. */
static bool make_room(term_pool *pool)
{
    term_store *store = pool->store;
    if (is_making_nodes(store)) {
        memset(store->memo, 0, store->memo_capacity * sizeof *store->memo);
        store->memo_count = 0;
        store->memo_nodes = 0;
        return true;
    }
    /* Calls that make no node never bring on a sweep, so their entries need a bound of their own.
     */
    if (store->memo_capacity >= ALWAYS_ALLOWED &&
        store->memo_capacity >= SLOTS_PER_NODE * store->capacity)
        forget_all(pool);
    memo_slot *old = store->memo;
    uint32_t old_capacity = store->memo_capacity;
    uint32_t capacity = old ? 2 * old_capacity : FIRST_CAPACITY;
    if (capacity > ALWAYS_ALLOWED && !heap_allows(pool->heap, capacity * sizeof *old))
        return false;
    memo_slot *slots = heap_zeroed(pool->heap, capacity, sizeof *slots);
    if (!slots)
        return false;
    store->memo = slots;
    store->memo_capacity = capacity;
    store->memo_count = 0;
    store->memo_nodes = capacity >= ALWAYS_ALLOWED ? 0 : store->memo_nodes;
    for (uint32_t i = 0; old && i < old_capacity && store_may_go_on(pool, i); i++) {
        if (old[i].result) {
            *memo_locate(store, &old[i].key) = old[i];
            store->memo_count++;
        }
    }
    heap_free(pool->heap, old);
    return true;
}

bool memo_add(term_pool *pool, const memo_key *key, term result)
{
    term_store *store = pool->store;
    if (2 * store->memo_count >= store->memo_capacity && !make_room(pool))
        return !pool->heap->exhausted;
    *memo_locate(store, key) = (memo_slot){*key, result};
    store->memo_count++;
    return true;
}

static bool names_unmarked_term(const term_pool *pool, const memo_slot *slot)
{
    for (unsigned i = 0; i < 3; i++)
        if (slot->key.operands[i] && !term_at(pool, slot->key.operands[i])->marks)
            return true;
    return !term_at(pool, slot->result)->marks;
}

bool memo_prune(term_pool *pool)
{
    term_store *store = pool->store;
    store->memo_nodes = 0;
    if (!store->memo)
        return true;
    /* Starting after an empty slot, each survivor moves only back into slots already visited. */
    uint32_t start = 0, gaps = 0;
    while (store->memo[start].result)
        start++;
    for (uint32_t i = 1; i < store->memo_capacity; i++) {
        memo_slot *slot = &store->memo[(start + i) & (store->memo_capacity - 1)], entry = *slot;
        if (!entry.result && !store_may_go_on(pool, gaps++))
            return false;
        if (!entry.result)
            continue;
        *slot = (memo_slot){0};
        if (names_unmarked_term(pool, &entry))
            store->memo_count--;
        else
            *memo_locate(store, &entry.key) = entry;
    }
    return true;
}
