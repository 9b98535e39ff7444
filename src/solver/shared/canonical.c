#include "solver/shared/canonical.h"

#include <stdlib.h>

#include "expr/stored_code.h"
#include "support/hash.h"

enum { MOST_TERMS = 1 << 20, FINISHED = 1 << TERM_ID_BITS };

/* Hashes that no numbering affects: of what is below a term, and of where it is used. */
typedef struct colour {
    uint64_t shape, uses;
} colour;

static colour *colour_of(const canonical *c, term t)
{
    return &c->colours[column_get(&c->cone_places, t)];
}

static bool commutes(const term_node *node)
{
    static const bool table[OP_COUNT] = {[OP_AND] = true, [OP_OR] = true,  [OP_XOR] = true,
                                         [OP_ADD] = true, [OP_MUL] = true, [OP_EQ] = true};
    return table[node->op];
}

term canonical_operand(const canonical *c, const term_node *node, unsigned index)
{
    const term *operands = node->operands;
    bool swaps =
        commutes(node) && colour_of(c, operands[0])->shape > colour_of(c, operands[1])->shape;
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
                          : node->op == OP_EXTRACT  ? node->value
                                                    : 0;
        uint64_t shape = hash_join(hash_join(stored_code_of(node->op), node->width), detail);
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
                hash_join(user, commutes(node) ? 0 : index);
    }
}

typedef struct {
    uint64_t rank;
    uint32_t place;
} ranked;

static int by_rank(const void *first, const void *second)
{
    const ranked *a = first, *b = second;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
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
        vector_push(h, &c->conjuncts, conjuncts->items[list[i].place]);
    heap_free(h, list);
}

static void place_once(heap *h, numbers *list, column *places, uint32_t item)
{
    if (!column_get(places, item) && vector_push(h, list, item))
        column_set(h, places, item, (uint32_t)list->count);
}

static void place_terms(canonical *c, problem *p, literal root)
{
    heap *h = p->pool->heap;
    numbers *stack = &p->cone.stack;
    stack->count = 0;
    vector_push(h, stack, literal_atom(root));
    while (stack->count && !h->exhausted) {
        uint32_t entry = vector_pop(stack);
        term t = entry & ~(uint32_t)FINISHED;
        const term_node *node = term_at(p->pool, t);
        if (entry & FINISHED) {
            place_once(h, &c->terms, &c->term_places, t);
            if (node->op == OP_VARIABLE)
                place_once(h, &c->variables, &c->variable_places, node->variable);
        } else if (!column_get(&c->term_places, t)) {
            vector_push(h, stack, t | FINISHED);
            for (unsigned index = node->arity; index-- > 0;)
                vector_push(h, stack, canonical_operand(c, node, index));
        }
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
        column_set(h, &c->cone_places, p->cone.order.items[i], i);
    if (!c->colours || h->exhausted)
        return false;
    find_shapes(c, p);
    find_uses(c, p);
    find_shapes(c, p);
    sort_conjuncts(c, p);
    place_terms(c, p, p->goal);
    for (size_t i = 0; i < c->conjuncts.count; i++)
        place_terms(c, p, c->conjuncts.items[i]);
    return !h->exhausted;
}

void canonical_free(heap *h, canonical *c)
{
    vector_free(h, &c->conjuncts);
    vector_free(h, &c->terms);
    vector_free(h, &c->variables);
    column_free(h, &c->term_places);
    column_free(h, &c->variable_places);
    column_free(h, &c->cone_places);
    heap_free(h, c->colours);
    *c = (canonical){0};
}
