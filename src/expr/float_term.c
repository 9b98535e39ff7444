/* Few identities hold of floats. These bring together the forms that compilers choose among, and
 * keep every bit of the result, a NaN's too. */
#include "expr/float_term.h"

#include "expr/lookup.h"
#include "expr/rules.h"

static bool is_narrow_constant(const term_pool *pool, term t)
{
    return term_is_const(pool, t) && term_width(pool, t) <= 64;
}

static bool is_constant_number(const term_pool *pool, term t)
{
    return is_narrow_constant(pool, t) && !float_is_nan(term_width(pool, t), term_value(pool, t));
}

/* What an exact conversion widens, or TERM_NONE. */
static term before_widening(const term_pool *pool, term t)
{
    const term_node *node = term_at(pool, t);
    if (node->op != OP_FLOAT)
        return TERM_NONE;
    float_operation op = float_operation_of(node);
    bool widens = op.kind == FLOAT_CONVERT && !op.gives_flags && !op.flushes_operands &&
                  !op.flushes_result && term_width(pool, node->operands[0]) < node->width;
    return widens ? node->operands[0] : TERM_NONE;
}

/* Of a widened float with another, or with a constant; TERM_NONE if it cannot be narrowed. */
static term compare_narrow(term_pool *pool, unsigned relations, term narrow, term b)
{
    unsigned width = term_width(pool, narrow);
    term other = before_widening(pool, b);
    if (term_is_const(pool, b)) {
        float_operation down = {FLOAT_CONVERT, ROUND_DOWN, .target = (uint8_t)width};
        other = term_float(pool, down, b, TERM_NONE, TERM_NONE);
        down.gives_flags = true;
        /* No float equals such a constant, and those below it are those up to `other`. */
        if (term_value(pool, term_float(pool, down, b, TERM_NONE, TERM_NONE)) & RAISED_INEXACT)
            relations = (relations & IS_GREATER) | (relations & IS_LESS ? IS_LESS | IS_EQUAL : 0);
    }
    return term_width(pool, other) == width ? term_float_compare(pool, relations, narrow, other)
                                            : TERM_NONE;
}

static term simplify_comparison(term_pool *pool, float_operation op, term a, term b)
{
    op.kind = FLOAT_COMPARE;
    op.flushes_result = false;
    if (!term_is_const(pool, b) &&
        (term_is_const(pool, a) || term_hash(pool, a) > term_hash(pool, b))) {
        op.relations = (uint8_t)mirrored_relations(op.relations);
        return term_float(pool, op, b, a, TERM_NONE);
    }
    if (op.relations == IS_ORDERED && is_constant_number(pool, b))
        b = a;
    if (a == b)
        op.relations = op.relations & IS_EQUAL ? IS_ORDERED : 0;
    if (!op.relations)
        return TERM_FALSE;
    term narrow = op.flushes_operands ? TERM_NONE : before_widening(pool, a);
    term simpler = narrow ? compare_narrow(pool, op.relations, narrow, b) : TERM_NONE;
    return simpler ? simpler : build_float(pool, op, a, b, TERM_NONE);
}

/* A double has over twice a float's digits, so rounding to one first does not change what the basic
 * operations on floats give: (float)((double)a * b) is a * b. */
static term simplify_narrowing(term_pool *pool, float_operation op, term x)
{
    term_node inner = *term_at(pool, x);
    float_operation first = float_operation_of(&inner),
                    plain = {first.kind, op.rounding, .target = 64};
    term operands[3] = {TERM_NONE};
    bool suits = inner.op == OP_FLOAT && first.kind <= FLOAT_SQUARE_ROOT &&
                 inner.value == float_pack(plain) && op.target == 32 && !op.flushes_operands &&
                 !op.flushes_result;
    for (unsigned i = 0; suits && i < inner.arity; i++) {
        operands[i] = before_widening(pool, inner.operands[i]);
        suits = term_width(pool, operands[i]) == 32;
    }
    if (!suits)
        return build_float(pool, op, x, TERM_NONE, TERM_NONE);
    op.kind = first.kind;
    return term_float(pool, op, operands[0], operands[1], TERM_NONE);
}

/* Of a power of two, if both are normal; or else 0. */
static uint64_t exact_reciprocal(unsigned width, uint64_t bits)
{
    float_format f = float_format_of(width);
    uint64_t field = (bits & float_infinity(width)) >> (f.precision - 1),
             twice = 2 * (uint64_t)float_bias(f);
    if (bits & low_mask(f.precision - 1) || !field || field >= twice)
        return 0;
    return (bits & sign_bit(width)) | (twice - field) << (f.precision - 1);
}

static term simplify_arithmetic(term_pool *pool, float_operation op, term a, term b)
{
    unsigned width = term_width(pool, a);
    uint64_t constant = term_value(pool, b);
    if (op.kind == FLOAT_ADD && a == b && width <= 64) {
        op.kind = FLOAT_MULTIPLY;
        b = term_const(pool, width, sign_bit(width - 1)); /* two */
    } else if (op.kind == FLOAT_SUBTRACT && is_constant_number(pool, b)) {
        op.kind = FLOAT_ADD;
        b = term_const(pool, width, constant ^ sign_bit(width));
    } else if (op.kind == FLOAT_DIVIDE && is_narrow_constant(pool, b) &&
               exact_reciprocal(width, constant)) {
        op.kind = FLOAT_MULTIPLY;
        b = term_const(pool, width, exact_reciprocal(width, constant));
    }
    bool swaps = (op.kind == FLOAT_ADD || op.kind == FLOAT_MULTIPLY) && is_constant_number(pool, a);
    return b ? build_float(pool, op, swaps ? b : a, swaps ? a : b, TERM_NONE) : TERM_NONE;
}

static term simplify_from_integer(term_pool *pool, float_operation op, term n)
{
    const term_node *node = term_at(pool, n);
    if (op.kind == FLOAT_FROM_SIGNED && node->op == OP_SEXT)
        return term_float(pool, op, node->operands[0], TERM_NONE, TERM_NONE);
    unsigned used = bit_length(node->facts.range.most);
    if (used && used < node->width) {
        op.kind = FLOAT_FROM_UNSIGNED;
        n = term_extract(pool, n, 0, used);
    }
    return n ? build_float(pool, op, n, TERM_NONE, TERM_NONE) : TERM_NONE;
}

/* An integer that a float holds exactly comes back as it was. */
static term simplify_to_signed(term_pool *pool, float_operation op, term x)
{
    const term_node *node = term_at(pool, x);
    float_operation first = float_operation_of(node);
    if (node->op == OP_FLOAT && float_takes_integer(first) && !first.gives_flags) {
        unsigned width = term_width(pool, node->operands[0]);
        bool is_signed = first.kind == FLOAT_FROM_SIGNED;
        if (width <= float_format_of(node->width).precision && width + !is_signed <= op.target)
            return (is_signed ? term_sext : term_zext)(pool, node->operands[0], op.target);
    }
    return build_float(pool, op, x, TERM_NONE, TERM_NONE);
}

term term_float(term_pool *pool, float_operation op, term a, term b, term c)
{
    unsigned arity = float_arity(op);
    a = term_expand(pool, a);
    b = arity > 1 ? term_expand(pool, b) : TERM_NONE;
    c = arity > 2 ? term_expand(pool, c) : TERM_NONE;
    if (!a || (arity > 1 && !b) || (arity > 2 && !c))
        return TERM_NONE;
    if (float_compares(op) && op.gives_flags)
        op.relations = 0;
    if (op.relations & IS_UNORDERED) {
        op.relations = ~op.relations & IS_ORDERED;
        return term_not(pool, term_float(pool, op, a, b, c));
    }
    if (!pool->rewrite || op.gives_flags)
        return build_float(pool, op, a, b, c);
    if (float_compares(op))
        return simplify_comparison(pool, op, a, b);
    if (op.kind == FLOAT_TO_SIGNED)
        return simplify_to_signed(pool, op, a);
    if (op.kind == FLOAT_CONVERT)
        return simplify_narrowing(pool, op, a);
    if (float_takes_integer(op))
        return simplify_from_integer(pool, op, a);
    return op.kind <= FLOAT_DIVIDE ? simplify_arithmetic(pool, op, a, b)
                                   : build_float(pool, op, a, b, c);
}

term term_float_compare(term_pool *pool, unsigned relations, term a, term b)
{
    float_operation op = {FLOAT_COMPARE, .relations = (uint8_t)relations,
                          .target = (uint8_t)term_width(pool, a)};
    return term_float(pool, op, a, b, TERM_NONE);
}

/* The comparison that a term is, or denies; or NULL. */
static const term_node *comparison_in(const term_pool *pool, term t, float_operation *op)
{
    const term_node *node = term_at(pool, t);
    bool is_denied = node->op == OP_NOT;
    node = is_denied ? operand_of(pool, node, 0) : node;
    *op = float_operation_of(node);
    op->relations ^= is_denied ? IS_ORDERED | IS_UNORDERED : 0;
    return is_float_comparison(node) ? node : NULL;
}

term term_either_relation(term_pool *pool, term a, term b)
{
    float_operation first, second;
    const term_node *x = comparison_in(pool, a, &first), *y = comparison_in(pool, b, &second);
    if (!x || !y || x->operands[0] != y->operands[0] || x->operands[1] != y->operands[1] ||
        first.flushes_operands != second.flushes_operands)
        return term_or(pool, a, b);
    first.relations |= second.relations;
    return term_float(pool, first, x->operands[0], x->operands[1], TERM_NONE);
}

/* A signed count of the floats from zero, with room for a difference. */
static term steps_from_zero(term_pool *pool, term x)
{
    unsigned width = term_width(pool, x);
    term size = term_zext(pool, term_extract(pool, x, 0, width - 1), width + 1);
    term negative = term_extract(pool, x, width - 1, 1);
    return term_ite(pool, negative, term_neg(pool, size), size);
}

term term_floats_within(term_pool *pool, term a, term b, uint64_t ulps)
{
    if (!a || !b)
        return TERM_NONE;
    unsigned width = term_width(pool, a);
    term a_is_nan = term_is_nan(pool, a), near = term_float_compare(pool, IS_EQUAL, a, b);
    term both_nans = term_and(pool, a_is_nan, term_is_nan(pool, b));
    if (ulps) {
        term most = term_const(pool, width + 1, ulps < low_mask(width) ? ulps : low_mask(width));
        term from = steps_from_zero(pool, a),
             apart = term_sub(pool, steps_from_zero(pool, b), from);
        near = term_sle(pool, apart, most);
        near = term_and(pool, near, term_sle(pool, term_neg(pool, most), apart));
        near = term_and(pool, near, term_float_compare(pool, IS_ORDERED, a, b));
    }
    return term_or(pool, both_nans, near);
}
