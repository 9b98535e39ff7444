/* The string instructions; the lane is the width of an element. A repeated one is a single copy or
 * fill where that is exact. Otherwise it handles one element and jumps to itself, so that it can
 * fork before it changes anything, and so that each element counts as a step. */
#include "native/x86_64/flags.h"
#include "native/x86_64/formulas.h"
#include "native/x86_64/instructions/operands.h"
#include "native/x86_64/instructions/rules.h"

/* The variant says which of the two pointers the instruction uses. */
enum { AT_SOURCE = 1, AT_TARGET = 2, AT_BOTH = AT_SOURCE | AT_TARGET };

static located_operand element(machine *m, const instruction *self, unsigned side)
{
    if (!(self->variant & side))
        return locate_register(OPERAND_REGISTER, RAX, self->lane);
    memory_operand at = {.base = side == AT_SOURCE ? RSI : RDI, .index = NO_REGISTER, .scale = 1};
    return (located_operand){{.kind = OPERAND_MEMORY, .width = self->lane},
                             machine_address(m, &at, true)};
}

static void advance(machine *m, const instruction *self, value bytes)
{
    value *registers = cpu_of(m)->registers;
    term_op op = cpu_of(m)->backwards ? OP_SUB : OP_ADD;
    if (self->variant & AT_SOURCE)
        registers[RSI] = combine(m->pool, op, 64, registers[RSI], bytes);
    if (self->variant & AT_TARGET)
        registers[RDI] = combine(m->pool, op, 64, registers[RDI], bytes);
}

static bool nothing_left(machine *m, const instruction *self)
{
    return self->repeat != REPEAT_NEVER &&
           machine_branch(m, is_zero(m->pool, 64, cpu_of(m)->registers[RCX]));
}

static void finish_element(machine *m, const instruction *self, bool goes_on)
{
    advance(m, self, constant(self->lane / 8));
    if (self->repeat == REPEAT_NEVER)
        return;
    cpu_of(m)->registers[RCX] =
        combine(m->pool, OP_SUB, 64, cpu_of(m)->registers[RCX], constant(1));
    if (goes_on)
        cpu_of(m)->pc = self->address;
}

/* A count whose size would wrap gets one that is too large for any object all the same. */
static value total_size(machine *m, const instruction *self)
{
    const uint64_t too_many = UINT64_C(1) << 56;
    value count = untagged(cpu_of(m)->registers[RCX]);
    if (self->lane > 8)
        count = value_ite(m->pool, 64, combine(m->pool, OP_ULT, 64, count, constant(too_many)),
                          count, constant(too_many));
    return combine(m->pool, OP_MUL, 64, count, constant(self->lane / 8));
}

static bool copy_at_once(machine *m, value size)
{
    value to = cpu_of(m)->registers[RDI], from = cpu_of(m)->registers[RSI];
    /* These bound the size, so that distant objects cannot seem to overlap. */
    if (!is_constant(size)) {
        machine_check_access(m, from, size, USE_READ);
        machine_check_access(m, to, size, USE_WRITE);
    }
    value distance = combine(m->pool, OP_SUB, 64, untagged(to), untagged(from));
    if (machine_may(m, combine(m->pool, OP_ULT, 64, distance, size)))
        return false;
    machine_copy(m, to, from, size);
    return true;
}

static bool fill_at_once(machine *m, unsigned width, value size)
{
    value pattern = read_register(m, RAX, width);
    value byte = value_extract(m->pool, pattern, 0, 8);
    value repeated = byte;
    for (unsigned filled = 8; filled < width; filled *= 2)
        repeated = value_concat(m->pool, repeated, filled, repeated, filled);
    if (machine_may(m, value_not(m->pool, 1, combine(m->pool, OP_EQ, width, pattern, repeated))))
        return false;
    machine_fill(m, cpu_of(m)->registers[RDI], byte, size);
    return true;
}

static bool transfer_at_once(machine *m, const instruction *self)
{
    if (self->repeat == REPEAT_NEVER || cpu_of(m)->backwards || self->variant == AT_SOURCE)
        return false;
    value size = total_size(m, self);
    if (!(self->variant == AT_BOTH ? copy_at_once(m, size) : fill_at_once(m, self->lane, size)))
        return false;
    advance(m, self, size);
    cpu_of(m)->registers[RCX] = constant(0);
    return true;
}

static void transfer(machine *m, const instruction *self)
{
    if (transfer_at_once(m, self) || nothing_left(m, self))
        return;
    value x = read_located(m, element(m, self, AT_SOURCE));
    write_located(m, element(m, self, AT_TARGET), x);
    finish_element(m, self, true);
}

static void compare(machine *m, const instruction *self)
{
    if (nothing_left(m, self))
        return;
    term_pool *pool = m->pool;
    value a = read_located(m, element(m, self, AT_SOURCE));
    value b = read_located(m, element(m, self, AT_TARGET));
    bool goes_on = false;
    if (self->repeat != REPEAT_NEVER) {
        value last = combine(pool, OP_EQ, 64, cpu_of(m)->registers[RCX], constant(1));
        value equal = combine(pool, OP_EQ, self->lane, a, b);
        value stops = self->repeat == REPEAT_WHILE_EQUAL ? value_not(pool, 1, equal) : equal;
        goes_on = !machine_branch(m, combine(pool, OP_OR, 1, last, stops));
    }
    flags_compare(m, self->lane, a, b);
    finish_element(m, self, goes_on);
}

#define AT_EACH_WIDTH(name, handler, sides)                                                        \
    RULE(name##B, handler, sides, 8, RULE_FIXED_REGISTERS),                                        \
        RULE(name##W, handler, sides, 16, RULE_FIXED_REGISTERS),                                   \
        RULE(name##D, handler, sides, 32, RULE_FIXED_REGISTERS),                                   \
        RULE(name##Q, handler, sides, 64, RULE_FIXED_REGISTERS)

const instruction_rule string_instructions[] = {
    AT_EACH_WIDTH(MOVS, transfer, AT_BOTH),   AT_EACH_WIDTH(STOS, transfer, AT_TARGET),
    AT_EACH_WIDTH(LODS, transfer, AT_SOURCE), AT_EACH_WIDTH(CMPS, compare, AT_BOTH),
    AT_EACH_WIDTH(SCAS, compare, AT_TARGET),  END_OF_RULES,
};
