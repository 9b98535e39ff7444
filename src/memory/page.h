/* The bytes of an object that are known at constant offsets, laid out so that an interpreter can
 * use them in place. */
#ifndef MEMORY_PAGE_H
#define MEMORY_PAGE_H

#include "memory/pointer.h"

/* Bits of a cell's state. With none set, the byte is not here: ask memory_read(). */
enum {
    CELL_CONSTANT = 1, /* the value is in `bytes` */
    CELL_SYMBOLIC = 2, /* the value is in `values` */
    CELL_TAGGED = 4    /* with either of those: the tag is in `tags` */
};

typedef struct {
    uint32_t references, round;
    term *values, *tags; /* PAGE_BYTES each; NULL until a cell needs them */
    uint8_t states[PAGE_BYTES];
    uint8_t bytes[PAGE_BYTES];
} page;

/* The page that holds `offset`, with as much of a constant backing filled in as no write at a
 * symbolic offset may have changed. Both return NULL when memory runs out.
 *
 * A page from memory_page() may be shared, and is only read. One from memory_own_page() may have
 * its cells overwritten in place. Both are valid until the memory is next shared or released, or
 * changed by a function of access.h other than memory_read(), or their object is freed; but a page
 * that was only read is also outdated once memory_own_page() is called for it. */
const page *memory_page(memory *m, const memory_host *host, object_id object, uint64_t offset);
page *memory_own_page(memory *m, const memory_host *host, object_id object, uint64_t offset);

/* Allocate `values` or `tags` if need be. They return false when memory runs out. */
bool page_need_values(heap *h, page *p);
bool page_need_tags(heap *h, page *p);

/* Load and store a little-endian value that lies within one page. What is stored this way comes
 * back as the same term. Loading fails if a cell is absent, and storing when memory runs out. */
bool page_load(term_pool *pool, const page *p, unsigned cell, unsigned bytes, tagged *out);
bool page_store(term_pool *pool, page *p, unsigned cell, tagged value);

#endif
