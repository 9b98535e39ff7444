#include "native/x86_64/instructions/vector.h"

#include "native/x86_64/formulas.h"
#include "native/x86_64/instructions/operands.h"

xmm read_xmm_as(machine *m, const instruction *self, unsigned index, alignment required)
{
    instruction_operand operand = self->operands[index];
    if (operand.kind == OPERAND_VECTOR)
        return xmm_register(m, operand.number);
    xmm x = {0};
    if (operand.kind == OPERAND_IMMEDIATE) {
        x.halves[0] = constant((uint8_t)self->immediate);
    } else if (operand.width < XMM_BITS) {
        x.halves[0] = resize(m->pool, read_operand(m, self, index), operand.width, 64);
    } else {
        value address = machine_address(m, &self->memory, true);
        if (required == ALIGNED)
            check_aligned(m, address);
        machine_load_vector(m, address, x.halves, XMM_WORDS);
    }
    return x;
}

xmm join_lanes(term_pool *pool, unsigned width, const value *lanes)
{
    xmm x;
    for (unsigned half = 0; half < 2; half++) {
        value joined = *lanes++;
        for (unsigned filled = width; filled < 64; filled += width)
            joined = value_concat(pool, *lanes++, width, joined, filled);
        x.halves[half] = joined;
    }
    return x;
}
