#include "expr/signed_range.h"

#include "expr/operation.h"

enum { LEVELS = 3 };

static int64_t as_signed(uint64_t value, unsigned width)
{
    uint64_t rest = low_mask(width) >> 1;
    return value & sign_bit(width) ? -(int64_t)(~value & rest) - 1 : (int64_t)value;
}

static signed_interval whole_range(unsigned width)
{
    return (signed_interval){as_signed(sign_bit(width), width), (int64_t)(low_mask(width) >> 1)};
}

static signed_interval from_facts(const term_facts *facts, unsigned width)
{
    uint64_t sign = sign_bit(width), least = facts->range.least, most = facts->range.most;
    if ((least ^ most) & sign) {
        least = facts->ones | sign;
        most = low_mask(width) & ~facts->zeros & ~sign;
    }
    return (signed_interval){as_signed(least, width), as_signed(most, width)};
}

static signed_interval hull(signed_interval a, signed_interval b)
{
    return (signed_interval){a.least < b.least ? a.least : b.least,
                             a.most > b.most ? a.most : b.most};
}

static bool apply_exactly(term_op op, int64_t a, int64_t b, int64_t *result)
{
    if (op == OP_ADD)
        return !__builtin_add_overflow(a, b, result);
    if (op == OP_SUB)
        return !__builtin_sub_overflow(a, b, result);
    return op == OP_MUL && !__builtin_mul_overflow(a, b, result);
}

/* Sums, differences and products are at their extremes where their operands are. */
signed_interval signed_range_after(term_op op, signed_interval a, signed_interval b, unsigned width)
{
    signed_interval whole = whole_range(width), result = {whole.most, whole.least};
    for (unsigned corner = 0; corner < 4; corner++) {
        int64_t value;
        if (!apply_exactly(op, corner & 1 ? a.most : a.least, corner & 2 ? b.most : b.least,
                           &value) ||
            value < whole.least || value > whole.most)
            return whole;
        result = hull(result, (signed_interval){value, value});
    }
    return result;
}

static signed_interval within(const term_pool *pool, const term_node *node, unsigned levels);

static signed_interval of_operand(const term_pool *pool, const term_node *node, unsigned index,
                                  unsigned levels)
{
    const term_node *operand = term_at(pool, node->operands[index]);
    const interval *range = &operand->facts.range;
    if (levels == 0 || !((range->least ^ range->most) & sign_bit(operand->width)))
        return from_facts(&operand->facts, operand->width);
    return within(pool, operand, levels - 1);
}

static signed_interval of_division(const term_pool *pool, const term_node *node, unsigned levels)
{
    signed_interval divisor = of_operand(pool, node, 1, 0);
    if (divisor.least <= 0)
        return whole_range(node->width);
    if (node->op == OP_SREM)
        return (signed_interval){1 - divisor.most, divisor.most - 1};
    signed_interval a = of_operand(pool, node, 0, levels);
    return (signed_interval){a.least / (a.least < 0 ? divisor.least : divisor.most),
                             a.most / (a.most < 0 ? divisor.most : divisor.least)};
}

static signed_interval within(const term_pool *pool, const term_node *node, unsigned levels)
{
    signed_interval whole = whole_range(node->width);
    switch ((term_op)node->op) {
    case OP_SEXT:
        return of_operand(pool, node, 0, levels);
    case OP_ITE:
        return hull(of_operand(pool, node, 1, levels), of_operand(pool, node, 2, levels));
    case OP_SDIV:
    case OP_SREM:
        return of_division(pool, node, levels);
    case OP_ADD:
    case OP_SUB:
    case OP_MUL: {
        signed_interval a = of_operand(pool, node, 0, levels);
        if (a.least == whole.least && a.most == whole.most)
            return whole;
        return signed_range_after(node->op, a, of_operand(pool, node, 1, levels), node->width);
    }
    case OP_NOT:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_UDIV:
    case OP_UREM:
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
    case OP_EQ:
    case OP_ULT:
    case OP_SLT:
    case OP_CONCAT:
    case OP_EXTRACT:
    case OP_FLOAT:
    case NOT_COMPUTED:
        break;
    }
    return from_facts(&node->facts, node->width);
}

signed_interval signed_range(const term_pool *pool, term t, const term_facts *facts)
{
    const term_node *node = term_at(pool, t);
    signed_interval given = from_facts(facts, node->width);
    if (given.least >= 0 || given.most < 0 || node->plain)
        return given;
    signed_interval found = within(pool, node, LEVELS);
    return (signed_interval){given.least > found.least ? given.least : found.least,
                             given.most < found.most ? given.most : found.most};
}
