#include "solver/cone.h"

/* Marks a stack entry whose operands are done. */
#define FINISHED (UINT32_C(1) << TERM_ID_BITS)

void cone_clear(cone *c)
{
    c->order.count = 0;
    c->gates = 0;
    marks_clear(&c->seen);
}

void cone_free(heap *h, cone *c)
{
    vector_free(h, &c->order);
    vector_free(h, &c->stack);
    marks_free(h, &c->seen);
}

bool cone_add(const term_pool *pool, cone *c, term root, size_t limit)
{
    heap *h = pool->heap;
    size_t entered = c->order.count;
    c->stack.count = 0;
    vector_push(h, &c->stack, root);
    while (c->stack.count && !h->exhausted) {
        uint32_t entry = vector_pop(&c->stack);
        term t = entry & ~FINISHED;
        const term_node *node = term_at(pool, t);
        if (entry & FINISHED) {
            c->gates += estimate_gates(pool, node);
            vector_push(h, &c->order, t);
        } else if (marks_add(h, &c->seen, t)) {
            if (++entered > limit || (c->budget && budget_tick(c->budget)))
                return false;
            vector_push(h, &c->stack, t | FINISHED);
            for (unsigned i = node->arity; i-- > 0;)
                vector_push(h, &c->stack, node->operands[i]);
        }
    }
    return !h->exhausted;
}

uint64_t estimate_gates(const term_pool *pool, const term_node *node)
{
    static const struct {
        uint8_t per_bit, per_bit_squared;
    } costs[OP_COUNT] = {
        [OP_VARIABLE] = {1, 0}, [OP_AND] = {1, 0},  [OP_OR] = {1, 0},   [OP_XOR] = {1, 0},
        [OP_ADD] = {3, 0},      [OP_SUB] = {3, 0},  [OP_MUL] = {0, 2},  [OP_UDIV] = {0, 3},
        [OP_UREM] = {0, 3},     [OP_SDIV] = {9, 3}, [OP_SREM] = {9, 3}, [OP_SHL] = {6, 0},
        [OP_LSHR] = {6, 0},     [OP_ASHR] = {6, 0}, [OP_EQ] = {2, 0},   [OP_ULT] = {1, 0},
        [OP_SLT] = {1, 0},      [OP_ITE] = {1, 0},
    };
    uint64_t width = node->arity == 2 ? term_width(pool, node->operands[0]) : node->width;
    return width * (costs[node->op].per_bit + width * costs[node->op].per_bit_squared);
}
