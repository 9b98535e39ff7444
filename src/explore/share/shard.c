#include "explore/share/shard.h"

#include <assert.h>

#include "expr/stored_code.h"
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
                   MOST_PORTABLE_INPUTS >= 1 << 18 && TERM_MAX_BITS >= 512,
               "stored shards depend on these");

typedef struct {
    encoder *out;
    term_pool *pool;
    map terms, forks, subspaces; /* the numbers of what has been written, from 1 */
    VECTOR(term) stack;
    VECTOR(const fork_record *) unwritten;
} shard_writer;

static uint64_t number_in(const map *written, uint64_t key)
{
    const uint64_t *number = map_find(written, key);
    return number ? *number : 0;
}

static void put_node(shard_writer *w, term t)
{
    const term_node *node = term_at(w->pool, t);
    assert(stored_code_of(node->op));
    put_number(w->out, stored_code_of(node->op));
    put_number(w->out, node->width);
    for (size_t i = 0; i < node->arity; i++)
        put_number(w->out, number_in(&w->terms, node->operands[i]));
    if (node->op == OP_VARIABLE || node->op == OP_EXTRACT)
        put_number(w->out, node->value);
    if (node->op == OP_CONST) {
        uint64_t words[TERM_MAX_WORDS];
        term_words(w->pool, t, words);
        for (unsigned i = 0; i * 64 < node->width; i++)
            put_number(w->out, words[i]);
    }
    map_set(w->out->heap, &w->terms, t, w->terms.count + 1);
}

static void put_term(shard_writer *w, term root)
{
    heap *h = w->out->heap;
    (void)vector_push(h, &w->stack, root);
    while (w->stack.count && !h->exhausted) {
        size_t before = w->stack.count;
        term t = vector_last(&w->stack);
        const term_node *node = term_at(w->pool, t);
        bool written = number_in(&w->terms, t);
        for (size_t i = 0; !written && i < node->arity; i++)
            if (!number_in(&w->terms, node->operands[i]))
                (void)vector_push(h, &w->stack, node->operands[i]);
        if (w->stack.count > before || h->exhausted)
            continue;
        w->stack.count--;
        if (!written)
            put_node(w, t);
    }
}

static void put_subspace(shard_writer *w, const chain *subspace)
{
    heap *h = w->out->heap;
    for (const chain *at = subspace; at && !number_in(&w->forks, (uintptr_t)at); at = at->earlier)
        (void)vector_push(h, &w->unwritten, (const fork_record *)at);
    while (w->unwritten.count && !h->exhausted) {
        const fork_record *record = vector_pop(&w->unwritten);
        put_term(w, record->portable);
        put_number(w->out, RECORD_FORK);
        put_number(w->out, number_in(&w->forks, (uintptr_t)record->link.earlier));
        put_number(w->out, number_in(&w->terms, record->portable));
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
    map_free(e->heap, &w.terms);
    map_free(e->heap, &w.forks);
    map_free(e->heap, &w.subspaces);
    vector_free(e->heap, &w.stack);
    vector_free(e->heap, &w.unwritten);
}

typedef struct {
    decoder *in;
    term_pool *pool;
    VECTOR(term) terms;
    subspace_list forks;
} shard_reader;

/* A `width` of 0 takes any. */
static term take_operand(shard_reader *r, unsigned width)
{
    uint64_t number = take_below(r->in, r->terms.count + 1);
    term t = number ? r->terms.items[number - 1] : TERM_NONE;
    r->in->failed |= !t || (width && term_width(r->pool, t) != width);
    return r->in->failed ? TERM_NONE : t;
}

static term take_constant(shard_reader *r, unsigned width)
{
    uint64_t words[TERM_MAX_WORDS] = {0};
    for (unsigned i = 0; i * 64 < width; i++)
        words[i] = take_number(r->in);
    return term_const_words(r->pool, width, words);
}

/* TERM_NONE if the operands do not fit the operation. */
static term take_node(shard_reader *r, term_op op, unsigned width)
{
    term_pool *pool = r->pool;
    if (op == OP_CONST)
        return take_constant(r, width);
    if (op == OP_VARIABLE) {
        uint64_t number = take_below(r->in, (uint64_t)MOST_PORTABLE_INPUTS * SLOTS_PER_INPUT);
        return term_variable(pool, (uint32_t)number, false);
    }
    term a = take_operand(r, op == OP_ITE ? 1 : 0);
    unsigned first = term_width(pool, a);
    if (!a || op == OP_NOT)
        return term_not(pool, a);
    if (op == OP_SEXT)
        return width >= first ? term_sext(pool, a, width) : TERM_NONE;
    if (op == OP_EXTRACT) {
        unsigned lowest = (unsigned)take_below(r->in, first);
        return width <= first - lowest ? term_extract(pool, a, lowest, width) : TERM_NONE;
    }
    if (op == OP_CONCAT)
        return width > first ? term_concat(pool, a, take_operand(r, width - first)) : TERM_NONE;
    term b = take_operand(r, op == OP_ITE ? width : first);
    return op == OP_ITE ? term_ite(pool, a, b, take_operand(r, width))
                        : term_binary(pool, op, a, b);
}

static void take_term(shard_reader *r, uint64_t code)
{
    unsigned width = (unsigned)take_below(r->in, TERM_MAX_BITS + 1);
    term_op op = op_of_stored_code(code);
    term t = width && op != OP_NONE ? take_node(r, op, width) : TERM_NONE;
    r->in->failed |=
        !t || term_width(r->pool, t) != width || !vector_push(r->pool->heap, &r->terms, t);
}

static chain *take_fork_number(shard_reader *r)
{
    uint64_t number = take_below(r->in, r->forks.count + 1);
    return number ? r->forks.items[number - 1] : NULL;
}

static void take_fork(shard_reader *r)
{
    heap *h = r->pool->heap;
    chain *subspace = chain_share(take_fork_number(r));
    fork_record record = {.portable = take_operand(r, 1), .exact = true};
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
            take_term(&r, code);
    }
    vector_free(pool->heap, &r.terms);
    subspace_list_free(pool->heap, &r.forks);
}
