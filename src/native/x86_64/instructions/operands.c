#include "native/x86_64/instructions/operands.h"

#include <stdio.h>

#include "native/x86_64/formulas.h"

located_operand locate(machine *m, const instruction *self, unsigned index)
{
    located_operand found = {.operand = self->operands[index]};
    if (found.operand.kind == OPERAND_MEMORY)
        found.address = machine_address(m, &self->memory, true);
    return found;
}

value read_operand(machine *m, const instruction *self, unsigned index)
{
    if (self->operands[index].kind == OPERAND_IMMEDIATE)
        return constant(self->immediate & low_mask(self->width));
    return read_located(m, locate(m, self, index));
}

void write_operand(machine *m, const instruction *self, unsigned index, value x)
{
    write_located(m, locate(m, self, index), x);
}

void write_register_if(machine *m, value condition, located_operand to, value x)
{
    value *whole = &cpu_of(m)->registers[to.operand.number];
    value before = *whole;
    write_located(m, to, x);
    *whole = value_ite(m->pool, 64, condition, *whole, before);
}

void check_aligned(machine *m, value address, unsigned bytes)
{
    unsigned bits = (unsigned)__builtin_ctz(bytes);
    value misaligned = is_nonzero(m->pool, bits, value_extract(m->pool, address, 0, bits));
    if (is_constant(misaligned) && !misaligned.bits)
        return;
    char message[96];
    snprintf(message, sizeof message,
             "misaligned access: this instruction needs an address that is a multiple of %u",
             bytes);
    machine_check(m, FAULT_TRAP, misaligned, message);
}

void push_value(machine *m, unsigned width, value x)
{
    value top = offset_address(m, cpu_of(m)->registers[RSP], -(uint64_t)(width / 8));
    machine_store(m, top, width / 8, x);
    cpu_of(m)->registers[RSP] = top;
}
