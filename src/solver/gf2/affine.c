/* Shifts, rotations, masks and exclusive ors are linear. So is a choice between two words that
 * differ by a constant, and hence a read of a CRC's table, level by level.
 *
 * Hashes alternate those with odd factors. A product or sum is therefore also kept as a multiple of
 * one earlier word: once x ^ x >> 33 has been undone, (x * c) * d is seen to be x * (c * d), which
 * is x again if d is the inverse of c. */
#include "solver/gf2/affine.h"

#include "expr/operation.h"

enum { BIT_COST = 8, TERM_COST = 50 };

static bit_word word_of(const affine_terms *a, term t) { return column_get(&a->word_of, t); }

static bit_word word_from(affine_terms *a, const xor_sum *bits, unsigned width)
{
    return intern(a->sums.heap, &a->words, bits, width);
}

static xor_sum sum_and(affine_terms *a, xor_sum x, xor_sum y)
{
    xor_sum low = x < y ? x : y, high = x < y ? y : x;
    if (low == SUM_ZERO || low == (high ^ 1))
        return SUM_ZERO;
    if (low == SUM_ONE || low == high)
        return high;
    /* (x ^ j) & (y ^ k) = x & y ^ k & x ^ j & y ^ j & k, so one gate serves all four signs. */
    uint64_t *gate = map_insert(a->sums.heap, &a->gates, (uint64_t)(low >> 1) << 32 | high >> 1);
    if (!gate)
        return SUM_ZERO;
    if (!*gate)
        *gate = new_base_bit(&a->sums);
    xor_sum result = sum_xor(&a->sums, (xor_sum)*gate, high & 1 ? low & ~1U : SUM_ZERO);
    return sum_xor(&a->sums, result, low & 1 ? high : SUM_ZERO);
}

/* New base bits for the term's value, unless this operation has been met before. */
static bit_word opaque(affine_terms *a, const uint32_t *operation, size_t length,
                       const term_node *node)
{
    uint32_t number = intern(a->sums.heap, &a->operations, operation, length);
    if (column_get(&a->results, number))
        return column_get(&a->results, number);
    xor_sum bits[TERM_MAX_BITS];
    uint64_t known = node->width <= 64 ? node->facts.zeros | node->facts.ones : 0;
    for (unsigned i = 0; i < node->width; i++)
        bits[i] = i < 64 && known >> i & 1 ? node->facts.ones >> i & 1 : new_base_bit(&a->sums);
    bit_word word = word_from(a, bits, node->width);
    column_set(a->sums.heap, &a->results, number, word);
    return word;
}

ASSERT_NO_OTHER_HAS_THREE_OPERANDS;

/* The values of a word where `*only` is 0 and 1. Returns false if it holds another sum. */
static bool values_by_one_sum(const affine_terms *a, bit_word w, xor_sum *only, uint64_t values[2])
{
    for (unsigned i = 0; i < word_width(a, w); i++) {
        xor_sum bit = word_bit(a, w, i), varying = bit & ~1U;
        if (i >= 64 || (varying && *only && varying != *only))
            return false;
        *only |= varying;
        values[0] |= (uint64_t)(bit & 1) << i;
        values[1] |= (uint64_t)((bit & 1) ^ (varying != 0)) << i;
    }
    return true;
}

/* Any function of one bit is linear, as the mask -(crc & 1) is. Returns 0 if there are more. */
static bit_word function_of_one_sum(affine_terms *a, const term_node *node)
{
    xor_sum only = SUM_ZERO, bits[64];
    uint64_t x[2] = {0}, y[2] = {0};
    if (!values_by_one_sum(a, word_of(a, node->operands[0]), &only, x) ||
        !values_by_one_sum(a, word_of(a, node->operands[1]), &only, y))
        return 0;
    uint64_t clear = node_apply(a->pool, node, x[0], y[0], 0);
    uint64_t changed = clear ^ node_apply(a->pool, node, x[1], y[1], 0);
    for (unsigned i = 0; i < node->width; i++)
        bits[i] = (changed >> i & 1 ? only : SUM_ZERO) | (clear >> i & 1);
    return word_from(a, bits, node->width);
}

static bit_word opaque_binary(affine_terms *a, const term_node *node)
{
    bit_word x = word_of(a, node->operands[0]), y = word_of(a, node->operands[1]);
    bool swaps = op_commutes(node->op) && y < x;
    const uint32_t operation[] = {node->op, swaps ? y : x, swaps ? x : y};
    return opaque(a, operation, COUNT_OF(operation), node);
}

static multiple as_multiple(const affine_terms *a, bit_word w)
{
    uint32_t position = column_get(&a->multiple_of, w);
    if (position)
        return a->multiples.items[position - 1];
    uint64_t value = 0;
    for (unsigned i = 0; i < word_width(a, w); i++) {
        if (!sum_is_constant(word_bit(a, w, i)))
            return (multiple){w, w, 1, 0};
        value |= (uint64_t)word_bit(a, w, i) << i;
    }
    return (multiple){w, w, 0, value};
}

static multiple scaled(multiple m, uint64_t factor, uint64_t offset)
{
    return (multiple){m.word, m.base, m.factor * factor, m.offset * factor + offset};
}

static void note_multiple(affine_terms *a, multiple m)
{
    if (m.word != m.base && m.factor && !column_get(&a->multiple_of, m.word) &&
        vector_push(a->sums.heap, &a->multiples, m))
        column_set(a->sums.heap, &a->multiple_of, m.word, (uint32_t)a->multiples.count);
}

static bit_word word_for_multiple(affine_terms *a, const term_node *node, multiple m)
{
    uint64_t all = low_mask(node->width), factor = m.factor & all, offset = m.offset & all;
    bool is_complement = factor == all && offset == all;
    if (!factor || is_complement || (factor == 1 && !offset)) {
        xor_sum bits[64];
        for (unsigned i = 0; i < node->width; i++)
            bits[i] = (factor ? word_bit(a, m.base, i) : SUM_ZERO) ^ (offset >> i & 1);
        return word_from(a, bits, node->width);
    }
    const uint32_t operation[] = {OP_NONE,          m.base,
                                  (uint32_t)factor, (uint32_t)(factor >> 32),
                                  (uint32_t)offset, (uint32_t)(offset >> 32)};
    m.word = opaque(a, operation, COUNT_OF(operation), node);
    note_multiple(a, m);
    return m.word;
}

/* Restates `shifted` on the base of `other`, if it is that or its complement shifted left. */
static void rebase(const affine_terms *a, multiple *shifted, multiple other)
{
    unsigned width = word_width(a, other.word), count = 0;
    while (count < width && word_bit(a, shifted->word, count) == SUM_ZERO)
        count++;
    if (!count || count == width || shifted->base == other.base)
        return;
    xor_sum flip = word_bit(a, shifted->word, count) ^ word_bit(a, other.word, 0);
    for (unsigned i = count; i < width; i++)
        if (flip > SUM_ONE ||
            word_bit(a, shifted->word, i) != (word_bit(a, other.word, i - count) ^ flip))
            return;
    other.word = shifted->word;
    *shifted =
        scaled(flip ? scaled(other, UINT64_MAX, UINT64_MAX) : other, UINT64_C(1) << count, 0);
}

static bit_word arithmetic(affine_terms *a, const term_node *node)
{
    if (node->width > 64)
        return opaque_binary(a, node);
    multiple x = as_multiple(a, word_of(a, node->operands[0]));
    multiple y = as_multiple(a, word_of(a, node->operands[1]));
    if (node->op == OP_MUL && x.factor && y.factor)
        return opaque_binary(a, node);
    if (node->op == OP_MUL)
        return word_for_multiple(a, node,
                                 x.factor ? scaled(x, y.offset, 0) : scaled(y, x.offset, 0));
    if (x.factor && y.factor) {
        rebase(a, &x, y);
        rebase(a, &y, x);
    }
    if (x.factor && y.factor && x.base != y.base)
        return opaque_binary(a, node);
    y = scaled(y, node->op == OP_SUB ? UINT64_MAX : 1, 0);
    return word_for_multiple(
        a, node,
        (multiple){0, x.factor ? x.base : y.base, x.factor + y.factor, x.offset + y.offset});
}

/* Linear if the operands can differ in only one way. */
static bit_word equality(affine_terms *a, const term_node *node)
{
    xor_sum only = SUM_ZERO;
    bool has_several = false;
    for (unsigned i = 0; i < term_width(a->pool, node->operands[0]) && only != SUM_ONE; i++) {
        xor_sum difference =
            sum_xor(&a->sums, term_bit(a, node->operands[0], i), term_bit(a, node->operands[1], i));
        has_several |= only && difference && difference != only;
        only = difference ? difference : only;
    }
    only ^= 1;
    return has_several && only != SUM_ZERO ? opaque_binary(a, node) : word_from(a, &only, 1);
}

/* For an operator that works bit by bit, or moves bits. */
static xor_sum bit_of_node(affine_terms *a, const term_node *node, unsigned i)
{
    term x = node->operands[0], y = node->operands[1];
    if (node->op == OP_NOT)
        return term_bit(a, x, i) ^ 1;
    if (node->op == OP_AND)
        return sum_and(a, term_bit(a, x, i), term_bit(a, y, i));
    if (node->op == OP_OR)
        return sum_and(a, term_bit(a, x, i) ^ 1, term_bit(a, y, i) ^ 1) ^ 1;
    if (node->op == OP_XOR)
        return sum_xor(&a->sums, term_bit(a, x, i), term_bit(a, y, i));
    if (node->op == OP_EXTRACT)
        return term_bit(a, x, i + (unsigned)node->value);
    if (node->op == OP_SEXT)
        return term_bit(a, x, i < term_width(a->pool, x) ? i : term_width(a->pool, x) - 1);
    if (node->op == OP_CONCAT)
        return i < term_width(a->pool, y) ? term_bit(a, y, i)
                                          : term_bit(a, x, i - term_width(a->pool, y));
    xor_sum otherwise = term_bit(a, node->operands[2], i);
    xor_sum difference = sum_xor(&a->sums, term_bit(a, y, i), otherwise);
    return sum_xor(&a->sums, otherwise, sum_and(a, term_bit(a, x, 0), difference));
}

/* Of a complement, or a shift to the left. The factor is 0 for anything else. */
static multiple multiple_by_form(const affine_terms *a, const term_node *node)
{
    if (node->op == OP_NOT)
        return scaled(as_multiple(a, word_of(a, node->operands[0])), UINT64_MAX, UINT64_MAX);
    const term_node *high = term_at(a->pool, node->operands[0]);
    term low = node->operands[1];
    if (node->op != OP_CONCAT || high->op != OP_EXTRACT || high->value ||
        term_width(a->pool, high->operands[0]) != node->width || !term_is_const(a->pool, low))
        return (multiple){0};
    return scaled(as_multiple(a, word_of(a, high->operands[0])),
                  UINT64_C(1) << term_width(a->pool, low), term_value(a->pool, low));
}

static bit_word bit_by_bit(affine_terms *a, const term_node *node)
{
    xor_sum bits[TERM_MAX_BITS];
    for (unsigned i = 0; i < node->width; i++)
        bits[i] = bit_of_node(a, node, i);
    bit_word word = word_from(a, bits, node->width);
    multiple m = node->width > 1 && node->width <= 64 ? multiple_by_form(a, node) : (multiple){0};
    m.word = word;
    note_multiple(a, m);
    return word;
}

static bit_word constant(affine_terms *a, term t)
{
    uint64_t words[TERM_MAX_WORDS];
    xor_sum bits[TERM_MAX_BITS];
    term_words(a->pool, t, words);
    for (unsigned i = 0; i < term_width(a->pool, t); i++)
        bits[i] = words[i / 64] >> i % 64 & 1;
    return word_from(a, bits, term_width(a->pool, t));
}

static bit_word translate_node(affine_terms *a, term t)
{
    const term_node *node = term_at(a->pool, t);
    bool is_binary = op_form(node->op) == FORM_BINARY || op_form(node->op) == FORM_PREDICATE;
    bit_word linear = is_binary ? function_of_one_sum(a, node) : 0;
    if (linear)
        return linear;
    switch ((term_op)node->op) {
    case OP_CONST:
        return constant(a, t);
    case OP_VARIABLE:
        if (!column_get(&a->first_bits, node->variable))
            column_set(a->sums.heap, &a->first_bits, node->variable, a->sums.base_bits + 1);
        return opaque(a, (const uint32_t[]){OP_VARIABLE, node->variable}, 2, node);
    case OP_NOT:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_ITE:
    case OP_CONCAT:
    case OP_EXTRACT:
    case OP_SEXT:
        return bit_by_bit(a, node);
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
        return arithmetic(a, node);
    case OP_EQ:
        return equality(a, node);
    case OP_UDIV:
    case OP_UREM:
    case OP_SDIV:
    case OP_SREM:
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
    case OP_ULT:
    case OP_SLT:
        return opaque_binary(a, node);
    case OP_FLOAT:
    case OP_NONE:
    case NEVER_SOLVED:
        break;
    }
    a->sums.failed = true;
    return 0;
}

void affine_translate(affine_terms *a, const term_pool *pool, const cone *c, budget *b,
                      uint64_t most_work)
{
    a->pool = pool;
    xor_sums_start(&a->sums, b, most_work);
    word_from(a, NULL, 0); /* so that no real word is numbered 0 */
    for (size_t i = 0; i < c->order.count; i++) {
        term t = c->order.items[i];
        if (!xor_sums_spend(&a->sums, TERM_COST + BIT_COST * term_width(pool, t)))
            return;
        column_set(b->heap, &a->word_of, t, translate_node(a, t));
    }
    xor_sums_spend(&a->sums, 0);
}

void affine_free(affine_terms *a)
{
    heap *h = a->sums.heap;
    interner_free(h, &a->words);
    interner_free(h, &a->operations);
    column_free(h, &a->word_of);
    column_free(h, &a->results);
    column_free(h, &a->first_bits);
    column_free(h, &a->multiple_of);
    map_free(h, &a->gates);
    vector_free(h, &a->multiples);
    xor_sums_free(&a->sums);
}
