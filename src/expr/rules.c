#include "expr/rules.h"

#include <string.h>

const rule *rules_for(term_op op)
{
    static const rule no_rules[] = {{0}};
    switch (op) {
    case OP_NOT:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
        return logic_rules;
    case OP_ADD:
    case OP_SUB:
        return sum_rules;
    case OP_MUL:
    case OP_UDIV:
    case OP_UREM:
    case OP_SDIV:
    case OP_SREM:
        return product_rules;
    case OP_EQ:
    case OP_ULT:
    case OP_SLT:
        return comparison_rules;
    case OP_ITE:
        return choice_rules;
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
    case OP_CONCAT:
    case OP_EXTRACT:
    case OP_SEXT:
        return bit_rules;
    case OP_FLOAT: /* see float_term.c */
    case NOT_COMPUTED:
        break;
    }
    return no_rules;
}

term rules_apply(term_pool *pool, const shape *s)
{
    for (const rule *r = rules_for(s->op); r->name; r++) {
        term result = op_in(s->op, r->operations) ? r->apply(pool, s) : TERM_NONE;
        if (result) {
            if (pool->store->depth == 1)
                pool->store->last_rule = r->name;
            return result;
        }
    }
    return TERM_NONE;
}

bool is_value(const term_pool *pool, term t, uint64_t value)
{
    return term_is_const(pool, t) && term_value(pool, t) == value &&
           (term_width(pool, t) <= 64 || wide_length(store_wide(pool, t)) <= 64);
}

/* How many of the top bits of a constant are `bit`. */
static unsigned leading_run(const term_pool *pool, term t, bool bit)
{
    unsigned width = term_width(pool, t);
    if (width <= 64)
        return width - bit_length(term_value(pool, t) ^ (bit ? low_mask(width) : 0));
    wide value = *store_wide(pool, t);
    if (bit)
        value = wide_apply(OP_NOT, width, width, &value, &value);
    return width - wide_length(&value);
}

bool is_all_ones(const term_pool *pool, term t)
{
    return term_is_const(pool, t) && leading_run(pool, t, true) == term_width(pool, t);
}

bool is_non_negative(const term_pool *pool, term t)
{
    const term_node *node = term_at(pool, t);
    return node->width > 64 ? zero_head(pool, t) > 0 : node->facts.zeros & sign_bit(node->width);
}

bool are_complements(const term_pool *pool, term a, term b)
{
    const term_node *x = term_at(pool, a), *y = term_at(pool, b);
    return (x->op == OP_NOT && x->operands[0] == b) || (y->op == OP_NOT && y->operands[0] == a);
}

term all_ones(term_pool *pool, unsigned width)
{
    uint64_t words[TERM_MAX_WORDS];
    memset(words, 0xff, sizeof words);
    return term_const_words(pool, width, words);
}

known_bits known_bits_of(const term_pool *pool, term t)
{
    const term_node *node = term_at(pool, t);
    unsigned width = node->width;
    if (width > 64 && node->op == OP_CONST) {
        const wide *value = store_wide(pool, t);
        return (known_bits){wide_apply(OP_NOT, width, width, value, value), *value};
    }
    if (width <= 64 || node->op != OP_CONCAT)
        return (known_bits){wide_from(node->facts.zeros), wide_from(node->facts.ones)};
    known_bits high = known_bits_of(pool, node->operands[0]);
    known_bits low = known_bits_of(pool, node->operands[1]);
    unsigned high_width = operand_of(pool, node, 0)->width;
    return (known_bits){wide_apply(OP_CONCAT, width, high_width, &high.zeros, &low.zeros),
                        wide_apply(OP_CONCAT, width, high_width, &high.ones, &low.ones)};
}

/* The constant at the high (0) or low (1) end of `t`, or TERM_NONE. */
static term constant_end(const term_pool *pool, term t, unsigned end)
{
    while (term_at(pool, t)->op == OP_CONCAT || (end == 1 && term_at(pool, t)->op == OP_SEXT))
        t = term_at(pool, t)->operands[term_at(pool, t)->op == OP_CONCAT ? end : 0];
    return term_is_const(pool, t) ? t : TERM_NONE;
}

unsigned constant_head(const term_pool *pool, term t)
{
    return term_width(pool, constant_end(pool, t, 0));
}

unsigned constant_tail(const term_pool *pool, term t)
{
    return term_width(pool, constant_end(pool, t, 1));
}

unsigned zero_head(const term_pool *pool, term t)
{
    term head = constant_end(pool, t, 0);
    return head ? leading_run(pool, head, false) : 0;
}

unsigned sign_copies(const term_pool *pool, term t)
{
    const term_node *node = term_at(pool, t);
    if (node->op == OP_SEXT)
        return node->width - operand_of(pool, node, 0)->width;
    term head = constant_end(pool, t, 0);
    return head ? leading_run(pool, head, false) + leading_run(pool, head, true) - 1 : 0;
}

term without_zero_head(const term_pool *pool, term t)
{
    const term_node *node = term_at(pool, t);
    return node->op == OP_CONCAT && is_value(pool, node->operands[0], 0) ? node->operands[1] : t;
}

enum { CONDITION_LEVELS = 4 };

/* The one condition that fixes the value of `t`, or TERM_NONE. */
static term condition_within(const term_pool *pool, term t, unsigned levels)
{
    const term_node *node = term_at(pool, t);
    if (node->width == 1 && node->op != OP_EXTRACT)
        return t;
    term found = TERM_NONE;
    for (unsigned i = 0; levels && i < node->arity; i++) {
        if (term_is_const(pool, node->operands[i]))
            continue;
        term condition = condition_within(pool, node->operands[i], levels - 1);
        if (!condition || (found && condition != found))
            return node->width == 1 ? t : TERM_NONE;
        found = condition;
    }
    return !found && node->width == 1 ? t : found;
}

static term value_given(term_pool *pool, term t, term condition, bool holds)
{
    const term_node *node = term_at(pool, t);
    if (t == condition)
        return term_bool(holds);
    if (node->op == OP_CONST)
        return t;
    term operands[3] = {TERM_NONE};
    for (unsigned i = 0; i < node->arity; i++)
        operands[i] = value_given(pool, node->operands[i], condition, holds);
    return term_rebuild(pool, node, operands);
}

term split_on_condition(term_pool *pool, const shape *s)
{
    if (s->width != 1 || (s->b && s->y->op != OP_CONST))
        return TERM_NONE;
    term condition = condition_within(pool, s->a, CONDITION_LEVELS), results[2];
    if (!condition)
        return TERM_NONE;
    term_node operation = {.op = (uint8_t)s->op, .width = 1, .value = s->lowest_bit};
    for (unsigned holds = 0; holds < 2; holds++) {
        term operands[3] = {value_given(pool, s->a, condition, holds), s->b};
        results[holds] = term_rebuild(pool, &operation, operands);
    }
    /* A bit that was cut out as part of a wider slice has not been simplified as a condition. */
    const term_node *node = term_at(pool, condition);
    if (node->op == OP_EXTRACT)
        condition = term_extract(pool, node->operands[0], (unsigned)node->value, 1);
    return term_ite(pool, condition, results[1], results[0]);
}

term arithmetic_as_logic(term_pool *pool, const shape *s)
{
    term_op op = s->op == OP_MUL ? OP_AND : OP_XOR;
    return s->width == 1 ? term_binary(pool, op, s->a, s->b) : TERM_NONE;
}
