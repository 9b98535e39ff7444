/* Reading and writing an instruction's integer operands.
 *
 * An access to memory may fork or end the path, so an instruction makes its loads, then its store,
 * and only then changes registers and flags. */
#ifndef NATIVE_X86_64_INSTRUCTIONS_OPERANDS_H
#define NATIVE_X86_64_INSTRUCTIONS_OPERANDS_H

#include "native/x86_64/formulas.h"
#include "native/x86_64/instructions/shapes.h"

static ALWAYS_INLINE value read_register(machine *m, unsigned number, unsigned width)
{
    return value_extract(m->pool, cpu_of(m)->registers[number], 0, width);
}

/* Writing 32 bits clears the rest of a register; writing fewer keeps it. */
static ALWAYS_INLINE void write_register(machine *m, unsigned number, unsigned width, value x)
{
    value *whole = &cpu_of(m)->registers[number];
    if (width == 64)
        *whole = x;
    else if (width == 32)
        *whole = value_zext(m->pool, x, 64);
    else
        *whole = value_insert(m->pool, *whole, 0, width, x);
}

/* A piece of a pointer loses its tag, or a table indexed by it would seem to be that pointer's. */
static ALWAYS_INLINE value load_bits(machine *m, value address, unsigned width)
{
    value loaded = machine_load(m, address, width / 8);
    return width == 64 ? loaded : untagged(loaded);
}

/* An operand whose address, if it has one, has been worked out. */
typedef struct {
    instruction_operand operand;
    value address;
} located_operand;

static ALWAYS_INLINE located_operand locate_register(operand_kind kind, unsigned number,
                                                     unsigned width)
{
    return (located_operand){.operand = {.kind = kind, .number = number, .width = width}};
}

static ALWAYS_INLINE located_operand locate_shaped(machine *m, const instruction *self,
                                                   operand_shape shape, unsigned index)
{
    located_operand found =
        locate_register(shape.kinds[index], self->operands[index].number, shape.widths[index]);
    if (shape.kinds[index] == OPERAND_MEMORY)
        found.address = machine_address(m, &self->memory, true);
    return found;
}

static ALWAYS_INLINE value read_located(machine *m, located_operand from)
{
    if (from.operand.kind == OPERAND_REGISTER)
        return read_register(m, from.operand.number, from.operand.width);
    if (from.operand.kind == OPERAND_MEMORY)
        return load_bits(m, from.address, from.operand.width);
    return value_extract(m->pool, cpu_of(m)->registers[from.operand.number], 8, 8);
}

static ALWAYS_INLINE void write_located(machine *m, located_operand to, value x)
{
    if (to.operand.kind == OPERAND_REGISTER) {
        write_register(m, to.operand.number, to.operand.width, x);
    } else if (to.operand.kind == OPERAND_MEMORY) {
        machine_store(m, to.address, to.operand.width / 8, x);
    } else {
        value *whole = &cpu_of(m)->registers[to.operand.number];
        *whole = value_insert(m->pool, *whole, 8, 8, x);
    }
}

/* An immediate is as wide as the instruction. */
static ALWAYS_INLINE value read_shaped(machine *m, const instruction *self, operand_shape shape,
                                       unsigned index)
{
    if (shape.kinds[index] == OPERAND_IMMEDIATE)
        return constant(self->immediate & low_mask(shape.widths[index]));
    if (shape.kinds[index] != OPERAND_MEMORY)
        return read_located(m, locate_shaped(m, self, shape, index));
    value loaded = machine_load_operand(m, &self->memory, shape.widths[index] / 8);
    return shape.widths[index] == 64 ? loaded : untagged(loaded);
}

/* The same for any of the operands, whatever their shape. */
located_operand locate(machine *m, const instruction *self, unsigned index);
value read_operand(machine *m, const instruction *self, unsigned index);
void write_operand(machine *m, const instruction *self, unsigned index, value x);

/* Where the condition fails, even the upper half of a register stays. */
void write_register_if(machine *m, value condition, located_operand to, value x);

/* A fault unless the address is a multiple of `bytes`, a power of two. */
void check_aligned(machine *m, value address, unsigned bytes);

void push_value(machine *m, unsigned width, value x);

#endif
