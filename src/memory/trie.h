/* A persistent radix tree from numbers below 2^56 to reference-counted leaves. Its height follows
 * the spread of the keys, so a single leaf needs no node. A zeroed one is empty. */
#ifndef MEMORY_TRIE_H
#define MEMORY_TRIE_H

#include "expr/term.h"
#include "support/vector.h"

/* The first member of whatever memories share. */
typedef struct {
    uint32_t references, round;
} shared;

#define SHARED_NEW ((shared){1, 0})

/* Whether this is the round's first visit. Stored rounds count from 1, so new things have none. */
static inline bool shared_visit(shared *s, uint32_t round)
{
    bool first = s->round != round + 1;
    s->round = round + 1;
    return first;
}

typedef struct {
    void *(*copy)(heap *h, const void *leaf); /* of NULL: an empty leaf. Only for trie_own() */
    void (*destroy)(heap *h, void *leaf);
    void (*mark)(const void *leaf, term_pool *pool, uint32_t round);
} leaf_kind;

enum { TRIE_BITS = 4, TRIE_WAYS = 1 << TRIE_BITS };

typedef struct {
    shared shared;
    shared *children[TRIE_WAYS];
} trie_node;

typedef struct {
    shared *root;
    uint64_t bits : 8;
    uint64_t prefix : 56; /* what is left of every key without its `bits` low bits */
} trie;

static inline const void *trie_find(const trie *t, uint64_t key)
{
    if (key >> t->bits != t->prefix)
        return NULL;
    const shared *at = t->root;
    for (unsigned bits = t->bits; at && bits;) {
        bits -= TRIE_BITS;
        at = ((const trie_node *)at)->children[key >> bits & (TRIE_WAYS - 1)];
    }
    return at;
}

static inline trie trie_share(const trie *t)
{
    if (t->root)
        t->root->references++;
    return *t;
}

/* The leaf with the least key in `keys`, which goes to `key`; or NULL. */
const void *trie_first(const trie *t, interval keys, uint64_t *key);

/* The leaf, made or copied if need be so that it may be changed; NULL when memory runs out. */
void *trie_own(heap *h, trie *t, const leaf_kind *kind, uint64_t key);

/* The same for an owner that makes and copies leaves itself: where the leaf is, or would be. */
shared **trie_own_slot(heap *h, trie *t, uint64_t key);

typedef VECTOR(uint64_t) trie_keys;

/* Replaces `out` with the keys whose leaves the two do not share, in time that follows their
 * number. Returns false when memory runs out. */
bool trie_differences(heap *h, const trie *a, const trie *b, const leaf_kind *kind, trie_keys *out);

bool trie_erase(heap *h, trie *t, const leaf_kind *kind, interval keys);
void trie_release(heap *h, trie *t, const leaf_kind *kind);
void trie_mark(const trie *t, const leaf_kind *kind, term_pool *pool, uint32_t round);

#endif
