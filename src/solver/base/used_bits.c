#include "solver/base/used_bits.h"

#include "expr/operation.h"

/* All of a term that is wider than 64 bits is taken to be used. */
static uint64_t used_of_operand(const term_pool *pool, const term_node *node, unsigned i,
                                uint64_t used)
{
    unsigned width = term_width(pool, node->operands[i]);
    if (node->width > 64 || width > 64)
        return UINT64_MAX;
    if (node->op == OP_EXTRACT)
        return used << node->value;
    if (node->op == OP_CONCAT)
        return i ? used & low_mask(width) : used >> (node->width - width);
    if (node->op == OP_AND)
        return term_is_const(pool, node->operands[!i]) ? used & term_value(pool, node->operands[!i])
                                                       : used;
    if (node->op == OP_NOT || node->op == OP_OR || node->op == OP_XOR || (node->op == OP_ITE && i))
        return used;
    if (node->op == OP_ADD || node->op == OP_SUB || node->op == OP_MUL)
        return low_mask(bit_length(used));
    return low_mask(width);
}

bool find_used_bits(const term_pool *pool, const cone *c, column *used)
{
    heap *h = pool->heap;
    column halves[2] = {{0}}; /* of a mask for each term */
    for (size_t i = c->order.count; i-- > 0;) {
        term t = c->order.items[i];
        const term_node *node = term_at(pool, t);
        uint64_t own = (uint64_t)column_get(&halves[1], t) << 32 | column_get(&halves[0], t);
        own |= node->width == 1;
        if (node->op == OP_VARIABLE)
            column_set(h, used, node->variable, column_get(used, node->variable) | (uint8_t)own);
        for (unsigned k = 0; k < node->arity; k++) {
            term operand = node->operands[k];
            uint64_t mask = used_of_operand(pool, node, k, own);
            for (unsigned half = 0; half < 2; half++)
                column_set(h, &halves[half], operand,
                           column_get(&halves[half], operand) | (uint32_t)(mask >> 32 * half));
        }
    }
    column_free(h, &halves[0]);
    column_free(h, &halves[1]);
    return !h->exhausted;
}
