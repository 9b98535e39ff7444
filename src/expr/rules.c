#include "expr/rules.h"

term rules_apply(term_pool *pool, const shape *s)
{
    if (s->op == OP_NOT && s->x->op == OP_NOT)
        return s->x->operands[0];
    if (s->op == OP_ITE && s->b == s->c)
        return s->b;
    if (op_compares(s->op) && s->a == s->b)
        return term_bool(s->op == OP_EQ);
    if ((s->op == OP_AND || s->op == OP_OR) && s->a == s->b)
        return s->a;
    if (s->op >= OP_OR && s->op <= OP_SUB && s->width <= 64 && s->y->facts.range.most == 0)
        return s->a;
    if (s->op == OP_AND && s->b == TERM_TRUE)
        return s->a;
    if (s->op == OP_EXTRACT && s->x->op == OP_CONCAT) {
        unsigned split = term_width(pool, s->x->operands[1]);
        if (s->lowest_bit >= split)
            return term_extract(pool, s->x->operands[0], s->lowest_bit - split, s->width);
        if (s->lowest_bit + s->width <= split)
            return term_extract(pool, s->x->operands[1], s->lowest_bit, s->width);
    }
    if (s->op == OP_CONCAT && s->x->op == OP_EXTRACT && s->y->op == OP_EXTRACT &&
        s->x->operands[0] == s->y->operands[0] && s->x->value == s->y->value + s->y->width)
        return term_extract(pool, s->x->operands[0], (unsigned)s->y->value, s->width);
    return TERM_NONE;
}
