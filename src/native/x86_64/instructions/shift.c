/* Shifts and rotations. The variant is the direction, as the shift that moves bits that way. */
#include "native/x86_64/flags.h"
#include "native/x86_64/formulas.h"
#include "native/x86_64/instructions/operands.h"
#include "native/x86_64/instructions/rules.h"

/* As wide as the instruction, with only the bits that the processor looks at. */
static inline value read_count(machine *m, const instruction *self, unsigned index)
{
    unsigned bits = self->width == 64 ? 6 : 5;
    if (self->operands[index].kind == OPERAND_IMMEDIATE)
        return constant(self->immediate & low_mask(bits));
    return value_zext(m->pool, read_register(m, self->operands[index].number, bits), self->width);
}

static term_op opposite(term_op direction) { return direction == OP_SHL ? OP_LSHR : OP_SHL; }

static value remaining(term_pool *pool, unsigned width, unsigned total, value count)
{
    return value_binary(pool, OP_SUB, width, constant(total), count);
}

/* Shifts `x`, and fills the gap from the far end of `filler`. */
static value funnel(term_pool *pool, term_op direction, unsigned width, value x, value filler,
                    value count)
{
    value kept = combine(pool, direction, width, x, count);
    value entering =
        combine(pool, opposite(direction), width, filler, remaining(pool, width, width, count));
    return value_binary(pool, OP_OR, width, kept, entering);
}

static value rotated(term_pool *pool, term_op direction, unsigned width, value x, value count)
{
    return funnel(pool, direction, width, x, x,
                  value_binary(pool, OP_AND, width, count, constant(width - 1)));
}

static ALWAYS_INLINE void record_shift(machine *m, term_op op, unsigned width, value x, value count,
                                       value result)
{
    flags_origin origin = op == OP_SHL    ? FLAGS_OF_LEFT_SHIFT
                          : op == OP_LSHR ? FLAGS_OF_RIGHT_SHIFT
                                          : FLAGS_OF_SIGNED_SHIFT;
    if (is_constant(count) && count.bits != 0) {
        flags_record(m, origin, width, x, count, result);
        return;
    }
    lazy_flags before = cpu_of(m)->flags;
    flags_record(m, origin, width, x, count, result);
    flags_join(m->pool, &cpu_of(m)->flags, &before, is_zero(m->pool, width, count));
}

static ALWAYS_INLINE void shift(machine *m, const instruction *self, operand_shape shape,
                                term_op op)
{
    located_operand to = locate_shaped(m, self, shape, 0);
    value x = untagged(read_located(m, to)), count = read_count(m, self, 1);
    value result = value_binary(m->pool, op, shape.widths[0], x, count);
    write_located(m, to, result);
    record_shift(m, op, shape.widths[0], x, count, result);
}

#define FIXED_COUNTS(X, ...)                                                                       \
    X(REGISTER, 64, IMMEDIATE, 64, __VA_ARGS__) X(REGISTER, 32, IMMEDIATE, 32, __VA_ARGS__)

SHAPED_HANDLERS(shift_left, FIXED_COUNTS, shift(m, self, shape, OP_SHL));
SHAPED_HANDLERS(shift_right, FIXED_COUNTS, shift(m, self, shape, OP_LSHR));
SHAPED_HANDLERS(shift_signed, FIXED_COUNTS, shift(m, self, shape, OP_ASHR));

static void shift_double(machine *m, const instruction *self)
{
    located_operand to = locate(m, self, 0);
    value x = read_located(m, to), count = read_count(m, self, 2);
    value result = funnel(m->pool, self->variant, self->width, x, read_operand(m, self, 1), count);
    write_located(m, to, result);
    record_shift(m, self->variant, self->width, x, count, result);
}

/* A rotation changes only the carry and the overflow, and those only if it has a count. */
static void record_rotation(machine *m, unsigned width, value x, value count, value result,
                            value carry)
{
    term_pool *pool = m->pool;
    value overflow = bit_at(pool, combine(pool, OP_XOR, width, x, result), width - 1);
    value still = is_zero(pool, width, count);
    if (!is_constant(still) || still.bits) {
        carry = value_ite(pool, 1, still, carry_flag(m), carry);
        overflow =
            value_ite(pool, 1, still, flag_get(pool, &cpu_of(m)->flags, FLAG_OVERFLOW), overflow);
    }
    flag_set(m, FLAG_CARRY, carry);
    flag_set(m, FLAG_OVERFLOW, overflow);
}

/* Where the bits that leave one end arrive. */
static unsigned entrance(term_op direction, unsigned width)
{
    return direction == OP_SHL ? 0 : width - 1;
}

static void rotate(machine *m, const instruction *self)
{
    located_operand to = locate(m, self, 0);
    value x = untagged(read_located(m, to)), count = read_count(m, self, 1);
    value result = rotated(m->pool, self->variant, self->width, x, count);
    write_located(m, to, result);
    record_rotation(m, self->width, x, count, result,
                    bit_at(m->pool, result, entrance(self->variant, self->width)));
}

static void rotate_through_carry(machine *m, const instruction *self)
{
    term_pool *pool = m->pool;
    term_op direction = self->variant;
    unsigned width = self->width, end = entrance(direction, width);
    located_operand to = locate(m, self, 0);
    value x = read_located(m, to);
    value count = combine(pool, OP_UREM, width, read_count(m, self, 1), constant(width + 1));

    /* What enters is the carry, and after it all but the last bit of the operand. */
    value carry = combine(pool, OP_SHL, width, value_zext(pool, carry_flag(m), width),
                          constant(width - 1 - end));
    value filler = combine(pool, OP_OR, width, carry,
                           combine(pool, opposite(direction), width, x, constant(1)));
    value result = funnel(pool, direction, width, x, filler, count);
    value left_over =
        combine(pool, opposite(direction), width, x, remaining(pool, width, width, count));
    write_located(m, to, result);
    record_rotation(m, width, x, count, result, bit_at(pool, left_over, end));
}

static void shift_without_flags(machine *m, const instruction *self)
{
    value x = read_operand(m, self, 1);
    write_operand(m, self, 0,
                  combine(m->pool, self->variant, self->width, x, read_count(m, self, 2)));
}

static void rotate_without_flags(machine *m, const instruction *self)
{
    value x = read_operand(m, self, 1);
    write_operand(m, self, 0,
                  rotated(m->pool, self->variant, self->width, x, read_count(m, self, 2)));
}

const instruction_rule shift_instructions[] = {
    SHAPED_RULE(SHL, shift_left),
    SHAPED_RULE(SHR, shift_right),
    SHAPED_RULE(SAR, shift_signed),
    RULE(SHLD, shift_double, OP_SHL),
    RULE(SHRD, shift_double, OP_LSHR),
    RULE(ROL, rotate, OP_SHL),
    RULE(ROR, rotate, OP_LSHR),
    RULE(RCL, rotate_through_carry, OP_SHL),
    RULE(RCR, rotate_through_carry, OP_LSHR),
    RULE(SHLX, shift_without_flags, OP_SHL),
    RULE(SHRX, shift_without_flags, OP_LSHR),
    RULE(SARX, shift_without_flags, OP_ASHR),
    RULE(RORX, rotate_without_flags, OP_LSHR),
    END_OF_RULES,
};
