/* Bounds a term under the path's constraints, from the top few levels of its operands. */
#include <string.h>

#include "expr/operation.h"
#include "solver/known/knowledge.h"

enum { MOST_DEPTH = 48, MOST_TERMS = 256 };

static bounds truth_value(bool value) { return bounds_from_facts(facts_of_constant(1, value), 1); }

static void meet_facts(bounds *b, term_facts facts, unsigned width)
{
    bounds other = {facts, {0, low_mask(width)}};
    bounds_meet(b, &other, width);
}

/* With what its byte's domain says, if it is a variable. */
static bounds shallow_bounds(const knowledge *k, term t)
{
    const term_node *node = term_at(k->view->pool, t);
    bounds b = knowledge_stated(k, t);
    if (node->op == OP_VARIABLE)
        meet_facts(&b, domain_facts(&k->domains, node->variable), node->width);
    return b;
}

/* A term is no larger than the most that any term above it can be, and likewise below. */
static void apply_order(knowledge *k, term t, bounds *b, order_kind kind)
{
    unsigned width = term_width(k->view->pool, t);
    bool is_signed = kind == ORDER_SIGNED;
    interval range = bounds_range(b, is_signed);
    for (order_direction direction = ORDER_UP; direction <= ORDER_DOWN; direction++) {
        order_walk(&k->order, t, direction, kind);
        for (size_t i = 1; i < k->order.reached.count; i++) {
            uint32_t reached = k->order.reached.items[i], gap = reached & 1;
            bounds other = shallow_bounds(k, reached >> 1);
            interval limit = bounds_range(&other, is_signed);
            if (direction == ORDER_UP && limit.most - gap < range.most)
                range.most = limit.most - gap;
            if (direction == ORDER_DOWN && limit.least + gap > range.least)
                range.least = limit.least + gap;
        }
    }
    bounds ordered = bounds_from_range(range, is_signed, width);
    bounds_meet(b, &ordered, width);
}

/* Returns whether order settles the comparison, and if so how. */
static bool compare_by_order(order *o, const term_node *node, bool *holds)
{
    term a = node->operands[0], b = node->operands[1];
    if (node->op != OP_EQ) {
        order_kind kind = node->op == OP_ULT ? ORDER_UNSIGNED : ORDER_SIGNED;
        *holds = order_between(o, b, a, kind) == ORDER_UNKNOWN;
        return !*holds || order_between(o, a, b, kind) == ORDER_BELOW;
    }
    for (order_kind kind = ORDER_UNSIGNED; kind <= ORDER_SIGNED; kind *= 2) {
        order_relation up = order_between(o, a, b, kind), down = order_between(o, b, a, kind);
        *holds = up == ORDER_AT_MOST && down == ORDER_AT_MOST;
        if (*holds || up == ORDER_BELOW || down == ORDER_BELOW)
            return true;
    }
    return false;
}

static bounds deduce(knowledge *k, term t, unsigned depth);

/* A node's own facts were derived from its operands', and most of a table's tree gains nothing. */
static bool has_news(const term_pool *pool, const term_node *node, const bounds in[3])
{
    for (unsigned i = 0; i < node->arity; i++)
        if (memcmp(&in[i].facts, &term_at(pool, node->operands[i])->facts, sizeof in[i].facts) != 0)
            return true;
    return false;
}

/* A read of a table is a tree of these. Below a few open bits, its range is that of many entries
 * whatever the other bits are, so the walk soon ends there. */
enum { LEVELS_OF_A_TABLE_BIT = MOST_DEPTH / 4 };

static bool chooses_by_a_bit(const term_pool *pool, const term_node *node)
{
    return node->op == OP_ITE && term_at(pool, node->operands[0])->op == OP_EXTRACT;
}

static void apply_operands(knowledge *k, const term_node *node, bounds *b, unsigned depth)
{
    bounds in[3];
    for (unsigned i = 0; i < 3; i++) {
        in[i] = i < node->arity ? deduce(k, node->operands[i], depth + 1) : in[0];
        if (node->op == OP_ITE && i == 0 && bounds_are_fixed(&in[0])) {
            bounds chosen = deduce(k, node->operands[in[0].facts.ones ? 1 : 2], depth + 1);
            bounds_meet(b, &chosen, node->width);
            return;
        }
        if (i == 0 && chooses_by_a_bit(k->view->pool, node))
            depth += LEVELS_OF_A_TABLE_BIT;
    }
    const term_pool *pool = k->view->pool;
    if (has_news(pool, node, in))
        meet_facts(b, facts_derive(pool, node, &in[0].facts, &in[1].facts, &in[2].facts),
                   node->width);
    if ((node->op != OP_SLT && node->op != OP_EQ) || term_width(pool, node->operands[0]) > 64)
        return;
    interval x = in[0].biased, y = in[1].biased;
    if (x.most < y.least)
        *b = truth_value(node->op == OP_SLT);
    else if (node->op == OP_SLT ? x.least >= y.most : x.least > y.most)
        *b = truth_value(false);
}

static bounds work_out(knowledge *k, term t, unsigned depth)
{
    const term_node *node = term_at(k->view->pool, t);
    bool holds;
    if (op_compares(node->op) && compare_by_order(&k->order, node, &holds))
        return truth_value(holds);
    bounds b = shallow_bounds(k, t);
    if (node->arity && !bounds_are_fixed(&b))
        apply_operands(k, node, &b, depth);
    if (order_mentions(&k->order, t)) {
        apply_order(k, t, &b, ORDER_UNSIGNED);
        apply_order(k, t, &b, ORDER_SIGNED);
    }
    return b;
}

static bounds deduce(knowledge *k, term t, unsigned depth)
{
    const term_node *node = term_at(k->view->pool, t);
    if (node->width > 64)
        return bounds_from_range((interval){0, UINT64_MAX}, false, 64);
    if (node->op == OP_CONST)
        return bounds_from_facts(node->facts, node->width);
    if (marks_has(&k->has_deduced, t))
        return k->deduced.items[column_get(&k->positions, t)];
    uint32_t truth = node->width == 1 ? column_get(&k->view->truth, t) : 0;
    if (truth)
        return truth_value(truth & TRUTH_TRUE);
    if (depth > MOST_DEPTH || !k->fuel)
        return knowledge_stated(k, t);
    k->fuel--;
    bounds b = work_out(k, t, depth);
    heap *h = k->view->pool->heap;
    if (column_set(h, &k->positions, t, (uint32_t)k->deduced.count) &&
        vector_push(h, &k->deduced, b))
        marks_add(h, &k->has_deduced, t);
    return b;
}

bounds knowledge_deduce(knowledge *k, term t) { return deduce(k, t, 0); }

void knowledge_refresh(knowledge *k)
{
    marks_clear(&k->has_deduced);
    k->deduced.count = 0;
    k->fuel = MOST_TERMS;
}
