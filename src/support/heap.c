#include "support/heap.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Precedes each block, and keeps the alignment that malloc() gives. */
typedef struct {
    _Alignas(max_align_t) size_t size;
} header;

static void *admit(heap *h, header *block, size_t size)
{
    if (!block) {
        h->exhausted = true;
        return NULL;
    }
    block->size = size + sizeof *block;
    h->used += block->size;
    return block + 1;
}

static bool too_large(size_t size) { return size > PTRDIFF_MAX - sizeof(header); }

/* A pointer to an empty block would lie past its end, and a leak checker would take it for lost. */
static size_t with_header(size_t size) { return sizeof(header) + (size ? size : 1); }

void *heap_alloc(heap *h, size_t size)
{
    return admit(h, too_large(size) ? NULL : malloc(with_header(size)), size);
}

void *heap_zeroed(heap *h, size_t count, size_t size)
{
    if ((size && count > SIZE_MAX / size) || too_large(count * size))
        return admit(h, NULL, 0);
    return admit(h, calloc(1, with_header(count * size)), count * size);
}

void *heap_resize(heap *h, void *block, size_t size)
{
    if (!block)
        return heap_alloc(h, size);
    header *old = (header *)block - 1;
    size_t old_size = old->size;
    header *moved = too_large(size) ? NULL : realloc(old, with_header(size));
    if (moved)
        h->used -= old_size;
    return admit(h, moved, size);
}

void *heap_copy(heap *h, const void *bytes, size_t size)
{
    void *copy = heap_alloc(h, size);
    if (copy && size)
        memcpy(copy, bytes, size);
    return copy;
}

char *heap_string(heap *h, const char *text) { return heap_copy(h, text, strlen(text) + 1); }

void heap_free(heap *h, void *block)
{
    if (!block)
        return;
    header *start = (header *)block - 1;
    h->used -= start->size;
    free(start);
}

void *heap_alloc_sized(heap *h, size_t size)
{
    void *block = malloc(size);
    h->exhausted |= !block;
    h->used += block ? size : 0;
    return block;
}

void heap_free_sized(heap *h, void *block, size_t size)
{
    h->used -= block ? size : 0;
    free(block);
}

bool heap_has_room(heap *h, size_t size)
{
    /* Otherwise a compiler may drop the block, and take the allocation for a success. */
    void *volatile probe = heap_alloc(h, size);
    /* Once glibc is given back a mapped block, it maps none that is smaller. Large arrays would
     * then be copied as they grow, and leave their old pages resident. */
    void *rest = probe ? heap_resize(h, probe, 0) : NULL;
    heap_free(h, rest ? rest : probe);
    return rest != NULL;
}
