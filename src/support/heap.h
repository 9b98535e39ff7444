/* A context's allocator. It counts bytes for "max-memory" and remembers a failure, so that deep
 * code may simply give up: the public call that is running reports the error. */
#ifndef SUPPORT_HEAP_H
#define SUPPORT_HEAP_H

#include <stdbool.h>
#include <stddef.h>

typedef struct heap {
    size_t used;
    bool exhausted; /* no result computed since this was set may be trusted */
    bool (*allows)(struct heap *self, size_t bytes); /* see below; may be NULL */
} heap;

/* For work that can be cut short or put off: whether the run may go on, with this many more bytes.
 * Zero asks only about time and interruption. */
static inline bool heap_allows(heap *h, size_t bytes) { return !h->allows || h->allows(h, bytes); }

/* Each returns NULL, and sets `exhausted`, on failure; heap_resize() then keeps the old block. */
void *heap_alloc(heap *h, size_t size);
void *heap_zeroed(heap *h, size_t count, size_t size);
void *heap_resize(heap *h, void *block, size_t size);
void *heap_copy(heap *h, const void *bytes, size_t size);
char *heap_string(heap *h, const char *text);

void heap_free(heap *h, void *block);

/* For small blocks that come in great numbers. They take 16 bytes less, as their owner keeps their
 * size. They go to no other function here. */
void *heap_alloc_sized(heap *h, size_t size);
void heap_free_sized(heap *h, void *block, size_t size);

/* Whether so much could be allocated now. If not, that counts as a failure. */
bool heap_has_room(heap *h, size_t size);

#endif
