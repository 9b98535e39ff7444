#include "native/float_value.h"

#include "expr/float_term.h"

static term whole_term(term_pool *pool, long_value x, unsigned width)
{
    if (width <= 64)
        return value_term(pool, x.low, width);
    term high = value_term(pool, x.high, width - 64);
    return term_concat(pool, high, value_term(pool, x.low, 64));
}

static long_value through_terms(term_pool *pool, float_operation op, unsigned width,
                                const long_value operands[3], value *flags)
{
    term in[3] = {TERM_NONE};
    for (unsigned i = 0; i < float_arity(op); i++)
        in[i] = whole_term(pool, operands[i], i && op.kind == FLOAT_SCALE ? SCALE_BITS : width);
    term result = term_float(pool, op, in[0], in[1], in[2]);
    op.gives_flags = true;
    if (flags)
        *flags = value_of(pool, term_float(pool, op, in[0], in[1], in[2]));
    if (term_width(pool, result) <= 64)
        return (long_value){.low = value_of(pool, result)};
    value low = value_of(pool, term_extract(pool, result, 0, 64));
    return (long_value){low, value_of(pool, term_extract(pool, result, 64, EXTENDED_BITS - 64))};
}

long_value long_value_float(term_pool *pool, float_operation op, unsigned width,
                            const long_value operands[3], value *flags)
{
    word_pair bits[3] = {{0}};
    for (unsigned i = 0, arity = float_arity(op); i < arity; i++) {
        if (!is_constant(operands[i].low) || !is_constant(operands[i].high))
            return through_terms(pool, op, width, operands, flags);
        bits[i] = (word_pair){operands[i].low.bits, operands[i].high.bits};
    }
    float_outcome outcome = float_compute(op, width, bits);
    if (flags && float_is_function(op)) {
        op.gives_flags = true;
        outcome.flags = float_compute(op, width, bits).flags;
    }
    if (flags)
        *flags = constant(outcome.flags);
    return (long_value){constant(outcome.bits.low), constant(outcome.bits.high)};
}
