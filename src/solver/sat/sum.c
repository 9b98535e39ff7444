#include "solver/sat/sum.h"

enum { MOST_EXPANSIONS = 2 * MOST_SUMMANDS };

static void include(const term_pool *pool, sum *s, term value, uint64_t factor)
{
    if (term_is_const(pool, value))
        s->constant += factor * term_value(pool, value);
    else
        s->items[s->count++] = (summand){value, factor};
}

/* Whether the node is a sum of multiples of its operands, in arithmetic of `width` bits. A narrower
 * one is so only if it cannot wrap. */
static bool is_linear(const term_pool *pool, const term_node *node, unsigned width)
{
    if (node->arity != 2)
        return false;
    term a = node->operands[0], b = node->operands[1];
    uint64_t largest = low_mask(node->width);
    interval x = term_range(pool, a), y = term_range(pool, b);
    if (node->op == OP_ADD)
        return node->width == width || x.most <= largest - y.most;
    if (node->op == OP_SUB)
        return node->width == width || x.least >= y.most;
    if (!term_is_const(pool, a) && !term_is_const(pool, b))
        return false;
    if (node->op == OP_MUL)
        return node->width == width || (y.most && x.most <= largest / y.most);
    return node->op == OP_CONCAT;
}

static void expand(const term_pool *pool, sum *s, const term_node *node, uint64_t factor)
{
    term a = node->operands[0], b = node->operands[1];
    if (node->op == OP_MUL) {
        bool a_scales = term_is_const(pool, a);
        include(pool, s, a_scales ? b : a, factor * term_value(pool, a_scales ? a : b));
        return;
    }
    include(pool, s, a, node->op == OP_CONCAT ? factor << term_width(pool, b) : factor);
    include(pool, s, b, node->op == OP_SUB ? 0 - factor : factor);
}

static void merge_with_earlier(sum *s, size_t at)
{
    for (size_t i = 0; i < at; i++) {
        if (s->items[i].value == s->items[at].value) {
            s->items[i].factor += s->items[at].factor;
            s->items[at] = s->items[--s->count];
            return;
        }
    }
}

/* Returns whether it went all the way down. */
static bool flatten(const term_pool *pool, term root, const column *stop_at, sum *s)
{
    unsigned width = term_width(pool, root);
    s->count = s->constant = 0;
    expand(pool, s, term_at(pool, root), 1);
    size_t expansions = 0;
    for (size_t at = 0; at < s->count;) {
        summand item = s->items[at];
        const term_node *node = term_at(pool, item.value);
        size_t count = s->count;
        if (!is_linear(pool, node, width) || column_get(stop_at, item.value)) {
            merge_with_earlier(s, at);
            at += s->count == count;
            continue;
        }
        if (count == MOST_SUMMANDS || ++expansions > MOST_EXPANSIONS)
            return false;
        s->items[at] = s->items[--s->count];
        expand(pool, s, node, item.factor);
    }
    return true;
}

void sum_flatten(const term_pool *pool, term root, const column *built, sum *out)
{
    if (!flatten(pool, root, &(column){0}, out))
        flatten(pool, root, built, out);
}
