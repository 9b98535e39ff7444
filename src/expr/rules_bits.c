/* Rules that move bits about: concatenation, extraction, extension, shifts and masks. An extract
 * seldom enters an operation, since the bytes of a stored value must join to the value again. */
#include "expr/reciprocal.h"
#include "expr/rules.h"
#include "expr/slices.h"

/* A mask of more runs, such as 0x55555555, is smaller as it is. */
enum { MOST_RUNS = 9, TRUNCATION_LEVELS = 3 };

#define SHIFTS (ON(SHL) | ON(LSHR) | ON(ASHR))
#define LAYOUTS (ON(CONST) | ON(CONCAT) | ON(SEXT))

/* Arithmetic on extended operands, as when a machine computes in a register wider than the type. */
static bool is_widened_arithmetic(const term_pool *pool, const term_node *node, unsigned levels)
{
    if (levels == 0 || !op_in(node->op, ON(ADD) | ON(SUB) | ON(MUL)))
        return false;
    for (unsigned i = 0; i < 2; i++) {
        const term_node *operand = operand_of(pool, node, i);
        if (!op_in(operand->op, LAYOUTS) && !is_widened_arithmetic(pool, operand, levels - 1))
            return false;
    }
    return true;
}

static bool truncation_enters(const term_pool *pool, const term_node *node, unsigned width)
{
    return width % 32 == 0 && is_widened_arithmetic(pool, node, TRUNCATION_LEVELS);
}

static term extract_from_operands(term_pool *pool, const shape *s)
{
    term a = term_extract(pool, s->x->operands[0], s->lowest_bit, s->width);
    term b = term_extract(pool, s->x->operands[1], s->lowest_bit, s->width);
    return term_binary(pool, s->x->op, a, b);
}

static term truncate_arithmetic(term_pool *pool, const shape *s)
{
    bool enters = s->lowest_bit == 0 && truncation_enters(pool, s->x, s->width);
    return enters ? extract_from_operands(pool, s) : TERM_NONE;
}

/* Flags set into the low bytes of registers, and combined at full width. */
static term bit_of_logic(term_pool *pool, const shape *s)
{
    bool enters = s->width == 1 && op_in(s->x->op, ON(AND) | ON(OR) | ON(XOR)) &&
                  op_in(operand_of(pool, s->x, 0)->op, LAYOUTS) &&
                  op_in(operand_of(pool, s->x, 1)->op, LAYOUTS);
    return enters ? extract_from_operands(pool, s) : TERM_NONE;
}

static term take_slices(term_pool *pool, const shape *s)
{
    slices row;
    row.count = 0;
    slices_add(pool, &row, s->a, s->lowest_bit, s->width);
    const slice *only = row.items;
    if (row.count == 1 && !only->repeated && only->source != s->a)
        return term_extract(pool, only->source, only->lowest_bit, only->width);
    return slices_join(pool, &row);
}

static term join_slices_of(term_pool *pool, term high, term low, unsigned low_width)
{
    slices row;
    row.count = 0;
    slices_add(pool, &row, high, 0, term_width(pool, high));
    slices_add(pool, &row, low, 0, low_width);
    return slices_join(pool, &row);
}

/* The low half that truncate_arithmetic() made no longer shows where it came from. */
static term rejoin_truncated(term_pool *pool, const shape *s)
{
    const term_node *last = s->x;
    while (last->op == OP_CONCAT)
        last = operand_of(pool, last, 1);
    unsigned split = s->y->width;
    if (last->op != OP_EXTRACT || last->value != split ||
        !truncation_enters(pool, operand_of(pool, last, 0), split) ||
        term_extract(pool, last->operands[0], 0, split) != s->b)
        return TERM_NONE;
    return join_slices_of(pool, s->a, last->operands[0], split);
}

static term join_slices(term_pool *pool, const shape *s)
{
    return join_slices_of(pool, s->a, s->b, s->y->width);
}

static term extend_slices(term_pool *pool, const shape *s)
{
    slices row;
    row.count = 0;
    slices_repeat(pool, &row, s->a, s->x->width - 1U, s->width - s->x->width);
    slices_add(pool, &row, s->a, 0, s->x->width);
    return slices_join(pool, &row);
}

static term shift_non_negative(term_pool *pool, const shape *s)
{
    return is_non_negative(pool, s->a) ? term_binary(pool, OP_LSHR, s->a, s->b) : TERM_NONE;
}

static term shift_product(term_pool *pool, const shape *s)
{
    if (s->y->op != OP_CONST || !has_constant(pool, s->x, OP_MUL))
        return TERM_NONE;
    return term_mul(pool, s->x->operands[0], term_binary(pool, OP_SHL, s->x->operands[1], s->b));
}

/* Of a shift by a constant; at most the width. */
static unsigned shift_count(const term_pool *pool, const shape *s)
{
    bool within = s->y->value < s->width && is_value(pool, s->b, s->y->value);
    return within ? (unsigned)s->y->value : s->width;
}

static term shift_reciprocal(term_pool *pool, const shape *s)
{
    return s->y->op == OP_CONST ? quotient_by_reciprocal(pool, s->a, shift_count(pool, s))
                                : TERM_NONE;
}

static term shift_by_constant(term_pool *pool, const shape *s)
{
    if (s->y->op != OP_CONST)
        return TERM_NONE;
    unsigned count = shift_count(pool, s), kept = s->width - count;
    if (count == 0)
        return s->a;
    slices row;
    row.count = 0;
    if (s->op == OP_ASHR)
        slices_repeat(pool, &row, s->a, s->width - 1, count);
    if (s->op == OP_LSHR)
        slices_add(pool, &row, term_const(pool, count, 0), 0, count);
    if (kept)
        slices_add(pool, &row, s->a, s->op == OP_SHL ? 0 : count, kept);
    if (s->op == OP_SHL)
        slices_add(pool, &row, term_const(pool, count, 0), 0, count);
    return slices_join(pool, &row);
}

/* The bits in which the result is that of `own`, whatever the unknown bits are. */
static wide bits_passed(term_op op, const known_bits *own, const known_bits *other)
{
    if (op == OP_AND)
        return wide_apply(OP_OR, TERM_MAX_BITS, TERM_MAX_BITS, &own->zeros, &other->ones);
    if (op == OP_OR)
        return wide_apply(OP_OR, TERM_MAX_BITS, TERM_MAX_BITS, &own->ones, &other->zeros);
    return other->zeros;
}

/* How many bits in a row are set, going down from just below `end`. */
static unsigned run_below(const wide *bits, unsigned end)
{
    unsigned start = end;
    while (start > 0 && wide_bit(bits, start - 1))
        start--;
    return end - start;
}

term select_bits(term_pool *pool, const shape *s)
{
    const term_facts *x = &s->x->facts, *y = &s->y->facts;
    if (s->width <= 64 && (x->zeros | x->ones | y->zeros | y->ones) != low_mask(s->width))
        return TERM_NONE;
    known_bits a = known_bits_of(pool, s->a), b = known_bits_of(pool, s->b);
    wide from_a = bits_passed(s->op, &a, &b), from_b = bits_passed(s->op, &b, &a);
    slices row;
    row.count = 0;
    for (unsigned end = s->width, runs = 0; end > 0; runs++) {
        unsigned run_a = run_below(&from_a, end), run_b = run_below(&from_b, end);
        unsigned run = run_a >= run_b ? run_a : run_b;
        if (run == 0 || runs == MOST_RUNS)
            return TERM_NONE;
        end -= run;
        slices_add(pool, &row, run_a >= run_b ? s->a : s->b, end, run);
    }
    return slices_join(pool, &row);
}

const rule bit_rules[] = {
    {"truncate-arithmetic", ON(EXTRACT), truncate_arithmetic},
    {"bit-of-choice", ON(EXTRACT), split_on_condition},
    {"bit-of-logic", ON(EXTRACT), bit_of_logic},
    {"take-slices", ON(EXTRACT), take_slices},
    {"rejoin-truncated", ON(CONCAT), rejoin_truncated},
    {"join-slices", ON(CONCAT), join_slices},
    {"extend-slices", ON(SEXT), extend_slices},
    {"shift-non-negative", ON(ASHR), shift_non_negative},
    {"shift-product", ON(SHL), shift_product},
    {"shift-reciprocal", ON(LSHR), shift_reciprocal},
    {"shift-by-constant", SHIFTS, shift_by_constant},
    {NULL, 0, NULL},
};
