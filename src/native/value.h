/* What a register, or a piece of memory, holds. Constants are plain numbers, so that concrete code
 * builds no term. A value does not know its width: each operation is told. */
#ifndef NATIVE_VALUE_H
#define NATIVE_VALUE_H

#include "expr/operation.h"
#include "memory/tagged.h"

typedef struct {
    uint64_t bits; /* of a constant; zero above its width */
    term symbolic; /* TERM_NONE for a constant; else never a constant term */
    term tag;      /* see memory.h; TERM_NONE for none */
} value;

static inline value constant(uint64_t bits) { return (value){bits, TERM_NONE, TERM_NONE}; }
static inline bool is_constant(value v) { return v.symbolic == TERM_NONE; }

static inline term value_term(term_pool *pool, value v, unsigned width)
{
    return is_constant(v) ? term_const(pool, width, v.bits) : v.symbolic;
}

/* Of a term of up to 64 bits. TERM_NONE gives zero: the heap has recorded the failure. */
static inline value value_of(const term_pool *pool, term t)
{
    return term_is_const(pool, t) ? constant(term_value(pool, t)) : (value){0, t, TERM_NONE};
}

static inline tagged value_tagged(term_pool *pool, value v, unsigned width)
{
    return (tagged){value_term(pool, v, width), v.tag};
}

static inline value value_of_tagged(const term_pool *pool, tagged t)
{
    value v = value_of(pool, t.value);
    if (!term_is_const(pool, t.tag) || term_value(pool, t.tag) != 0)
        v.tag = t.tag;
    return v;
}

/* For the paths that constants take, which shrink to a few instructions once `op` is known. */
#define ALWAYS_INLINE inline __attribute__((always_inline))

static inline value untagged(value v) { return (value){v.bits, v.symbolic, TERM_NONE}; }

static inline bool same_value(value a, value b)
{
    return a.symbolic == b.symbolic && a.tag == b.tag && (a.symbolic || a.bits == b.bits);
}

/* The parts of the operations below that are not worth inlining. */
value value_binary_general(term_pool *pool, term_op op, unsigned width, value a, value b);
value value_ite_general(term_pool *pool, unsigned width, term condition, value then,
                        value otherwise);

static ALWAYS_INLINE uint64_t combine_bits(term_op op, unsigned width, uint64_t a, uint64_t b)
{
    return operation_apply(op, width, width, a & low_mask(width), b & low_mask(width), 0);
}

/* Operations of 1 to 64 bits, with the meanings of term.h; a comparison gives one bit. Tags of
 * 64-bit values add and subtract with them, follow the side that a condition, a mask or a factor
 * chooses, and survive masks that align. */
static ALWAYS_INLINE value value_binary(term_pool *pool, term_op op, unsigned width, value a,
                                        value b)
{
    /* The only tag that needs no thought is that of a pointer which moves a little. */
    bool moves = width == 64 && !b.tag && (op == OP_ADD || (op == OP_SUB && b.bits >> 32 == 0));
    if (!is_constant(a) || !is_constant(b) || (!moves && (a.tag || b.tag)))
        return value_binary_general(pool, op, width, a, b);
    return (value){combine_bits(op, width, a.bits, b.bits), TERM_NONE, a.tag};
}

static inline value value_not(term_pool *pool, unsigned width, value x)
{
    value result = is_constant(x) ? constant(~x.bits & low_mask(width))
                                  : value_of(pool, term_not(pool, x.symbolic));
    if (x.tag && width == 64)
        result.tag = term_neg(pool, x.tag);
    return result;
}

static inline value value_ite(term_pool *pool, unsigned width, value condition, value then,
                              value otherwise)
{
    if (is_constant(condition))
        return condition.bits ? then : otherwise;
    return value_ite_general(pool, width, condition.symbolic, then, otherwise);
}

static ALWAYS_INLINE value value_extract(term_pool *pool, value x, unsigned lowest_bit,
                                         unsigned width)
{
    if (width == 64)
        return x;
    if (is_constant(x))
        return constant(x.bits >> lowest_bit & low_mask(width));
    return value_of(pool, term_extract(pool, x.symbolic, lowest_bit, width));
}

static ALWAYS_INLINE value value_zext(term_pool *pool, value x, unsigned width)
{
    return is_constant(x) ? constant(x.bits) : value_of(pool, term_zext(pool, x.symbolic, width));
}

static inline value value_sext(term_pool *pool, value x, unsigned from, unsigned width)
{
    if (is_constant(x))
        return constant(sign_extend(x.bits & low_mask(from), from) & low_mask(width));
    return value_of(pool, term_sext(pool, x.symbolic, width));
}

static inline value value_concat(term_pool *pool, value high, unsigned high_width, value low,
                                 unsigned low_width)
{
    if (is_constant(high) && is_constant(low))
        return constant(high.bits << (low_width & 63) | low.bits);
    return value_of(pool, term_concat(pool, value_term(pool, high, high_width),
                                      value_term(pool, low, low_width)));
}

/* `whole`, of 64 bits, with `width` of its bits replaced by `part`. */
value value_insert(term_pool *pool, value whole, unsigned lowest_bit, unsigned width, value part);

void value_mark(term_pool *pool, value v);

#endif
