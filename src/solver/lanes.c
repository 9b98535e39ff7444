#include "solver/lanes.h"

#include "expr/operation.h"

bool lanes_prepare(lanes *l, const term_pool *pool, const cone *c)
{
    heap *h = pool->heap;
    l->inputs.count = 0;
    if (!vector_reserve(h, &l->rows, c->order.count))
        return false;
    for (uint32_t i = 0; i < c->order.count; i++) {
        term t = c->order.items[i];
        const term_node *node = term_at(pool, t);
        if (node->width > 64 || !column_set(h, &l->positions, t, i))
            return false;
        if (node->op == OP_VARIABLE && !vector_push(h, &l->inputs, t))
            return false;
        for (int lane = 0; node->op == OP_CONST && lane < LANE_COUNT; lane++)
            l->rows.items[i].values[lane] = node->value;
    }
    return true;
}

static void run_node(const lanes *l, const term_pool *pool, const term_node *node,
                     uint64_t *restrict out)
{
    const uint64_t *a = lanes_of(l, node->operands[0]);
    const uint64_t *b = node->arity > 1 ? lanes_of(l, node->operands[1]) : a;
    const uint64_t *c = node->arity > 2 ? lanes_of(l, node->operands[2]) : a;
    unsigned width = node->width, first_width = term_width(pool, node->operands[0]);
    uint64_t lowest_bit = node->value;

/* With a constant operator, each loop compiles to that operator alone. */
#define EACH_LANE(op, second)                                                                      \
    for (int i = 0; i < LANE_COUNT; i++)                                                           \
        out[i] = operation_apply(op, width, first_width, a[i], second, c[i]);                      \
    break
#define OWN_LOOP(op)                                                                               \
    case op:                                                                                       \
        EACH_LANE(op, b[i])

    switch (node->op) {
        OWN_LOOP(OP_NOT);
        OWN_LOOP(OP_AND);
        OWN_LOOP(OP_OR);
        OWN_LOOP(OP_XOR);
        OWN_LOOP(OP_ADD);
        OWN_LOOP(OP_MUL);
        OWN_LOOP(OP_EQ);
        OWN_LOOP(OP_ULT);
        OWN_LOOP(OP_ITE);
        OWN_LOOP(OP_CONCAT);
    case OP_EXTRACT:
        EACH_LANE(OP_EXTRACT, lowest_bit);
    default:
        EACH_LANE(node->op, b[i]);
    }
}

void lanes_run(lanes *l, const term_pool *pool, const cone *c)
{
    for (size_t i = 0; i < c->order.count; i++) {
        const term_node *node = term_at(pool, c->order.items[i]);
        if (node->arity)
            run_node(l, pool, node, l->rows.items[i].values);
    }
}

uint64_t lanes_where(const lanes *l, literal holds)
{
    const uint64_t *values = lanes_of(l, literal_atom(holds));
    uint64_t bits = 0;
    for (int lane = 0; lane < LANE_COUNT; lane++)
        bits |= values[lane] << lane;
    return literal_wants(holds) ? bits : ~bits;
}

void lanes_free(heap *h, lanes *l)
{
    column_free(h, &l->positions);
    vector_free(h, &l->rows);
    vector_free(h, &l->inputs);
}
