#include "solver/base/interner.h"

#include <string.h>

#include "support/hash.h"

/* Leaves `*key` at the sequence's entry, or at the free key where it belongs. */
static bool locate(const interner *in, const uint32_t *words, size_t count, uint64_t *key,
                   uint32_t *number)
{
    uint64_t hash = count;
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ hash >> 29 ^ words[i]) * GOLDEN_RATIO;
    const uint64_t *found = NULL;
    for (*key = hash; (found = map_find(&in->by_hash, *key)); ++*key) {
        *number = (uint32_t)*found;
        if (interned_length(in, *number) == count &&
            (!count || memcmp(interned(in, *number), words, count * sizeof *words) == 0))
            return true;
    }
    return false;
}

bool interner_find(const interner *in, const uint32_t *words, size_t count, uint32_t *number)
{
    uint64_t key = 0;
    return locate(in, words, count, &key, number);
}

uint32_t intern(heap *h, interner *in, const uint32_t *words, size_t count)
{
    uint64_t key = 0;
    uint32_t number = 0;
    if (locate(in, words, count, &key, &number))
        return number;
    size_t end = in->words.count + count;
    number = (uint32_t)in->ends.count;
    h->exhausted |= end >= UINT32_MAX;
    if (h->exhausted || !vector_reserve(h, &in->words, end + 1) ||
        !vector_reserve(h, &in->ends, in->ends.count + 1) || !map_set(h, &in->by_hash, key, number))
        return 0;
    if (count)
        memcpy(in->words.items + in->words.count, words, count * sizeof *words);
    in->words.count = end;
    in->ends.items[in->ends.count++] = (uint32_t)end;
    return number;
}

void interner_free(heap *h, interner *in)
{
    vector_free(h, &in->words);
    vector_free(h, &in->ends);
    map_free(h, &in->by_hash);
}
