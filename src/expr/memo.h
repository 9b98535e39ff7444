/* Remembers what each constructor call was rewritten to, since every path repeats the calls of the
 * paths before it. A result depends on the operands alone, so any entry may be dropped. */
#ifndef EXPR_MEMO_H
#define EXPR_MEMO_H

#include "expr/store.h"
#include "support/hash.h"

/* Field by field: memcmp() would load a key that was just stored in smaller parts, which stalls. */
static inline bool memo_keys_equal(const memo_key *a, const memo_key *b)
{
    return !((a->operands[0] ^ b->operands[0]) | (a->operands[1] ^ b->operands[1]) |
             (a->operands[2] ^ b->operands[2]) | (a->detail ^ b->detail));
}

/* The key's slot, or the empty one where it belongs. */
static inline memo_slot *memo_locate(const term_store *store, const memo_key *key)
{
    uint64_t front = (uint64_t)key->operands[0] << 32 | key->operands[1];
    uint64_t back = (uint64_t)key->operands[2] << 32 | key->detail;
    uint64_t mixed = front * GOLDEN_RATIO + back;
    for (uint64_t i = (mixed ^ mixed >> 32) * GOLDEN_RATIO >> 32;; i++) {
        memo_slot *slot = &store->memo[i & (store->memo_capacity - 1)];
        if (memo_keys_equal(&slot->key, key) || !slot->result)
            return slot;
    }
}

static inline term memo_find(const term_store *store, const memo_key *key)
{
    return store->memo ? memo_locate(store, key)->result : TERM_NONE;
}

/* Returns false when memory runs out. */
bool memo_add(term_pool *pool, const memo_key *key, term result);

/* Drops the entries that name a term with no mark. Returns false if it was cut short. */
bool memo_prune(term_pool *pool);

#endif
