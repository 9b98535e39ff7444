/* Holds the nodes, and finds the one that a structure already has. */
#include <assert.h>
#include <string.h>

#include "expr/facts.h"
#include "expr/float_operation.h"
#include "expr/store.h"
#include "expr/table_reads.h"
#include "support/hash.h"

enum {
    FIRST_CAPACITY = 128,
    /* A pool this large grows ahead of need, by more nodes than a rewrite is likely to make. */
    LARGE_CAPACITY = 1 << 14,
    SPARE_NODES = 1 << 11,
    /* In a table beyond the processor's caches, a longer search costs little more than a short. */
    HUGE_TABLE = 1 << 18
};

static uint32_t table_mask(const term_store *store) { return store->table_size - 1; }

static void adopt_table(term_store *store, table_slot *table, uint32_t size)
{
    store->table = table;
    store->table_size = size;
    store->grow_table_at = size < HUGE_TABLE ? size / 2 : size - size / 4;
}

/* A fuller table is only slower. So a run that is short of time or memory puts this off. */
static bool grow_table(term_pool *pool)
{
    term_store *store = pool->store;
    uint32_t old_size = store->table_size, size = old_size ? 2 * old_size : 2 * FIRST_CAPACITY;
    bool may_wait = old_size >= LARGE_CAPACITY && store->live < old_size - old_size / 8;
    store->grow_table_at += may_wait ? old_size / 64 : 0;
    if (may_wait && !heap_allows(pool->heap, size * sizeof(table_slot)))
        return true;
    table_slot *table = heap_zeroed(pool->heap, size, sizeof *table);
    if (!table)
        return false;
    for (uint32_t i = 0; i < old_size; i++) {
        if (may_wait && !store_may_go_on(pool, i)) {
            heap_free(pool->heap, table);
            return true;
        }
        if (store->table[i])
            store_enter(pool, table, size, term_in(store->table[i]));
    }
    heap_free(pool->heap, store->table);
    adopt_table(store, table, size);
    return true;
}

void store_release_outgrown(term_pool *pool)
{
    term_store *store = pool->store;
    while (store->outgrown_count)
        heap_free(pool->heap, store->outgrown[--store->outgrown_count]);
}

static bool grow(term_pool *pool)
{
    term_store *store = pool->store;
    size_t capacity = store->capacity ? 2 * (size_t)store->capacity : FIRST_CAPACITY;
    if (capacity > (size_t)1 << TERM_ID_BITS) {
        pool->heap->exhausted = true;
        return false;
    }
    term_scratch *scratch = heap_resize(pool->heap, store->scratch, capacity * sizeof *scratch);
    if (!scratch)
        return false;
    store->scratch = scratch;
    term_node *nodes =
        heap_resize(pool->heap, store->depth ? NULL : pool->nodes, capacity * sizeof *nodes);
    if (!nodes)
        return false;
    if (store->depth) {
        memcpy(nodes, pool->nodes, pool->limit * sizeof *nodes);
        store->outgrown[store->outgrown_count++] = pool->nodes;
    }
    pool->nodes = nodes;
    store->capacity = (uint32_t)capacity;
    return true;
}

/* Growing here spares the copy, and the moment with two arrays, that growing in a rewrite costs. */
void store_make_room(term_pool *pool)
{
    term_store *store = pool->store;
    store_release_outgrown(pool);
    if (store->capacity >= LARGE_CAPACITY && store->capacity - store->live < SPARE_NODES)
        store->failed |= !grow(pool);
}

size_t term_pool_untouched_bytes(const term_pool *pool)
{
    return (pool->store->capacity - pool->limit) * (sizeof(term_node) + sizeof(term_scratch));
}

static void refill_table(term_pool *pool)
{
    term_store *store = pool->store;
    memset(store->table, 0, store->table_size * sizeof *store->table);
    for (term t = TERM_FALSE; t < pool->limit; t++)
        if (pool->nodes[t].op != OP_NONE)
            store_enter(pool, store->table, store->table_size, t);
}

static void *shrunk(heap *h, void *block, size_t size)
{
    void *smaller = heap_resize(h, block, size);
    return smaller ? smaller : block;
}

void term_pool_shrink(term_pool *pool)
{
    term_store *store = pool->store;
    while (pool->nodes[pool->limit - 1].op == OP_NONE)
        pool->limit--;
    store->stamped = store->stamped < pool->limit ? store->stamped : pool->limit;
    bool has_wides = false;
    store->unused = TERM_NONE;
    for (term t = pool->limit - 1; t >= TERM_FALSE; t--) {
        has_wides |= term_width(pool, t) > 64;
        if (pool->nodes[t].op == OP_NONE) {
            pool->nodes[t].value = store->unused;
            store->unused = t;
        }
    }
    if (!has_wides) {
        vector_free(pool->heap, &store->wides);
        store->unused_wide = 0;
    }
    while (store->capacity > FIRST_CAPACITY && store->capacity / 2 >= pool->limit)
        store->capacity /= 2;
    size_t capacity = store->capacity;
    pool->nodes = shrunk(pool->heap, pool->nodes, capacity * sizeof *pool->nodes);
    store->scratch = shrunk(pool->heap, store->scratch, capacity * sizeof *store->scratch);
    if (2 * capacity < store->table_size) {
        adopt_table(store, shrunk(pool->heap, store->table, 2 * capacity * sizeof *store->table),
                    2 * store->capacity);
        refill_table(pool);
    }
    heap_free(pool->heap, store->memo);
    store->memo = NULL;
    store->memo_count = store->memo_capacity = 0;
    store->sweep_at = 2 * store->live;
}

static bool claim_wide(term_pool *pool, uint32_t *index)
{
    term_store *store = pool->store;
    if (store->unused_wide) {
        *index = store->unused_wide - 1;
        store->unused_wide = (uint32_t)store->wides.items[*index].words[0];
        return true;
    }
    *index = (uint32_t)store->wides.count;
    return vector_push(pool->heap, &store->wides, wide_from(0));
}

static term add_node(term_pool *pool, const term_node *node)
{
    term_store *store = pool->store;
    uint32_t wide_index = 0;
    if ((!store->unused && pool->limit == store->capacity && !grow(pool)) ||
        (store->live >= store->grow_table_at && !grow_table(pool)) ||
        (node->width > 64 && !claim_wide(pool, &wide_index))) {
        store->failed = true;
        return TERM_NONE;
    }
    term t = store->unused;
    if (t)
        store->unused = (term)pool->nodes[t].value;
    else
        t = pool->limit++;
    store->live++;
    store->memo_nodes++;
    pool->nodes[t] = *node;
    if (t < store->stamped)
        store->scratch[t].stamp = 0;
    if (node->width > 64)
        store->scratch[t].wide_index = wide_index;
    store_enter(pool, store->table, store->table_size, t);
    return t;
}

/* Yields the next term that may have this hash, or TERM_NONE. `*position` starts as the hash. */
static inline term next_candidate(const term_store *store, uint64_t hash, uint32_t *position)
{
    for (;;) {
        table_slot slot = store->table[(*position)++ & table_mask(store)];
        if (!slot || slot == slot_of(term_in(slot), hash))
            return term_in(slot);
    }
}

static term find_node(const term_pool *pool, const term_node *wanted)
{
    uint32_t position = (uint32_t)wanted->hash;
    for (term t; (t = next_candidate(pool->store, wanted->hash, &position));) {
        const term_node *node = term_at(pool, t);
        if (node->op == wanted->op && node->width == wanted->width &&
            node->value == wanted->value && node->plain == wanted->plain &&
            node->uninitialized == wanted->uninitialized &&
            memcmp(node->operands, wanted->operands, sizeof node->operands) == 0)
            return t;
    }
    return TERM_NONE;
}

static inline uint64_t leaf_hash(term_op op, unsigned width, uint64_t value)
{
    return hash_word(value + ((uint64_t)width << 8 | op) * GOLDEN_RATIO);
}

static term add_constant(term_pool *pool, unsigned width, uint64_t value, uint64_t hash)
{
    return add_node(pool, &(term_node){.op = OP_CONST,
                                       .width = (uint16_t)width,
                                       .variable = VARIABLES_NONE,
                                       .value = value,
                                       .hash = hash,
                                       .facts = facts_of_constant(width, value)});
}

static term wide_constant(term_pool *pool, unsigned width, const wide *value)
{
    uint64_t hash = leaf_hash(OP_CONST, width, value->words[0]);
    for (unsigned i = 1; 64 * i < width; i++)
        hash = hash_join(hash, value->words[i]);
    uint32_t position = (uint32_t)hash;
    term t;
    while ((t = next_candidate(pool->store, hash, &position)))
        if (term_is_const(pool, t) && term_width(pool, t) == width &&
            memcmp(store_wide(pool, t), value, sizeof *value) == 0)
            return t;
    t = add_constant(pool, width, value->words[0], hash);
    if (t)
        *store_wide(pool, t) = *value;
    return t;
}

term term_const(term_pool *pool, unsigned width, uint64_t value)
{
    /* Callers take widths from operands, and that of TERM_NONE is zero. */
    if (width == 0)
        return TERM_NONE;
    assert(width <= TERM_MAX_BITS);
    if (width > 64)
        return wide_constant(pool, width, &(wide){{value}});
    value &= low_mask(width);
    uint64_t hash = leaf_hash(OP_CONST, width, value);
    uint32_t position = (uint32_t)hash;
    for (term t; (t = next_candidate(pool->store, hash, &position));) {
        const term_node *node = term_at(pool, t);
        if (node->value == value && node->op == OP_CONST && node->width == width)
            return t;
    }
    return add_constant(pool, width, value, hash);
}

term term_const_words(term_pool *pool, unsigned width, const uint64_t *words)
{
    if (width <= 64)
        return term_const(pool, width, words[0]);
    wide value = {{0}};
    memcpy(value.words, words, (width + 63) / 64 * sizeof *words);
    value = wide_truncate(value, width);
    return wide_constant(pool, width, &value);
}

void term_words(const term_pool *pool, term t, uint64_t words[TERM_MAX_WORDS])
{
    wide value = term_is_const(pool, t) ? constant_wide(pool, t) : wide_from(0);
    memcpy(words, value.words, sizeof value.words);
}

term term_variable(term_pool *pool, uint32_t number, bool uninitialized)
{
    term_node node = {.op = OP_VARIABLE,
                      .width = 8,
                      .variable = number,
                      .uninitialized = uninitialized,
                      .value = number,
                      .hash = leaf_hash(OP_VARIABLE, 8 + uninitialized, number),
                      .facts = facts_unknown(8)};
    term t = find_node(pool, &node);
    return t ? t : add_node(pool, &node);
}

static uint32_t sole_variable(uint32_t a, uint32_t b)
{
    if (a == VARIABLES_NONE || a == b)
        return b;
    return b == VARIABLES_NONE ? a : VARIABLES_MANY;
}

static term_node node_for(const term_pool *pool, const shape *s)
{
    term_node node = {.op = (uint8_t)s->op,
                      .width = (uint16_t)s->width,
                      .operands = {s->a, s->b, s->c},
                      .variable = VARIABLES_NONE,
                      .plain = !pool->rewrite && op_form(s->op) != FORM_INTERNAL,
                      .deferred = s->op == OP_LOOKUP,
                      .value = s->lowest_bit,
                      .hash = leaf_hash(s->op, s->width, s->lowest_bit)};
    for (; node.arity < 3 && node.operands[node.arity]; node.arity++) {
        const term_node *operand = term_at(pool, node.operands[node.arity]);
        node.hash = hash_join(node.hash, operand->hash);
        node.variable = sole_variable(node.variable, operand->variable);
        node.uninitialized |= operand->uninitialized;
        node.deferred |= operand->deferred;
        node.floats |= operand->floats;
    }
    if (s->op == OP_FLOAT)
        node.floats |= HAS_FLOAT | (float_is_function(float_unpack(node.value)) ? HAS_FUNCTION : 0);
    return node;
}

/* A log has the facts of all its values, and a lookup those and the value for no write. */
static term_facts facts_of_writes(const term_pool *pool, const term_node *node)
{
    const term_node *log = term_at(pool, node->operands[0]);
    const term_facts *last = &term_at(pool, node->operands[2])->facts;
    return log->op == OP_LOG ? facts_of_either(&log->facts, last) : *last;
}

term store_operation(term_pool *pool, const shape *s)
{
    term_node node = node_for(pool, s);
    assert(!node.deferred || node.width != 1);
    term t = find_node(pool, &node);
    if (t)
        return t;
    if (node.plain || s->op == OP_TUPLE) {
        node.facts = facts_unknown(s->width);
    } else if (s->op == OP_LOG) {
        node.facts = facts_of_writes(pool, &node);
    } else {
        node.facts = s->op == OP_LOOKUP
                         ? facts_of_writes(pool, &node)
                         : facts_derive(pool, &node, &s->x->facts, &s->y->facts, &s->z->facts);
        if (node.facts.range.least == node.facts.range.most)
            return term_const(pool, s->width, node.facts.range.least);
    }
    return add_node(pool, &node);
}

term term_tuple(term_pool *pool, term first, term second, term third)
{
    if (!first || !second || !third)
        return TERM_NONE;
    return store_operation(pool, &(shape){.op = OP_TUPLE, .a = first, .b = second, .c = third});
}

bool term_pool_init(term_pool *pool, heap *h)
{
    *pool = (term_pool){.heap = h, .rewrite = true, .store = heap_zeroed(h, 1, sizeof(term_store))};
    if (!pool->store || !grow(pool) || !grow_table(pool)) {
        term_pool_free(pool);
        return false;
    }
    pool->store->last_stamp = STAMP_OF_ZEROS;
    pool->nodes[TERM_NONE] = (term_node){.variable = VARIABLES_NONE, .facts = facts_unknown(64)};
    pool->store->scratch[TERM_NONE] = (term_scratch){0};
    pool->limit = pool->store->stamped = TERM_FALSE;
    term_make_permanent(pool, term_const(pool, 1, 0));
    term_make_permanent(pool, term_const(pool, 1, 1));
    return true;
}

void term_pool_free(term_pool *pool)
{
    term_store *store = pool->store;
    if (store) {
        heap_free(pool->heap, pool->nodes);
        heap_free(pool->heap, store->scratch);
        heap_free(pool->heap, store->table);
        heap_free(pool->heap, store->memo);
        vector_free(pool->heap, &store->wides);
        map_free(pool->heap, &store->expansions);
        table_reads_forget(pool);
        heap_free(pool->heap, store);
    }
    *pool = (term_pool){.heap = pool->heap};
}
