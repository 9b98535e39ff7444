/* The operations on values that build terms, and the rules by which tags follow pointers. */
#include "native/value.h"

/* No alignment, and no step back inside an object, is as large as this. */
#define ADDRESS_SIZED (UINT64_C(1) << 32)

static bool looks_like_address(const term_pool *pool, value v)
{
    interval range = is_constant(v) ? (interval){v.bits, v.bits} : term_range(pool, v.symbolic);
    return range.least >= ADDRESS_SIZED && range.most <= INT64_MAX;
}

static term tag_of_difference(term_pool *pool, value a, value b)
{
    /* Taking away a pointer that has lost its tag leaves a distance, which points nowhere. */
    if (!b.tag)
        return looks_like_address(pool, b) ? TERM_NONE : a.tag;
    if (a.tag == b.tag)
        return TERM_NONE;
    return tag_or_none(pool, term_sub(pool, tag_or_zero(pool, a.tag), b.tag));
}

static term tag_under_mask(term_op op, value pointer, value mask)
{
    uint64_t changed = op == OP_AND ? ~mask.bits : mask.bits;
    return is_constant(mask) && changed < ADDRESS_SIZED ? pointer.tag : TERM_NONE;
}

static term tag_of_result(term_pool *pool, term_op op, value a, value b)
{
    switch (op) {
    case OP_ADD:
        return a.tag && b.tag ? tag_or_none(pool, term_add(pool, a.tag, b.tag)) : a.tag | b.tag;
    case OP_SUB:
        return tag_of_difference(pool, a, b);
    case OP_AND:
    case OP_OR:
        if (a.tag && b.tag)
            return a.tag == b.tag ? a.tag : TERM_NONE;
        return a.tag ? tag_under_mask(op, a, b) : tag_under_mask(op, b, a);
    default:
        return TERM_NONE;
    }
}

value value_binary_general(term_pool *pool, term_op op, unsigned width, value a, value b)
{
    value result;
    if (is_constant(a) && is_constant(b)) {
        result = constant(combine_bits(op, width, a.bits, b.bits));
    } else {
        term left = value_term(pool, a, width);
        result = value_of(pool, term_binary(pool, op, left, value_term(pool, b, width)));
    }
    if (width == 64 && (a.tag || b.tag))
        result.tag = tag_of_result(pool, op, a, b);
    return result;
}

value value_ite_general(term_pool *pool, unsigned width, term condition, value then,
                        value otherwise)
{
    term chosen = value_term(pool, then, width);
    value result =
        value_of(pool, term_ite(pool, condition, chosen, value_term(pool, otherwise, width)));
    result.tag = tag_ite(pool, condition, then.tag, otherwise.tag);
    return result;
}

value value_insert(term_pool *pool, value whole, unsigned lowest_bit, unsigned width, value part)
{
    if (width == 64)
        return part;
    if (is_constant(whole) && is_constant(part))
        return constant((whole.bits & ~(low_mask(width) << lowest_bit)) | part.bits << lowest_bit);
    unsigned end = lowest_bit + width;
    if (lowest_bit > 0)
        part =
            value_concat(pool, part, width, value_extract(pool, whole, 0, lowest_bit), lowest_bit);
    if (end < 64)
        part = value_concat(pool, value_extract(pool, whole, end, 64 - end), 64 - end, part, end);
    return part;
}

void value_mark(term_pool *pool, value v)
{
    if (v.symbolic)
        term_mark(pool, v.symbolic);
    if (v.tag)
        term_mark(pool, v.tag);
}
