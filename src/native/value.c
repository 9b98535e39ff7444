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

/* For code that chooses a pointer with no branch: the tag, for the inputs that make `chooser` the
 * number which leaves the pointer as it is. */
static term tag_if_kept(term_pool *pool, term tag, value chooser, uint64_t neutral)
{
    if (is_constant(chooser))
        return chooser.bits == neutral ? tag : TERM_NONE;
    term kept = term_eq(pool, chooser.symbolic, term_const(pool, 64, neutral));
    return tag_or_none(pool, tag_ite(pool, kept, tag, TERM_NONE));
}

static term tag_under_mask(term_pool *pool, term_op op, value pointer, value mask)
{
    if (!is_constant(mask) && op == OP_AND)
        return tag_if_kept(pool, pointer.tag, mask, UINT64_MAX);
    /* Clang adds a small index to an aligned address in this way. */
    if (!is_constant(mask))
        return is_constant(pointer) || term_range(pool, mask.symbolic).most < ADDRESS_SIZED
                   ? pointer.tag
                   : TERM_NONE;
    uint64_t changed = op == OP_AND ? ~mask.bits : mask.bits;
    return changed < ADDRESS_SIZED ? pointer.tag : TERM_NONE;
}

static term tag_of_product(term_pool *pool, value pointer, value factor)
{
    bool chooses = is_constant(factor) || term_range(pool, factor.symbolic).most <= 1;
    return chooses && !factor.tag ? tag_if_kept(pool, pointer.tag, factor, 1) : TERM_NONE;
}

/* A choice stays at the top of the tag, where an access can take it apart. */
static term tag_of_xor(term_pool *pool, value a, value b)
{
    if (!a.tag || !b.tag)
        return is_constant(a.tag ? b : a) && (a.tag ? b : a).bits == 0 ? a.tag | b.tag : TERM_NONE;
    term fixed = term_is_const(pool, a.tag) ? a.tag : b.tag, other = fixed == a.tag ? b.tag : a.tag;
    if (!term_is_const(pool, fixed))
        return TERM_NONE;
    if (term_is_const(pool, other))
        return tag_or_none(pool, term_xor(pool, fixed, other));
    term_node choice = *term_at(pool, other);
    if (choice.op != OP_ITE || !term_is_const(pool, choice.operands[1]) ||
        !term_is_const(pool, choice.operands[2]))
        return TERM_NONE;
    term then = term_xor(pool, fixed, choice.operands[1]);
    return term_ite(pool, choice.operands[0], then, term_xor(pool, fixed, choice.operands[2]));
}

static term tag_of_result(term_pool *pool, term_op op, value a, value b)
{
    switch (op) {
    case OP_ADD:
        return a.tag && b.tag ? tag_or_none(pool, term_add(pool, a.tag, b.tag)) : a.tag | b.tag;
    case OP_SUB:
        return tag_of_difference(pool, a, b);
    case OP_MUL:
        return a.tag ? tag_of_product(pool, a, b) : tag_of_product(pool, b, a);
    case OP_XOR:
        return tag_of_xor(pool, a, b);
    case OP_AND:
    case OP_OR:
        if (!a.tag || !b.tag)
            return a.tag ? tag_under_mask(pool, op, a, b) : tag_under_mask(pool, op, b, a);
        if (a.tag == b.tag)
            return a.tag;
        /* Of two masked pointers, one is left. */
        if (op == OP_OR && !term_is_const(pool, a.tag) && !term_is_const(pool, b.tag))
            return tag_or_none(pool, term_add(pool, a.tag, b.tag));
        return TERM_NONE;
    default: /* whatever else an operator makes of a pointer is a number */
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
