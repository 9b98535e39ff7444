#include "path/trail.h"

typedef struct {
    chain link;
    uint64_t key, answer;
} step;

void trail_record(heap *h, chain **steps, uint64_t key, uint64_t answer)
{
    chain_push(h, steps, &(step){.key = key, .answer = answer}, sizeof(step));
}

void trail_rewind(heap *h, trail *t)
{
    t->followed = 0;
    chain_list(h, t->steps, &t->in_order);
}

bool trail_follow(trail *t, uint64_t key, uint64_t *answer)
{
    const step *next = t->in_order.items[t->followed];
    if (next->key != key)
        return false;
    t->followed++;
    *answer = next->answer;
    return true;
}

void trail_clear(heap *h, trail *t)
{
    chain_release(h, t->steps);
    vector_free(h, &t->in_order);
    *t = (trail){0};
}
