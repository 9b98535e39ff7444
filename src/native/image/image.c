/* An image's life, and the storage of what it hands out. */
#include "native/image/image.h"

#include <string.h>

#include "native/image/module.h"

image *image_new(heap *h)
{
    image *im = heap_zeroed(h, 1, sizeof *im);
    if (im)
        im->heap = h;
    return im;
}

void image_free(image *im)
{
    if (!im)
        return;
    heap *h = im->heap;
    pages_free(im);
    modules_free(im);
    vector_free(h, &im->mappings.list);
    vector_free(h, &im->mappings.text);
    vector_free(h, &im->mappings.queried);
    map_free(h, &im->substrings);
    map_free(h, &im->demangled);
    while (im->kept.count)
        heap_free(h, vector_pop(&im->kept));
    vector_free(h, &im->kept);
    heap_free(h, im);
}

bool image_refresh(image *im)
{
    im->probe.questions_left = 0;
    pages_forget(im);
    mappings_forget(im);
    if (im->modules.listed)
        modules_update(im);
    bool changed = im->modules.changed;
    im->modules.changed = false;
    return changed;
}

static void *allocate_kept(image *im, size_t size)
{
    void *block = heap_alloc(im->heap, size);
    if (block && vector_push(im->heap, &im->kept, block))
        return block;
    heap_free(im->heap, block);
    return NULL;
}

void *image_keep(image *im, const void *bytes, size_t size)
{
    void *copy = allocate_kept(im, size);
    return copy && size ? memcpy(copy, bytes, size) : copy;
}

const char *image_substring(image *im, const char *start, size_t length)
{
    if (!start[length])
        return start;
    uint64_t *known = map_insert(im->heap, &im->substrings, (uintptr_t)start);
    if (known && !*known) {
        char *copy = image_keep(im, start, length + 1);
        if (copy)
            copy[length] = '\0';
        *known = (uintptr_t)copy;
    }
    return known ? (const char *)*known : NULL;
}
