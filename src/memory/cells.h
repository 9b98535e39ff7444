/* Sparse bytes at constant offsets: a trie of pages. */
#ifndef MEMORY_CELLS_H
#define MEMORY_CELLS_H

#include "memory/interval.h"
#include "memory/page.h"
#include "memory/pointer.h"
#include "memory/trie.h"

/* After its cells, a page's `values` has a hint for each two: the value last stored from there.
 * Cutting a term into bytes may simplify them past recognition; the hint brings it back whole. */
enum { PAGE_HINTS = PAGE_BYTES / 2, PAGE_TERMS = PAGE_BYTES + PAGE_HINTS };

extern const leaf_kind page_leaves;

static inline const page *cells_page(const trie *cells, uint64_t offset)
{
    return trie_find(cells, offset / PAGE_BYTES);
}

static inline page *cells_own_page(heap *h, trie *cells, uint64_t offset)
{
    return trie_own(h, cells, &page_leaves, offset / PAGE_BYTES);
}

/* How many of `size` bytes at `offset` are in the first one's page. */
static inline unsigned page_portion(uint64_t offset, uint64_t size)
{
    return (unsigned)lesser(size, PAGE_BYTES - offset % PAGE_BYTES);
}

static inline bool same_cell(const page *a, const page *b, unsigned cell)
{
    uint8_t state = a->states[cell];
    if (state != b->states[cell] || (state & CELL_TAGGED && a->tags[cell] != b->tags[cell]))
        return false;
    if (state & CELL_SYMBOLIC)
        return a->values[cell] == b->values[cell];
    return !state || a->bytes[cell] == b->bytes[cell];
}

/* Overwrite `count` cells of a page. Absent cells are copied as such. */
bool page_fill(term_pool *pool, page *p, unsigned cell, unsigned count, tagged byte);
bool page_copy(heap *h, page *to, unsigned to_cell, const page *from, unsigned from_cell,
               unsigned count);

/* Returns false if a cell is absent. */
bool cells_load(term_pool *pool, const trie *cells, uint64_t offset, unsigned bytes, tagged *out);
bool cells_store(term_pool *pool, trie *cells, uint64_t offset, tagged value);

/* Finds the first cell that is present within `span`. */
bool cells_first(const trie *cells, interval span, uint64_t *offset);
bool cells_all_present(const trie *cells, uint64_t offset, uint64_t size);
bool cells_erase(heap *h, trie *cells, interval span);

#endif
