/* Picks a value out of bytes at constant offsets, by a tree on the bits of a symbolic offset. */
#ifndef MEMORY_SELECT_H
#define MEMORY_SELECT_H

#include "memory/cells.h"
#include "memory/split_offset.h"

/* One of the values that a read may have. */
typedef struct {
    term condition;
    tagged value; /* unused if the condition is TERM_FALSE */
} arm;

/* The arm's condition is that the cells are present, given that `at` is in its range. Returns false
 * if some offset has only part of its bytes present; never for a single byte. */
bool select_cells(term_pool *pool, const trie *cells, interval valid, const split_offset *at,
                  unsigned bytes, arm *out);

/* The unwritten bytes of an object with any backing but BACKING_ON_DEMAND. */
term select_backing(const memory_host *host, const object_info *info, const split_offset *at,
                    unsigned bytes);

#endif
