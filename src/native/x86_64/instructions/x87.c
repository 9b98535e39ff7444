/* The x87 unit. Moves and changes of sign work on symbolic bits; the real processor does the rest,
 * on an image of the unit in which the operands are pinned. */
#include <string.h>

#include "native/x86_64/flags.h"
#include "native/x86_64/formulas.h"
#include "native/x86_64/instructions/host.h"
#include "native/x86_64/instructions/operands.h"
#include "native/x86_64/instructions/rules.h"

enum {
    EXTENDED_BITS = 80,
    ENVIRONMENT_BYTES = 28,
    STATUS_STACK_FAULT = 0x40,
    STATUS_C1 = 0x200,
    STATUS_TOP_SHIFT = 11,
    STATUS_TOP = 7 << STATUS_TOP_SHIFT,
    TAG_EMPTY = 3,
};

static _Noreturn void stack_fault(machine *m)
{
    machine_give_up(m, "the x87 register stack overflows or underflows");
}

static unsigned physical(const x87_unit *unit, unsigned depth)
{
    return (unit->top + depth) % X87_REGISTER_COUNT;
}

static bool is_occupied(const x87_unit *unit, unsigned depth)
{
    return unit->occupied >> physical(unit, depth) & 1;
}

static uint16_t status_word(const x87_unit *unit)
{
    return unit->status | unit->top << STATUS_TOP_SHIFT;
}

/* ---- On the real processor ---- */

/* As fnsave writes it. */
typedef struct {
    uint32_t control, status, tags, last_instruction[4];
    uint8_t stack[X87_REGISTER_COUNT][EXTENDED_BITS / 8];
} x87_image;

typedef struct {
    x87_image unit;
    uint64_t operand[(ENVIRONMENT_BYTES + 7) / 8];
    host_flags flags;
} x87_frame;

/* A stub for every encoding: those on registers, then those on memory, here at rdi. The rules
 * below are the list of those that may run. */
enum { REGISTER_FORMS = 8 * 64 };

static size_t stub_of(unsigned opcode)
{
    unsigned group = opcode >> 8, modrm = opcode & 0xff;
    return modrm >= 0xc0 ? group * 64 + modrm % 64 : REGISTER_FORMS + group * 8 + modrm / 8 % 8;
}

static __attribute__((noinline)) void run_stub(size_t stub, x87_frame *frame)
{
    x87_image own;
    stub *= STUB_BYTES;
    __asm__ volatile(
        "fnsave %[own]\n"
        "frstor %[unit]\n" HOST_DISPATCH(
            HOST_STUBS(512, ".byte 0xd8 + choice / 64, 0xc0 + (choice & 63)")
                HOST_STUBS(64, ".byte 0xd8 + choice / 8, 7 + (choice & 7) * 8")) "fnsave %[unit]\n"
                                                                                 "frstor %[own]\n"
        : [own] "=m"(own), [unit] "+m"(frame->unit), "+m"(frame->operand), [stub] "+&r"(stub),
          HOST_FLAG_OUTPUTS(frame->flags)
        : "D"(frame->operand)
        : "rcx");
}

/* A bit for each st(i) that is read: `variant` of them from the top, and any that is named. */
static unsigned depths_read(const instruction *self)
{
    unsigned depths = (unsigned)low_mask(self->variant);
    for (unsigned i = 0; i < MOST_OPERANDS; i++)
        if (self->operands[i].kind == OPERAND_X87 && self->variant > 0)
            depths |= 1U << self->operands[i].number;
    return depths;
}

/* Returns a bit for each physical register that is symbolic and takes no part, and so is left out.
 */
static unsigned make_image(machine *m, unsigned depths, x87_image *image)
{
    const x87_unit *unit = &cpu_of(m)->x87;
    unsigned left_out = 0;
    image->control = unit->control;
    image->status = status_word(unit);
    for (unsigned depth = 0; depth < X87_REGISTER_COUNT; depth++) {
        unsigned index = physical(unit, depth);
        x87_number x = unit->registers[index];
        if (!is_occupied(unit, depth))
            image->tags |= (unsigned)TAG_EMPTY << 2 * index;
        if (depths >> depth & 1) {
            x.significand = constant(machine_pin(m, x.significand, SYMBOLIC_FLOAT));
            x.exponent = constant(machine_pin(m, x.exponent, SYMBOLIC_FLOAT));
        } else if (is_occupied(unit, depth) &&
                   !(is_constant(x.significand) && is_constant(x.exponent))) {
            left_out |= 1U << index;
        }
        memcpy(image->stack[depth], &x.significand.bits, 8);
        memcpy(image->stack[depth] + 8, &x.exponent.bits, 2);
    }
    return left_out;
}

static void adopt_image(x87_unit *unit, const x87_image *image, unsigned left_out)
{
    unit->control = (uint16_t)image->control;
    unit->status = (uint16_t)(image->status & ~STATUS_TOP);
    unit->top = (image->status & STATUS_TOP) >> STATUS_TOP_SHIFT;
    unit->occupied = 0;
    for (unsigned depth = 0; depth < X87_REGISTER_COUNT; depth++) {
        unsigned index = physical(unit, depth);
        if ((image->tags >> 2 * index & TAG_EMPTY) != TAG_EMPTY)
            unit->occupied |= 1 << index;
        if (left_out >> index & 1)
            continue;
        x87_number *x = &unit->registers[index];
        *x = (x87_number){0};
        memcpy(&x->significand.bits, image->stack[depth], 8);
        memcpy(&x->exponent.bits, image->stack[depth] + 8, 2);
    }
}

static unsigned piece_size(unsigned size, unsigned offset)
{
    return size - offset < 8 ? size - offset : 8;
}

static host_flags run(machine *m, const instruction *self)
{
    located_operand operand = locate(m, self, 0);
    unsigned size = operand.operand.kind == OPERAND_MEMORY ? operand.operand.width / 8 : 0;
    x87_frame frame = {0};
    for (unsigned at = 0; operand.operand.read && at < size; at += 8) {
        value piece = machine_load(m, offset_address(m, operand.address, at), piece_size(size, at));
        frame.operand[at / 8] = machine_pin(m, piece, SYMBOLIC_FLOAT);
    }
    unsigned left_out = make_image(m, depths_read(self), &frame.unit);
    require_masked(m, frame.unit.control, X87_MASKS);
    run_stub(stub_of(self->x87_opcode), &frame);
    require_masked(m, frame.unit.control, X87_MASKS);
    if (frame.unit.status & STATUS_STACK_FAULT)
        stack_fault(m);
    for (unsigned at = 0; !operand.operand.read && at < size; at += 8)
        machine_store(m, offset_address(m, operand.address, at), piece_size(size, at),
                      constant(frame.operand[at / 8]));
    adopt_image(&cpu_of(m)->x87, &frame.unit, left_out);
    return frame.flags;
}

static void compute(machine *m, const instruction *self) { run(m, self); }
static void compare(machine *m, const instruction *self) { adopt_host_flags(m, run(m, self)); }

static void store_truncated(machine *m, const instruction *self)
{
    require_feature(m, self, FEATURE_SSE3);
    run(m, self);
}

static void move_environment(machine *m, const instruction *self)
{
    if (self->width != ENVIRONMENT_BYTES * 8)
        machine_give_up(m, "the 16-bit x87 environment is not supported");
    run(m, self);
}

/* ---- On symbolic bits ---- */

static x87_number *stack_at(machine *m, unsigned depth)
{
    if (!is_occupied(&cpu_of(m)->x87, depth))
        stack_fault(m);
    return &cpu_of(m)->x87.registers[physical(&cpu_of(m)->x87, depth)];
}

/* The depth of the register that the ModRM byte names. */
static unsigned named_depth(const instruction *self)
{
    return self->x87_opcode % X87_REGISTER_COUNT;
}

/* C1 would say that the result was rounded up. */
static void note_exact(machine *m) { cpu_of(m)->x87.status &= ~STATUS_C1; }

static void load(machine *m, const instruction *self)
{
    located_operand from = locate(m, self, 0);
    x87_number x;
    if (from.operand.kind != OPERAND_MEMORY) {
        x = *stack_at(m, named_depth(self));
    } else if (from.operand.width == EXTENDED_BITS) {
        x.significand = machine_load(m, from.address, 8);
        x.exponent = load_bits(m, offset_address(m, from.address, 8), 16);
    } else {
        run(m, self);
        return;
    }
    if (is_occupied(&cpu_of(m)->x87, X87_REGISTER_COUNT - 1))
        stack_fault(m);
    cpu_push_x87(cpu_of(m), x);
    note_exact(m);
}

static void store(machine *m, const instruction *self)
{
    x87_unit *unit = &cpu_of(m)->x87;
    located_operand to = locate(m, self, 0);
    x87_number x = *stack_at(m, 0);
    if (to.operand.kind != OPERAND_MEMORY) {
        unit->registers[physical(unit, named_depth(self))] = x;
        unit->occupied |= 1 << physical(unit, named_depth(self));
    } else if (to.operand.width == EXTENDED_BITS) {
        machine_store(m, to.address, 8, x.significand);
        machine_store(m, offset_address(m, to.address, 8), 2, x.exponent);
    } else {
        run(m, self);
        return;
    }
    if (self->mnemonic == ZYDIS_MNEMONIC_FSTP) {
        unit->occupied &= ~(1 << unit->top);
        unit->top = physical(unit, 1);
    }
    note_exact(m);
}

static void exchange(machine *m, const instruction *self)
{
    x87_number *top = stack_at(m, 0), *other = stack_at(m, named_depth(self));
    x87_number old_top = *top;
    *top = *other;
    *other = old_top;
    note_exact(m);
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
    note_exact(m);
}

static void store_control(machine *m, const instruction *self)
{
    write_operand(m, self, 0, constant(cpu_of(m)->x87.control));
}

static void store_status(machine *m, const instruction *self)
{
    write_operand(m, self, 0, constant(status_word(&cpu_of(m)->x87)));
}

#define ARITHMETIC(name)                                                                           \
    RULE(F##name, compute, 1), RULE(F##name##P, compute, 1), RULE(FI##name, compute, 1)

const instruction_rule x87_instructions[] = {
    RULE(FLD, load, 0),
    RULE(FST, store, 1),
    RULE(FSTP, store, 1),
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
    RULE(FNSTCW, store_control),
    RULE(FNSTSW, store_status),
    RULE(FLDCW, compute, 0),
    RULE(FNCLEX, compute, 0),
    RULE(FNINIT, compute, 0),
    RULE(FLDENV, move_environment, X87_REGISTER_COUNT),
    RULE(FNSTENV, move_environment, X87_REGISTER_COUNT),
    RULE(FFREE, compute, 0),
    RULE(FFREEP, compute, 0),
    RULE(FINCSTP, compute, 0),
    RULE(FDECSTP, compute, 0),
    RULE(FLDZ, compute, 0),
    RULE(FLD1, compute, 0),
    RULE(FLDPI, compute, 0),
    RULE(FLDL2E, compute, 0),
    RULE(FLDL2T, compute, 0),
    RULE(FLDLG2, compute, 0),
    RULE(FLDLN2, compute, 0),
    RULE(FILD, compute, 0),
    RULE(FIST, compute, 1),
    RULE(FISTP, compute, 1),
    RULE(FISTTP, store_truncated, 1),
    ARITHMETIC(ADD),
    ARITHMETIC(SUB),
    ARITHMETIC(SUBR),
    ARITHMETIC(MUL),
    ARITHMETIC(DIV),
    ARITHMETIC(DIVR),
    ARITHMETIC(COM),
    RULE(FICOMP, compute, 1),
    RULE(FCOMPP, compute, 2),
    RULE(FUCOM, compute, 1),
    RULE(FUCOMP, compute, 1),
    RULE(FUCOMPP, compute, 2),
    RULE(FCOMI, compare, 1),
    RULE(FCOMIP, compare, 1),
    RULE(FUCOMI, compare, 1),
    RULE(FUCOMIP, compare, 1),
    RULE(FTST, compute, 1),
    RULE(FXAM, compute, 1),
    RULE(FSQRT, compute, 1),
    RULE(FRNDINT, compute, 1),
    RULE(FXTRACT, compute, 1),
    RULE(F2XM1, compute, 1),
    RULE(FSIN, compute, 1),
    RULE(FCOS, compute, 1),
    RULE(FSINCOS, compute, 1),
    RULE(FPTAN, compute, 1),
    RULE(FPATAN, compute, 2),
    RULE(FPREM, compute, 2),
    RULE(FPREM1, compute, 2),
    RULE(FSCALE, compute, 2),
    RULE(FYL2X, compute, 2),
    RULE(FYL2XP1, compute, 2),
    END_OF_RULES,
};
