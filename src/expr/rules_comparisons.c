/* Rules for EQ, ULT and SLT. They bring a condition to its narrowest operands, with any constant
 * second, so that the ways of asking one question meet in one term. */
#include "expr/operation.h"
#include "expr/rules.h"
#include "expr/signed_range.h"
#include "expr/slices.h"
#include "expr/summands.h"
#include "expr/truth_table.h"

#define ORDERS (ON(ULT) | ON(SLT))
#define COMPARISONS (ON(EQ) | ORDERS)

enum { CHOICE_LEVELS = 3 };

static term compare_with_itself(term_pool *pool, const shape *s)
{
    (void)pool;
    return s->a == s->b ? term_bool(s->op == OP_EQ) : TERM_NONE;
}

static term compare_bits(term_pool *pool, const shape *s)
{
    if (s->x->width != 1)
        return TERM_NONE;
    if (s->op == OP_EQ)
        return term_xor(pool, s->a, term_not(pool, s->b));
    return s->op == OP_ULT ? term_and(pool, term_not(pool, s->a), s->b)
                           : term_and(pool, s->a, term_not(pool, s->b));
}

static term constant_second(term_pool *pool, const shape *s)
{
    if (s->x->op != OP_CONST)
        return TERM_NONE;
    term next = term_add(pool, s->a, term_const(pool, s->x->width, 1));
    if (term_binary(pool, s->op, s->a, next) == TERM_FALSE)
        return TERM_FALSE;
    return term_not(pool, term_binary(pool, s->op, s->b, next));
}

/* A choice between one and zero may have become an extended condition. */
static bool is_constant_tree(const term_pool *pool, term t, unsigned levels)
{
    const term_node *node = term_at(pool, t);
    if (node->op != OP_ITE || levels == 0)
        return node->op == OP_CONST || term_width(pool, without_zero_head(pool, t)) == 1;
    return is_constant_tree(pool, node->operands[1], levels - 1) &&
           is_constant_tree(pool, node->operands[2], levels - 1);
}

static term compare_leaves(term_pool *pool, const shape *s)
{
    if (s->y->op != OP_CONST || s->x->op != OP_ITE || !is_constant_tree(pool, s->a, CHOICE_LEVELS))
        return TERM_NONE;
    term then = term_binary(pool, s->op, s->x->operands[1], s->b);
    term otherwise = term_binary(pool, s->op, s->x->operands[2], s->b);
    return term_ite(pool, s->x->operands[0], then, otherwise);
}

static term signed_as_unsigned(term_pool *pool, const shape *s)
{
    bool same_sign = is_non_negative(pool, s->a) && is_non_negative(pool, s->b);
    return same_sign ? term_ult(pool, s->a, s->b) : TERM_NONE;
}

static term compare_part(term_pool *pool, term_op op, term a, term b, unsigned lowest_bit,
                         unsigned width)
{
    a = term_extract(pool, a, lowest_bit, width);
    return term_binary(pool, op, a, term_extract(pool, b, lowest_bit, width));
}

static term drop_heads(term_pool *pool, const shape *s)
{
    unsigned head_a = constant_head(pool, s->a), head_b = constant_head(pool, s->b);
    unsigned head = head_a < head_b ? head_a : head_b;
    if (s->x->op == OP_CONCAT && s->y->op == OP_CONCAT && s->x->operands[0] == s->y->operands[0])
        head = operand_of(pool, s->x, 0)->width;
    unsigned rest = s->x->width - head;
    if (head == 0 || rest == 0)
        return TERM_NONE;
    term same_head = compare_part(pool, OP_EQ, s->a, s->b, rest, head);
    if (!term_is_const(pool, same_head))
        return TERM_NONE;
    if (same_head == TERM_FALSE)
        return compare_part(pool, s->op, s->a, s->b, rest, head);
    return compare_part(pool, s->op == OP_EQ ? OP_EQ : OP_ULT, s->a, s->b, 0, rest);
}

/* Such a constant lies between the greatest and the least value of the extension, unsigned. */
static term beyond_extension(term_pool *pool, const shape *s)
{
    if (s->x->op != OP_SEXT || s->y->op != OP_CONST ||
        sign_copies(pool, s->b) >= sign_copies(pool, s->a))
        return TERM_NONE;
    if (s->op == OP_ULT)
        return term_sle(pool, term_const(pool, s->x->width, 0), s->a);
    return term_bool(s->op == OP_SLT && is_non_negative(pool, s->b));
}

static term drop_sign_copies(term_pool *pool, const shape *s)
{
    unsigned copies_a = sign_copies(pool, s->a), copies_b = sign_copies(pool, s->b);
    unsigned spare = copies_a < copies_b ? copies_a : copies_b;
    return spare ? compare_part(pool, s->op, s->a, s->b, 0, s->x->width - spare) : TERM_NONE;
}

static term drop_tails(term_pool *pool, const shape *s)
{
    unsigned tail_a = constant_tail(pool, s->a), tail_b = constant_tail(pool, s->b);
    unsigned tail = tail_a < tail_b ? tail_a : tail_b, rest = s->x->width - tail;
    if (tail == 0 || rest == 0)
        return TERM_NONE;
    term on_tie = compare_part(pool, s->op == OP_EQ ? OP_EQ : OP_ULT, s->a, s->b, 0, tail);
    if (!term_is_const(pool, on_tie))
        return TERM_NONE;
    if (s->op == OP_EQ)
        return term_and(pool, on_tie, compare_part(pool, OP_EQ, s->a, s->b, tail, rest));
    if (on_tie == TERM_TRUE)
        return term_not(pool, compare_part(pool, s->op, s->b, s->a, tail, rest));
    return compare_part(pool, s->op, s->a, s->b, tail, rest);
}

static term order_at_edge(term_pool *pool, const shape *s)
{
    if (is_value(pool, s->b, 0))
        return TERM_FALSE;
    if (is_value(pool, s->b, 1))
        return term_eq(pool, s->a, term_const(pool, s->x->width, 0));
    return is_all_ones(pool, s->b) ? term_ne(pool, s->a, s->b) : TERM_NONE;
}

/* A bound within the range of a sum moves with it, if no end of the range wraps past the other. */
static term move_offset(term_pool *pool, const shape *s)
{
    if (s->y->op != OP_CONST || s->x->width > 64 || !has_constant(pool, s->x, OP_ADD))
        return TERM_NONE;
    interval range = term_range(pool, s->x->operands[0]);
    uint64_t offset = term_value(pool, s->x->operands[1]), mask = low_mask(s->x->width);
    if (s->y->value < ((range.least + offset) & mask) ||
        s->y->value > ((range.most + offset) & mask))
        return TERM_NONE;
    return term_ult(pool, s->x->operands[0], term_sub(pool, s->b, s->x->operands[1]));
}

/* a + b < a is how programs ask whether the sum wrapped. */
static term carry_test(term_pool *pool, const shape *s)
{
    term addend = s->x->op == OP_ADD ? other_operand(s->x, s->b) : TERM_NONE;
    if (!addend)
        return TERM_NONE;
    if (term_is_const(pool, addend))
        return term_ult(pool, term_not(pool, addend), s->b);
    bool fits = s->x->width <= 64 &&
                term_range(pool, addend).most <= low_mask(s->x->width) - s->y->facts.range.most;
    return fits ? TERM_FALSE : TERM_NONE;
}

static term zero_difference(term_pool *pool, const shape *s)
{
    if (!op_in(s->x->op, ON(SUB) | ON(XOR)) || !is_value(pool, s->b, 0))
        return TERM_NONE;
    return term_eq(pool, s->x->operands[0], s->x->operands[1]);
}

/* Newton's iteration doubles the correct low bits, and an odd number starts with three. */
static uint64_t inverse_of_odd(uint64_t odd)
{
    uint64_t inverse = odd;
    while (odd * inverse != 1)
        inverse *= 2 - odd * inverse;
    return inverse;
}

static term invert_operation(term_pool *pool, const shape *s)
{
    term first = s->x->operands[0], second = s->x->operands[1];
    if (s->y->op != OP_CONST)
        return TERM_NONE;
    if (s->x->op == OP_NOT)
        return term_eq(pool, first, term_not(pool, s->b));
    if (s->x->op == OP_SUB && term_is_const(pool, first))
        return term_eq(pool, second, term_sub(pool, first, s->b));
    if (has_constant(pool, s->x, OP_ADD))
        return term_eq(pool, first, term_sub(pool, s->b, second));
    if (has_constant(pool, s->x, OP_XOR))
        return term_eq(pool, first, term_xor(pool, s->b, second));
    if (!has_constant(pool, s->x, OP_MUL) || s->x->width > 64 || term_value(pool, second) % 2 == 0)
        return TERM_NONE;
    uint64_t solution = s->y->value * inverse_of_odd(term_value(pool, second));
    return term_eq(pool, first, term_const(pool, s->x->width, solution));
}

static term equal_summands(term_pool *pool, const shape *s)
{
    term a = s->a, b = s->b;
    if (s->y->op == OP_CONST || !drop_shared_summand(pool, &a, &b, false))
        return TERM_NONE;
    return term_eq(pool, a, b);
}

/* Both sides are the same one-to-one function of something. */
static term equal_images(term_pool *pool, const shape *s)
{
    if (s->x->op != s->y->op || !op_in(s->x->op, ON(NOT) | ON(XOR) | ON(ADD)))
        return TERM_NONE;
    if (s->x->op == OP_NOT)
        return term_eq(pool, s->x->operands[0], s->y->operands[0]);
    term result = term_eq(pool, s->x->operands[0], other_operand(s->y, s->x->operands[1]));
    return result ? result
                  : term_eq(pool, s->x->operands[1], other_operand(s->y, s->x->operands[0]));
}

static term survives_truncation(term_pool *pool, term whole, term extension)
{
    const term_node *x = term_at(pool, whole);
    if (!op_in(x->op, ON(ADD) | ON(SUB) | ON(MUL)))
        return TERM_NONE;
    bool is_signed = term_at(pool, extension)->op == OP_SEXT;
    term part =
        is_signed ? term_at(pool, extension)->operands[0] : without_zero_head(pool, extension);
    unsigned kept = term_width(pool, part), lost = x->width - kept;
    if (lost == 0 || term_extract(pool, whole, 0, kept) != part)
        return TERM_NONE;
    if (!is_signed)
        return term_eq(pool, term_extract(pool, whole, kept, lost), term_const(pool, lost, 0));
    if (x->width > 64)
        return TERM_NONE;
    signed_interval range = signed_range(pool, whole, &x->facts);
    int64_t limit = (int64_t)sign_bit(kept);
    return range.least >= -limit && range.most < limit ? TERM_TRUE : TERM_NONE;
}

/* Overflow is checked by computing wider, and comparing with the result truncated and extended. */
static term overflow_test(term_pool *pool, const shape *s)
{
    term result = survives_truncation(pool, s->a, s->b);
    return result ? result : survives_truncation(pool, s->b, s->a);
}

static bool is_same_bit(const slice *a, unsigned a_left, const slice *b, unsigned b_left)
{
    return a->source == b->source && !a->repeated && !b->repeated &&
           a->lowest_bit + a_left == b->lowest_bit + b_left;
}

/* The longest run of bits that two concatenations take from the same place, and put in the same.
 * The rows are large, and must not stay on the stack while rules recurse. */
static __attribute__((noinline)) interval longest_shared_run(term_pool *pool, const shape *s)
{
    slices rows[2];
    for (unsigned i = 0; i < 2; i++) {
        rows[i].count = 0;
        slices_add(pool, &rows[i], i ? s->b : s->a, 0, s->x->width);
    }
    interval longest = {0, 0}; /* from `least`, up to and not including `most` */
    if (pool->heap->exhausted)
        return longest;
    const slice *a = rows[0].items, *b = rows[1].items;
    unsigned a_left = a->width, b_left = b->width;
    for (unsigned top = s->x->width; top;) {
        unsigned width = a_left < b_left ? a_left : b_left;
        if (is_same_bit(a, a_left, b, b_left) && width > longest.most - longest.least)
            longest = (interval){top - width, top};
        top -= width;
        a_left = a_left > width || !top ? a_left - width : (++a)->width;
        b_left = b_left > width || !top ? b_left - width : (++b)->width;
    }
    return longest;
}

static term without_bits(term_pool *pool, term t, interval bits)
{
    unsigned above = term_width(pool, t) - (unsigned)bits.most, below = (unsigned)bits.least;
    term high = above ? term_extract(pool, t, (unsigned)bits.most, above) : TERM_NONE;
    term low = below ? term_extract(pool, t, 0, below) : TERM_NONE;
    return above && below ? term_concat(pool, high, low) : above ? high : low;
}

/* A word with one field replaced equals the word if the field had that value. */
static term drop_shared_bits(term_pool *pool, const shape *s)
{
    if (s->x->op != OP_CONCAT || s->y->op != OP_CONCAT || s->x->width > 64)
        return TERM_NONE;
    interval shared = longest_shared_run(pool, s);
    if (!shared.most)
        return TERM_NONE;
    return term_eq(pool, without_bits(pool, s->a, shared), without_bits(pool, s->b, shared));
}

/* A look-up in a table of constants passes a test for one pattern of its index's bits, or fails
 * it for one: base64[x & 63] == '/' says that six bits are set. The stage `bytes` does better
 * where the index comes from one byte. */
static term compare_table(term_pool *pool, const shape *s)
{
    truth_table table;
    if (s->x->op != OP_ITE || s->y->op != OP_CONST || s->x->variable != VARIABLES_MANY ||
        !truth_table_of(pool, s->a, UINT64_MAX, &table))
        return TERM_NONE;
    unsigned width = s->x->width;
    for (unsigned row = 0; row < 1U << table.count; row++)
        table.rows[row] = operation_apply(s->op, 1, width, table.rows[row], s->y->value, 0);
    return truth_table_as_pattern(pool, &table);
}

const rule comparison_rules[] = {
    {"compare-with-itself", COMPARISONS, compare_with_itself},
    {"compare-bits", COMPARISONS, compare_bits},
    {"constant-second", ORDERS, constant_second},
    {"compare-choice", COMPARISONS, split_on_condition},
    {"compare-leaves", COMPARISONS, compare_leaves},
    {"compare-table", COMPARISONS, compare_table},
    {"signed-as-unsigned", ON(SLT), signed_as_unsigned},
    {"drop-heads", COMPARISONS, drop_heads},
    {"beyond-extension", COMPARISONS, beyond_extension},
    {"drop-sign-copies", COMPARISONS, drop_sign_copies},
    {"drop-tails", COMPARISONS, drop_tails},
    {"drop-shared-bits", ON(EQ), drop_shared_bits},
    {"order-at-edge", ON(ULT), order_at_edge},
    {"move-offset", ON(ULT), move_offset},
    {"carry-test", ON(ULT), carry_test},
    {"zero-difference", ON(EQ), zero_difference},
    {"invert-operation", ON(EQ), invert_operation},
    {"overflow-test", ON(EQ), overflow_test},
    {"equal-summands", ON(EQ), equal_summands},
    {"equal-images", ON(EQ), equal_images},
    {NULL, 0, NULL},
};
