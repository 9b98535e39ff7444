/* Rules for ADD and SUB. A sum keeps the grouping that the program gave it, which is what running
 * totals share; only its constant moves outward, and what cancels goes. */
#include "expr/reciprocal.h"
#include "expr/rules.h"
#include "expr/summands.h"

#define SUMS (ON(ADD) | ON(SUB))

static term add_zero(term_pool *pool, const shape *s)
{
    return is_value(pool, s->b, 0) ? s->a : TERM_NONE;
}

static term subtract_constant(term_pool *pool, const shape *s)
{
    return s->y->op == OP_CONST ? term_add(pool, s->a, term_neg(pool, s->b)) : TERM_NONE;
}

static term cancel_summand(term_pool *pool, const shape *s)
{
    term a = s->a, b = s->b;
    if (s->y->op == OP_CONST || !drop_shared_summand(pool, &a, &b, s->op == OP_ADD))
        return TERM_NONE;
    return term_binary(pool, s->op, a, b);
}

static term add_disjoint(term_pool *pool, const shape *s)
{
    return s->x->op == OP_CONCAT || s->y->op == OP_CONCAT ? select_bits(pool, s) : TERM_NONE;
}

/* Takes away again what add_disjoint() put in. */
static term subtract_disjoint(term_pool *pool, const shape *s)
{
    uint64_t zeros = s->y->facts.zeros;
    if (s->x->op != OP_CONCAT || !zeros || s->x->facts.zeros & ~zeros ||
        term_and(pool, s->a, term_const(pool, s->width, ~zeros)) != s->b)
        return TERM_NONE;
    return term_and(pool, s->a, term_const(pool, s->width, zeros));
}

typedef struct {
    term base;
    uint64_t factor;
} multiple;

static multiple as_multiple(const term_pool *pool, term t)
{
    const term_node *node = term_at(pool, t);
    if (has_constant(pool, node, OP_MUL))
        return (multiple){node->operands[0], term_value(pool, node->operands[1])};
    return (multiple){t, 1};
}

/* Restates `m` on another base, if its own is that one shifted left. */
static void rebase(term_pool *pool, multiple *m, term base)
{
    const term_node *own = term_at(pool, m->base), *wanted = term_at(pool, base);
    unsigned own_zeros = trailing_zeros(~own->facts.zeros);
    unsigned wanted_zeros = trailing_zeros(~wanted->facts.zeros);
    if (own_zeros <= wanted_zeros || own->variable != wanted->variable ||
        !constant_tail(pool, m->base))
        return;
    unsigned count = own_zeros - wanted_zeros;
    if (term_binary(pool, OP_SHL, base, term_const(pool, own->width, count)) == m->base)
        *m = (multiple){base, m->factor << count};
}

/* Compilers multiply by a constant with shifts and additions. */
static term collect_multiples(term_pool *pool, const shape *s)
{
    if (s->width > 64 || s->x->op == OP_CONST || s->y->op == OP_CONST)
        return TERM_NONE;
    multiple a = as_multiple(pool, s->a), b = as_multiple(pool, s->b);
    rebase(pool, &a, b.base);
    rebase(pool, &b, a.base);
    if (a.base != b.base)
        return TERM_NONE;
    uint64_t factor = s->op == OP_ADD ? a.factor + b.factor : a.factor - b.factor;
    return term_mul(pool, a.base, term_const(pool, s->width, factor));
}

/* x - x / d * d, whose range the parts do not show. */
static term recover_remainder(term_pool *pool, const shape *s)
{
    if (!has_constant(pool, s->y, OP_MUL))
        return TERM_NONE;
    term quotient = s->y->operands[0], divisor = s->y->operands[1];
    const term_node *division = term_at(pool, without_zero_head(pool, quotient));
    if (division->op == OP_SEXT)
        division = operand_of(pool, division, 0);
    if (!op_in(division->op, ON(UDIV) | ON(SDIV)) ||
        term_binary(pool, division->op, s->a, divisor) != quotient)
        return TERM_NONE;
    return term_binary(pool, division->op == OP_UDIV ? OP_UREM : OP_SREM, s->a, divisor);
}

/* A signed quotient is rounded toward zero by adding the sign bit, or subtracting its copies. */
static term round_reciprocal(term_pool *pool, const shape *s)
{
    if (s->op == OP_SUB) {
        bool copies = s->y->op == OP_SEXT && operand_of(pool, s->y, 0)->width == 1;
        return copies ? signed_quotient_by_reciprocal(pool, s->a, s->y->operands[0]) : TERM_NONE;
    }
    term a = without_zero_head(pool, s->a), b = without_zero_head(pool, s->b);
    if (term_width(pool, a) == 1)
        return signed_quotient_by_reciprocal(pool, s->b, a);
    return term_width(pool, b) == 1 ? signed_quotient_by_reciprocal(pool, s->a, b) : TERM_NONE;
}

static term negate_difference(term_pool *pool, const shape *s)
{
    if (!is_value(pool, s->a, 0) || s->y->op != OP_SUB)
        return TERM_NONE;
    return term_sub(pool, s->y->operands[1], s->y->operands[0]);
}

/* The sum of the rests of two forms, as the rest of a third. */
static offset_form add_rests(term_pool *pool, offset_form a, offset_form b)
{
    if (!a.rest || !b.rest)
        return a.rest ? a : b;
    if (a.negated == b.negated)
        return (offset_form){.rest = term_add(pool, a.rest, b.rest), .negated = a.negated};
    return (offset_form){.rest = a.negated ? term_sub(pool, b.rest, a.rest)
                                           : term_sub(pool, a.rest, b.rest)};
}

static term gather_constants(term_pool *pool, const shape *s)
{
    offset_form a = split_offset(pool, s->a), b = split_offset(pool, s->b);
    if (!(a.constant && a.rest) && !(b.constant && b.rest))
        return TERM_NONE;
    term zero = term_const(pool, s->width, 0);
    term constant =
        term_binary(pool, s->op, a.constant ? a.constant : zero, b.constant ? b.constant : zero);
    b.negated ^= s->op == OP_SUB;
    offset_form sum = add_rests(pool, a, b);
    term result =
        sum.negated ? term_sub(pool, constant, sum.rest) : term_add(pool, sum.rest, constant);
    /* (255 - x) + y has a range, but y - x wraps and has none. */
    interval before = s->facts->range, after = term_range(pool, result);
    return after.least >= before.least && after.most <= before.most ? result : TERM_NONE;
}

const rule sum_rules[] = {
    {"add-zero", SUMS, add_zero},
    {"add-bits", SUMS, arithmetic_as_logic},
    {"subtract-constant", ON(SUB), subtract_constant},
    {"recover-remainder", ON(SUB), recover_remainder},
    {"round-reciprocal", SUMS, round_reciprocal},
    {"cancel-summand", SUMS, cancel_summand},
    {"add-disjoint", ON(ADD), add_disjoint},
    {"subtract-disjoint", ON(SUB), subtract_disjoint},
    {"collect-multiples", SUMS, collect_multiples},
    {"negate-difference", ON(SUB), negate_difference},
    {"gather-constants", SUMS, gather_constants},
    {NULL, 0, NULL},
};
