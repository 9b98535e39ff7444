/* Sparse bytes at constant offsets: a trie of pages. */
#ifndef MEMORY_CELLS_H
#define MEMORY_CELLS_H

#include "memory/interval.h"
#include "memory/page.h"
#include "memory/pointer.h"
#include "memory/trie.h"

extern const leaf_kind page_leaves;

static inline const page *cells_page(const trie *cells, uint64_t offset)
{
    return trie_find(cells, offset / PAGE_BYTES);
}

/* The size of the page at `offset` in an object of this capacity. */
static inline unsigned page_size_at(uint64_t offset, uint64_t capacity)
{
    uint64_t start = offset - offset % PAGE_BYTES;
    unsigned cells = capacity > start ? (unsigned)lesser(capacity - start, PAGE_BYTES) : 1;
    return (cells + 7) / 8 * 8;
}

/* The page, made, copied or lengthened if need be, so that all its cells below `capacity` may be
 * changed; NULL when memory runs out. */
page *cells_own_page(heap *h, trie *cells, uint64_t offset, uint64_t capacity);

/* How many of `size` bytes at `offset` are in the first one's page. */
static inline unsigned page_portion(uint64_t offset, uint64_t size)
{
    return (unsigned)lesser(size, PAGE_BYTES - offset % PAGE_BYTES);
}

/* Whether both are absent, or have the same value and tag. Either may lie beyond its page's end. */
bool same_cell(term_pool *pool, const page *a, const page *b, unsigned cell);

/* Overwrite `count` cells of a page. Absent cells are copied as such. */
bool page_fill(term_pool *pool, page *p, unsigned cell, unsigned count, tagged byte);
bool page_copy(heap *h, page *to, unsigned to_cell, const page *from, unsigned from_cell,
               unsigned count);

/* Returns false if a cell is absent. */
bool cells_load(term_pool *pool, const trie *cells, uint64_t offset, unsigned bytes, tagged *out);
bool cells_store(term_pool *pool, trie *cells, uint64_t offset, uint64_t capacity, tagged value);

/* Finds the first cell that is present within `span`. */
bool cells_first(const trie *cells, interval span, uint64_t *offset);
bool cells_all_present(const trie *cells, uint64_t offset, uint64_t size);
bool cells_erase(heap *h, trie *cells, interval span);

#endif
