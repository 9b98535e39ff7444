/* The x87 unit's stack of registers, and its status word. */
#ifndef NATIVE_X86_64_INSTRUCTIONS_X87_STACK_H
#define NATIVE_X86_64_INSTRUCTIONS_X87_STACK_H

#include "native/x86_64/formulas.h"
#include "native/x86_64/instruction.h"

enum {
    STATUS_STACK_FAULT = 0x40,
    STATUS_TOP_SHIFT = 11,
    STATUS_TOP = 7 << STATUS_TOP_SHIFT,
    STATUS_CODES_AND_FLAGS = 0x473f,
    /* The bits of the control word that can be loaded, and one that is always set. */
    CONTROL_BITS = 0x1f3f,
    CONTROL_ALWAYS_SET = 0x40
};

/* By their places in the status word. */
typedef enum { CODE_C0 = 8, CODE_C1 = 9, CODE_C2 = 10, CODE_C3 = 14 } x87_code;

static inline _Noreturn void stack_fault(machine *m)
{
    machine_give_up(m, "the x87 register stack overflows or underflows");
}

static inline unsigned physical(const x87_unit *unit, unsigned depth)
{
    return (unit->top + depth) % X87_REGISTER_COUNT;
}

static inline bool is_occupied(const x87_unit *unit, unsigned depth)
{
    return unit->occupied >> physical(unit, depth) & 1;
}

static inline x87_number *stack_at(machine *m, unsigned depth)
{
    if (!is_occupied(&cpu_of(m)->x87, depth))
        stack_fault(m);
    return &cpu_of(m)->x87.registers[physical(&cpu_of(m)->x87, depth)];
}

static inline void stack_push(machine *m, x87_number x)
{
    if (is_occupied(&cpu_of(m)->x87, X87_REGISTER_COUNT - 1))
        stack_fault(m);
    cpu_push_x87(cpu_of(m), x);
}

static inline void stack_pop(machine *m)
{
    x87_unit *unit = &cpu_of(m)->x87;
    unit->occupied &= ~(1 << unit->top);
    unit->top = physical(unit, 1);
}

/* The depth of the register that the ModRM byte names. */
static inline unsigned named_depth(const instruction *self)
{
    return self->x87_opcode % X87_REGISTER_COUNT;
}

static inline void set_code(machine *m, x87_code code, value bit)
{
    value *status = &cpu_of(m)->x87.status;
    value whole = value_insert(m->pool, value_zext(m->pool, *status, 64), code, 1, bit);
    *status = value_extract(m->pool, whole, 0, 16);
}

static inline value status_word(machine *m)
{
    const x87_unit *unit = &cpu_of(m)->x87;
    return combine(m->pool, OP_OR, 16, unit->status, constant(unit->top << STATUS_TOP_SHIFT));
}

#endif
