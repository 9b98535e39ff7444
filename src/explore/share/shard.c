#include "explore/share/shard.h"

#include <assert.h>

#include "expr/stored.h"
#include "path/subspace.h"

bool subspace_list_add(heap *h, subspace_list *list, chain *subspace)
{
    if (!vector_push(h, list, subspace))
        return false;
    chain_share(subspace);
    return true;
}

void subspace_list_free(heap *h, subspace_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        chain_release(h, list->items[i]);
    vector_free(h, list);
}

enum { RECORD_END = 0, RECORD_FORK = 64, RECORD_SUBSPACE = 65 };

_Static_assert(SLOTS_PER_INPUT == 8192 && FIRST_SIZE_SLOT == 8184 &&
                   MOST_PORTABLE_INPUTS >= 1 << 18 && TERM_MAX_BITS >= 512 &&
                   (int)STORED_CODE_LIMIT <= RECORD_FORK,
               "stored shards depend on these");

typedef struct {
    encoder *out;
    term_pool *pool;
    term_list terms;
    map forks, subspaces; /* the numbers of what has been written, from 1 */
    VECTOR(const fork_record *) unwritten;
} shard_writer;

static uint64_t number_in(const map *written, uint64_t key)
{
    const uint64_t *number = map_find(written, key);
    return number ? *number : 0;
}

static term last_operand_first(const void *user, const term_node *node, unsigned index)
{
    (void)user;
    return node->operands[node->arity - 1 - index];
}

static void put_new_terms(shard_writer *w, term root)
{
    size_t written = w->terms.terms.count;
    term_list_add(&w->terms, w->pool, root, last_operand_first, NULL);
    for (; written < w->terms.terms.count; written++) {
        term t = w->terms.terms.items[written];
        const term_node *node = term_at(w->pool, t);
        uint64_t operands[3] = {0};
        for (unsigned i = 0; i < node->arity; i++)
            operands[i] = term_list_number(&w->terms, node->operands[i]);
        assert(op_stored_code(node->op));
        put_term(w->out, w->pool, t, operands, node->value);
    }
}

static void put_subspace(shard_writer *w, const chain *subspace)
{
    heap *h = w->out->heap;
    for (const chain *at = subspace; at && !number_in(&w->forks, (uintptr_t)at); at = at->earlier)
        (void)vector_push(h, &w->unwritten, (const fork_record *)at);
    while (w->unwritten.count && !h->exhausted) {
        const fork_record *record = vector_pop(&w->unwritten);
        put_new_terms(w, record->portable);
        put_number(w->out, RECORD_FORK);
        put_number(w->out, number_in(&w->forks, (uintptr_t)record->link.earlier));
        put_number(w->out, term_list_number(&w->terms, record->portable));
        put_number(w->out, record->last_input);
        map_set(h, &w->forks, (uintptr_t)record, w->forks.count + 1);
    }
    put_number(w->out, RECORD_SUBSPACE);
    put_number(w->out, number_in(&w->forks, (uintptr_t)subspace));
    map_set(h, &w->subspaces, (uintptr_t)subspace, 1);
}

void put_subspaces(encoder *e, term_pool *pool, chain *const *subspaces, size_t count)
{
    shard_writer w = {.out = e, .pool = pool};
    for (size_t i = 0; i < count && !e->heap->exhausted; i++)
        if (!number_in(&w.subspaces, (uintptr_t)subspaces[i]))
            put_subspace(&w, subspaces[i]);
    put_number(e, RECORD_END);
    term_list_free(e->heap, &w.terms);
    map_free(e->heap, &w.forks);
    map_free(e->heap, &w.subspaces);
    vector_free(e->heap, &w.unwritten);
}

typedef struct {
    decoder *in;
    term_pool *pool;
    term_vector terms;
    subspace_list forks;
} shard_reader;

static chain *take_fork_number(shard_reader *r)
{
    uint64_t number = take_below(r->in, r->forks.count + 1);
    return number ? r->forks.items[number - 1] : NULL;
}

static void take_fork(shard_reader *r)
{
    heap *h = r->pool->heap;
    chain *subspace = chain_share(take_fork_number(r));
    fork_record record = {.portable = take_term_number(r->in, r->pool, &r->terms, 1),
                          .exact = true};
    record.last_input = (uint32_t)take_below(r->in, MOST_PORTABLE_INPUTS);
    r->in->failed |= !chain_push(h, &subspace, &record, sizeof record) ||
                     !subspace_list_add(h, &r->forks, subspace);
    chain_release(h, subspace);
}

void take_subspaces(decoder *d, term_pool *pool, subspace_list *out)
{
    shard_reader r = {.in = d, .pool = pool};
    for (uint64_t code; (code = take_number(d)) != RECORD_END;) {
        if (code == RECORD_FORK)
            take_fork(&r);
        else if (code == RECORD_SUBSPACE)
            d->failed |= !subspace_list_add(pool->heap, out, take_fork_number(&r));
        else
            take_term(d, pool, &r.terms, code, (uint64_t)MOST_PORTABLE_INPUTS * SLOTS_PER_INPUT);
    }
    vector_free(pool->heap, &r.terms);
    subspace_list_free(pool->heap, &r.forks);
}
