#include "support/map.h"

#include <string.h>

#include "support/hash.h"

enum { FIRST_CAPACITY = 16 };

/* The slot that holds `key`, or the free one where it belongs. */
static map_slot *probe(const map *m, uint64_t key)
{
    size_t mask = m->capacity - 1;
    for (size_t at = (size_t)hash_word(key) & mask;; at = (at + 1) & mask) {
        map_slot *slot = &m->slots[at];
        if (slot->epoch != m->epoch || slot->key == key)
            return slot;
    }
}

static bool grow(heap *h, map *m)
{
    map grown = {.count = m->count, .capacity = m->capacity ? m->capacity * 2 : FIRST_CAPACITY};
    grown.epoch = 1;
    grown.slots = heap_zeroed(h, grown.capacity, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < m->capacity; i++) {
        const map_slot *old = &m->slots[i];
        if (old->epoch == m->epoch)
            *probe(&grown, old->key) = (map_slot){old->key, old->value, grown.epoch};
    }
    heap_free(h, m->slots);
    *m = grown;
    return true;
}

uint64_t *map_find(const map *m, uint64_t key)
{
    if (!m->count)
        return NULL;
    map_slot *slot = probe(m, key);
    return slot->epoch == m->epoch ? &slot->value : NULL;
}

uint64_t *map_insert(heap *h, map *m, uint64_t key)
{
    if (m->count >= m->capacity / 2 && !grow(h, m))
        return NULL;
    map_slot *slot = probe(m, key);
    if (slot->epoch != m->epoch) {
        *slot = (map_slot){key, 0, m->epoch};
        m->count++;
    }
    return &slot->value;
}

bool map_set(heap *h, map *m, uint64_t key, uint64_t value)
{
    uint64_t *slot = map_insert(h, m, key);
    if (slot)
        *slot = value;
    return slot != NULL;
}

void map_clear(map *m)
{
    if (!m->count)
        return;
    m->count = 0;
    if (++m->epoch == 0) {
        memset(m->slots, 0, m->capacity * sizeof *m->slots);
        m->epoch = 1;
    }
}

void map_free(heap *h, map *m)
{
    heap_free(h, m->slots);
    *m = (map){0};
}
