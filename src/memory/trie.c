#include "memory/trie.h"

#include "memory/interval.h"

static shared **children(shared *node) { return ((trie_node *)node)->children; }

static interval keys_under(uint64_t prefix, unsigned bits)
{
    return (interval){prefix << bits, prefix << bits | low_mask(bits)};
}

static void release(heap *h, shared *at, unsigned bits, const leaf_kind *kind)
{
    if (--at->references)
        return;
    if (!bits) {
        kind->destroy(h, at);
        return;
    }
    for (unsigned way = 0; way < TRIE_WAYS; way++)
        if (children(at)[way])
            release(h, children(at)[way], bits - TRIE_BITS, kind);
    heap_free_sized(h, at, sizeof(trie_node));
}

static shared *copy_node(heap *h, const shared *old)
{
    trie_node *node = heap_alloc_sized(h, sizeof *node);
    if (!node)
        return NULL;
    *node = old ? *(const trie_node *)old : (trie_node){0};
    for (unsigned way = 0; old && way < TRIE_WAYS; way++)
        if (node->children[way])
            node->children[way]->references++;
    return &node->shared;
}

static bool own(heap *h, shared **slot, unsigned bits, const leaf_kind *kind)
{
    shared *old = *slot;
    if (old && old->references == 1)
        return true;
    shared *copy = bits ? copy_node(h, old) : kind->copy(h, old);
    if (!copy)
        return false;
    if (old)
        old->references--;
    *copy = SHARED_NEW;
    *slot = copy;
    return true;
}

static bool add_level(heap *h, trie *t)
{
    shared *node = copy_node(h, NULL);
    if (!node)
        return false;
    *node = SHARED_NEW;
    children(node)[t->prefix % TRIE_WAYS] = t->root;
    *t = (trie){.root = node, .bits = t->bits + TRIE_BITS, .prefix = t->prefix / TRIE_WAYS};
    return true;
}

static bool grow_to(heap *h, trie *t, uint64_t key)
{
    if (!t->root)
        *t = (trie){.prefix = key};
    while (key >> t->bits != t->prefix)
        if (!add_level(h, t))
            return false;
    return true;
}

shared **trie_own_slot(heap *h, trie *t, uint64_t key)
{
    if (!grow_to(h, t, key))
        return NULL;
    shared **slot = &t->root;
    for (unsigned bits = t->bits; bits;) {
        if (!own(h, slot, bits, NULL))
            return NULL;
        bits -= TRIE_BITS;
        slot = &children(*slot)[key >> bits & (TRIE_WAYS - 1)];
    }
    return slot;
}

void *trie_own(heap *h, trie *t, const leaf_kind *kind, uint64_t key)
{
    shared **slot = trie_own_slot(h, t, key);
    return slot && own(h, slot, 0, kind) ? *slot : NULL;
}

static shared *first(shared *at, uint64_t prefix, unsigned bits, interval keys, uint64_t *key)
{
    interval wanted = interval_meet(keys, keys_under(prefix, bits));
    if (!at || interval_empty(wanted))
        return NULL;
    if (!bits) {
        *key = prefix;
        return at;
    }
    bits -= TRIE_BITS;
    for (uint64_t child = wanted.least >> bits; child <= wanted.most >> bits; child++) {
        shared *leaf = first(children(at)[child % TRIE_WAYS], child, bits, keys, key);
        if (leaf)
            return leaf;
    }
    return NULL;
}

const void *trie_first(const trie *t, interval keys, uint64_t *key)
{
    return first(t->root, t->prefix, t->bits, keys, key);
}

static bool list_differences(heap *h, shared *a, shared *b, uint64_t prefix, unsigned bits,
                             trie_keys *out)
{
    if (a == b)
        return true;
    if (!bits)
        return vector_push(h, out, prefix);
    for (unsigned way = 0; way < TRIE_WAYS; way++)
        if (!list_differences(h, a ? children(a)[way] : NULL, b ? children(b)[way] : NULL,
                              prefix * TRIE_WAYS + way, bits - TRIE_BITS, out))
            return false;
    return true;
}

bool trie_differences(heap *h, const trie *a, const trie *b, const leaf_kind *kind, trie_keys *out)
{
    trie left = trie_share(a), right = trie_share(b);
    bool ok = true;
    while (ok && (left.bits != right.bits || left.prefix != right.prefix))
        ok = add_level(h, left.bits <= right.bits ? &left : &right);
    out->count = 0;
    ok = ok && list_differences(h, left.root, right.root, left.prefix, left.bits, out);
    trie_release(h, &left, kind);
    trie_release(h, &right, kind);
    return ok;
}

static bool erase(heap *h, shared **slot, uint64_t prefix, unsigned bits, const leaf_kind *kind,
                  interval keys)
{
    interval under = keys_under(prefix, bits);
    if (!*slot || !intervals_overlap(keys, under))
        return true;
    bool keep = false;
    if (!interval_holds(keys, under)) {
        if (!own(h, slot, bits, kind))
            return false;
        for (unsigned way = 0; way < TRIE_WAYS; way++) {
            shared **child = &children(*slot)[way];
            if (!erase(h, child, prefix * TRIE_WAYS + way, bits - TRIE_BITS, kind, keys))
                return false;
            keep = keep || *child;
        }
    }
    if (!keep) {
        release(h, *slot, bits, kind);
        *slot = NULL;
    }
    return true;
}

bool trie_erase(heap *h, trie *t, const leaf_kind *kind, interval keys)
{
    return erase(h, &t->root, t->prefix, t->bits, kind, keys);
}

void trie_release(heap *h, trie *t, const leaf_kind *kind)
{
    if (t->root)
        release(h, t->root, t->bits, kind);
    *t = (trie){0};
}

static void mark(shared *at, unsigned bits, const leaf_kind *kind, term_pool *pool, uint32_t round)
{
    if (!at || !shared_visit(at, round))
        return;
    if (!bits)
        kind->mark(at, pool, round);
    for (unsigned way = 0; bits && way < TRIE_WAYS; way++)
        mark(children(at)[way], bits - TRIE_BITS, kind, pool, round);
}

void trie_mark(const trie *t, const leaf_kind *kind, term_pool *pool, uint32_t round)
{
    mark(t->root, t->bits, kind, pool, round);
}
