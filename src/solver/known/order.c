#include "solver/known/order.h"

#include "expr/operation.h"

/* An edge is its far end, shifted past these bits and those of order_kind. */
enum { EDGE_STRICT = 1, EDGE_KINDS = ORDER_UNSIGNED | ORDER_SIGNED, EDGE_BITS = 3 };

/* Every search is cut short, so that long paths cost no more for each query than short ones. */
enum { SHORT_SEARCH = 64, LONG_SEARCH = 1024 };

static void add_edge(order *o, term low, term high, unsigned flags)
{
    view_link(o->view, &o->edges[ORDER_UP], low, high << EDGE_BITS | flags);
    view_link(o->view, &o->edges[ORDER_DOWN], high, low << EDGE_BITS | flags);
}

static bool differ(const order *o, term a, term b)
{
    uint32_t link = column_get(&o->differs, a);
    for (int left = SHORT_SEARCH; link && left--; link = link_next(o->view, link))
        if (link_item(o->view, link) == b)
            return true;
    return false;
}

bool order_excludes(const order *o, term t, uint64_t value)
{
    const term_pool *pool = o->view->pool;
    uint32_t link = column_get(&o->differs, t);
    for (int left = SHORT_SEARCH; link && left--; link = link_next(o->view, link)) {
        term other = link_item(o->view, link);
        if (term_is_const(pool, other) && term_value(pool, other) == value)
            return true;
    }
    return false;
}

static void learn_difference(order *o, term low, term high)
{
    if (term_is_const(o->view->pool, low))
        return;
    view_link(o->view, &o->differs, low, high);
    uint32_t link = column_get(&o->edges[ORDER_UP], low);
    for (int left = SHORT_SEARCH; link && left--; link = link_next(o->view, link)) {
        uint32_t edge = link_item(o->view, link);
        if (edge >> EDGE_BITS == high && !(edge & EDGE_STRICT))
            add_edge(o, low, high, (edge & EDGE_KINDS) | EDGE_STRICT);
    }
}

static bool never_negative(const term_node *node)
{
    return node->width <= 64 && node->facts.zeros & sign_bit(node->width);
}

void order_learn(order *o, literal l)
{
    const term_pool *pool = o->view->pool;
    const term_node *node = term_at(pool, literal_atom(l));
    term a = node->operands[0], b = node->operands[1];
    if (node->op == OP_EQ && !literal_wants(l)) {
        learn_difference(o, a, b);
        learn_difference(o, b, a);
        return;
    }
    /* Bounds hold what is known against constants, for the widths that they describe. */
    if (term_width(pool, a) <= 64 && (term_is_const(pool, a) || term_is_const(pool, b)))
        return;
    unsigned kinds = node->op == OP_ULT ? ORDER_UNSIGNED : ORDER_SIGNED;
    if (node->op == OP_EQ || (never_negative(term_at(pool, a)) && never_negative(term_at(pool, b))))
        kinds = EDGE_KINDS;
    if (node->op == OP_EQ) {
        add_edge(o, a, b, kinds);
        add_edge(o, b, a, kinds);
    } else if (literal_wants(l)) {
        add_edge(o, a, b, kinds | EDGE_STRICT);
    } else {
        add_edge(o, b, a, kinds | differ(o, a, b));
    }
}

/* Ends early on reaching `target` strictly. */
static void search(order *o, term start, const column *edges, order_kind kind, term target,
                   int steps)
{
    heap *h = o->view->pool->heap;
    marks_clear(&o->seen);
    o->reached.count = 0;
    vector_push(h, &o->reached, start << 1);
    for (size_t i = 0; i < o->reached.count && steps > 0; i++) {
        uint32_t from = o->reached.items[i];
        uint32_t link = column_get(edges, from >> 1);
        for (; link && steps-- > 0; link = link_next(o->view, link)) {
            uint32_t edge = link_item(o->view, link);
            uint32_t to = edge >> EDGE_BITS << 1 | ((from | edge) & EDGE_STRICT);
            if (!(edge & kind) || marks_has(&o->seen, to | 1) || !marks_add(h, &o->seen, to))
                continue;
            if (to == (target << 1 | 1))
                return;
            vector_push(h, &o->reached, to);
        }
    }
}

void order_walk(order *o, term start, order_direction direction, order_kind kind)
{
    search(o, start, &o->edges[direction], kind, TERM_NONE, SHORT_SEARCH);
}

order_relation order_between(order *o, term low, term high, order_kind kind)
{
    if (!column_get(&o->edges[ORDER_UP], low) || !column_get(&o->edges[ORDER_DOWN], high))
        return ORDER_UNKNOWN;
    search(o, low, &o->edges[ORDER_UP], kind, high, LONG_SEARCH);
    if (marks_has(&o->seen, high << 1 | 1))
        return ORDER_BELOW;
    if (!marks_has(&o->seen, high << 1))
        return ORDER_UNKNOWN;
    return differ(o, low, high) ? ORDER_BELOW : ORDER_AT_MOST;
}

void order_free(heap *h, order *o)
{
    column_free(h, &o->edges[ORDER_UP]);
    column_free(h, &o->edges[ORDER_DOWN]);
    column_free(h, &o->differs);
    vector_free(h, &o->reached);
    marks_free(h, &o->seen);
}
