#include "native/arithmetic.h"

static value product_overflows(machine *m, value a, value b)
{
    if (is_constant(b))
        return b.bits ? below(m, constant(UINT64_MAX / b.bits), a) : constant(false);
    if (is_constant(a))
        return product_overflows(m, b, a);
    term_pool *pool = m->pool;
    uint64_t most = term_range(pool, b.symbolic).most;
    if (most == 0 || term_range(pool, a.symbolic).most <= UINT64_MAX / most)
        return constant(false);
    term wide = term_mul(pool, term_zext(pool, a.symbolic, 128), term_zext(pool, b.symbolic, 128));
    return negated(m, is_zero(m, value_of(pool, term_extract(pool, wide, 64, 64))));
}

value saturated_product(machine *m, value a, value b)
{
    return choose(m, product_overflows(m, a, b), constant(UINT64_MAX),
                  value_binary(m->pool, OP_MUL, 64, a, b));
}
