#include "memory/layer.h"

static layer *layer_share(layer *l)
{
    if (l)
        l->shared.references++;
    return l;
}

contents contents_share(const contents *c)
{
    return (contents){trie_share(&c->cells), c->valid, layer_share(c->below)};
}

static void release_top(heap *h, contents *c, layer **pending)
{
    trie_release(h, &c->cells, &page_leaves);
    if (c->below && !--c->below->shared.references) {
        c->below->next_pending = *pending;
        *pending = c->below;
    }
    c->below = NULL;
}

void contents_release(heap *h, contents *c)
{
    layer *pending = NULL;
    release_top(h, c, &pending);
    while (pending) {
        layer *l = pending;
        pending = l->next_pending;
        release_top(h, &l->before, &pending);
        release_top(h, &l->source, &pending);
        heap_free(h, l);
    }
}

static void mark_top(const contents *c, term_pool *pool, uint32_t round, layer **pending)
{
    trie_mark(&c->cells, &page_leaves, pool, round);
    if (c->below && shared_visit(&c->below->shared, round)) {
        c->below->next_pending = *pending;
        *pending = c->below;
    }
}

void contents_mark(const contents *c, term_pool *pool, uint32_t round)
{
    layer *pending = NULL;
    mark_top(c, pool, round, &pending);
    while (pending) {
        const layer *l = pending;
        pending = l->next_pending;
        const term held[] = {l->guard,     l->size,      l->at.base, l->value.value,
                             l->value.tag, l->from.base, l->log};
        for (size_t i = 0; i < COUNT_OF(held); i++)
            if (held[i])
                term_mark(pool, held[i]);
        mark_top(&l->before, pool, round, &pending);
        mark_top(&l->source, pool, round, &pending);
    }
}

void contents_pop(heap *h, contents *c)
{
    contents popped = {.below = c->below};
    c->below = layer_share(c->below->before.below);
    contents_release(h, &popped);
}

static uint8_t count_branching(const layer *l)
{
    unsigned before = l->before.below ? l->before.below->branching : 0;
    unsigned source = l->source.below ? l->source.below->branching : 0;
    if (l->kind == LAYER_COPY && l->at.base != l->from.base)
        source++;
    return (uint8_t)lesser(greater(before, source), UINT8_MAX);
}

bool contents_push(heap *h, contents *c, const layer *operation)
{
    layer *l = heap_copy(h, operation, sizeof *l);
    if (!l)
        return false;
    l->shared = SHARED_NEW;
    l->source = contents_share(&operation->source);
    while (l->opaque && c->below && interval_holds(l->span, c->below->span))
        contents_pop(h, c);
    l->before = (contents){.valid = l->span, .below = c->below};
    l->branching = count_branching(l);
    c->below = l;

    uint64_t present;
    if (!cells_first(&c->cells, l->span, &present))
        return true;
    if (!l->opaque)
        l->before.cells = trie_share(&c->cells);
    return cells_erase(h, &c->cells, l->span);
}
