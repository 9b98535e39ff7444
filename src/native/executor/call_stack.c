#include "native/executor/call_stack.h"

typedef struct {
    chain link;
    frame frame;
} shared_frame;

size_t frame_holding(const call_stack *s, uint64_t address)
{
    size_t low = 0, high = s->frames.count - 1;
    while (low < high) {
        size_t middle = (low + high + 1) / 2;
        if (s->frames.items[middle].cfa > address)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

chain *call_stack_share(heap *h, call_stack *s)
{
    chain *current = s->shared;
    while (current && current->count > s->unchanged)
        current = current->earlier;
    chain_share(current);
    chain_release(h, s->shared);
    s->shared = current;
    for (; s->unchanged < s->frames.count && !h->exhausted; s->unchanged++) {
        shared_frame item = {.frame = s->frames.items[s->unchanged]};
        chain_push(h, &s->shared, &item, sizeof item);
    }
    return chain_share(s->shared);
}

bool call_stack_restore(heap *h, call_stack *s, chain *shared)
{
    call_stack_empty(h, s);
    if (!vector_reserve(h, &s->frames, shared->count))
        return false;
    s->shared = chain_share(shared);
    s->frames.count = s->unchanged = shared->count;
    for (const chain *link = shared; link; link = link->earlier)
        s->frames.items[link->count - 1] = ((const shared_frame *)link)->frame;
    return true;
}

static bool same_frame(const frame *a, const frame *b)
{
    return a->cfa == b->cfa && a->return_address == b->return_address &&
           a->identity == b->identity && a->left_from == b->left_from && a->entered == b->entered &&
           a->sanitized == b->sanitized && a->realigned_base == b->realigned_base &&
           a->newest_block == b->newest_block && a->escaped == b->escaped &&
           a->replaced == b->replaced;
}

bool same_shared_frames(const chain *a, const chain *b)
{
    if (chain_count(a) != chain_count(b))
        return false;
    for (; a != b; a = a->earlier, b = b->earlier)
        if (!same_frame(&((const shared_frame *)a)->frame, &((const shared_frame *)b)->frame))
            return false;
    return true;
}

void call_stack_empty(heap *h, call_stack *s)
{
    chain_release(h, s->shared);
    s->shared = NULL;
    s->frames.count = s->unchanged = 0;
}
