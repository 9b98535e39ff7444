#include "solver/base/cone.h"

#include "expr/float_term.h"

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

/* Shifters and a rounder, and for some a multiplier or a divider as well. */
static uint64_t float_gates(const term_pool *pool, const term_node *node)
{
    float_operation op = float_operation_of(node);
    uint64_t width = term_width(pool, node->operands[0]);
    if (float_compares(op))
        return 6 * width;
    bool is_quadratic = op.kind >= FLOAT_MULTIPLY && op.kind <= FLOAT_REMAINDER;
    return 40 * width + (is_quadratic ? 2 * width * width : 0);
}

uint64_t estimate_gates(const term_pool *pool, const term_node *node)
{
    uint64_t width = node->arity == 2 ? term_width(pool, node->operands[0]) : node->width;
    switch ((term_op)node->op) {
    case OP_VARIABLE:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_ULT:
    case OP_SLT:
    case OP_ITE:
        return width;
    case OP_EQ:
        return 2 * width;
    case OP_ADD:
    case OP_SUB:
        return 3 * width;
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
        return 6 * width;
    case OP_MUL:
        return 2 * width * width;
    case OP_UDIV:
    case OP_UREM:
        return 3 * width * width;
    case OP_SDIV:
    case OP_SREM:
        return 3 * width * width + 9 * width;
    case OP_FLOAT:
        return float_gates(pool, node);
    case OP_NONE:
    case OP_CONST:
    case OP_NOT:
    case OP_CONCAT:
    case OP_EXTRACT:
    case OP_SEXT:
    case NEVER_SOLVED:
        break;
    }
    return 0;
}
