#include "native/x86_64/cpu.h"

#include <string.h>

#include "native/x86_64/flags.h"
#include "native/x86_64/target.h"

/* Without the flags of past exceptions, which the library's own arithmetic raises. */
static uint32_t host_mxcsr(void)
{
    uint32_t mxcsr;
    __asm__ volatile("stmxcsr %0" : "=m"(mxcsr));
    return mxcsr & ~(uint32_t)MXCSR_FLAGS;
}

static uint16_t host_x87_control(void)
{
    uint16_t control;
    __asm__ volatile("fnstcw %0" : "=m"(control));
    return control;
}

uint64_t host_float_mode(void) { return (uint64_t)host_x87_control() << 32 | host_mxcsr(); }

void cpu_init(cpu *c)
{
    *c = (cpu){
        .flags = {.width = 64, .overridden = (1 << FLAG_COUNT) - 1},
        .mxcsr = host_mxcsr(),
        .x87.control = host_x87_control(),
    };
}

/* The upper halves of the ymm registers stay zero, as compilers leave them around a call. */
void cpu_fill(machine *m, value (*new_word)(machine *m))
{
    cpu *c = cpu_of(m);
    for (unsigned i = 0; i < REGISTER_COUNT; i++) {
        if (i != RSP)
            c->registers[i] = new_word(m);
        for (unsigned word = 0; word < XMM_WORDS; word++)
            c->vectors[i][word] = new_word(m);
    }
}

void cpu_mark(const cpu *c, term_pool *pool)
{
    for (unsigned i = 0; i < REGISTER_COUNT; i++) {
        value_mark(pool, c->registers[i]);
        for (unsigned word = 0; word < YMM_WORDS; word++)
            value_mark(pool, c->vectors[i][word]);
    }
    value_mark(pool, c->flags.left);
    value_mark(pool, c->flags.right);
    value_mark(pool, c->flags.result);
    for (unsigned i = 0; i < FLAG_COUNT; i++)
        value_mark(pool, c->flags.overrides[i]);
    value_mark(pool, c->mxcsr_flags);
    value_mark(pool, c->x87.status);
    for (unsigned i = 0; i < X87_REGISTER_COUNT; i++) {
        value_mark(pool, c->x87.registers[i].significand);
        value_mark(pool, c->x87.registers[i].exponent);
    }
}

/* What steers instructions, and so cannot depend on the input. Numbers on the x87 stack are kept
 * apart too, since some of that unit's instructions would pin them. */
static bool can_join(const cpu *a, const cpu *b)
{
    return a->pc == b->pc && same_value(a->registers[RSP], b->registers[RSP]) &&
           a->backwards == b->backwards && a->mxcsr == b->mxcsr &&
           a->x87.control == b->x87.control && a->x87.top == b->x87.top &&
           a->x87.occupied == b->x87.occupied &&
           (!a->x87.occupied ||
            memcmp(a->x87.registers, b->x87.registers, sizeof a->x87.registers) == 0);
}

static bool same_flags(const lazy_flags *a, const lazy_flags *b)
{
    return a->origin == b->origin && a->overridden == b->overridden && a->width == b->width &&
           same_value(a->left, b->left) && same_value(a->right, b->right) &&
           same_value(a->result, b->result) &&
           memcmp(a->overrides, b->overrides, sizeof a->overrides) == 0;
}

state_relation cpu_compare(const cpu *a, const cpu *b)
{
    if (!can_join(a, b))
        return STATES_APART;
    bool equal = memcmp(a->registers, b->registers, sizeof a->registers) == 0 &&
                 same_flags(&a->flags, &b->flags) && same_value(a->mxcsr_flags, b->mxcsr_flags) &&
                 same_value(a->x87.status, b->x87.status) &&
                 memcmp(a->vectors, b->vectors, sizeof a->vectors) == 0 &&
                 memcmp(a->x87.registers, b->x87.registers, sizeof a->x87.registers) == 0;
    return equal ? STATES_EQUAL : STATES_JOINABLE;
}

static inline void join_value(term_pool *pool, unsigned width, value *into, value other,
                              value condition)
{
    if (!same_value(*into, other))
        *into = value_ite(pool, width, condition, other, *into);
}

void cpu_join(term_pool *pool, cpu *into, const cpu *other, value condition)
{
    bool same_vectors = memcmp(into->vectors, other->vectors, sizeof into->vectors) == 0;
    for (size_t i = 0; i < REGISTER_COUNT; i++) {
        join_value(pool, 64, &into->registers[i], other->registers[i], condition);
        for (unsigned word = 0; !same_vectors && word < YMM_WORDS; word++)
            join_value(pool, 64, &into->vectors[i][word], other->vectors[i][word], condition);
    }
    flags_join(pool, &into->flags, &other->flags, condition);
    join_value(pool, EXCEPTION_COUNT, &into->mxcsr_flags, other->mxcsr_flags, condition);
    join_value(pool, 16, &into->x87.status, other->x87.status, condition);
    for (size_t i = 0; i < X87_REGISTER_COUNT; i++) {
        x87_number *ours = &into->x87.registers[i], theirs = other->x87.registers[i];
        join_value(pool, 64, &ours->significand, theirs.significand, condition);
        join_value(pool, 16, &ours->exponent, theirs.exponent, condition);
    }
}

/* Any but the last of the words, and how many of its bits are used. */
static value *word_of(cpu *c, unsigned index, unsigned *width)
{
    enum {
        FIRST_X87 = REGISTER_COUNT * (1 + YMM_WORDS),
        X87_STATUS = FIRST_X87 + 2 * X87_REGISTER_COUNT
    };
    *width = 64;
    if (index < REGISTER_COUNT)
        return &c->registers[index];
    if (index < FIRST_X87)
        return &c->vectors[index / YMM_WORDS - REGISTER_COUNT / YMM_WORDS][index % YMM_WORDS];
    if (index < X87_STATUS && index % 2 == 0)
        return &c->x87.registers[(index - FIRST_X87) / 2].significand;
    *width = index <= X87_STATUS ? 16 : EXCEPTION_COUNT;
    if (index < X87_STATUS)
        return &c->x87.registers[(index - FIRST_X87) / 2].exponent;
    return index == X87_STATUS ? &c->x87.status : &c->mxcsr_flags;
}

value cpu_word(term_pool *pool, cpu *c, unsigned index)
{
    unsigned width;
    if (index < CPU_FLAGS_WORD) {
        value part = *word_of(c, index, &width);
        return width == 64 ? part : value_zext(pool, part, 64);
    }
    value word = constant(0);
    for (unsigned i = 0; i < FLAG_COUNT; i++)
        word = value_insert(pool, word, 8 * i, 1, flag_get(pool, &c->flags, (flag)i));
    return word;
}

void cpu_set_word(term_pool *pool, cpu *c, unsigned index, value word)
{
    unsigned width;
    if (index < CPU_FLAGS_WORD) {
        value *part = word_of(c, index, &width);
        *part = value_extract(pool, word, 0, width);
        return;
    }
    c->flags = (lazy_flags){.width = 64, .overridden = (1 << FLAG_COUNT) - 1};
    for (unsigned i = 0; i < FLAG_COUNT; i++)
        c->flags.overrides[i] = value_extract(pool, word, 8 * i, 1);
}

void cpu_copy_words(cpu *to, const cpu *from)
{
    memcpy(to->registers, from->registers, sizeof to->registers);
    memcpy(to->vectors, from->vectors, sizeof to->vectors);
    memcpy(to->x87.registers, from->x87.registers, sizeof to->x87.registers);
    to->x87.status = from->x87.status;
    to->mxcsr_flags = from->mxcsr_flags;
    to->flags = from->flags;
}

bool cpu_has_host_float_mode(const cpu *c)
{
    return c->mxcsr == host_mxcsr() && c->x87.control == host_x87_control();
}

bool cpu_has_float_traps(const cpu *c)
{
    return ~c->mxcsr & MXCSR_MASKS || ~c->x87.control & X87_MASKS;
}

bool cpu_flushes_floats(const cpu *c) { return c->mxcsr & (DENORMALS_ARE_ZERO | FLUSH_TO_ZERO); }

uint8_t cpu_float_rounding(const cpu *c, unsigned width)
{
    enum { MXCSR_SHIFT = 13, X87_SHIFT = 10 };
    return (width > 64 ? (uint32_t)c->x87.control >> X87_SHIFT : c->mxcsr >> MXCSR_SHIFT) & 3;
}

/* fetestexcept() joins these with x87's, so one place serves for all formats. */
void cpu_raise_float_flags(machine *m, value flags)
{
    cpu *c = cpu_of(m);
    c->mxcsr_flags = value_binary(m->pool, OP_OR, EXCEPTION_COUNT, c->mxcsr_flags,
                                  value_extract(m->pool, flags, 0, EXCEPTION_COUNT));
}

void cpu_clear_scratch(cpu *c)
{
    static const register_number scratch[] = {RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11};
    for (size_t i = 0; i < COUNT_OF(scratch); i++)
        c->registers[scratch[i]] = constant(0);
}

void cpu_push_x87(cpu *c, x87_number number)
{
    x87_unit *unit = &c->x87;
    unit->top = (unit->top + X87_REGISTER_COUNT - 1) % X87_REGISTER_COUNT;
    unit->occupied |= 1 << unit->top;
    unit->registers[unit->top] = number;
}
