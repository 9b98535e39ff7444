#include "expr/lookup.h"

#include <assert.h>

#include "expr/facts.h"
#include "expr/rules.h"

typedef VECTOR(term) term_stack;

term term_log_write(term_pool *pool, term log, term position, term value)
{
    position = term_expand(pool, position);
    if (!log || !position || !value)
        return TERM_NONE;
    return store_operation(
        pool,
        &(shape){
            .op = OP_LOG, .width = term_width(pool, value), .a = log, .b = position, .c = value});
}

term term_lookup(term_pool *pool, term log, term position, term otherwise)
{
    position = term_expand(pool, position);
    if (!log || !position || !otherwise)
        return TERM_NONE;
    if (log == TERM_FALSE)
        return otherwise;
    assert(term_width(pool, log) == term_width(pool, otherwise));
    term t = store_operation(pool, &(shape){.op = OP_LOOKUP,
                                            .width = term_width(pool, log),
                                            .a = log,
                                            .b = position,
                                            .c = otherwise});
    /* Which bits depend on unwritten memory is told from a term's structure. */
    return term_at(pool, t)->uninitialized || !pool->rewrite ? term_expand(pool, t) : t;
}

/* TERM_NONE if it is not known yet. */
static term expansion_of(const term_pool *pool, term t)
{
    if (!term_at(pool, t)->deferred)
        return t;
    const uint64_t *known = map_find(&pool->store->expansions, t);
    return known ? (term)*known : TERM_NONE;
}

/* If the write adds something to what its position held, as `count[i] += n` does, gives that. Its
 * own lookup then need not be expanded: where the positions are equal, that is the value so far. So
 * one counter is a sum over the writes, and does not bring in all the others. */
static term increment_of(const term_pool *pool, const term_node *write, term otherwise)
{
    const term_node *value = operand_of(pool, write, 2);
    for (unsigned side = 0; value->op == OP_ADD && side < 2; side++) {
        const term_node *read = operand_of(pool, value, side);
        if (read->op == OP_LOOKUP && read->operands[0] == write->operands[0] &&
            read->operands[1] == write->operands[1] && read->operands[2] == otherwise)
            return value->operands[!side];
    }
    return TERM_NONE;
}

static void require(term_pool *pool, term t, term_stack *pending)
{
    if (!expansion_of(pool, t))
        (void)vector_push(pool->heap, pending, t);
}

static void require_parts(term_pool *pool, const term_node *node, term_stack *pending)
{
    if (node->op != OP_LOOKUP) {
        for (unsigned i = 0; i < node->arity; i++)
            require(pool, node->operands[i], pending);
        return;
    }
    require(pool, node->operands[2], pending);
    for (const term_node *write = operand_of(pool, node, 0); write->op == OP_LOG;
         write = operand_of(pool, write, 0)) {
        term increment = increment_of(pool, write, node->operands[2]);
        require(pool, increment ? increment : write->operands[2], pending);
    }
}

static term choose_among_writes(term_pool *pool, const term_node *lookup)
{
    term_stack writes = {0};
    bool listed = true;
    for (term log = lookup->operands[0]; listed && log != TERM_FALSE;
         log = term_at(pool, log)->operands[0])
        listed = vector_push(pool->heap, &writes, log);
    term value = listed ? expansion_of(pool, lookup->operands[2]) : TERM_NONE;
    while (value && writes.count) {
        term_node write = *term_at(pool, vector_pop(&writes));
        term increment = increment_of(pool, &write, lookup->operands[2]);
        term here = term_eq(pool, lookup->operands[1], write.operands[1]);
        if (increment) {
            term nothing = term_const(pool, lookup->width, 0);
            value =
                term_add(pool, value, term_ite(pool, here, expansion_of(pool, increment), nothing));
        } else {
            value = term_ite(pool, here, expansion_of(pool, write.operands[2]), value);
        }
    }
    vector_free(pool->heap, &writes);
    return value;
}

static term rebuild_expanded(term_pool *pool, const term_node *node)
{
    if (node->op == OP_LOOKUP)
        return choose_among_writes(pool, node);
    term operands[3] = {TERM_NONE};
    for (unsigned i = 0; i < node->arity; i++)
        operands[i] = expansion_of(pool, node->operands[i]);
    return term_rebuild(pool, node, operands);
}

term term_expand_deferred(term_pool *pool, term t)
{
    heap *h = pool->heap;
    term_stack pending = {0};
    require(pool, t, &pending);
    while (pending.count && !h->exhausted) {
        size_t count = pending.count;
        term current = vector_last(&pending);
        term_node node = *term_at(pool, current);
        bool is_known = expansion_of(pool, current);
        if (!is_known)
            require_parts(pool, &node, &pending);
        if (pending.count > count || h->exhausted)
            continue;
        term expansion = is_known ? TERM_NONE : rebuild_expanded(pool, &node);
        if (expansion)
            map_set(h, &pool->store->expansions, current, expansion);
        pending.count--;
    }
    vector_free(h, &pending);
    return expansion_of(pool, t);
}

/* What the low bits of an extension are, if it extends just that many; or TERM_NONE. */
static term unextended(const term_pool *pool, term t, unsigned width)
{
    const term_node *node = term_at(pool, t);
    while (node->width > width && (node->op == OP_CONCAT || node->op == OP_SEXT)) {
        t = node->operands[node->op == OP_CONCAT];
        node = term_at(pool, t);
    }
    return node->width == width ? t : TERM_NONE;
}

/* Code computes in wider registers than it stores from. Narrowing that again keeps the form that
 * increment_of() looks for. Gives TERM_NONE, with no term made, if it does not apply. */
static term narrowed(term_pool *pool, term t, unsigned width)
{
    while (term_at(pool, t)->op == OP_CONCAT &&
           operand_of(pool, term_at(pool, t), 1)->width >= width)
        t = term_at(pool, t)->operands[1];
    term_node sum = *term_at(pool, t);
    if (sum.width == width || sum.op != OP_ADD)
        return unextended(pool, t, width);
    for (unsigned side = 0; side < 2; side++) {
        term read = unextended(pool, sum.operands[side], width), other = sum.operands[!side];
        if (read && !term_at(pool, other)->deferred)
            return term_add(pool, read, term_extract(pool, other, 0, width));
    }
    return TERM_NONE;
}

term build_deferred(term_pool *pool, const shape *s)
{
    term_node node = {.op = (uint8_t)s->op,
                      .width = (uint16_t)s->width,
                      .operands = {s->a, s->b, s->c},
                      .value = s->lowest_bit};
    if (s->width > 1 && !(s->x->uninitialized || s->y->uninitialized || s->z->uninitialized)) {
        bool narrows = s->op == OP_EXTRACT && s->lowest_bit == 0;
        term narrow = narrows ? narrowed(pool, s->a, s->width) : TERM_NONE;
        return narrow || pool->heap->exhausted ? narrow : store_operation(pool, s);
    }
    term_facts facts = facts_derive(pool, &node, &s->x->facts, &s->y->facts, &s->z->facts);
    if (facts.range.least == facts.range.most)
        return term_const(pool, s->width, facts.range.least);
    term operands[3] = {TERM_NONE};
    for (unsigned i = 0; i < 3; i++)
        operands[i] = term_expand(pool, node.operands[i]);
    return term_rebuild(pool, &node, operands);
}
