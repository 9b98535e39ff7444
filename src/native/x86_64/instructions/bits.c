/* Instructions that test, count, find and gather single bits. */
#include "native/x86_64/flags.h"
#include "native/x86_64/formulas.h"
#include "native/x86_64/instructions/operands.h"
#include "native/x86_64/instructions/rules.h"

enum { FROM_BOTTOM, FROM_TOP };
enum { EXTRACTING, DEPOSITING };

/* The variant joins the operand with the bit, inverted for OP_AND; OP_NONE only tests it. */
static void test_bit(machine *m, const instruction *self)
{
    term_pool *pool = m->pool;
    unsigned width = self->width, index_width = trailing_zeros(width);
    located_operand word = locate(m, self, 0);
    value offset = untagged(read_operand(m, self, 1));
    if (word.operand.kind == OPERAND_MEMORY && self->operands[1].kind == OPERAND_REGISTER) {
        value words = combine(pool, OP_ASHR, 64, widen(pool, AS_SIGNED, offset, width, 64),
                              constant(index_width));
        word.address = combine(pool, OP_ADD, 64, word.address,
                               combine(pool, OP_MUL, 64, words, constant(width / 8)));
    }
    value x = read_located(m, word);
    value index = value_zext(pool, value_extract(pool, offset, 0, index_width), width);
    if (self->variant != OP_NONE) {
        value mask = combine(pool, OP_SHL, width, constant(1), index);
        if (self->variant == OP_AND)
            mask = value_not(pool, width, mask);
        write_located(m, word, combine(pool, self->variant, width, x, mask));
    }
    flag_set(m, FLAG_CARRY, bit_at(pool, combine(pool, OP_LSHR, width, x, index), 0));
}

/* The zeros at one end of `x`; `if_none` where it has no other bit. */
static value count_zeros(term_pool *pool, unsigned end, unsigned width, value x, unsigned if_none)
{
    if (is_constant(x) && x.bits == 0)
        return constant(if_none);
    if (is_constant(x))
        return constant(end == FROM_TOP ? width - bit_length(x.bits) : trailing_zeros(x.bits));
    unsigned count_width = bit_length(if_none);
    value count = constant(if_none);
    for (unsigned zeros = width; zeros-- > 0;) {
        value bit = bit_at(pool, x, end == FROM_TOP ? width - 1 - zeros : zeros);
        count = value_ite(pool, count_width, bit, constant(zeros), count);
    }
    return value_zext(pool, count, width);
}

static void count_end_zeros(machine *m, const instruction *self)
{
    value x = read_operand(m, self, 1);
    value count = count_zeros(m->pool, self->variant, self->width, x, self->width);
    write_operand(m, self, 0, count);
    flags_test(m, self->width, count);
    flag_set(m, FLAG_CARRY, is_zero(m->pool, self->width, x));
}

static void scan(machine *m, const instruction *self)
{
    term_pool *pool = m->pool;
    unsigned width = self->width;
    value x = read_operand(m, self, 1);
    value position = count_zeros(pool, self->variant, width, x, width - 1);
    if (self->variant == FROM_TOP)
        position = combine(pool, OP_XOR, width, position, constant(width - 1));
    /* Zero leaves the target as it was. Compilers mostly rule that out, and then the result should
     * not mention the old value, which is often uninitialised. */
    value found =
        machine_may(m, is_zero(pool, width, x)) ? is_nonzero(pool, width, x) : constant(1);
    write_register_if(m, found, locate(m, self, 0), position);
    flags_test(m, width, x);
}

static void population(machine *m, const instruction *self)
{
    value x = read_operand(m, self, 1);
    write_operand(m, self, 0, count_ones(m->pool, self->width, x));
    flags_clear(m);
    flag_set(m, FLAG_ZERO, is_zero(m->pool, self->width, x));
}

static void write_and_test(machine *m, const instruction *self, value result)
{
    write_operand(m, self, 0, result);
    flags_test(m, self->width, result);
}

static void and_inverted(machine *m, const instruction *self)
{
    value inverted = value_not(m->pool, self->width, read_operand(m, self, 1));
    write_and_test(m, self,
                   combine(m->pool, OP_AND, self->width, inverted, read_operand(m, self, 2)));
}

static void isolate_lowest(machine *m, const instruction *self)
{
    value x = untagged(read_operand(m, self, 1));
    value negated = combine(m->pool, OP_SUB, self->width, constant(0), x);
    write_and_test(m, self, combine(m->pool, OP_AND, self->width, x, negated));
    flag_set(m, FLAG_CARRY, is_nonzero(m->pool, self->width, x));
}

/* The variant joins x with x - 1. */
static void join_with_predecessor(machine *m, const instruction *self)
{
    value x = untagged(read_operand(m, self, 1));
    value predecessor = combine(m->pool, OP_SUB, self->width, x, constant(1));
    write_and_test(m, self, combine(m->pool, self->variant, self->width, x, predecessor));
    flag_set(m, FLAG_CARRY, is_zero(m->pool, self->width, x));
}

static value control_byte(machine *m, const instruction *self, unsigned index)
{
    value byte = value_extract(m->pool, read_operand(m, self, 2), 8 * index, 8);
    return value_zext(m->pool, byte, self->width);
}

static value keep_low_bits(term_pool *pool, unsigned width, value x, value count)
{
    value dropped = combine(pool, OP_SHL, width, constant(low_mask(width)), count);
    return combine(pool, OP_AND, width, untagged(x), value_not(pool, width, dropped));
}

static void extract_field(machine *m, const instruction *self)
{
    value x = read_operand(m, self, 1);
    x = combine(m->pool, OP_LSHR, self->width, x, control_byte(m, self, 0));
    write_and_test(m, self, keep_low_bits(m->pool, self->width, x, control_byte(m, self, 1)));
}

static void zero_high_bits(machine *m, const instruction *self)
{
    value x = read_operand(m, self, 1), count = control_byte(m, self, 0);
    write_and_test(m, self, keep_low_bits(m->pool, self->width, x, count));
    flag_set(m, FLAG_CARRY,
             combine(m->pool, OP_ULT, self->width, constant(self->width - 1), count));
}

/* Moves bits between the places that a mask selects and the bottom of a word. */
static void move_selected_bits(machine *m, const instruction *self)
{
    term_pool *pool = m->pool;
    unsigned width = self->width;
    value x = read_operand(m, self, 1), mask = read_operand(m, self, 2);
    value result = constant(0), packed_position = constant(0);
    for (unsigned i = 0; i < width; i++) {
        value selected = value_zext(pool, bit_at(pool, mask, i), width);
        if (is_constant(selected) && !selected.bits)
            continue;
        value from = self->variant == DEPOSITING ? packed_position : constant(i);
        value to = self->variant == DEPOSITING ? constant(i) : packed_position;
        value bit = combine(pool, OP_AND, width, combine(pool, OP_LSHR, width, x, from), selected);
        result = combine(pool, OP_OR, width, result, combine(pool, OP_SHL, width, bit, to));
        packed_position = combine(pool, OP_ADD, width, packed_position, selected);
    }
    write_operand(m, self, 0, result);
}

static void checksum(machine *m, const instruction *self)
{
    const uint32_t castagnoli_reflected = 0x82f63b78;
    term_pool *pool = m->pool;
    value data = read_operand(m, self, 1), sum = read_register(m, self->operands[0].number, 32);
    for (unsigned i = 0; i < self->operands[1].width; i++) {
        value differs = combine(pool, OP_XOR, 1, bit_at(pool, sum, 0), bit_at(pool, data, i));
        value feedback = value_ite(pool, 32, differs, constant(castagnoli_reflected), constant(0));
        sum = combine(pool, OP_XOR, 32, combine(pool, OP_LSHR, 32, sum, constant(1)), feedback);
    }
    write_register(m, self->operands[0].number, 32, sum);
}

const instruction_rule bit_instructions[] = {
    RULE(BT, test_bit, OP_NONE),
    RULE(BTS, test_bit, OP_OR),
    RULE(BTR, test_bit, OP_AND),
    RULE(BTC, test_bit, OP_XOR),
    RULE(BSF, scan, FROM_BOTTOM),
    RULE(BSR, scan, FROM_TOP),
    RULE(TZCNT, count_end_zeros, FROM_BOTTOM),
    RULE(LZCNT, count_end_zeros, FROM_TOP),
    RULE(POPCNT, population),
    RULE(ANDN, and_inverted),
    RULE(BLSI, isolate_lowest),
    RULE(BLSR, join_with_predecessor, OP_AND),
    RULE(BLSMSK, join_with_predecessor, OP_XOR),
    RULE(BEXTR, extract_field),
    RULE(BZHI, zero_high_bits),
    RULE(PEXT, move_selected_bits, EXTRACTING),
    RULE(PDEP, move_selected_bits, DEPOSITING),
    RULE(CRC32, checksum),
    END_OF_RULES,
};
