#include "native/x86_64/formulas.h"

value combine(term_pool *pool, term_op op, unsigned width, value a, value b)
{
    return value_binary(pool, op, width, a, b);
}

value multiply_high(term_pool *pool, signedness sign, unsigned width, value a, value b)
{
    if (is_constant(a) && is_constant(b)) {
        __uint128_t product = (__uint128_t)a.bits * b.bits;
        if (sign == AS_SIGNED)
            product = (__uint128_t)((__int128_t)(int64_t)sign_extend(a.bits, width) *
                                    (int64_t)sign_extend(b.bits, width));
        return constant((uint64_t)(product >> width) & low_mask(width));
    }
    term (*extend)(term_pool *, term, unsigned) = sign == AS_SIGNED ? term_sext : term_zext;
    term left = extend(pool, value_term(pool, a, width), 2 * width);
    term right = extend(pool, value_term(pool, b, width), 2 * width);
    return value_of(pool, term_extract(pool, term_mul(pool, left, right), width, width));
}

/* A balanced sum, each step of which is only as wide as it can grow. `width` is a power of two. */
value count_ones(term_pool *pool, unsigned width, value x)
{
    if (is_constant(x))
        return constant((uint64_t)__builtin_popcountll(x.bits));
    value sums[64] = {0};
    for (unsigned i = 0; i < width; i++)
        sums[i] = bit_at(pool, x, i);
    unsigned sum_width = 1;
    for (size_t count = width / 2; count > 0; count /= 2) {
        sum_width++;
        for (size_t i = 0; i < count; i++) {
            value first = value_zext(pool, sums[2 * i], sum_width);
            sums[i] = combine(pool, OP_ADD, sum_width, first,
                              value_zext(pool, sums[2 * i + 1], sum_width));
        }
    }
    return value_zext(pool, sums[0], width);
}

value swap_bytes(term_pool *pool, unsigned width, value x)
{
    if (is_constant(x))
        return constant(__builtin_bswap64(x.bits) >> (64 - width));
    return value_of(pool, term_bswap(pool, x.symbolic));
}
