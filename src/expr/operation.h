/* What each operation computes on values of up to 64 bits. Values are zero-extended. */
#ifndef EXPR_OPERATION_H
#define EXPR_OPERATION_H

#include "expr/term.h"

static inline uint64_t sign_bit(unsigned width) { return low_mask(width) ^ low_mask(width) >> 1; }

static inline uint64_t sign_extend(uint64_t value, unsigned width)
{
    return (value ^ sign_bit(width)) - sign_bit(width);
}

static inline uint64_t negate_if(bool wanted, uint64_t value, unsigned width)
{
    return wanted ? (0 - value) & low_mask(width) : value;
}

static inline uint64_t divide_signed(term_op op, unsigned width, uint64_t a, uint64_t b)
{
    bool a_negative = a & sign_bit(width), b_negative = b & sign_bit(width);
    a = negate_if(a_negative, a, width);
    b = negate_if(b_negative, b, width);
    if (op == OP_SREM)
        return negate_if(a_negative, b ? a % b : a, width);
    return negate_if(a_negative != b_negative, b ? a / b : low_mask(width), width);
}

/* `width` is the result's and `first_width` the first operand's. The second operand of an
 * OP_EXTRACT is its lowest bit. Operands that `op` lacks are ignored. Not for OP_FLOAT. */
static inline uint64_t operation_apply(term_op op, unsigned width, unsigned first_width, uint64_t a,
                                       uint64_t b, uint64_t c)
{
    uint64_t mask = low_mask(width);
    switch (op) {
    case OP_NOT:
        return a ^ mask;
    case OP_AND:
        return a & b;
    case OP_OR:
        return a | b;
    case OP_XOR:
        return a ^ b;
    case OP_ADD:
        return (a + b) & mask;
    case OP_SUB:
        return (a - b) & mask;
    case OP_MUL:
        return a * b & mask;
    case OP_UDIV:
        return b ? a / b : mask;
    case OP_UREM:
        return b ? a % b : a;
    case OP_SDIV:
    case OP_SREM:
        return divide_signed(op, width, a, b);
    case OP_SHL:
        return b < width ? a << b & mask : 0;
    case OP_LSHR:
        return b < width ? a >> b : 0;
    case OP_ASHR: {
        uint64_t fill = a & sign_bit(width) ? mask : 0;
        return b < width ? (a ^ fill) >> b ^ fill : fill;
    }
    case OP_EQ:
        return a == b;
    case OP_ULT:
        return a < b;
    case OP_SLT:
        return (a ^ sign_bit(first_width)) < (b ^ sign_bit(first_width));
    case OP_ITE:
        return a ? b : c;
    case OP_CONCAT:
        return a << (width - first_width) | b;
    case OP_EXTRACT:
        return a >> b & mask;
    case OP_SEXT:
        return sign_extend(a, first_width) & mask;
    case OP_FLOAT:
    case NOT_COMPUTED:
        break;
    }
    return 0;
}

/* As node_apply(), for an OP_FLOAT. */
uint64_t float_node_apply(const term_pool *pool, const term_node *node, uint64_t a, uint64_t b,
                          uint64_t c);

/* The value of a node with operands, from theirs. It and they are at most 64 bits wide. */
static inline uint64_t node_apply(const term_pool *pool, const term_node *node, uint64_t a,
                                  uint64_t b, uint64_t c)
{
    if (node->op == OP_FLOAT)
        return float_node_apply(pool, node, a, b, c);
    return operation_apply(node->op, node->width, term_width(pool, node->operands[0]), a,
                           node->op == OP_EXTRACT ? node->value : b, c);
}

/* The bits needed to write a value, and the zeros at its low end (64 for zero). */
static inline unsigned bit_length(uint64_t x) { return x ? 64 - (unsigned)__builtin_clzll(x) : 0; }
static inline unsigned trailing_zeros(uint64_t x) { return x ? (unsigned)__builtin_ctzll(x) : 64; }

/* The greatest, by Euclid's method. It may be negative if either number is. */
static inline int64_t common_divisor(int64_t a, int64_t b)
{
    for (int64_t rest; b; a = b, b = rest)
        rest = a % b;
    return a;
}

#endif
