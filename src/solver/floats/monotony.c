#include "solver/floats/monotony.h"

#include "solver/base/literal.h"

enum { MOST_STEPS = 48 };

typedef struct {
    const order_facts *facts;
    const term_pool *pool;
    int steps_left;
} prover;

static const value_set *values_of(const prover *p, term t)
{
    return p->facts->values_of(p->facts->user, t);
}

/* The least and the greatest rank of the numbers among a term's values. */
static interval ranks_of(const prover *p, term t)
{
    return set_ranks(values_of(p, t), term_width(p->pool, t));
}

static uint64_t rank_of_one(unsigned width)
{
    return float_rank(width, float_infinity(width) >> 1 & float_infinity(width));
}

/* Each counts both zeros. */
static bool is_not_negative(const prover *p, term t)
{
    return ranks_of(p, t).least >= sign_bit(term_width(p->pool, t)) - 1;
}
static bool is_not_positive(const prover *p, term t)
{
    return ranks_of(p, t).most <= sign_bit(term_width(p->pool, t));
}

/* And this one only the positive zero, as a divisor needs. */
static bool has_no_sign(const prover *p, term t)
{
    return ranks_of(p, t).least >= sign_bit(term_width(p->pool, t));
}

/* Flushing would break the order between an operand and a result. */
static const term_node *arithmetic_of(const prover *p, term t)
{
    const term_node *node = term_at(p->pool, t);
    float_operation op = float_operation_of(node);
    bool suits = node->op == OP_FLOAT && !op.gives_flags && !op.flushes_operands &&
                 !op.flushes_result && term_width(p->pool, node->operands[0]) <= 64;
    return suits ? node : NULL;
}

/* Whether a <= b under every model in which neither is a NaN. No operand of theirs is one then. */
static bool is_at_most(prover *p, term a, term b);

static bool by_literals(prover *p, term a, term b)
{
    for (size_t i = 0; i < p->facts->literals->count && p->steps_left > 0; i++) {
        literal l = p->facts->literals->items[i];
        const term_node *node = term_at(p->pool, literal_atom(l));
        if (!is_float_comparison(node) || float_operation_of(node).flushes_operands ||
            (node->operands[0] != a && node->operands[1] != a) ||
            node->operands[0] == node->operands[1])
            continue;
        unsigned relations =
            float_operation_of(node).relations ^ (literal_wants(l) ? 0 : IS_ORDERED | IS_UNORDERED);
        term above = node->operands[node->operands[0] == a];
        if ((node->operands[0] == a ? relations : mirrored_relations(relations)) & IS_GREATER)
            continue;
        bool is_number = !(relations & IS_UNORDERED) || !set_has_nan(values_of(p, above));
        if (above == b || (is_number && !term_is_const(p->pool, above) && is_at_most(p, above, b)))
            return true;
    }
    return false;
}

static bool is_product_at_most(prover *p, const term x[2], term y, term other_y)
{
    if (x[0] == y)
        return (is_not_negative(p, y) && is_at_most(p, x[1], other_y)) ||
               (is_not_positive(p, y) && is_at_most(p, other_y, x[1]));
    if (x[1] == other_y)
        return is_product_at_most(p, (const term[]){x[1], x[0]}, other_y, y);
    return is_not_negative(p, x[0]) && is_not_negative(p, x[1]) && is_at_most(p, x[0], y) &&
           is_at_most(p, x[1], other_y);
}

/* Of two results of one operation. */
static bool by_operands(prover *p, unsigned kind, const term x[2], const term y[2])
{
    if (kind == FLOAT_SQUARE_ROOT || kind == FLOAT_TO_INTEGRAL || kind == FLOAT_CONVERT)
        return term_width(p->pool, x[0]) == term_width(p->pool, y[0]) && is_at_most(p, x[0], y[0]);
    if (kind == FLOAT_SUBTRACT)
        return is_at_most(p, x[0], y[0]) && is_at_most(p, y[1], x[1]);
    if (kind == FLOAT_DIVIDE)
        return has_no_sign(p, x[1]) && has_no_sign(p, y[1]) && is_at_most(p, x[0], y[0]) &&
               (x[1] == y[1] || (is_not_negative(p, x[0]) && is_at_most(p, y[1], x[1])));
    for (unsigned i = 0; i < 2; i++) {
        if (kind == FLOAT_ADD && is_at_most(p, x[0], y[i]) && is_at_most(p, x[1], y[!i]))
            return true;
        if (kind == FLOAT_MULTIPLY && is_product_at_most(p, x, y[i], y[!i]))
            return true;
    }
    return false;
}

/* Whether a result is never above that operand (IS_LESS), or never below it (IS_GREATER). */
static unsigned side_of_operand(const prover *p, const term_node *node, unsigned i)
{
    float_operation op = float_operation_of(node);
    if (op.kind == FLOAT_TO_INTEGRAL)
        return op.rounding == ROUND_DOWN ? IS_LESS : op.rounding == ROUND_UP ? IS_GREATER : 0;
    if (op.kind > FLOAT_SQUARE_ROOT || (i && op.kind != FLOAT_ADD && op.kind != FLOAT_MULTIPLY))
        return 0;
    term own = node->operands[i], other = node->operands[node->arity - 1 - i];
    interval ranks = ranks_of(p, other);
    uint64_t one = rank_of_one(node->width);
    unsigned side = (ranks.most <= one ? IS_LESS : 0) | (ranks.least >= one ? IS_GREATER : 0);
    if (op.kind <= FLOAT_SUBTRACT)
        side = (is_not_positive(p, other) ? IS_LESS : 0) |
               (is_not_negative(p, other) ? IS_GREATER : 0);
    else if (!is_not_negative(p, own) || (op.kind == FLOAT_DIVIDE && !has_no_sign(p, other)))
        return 0;
    return op.kind == FLOAT_ADD || op.kind == FLOAT_MULTIPLY ? side : mirrored_relations(side);
}

static bool is_at_most(prover *p, term a, term b)
{
    if (a == b || ranks_of(p, a).most <= ranks_of(p, b).least)
        return true;
    if (--p->steps_left < 0)
        return false;
    const term_node *x = arithmetic_of(p, a), *y = arithmetic_of(p, b);
    if (x && y && x->value == y->value &&
        by_operands(p, float_operation_of(x).kind, x->operands, y->operands))
        return true;
    for (unsigned i = 0; x && i < x->arity; i++)
        if (side_of_operand(p, x, i) & IS_LESS && is_at_most(p, x->operands[i], b))
            return true;
    for (unsigned i = 0; y && i < y->arity; i++)
        if (side_of_operand(p, y, i) & IS_GREATER && is_at_most(p, a, y->operands[i]))
            return true;
    return by_literals(p, a, b);
}

static bool proves_at_most(const order_facts *facts, term a, term b)
{
    return is_at_most(&(prover){facts, facts->pool, MOST_STEPS}, a, b);
}

value_set set_by_order(const order_facts *facts, term t)
{
    const prover p = {facts, facts->pool, 0};
    const term_node *node = arithmetic_of(&p, t);
    unsigned width = term_width(p.pool, t), kind = node ? float_operation_of(node).kind : FLOAT_ADD;
    if (!node || (kind != FLOAT_COMPARE && kind != FLOAT_SUBTRACT && kind != FLOAT_DIVIDE))
        return set_of_everything(width);
    term a = node->operands[0], b = node->operands[1];
    bool may_be_above = !proves_at_most(facts, a, b), may_be_below = !proves_at_most(facts, b, a);
    if (kind == FLOAT_COMPARE) {
        bool may_be_nan = set_has_nan(values_of(&p, a)) || set_has_nan(values_of(&p, b));
        return set_by_relations(node, IS_EQUAL | (may_be_above ? IS_GREATER : 0) |
                                          (may_be_below ? IS_LESS : 0) |
                                          (may_be_nan ? IS_UNORDERED : 0));
    }
    interval if_equal = {sign_bit(width) - 1, sign_bit(width)};
    if (kind == FLOAT_DIVIDE)
        if_equal.least = if_equal.most = rank_of_one(width);
    if (kind == FLOAT_DIVIDE && !has_no_sign(&p, b))
        return set_of_everything(width);
    value_set s = set_of_ranks(width, (interval){may_be_below ? 0 : if_equal.least,
                                                 may_be_above ? UINT64_MAX : if_equal.most});
    set_add_nans(&s, width);
    return s;
}
