/* Compilers write `a < b ? x : y` on floats as (mask & x) | (~mask & y). These rules make that a
 * choice again, through which ranges and a float's parts can be followed. They leave other masks
 * alone, which the solver's algebra takes better as they are. */
#include "expr/rules.h"

enum { LANE_BITS = 32 };

static const term_node *without_negation(const term_pool *pool, const term_node *node)
{
    return node->op == OP_NOT ? operand_of(pool, node, 0) : node;
}

static bool is_mask(const term_pool *pool, const term_node *node)
{
    return node->op == OP_SEXT && operand_of(pool, node, 0)->width == 1 && node->floats;
}

/* Whether it is a choice on floats whose arm at `index` is zero. */
static bool is_masked(const term_pool *pool, const term_node *node, unsigned index)
{
    return node->op == OP_ITE && operand_of(pool, node, 0)->floats &&
           is_value(pool, node->operands[index], 0);
}

static term apply_mask(term_pool *pool, const term_node *operand, term x)
{
    const term_node *mask = without_negation(pool, operand);
    if (!is_mask(pool, mask))
        return TERM_NONE;
    term zero = term_const(pool, mask->width, 0);
    return term_ite(pool, mask->operands[0], mask == operand ? x : zero,
                    mask == operand ? zero : x);
}

static term join_masked(term_pool *pool, const term_node *a, const term_node *b)
{
    bool are_opposite =
        is_masked(pool, a, 2) && is_masked(pool, b, 1) && a->operands[0] == b->operands[0];
    return are_opposite ? term_ite(pool, a->operands[0], a->operands[1], b->operands[2])
                        : TERM_NONE;
}

term mask_as_choice(term_pool *pool, const shape *s)
{
    if (!s->x->floats && !s->y->floats)
        return TERM_NONE;
    term choice = s->op == OP_AND ? apply_mask(pool, s->x, s->b) : join_masked(pool, s->x, s->y);
    if (choice)
        return choice;
    return s->op == OP_AND ? apply_mask(pool, s->y, s->a) : join_masked(pool, s->y, s->x);
}

static bool has_masked_lane(const term_pool *pool, const term_node *node)
{
    node = without_negation(pool, node);
    const term_node *low = node;
    while (low->op == OP_CONCAT && low->width > LANE_BITS)
        low = operand_of(pool, low, 1);
    return low->width == LANE_BITS &&
           (is_mask(pool, low) || is_masked(pool, low, 1) || is_masked(pool, low, 2));
}

static term lane_of(term_pool *pool, term t, unsigned index)
{
    if (term_at(pool, t)->op == OP_NOT)
        return term_not(pool, lane_of(pool, term_at(pool, t)->operands[0], index));
    return term_extract(pool, t, index * LANE_BITS, LANE_BITS);
}

/* A word of a register holds two floats. */
term mask_each_lane(term_pool *pool, const shape *s)
{
    if (s->width != 2 * LANE_BITS || !(s->x->floats | s->y->floats) ||
        !(has_masked_lane(pool, s->x) || has_masked_lane(pool, s->y)))
        return TERM_NONE;
    term lanes[2];
    for (unsigned i = 0; i < 2; i++) {
        term first = lane_of(pool, s->a, i);
        lanes[i] = term_binary(pool, s->op, first, lane_of(pool, s->b, i));
    }
    return term_concat(pool, lanes[1], lanes[0]);
}
