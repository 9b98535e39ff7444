#include "solver/linear/rows.h"

#include "expr/operation.h"

enum { MOST_NODES = 160, MOST_WRAPS = 3, LARGEST_FACTOR_BITS = 16, BYTE_BITS = 8 };

static linear_sum sum_of(row_system *s, term t);
static void assume(row_system *s, term t, bool wanted, unsigned in_case);

static const term_node *node_of(const row_system *s, term t)
{
    return term_at(s->problem->pool, t);
}

static linear_sum number(whole value) { return (linear_sum){.constant = value}; }

static linear_sum combined(row_system *s, linear_sum a, int64_t p, linear_sum b, int64_t q)
{
    s->has_failed |= !sum_combine(&a, p, &b, q);
    return s->has_failed ? number(0) : a;
}

static linear_sum minus(row_system *s, linear_sum a, linear_sum b)
{
    return combined(s, a, 1, b, -1);
}

static void add_row(row_system *s, linear_sum row, bool is_zero, unsigned in_case)
{
    s->has_failed |= s->all.count == MOST_ROWS / 2;
    if (s->has_failed)
        return;
    row.is_zero = is_zero;
    s->case_of_row[s->all.count] = (uint8_t)in_case;
    s->all.rows[s->all.count++] = row;
}

static void add_below(row_system *s, linear_sum a, linear_sum b, unsigned in_case)
{
    add_row(s, minus(s, minus(s, b, a), number(1)), false, in_case);
}

/* Returns its first case. */
static unsigned add_choice(row_system *s, unsigned count, unsigned within)
{
    s->has_failed |= s->case_count + count > MOST_CASES;
    if (s->has_failed)
        return 0;
    s->choices[s->choice_count++] =
        (case_choice){(uint8_t)within, (uint8_t)s->case_count, (uint8_t)count};
    s->case_count += count;
    return (unsigned)s->case_count - count;
}

static bool is_same_unknown(const unknown_key *a, const unknown_key *b)
{
    return a->of == b->of && a->is_signed == b->is_signed && a->divisor == b->divisor &&
           a->dividend.constant == b->dividend.constant &&
           sums_have_same_factors(&a->dividend, &b->dividend);
}

/* Returns whether it is new. */
static bool find_unknown(row_system *s, unknown_key key, whole_range range, linear_sum *out)
{
    size_t i = 0;
    while (i < s->unknown_count && !is_same_unknown(&s->unknowns[i], &key))
        i++;
    *out = number(0);
    s->has_failed |= i == MOST_UNKNOWNS;
    if (s->has_failed)
        return false;
    out->used = UINT32_C(1) << i;
    out->factors[i] = 1;
    s->touched |= out->used;
    if (i < s->unknown_count)
        return false;
    s->unknowns[s->unknown_count++] = key;
    s->all.ranges[i] = range;
    return true;
}

static whole_range range_of(const bounds *b, bool is_signed, unsigned width)
{
    interval range = bounds_range(b, is_signed);
    whole bias = is_signed ? (whole)1 << (width - 1) : 0;
    return (whole_range){range.least - bias, range.most - bias};
}

/* It is read as signed if that gives it the smaller range. */
static bool find_term(row_system *s, term t, linear_sum *out, bool *is_signed)
{
    bounds b = knowledge_deduce(&s->problem->knowledge, t);
    size_t i = 0;
    while (i < s->unknown_count && s->unknowns[i].of != t)
        i++;
    *is_signed = i < s->unknown_count
                     ? s->unknowns[i].is_signed
                     : b.biased.most - b.biased.least < b.facts.range.most - b.facts.range.least;
    return find_unknown(s, (unknown_key){.of = t, .is_signed = *is_signed},
                        range_of(&b, *is_signed, node_of(s, t)->width), out);
}

static linear_sum opaque(row_system *s, term t)
{
    linear_sum found;
    bool is_signed;
    find_term(s, t, &found, &is_signed);
    return found;
}

/* The unknown q for which `sum` - q * divisor is from 0 to below the divisor. */
static linear_sum quotient(row_system *s, linear_sum sum, int64_t divisor)
{
    whole_range range = sum_range(&sum, s->all.ranges);
    range = (whole_range){whole_floor(range.least, divisor), whole_floor(range.most, divisor)};
    linear_sum q;
    if (range.least == range.most)
        return number(range.least);
    s->has_failed |= range.most - range.least > UINT64_MAX;
    if (find_unknown(s, (unknown_key){.divisor = divisor, .dividend = sum}, range, &q)) {
        linear_sum rest = combined(s, sum, 1, q, -divisor);
        add_row(s, rest, false, 0);
        add_below(s, rest, number(divisor), 0);
    }
    return q;
}

/* The number in `wanted` that is congruent to the sum. `key` names it. */
static linear_sum unwrapped(row_system *s, unknown_key key, linear_sum sum, unsigned width,
                            whole_range wanted)
{
    whole modulus = (whole)1 << width;
    whole_range range = sum_range(&sum, s->all.ranges);
    whole first = -whole_floor(wanted.most - range.least, modulus),
          last = whole_floor(range.most - wanted.least, modulus);
    if (first >= last)
        return minus(s, sum, number(first * modulus));
    if (last - first >= MOST_WRAPS && width <= LARGEST_FACTOR_BITS) {
        linear_sum wraps = quotient(s, minus(s, sum, number(wanted.least)), (int64_t)modulus);
        return combined(s, sum, 1, wraps, -(int64_t)modulus);
    }
    linear_sum value;
    if (!find_unknown(s, key, wanted, &value) || last - first >= MOST_WRAPS)
        return value;
    unsigned in_case = add_choice(s, (unsigned)(last - first) + 1, 0);
    for (whole wraps = first; wraps <= last; wraps++)
        add_row(s, minus(s, minus(s, sum, value), number(wraps * modulus)), true, in_case++);
    return value;
}

static linear_sum value_of_term(row_system *s, term t, bool is_signed)
{
    unsigned width = node_of(s, t)->width;
    s->has_failed |= width > 64;
    if (s->has_failed)
        return number(0);
    bounds b = knowledge_stated(&s->problem->knowledge, t);
    return unwrapped(s, (unknown_key){.of = t, .is_signed = is_signed}, sum_of(s, t), width,
                     range_of(&b, is_signed, width));
}

/* ---- Numbers that are made of input bytes ---- */

/* The low `bits` of the little-endian number at the variable `first`, above `shift` zeros. */
typedef struct {
    uint64_t first;
    unsigned bits, shift;
} word_part;

static bool is_word_part(const row_system *s, term t, word_part *out)
{
    const term_node *node = node_of(s, t);
    *out = (word_part){.shift = node->width};
    if (node->op == OP_CONST)
        return node->value == 0;
    const term_node *top = node->op == OP_CONCAT ? node_of(s, node->operands[0]) : node;
    const term_node *byte =
        top->op == OP_EXTRACT && top->value == 0 ? node_of(s, top->operands[0]) : top;
    out->shift = 0;
    if (byte->op != OP_VARIABLE || (top != node && !is_word_part(s, node->operands[1], out)))
        return false;
    if (!out->bits)
        out->first = byte->value;
    bool follows = out->bits % BYTE_BITS == 0 && byte->value == out->first + out->bits / BYTE_BITS;
    out->bits += top->width;
    return follows;
}

/* The widest number that starts as the part does, which may be `t`; or TERM_NONE. */
static term widest_word(row_system *s, term t, word_part part)
{
    for (term *word = s->words; word < s->words + s->word_count; word++) {
        word_part known;
        is_word_part(s, *word, &known);
        if (known.first != part.first)
            continue;
        if (known.bits >= part.bits)
            return *word;
        s->has_wider_word |= !part.shift;
        return part.shift ? TERM_NONE : (*word = t);
    }
    if (part.shift)
        return TERM_NONE;
    if (s->word_count < MOST_WORDS && part.bits > BYTE_BITS)
        s->words[s->word_count++] = t;
    return t;
}

/* ---- Terms ---- */

static linear_sum sum_of_concat(row_system *s, term t, const term_node *node)
{
    const term_node *high = node_of(s, node->operands[0]), *low = node_of(s, node->operands[1]);
    if (high->op == OP_CONST)
        return combined(s, value_of_term(s, node->operands[1], false), 1,
                        number((whole)high->value << low->width), 1);
    if (low->op != OP_CONST || low->width > LARGEST_FACTOR_BITS)
        return opaque(s, t);
    return combined(s, sum_of(s, node->operands[0]), INT64_C(1) << low->width, number(low->value),
                    1);
}

static linear_sum sum_of_product(row_system *s, term t, const term_node *node)
{
    const term_node *right = node_of(s, node->operands[1]);
    int64_t factor = (int64_t)sign_extend(right->value, node->width);
    bool is_small = right->op == OP_CONST && factor > -(1 << LARGEST_FACTOR_BITS) &&
                    factor < 1 << LARGEST_FACTOR_BITS;
    if (is_small && node->op == OP_MUL)
        return combined(s, sum_of(s, node->operands[0]), factor, number(0), 0);
    if (!is_small || factor <= 0)
        return opaque(s, t);
    linear_sum dividend = value_of_term(s, node->operands[0], false);
    linear_sum q = quotient(s, dividend, factor);
    return node->op == OP_UDIV ? q : combined(s, dividend, 1, q, -factor);
}

/* A choice among bytes is a read of memory, and one among wider numbers a minimum or the like. */
static linear_sum sum_of_choice(row_system *s, term t, const term_node *node)
{
    linear_sum value;
    bool is_signed;
    if (!find_term(s, t, &value, &is_signed) || node->width == BYTE_BITS ||
        s->fuel < MOST_NODES / 2)
        return value;
    unsigned first = add_choice(s, 2, 0);
    for (unsigned side = 0; side < 2; side++) {
        bool is_ite = node->op == OP_ITE;
        assume(s, is_ite ? node->operands[0] : t, !side, first + side);
        linear_sum chosen = is_ite ? value_of_term(s, node->operands[1 + side], is_signed)
                                   : number(side ? 0 : 1 - 2 * is_signed);
        add_row(s, minus(s, value, chosen), true, first + side);
    }
    return value;
}

static linear_sum sum_of(row_system *s, term t)
{
    const term_node *node = node_of(s, t);
    s->has_failed |= node->width > 64 || --s->fuel < 0;
    if (s->has_failed || node->op == OP_CONST)
        return number(s->has_failed ? 0 : (int64_t)sign_extend(node->value, node->width));
    word_part part;
    if (is_word_part(s, t, &part)) {
        term word = part.shift <= LARGEST_FACTOR_BITS ? widest_word(s, t, part) : TERM_NONE;
        return word ? combined(s, opaque(s, word), INT64_C(1) << part.shift, number(0), 0)
                    : opaque(s, t);
    }
    term a = node->operands[0];
    if (node->op == OP_ADD || node->op == OP_SUB) {
        linear_sum left = sum_of(s, a);
        return combined(s, left, 1, sum_of(s, node->operands[1]), node->op == OP_ADD ? 1 : -1);
    }
    if (node->op == OP_NOT)
        return minus(s, number(-1), sum_of(s, a));
    if (node->op == OP_MUL || node->op == OP_UDIV || node->op == OP_UREM)
        return sum_of_product(s, t, node);
    if (node->op == OP_CONCAT)
        return sum_of_concat(s, t, node);
    if (node->op == OP_SEXT)
        return value_of_term(s, a, true);
    if (node->op == OP_EXTRACT && node->value <= LARGEST_FACTOR_BITS && node_of(s, a)->width <= 64)
        return node->value ? quotient(s, sum_of(s, a), INT64_C(1) << node->value) : sum_of(s, a);
    return node->op == OP_ITE || op_compares(node->op) ? sum_of_choice(s, t, node) : opaque(s, t);
}

/* ---- Conditions ---- */

static void assume_comparison(row_system *s, const term_node *node, bool wanted, unsigned in_case)
{
    bool is_signed = node->op == OP_SLT;
    if (node->op == OP_EQ && node_of(s, node->operands[0])->width <= 64) {
        linear_sum left = sum_of(s, node->operands[0]), right = sum_of(s, node->operands[1]);
        is_signed = sum_range(&left, s->all.ranges).least < 0 ||
                    (right.used && sum_range(&right, s->all.ranges).least < 0);
    }
    linear_sum a = value_of_term(s, node->operands[0], is_signed);
    linear_sum b = value_of_term(s, node->operands[1], is_signed);
    if (node->op != OP_EQ && wanted) {
        add_below(s, a, b, in_case);
    } else if (node->op != OP_EQ || wanted) {
        add_row(s, minus(s, a, b), node->op == OP_EQ, in_case);
    } else {
        unsigned first = add_choice(s, 2, in_case);
        add_below(s, a, b, first);
        add_below(s, b, a, first + 1);
    }
}

static void assume(row_system *s, term t, bool wanted, unsigned in_case)
{
    const term_node *node = node_of(s, t);
    const term *parts = node->operands;
    s->has_failed |= --s->fuel < 0;
    if (s->has_failed)
        return;
    if (node->op == OP_NOT) {
        assume(s, parts[0], !wanted, in_case);
    } else if (node->op == OP_AND || node->op == OP_OR) {
        bool needs_both = (node->op == OP_AND) == wanted;
        unsigned first = needs_both ? in_case : add_choice(s, 2, in_case);
        assume(s, parts[0], wanted, first);
        assume(s, parts[1], wanted, first + !needs_both);
    } else if (op_compares(node->op) && node_of(s, parts[0])->width <= 64) {
        assume_comparison(s, node, wanted, in_case);
    } else if (node->op == OP_EXTRACT && node->value + 1 == node_of(s, parts[0])->width) {
        linear_sum value = value_of_term(s, parts[0], true);
        add_below(s, wanted ? value : number(-1), wanted ? number(0) : value, in_case);
    } else if (node->op == OP_EXTRACT) {
        add_row(s, minus(s, value_of_term(s, t, false), number(wanted)), true, in_case);
    }
}

void rows_start(row_system *s)
{
    s->all.count = s->choice_count = s->unknown_count = 0;
    s->case_count = 1;
    s->has_wider_word = false;
}

bool rows_add(row_system *s, literal condition, uint32_t related)
{
    size_t rows = s->all.count, choices = s->choice_count, cases = s->case_count,
           unknowns = s->unknown_count;
    s->touched = 0;
    s->has_failed = false;
    s->fuel = MOST_NODES;
    knowledge_refresh(&s->problem->knowledge);
    assume(s, literal_atom(condition), literal_wants(condition), 0);
    if (!s->has_failed && s->all.count > rows && (s->touched & related))
        return true;
    s->all.count = rows;
    s->choice_count = choices;
    s->case_count = cases;
    s->unknown_count = unknowns;
    return false;
}
