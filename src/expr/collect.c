/* Frees the terms that nobody holds, by marking and sweeping. So that it can stop at any point, a
 * sweep first makes all of them impossible to find, and only then frees any. */
#include "expr/memo.h"
#include "expr/sweeps.h"
#include "expr/table_reads.h"

/* A small pool stays in the processor's caches. It may grow if what is freed is only built again,
 * which a sample of the hashes shows, and if that is much of the work. */
enum { FEWEST_TO_SWEEP = 14000, MOST_DOUBLINGS = 3, SAMPLED_ONE_IN = 256, FEW_CALLS_A_TERM = 8 };

void term_make_permanent(term_pool *pool, term t) { pool->nodes[t].marks |= MARK_PERMANENT; }

bool term_pool_wants_sweep(const term_pool *pool, bool reluctant)
{
    const term_store *store = pool->store;
    unsigned doublings = reluctant ? MOST_DOUBLINGS : store->doublings;
    return store->live >= (uint32_t)FEWEST_TO_SWEEP << doublings && store->live >= store->sweep_at;
}

static void reach(term_pool *pool, term t, term *pending)
{
    if (!t || pool->nodes[t].marks & MARK_REACHED)
        return;
    pool->nodes[t].marks |= MARK_REACHED;
    pool->store->scratch[t].link = *pending;
    *pending = t;
}

void term_begin_marking(term_pool *pool)
{
    term_store *store = pool->store;
    for (term t = TERM_FALSE; store->has_stale_marks && t < pool->limit; t++) {
        if (!store_may_go_on(pool, t))
            return;
        pool->nodes[t].marks &= MARK_PERMANENT;
    }
    store->has_stale_marks = false;
}

void term_mark(term_pool *pool, term t)
{
    term_store *store = pool->store;
    term pending = TERM_NONE;
    if (term_at(pool, t)->op != OP_NONE)
        reach(pool, t, &pending);
    for (uint32_t count = 0; pending && !store->has_stale_marks; count++) {
        const term_node *node = term_at(pool, pending);
        pending = store->scratch[pending].link;
        for (unsigned i = 0; i < node->arity; i++)
            reach(pool, node->operands[i], &pending);
        store->has_stale_marks = !store_may_go_on(pool, count);
    }
}

void term_abandon_marking(term_pool *pool) { pool->store->has_stale_marks = true; }

/* As in memo_prune(), it may stop at any empty slot. */
static bool prune_table(term_pool *pool)
{
    term_store *store = pool->store;
    uint32_t start = 0, gaps = 0;
    while (store->table[start])
        start++;
    for (uint32_t i = 1; i < store->table_size; i++) {
        table_slot *slot = &store->table[(start + i) & (store->table_size - 1)];
        term t = term_in(*slot);
        if (!t && !store_may_go_on(pool, gaps++))
            return false;
        *slot = 0;
        if (t && pool->nodes[t].marks)
            store_enter(pool, store->table, store->table_size, t);
    }
    return true;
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
    pool->nodes[t].value = store->unused;
    store->unused = t;
    store->live--;
}

static bool mark_permanent(term_pool *pool)
{
    for (term t = TERM_FALSE; t < pool->limit; t++) {
        if (pool->store->has_stale_marks || !store_may_go_on(pool, t))
            return false;
        if (pool->nodes[t].marks == MARK_PERMANENT)
            term_mark(pool, t);
    }
    return !pool->store->has_stale_marks;
}

/* Returns 1 for a sampled term that an earlier sweep freed too, -3 for a new one, else 0. */
static int vote_for_room(term_store *store, uint64_t hash)
{
    if (hash % SAMPLED_ONE_IN)
        return 0;
    uint32_t *seen = &store->freed_sample[hash / SAMPLED_ONE_IN % COUNT_OF(store->freed_sample)];
    bool again = *seen == hash >> 32;
    *seen = (uint32_t)(hash >> 32);
    return again ? 1 : -3;
}

static bool free_unmarked(term_pool *pool)
{
    term_store *store = pool->store;
    uint32_t live = store->live;
    long votes = 0;
    for (term t = pool->limit - 1; t >= TERM_FALSE; t--) {
        term_node *node = &pool->nodes[t];
        if (!store_may_go_on(pool, t))
            return false;
        if (node->marks) {
            node->marks &= MARK_PERMANENT;
        } else if (node->op != OP_NONE) {
            votes += vote_for_room(store, node->hash);
            free_node(pool, t);
        }
    }
    bool was_soon = store->calls < (uint64_t)FEW_CALLS_A_TERM * (live - store->live);
    store->doublings += votes > 0 && was_soon && store->doublings < MOST_DOUBLINGS;
    store->calls = 0;
    return true;
}

uint64_t term_pool_sweeps(const term_pool *pool) { return pool->store->sweeps; }

bool term_sweep(term_pool *pool)
{
    term_store *store = pool->store;
    store->sweeps++;
    map_free(pool->heap, &store->expansions);
    table_reads_forget(pool);
    bool whole =
        mark_permanent(pool) && memo_prune(pool) && prune_table(pool) && free_unmarked(pool);
    store->has_stale_marks = !whole;
    /* A sweep visits every id, so it waits until a good share of them has been used again. */
    if (whole)
        store->sweep_at = 2 * store->live + (pool->limit - store->live) / 2;
    return whole;
}
