/* Sums, differences, logic and comparisons, and the atomic instructions that are made of them. */
#include "native/x86_64/flags.h"
#include "native/x86_64/formulas.h"
#include "native/x86_64/instructions/operands.h"
#include "native/x86_64/instructions/rules.h"

static ALWAYS_INLINE void record(machine *m, term_op op, unsigned width, value a, value b,
                                 value result)
{
    if (op == OP_ADD)
        flags_record(m, FLAGS_OF_SUM, width, a, b, result);
    else if (op == OP_SUB)
        flags_compare(m, width, a, b);
    else
        flags_test(m, width, result);
}

static ALWAYS_INLINE void operate(machine *m, const instruction *self, operand_shape shape,
                                  term_op op)
{
    located_operand to = locate_shaped(m, self, shape, 0);
    /* The idioms that clear a register must not depend on what it held. */
    bool cancels = (op == OP_SUB || op == OP_XOR) && self->same_registers;
    value a = cancels ? constant(0) : read_located(m, to);
    value b = cancels ? constant(0) : read_shaped(m, self, shape, 1);
    value result = value_binary(m->pool, op, shape.widths[0], a, b);
    write_located(m, to, result);
    record(m, op, shape.widths[0], a, b, result);
}

SHAPED_HANDLERS(add, WORD_SHAPES, operate(m, self, shape, OP_ADD));
SHAPED_HANDLERS(subtract, WORD_SHAPES, operate(m, self, shape, OP_SUB));
SHAPED_HANDLERS(bitwise_and, WORD_SHAPES, operate(m, self, shape, OP_AND));
SHAPED_HANDLERS(bitwise_or, WORD_SHAPES, operate(m, self, shape, OP_OR));
SHAPED_HANDLERS(bitwise_xor, WORD_SHAPES, operate(m, self, shape, OP_XOR));

/* As operate(), for the flags alone. */
static ALWAYS_INLINE void examine(machine *m, const instruction *self, operand_shape shape,
                                  term_op op)
{
    unsigned width = shape.widths[0];
    value a = untagged(read_shaped(m, self, shape, 0));
    value b = untagged(read_shaped(m, self, shape, 1));
    if (op == OP_SUB)
        flags_compare(m, width, a, b);
    else
        flags_test(m, width, self->same_registers ? a : value_binary(m->pool, op, width, a, b));
}

SHAPED_HANDLERS(compare, WORD_AND_BYTE_SHAPES, examine(m, self, shape, OP_SUB));
SHAPED_HANDLERS(test, WORD_AND_BYTE_SHAPES, examine(m, self, shape, OP_AND));

/* Whether a < b + carry, where that sum does not wrap. */
static value below_with_carry(term_pool *pool, unsigned width, value a, value b, value carry)
{
    value at_most = value_not(pool, 1, combine(pool, OP_ULT, width, b, a));
    return value_ite(pool, 1, carry, at_most, combine(pool, OP_ULT, width, a, b));
}

typedef struct {
    value a, b, result, carry;
} carried_operation;

static carried_operation store_with_carry(machine *m, const instruction *self, term_op op,
                                          flag carried)
{
    term_pool *pool = m->pool;
    unsigned width = self->width;
    located_operand to = locate(m, self, 0);
    bool cancels = op == OP_SUB && self->same_registers;
    value a = cancels ? constant(0) : read_located(m, to);
    value b = cancels ? constant(0) : read_operand(m, self, 1);
    value carry = flag_get(pool, &cpu_of(m)->flags, carried);
    value plain = combine(pool, op, width, a, b);
    value result = cancels ? value_sext(pool, carry, 1, width)
                           : combine(pool, op, width, plain, value_zext(pool, carry, width));
    write_located(m, to, result);
    return (carried_operation){a, b, result,
                               op == OP_ADD ? below_with_carry(pool, width, result, a, carry)
                                            : below_with_carry(pool, width, a, b, carry)};
}

static void operate_with_carry(machine *m, const instruction *self)
{
    carried_operation done = store_with_carry(m, self, self->variant, FLAG_CARRY);
    flags_record(m, self->variant == OP_ADD ? FLAGS_OF_SUM : FLAGS_OF_DIFFERENCE, self->width,
                 done.a, done.b, done.result);
    flag_set(m, FLAG_CARRY, done.carry);
}

/* The variant is the only flag that it reads and writes. */
static void add_through_flag(machine *m, const instruction *self)
{
    flag_set(m, self->variant, store_with_carry(m, self, OP_ADD, self->variant).carry);
}

static ALWAYS_INLINE void change_by_one(machine *m, const instruction *self, term_op op)
{
    located_operand to = locate(m, self, 0);
    value a = read_located(m, to), carry = carry_flag(m);
    value result = value_binary(m->pool, op, self->width, a, constant(1));
    write_located(m, to, result);
    record(m, op, self->width, a, constant(1), result);
    flag_set(m, FLAG_CARRY, carry);
}

static void increment(machine *m, const instruction *self) { change_by_one(m, self, OP_ADD); }
static void decrement(machine *m, const instruction *self) { change_by_one(m, self, OP_SUB); }

static void negate(machine *m, const instruction *self)
{
    located_operand to = locate(m, self, 0);
    value a = read_located(m, to);
    write_located(m, to, combine(m->pool, OP_SUB, self->width, constant(0), a));
    flags_compare(m, self->width, constant(0), a);
}

static void invert(machine *m, const instruction *self)
{
    located_operand to = locate(m, self, 0);
    write_located(m, to, value_not(m->pool, self->width, read_located(m, to)));
}

static void exchange_and_add(machine *m, const instruction *self)
{
    located_operand to = locate(m, self, 0);
    value a = read_located(m, to), b = read_operand(m, self, 1);
    value sum = combine(m->pool, OP_ADD, self->width, a, b);
    write_located(m, to, sum);
    if (!self->same_registers)
        write_operand(m, self, 1, a);
    record(m, OP_ADD, self->width, a, b, sum);
}

static void compare_and_exchange(machine *m, const instruction *self)
{
    term_pool *pool = m->pool;
    located_operand to = locate(m, self, 0),
                    accumulator = locate_register(OPERAND_REGISTER, RAX, self->width);
    value found = read_located(m, to), expected = read_located(m, accumulator);
    value wanted = read_operand(m, self, 1);
    value equal = combine(pool, OP_EQ, self->width, expected, found);
    if (to.operand.kind == OPERAND_MEMORY)
        write_located(m, to, value_ite(pool, self->width, equal, wanted, found));
    else
        write_register_if(m, equal, to, wanted);
    write_register_if(m, value_not(pool, 1, equal), accumulator, found);
    flags_compare(m, self->width, expected, found);
}

/* The lane is the width of each half. */
static void compare_and_exchange_pair(machine *m, const instruction *self)
{
    static const uint8_t expected[2] = {RAX, RDX}, wanted[2] = {RBX, RCX};
    term_pool *pool = m->pool;
    unsigned width = self->lane;
    value address = machine_address(m, &self->memory, true);
    value found[2], stored[2], equal = constant(1);
    if (width == 64) {
        check_aligned(m, address, 16);
        machine_load_vector(m, address, found, XMM_WORDS);
    } else {
        value both = machine_load(m, address, 8);
        found[0] = value_extract(pool, both, 0, 32);
        found[1] = value_extract(pool, both, 32, 32);
    }
    for (unsigned i = 0; i < 2; i++)
        equal =
            combine(pool, OP_AND, 1, equal,
                    combine(pool, OP_EQ, width, found[i], read_register(m, expected[i], width)));
    for (unsigned i = 0; i < 2; i++)
        stored[i] = value_ite(pool, width, equal, read_register(m, wanted[i], width), found[i]);
    if (width == 64)
        machine_store_vector(m, address, stored, XMM_WORDS);
    else
        machine_store(m, address, 8, value_concat(pool, stored[1], 32, stored[0], 32));
    for (unsigned i = 0; i < 2; i++)
        write_register_if(m, value_not(pool, 1, equal),
                          locate_register(OPERAND_REGISTER, expected[i], width), found[i]);
    flag_set(m, FLAG_ZERO, equal);
}

const instruction_rule arithmetic_instructions[] = {
    SHAPED_RULE(ADD, add),
    SHAPED_RULE(SUB, subtract),
    SHAPED_RULE(CMP, compare),
    SHAPED_RULE(TEST, test),
    SHAPED_RULE(AND, bitwise_and),
    SHAPED_RULE(OR, bitwise_or),
    SHAPED_RULE(XOR, bitwise_xor),
    RULE(INC, increment),
    RULE(DEC, decrement),
    RULE(NEG, negate),
    RULE(NOT, invert),
    RULE(ADC, operate_with_carry, OP_ADD),
    RULE(SBB, operate_with_carry, OP_SUB),
    RULE(ADCX, add_through_flag, FLAG_CARRY),
    RULE(ADOX, add_through_flag, FLAG_OVERFLOW),
    RULE(XADD, exchange_and_add),
    RULE(CMPXCHG, compare_and_exchange),
    RULE(CMPXCHG8B, compare_and_exchange_pair, .lane = 32),
    RULE(CMPXCHG16B, compare_and_exchange_pair, .lane = 64),
    END_OF_RULES,
};
