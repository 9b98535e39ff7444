/* An object's contents: cells at constant offsets, over layers that each record one operation whose
 * offset is symbolic or whose length is great. A cell that is present is current. For an absent one
 * the layers decide, newest first, and below them all the object's backing. */
#ifndef MEMORY_LAYER_H
#define MEMORY_LAYER_H

#include "memory/cells.h"
#include "memory/split_offset.h"

typedef struct layer layer;

typedef struct {
    trie cells;
    interval valid; /* cells outside it count as absent */
    layer *below;
} contents;

typedef enum { LAYER_WRITE, LAYER_FILL, LAYER_COPY, LAYER_FORGET } layer_kind;

struct layer {
    shared shared;
    layer_kind kind;
    term guard, size;
    split_offset at;
    interval span;       /* holds every byte that it may change */
    bool opaque;         /* it surely replaces all of its span */
    uint8_t branching;   /* how many copies by a symbolic distance a read may pass, up to 255 */
    tagged value;        /* what is written, or the byte that fills */
    uint32_t generation; /* of the unwritten bytes that LAYER_FORGET brings */
    contents before;     /* its cells are valid within the span */
    /* For LAYER_WRITE: see pile.h. */
    uint32_t pile_height;
    term log;
    const layer *pile_bottom;
    /* For LAYER_COPY. */
    object_id source_object;
    split_offset from;
    contents source;
    layer *next_pending; /* lets a release or a marking go without recursion or allocation */
};

static inline const layer *layer_first_over(const layer *l, interval span)
{
    while (l && !intervals_overlap(l->span, span))
        l = l->before.below;
    return l;
}

contents contents_share(const contents *c);
void contents_release(heap *h, contents *c);
void contents_mark(const contents *c, term_pool *pool, uint32_t round);

/* Adds a copy of `operation`, which shares its source, and takes its span out of the cells. */
bool contents_push(heap *h, contents *c, const layer *operation);

/* Removes the newest layer, once cells hide all of it. */
void contents_pop(heap *h, contents *c);

#endif
