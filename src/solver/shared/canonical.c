#include "solver/shared/canonical.h"

#include <stdlib.h>

#include "support/hash.h"

enum { MOST_TERMS = 1 << 20 };

/* Hashes that no numbering affects: of what is below a term, and of where it is used. */
typedef struct colour {
    uint64_t shape, uses;
} colour;

static colour *colour_of(const canonical *c, term t)
{
    return &c->colours[column_get(&c->cone_indices, t)];
}

term canonical_operand(const canonical *c, const term_node *node, unsigned index)
{
    const term *operands = node->operands;
    bool swaps = op_commutes(node->op) &&
                 colour_of(c, operands[0])->shape > colour_of(c, operands[1])->shape;
    return operands[swaps ? 1 - index : index];
}

/* Not the node's own hash, which may change from release to release. */
static uint64_t constant_hash(const term_pool *pool, term t)
{
    uint64_t words[TERM_MAX_WORDS], hash = 0;
    term_words(pool, t, words);
    for (unsigned i = 0; i * 64 < term_width(pool, t); i++)
        hash = hash_join(hash, words[i]);
    return hash;
}

/* Variables differ only by their uses, so they all look alike until those are known. */
static void find_shapes(canonical *c, const problem *p)
{
    for (size_t i = 0; i < p->cone.order.count; i++) {
        term t = p->cone.order.items[i];
        const term_node *node = term_at(p->pool, t);
        uint64_t detail = node->op == OP_CONST      ? constant_hash(p->pool, t)
                          : node->op == OP_VARIABLE ? c->colours[i].uses
                                                    : node->value;
        uint64_t shape = hash_join(hash_join(op_stored_code(node->op), node->width), detail);
        for (unsigned index = 0; index < node->arity; index++)
            shape = hash_join(shape, colour_of(c, canonical_operand(c, node, index))->shape);
        c->colours[i].shape = shape;
    }
}

static void find_uses(canonical *c, const problem *p)
{
    const numbers *conjuncts = &p->slice.conjuncts;
    for (size_t i = 0; i <= conjuncts->count; i++) {
        bool is_goal = i == conjuncts->count;
        literal root = is_goal ? p->goal : conjuncts->items[i];
        colour_of(c, literal_atom(root))->uses += hash_join(is_goal, literal_wants(root));
    }
    for (size_t i = p->cone.order.count; i-- > 0;) {
        const term_node *node = term_at(p->pool, p->cone.order.items[i]);
        uint64_t user = hash_join(c->colours[i].uses, c->colours[i].shape);
        for (unsigned index = 0; index < node->arity; index++)
            colour_of(c, node->operands[index])->uses +=
                hash_join(user, op_commutes(node->op) ? 0 : index);
    }
}

typedef struct {
    uint64_t rank;
    uint32_t index;
} ranked;

static int by_rank(const void *first, const void *second)
{
    const ranked *a = first, *b = second;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static void sort_conjuncts(canonical *c, const problem *p)
{
    heap *h = p->pool->heap;
    const numbers *conjuncts = &p->slice.conjuncts;
    ranked *list = heap_zeroed(h, conjuncts->count + 1, sizeof *list);
    if (!list)
        return;
    for (uint32_t i = 0; i < conjuncts->count; i++) {
        literal l = conjuncts->items[i];
        list[i] = (ranked){hash_join(colour_of(c, literal_atom(l))->shape, literal_wants(l)), i};
    }
    qsort(list, conjuncts->count, sizeof *list, by_rank);
    for (size_t i = 0; i < conjuncts->count; i++)
        vector_push(h, &c->conjuncts, conjuncts->items[list[i].index]);
    heap_free(h, list);
}

static term operand_in_order(const void *user, const term_node *node, unsigned index)
{
    return canonical_operand(user, node, index);
}

static void list_variables(canonical *c, const term_pool *pool)
{
    for (size_t i = 0; i < c->listed.terms.count; i++) {
        const term_node *node = term_at(pool, c->listed.terms.items[i]);
        if (node->op == OP_VARIABLE && !column_get(&c->variable_numbers, node->variable) &&
            vector_push(pool->heap, &c->variables, node->variable))
            column_set(pool->heap, &c->variable_numbers, node->variable,
                       (uint32_t)c->variables.count);
    }
}

bool canonical_arrange(canonical *c, problem *p)
{
    heap *h = p->pool->heap;
    const slice *part = problem_slice(p);
    if (!part || !problem_cone(p, &part->conjuncts, MOST_TERMS))
        return false;
    c->colours = heap_zeroed(h, p->cone.order.count, sizeof *c->colours);
    for (uint32_t i = 0; i < p->cone.order.count; i++)
        column_set(h, &c->cone_indices, p->cone.order.items[i], i);
    if (!c->colours || h->exhausted)
        return false;
    find_shapes(c, p);
    find_uses(c, p);
    find_shapes(c, p);
    sort_conjuncts(c, p);
    term_list_add(&c->listed, p->pool, literal_atom(p->goal), operand_in_order, c);
    for (size_t i = 0; i < c->conjuncts.count; i++)
        term_list_add(&c->listed, p->pool, literal_atom(c->conjuncts.items[i]), operand_in_order,
                      c);
    list_variables(c, p->pool);
    return !h->exhausted;
}

void canonical_free(heap *h, canonical *c)
{
    vector_free(h, &c->conjuncts);
    term_list_free(h, &c->listed);
    vector_free(h, &c->variables);
    column_free(h, &c->variable_numbers);
    column_free(h, &c->cone_indices);
    heap_free(h, c->colours);
    *c = (canonical){0};
}
