/* Rules for NOT, AND, OR and XOR, which at one bit are also the connectives of conditions. */
#include "expr/rules.h"

#define LATTICE (ON(AND) | ON(OR))
#define BITWISE (LATTICE | ON(XOR))

/* Tries a rule that tells its operands apart on both orders of them. */
static term either_way(term_pool *pool, const shape *s,
                       term (*attempt)(term_pool *pool, term_op op, term a, term b))
{
    term result = attempt(pool, s->op, s->a, s->b);
    return result ? result : attempt(pool, s->op, s->b, s->a);
}

static term double_negation(term_pool *pool, const shape *s)
{
    (void)pool;
    return s->x->op == OP_NOT ? s->x->operands[0] : TERM_NONE;
}

static term same_operands(term_pool *pool, const shape *s)
{
    if (s->a != s->b)
        return TERM_NONE;
    return s->op == OP_XOR ? term_const(pool, s->width, 0) : s->a;
}

static term opposite_operands(term_pool *pool, const shape *s)
{
    if (!are_complements(pool, s->a, s->b))
        return TERM_NONE;
    return s->op == OP_AND ? term_const(pool, s->width, 0) : all_ones(pool, s->width);
}

static term flip_all(term_pool *pool, const shape *s)
{
    return is_all_ones(pool, s->b) ? term_not(pool, s->a) : TERM_NONE;
}

static term merge_masks(term_pool *pool, const shape *s)
{
    if (s->y->op != OP_CONST || !has_constant(pool, s->x, s->op))
        return TERM_NONE;
    term mask = term_binary(pool, s->op, s->x->operands[1], s->b);
    return term_binary(pool, s->op, s->x->operands[0], mask);
}

static term absorb_into(term_pool *pool, term_op op, term a, term b)
{
    const term_node *inner = term_at(pool, b);
    if (!op_in(inner->op, LATTICE))
        return TERM_NONE;
    if (other_operand(inner, a))
        return inner->op == op ? b : a;
    /* a & (~a | c) is a & c, and a & (~a & c) is a & ~a. */
    for (unsigned i = 0; i < 2; i++)
        if (are_complements(pool, a, inner->operands[i]))
            return term_binary(pool, op, a, inner->operands[inner->op == op ? i : 1 - i]);
    return TERM_NONE;
}

static term absorb(term_pool *pool, const shape *s) { return either_way(pool, s, absorb_into); }

static term cancel_xor_in(term_pool *pool, term_op op, term a, term b)
{
    const term_node *x = term_at(pool, a), *y = term_at(pool, b);
    if (y->op != op)
        return TERM_NONE;
    term rest = other_operand(y, a);
    for (unsigned i = 0; !rest && x->op == op && i < 2; i++)
        rest = term_xor(pool, x->operands[1 - i], other_operand(y, x->operands[i]));
    return rest;
}

static term cancel_xor(term_pool *pool, const shape *s)
{
    return either_way(pool, s, cancel_xor_in);
}

static term lift_negation_of(term_pool *pool, term_op op, term a, term b)
{
    const term_node *x = term_at(pool, a);
    if (x->op != OP_NOT)
        return TERM_NONE;
    if (term_is_const(pool, b))
        return term_binary(pool, op, x->operands[0], term_not(pool, b));
    return term_not(pool, term_binary(pool, op, x->operands[0], b));
}

static term lift_negation(term_pool *pool, const shape *s)
{
    return either_way(pool, s, lift_negation_of);
}

/* "Below or equal" from a machine's two flags, and its negation. */
static term join_order_of(term_pool *pool, term_op op, term a, term b)
{
    const term_node *order = term_at(pool, a), *equal = term_at(pool, b);
    if (op == OP_AND) {
        if (order->op != OP_NOT || equal->op != OP_NOT)
            return TERM_NONE;
        order = operand_of(pool, order, 0);
        equal = operand_of(pool, equal, 0);
    }
    if (!op_in(order->op, ON(ULT) | ON(SLT)) || equal->op != OP_EQ ||
        other_operand(equal, order->operands[0]) != order->operands[1])
        return TERM_NONE;
    term above = term_binary(pool, order->op, order->operands[1], order->operands[0]);
    return op == OP_AND ? above : term_not(pool, above);
}

static term join_order(term_pool *pool, const shape *s)
{
    return either_way(pool, s, join_order_of);
}

static term narrow_logic(term_pool *pool, const shape *s)
{
    unsigned head_a = constant_head(pool, s->a), head_b = constant_head(pool, s->b);
    unsigned head = head_a < head_b ? head_a : head_b, rest = s->width - head;
    if (head == 0 || rest == 0)
        return TERM_NONE;
    term high = term_binary(pool, s->op, term_extract(pool, s->a, rest, head),
                            term_extract(pool, s->b, rest, head));
    term a = term_extract(pool, s->a, 0, rest), b = term_extract(pool, s->b, 0, rest);
    return term_concat(pool, high, term_binary(pool, s->op, a, b));
}

const rule logic_rules[] = {
    {"double-negation", ON(NOT), double_negation},
    {"same-operands", BITWISE, same_operands},
    {"opposite-operands", BITWISE, opposite_operands},
    {"flip-all", ON(XOR), flip_all},
    {"merge-masks", BITWISE, merge_masks},
    {"select-bits", BITWISE, select_bits},
    {"absorb", LATTICE, absorb},
    {"cancel-xor", ON(XOR), cancel_xor},
    {"lift-negation", ON(XOR), lift_negation},
    {"join-order", LATTICE, join_order},
    {"mask-as-choice", LATTICE, mask_as_choice},
    {"mask-each-lane", LATTICE, mask_each_lane},
    {"narrow-logic", BITWISE, narrow_logic},
    {NULL, 0, NULL},
};
