#include "native/varargs.h"

#include "native/x86_64/cpu.h"
#include "native/x86_64/formulas.h"

/* The System V ABI's va_list, and the area where a variadic function saves its registers. */
enum { INTEGER_FIELD = 0, FLOAT_FIELD = 4, STACK_FIELD = 8, REGISTERS_FIELD = 16 };
enum { INTEGER_REGISTERS = 6, FLOAT_REGISTERS = 8, WORD = 8, VECTOR_BYTES = 16 };
enum { FIRST_FLOAT = INTEGER_REGISTERS * WORD };

varargs varargs_after(machine *m, unsigned named)
{
    return (varargs){.machine = m,
                     .integers = named,
                     .stack = offset_address(m, cpu_of(m)->registers[RSP], WORD)};
}

static unsigned offset_field(machine *m, value list, unsigned field)
{
    return machine_pin(m, machine_load(m, offset_address(m, list, field), 4),
                       "a va_list was pinned");
}

varargs varargs_of_list(machine *m, value list)
{
    varargs v = {.machine = m, .listed = true, .list = list};
    v.integers = offset_field(m, list, INTEGER_FIELD) / WORD;
    v.stack = machine_load(m, offset_address(m, list, STACK_FIELD), WORD);
    return v;
}

static value take_from_stack(varargs *v, unsigned bytes)
{
    machine *m = v->machine;
    value aligned = value_binary(m->pool, OP_AND, 64, offset_address(m, v->stack, bytes - 1),
                                 constant(-(uint64_t)bytes));
    v->stack = offset_address(m, aligned, bytes);
    if (v->listed)
        machine_store(m, offset_address(m, v->list, STACK_FIELD), WORD, v->stack);
    return aligned;
}

static value take_saved(varargs *v, unsigned field, unsigned offset, unsigned bytes)
{
    machine *m = v->machine;
    machine_store(m, offset_address(m, v->list, field), 4, constant(offset + bytes));
    value saved = machine_load(m, offset_address(m, v->list, REGISTERS_FIELD), WORD);
    return machine_load(m, offset_address(m, saved, offset), WORD);
}

value next_integer(varargs *v)
{
    if (v->integers >= INTEGER_REGISTERS)
        return machine_load(v->machine, take_from_stack(v, WORD), WORD);
    unsigned index = v->integers++;
    return v->listed ? take_saved(v, INTEGER_FIELD, index * WORD, WORD)
                     : machine_argument(v->machine, index);
}

value next_double(varargs *v)
{
    /* Compilers leave this field unwritten where they see that no float is taken. */
    if (v->listed)
        v->floats = (offset_field(v->machine, v->list, FLOAT_FIELD) - FIRST_FLOAT) / VECTOR_BYTES;
    if (v->floats >= FLOAT_REGISTERS)
        return machine_load(v->machine, take_from_stack(v, WORD), WORD);
    unsigned index = v->floats++;
    return v->listed ? take_saved(v, FLOAT_FIELD, FIRST_FLOAT + index * VECTOR_BYTES, VECTOR_BYTES)
                     : cpu_of(v->machine)->vectors[index][0];
}

value next_long_double(varargs *v) { return take_from_stack(v, VECTOR_BYTES); }
