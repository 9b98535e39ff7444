/* A hash table from 64-bit keys to 64-bit values. A zeroed one is empty. */
#ifndef SUPPORT_MAP_H
#define SUPPORT_MAP_H

#include <stdint.h>

#include "support/heap.h"

typedef struct {
    uint64_t key, value;
    uint32_t epoch; /* the slot is in use if this is the map's */
} map_slot;

typedef struct {
    map_slot *slots;
    size_t count, capacity;
    uint32_t epoch;
} map;

/* Both give the value's address, valid until the next insertion. map_find() gives NULL for a
 * missing key; map_insert() adds it with the value 0, and gives NULL when memory runs out. */
uint64_t *map_find(const map *m, uint64_t key);
uint64_t *map_insert(heap *h, map *m, uint64_t key);

/* Returns false when memory runs out. */
bool map_set(heap *h, map *m, uint64_t key, uint64_t value);

/* Takes constant time, and keeps the storage. */
void map_clear(map *m);
void map_free(heap *h, map *m);

#endif
