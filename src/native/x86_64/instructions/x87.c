/* The x87 instructions that compilers emit for long double. x87_host.c has the rest. */
#include "native/x86_64/flags.h"
#include "native/x86_64/instructions/float_status.h"
#include "native/x86_64/instructions/operands.h"
#include "native/x86_64/instructions/rules.h"
#include "native/x86_64/instructions/x87_stack.h"

enum { PRECISION_SHIFT = 8, QUIET_BIT = 62 };

/* A variant is a float_kind with any of these, and a rule's lane is how many registers it pops. */
enum { KIND_BITS = 0x1f, REVERSED = 0x20, TRUNCATES = 0x20, ON_INTEGER = 0x40 };

static long_value as_long(x87_number x)
{
    return (long_value){untagged(x.significand), x.exponent};
}

static x87_number as_number(long_value x) { return (x87_number){x.low, x.high}; }

static float_operation operation(machine *m, unsigned kind, unsigned width)
{
    require_masked(m, cpu_of(m)->x87.control, X87_MASKS);
    return (float_operation){(uint8_t)kind, cpu_float_rounding(cpu_of(m), EXTENDED_BITS),
                             .target = (uint8_t)width};
}

static value any_of(machine *m, value flags, unsigned wanted)
{
    return combine(m->pool, OP_AND, FLOAT_FLAG_BITS, flags, constant(wanted));
}

/* C1 says whether the result was rounded away from zero. */
static void finish(machine *m, const instruction *self, value flags)
{
    value *status = &cpu_of(m)->x87.status;
    value raised = value_zext(m->pool, value_extract(m->pool, flags, 0, EXCEPTION_COUNT), 16);
    *status = combine(m->pool, OP_OR, 16, *status, raised);
    set_code(m, CODE_C1, bit_at(m->pool, flags, trailing_zeros(RAISED_MAGNITUDE)));
    for (unsigned i = 0; i < self->lane; i++)
        stack_pop(m);
}

/* ---- Moves ---- */

/* The operand that the instruction names, in the registers' format. */
static long_value read_source(machine *m, const instruction *self, value *flags)
{
    located_operand from = locate(m, self, 0);
    *flags = constant(0);
    if (from.operand.kind != OPERAND_MEMORY)
        return as_long(*stack_at(m, named_depth(self)));
    if (from.operand.width == EXTENDED_BITS) {
        value significand = machine_load(m, from.address, 8);
        return (long_value){significand, load_bits(m, offset_address(m, from.address, 8), 16)};
    }
    const long_value narrow[3] = {{.low = untagged(read_located(m, from))}};
    unsigned kind = self->variant & ON_INTEGER ? FLOAT_FROM_SIGNED : FLOAT_CONVERT;
    return long_value_float(m->pool, operation(m, kind, EXTENDED_BITS), from.operand.width, narrow,
                            self->variant & ON_INTEGER ? NULL : flags);
}

static void load(machine *m, const instruction *self)
{
    value flags;
    x87_number x = self->operands[0].kind == OPERAND_MEMORY
                       ? as_number(read_source(m, self, &flags))
                       : *stack_at(m, named_depth(self));
    stack_push(m, x);
    finish(m, self, self->operands[0].kind == OPERAND_MEMORY ? flags : constant(0));
}

static void store(machine *m, const instruction *self)
{
    x87_unit *unit = &cpu_of(m)->x87;
    located_operand to = locate(m, self, 0);
    x87_number x = *stack_at(m, 0);
    value flags = constant(0);
    if (to.operand.kind != OPERAND_MEMORY) {
        unit->registers[physical(unit, named_depth(self))] = x;
        unit->occupied |= 1 << physical(unit, named_depth(self));
    } else if (to.operand.width == EXTENDED_BITS) {
        machine_store(m, to.address, 8, x.significand);
        machine_store(m, offset_address(m, to.address, 8), 2, x.exponent);
    } else {
        float_operation op = operation(
            m, self->variant & ON_INTEGER ? FLOAT_TO_SIGNED : FLOAT_CONVERT, to.operand.width);
        op.rounding = self->variant & TRUNCATES ? ROUND_TO_ZERO : op.rounding;
        const long_value whole[3] = {as_long(x)};
        write_located(m, to, long_value_float(m->pool, op, EXTENDED_BITS, whole, &flags).low);
    }
    finish(m, self, any_of(m, flags, UINT8_MAX & ~RAISED_SUBNORMAL));
}

static void exchange(machine *m, const instruction *self)
{
    x87_number *top = stack_at(m, 0), *other = stack_at(m, named_depth(self));
    x87_number old_top = *top;
    *top = *other;
    *other = old_top;
    finish(m, self, constant(0));
}

static void move_if(machine *m, const instruction *self)
{
    x87_number *top = stack_at(m, 0), other = *stack_at(m, named_depth(self));
    value condition = condition_holds(m, self->variant);
    top->significand = value_ite(m->pool, 64, condition, other.significand, top->significand);
    top->exponent = value_ite(m->pool, 16, condition, other.exponent, top->exponent);
}

static void change_sign(machine *m, const instruction *self)
{
    value *exponent = &stack_at(m, 0)->exponent;
    uint64_t mask = self->variant == OP_XOR ? sign_bit(16) : sign_bit(16) - 1;
    *exponent = combine(m->pool, self->variant, 16, *exponent, constant(mask));
    finish(m, self, constant(0));
}

/* ---- Arithmetic ---- */

static value is_nan(machine *m, long_value x)
{
    float_operation op = {FLOAT_COMPARE, .relations = IS_UNORDERED, .target = EXTENDED_BITS};
    return long_value_float(m->pool, op, EXTENDED_BITS, (const long_value[3]){x, x}, NULL).low;
}

/* An operand from memory is not converted first, as it is here. So if it was subnormal, that counts
 * only where the operation has nothing graver to say. */
static value with_source_flags(machine *m, value flags, value of_source, long_value other)
{
    term_pool *pool = m->pool;
    if (is_constant(of_source) && !of_source.bits)
        return flags;
    value grave = any_of(m, flags, RAISED_INVALID | RAISED_DIVISION_BY_ZERO);
    value outranked =
        combine(pool, OP_OR, 1, is_nonzero(pool, FLOAT_FLAG_BITS, grave), is_nan(m, other));
    value kept = value_ite(pool, FLOAT_FLAG_BITS, outranked, any_of(m, of_source, RAISED_INVALID),
                           of_source);
    return combine(pool, OP_OR, FLOAT_FLAG_BITS, flags, kept);
}

static unsigned precision_control(machine *m)
{
    static const uint8_t formats[] = {32, EXTENDED_BITS, 64, EXTENDED_BITS};
    return formats[cpu_of(m)->x87.control >> PRECISION_SHIFT & 3];
}

static void compute(machine *m, const instruction *self)
{
    term_pool *pool = m->pool;
    value source_flags, flags;
    long_value source = read_source(m, self, &source_flags), top = as_long(*stack_at(m, 0));
    /* A NaN that was signaling loses to a quiet one, so the bit that the conversion set is cleared.
     */
    value was_signaling = bit_at(pool, source_flags, trailing_zeros(RAISED_INVALID));
    source.low = combine(pool, OP_XOR, 64, source.low,
                         value_insert(pool, constant(0), QUIET_BIT, 1, was_signaling));
    bool into_named = self->operands[0].kind != OPERAND_MEMORY && self->x87_opcode >> 8 != 0;
    bool top_first = into_named == ((self->variant & REVERSED) != 0);
    const long_value operands[3] = {top_first ? top : source, top_first ? source : top};
    float_operation op = operation(m, self->variant & KIND_BITS, precision_control(m));
    *stack_at(m, into_named ? named_depth(self) : 0) =
        as_number(long_value_float(pool, op, EXTENDED_BITS, operands, &flags));
    finish(m, self, with_source_flags(m, flags, source_flags, top));
}

static void compute_on_top(machine *m, const instruction *self)
{
    unsigned precision = self->variant == FLOAT_SQUARE_ROOT ? precision_control(m) : EXTENDED_BITS;
    const long_value top[3] = {as_long(*stack_at(m, 0))};
    value flags;
    *stack_at(m, 0) = as_number(long_value_float(m->pool, operation(m, self->variant, precision),
                                                 EXTENDED_BITS, top, &flags));
    finish(m, self, flags);
}

/* ---- Comparisons ---- */

static float_order compare(machine *m, const instruction *self)
{
    value source_flags = constant(0), flags;
    long_value operands[3] = {0};
    if (self->mnemonic != ZYDIS_MNEMONIC_FTST)
        operands[1] = read_source(m, self, &source_flags);
    operands[0] = as_long(*stack_at(m, 0));
    float_operation op = operation(m, self->variant & KIND_BITS, EXTENDED_BITS);
    op.rounding = 0;
    float_order order = order_of(m->pool, op, operands, &flags);
    finish(m, self, with_source_flags(m, flags, source_flags, operands[0]));
    return order;
}

static void compare_to_codes(machine *m, const instruction *self)
{
    float_order order = compare(m, self);
    set_code(m, CODE_C0, order.below);
    set_code(m, CODE_C2, order.unordered);
    set_code(m, CODE_C3, order.equal);
}

static void compare_to_flags(machine *m, const instruction *self)
{
    value old_code = bit_at(m->pool, cpu_of(m)->x87.status, CODE_C1);
    set_flags_by_order(m, compare(m, self));
    set_code(m, CODE_C1, old_code);
}

/* C3, C2 and C0 number the classes. */
static void examine(machine *m, const instruction *self)
{
    enum { UNSUPPORTED, NOT_A_NUMBER, NORMAL, INFINITE, ZERO, EMPTY, SUBNORMAL };
    term_pool *pool = m->pool;
    const x87_unit *unit = &cpu_of(m)->x87;
    long_value x = as_long(unit->registers[unit->top]);
    value field = value_extract(pool, x.high, 0, 15);
    value has_no_fraction = is_zero(pool, 63, value_extract(pool, x.low, 0, 63));
    value class = value_ite(pool, 3, has_no_fraction, constant(INFINITE), constant(NOT_A_NUMBER));
    class = value_ite(pool, 3, combine(pool, OP_EQ, 15, field, constant(low_mask(15))), class,
                      constant(NORMAL));
    class = value_ite(pool, 3, bit_at(pool, x.low, 63), class, constant(UNSUPPORTED));
    value if_small =
        value_ite(pool, 3, is_zero(pool, 64, x.low), constant(ZERO), constant(SUBNORMAL));
    class = is_occupied(unit, 0) ? value_ite(pool, 3, is_zero(pool, 15, field), if_small, class)
                                 : constant(EMPTY);
    set_code(m, CODE_C0, bit_at(pool, class, 0));
    set_code(m, CODE_C2, bit_at(pool, class, 1));
    set_code(m, CODE_C3, bit_at(pool, class, 2));
    set_code(m, CODE_C1, bit_at(pool, x.high, 15));
    (void)self;
}

/* ---- The control and status words ---- */

static void load_control(machine *m, const instruction *self)
{
    value word = combine(m->pool, OP_AND, 16, read_operand(m, self, 0), constant(CONTROL_BITS));
    value masks = value_extract(m->pool, word, 0, EXCEPTION_COUNT);
    if (!machine_branch(m, combine(m->pool, OP_EQ, EXCEPTION_COUNT, masks, constant(X87_MASKS))))
        require_masked(m, 0, X87_MASKS);
    cpu_of(m)->x87.control = (uint16_t)machine_enumerate(m, word) | CONTROL_ALWAYS_SET;
}

static void store_control(machine *m, const instruction *self)
{
    write_operand(m, self, 0, constant(cpu_of(m)->x87.control));
}

static void store_status(machine *m, const instruction *self)
{
    write_operand(m, self, 0, status_word(m));
}

#define ARITHMETIC(name, kind)                                                                     \
    RULE(F##name, compute, kind), RULE(F##name##P, compute, kind, 1),                              \
        RULE(FI##name, compute, (kind) | ON_INTEGER)
#define COMPARISON(name, kind)                                                                     \
    RULE(name, compare_to_codes, kind), RULE(name##P, compare_to_codes, kind, 1),                  \
        RULE(name##PP, compare_to_codes, kind, 2), RULE(name##I, compare_to_flags, kind),          \
        RULE(name##IP, compare_to_flags, kind, 1)

const instruction_rule x87_instructions[] = {
    RULE(FLD, load),
    RULE(FILD, load, ON_INTEGER),
    RULE(FST, store),
    RULE(FSTP, store, 0, 1),
    RULE(FIST, store, ON_INTEGER),
    RULE(FISTP, store, ON_INTEGER, 1),
    RULE(FISTTP, store, ON_INTEGER | TRUNCATES, 1),
    RULE(FXCH, exchange),
    RULE(FCHS, change_sign, OP_XOR),
    RULE(FABS, change_sign, OP_AND),
    RULE(FCMOVB, move_if, IF_B),
    RULE(FCMOVNB, move_if, IF_NB),
    RULE(FCMOVE, move_if, IF_Z),
    RULE(FCMOVNE, move_if, IF_NZ),
    RULE(FCMOVBE, move_if, IF_BE),
    RULE(FCMOVNBE, move_if, IF_NBE),
    RULE(FCMOVU, move_if, IF_P),
    RULE(FCMOVNU, move_if, IF_NP),
    ARITHMETIC(ADD, FLOAT_ADD),
    ARITHMETIC(SUB, FLOAT_SUBTRACT),
    ARITHMETIC(SUBR, FLOAT_SUBTRACT | REVERSED),
    ARITHMETIC(MUL, FLOAT_MULTIPLY),
    ARITHMETIC(DIV, FLOAT_DIVIDE),
    ARITHMETIC(DIVR, FLOAT_DIVIDE | REVERSED),
    RULE(FSQRT, compute_on_top, FLOAT_SQUARE_ROOT),
    RULE(FRNDINT, compute_on_top, FLOAT_TO_INTEGRAL),
    COMPARISON(FCOM, FLOAT_COMPARE_SIGNALING),
    COMPARISON(FUCOM, FLOAT_COMPARE),
    RULE(FICOM, compare_to_codes, FLOAT_COMPARE_SIGNALING | ON_INTEGER),
    RULE(FICOMP, compare_to_codes, FLOAT_COMPARE_SIGNALING | ON_INTEGER, 1),
    RULE(FTST, compare_to_codes, FLOAT_COMPARE_SIGNALING),
    RULE(FXAM, examine),
    RULE(FLDCW, load_control),
    RULE(FNSTCW, store_control),
    RULE(FNSTSW, store_status),
    END_OF_RULES,
};
