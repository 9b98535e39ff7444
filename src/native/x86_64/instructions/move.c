/* Instructions that move integers, and leave the flags alone. */
#include "native/x86_64/flags.h"
#include "native/x86_64/formulas.h"
#include "native/x86_64/instructions/operands.h"
#include "native/x86_64/instructions/rules.h"

static ALWAYS_INLINE void copy(machine *m, const instruction *self, operand_shape shape)
{
    value x = read_shaped(m, self, shape, 1);
    if (shape.kinds[0] == OPERAND_MEMORY)
        machine_store_operand(m, &self->memory, shape.widths[0] / 8, x);
    else
        write_located(m, locate_shaped(m, self, shape, 0), x);
}

SHAPED_HANDLERS(move, WORD_AND_BYTE_SHAPES, copy(m, self, shape));

static ALWAYS_INLINE void extend(machine *m, const instruction *self, operand_shape shape,
                                 signedness sign)
{
    unsigned width = shape.widths[0], from = shape.widths[1];
    value x = read_shaped(m, self, shape, 1);
    x = from > width ? value_extract(m->pool, x, 0, width) : widen(m->pool, sign, x, from, width);
    write_register(m, self->operands[0].number, width, x);
}

#define EXTENSIONS(X, width, from, ...)                                                            \
    X(REGISTER, width, REGISTER, from, __VA_ARGS__) X(REGISTER, width, MEMORY, from, __VA_ARGS__)
#define NARROW_SOURCES(X, ...) EXTENSIONS(X, 32, 8, __VA_ARGS__) EXTENSIONS(X, 32, 16, __VA_ARGS__)
#define ALL_SOURCES(X, ...) NARROW_SOURCES(X, __VA_ARGS__) EXTENSIONS(X, 64, 32, __VA_ARGS__)

SHAPED_HANDLERS(move_unsigned, NARROW_SOURCES, extend(m, self, shape, AS_UNSIGNED));
SHAPED_HANDLERS(move_signed, ALL_SOURCES, extend(m, self, shape, AS_SIGNED));

static void load_address(machine *m, const instruction *self)
{
    value address = machine_address(m, &self->memory, false);
    write_register(m, self->operands[0].number, self->width,
                   value_extract(m->pool, address, 0, self->width));
}

static void push(machine *m, const instruction *self)
{
    push_value(m, self->width, read_operand(m, self, 0));
}

static void pop(machine *m, const instruction *self)
{
    value top = cpu_of(m)->registers[RSP];
    value x = load_bits(m, top, self->width);
    bool to_memory = self->operands[0].kind == OPERAND_MEMORY;
    if (to_memory)
        write_operand(m, self, 0, x);
    cpu_of(m)->registers[RSP] = offset_address(m, top, self->width / 8);
    if (!to_memory)
        write_register(m, self->operands[0].number, self->width, x);
}

static void leave(machine *m, const instruction *self)
{
    value frame = cpu_of(m)->registers[RBP];
    write_register(m, RBP, self->width, load_bits(m, frame, self->width));
    cpu_of(m)->registers[RSP] = offset_address(m, frame, self->width / 8);
}

static void exchange(machine *m, const instruction *self)
{
    /* Only the first can be in memory. */
    located_operand first = locate(m, self, 0);
    value old_first = read_located(m, first);
    write_located(m, first, read_operand(m, self, 1));
    write_operand(m, self, 1, old_first);
}

static void move_if(machine *m, const instruction *self)
{
    unsigned number = self->operands[0].number;
    value source = read_operand(m, self, 1);
    value kept = read_register(m, number, self->width);
    write_register(
        m, number, self->width,
        value_ite(m->pool, self->width, condition_holds(m, self->variant), source, kept));
}

static void set_if(machine *m, const instruction *self)
{
    write_operand(m, self, 0, value_zext(m->pool, condition_holds(m, self->variant), 8));
}

/* The variant is the operand that is read. */
static void move_swapped(machine *m, const instruction *self)
{
    write_operand(m, self, 0,
                  swap_bytes(m->pool, self->width, read_operand(m, self, self->variant)));
}

static void extend_accumulator(machine *m, const instruction *self)
{
    unsigned half = self->width / 2;
    write_register(m, RAX, self->width,
                   value_sext(m->pool, read_register(m, RAX, half), half, self->width));
}

static void spread_sign(machine *m, const instruction *self)
{
    write_register(m, RDX, self->width,
                   sign_fill(m->pool, self->width, read_register(m, RAX, self->width)));
}

#define CONDITIONAL_RULES(name)                                                                    \
    RULE(CMOV##name, move_if, IF_##name), RULE(SET##name, set_if, IF_##name),

const instruction_rule move_instructions[] = {
    SHAPED_RULE(MOV, move),
    RULE(MOVNTI, move),
    SHAPED_RULE(MOVZX, move_unsigned),
    SHAPED_RULE(MOVSX, move_signed),
    SHAPED_RULE(MOVSXD, move_signed),
    RULE(LEA, load_address),
    RULE(PUSH, push),
    RULE(POP, pop),
    RULE(LEAVE, leave),
    RULE(XCHG, exchange),
    RULE(BSWAP, move_swapped, 0),
    RULE(MOVBE, move_swapped, 1),
    RULE(CBW, extend_accumulator),
    RULE(CWDE, extend_accumulator),
    RULE(CDQE, extend_accumulator),
    RULE(CWD, spread_sign),
    RULE(CDQ, spread_sign),
    RULE(CQO, spread_sign),
    EACH_CONDITION(CONDITIONAL_RULES) END_OF_RULES,
};
