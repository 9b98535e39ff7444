/* The executor's address space: which object holds an address, and quick ways to its pages. */
#ifndef NATIVE_EXECUTOR_SPACE_H
#define NATIVE_EXECUTOR_SPACE_H

#include "native/executor/lifetimes.h"

#define STACK_OVERFLOW_MESSAGE "the 8-megabyte stack is used up"

/* Makes the path's objects for the host, the stack and the models, unless an earlier call did. */
void open_address_space(executor *ex);

/* The heap block or input whose room holds the address, and that room; or NO_OBJECT. */
object_id object_near(const executor *ex, uint64_t address, interval *room);

/* A stretch of addresses that are alike. */
typedef struct {
    object_id object; /* NO_OBJECT where nothing may be read */
    uint64_t base;    /* the object's address */
    interval addresses;
    bool writable;
} stretch;

stretch stretch_at(executor *ex, uint64_t address);

static inline bool near_null(uint64_t address) { return address + NULL_REACH < 2 * NULL_REACH; }

/* Whether a stack pointer there is no overflow, but points at memory that the code has prepared. */
bool is_other_stack(executor *ex, uint64_t address);

/* Whether the watch takes in an access to the stretch whose last byte is at `last`. */
bool is_watched(const executor *ex, stretch s, uint64_t last, bool writing);

/* Needed whenever the path's memory is shared, or changed other than through a page. */
void forget_pages(executor *ex);

/* The same where only one object has been shared or changed. */
void forget_pages_of(executor *ex, object_id id);

/* For an object that has been freed: its pages and its bounds. */
void forget_object(executor *ex, object_id id);

/* Needed whenever an object may have been freed or protected. */
void forget_bounds(executor *ex);

/* Both give NULL where the page cannot be used in place. */
page *find_readable_page(executor *ex, uint64_t address);
page *find_writable_page(executor *ex, uint64_t address);

static inline size_t tlb_index(uint64_t address)
{
    return address / PAGE_BYTES * GOLDEN_RATIO / (UINT64_MAX / TLB_ENTRIES + 1);
}

static inline uint64_t tlb_key(const executor *ex, uint64_t address)
{
    return address - address % PAGE_BYTES + ex->caches.tlb_epoch;
}

static inline bool was_read_lately(const executor *ex, uint64_t address)
{
    return ex->caches.readable[tlb_index(address)].key == tlb_key(ex, address);
}

static inline const page *readable_page(executor *ex, uint64_t address)
{
    return was_read_lately(ex, address) ? ex->caches.readable[tlb_index(address)].page
                                        : find_readable_page(ex, address);
}

static inline page *writable_page(executor *ex, uint64_t address)
{
    const tlb_entry *entry = &ex->caches.writable[tlb_index(address)];
    return entry->key == tlb_key(ex, address) ? entry->page : find_writable_page(ex, address);
}

const bounds_entry *find_bounds(executor *ex, term tag);

bounds_entry bounds_of_variable(executor *ex, term tag, const variable *v);

/* Whether the entry allows an access. */
static ALWAYS_INLINE bool fits_bounds(const executor *ex, const bounds_entry *b, uint64_t address,
                                      uint64_t bytes)
{
    return interval_has(b->bytes, address) && bytes - 1 <= b->bytes.most - address &&
           frame_is_live(ex, b->depth, b->frame) &&
           (!b->scoped || frame_is_in_scope(ex, b->depth, b->scope));
}

static inline const bounds_entry *bounds_of_tag(executor *ex, term tag)
{
    const bounds_entry *entry = &ex->caches.bounds[tag % BOUNDS_ENTRIES];
    return entry->key == ex->caches.bounds_epoch + tag ? entry : find_bounds(ex, tag);
}

/* The region of a heap block or an input that a tag names; or NO_REGION. */
region_id region_of_tag(const executor *ex, term tag);

static inline void note_stack_write(executor *ex, uint64_t address)
{
    if (address - STACK_BOTTOM < ex->state.stack_unused)
        ex->state.stack_unused = address - STACK_BOTTOM;
}

/* For an access to the stack that does not go through a page. */
void note_stack_layer(executor *ex, interval addresses);

/* Makes the stack below `address` unwritten again. */
void end_stack_below(executor *ex, uint64_t address);

#endif
