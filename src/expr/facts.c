#include "expr/facts.h"

#include "expr/operation.h"
#include "expr/signed_range.h"
#include "expr/store.h"

static uint64_t smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }
static uint64_t larger(uint64_t a, uint64_t b) { return a > b ? a : b; }
static bool is_fixed(const term_facts *f) { return f->range.least == f->range.most; }

static term_facts from_range(uint64_t least, uint64_t most)
{
    return (term_facts){.range = {least, most}};
}

static term_facts from_bits(uint64_t zeros, uint64_t ones, unsigned width)
{
    return (term_facts){zeros & low_mask(width), ones & low_mask(width), {0, low_mask(width)}};
}

/* The least value from `value` up that has the known bits; `value` itself if there is none. */
static uint64_t round_up(uint64_t value, uint64_t zeros, uint64_t ones, uint64_t mask)
{
    uint64_t wrong = (value & zeros) | (~value & ones);
    if (!wrong)
        return value;
    uint64_t raisable = ~value & ~zeros & mask & ~low_mask(bit_length(wrong) - 1);
    uint64_t raised = raisable & (0 - raisable);
    return raised ? (value & ~(raised - 1)) | raised | ones : value;
}

term_facts facts_tighten(term_facts f, unsigned width)
{
    uint64_t mask = low_mask(width);
    f.range.least = round_up(f.range.least, f.zeros, f.ones, mask);
    f.range.most = mask ^ round_up(mask ^ f.range.most, f.ones, f.zeros, mask);
    uint64_t shared = mask & ~low_mask(bit_length(f.range.least ^ f.range.most));
    f.zeros |= shared & ~f.range.least;
    f.ones |= shared & f.range.least;
    return f;
}

term_facts facts_of_either(const term_facts *a, const term_facts *b)
{
    return (term_facts){
        a->zeros & b->zeros,
        a->ones & b->ones,
        {smaller(a->range.least, b->range.least), larger(a->range.most, b->range.most)}};
}

static term_facts inverted(const term_facts *a, unsigned width)
{
    uint64_t mask = low_mask(width);
    return (term_facts){a->ones, a->zeros, {mask - a->range.most, mask - a->range.least}};
}

static term_facts conjunction(const term_facts *a, const term_facts *b)
{
    return (term_facts){
        a->zeros | b->zeros, a->ones & b->ones, {0, smaller(a->range.most, b->range.most)}};
}

static term_facts sum(const term_facts *a, const term_facts *b, unsigned width)
{
    /* A carry is known where it is the same with all unknown bits clear and with all set. */
    uint64_t mask = low_mask(width), lowest = a->ones + b->ones, highest = ~a->zeros + ~b->zeros;
    uint64_t known = (a->zeros | a->ones) & (b->zeros | b->ones) & ~(lowest ^ highest);
    term_facts f = from_bits(known & ~lowest, known & lowest, width);
    uint64_t least = (a->range.least + b->range.least) & mask;
    uint64_t most = (a->range.most + b->range.most) & mask;
    if ((least < a->range.least) == (most < a->range.most))
        f.range = (interval){least, most};
    return f;
}

static term_facts difference(const term_facts *a, const term_facts *b, unsigned width)
{
    term_facts not_a = inverted(a, width), total = sum(&not_a, b, width);
    return inverted(&total, width);
}

static term_facts product(const term_facts *a, const term_facts *b, unsigned width)
{
    /* Above the factors' trailing zeros, as many bits are known as in the less known of them. */
    unsigned a_zeros = trailing_zeros(~a->zeros), b_zeros = trailing_zeros(~b->zeros);
    uint64_t known = low_mask((unsigned)smaller(trailing_zeros(~(a->zeros | a->ones)) + b_zeros,
                                                trailing_zeros(~(b->zeros | b->ones)) + a_zeros));
    uint64_t low = a->ones * b->ones, most;
    term_facts f = from_bits(known & ~low, known & low, width);
    if (!__builtin_mul_overflow(a->range.most, b->range.most, &most) && most <= low_mask(width))
        f.range = (interval){a->range.least * b->range.least, most};
    return f;
}

static term_facts quotient(const term_facts *a, const term_facts *b, unsigned width)
{
    uint64_t mask = low_mask(width);
    return from_range(b->range.most ? a->range.least / b->range.most : mask,
                      b->range.least ? a->range.most / b->range.least : mask);
}

static term_facts remainder_of(const term_facts *a, const term_facts *b)
{
    uint64_t divisor = b->range.least;
    if (a->range.most < divisor)
        return *a;
    /* Subtracting multiples of the divisor leaves the bits below its trailing zeros. */
    uint64_t kept = low_mask(trailing_zeros(~b->zeros));
    term_facts f = {a->zeros & kept, a->ones & kept, {0, a->range.most}};
    if (divisor && is_fixed(b) && a->range.least / divisor == a->range.most / divisor)
        f.range = (interval){a->range.least % divisor, a->range.most % divisor};
    else if (divisor)
        f.range.most = smaller(a->range.most, b->range.most - 1);
    return f;
}

static term_facts shifted_by(term_op op, const term_facts *a, unsigned count, unsigned width)
{
    uint64_t mask = low_mask(width);
    term_facts f = {operation_apply(op, width, width, a->zeros, count, 0),
                    operation_apply(op, width, width, a->ones, count, 0),
                    {operation_apply(op, width, width, a->range.least, count, 0),
                     operation_apply(op, width, width, a->range.most, count, 0)}};
    if (op == OP_LSHR)
        f.zeros |= mask & ~low_mask(width - count);
    if (op == OP_SHL) {
        f.zeros |= low_mask(count);
        if (bit_length(a->range.least ^ a->range.most) + count > width)
            f.range = (interval){f.ones, mask & ~f.zeros};
    }
    return f;
}

static term_facts shifted(term_op op, const term_facts *a, const term_facts *b, unsigned width)
{
    unsigned first = (unsigned)smaller(b->range.least, width);
    unsigned last = (unsigned)smaller(b->range.most, width);
    term_facts f = shifted_by(op, a, last, width);
    for (unsigned count = first; count < last; count++) {
        if (count & b->zeros || ~(uint64_t)count & b->ones)
            continue;
        term_facts one = shifted_by(op, a, count, width);
        f = facts_of_either(&f, &one);
    }
    return f;
}

static term_facts truth(bool may_fail, bool may_hold) { return from_range(!may_fail, may_hold); }

static term_facts is_less(interval a, interval b)
{
    return truth(a.most >= b.least, a.least < b.most);
}

static term_facts is_less_signed(signed_interval a, signed_interval b)
{
    return truth(a.most >= b.least, a.least < b.most);
}

/* Arithmetic on small values of either sign may have a result of one sign. */
static term_facts with_signed_range(const term_pool *pool, const term_node *node, term_facts f,
                                    const term_facts *a, const term_facts *b)
{
    if (!((f.range.least ^ f.range.most) & sign_bit(node->width)))
        return f;
    signed_interval range =
        signed_range_after(node->op, signed_range(pool, node->operands[0], a),
                           signed_range(pool, node->operands[1], b), node->width);
    if (range.least >= 0 || range.most < 0)
        f.range = (interval){larger(f.range.least, (uint64_t)range.least & low_mask(node->width)),
                             smaller(f.range.most, (uint64_t)range.most & low_mask(node->width))};
    return f;
}

static term_facts is_equal(const term_facts *a, const term_facts *b)
{
    bool apart = (a->zeros & b->ones) || (a->ones & b->zeros) || a->range.most < b->range.least ||
                 b->range.most < a->range.least;
    return truth(apart || !is_fixed(a) || !is_fixed(b), !apart);
}

static term_facts joined(const term_facts *high, const term_facts *low, unsigned low_width)
{
    return (term_facts){high->zeros << low_width | low->zeros,
                        high->ones << low_width | low->ones,
                        {high->range.least << low_width | low->range.least,
                         high->range.most << low_width | low->range.most}};
}

static term_facts extracted(const term_facts *a, unsigned lowest_bit, unsigned width)
{
    term_facts f = from_bits(a->zeros >> lowest_bit, a->ones >> lowest_bit, width);
    uint64_t least = a->range.least >> lowest_bit, most = a->range.most >> lowest_bit;
    if (bit_length(least ^ most) <= width)
        f.range = (interval){least & low_mask(width), most & low_mask(width)};
    return f;
}

static term_facts sign_extended(const term_facts *a, unsigned from, unsigned width)
{
    uint64_t mask = low_mask(width);
    return (term_facts){
        sign_extend(a->zeros, from) & mask,
        sign_extend(a->ones, from) & mask,
        {sign_extend(a->range.least, from) & mask, sign_extend(a->range.most, from) & mask}};
}

typedef struct {
    wide least, most;
} wide_interval;

static bool cannot_wrap(const term_node *node, unsigned a_length, unsigned b_length)
{
    if (node->op == OP_ADD)
        return a_length < node->width && b_length < node->width;
    return a_length + b_length <= node->width;
}

/* Wide terms keep no facts, so this looks a few levels down: enough for arithmetic on extensions.
 */
static wide_interval wide_range(const term_pool *pool, term t, unsigned levels)
{
    const term_node *node = term_at(pool, t);
    if (node->width <= 64)
        return (wide_interval){wide_from(node->facts.range.least),
                               wide_from(node->facts.range.most)};
    if (node->op == OP_CONST)
        return (wide_interval){*store_wide(pool, t), *store_wide(pool, t)};
    wide zero = wide_from(0);
    if (levels && (node->op == OP_CONCAT || node->op == OP_MUL || node->op == OP_ADD)) {
        wide_interval a = wide_range(pool, node->operands[0], levels - 1);
        wide_interval b = wide_range(pool, node->operands[1], levels - 1);
        unsigned first_width = term_width(pool, node->operands[0]);
        if (cannot_wrap(node, wide_length(&a.most), wide_length(&b.most)))
            return (wide_interval){
                wide_apply(node->op, node->width, first_width, &a.least, &b.least),
                wide_apply(node->op, node->width, first_width, &a.most, &b.most)};
    }
    return (wide_interval){zero, wide_apply(OP_NOT, node->width, node->width, &zero, &zero)};
}

term_facts facts_of_part(const term_pool *pool, term t, unsigned lowest_bit, unsigned width)
{
    if (term_width(pool, t) <= 64)
        return extracted(&term_at(pool, t)->facts, lowest_bit, width);
    wide_interval whole = wide_range(pool, t, 3);
    wide least = wide_shift_right(&whole.least, lowest_bit);
    wide most = wide_shift_right(&whole.most, lowest_bit);
    if (wide_length(&most) > 64)
        return facts_unknown(width);
    term_facts f = from_range(least.words[0], most.words[0]);
    return facts_tighten(extracted(&f, 0, width), width);
}

static term_facts signed_division(term_op op, const term_facts *a, const term_facts *b,
                                  unsigned width)
{
    if (!(a->zeros & b->zeros & sign_bit(width)))
        return facts_unknown(width);
    return op == OP_SDIV ? quotient(a, b, width) : remainder_of(a, b);
}

static term_facts derive(const term_pool *pool, const term_node *node, unsigned first_width,
                         const term_facts *a, const term_facts *b, const term_facts *c)
{
    unsigned width = node->width;
    switch ((term_op)node->op) {
    case OP_NOT:
        return inverted(a, width);
    case OP_AND:
        return conjunction(a, b);
    case OP_OR: {
        term_facts not_a = inverted(a, width), not_b = inverted(b, width);
        term_facts neither = conjunction(&not_a, &not_b);
        return inverted(&neither, width);
    }
    case OP_XOR:
        return from_bits((a->zeros & b->zeros) | (a->ones & b->ones),
                         (a->zeros & b->ones) | (a->ones & b->zeros), width);
    case OP_ADD:
        return with_signed_range(pool, node, sum(a, b, width), a, b);
    case OP_SUB:
        return with_signed_range(pool, node, difference(a, b, width), a, b);
    case OP_MUL:
        return with_signed_range(pool, node, product(a, b, width), a, b);
    case OP_UDIV:
        return quotient(a, b, width);
    case OP_UREM:
        return remainder_of(a, b);
    case OP_SDIV:
    case OP_SREM:
        return signed_division(node->op, a, b, width);
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
        return shifted(node->op, a, b, width);
    case OP_EQ:
        return is_equal(a, b);
    case OP_ULT:
        return is_less(a->range, b->range);
    case OP_SLT:
        return is_less_signed(signed_range(pool, node->operands[0], a),
                              signed_range(pool, node->operands[1], b));
    case OP_ITE:
        return is_fixed(a) ? *(a->range.least ? b : c) : facts_of_either(b, c);
    case OP_CONCAT:
        return joined(a, b, width - first_width);
    case OP_EXTRACT:
        return extracted(a, (unsigned)node->value, width);
    case OP_SEXT:
        return sign_extended(a, first_width, width);
    case OP_FLOAT:
        if (is_fixed(a) && (node->arity < 2 || is_fixed(b)) && (node->arity < 3 || is_fixed(c)))
            return facts_of_constant(
                width, node_apply(pool, node, a->range.least, b->range.least, c->range.least));
        break;
    case NOT_COMPUTED:
        break;
    }
    return facts_unknown(width);
}

term_facts facts_derive(const term_pool *pool, const term_node *node, const term_facts *a,
                        const term_facts *b, const term_facts *c)
{
    unsigned first_width = term_width(pool, node->operands[0]);
    if (node->width > 64 || (first_width > 64 && node->op != OP_EXTRACT))
        return facts_unknown(node->width);
    if (first_width > 64)
        return facts_of_part(pool, node->operands[0], (unsigned)node->value, node->width);
    return facts_tighten(derive(pool, node, first_width, a, b, c), node->width);
}
