/* Frees the terms that nobody holds, by marking and sweeping. */
#include "expr/memo.h"

enum { MARK_REACHED = 1, MARK_PINNED = 2 };

/* Fewer are not worth the solver's caches, which every sweep costs. */
enum { FEWEST_TO_SWEEP = 100000 };

void term_pin(term_pool *pool, term t) { pool->nodes[t].marks |= MARK_PINNED; }

bool term_pool_wants_sweep(const term_pool *pool)
{
    return pool->store->live >= FEWEST_TO_SWEEP && pool->store->live >= pool->store->sweep_at;
}

static void reach(term_pool *pool, term t, term *pending)
{
    if (!t || pool->nodes[t].marks & MARK_REACHED)
        return;
    pool->nodes[t].marks |= MARK_REACHED;
    pool->store->scratch[t].link = *pending;
    *pending = t;
}

void term_mark(term_pool *pool, term t)
{
    term pending = TERM_NONE;
    if (term_at(pool, t)->op != OP_NONE)
        reach(pool, t, &pending);
    while (pending) {
        const term_node *node = term_at(pool, pending);
        pending = pool->store->scratch[pending].link;
        for (unsigned i = 0; i < node->arity; i++)
            reach(pool, node->operands[i], &pending);
    }
}

static void free_node(term_pool *pool, term t)
{
    term_store *store = pool->store;
    if (term_width(pool, t) > 64) {
        store_wide(pool, t)->words[0] = store->unused_wide;
        store->unused_wide = store->scratch[t].wide_index + 1;
    }
    pool->nodes[t] = pool->nodes[TERM_NONE];
    pool->nodes[t].marks = 0;
    store->scratch[t].link = store->unused;
    store->unused = t;
    store->live--;
}

void term_sweep(term_pool *pool)
{
    for (term t = TERM_FALSE; t < pool->limit; t++)
        if (pool->nodes[t].marks == MARK_PINNED)
            term_mark(pool, t);
    for (term t = pool->limit - 1; t >= TERM_FALSE; t--) {
        term_node *node = &pool->nodes[t];
        if (node->marks)
            node->marks &= MARK_PINNED;
        else if (node->op != OP_NONE)
            free_node(pool, t);
    }
    store_refill_table(pool);
    memo_prune(pool);
    /* A sweep visits every id, so it waits until a good share of them has been used again. */
    pool->store->sweep_at = 2 * pool->store->live + (pool->limit - pool->store->live) / 2;
}
