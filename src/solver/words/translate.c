#include "solver/words/translate.h"

#include <stdlib.h>

#include "expr/operation.h"
#include "solver/words/flag.h"
#include "solver/words/inequality.h"
#include "solver/words/quotient.h"

/* A product beyond these is not multiplied out. */
enum { MOST_PRODUCT_SUMMANDS = 1200, MOST_PRODUCT_BITS = 280, MOST_PRODUCT_DEGREE = 4 };
enum { MOST_MASK_RUNS = 8, MOST_FRESH_STARTS = 48 };

ASSERT_NO_OTHER_HAS_THREE_OPERANDS;

static poly residue(const translation *t, term x) { return column_get(&t->residues, x); }

static poly value(translation *t, term x, bool is_signed)
{
    uint32_t known = column_get(&t->values[is_signed], x);
    if (known)
        return known - 1;
    poly wrapped = wrap(t->algebra, residue(t, x), term_width(t->pool, x), is_signed);
    column_set(t->algebra->heap, &t->values[is_signed], x, wrapped + 1);
    return wrapped;
}

/* Whichever of a residue and its reduced form has the smaller span. */
static poly tightest(algebra *g, poly p, unsigned width)
{
    poly reduced = poly_reduce(g, p, power_of_two(width), NULL);
    return integer_less(span_size(span_of(g, reduced)), span_size(span_of(g, p))) ? reduced : p;
}

static poly named(algebra *g, poly p)
{
    atom x = 0;
    if (poly_is_constant(g, p) || poly_is_atom(g, p, &x))
        return p;
    return atom_within(g, (atom_meaning){ATOM_NAME, p, POLY_ZERO, POLY_ZERO}, span_of(g, p));
}

static bool product_is_small(algebra *g, poly a, poly b)
{
    return poly_size(g, a) * poly_size(g, b) <= MOST_PRODUCT_SUMMANDS &&
           magnitude_bits(g, a) + magnitude_bits(g, b) <= MOST_PRODUCT_BITS &&
           poly_degree(g, a, false) + poly_degree(g, b, false) <= MOST_PRODUCT_DEGREE &&
           poly_degree(g, a, true) + poly_degree(g, b, true) <= MOST_PRODUCT_DEGREE;
}

/* Of residues. */
static poly multiply(algebra *g, poly a, poly b, unsigned width)
{
    if (poly_is_constant(g, a) || poly_is_constant(g, b)) {
        poly scaled = poly_multiply(g, a, b);
        bool is_large = magnitude_bits(g, scaled) > 2 * width + 2;
        return is_large ? poly_reduce(g, scaled, power_of_two(width), NULL) : scaled;
    }
    a = tightest(g, a, width);
    b = tightest(g, b, width);
    if (product_is_small(g, a, b))
        return spanned_product(g, a, b);
    a = named(g, wrap(g, a, width, false));
    return spanned_product(g, a, named(g, wrap(g, b, width, false)));
}

static poly negate_where(algebra *g, poly flag, poly p)
{
    poly sign = poly_add_multiple(g, POLY_ONE, integer_from(-2), flag);
    return product_is_small(g, sign, p) ? spanned_product(g, sign, p)
                                        : choose(g, flag, poly_negate(g, p), p);
}

static poly magnitude(algebra *g, poly is_negative, poly p)
{
    span s = span_of(g, p);
    poly result = negate_where(g, is_negative, p);
    narrow_as_fact(g, result,
                   (span){integer_from(0), integer_max(s.most, integer_negate(s.least))});
    return result;
}

/* Rounded toward zero, and zero for a divisor of zero. */
static poly truncated_quotient(algebra *g, poly a, poly b)
{
    poly a_negative = flag_less(g, a, POLY_ZERO), b_negative = flag_less(g, b, POLY_ZERO);
    poly size = magnitude(g, b_negative, b);
    if (!poly_is_constant(g, size) || size == POLY_ZERO) {
        poly quotient = quotient_of(g, magnitude(g, a_negative, a), size);
        return negate_where(g, b_negative, negate_where(g, a_negative, quotient));
    }
    integer divisor = poly_constant_part(g, size);
    poly raised = poly_add_multiple(g, a, integer_plus(divisor, -1), a_negative);
    return negate_where(g, b_negative, floor_of(g, raised, divisor));
}

static poly divide(translation *t, const term_node *node)
{
    algebra *g = t->algebra;
    bool is_signed = node->op == OP_SDIV || node->op == OP_SREM;
    poly a = value(t, node->operands[0], is_signed), b = value(t, node->operands[1], is_signed);
    if (!product_is_small(g, b, b))
        b = named(g, b);
    poly quotient = is_signed ? truncated_quotient(g, a, b) : quotient_of(g, a, b);
    if (node->op == OP_UDIV || node->op == OP_SDIV) {
        poly negative = flag_less(g, a, POLY_ZERO);
        poly by_zero = is_signed ? poly_plus(g, poly_add(g, negative, negative), -1)
                                 : poly_constant(g, integer_plus(power_of_two(node->width), -1));
        return choose(g, flag_is_zero(g, b), by_zero, quotient);
    }
    poly rest = poly_subtract(g, a, poly_multiply(g, quotient, b));
    narrow_as_fact(g, rest, span_hull(span_of(g, a), span_between(0, 0)));
    return rest;
}

/* 2^count, or 2^width if that is less. */
static poly power_for_shift(translation *t, const term_node *node)
{
    algebra *g = t->algebra;
    poly count = value(t, node->operands[1], false), power = POLY_ONE;
    for (unsigned k = 0; k < node->width; k++) {
        poly is_above = flag_at_least_zero(g, poly_plus(g, count, -1 - (int64_t)k));
        power = poly_add_multiple(g, power, power_of_two(k), is_above);
    }
    return named(g, power);
}

static poly shift(translation *t, const term_node *node)
{
    poly power = power_for_shift(t, node);
    if (node->op == OP_SHL)
        return multiply(t->algebra, residue(t, node->operands[0]), power, node->width);
    return quotient_of(t->algebra, value(t, node->operands[0], node->op == OP_ASHR), power);
}

static bool bit_of(integer x, unsigned bit)
{
    return bit / 32 < x.length && x.limbs[bit / 32] >> bit % 32 & 1;
}

/* Each run of ones is a difference of two remainders. Returns false if there are many. */
static bool and_with_constant(algebra *g, poly p, integer mask, unsigned width, poly *result)
{
    mask = integer_modulo(mask, power_of_two(width));
    unsigned edges = 0;
    for (unsigned bit = 1; bit <= width; bit++)
        edges += bit_of(mask, bit) != bit_of(mask, bit - 1);
    if (edges > 2 * MOST_MASK_RUNS)
        return false;
    *result = POLY_ZERO;
    for (unsigned bit = 1; bit <= width; bit++)
        if (bit_of(mask, bit) != bit_of(mask, bit - 1))
            *result = poly_add_multiple(g, *result, integer_from(bit_of(mask, bit) ? -1 : 1),
                                        wrap(g, p, bit, false));
    narrow_as_fact(g, *result, (span){integer_from(0), mask});
    return true;
}

/* For a mask that is constant, or one of two constants, as -(x < y) is. */
static bool and_with_mask(translation *t, term x, term mask, poly *result)
{
    algebra *g = t->algebra;
    unsigned width = term_width(t->pool, x);
    scaled_form form = scaled_form_of(g, tightest(g, residue(t, mask), width));
    atom flag = 0;
    if (form.primitive == POLY_ZERO)
        return and_with_constant(g, residue(t, x), form.offset, width, result);
    poly then = POLY_ZERO, otherwise = POLY_ZERO;
    if (!poly_is_atom(g, form.primitive, &flag) || !kind_is_flag(meaning_of(g, flag).kind) ||
        !and_with_constant(g, residue(t, x), integer_add(form.offset, form.scale), width, &then) ||
        !and_with_constant(g, residue(t, x), form.offset, width, &otherwise))
        return false;
    *result = choose(g, form.primitive, then, otherwise);
    return true;
}

/* The value, not only a residue. */
static poly bitwise_and(translation *t, term x, term y)
{
    algebra *g = t->algebra;
    const term_node *left = term_at(t->pool, x), *right = term_at(t->pool, y);
    poly result = POLY_ZERO;
    if (left->width == 1)
        return flag_both(g, value(t, x, false), value(t, y, false));
    if (left->width <= 64 && (left->facts.zeros | right->facts.zeros) == low_mask(left->width))
        return POLY_ZERO;
    if (and_with_mask(t, x, y, &result) || and_with_mask(t, y, x, &result))
        return result;
    if (left->op == OP_NOT && term_at(t->pool, left->operands[0])->op != OP_NOT)
        return poly_subtract(g, value(t, y, false), bitwise_and(t, left->operands[0], y));
    if (right->op == OP_NOT && term_at(t->pool, right->operands[0])->op != OP_NOT)
        return bitwise_and(t, y, x);
    poly a = value(t, x, false), b = value(t, y, false);
    span s = {integer_from(0), integer_min(span_of(g, a).most, span_of(g, b).most)};
    return atom_within(g, (atom_meaning){ATOM_AND, a < b ? a : b, a < b ? b : a, POLY_ZERO}, s);
}

/* x + y = (x | y) + (x & y) = (x ^ y) + 2 * (x & y) */
static poly bitwise(translation *t, const term_node *node)
{
    algebra *g = t->algebra;
    term x = node->operands[0], y = node->operands[1];
    if (node->width == 1 && node->op == OP_OR) {
        poly not_x = flag_not(g, value(t, x, false));
        return flag_not(g, flag_both(g, not_x, flag_not(g, value(t, y, false))));
    }
    poly result = bitwise_and(t, x, y);
    if (node->op != OP_AND) {
        poly sum = value(t, x, false);
        sum = poly_add(g, sum, value(t, y, false));
        result = poly_add_multiple(g, sum, integer_from(node->op == OP_OR ? -1 : -2), result);
    }
    span s = {integer_from(0), integer_plus(power_of_two(node->width), -1)};
    if (node->width <= 64)
        s = (span){integer_from_words(&node->facts.range.least, 1),
                   integer_from_words(&node->facts.range.most, 1)};
    narrow_as_fact(g, result, s);
    return result;
}

/* A difference below 2^w in magnitude is congruent to zero only if it is zero. */
static poly equal(translation *t, term x, term y)
{
    algebra *g = t->algebra;
    unsigned width = term_width(t->pool, x);
    poly difference = spanned_sum(g, residue(t, x), integer_from(-1), residue(t, y));
    difference = tightest(g, difference, width);
    span s = span_of(g, difference);
    if (integer_bits(s.least) > width || integer_bits(s.most) > width) {
        bool is_signed = column_get(&t->values[true], x) || column_get(&t->values[true], y);
        difference = value(t, x, is_signed);
        difference = spanned_sum(g, difference, integer_from(-1), value(t, y, is_signed));
    }
    return flag_is_zero(g, difference);
}

static poly constant(translation *t, term x)
{
    uint64_t words[TERM_MAX_WORDS];
    term_words(t->pool, x, words);
    integer number = integer_from_words(words, TERM_MAX_WORDS);
    unsigned width = term_width(t->pool, x);
    bool is_negative = width > 1 && integer_bits(number) == width;
    return poly_constant(t->algebra,
                         is_negative ? integer_subtract(number, power_of_two(width)) : number);
}

poly translate_input(const translation *t, uint32_t variable, unsigned *byte)
{
    input_word_bytes word = input_word_around(&t->inputs, variable, byte);
    unsigned width = 8 * word.bytes;
    integer least = word.is_signed ? integer_negate(power_of_two(width - 1)) : integer_from(0);
    return atom_within(t->algebra,
                       (atom_meaning){ATOM_INPUT, word.variables[0], POLY_ZERO, POLY_ZERO},
                       (span){least, integer_plus(integer_add(least, power_of_two(width)), -1)});
}

static poly residue_of_node(translation *t, term x)
{
    algebra *g = t->algebra;
    const term_node *node = term_at(t->pool, x);
    term a = node->operands[0], b = node->operands[1];
    unsigned byte = 0;
    poly first = POLY_ZERO;
    switch ((term_op)node->op) {
    case OP_CONST:
        return constant(t, x);
    case OP_VARIABLE:
        first = translate_input(t, (uint32_t)node->value, &byte);
        return floor_of(g, first, power_of_two(8 * byte));
    case OP_NOT:
        return node->width == 1 ? flag_not(g, residue(t, a)) : opposite_of(g, residue(t, a));
    case OP_AND:
    case OP_OR:
    case OP_XOR:
        return bitwise(t, node);
    case OP_ADD:
    case OP_SUB:
        return spanned_sum(g, residue(t, a), integer_from(node->op == OP_ADD ? 1 : -1),
                           residue(t, b));
    case OP_MUL:
        return multiply(g, residue(t, a), residue(t, b), node->width);
    case OP_UDIV:
    case OP_UREM:
    case OP_SDIV:
    case OP_SREM:
        return divide(t, node);
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
        return shift(t, node);
    case OP_EQ:
        return equal(t, a, b);
    case OP_ULT:
    case OP_SLT:
        first = value(t, a, node->op == OP_SLT);
        return flag_less(g, first, value(t, b, node->op == OP_SLT));
    case OP_ITE:
        return choose(g, value(t, a, false), residue(t, b), residue(t, node->operands[2]));
    case OP_CONCAT:
        first = term_width(t->pool, a) == 1 ? value(t, a, false) : residue(t, a);
        return spanned_sum(g, value(t, b, false), power_of_two(term_width(t->pool, b)), first);
    case OP_EXTRACT:
        first = tightest(g, residue(t, a), (unsigned)node->value + node->width);
        return floor_of(g, first, power_of_two((unsigned)node->value));
    case OP_SEXT:
        return value(t, a, true);
    case OP_FLOAT:
    case OP_NONE:
    case NEVER_SOLVED:
        break;
    }
    g->failed = true;
    return POLY_ZERO;
}

poly translate_term(translation *t, term root)
{
    algebra *g = t->algebra;
    size_t done = t->cone.order.count;
    g->failed |= !cone_add(t->pool, &t->cone, root, SIZE_MAX);
    for (; done < t->cone.order.count && algebra_spend(g, 1); done++) {
        term x = t->cone.order.items[done];
        g->failed |= term_width(t->pool, x) > MOST_WORD_BITS;
        column_set(g->heap, &t->values[false], x, 0);
        column_set(g->heap, &t->values[true], x, 0);
        column_set(g->heap, &t->residues, x, g->failed ? POLY_ZERO : residue_of_node(t, x));
    }
    return g->failed ? POLY_ZERO : value(t, root, false);
}

typedef VECTOR(uint64_t) ranked_literals; /* while sorting: a depth, and below it a position */

static int compare_ranks(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

/* Shallow conditions go first: they are the bounds on inputs that simplify the deep ones. */
static void rank_literals(problem *p, ranked_literals *ranked)
{
    heap *h = p->pool->heap;
    column depths = {0};
    for (size_t i = 0; i < p->cone.order.count; i++) {
        const term_node *node = term_at(p->pool, p->cone.order.items[i]);
        uint32_t depth = 0;
        for (unsigned k = 0; k < node->arity; k++)
            if (depth < column_get(&depths, node->operands[k]))
                depth = column_get(&depths, node->operands[k]);
        column_set(h, &depths, p->cone.order.items[i], depth + (node->op != OP_CONCAT));
    }
    numbers literals = {0};
    problem_literals(p, &literals);
    for (size_t i = 0; i < literals.count; i++)
        vector_push(h, ranked,
                    (uint64_t)column_get(&depths, literal_atom(literals.items[i])) << 32 | i);
    if (ranked->count)
        qsort(ranked->items, ranked->count, sizeof *ranked->items, compare_ranks);
    for (size_t i = 0; i < ranked->count; i++)
        ranked->items[i] = literals.items[(uint32_t)ranked->items[i]];
    vector_free(h, &literals);
    column_free(h, &depths);
}

/* A condition is translated before it is assumed, so it never simplifies itself away. When it has
 * narrowed a span, the terms that later ones share with it are translated afresh. */
void translate_query(translation *t, problem *p)
{
    algebra *g = t->algebra;
    ranked_literals ranked = {0};
    input_words_find(&t->inputs, t->pool, &p->cone);
    rank_literals(p, &ranked);
    unsigned fresh_starts = 0;
    for (size_t i = 0; i < ranked.count && algebra_spend(g, 1); i++) {
        literal l = (literal)ranked.items[i];
        poly flag = translate_term(t, literal_atom(l));
        flag = literal_wants(l) ? flag : flag_not(g, flag);
        vector_push(g->heap, &t->flags, flag);
        if (flag == POLY_ZERO)
            break;
        if (assume_flag(g, flag) && fresh_starts++ < MOST_FRESH_STARTS)
            cone_clear(&t->cone);
    }
    algebra_spend(g, 0);
    vector_free(g->heap, &ranked);
}

void translation_free(translation *t)
{
    heap *h = t->algebra->heap;
    input_words_free(h, &t->inputs);
    cone_free(h, &t->cone);
    column_free(h, &t->residues);
    column_free(h, &t->values[false]);
    column_free(h, &t->values[true]);
    vector_free(h, &t->flags);
}
