/* Finds, a run at a time, the bytes that no input can move: those of cells, of constant backings,
 * and of fills and copies whose offset and length are constant. */
#ifndef MEMORY_GATHER_H
#define MEMORY_GATHER_H

#include "memory/object.h"

/* A page that is not on the heap. */
typedef union {
    page page;
    uint8_t room[sizeof(page) + PAGE_BYTES * (2 + sizeof(term))];
} scratch_page;

/* Starts `out` with `count` bytes of an object, at most PAGE_BYTES. Those that an input can move
 * are absent. */
void gather_cells(const memory *m, const memory_host *host, object_id id, uint64_t offset,
                  unsigned count, scratch_page *out);

/* The same for what the object starts with, into cells that are absent and zero. */
void gather_backing(const memory_host *host, const object_info *info, uint64_t offset,
                    unsigned count, page *out, unsigned cell);

#endif
