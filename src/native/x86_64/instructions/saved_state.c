/* fxsave and xsave, which put the x87 and vector registers in memory, and their inverses. The
 * address of the last x87 instruction is not kept, and is saved as zero. */
#include <string.h>

#include "native/layout.h"
#include "native/x86_64/instructions/features.h"
#include "native/x86_64/instructions/float_status.h"
#include "native/x86_64/instructions/operands.h"
#include "native/x86_64/instructions/rules.h"
#include "native/x86_64/instructions/x87_stack.h"

/* Offsets in the area, in which each register has 16 bytes. */
enum {
    MXCSR_OFFSET = 24,
    X87_OFFSET = 32,
    XMM_OFFSET = 160,
    HEADER_OFFSET = 512,
    REGISTER_BYTES = 16,
};

enum { X87_INITIAL_CONTROL = 0x37f, STATUS_POSITION = 16 };

typedef enum { LEGACY_AREA, EXTENDED_AREA } area_kind;

static const char symbolic_control[] = "a symbolic control word in saved state was pinned";

typedef struct {
    machine *m;
    value start;
    unsigned state; /* the parts that are asked for */
} area;

static area find_area(machine *m, const instruction *self, pointer_use use)
{
    area a = {m, machine_address(m, &self->memory, true), STATE_X87 | STATE_SSE};
    bool extended = self->variant == EXTENDED_AREA;
    if (extended) {
        value asked =
            combine(m->pool, OP_AND, 8, read_register(m, RAX, 8), constant(enabled_state(m)));
        a.state = (unsigned)machine_pin(m, asked, "xsave or xrstor was given a symbolic mask");
    }
    check_aligned(m, a.start, extended ? 64 : 16);
    machine_check_access(m, a.start, constant(extended ? AVX_STATE_OFFSET : HEADER_OFFSET), use);
    return a;
}

static value load_word(area a, unsigned offset)
{
    return machine_load(a.m, offset_address(a.m, a.start, offset), WORD_BYTES);
}

static void store_word(area a, unsigned offset, value word)
{
    machine_store(a.m, offset_address(a.m, a.start, offset), WORD_BYTES, word);
}

static uint64_t load_control(area a, unsigned offset, unsigned width)
{
    return machine_pin(a.m, value_extract(a.m->pool, load_word(a, offset), 0, width),
                       symbolic_control);
}

/* Where a word of a vector register goes, or zero if its part is not in `state`. */
static unsigned vector_offset(unsigned state, unsigned number, unsigned word)
{
    bool upper = word >= XMM_WORDS;
    if (!(state & (upper ? STATE_AVX : STATE_SSE)))
        return 0;
    return (upper ? AVX_STATE_OFFSET : XMM_OFFSET) + number * REGISTER_BYTES +
           word % XMM_WORDS * WORD_BYTES;
}

static void save_x87(area a, const x87_unit *unit)
{
    value words = constant(unit->control | (uint64_t)unit->occupied << 32);
    store_word(a, 0, value_insert(a.m->pool, words, STATUS_POSITION, 16, status_word(a.m)));
    for (unsigned offset = WORD_BYTES; offset < MXCSR_OFFSET; offset += WORD_BYTES)
        store_word(a, offset, constant(0));
    for (unsigned depth = 0; depth < X87_REGISTER_COUNT; depth++) {
        x87_number x = unit->registers[(unit->top + depth) % X87_REGISTER_COUNT];
        unsigned offset = X87_OFFSET + depth * REGISTER_BYTES;
        store_word(a, offset, x.significand);
        store_word(a, offset + WORD_BYTES, value_zext(a.m->pool, x.exponent, 64));
    }
}

/* The header says that each part is in use, as a processor may even of one that is all zeros. */
static void save(machine *m, const instruction *self)
{
    const cpu *c = cpu_of(m);
    area a = find_area(m, self, USE_WRITE);
    if (a.state & STATE_X87)
        save_x87(a, &c->x87);
    if (a.state & (STATE_SSE | STATE_AVX)) /* with the mask of the bits that it has */
        store_word(a, MXCSR_OFFSET,
                   value_concat(m->pool, constant(UINT16_MAX), 32, mxcsr_word(m), 32));
    for (unsigned number = 0; number < REGISTER_COUNT; number++)
        for (unsigned word = 0; word < YMM_WORDS; word++)
            if (vector_offset(a.state, number, word))
                store_word(a, vector_offset(a.state, number, word), c->vectors[number][word]);
    if (self->variant == EXTENDED_AREA)
        store_word(a, HEADER_OFFSET,
                   combine(m->pool, OP_OR, 64, load_word(a, HEADER_OFFSET), constant(a.state)));
}

static x87_unit load_x87(area a)
{
    term_pool *pool = a.m->pool;
    const uint64_t status_bits = (uint64_t)STATUS_CODES_AND_FLAGS << STATUS_POSITION;
    value first = value_extract(pool, load_word(a, 0), 0, 40);
    uint64_t words =
        machine_pin(a.m, combine(pool, OP_AND, 40, first, constant(low_mask(40) & ~status_bits)),
                    symbolic_control);
    value status = value_extract(pool, first, STATUS_POSITION, 16);
    x87_unit unit = {.control = (words & CONTROL_BITS) | CONTROL_ALWAYS_SET,
                     .status = combine(pool, OP_AND, 16, status,
                                       constant(STATUS_CODES_AND_FLAGS | STATUS_STACK_FAULT)),
                     .top = (words >> STATUS_POSITION >> STATUS_TOP_SHIFT) % X87_REGISTER_COUNT,
                     .occupied = (uint8_t)(words >> 32)};
    require_masked(a.m, unit.control, X87_MASKS);
    for (unsigned depth = 0; depth < X87_REGISTER_COUNT; depth++) {
        x87_number *x = &unit.registers[(unit.top + depth) % X87_REGISTER_COUNT];
        unsigned offset = X87_OFFSET + depth * REGISTER_BYTES;
        x->significand = load_word(a, offset);
        x->exponent = value_extract(a.m->pool, load_word(a, offset + WORD_BYTES), 0, 16);
    }
    return unit;
}

/* The parts that the area holds. The others are to be as at the start. */
static unsigned read_header(area a)
{
    uint64_t present = load_control(a, HEADER_OFFSET, 64);
    uint64_t compaction = load_control(a, HEADER_OFFSET + WORD_BYTES, 64);
    if (compaction >> 63 || present & ~(uint64_t)enabled_state(a.m))
        machine_give_up(a.m, "xrstor supports only x87, SSE and AVX state, in the standard form");
    if (compaction || load_control(a, HEADER_OFFSET + 2 * WORD_BYTES, 64))
        machine_fault(a.m, FAULT_TRAP, "xrstor is given a header with a reserved bit set");
    return (unsigned)present;
}

static void restore(machine *m, const instruction *self)
{
    cpu next = *cpu_of(m);
    area a = find_area(m, self, USE_READ);
    unsigned present = self->variant == EXTENDED_AREA ? read_header(a) : a.state;
    mxcsr_parts mxcsr = {next.mxcsr, next.mxcsr_flags};
    if (a.state & (STATE_SSE | STATE_AVX))
        mxcsr = parse_mxcsr(m, value_extract(m->pool, load_word(a, MXCSR_OFFSET), 0, 32));
    if (a.state & STATE_X87)
        next.x87 = present & STATE_X87 ? load_x87(a) : (x87_unit){.control = X87_INITIAL_CONTROL};
    for (unsigned number = 0; number < REGISTER_COUNT; number++) {
        for (unsigned word = 0; word < YMM_WORDS; word++) {
            unsigned offset = vector_offset(a.state & present, number, word);
            if (vector_offset(a.state, number, word))
                next.vectors[number][word] = offset ? load_word(a, offset) : constant(0);
        }
    }
    cpu_of(m)->mxcsr = mxcsr.modes;
    cpu_of(m)->mxcsr_flags = mxcsr.flags;
    cpu_of(m)->x87 = next.x87;
    memcpy(cpu_of(m)->vectors, next.vectors, sizeof next.vectors);
}

#define EITHER_WIDTH(name, ...) RULE(name, __VA_ARGS__), RULE(name##64, __VA_ARGS__)

const instruction_rule saved_state_instructions[] = {
    EITHER_WIDTH(FXSAVE, save, LEGACY_AREA),
    EITHER_WIDTH(FXRSTOR, restore, LEGACY_AREA),
    EITHER_WIDTH(XSAVE, save, EXTENDED_AREA),
    EITHER_WIDTH(XRSTOR, restore, EXTENDED_AREA),
    END_OF_RULES,
};
