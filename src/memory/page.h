/* The bytes of an object that are known at constant offsets, laid out so that an interpreter can
 * use them in place. */
#ifndef MEMORY_PAGE_H
#define MEMORY_PAGE_H

#include "memory/pointer.h"

/* Bits of a cell's state. With none set, the byte is not here: ask memory_read(). A cell has one
 * term at most, whose meaning follows from its state:
 *
 *     CELL_CONSTANT                 none; the value is in `bytes`
 *     CELL_CONSTANT | CELL_TAGGED   its tag
 *     CELL_SYMBOLIC                 its value
 *     with CELL_PART as well        a wider value, of which it is the byte that `bytes` gives
 *     with CELL_TAGGED as well      a tuple of either kind of value and its tag
 *
 * So a word is stored and loaded without being cut into bytes, which would make a term of each, and
 * may simplify them past recognition. */
enum { CELL_CONSTANT = 1, CELL_SYMBOLIC = 2, CELL_TAGGED = 4, CELL_PART = 8 };

/* An object's last page ends soon after its capacity does: see page_size(). */
typedef struct {
    uint32_t references, round;
    union {
        term *terms, *values, *tags; /* NULL until a cell needs one */
    };
    uint8_t *bytes; /* they follow the states */
    uint8_t states[];
} page;

/* A multiple of 8, up to PAGE_BYTES. */
static inline unsigned page_size(const page *p) { return (unsigned)(p->bytes - p->states); }

/* For a cell that may lie beyond the object's capacity. */
static inline uint8_t page_state(const page *p, unsigned cell)
{
    return cell < page_size(p) ? p->states[cell] : 0;
}

/* The page that holds `offset`, with as much of a constant backing filled in as no write at a
 * symbolic offset may have changed. Both return NULL when memory runs out.
 *
 * A page from memory_page() may be shared, and is only read. One from memory_own_page() may have
 * its cells overwritten in place. Both are valid until the memory is next shared or released, or
 * changed by a function of access.h other than memory_read(), or their object is freed; but a page
 * that was only read is also outdated once memory_own_page() is called for it. */
const page *memory_page(memory *m, const memory_host *host, object_id object, uint64_t offset);
page *memory_own_page(memory *m, const memory_host *host, object_id object, uint64_t offset);

/* Allocates `terms` if need be. Returns false when memory runs out. */
bool page_need_terms(heap *h, page *p);

/* The 8-bit value of a cell that is present. */
term page_value(term_pool *pool, const page *p, unsigned cell);

/* Load and store a little-endian value that lies within one page. What is stored this way comes
 * back as the same term. Loading fails if a cell is absent, and storing when memory runs out. */
bool page_load(term_pool *pool, const page *p, unsigned cell, unsigned bytes, tagged *out);
bool page_store(term_pool *pool, page *p, unsigned cell, tagged value);

#endif
