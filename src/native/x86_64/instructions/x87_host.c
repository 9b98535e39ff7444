/* The x87 instructions that the real processor runs, on an image of the unit in which the operands
 * are pinned: its transcendental functions, its constants, and those that manage the unit. */
#include <string.h>

#include "native/one_byte.h"
#include "native/x86_64/instructions/float_status.h"
#include "native/x86_64/instructions/host.h"
#include "native/x86_64/instructions/operands.h"
#include "native/x86_64/instructions/rules.h"
#include "native/x86_64/instructions/x87_stack.h"

enum { ENVIRONMENT_BYTES = 28, STATUS_IN_ENVIRONMENT = 32, TAG_EMPTY = 3 };

/* As fnsave writes it. */
typedef struct {
    uint32_t control, status, tags, last_instruction[4];
    uint8_t stack[X87_REGISTER_COUNT][EXTENDED_BITS / 8];
} x87_image;

typedef struct {
    x87_image unit;
    uint64_t operand[(ENVIRONMENT_BYTES + 7) / 8];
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
        : [own] "=m"(own), [unit] "+m"(frame->unit), "+m"(frame->operand), [stub] "+&r"(stub)
        : "D"(frame->operand)
        : "rcx", "cc");
}

/* For a register that is left out: no instruction gives a number with this form. */
static const uint8_t stand_in[EXTENDED_BITS / 8] = {[8] = 1};

/* Returns a bit for each physical register that is symbolic and takes no part, and so is left out.
 */
static unsigned make_image(machine *m, unsigned depths, x87_image *image)
{
    const x87_unit *unit = &cpu_of(m)->x87;
    unsigned left_out = 0;
    image->control = unit->control;
    for (unsigned depth = 0; depth < X87_REGISTER_COUNT; depth++) {
        unsigned index = physical(unit, depth);
        x87_number x = unit->registers[index];
        if (!is_occupied(unit, depth))
            image->tags |= (unsigned)TAG_EMPTY << 2 * index;
        if (depths >> depth & 1 && is_occupied(unit, depth)) {
            x.significand = constant(pin_unless_few(m, x.significand, SYMBOLIC_FLOAT));
            x.exponent = constant(pin_unless_few(m, x.exponent, SYMBOLIC_FLOAT));
        } else if (!(is_constant(x.significand) && is_constant(x.exponent))) {
            left_out |= 1U << index;
        }
        memcpy(image->stack[depth], &x.significand.bits, 8);
        memcpy(image->stack[depth] + 8, &x.exponent.bits, 2);
        if (left_out >> index & 1)
            memcpy(image->stack[depth], stand_in, sizeof stand_in);
    }
    return left_out;
}

static void adopt_image(x87_unit *unit, const x87_image *image, unsigned left_out)
{
    unit->control = (uint16_t)image->control;
    unit->status = constant(image->status & UINT16_MAX & ~STATUS_TOP);
    unit->top = (image->status & STATUS_TOP) >> STATUS_TOP_SHIFT;
    unit->occupied = 0;
    for (unsigned depth = 0; depth < X87_REGISTER_COUNT; depth++) {
        unsigned index = physical(unit, depth);
        if ((image->tags >> 2 * index & TAG_EMPTY) != TAG_EMPTY)
            unit->occupied |= 1 << index;
        if (left_out >> index & 1 && memcmp(image->stack[depth], stand_in, sizeof stand_in) == 0)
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

/* The status word may be symbolic. A run with its bits set and one with them clear tell which of
 * them the instruction keeps. Returns those. */
static value run_on_any_status(machine *m, const instruction *self, x87_frame *frame)
{
    value status = cpu_of(m)->x87.status;
    frame->unit.status = (uint32_t)status.bits | cpu_of(m)->x87.top << STATUS_TOP_SHIFT;
    x87_frame other = *frame;
    run_stub(stub_of(self->x87_opcode), frame);
    if (is_constant(status))
        return constant(0);
    other.unit.status |= STATUS_CODES_AND_FLAGS;
    run_stub(stub_of(self->x87_opcode), &other);
    return combine(m->pool, OP_AND, 16, status,
                   constant((frame->unit.status ^ other.unit.status) & UINT16_MAX));
}

/* An operand in memory is always the environment. The status word's bits there stay symbolic too.
 */
static void run(machine *m, const instruction *self)
{
    const uint64_t status_bits = (uint64_t)STATUS_CODES_AND_FLAGS << STATUS_IN_ENVIRONMENT;
    term_pool *pool = m->pool;
    located_operand operand = locate(m, self, 0);
    unsigned size = operand.operand.kind == OPERAND_MEMORY ? operand.operand.width / 8 : 0;
    if (size && size != ENVIRONMENT_BYTES)
        machine_give_up(m, "the 16-bit x87 environment is not supported");
    x87_frame frame = {0};
    value loaded = constant(0);
    for (unsigned at = 0; operand.operand.read && at < size; at += 8) {
        value piece = machine_load(m, offset_address(m, operand.address, at), piece_size(size, at));
        if (at == 0) {
            loaded = combine(pool, OP_AND, 64, untagged(piece), constant(status_bits));
            piece = combine(pool, OP_AND, 64, untagged(piece), constant(~status_bits));
        }
        frame.operand[at / 8] = machine_pin(m, piece, SYMBOLIC_FLOAT);
    }
    unsigned left_out = make_image(m, (unsigned)low_mask(self->variant), &frame.unit);
    require_masked(m, frame.unit.control, X87_MASKS);
    value kept = run_on_any_status(m, self, &frame);
    require_masked(m, frame.unit.control, X87_MASKS);
    if (frame.unit.status & STATUS_STACK_FAULT)
        stack_fault(m);
    for (unsigned at = 0; !operand.operand.read && at < size; at += 8) {
        value piece = constant(frame.operand[at / 8]);
        if (at == 0)
            piece = value_insert(pool, piece, STATUS_IN_ENVIRONMENT, 16, status_word(m));
        machine_store(m, offset_address(m, operand.address, at), piece_size(size, at), piece);
    }
    x87_unit *unit = &cpu_of(m)->x87;
    adopt_image(unit, &frame.unit, left_out);
    kept = combine(pool, OP_OR, 16, kept, value_extract(pool, loaded, STATUS_IN_ENVIRONMENT, 16));
    unit->status = combine(pool, OP_OR, 16, unit->status, kept);
}

/* A variant is how many registers it reads, from the top. */
const instruction_rule x87_host_instructions[] = {
    RULE(FNCLEX, run, 0),  RULE(FNINIT, run, 0),
    RULE(FLDENV, run, 0),  RULE(FNSTENV, run, X87_REGISTER_COUNT),
    RULE(FFREE, run, 0),   RULE(FFREEP, run, 0),
    RULE(FINCSTP, run, 0), RULE(FDECSTP, run, 0),
    RULE(FLDZ, run, 0),    RULE(FLD1, run, 0),
    RULE(FLDPI, run, 0),   RULE(FLDL2E, run, 0),
    RULE(FLDL2T, run, 0),  RULE(FLDLG2, run, 0),
    RULE(FLDLN2, run, 0),  RULE(FXTRACT, run, 1),
    RULE(F2XM1, run, 1),   RULE(FSIN, run, 1),
    RULE(FCOS, run, 1),    RULE(FSINCOS, run, 1),
    RULE(FPTAN, run, 1),   RULE(FPATAN, run, 2),
    RULE(FPREM, run, 2),   RULE(FPREM1, run, 2),
    RULE(FSCALE, run, 2),  RULE(FYL2X, run, 2),
    RULE(FYL2XP1, run, 2), END_OF_RULES,
};
