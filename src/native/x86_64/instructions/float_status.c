#include "native/x86_64/instructions/float_status.h"

#include "native/x86_64/flags.h"
#include "native/x86_64/formulas.h"

enum { MASK_SHIFT = 7 };

void require_masked(machine *m, uint64_t control, uint64_t exception_masks)
{
    if (~control & exception_masks)
        machine_give_up(
            m, "the code unmasks a floating-point exception, and signals are not supported");
}

void raise_in_mxcsr(machine *m, value flags)
{
    cpu *c = cpu_of(m);
    if (~c->mxcsr & MXCSR_MASKS) {
        /* An underflow that is not masked traps on any tiny result, even an exact one. */
        uint64_t trapping = (~c->mxcsr & MXCSR_MASKS) >> MASK_SHIFT;
        trapping |= trapping & RAISED_UNDERFLOW ? RAISED_TINY : 0;
        value traps = combine(m->pool, OP_AND, FLOAT_FLAG_BITS, flags, constant(trapping));
        if (machine_branch(m, is_nonzero(m->pool, FLOAT_FLAG_BITS, traps)))
            require_masked(m, c->mxcsr, MXCSR_MASKS);
    }
    cpu_raise_float_flags(m, flags);
}

value mxcsr_word(machine *m)
{
    return value_concat(m->pool, constant(cpu_of(m)->mxcsr >> EXCEPTION_COUNT),
                        32 - EXCEPTION_COUNT, cpu_of(m)->mxcsr_flags, EXCEPTION_COUNT);
}

mxcsr_parts parse_mxcsr(machine *m, value word)
{
    term_pool *pool = m->pool;
    if (machine_branch(m, is_nonzero(pool, 16, value_extract(pool, word, 16, 16))))
        machine_fault(m, FAULT_TRAP, "a reserved bit of mxcsr is set");
    value masks = value_extract(pool, word, MASK_SHIFT, EXCEPTION_COUNT);
    if (!machine_branch(m, combine(pool, OP_EQ, EXCEPTION_COUNT, masks, constant(MXCSR_FLAGS))))
        require_masked(m, 0, MXCSR_MASKS);
    uint64_t modes =
        machine_enumerate(m, value_extract(pool, word, EXCEPTION_COUNT, 16 - EXCEPTION_COUNT));
    return (mxcsr_parts){(uint32_t)modes << EXCEPTION_COUNT,
                         value_extract(pool, word, 0, EXCEPTION_COUNT)};
}

float_order order_of(term_pool *pool, float_operation comparison, const long_value operands[3],
                     value *flags)
{
    static const uint8_t relations[] = {IS_LESS, IS_EQUAL, 0};
    value holds[COUNT_OF(relations)];
    for (unsigned i = 0; i < COUNT_OF(relations); i++) {
        comparison.relations = relations[i] | IS_UNORDERED;
        holds[i] =
            long_value_float(pool, comparison, comparison.target, operands, i ? NULL : flags).low;
    }
    return (float_order){holds[0], holds[1], holds[2]};
}

void set_flags_by_order(machine *m, float_order order)
{
    flags_clear(m);
    flag_set(m, FLAG_CARRY, order.below);
    flag_set(m, FLAG_ZERO, order.equal);
    flag_set(m, FLAG_PARITY, order.unordered);
}
