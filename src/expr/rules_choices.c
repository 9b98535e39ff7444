/* Rules for ITE. A tree of them over 32-bit constants stays such a tree, or becomes one constant,
 * because memory reads the objects that a pointer may belong to from its leaves. */
#include "expr/rules.h"

enum { POINTER_TAG_BITS = 32 };

static term equal_arms(term_pool *pool, const shape *s)
{
    (void)pool;
    return s->b == s->c ? s->b : TERM_NONE;
}

static term negated_condition(term_pool *pool, const shape *s)
{
    return s->x->op == OP_NOT ? term_ite(pool, s->x->operands[0], s->c, s->b) : TERM_NONE;
}

static term repeated_condition(term_pool *pool, const shape *s)
{
    if (s->y->op == OP_ITE && s->y->operands[0] == s->a)
        return term_ite(pool, s->a, s->y->operands[1], s->c);
    if (s->z->op == OP_ITE && s->z->operands[0] == s->a)
        return term_ite(pool, s->a, s->b, s->z->operands[2]);
    return TERM_NONE;
}

static term choice_as_logic(term_pool *pool, const shape *s)
{
    if (s->width != 1)
        return TERM_NONE;
    if (s->b == TERM_TRUE || s->b == s->a)
        return term_or(pool, s->a, s->c);
    if (s->c == TERM_FALSE || s->c == s->a)
        return term_and(pool, s->a, s->b);
    if (s->b == TERM_FALSE)
        return term_and(pool, term_not(pool, s->a), s->c);
    if (s->c == TERM_TRUE)
        return term_or(pool, term_not(pool, s->a), s->b);
    return are_complements(pool, s->b, s->c) ? term_xor(pool, s->a, s->c) : TERM_NONE;
}

static term choice_as_flag(term_pool *pool, const shape *s)
{
    if (s->width == POINTER_TAG_BITS)
        return TERM_NONE;
    if (is_value(pool, s->b, 1) && is_value(pool, s->c, 0))
        return term_zext(pool, s->a, s->width);
    if (is_value(pool, s->b, 0) && is_value(pool, s->c, 1))
        return term_zext(pool, term_not(pool, s->a), s->width);
    return TERM_NONE;
}

static term arms_compared(term_pool *pool, const shape *s)
{
    (void)pool;
    return s->x->op == OP_EQ && other_operand(s->x, s->b) == s->c ? s->c : TERM_NONE;
}

/* A conditional move between whole registers that hold narrower values. */
static term narrow_choice(term_pool *pool, const shape *s)
{
    unsigned half = s->width / 2;
    if (s->width != 64 || (s->y->op != OP_CONCAT && s->z->op != OP_CONCAT) ||
        zero_head(pool, s->b) < half || zero_head(pool, s->c) < half)
        return TERM_NONE;
    term then = term_extract(pool, s->b, 0, half), otherwise = term_extract(pool, s->c, 0, half);
    return term_zext(pool, term_ite(pool, s->a, then, otherwise), s->width);
}

const rule choice_rules[] = {
    {"equal-arms", ON(ITE), equal_arms},
    {"negated-condition", ON(ITE), negated_condition},
    {"repeated-condition", ON(ITE), repeated_condition},
    {"choice-as-logic", ON(ITE), choice_as_logic},
    {"choice-as-flag", ON(ITE), choice_as_flag},
    {"arms-compared", ON(ITE), arms_compared},
    {"narrow-choice", ON(ITE), narrow_choice},
    {NULL, 0, NULL},
};
