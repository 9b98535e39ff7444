#include "transfer.h"

#include <string.h>

#include "fake_machine.h"
#include "native/x86_64/flags.h"
#include "support/hash.h"

typedef struct {
    mixture how;
    uint64_t *random;
} chooser;

static value disguise(chooser c, bool used, unsigned width, uint64_t bits)
{
    bool symbolic = c.how == ALL_SYMBOLIC || (c.how == MIXED && random_next(c.random) & 1);
    return used && symbolic ? fake_variable(width, bits) : constant(bits);
}

static bool is_part_of(ZydisRegister name, ZydisRegister whole)
{
    return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name) == whole;
}

static bool uses(const instance *i, ZydisRegister whole)
{
    for (unsigned k = 0; k < i->decoded.operand_count; k++) {
        const ZydisDecodedOperand *operand = &i->operands[k];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && is_part_of(operand->reg.value, whole))
            return true;
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
            (is_part_of(operand->mem.base, whole) || is_part_of(operand->mem.index, whole)))
            return true;
    }
    return false;
}

static bool uses_memory(const instance *i)
{
    for (unsigned k = 0; k < i->decoded.operand_count; k++)
        if (i->operands[k].type == ZYDIS_OPERAND_TYPE_MEMORY)
            return true;
    return false;
}

/* The flags start as a comparison, of which those that come out wrong are overridden. */
static void load_flags(uint64_t rflags, chooser c)
{
    static const unsigned positions[FLAG_COUNT] = {0, 2, 4, 6, 7, 11};
    machine *m = &fake.machine;
    value bits[FLAG_COUNT], left = disguise(c, true, 8, random_next(c.random) & 0xff);
    for (flag which = 0; which < FLAG_COUNT; which++)
        bits[which] = disguise(c, true, 1, rflags >> positions[which] & 1);
    flags_compare(m, 8, left, constant(random_next(c.random) & 0xff));
    for (flag which = 0; which < FLAG_COUNT; which++)
        if (fake_evaluate(flag_get(m->pool, &cpu_of(m)->flags, which)) !=
            fake_evaluate(bits[which]))
            flag_set(m, which, bits[which]);
    cpu_of(m)->backwards = rflags & RFLAGS_BACKWARDS;
}

static unsigned top_of(const snapshot *s) { return s->x87.status >> 11 & 7; }
static bool is_empty(const snapshot *s, unsigned index)
{
    return (s->x87.tags >> 2 * index & 3) == 3;
}

static void load_x87(const snapshot *s, chooser c, bool used)
{
    x87_unit *unit = &fake.cpu.x87;
    unit->control = (uint16_t)s->x87.control;
    unit->status = value_binary(&fake.pool, OP_AND, 16,
                                disguise(c, used, 16, s->x87.status & 0xc7ff), constant(0x473f));
    unit->top = top_of(s);
    for (unsigned depth = 0; depth < 8; depth++) {
        unsigned index = (unit->top + depth) % 8;
        uint64_t significand, exponent = 0;
        memcpy(&significand, s->x87.stack[depth], 8);
        memcpy(&exponent, s->x87.stack[depth] + 8, 2);
        unit->registers[index].significand = disguise(c, used, 64, significand);
        unit->registers[index].exponent = disguise(c, used, 16, exponent);
        unit->occupied |= !is_empty(s, index) << index;
    }
}

void load_snapshot(const snapshot *s, const instance *i, mixture how, uint64_t *random)
{
    cpu *c = &fake.cpu;
    bool is_saved_state = window_bytes == LARGE_WINDOW;
    chooser choose = {how, random};
    fake_reset();
    fake.cautious = random_next(random) & 1;
    for (unsigned n = 0; n < REGISTER_COUNT; n++) {
        bool symbolic = how != ALL_CONSTANT;
        c->registers[n] =
            disguise(choose, symbolic && uses(i, ZYDIS_REGISTER_RAX + n), 64, s->registers[n]);
        bool used = symbolic && (is_saved_state || uses(i, ZYDIS_REGISTER_ZMM0 + n));
        for (unsigned word = 0; word < YMM_WORDS; word++)
            c->vectors[n][word] = disguise(choose, used, 64, s->vectors[n][word]);
    }
    bool memory_used = uses_memory(i);
    for (unsigned at = 0; at < window_bytes; at++)
        fake.memory[at] = disguise(choose, memory_used && at >= 96 && (at < 168 || is_saved_state),
                                   8, s->memory[at]);
    c->mxcsr = s->mxcsr & ~(uint32_t)MXCSR_FLAGS;
    c->mxcsr_flags = value_extract(&fake.pool, disguise(choose, true, 8, s->mxcsr & MXCSR_FLAGS), 0,
                                   EXCEPTION_COUNT);
    load_x87(s, choose,
             is_saved_state || i->decoded.meta.category == ZYDIS_CATEGORY_X87_ALU ||
                 i->decoded.meta.category == ZYDIS_CATEGORY_FCMOV);
    load_flags(s->rflags, choose);
}

void take_snapshot(snapshot *out)
{
    const cpu *c = &fake.cpu;
    memset(out, 0, sizeof *out);
    for (unsigned n = 0; n < REGISTER_COUNT; n++) {
        out->registers[n] = fake_evaluate(c->registers[n]);
        for (unsigned word = 0; word < YMM_WORDS; word++)
            out->vectors[n][word] = fake_evaluate(c->vectors[n][word]);
    }
    for (unsigned at = 0; at < window_bytes; at++)
        out->memory[at] = (uint8_t)fake_evaluate(fake.memory[at]);
    out->rflags = fake_evaluate(flags_pack(&fake.machine)) | (c->backwards ? RFLAGS_BACKWARDS : 0);
    out->mxcsr = c->mxcsr | (uint32_t)fake_evaluate(c->mxcsr_flags);
    out->jumped = c->pc == code_address() + LANDING_OFFSET;
    out->x87.control = c->x87.control;
    out->x87.status = (uint32_t)fake_evaluate(c->x87.status) | c->x87.top << 11;
    for (unsigned depth = 0; depth < 8; depth++) {
        unsigned index = (c->x87.top + depth) % 8;
        uint64_t significand = fake_evaluate(c->x87.registers[index].significand);
        uint64_t exponent = fake_evaluate(c->x87.registers[index].exponent);
        memcpy(out->x87.stack[depth], &significand, 8);
        memcpy(out->x87.stack[depth] + 8, &exponent, 2);
        out->x87.tags |= (c->x87.occupied >> index & 1 ? 0U : 3U) << 2 * index;
    }
    normalize_x87(out);
}

void normalize_x87(snapshot *s)
{
    uint32_t tags = 0;
    for (unsigned depth = 0; depth < 8; depth++) {
        unsigned index = (top_of(s) + depth) % 8;
        if (is_empty(s, index)) {
            memset(s->x87.stack[depth], 0, sizeof s->x87.stack[depth]);
            tags |= 3U << 2 * index;
        }
    }
    s->x87.tags = tags;
    s->x87.control &= 0xffff;
    s->x87.status &= 0xffff;
    memset(s->x87.last_instruction, 0, sizeof s->x87.last_instruction);
}
