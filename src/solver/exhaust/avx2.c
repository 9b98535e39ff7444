#include "solver/exhaust/avx2.h"

#include <string.h>

#include "solver/exhaust/float_steps.h"

#if defined(__x86_64__) && defined(__LP64__)
#include <cpuid.h>

static bool has_avx2(void)
{
    enum { SSE_AND_AVX_STATE = 6 };
    unsigned a = 0, b = 0, c = 0, d = 0;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE))
        return false;
    __asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    return (a & SSE_AND_AVX_STATE) == SSE_AND_AVX_STATE &&
           __get_cpuid_count(7, 0, &a, &b, &c, &d) && b & bit_AVX2;
}
#else
static bool has_avx2(void) { return false; }
#endif

/* The loop's arguments, by the System V convention. RCX counts the rows that are left. */
enum { RDX = 2, RSI = 6, RDI = 7, VALUES = RDI, SETTINGS = RSI, ROW = RDX };

enum { REGISTERS = 13, SCRATCH_A = 13, SCRATCH_B = 14, SCRATCH_C = 15, NO_OPERAND = 0 };

/* An instruction's prefix, opcode map and opcode. */
#define VEX(prefix, map, opcode) ((prefix) << 16 | (map) << 8 | (opcode))
enum {
    WIDE_ELEMENTS = 0x80 << 16, /* VEX.W */
    LOAD = VEX(2, 1, 0x6f),
    STORE = VEX(2, 1, 0x7f),
    BROADCAST = VEX(1, 2, 0x58),
    SHUFFLE = VEX(1, 1, 0x70),
    SHIFT_BY_CONSTANT = VEX(1, 1, 0x72),
    MULTIPLY_EVEN = VEX(1, 1, 0xf4),
    BLEND_BY_CONSTANT = VEX(1, 3, 0x02),
    BLEND_BY_MASK = VEX(1, 3, 0x4a),
    TEST_SIGNS = VEX(1, 2, 0x0e),
    PERMUTE_HALVES = VEX(1, 3, 0x46),
    TO_DOUBLES = VEX(2, 1, 0xe6),
    FROM_DOUBLES = VEX(1, 1, 0xe6),
    DIVIDE_DOUBLES = VEX(1, 1, 0x5e),
    PERMUTE_PAIRS = VEX(1, 3, 0x00) | WIDE_ELEMENTS,
    EXTEND_TO_PAIRS = VEX(1, 2, 0x35),
    SHUFFLE_BOTH = VEX(0, 1, 0xc6)
};

static const uint32_t instructions[STEP_FLOAT] = {
    [STEP_PAIR_FIRST] = VEX(1, 1, 0x62),  [STEP_PAIR_SECOND] = VEX(1, 1, 0x6a),
    [STEP_ADD] = VEX(1, 1, 0xfe),         [STEP_MULTIPLY] = VEX(1, 2, 0x40),
    [STEP_AND] = VEX(1, 1, 0xdb),         [STEP_OR] = VEX(1, 1, 0xeb),
    [STEP_XOR] = VEX(1, 1, 0xef),         [STEP_EQUAL] = VEX(1, 1, 0x76),
    [STEP_MAXIMUM] = VEX(1, 2, 0x3f),     [STEP_SUBTRACT] = VEX(1, 1, 0xfa),
    [STEP_AND_NOT] = VEX(1, 1, 0xdf),     [STEP_GREATER] = VEX(1, 1, 0x66),
    [STEP_SHIFT_LEFT] = VEX(1, 2, 0x47),  [STEP_SHIFT_RIGHT] = VEX(1, 2, 0x45),
    [STEP_SHIFT_SIGNED] = VEX(1, 2, 0x46)};

/* A vector register, or memory at an offset from a general one. */
typedef struct {
    bool in_memory;
    unsigned number;
    uint32_t offset;
} operand;

typedef struct {
    const program *program;
    VECTOR(uint8_t) bytes;
    column last_use;       /* by step */
    slot holds[REGISTERS]; /* plus one; 0 if it is free */
} assembler;

static operand in_register(unsigned number) { return (operand){false, number, 0}; }

static operand home_of(slot s)
{
    return (operand){true, VALUES, s * (uint32_t)sizeof(lane_vector)};
}

static void put(assembler *a, const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        vector_push(a->program->heap, &a->bytes, bytes[i]);
}

#define PUT(a, ...) put(a, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static void put_word(assembler *a, uint32_t word)
{
    PUT(a, (uint8_t)word, (uint8_t)(word >> 8), (uint8_t)(word >> 16), (uint8_t)(word >> 24));
}

/* On 256 bits, with the three-byte prefix. */
static void vex(assembler *a, uint32_t instruction, unsigned target, unsigned first, operand second)
{
    unsigned extensions = (target >> 3) << 7 | (second.number >> 3) << 5;
    PUT(a, 0xc4, (uint8_t)((extensions ^ 0xe0) | (instruction >> 8 & 3)),
        (uint8_t)((~first & 15) << 3 | 4 | instruction >> 16), (uint8_t)instruction,
        (uint8_t)((second.in_memory ? 0x80 : 0xc0) | (target & 7) << 3 | (second.number & 7)));
    if (second.in_memory)
        put_word(a, second.offset);
}

static void vex_with(assembler *a, uint32_t instruction, unsigned target, unsigned first,
                     operand second, unsigned immediate)
{
    vex(a, instruction, target, first, second);
    PUT(a, (uint8_t)immediate);
}

static operand place_of(const assembler *a, slot s)
{
    for (unsigned i = 0; i < REGISTERS; i++)
        if (a->holds[i] == s + 1)
            return in_register(i);
    step made = a->program->code.items[s];
    return made.kind == STEP_COLUMN ? (operand){true, ROW, home_of(made.a).offset} : home_of(s);
}

static unsigned loaded(assembler *a, operand from, unsigned scratch)
{
    if (from.in_memory)
        vex(a, LOAD, scratch, NO_OPERAND, from);
    return from.in_memory ? scratch : from.number;
}

/* A register whose value no later step needs, or else the one whose value is needed longest. That
 * is saved, and the step at hand may still read it from the register. */
static unsigned register_for(assembler *a, slot s)
{
    unsigned chosen = 0;
    uint32_t latest = 0;
    for (unsigned i = 0; i < REGISTERS && latest != UINT32_MAX; i++) {
        uint32_t use = a->holds[i] ? column_get(&a->last_use, a->holds[i] - 1) : 0;
        use = use <= s ? UINT32_MAX : use;
        chosen = use > latest ? i : chosen;
        latest = use > latest ? use : latest;
    }
    if (latest != UINT32_MAX)
        vex(a, STORE, chosen, NO_OPERAND, home_of(a->holds[chosen] - 1));
    a->holds[chosen] = s + 1;
    return chosen;
}

static void multiply_high(assembler *a, unsigned target, operand x, operand y)
{
    enum { ODD_LANES_DOWN = 0xf5, ODD_LANES = 0xaa };
    vex_with(a, SHUFFLE, SCRATCH_B, NO_OPERAND, x, ODD_LANES_DOWN);
    vex_with(a, SHUFFLE, SCRATCH_C, NO_OPERAND, y, ODD_LANES_DOWN);
    vex(a, MULTIPLY_EVEN, SCRATCH_B, SCRATCH_B, in_register(SCRATCH_C));
    vex(a, MULTIPLY_EVEN, SCRATCH_A, loaded(a, x, SCRATCH_A), y);
    vex_with(a, SHUFFLE, SCRATCH_A, NO_OPERAND, in_register(SCRATCH_A), ODD_LANES_DOWN);
    vex_with(a, BLEND_BY_CONSTANT, target, SCRATCH_A, in_register(SCRATCH_B), ODD_LANES);
}

static void divide_low_halves(assembler *a, unsigned target, operand x, operand y)
{
    vex(a, TO_DOUBLES, target, NO_OPERAND, x);
    vex(a, TO_DOUBLES, SCRATCH_C, NO_OPERAND, y);
    vex(a, DIVIDE_DOUBLES, target, target, in_register(SCRATCH_C));
    vex(a, FROM_DOUBLES, target, NO_OPERAND, in_register(target));
}

/* A quotient of 31-bit numbers that is not whole is further from the next whole number than a
 * double's rounding can take it. */
static void divide(assembler *a, unsigned target, operand x, operand y)
{
    enum { SECOND_HIGH_HALF = 0x33, BOTH_LOW_HALVES = 0x20 };
    vex_with(a, PERMUTE_HALVES, SCRATCH_B, SCRATCH_B, x, SECOND_HIGH_HALF);
    vex_with(a, PERMUTE_HALVES, SCRATCH_C, SCRATCH_B, y, SECOND_HIGH_HALF);
    divide_low_halves(a, SCRATCH_B, in_register(SCRATCH_B), in_register(SCRATCH_C));
    divide_low_halves(a, SCRATCH_A, x, y);
    vex_with(a, PERMUTE_HALVES, target, SCRATCH_A, in_register(SCRATCH_B), BOTH_LOW_HALVES);
}

static uint32_t conversion(float_operation op, unsigned width)
{
    bool truncates = op.rounding == ROUND_TO_ZERO;
    if (op.kind == FLOAT_CONVERT)
        return VEX(width == 64, 1, 0x5a);
    if (op.kind == FLOAT_FROM_SIGNED)
        return op.target == 64 ? TO_DOUBLES : VEX(0, 1, 0x5b);
    return width == 64 ? VEX(truncates ? 1 : 3, 1, 0xe6) : VEX(truncates ? 2 : 1, 1, 0x5b);
}

static void compile_float(assembler *a, step made, unsigned target, operand x, operand y)
{
    enum { EVEN_ONES_DOWN = 0x08, QUIETLY = 8 };
    static const uint8_t opcodes[] = {0x58, 0x5c, 0x59, 0x5e, 0x51};      /* by float_kind */
    static const uint8_t predicates[] = {0xb, 1, 0, 2, 0xe, 0xc, 0xd, 7}; /* by relations */
    float_operation op = float_step_operation(made);
    unsigned width = float_step_width(made), prefix = width == 64;
    operand result = in_register(target);
    if (op.target > width) {
        vex_with(a, SHUFFLE, target, NO_OPERAND, x, EVEN_ONES_DOWN);
        vex_with(a, PERMUTE_PAIRS, target, NO_OPERAND, result, EVEN_ONES_DOWN);
        x = result;
    }
    if (float_converts(op))
        vex(a, conversion(op, width), target, NO_OPERAND, x);
    else if (float_compares(op))
        vex_with(a, VEX(prefix, 1, 0xc2), target, loaded(a, x, SCRATCH_A), y,
                 predicates[op.relations]);
    else if (op.kind == FLOAT_TO_INTEGRAL)
        vex_with(a, VEX(1, 3, 0x08 + prefix), target, NO_OPERAND, x, op.rounding | QUIETLY);
    else
        vex(a, VEX(prefix, 1, opcodes[op.kind]), target,
            op.kind == FLOAT_SQUARE_ROOT ? NO_OPERAND : loaded(a, x, SCRATCH_A), y);
    if (op.target < width)
        vex(a, EXTEND_TO_PAIRS, target, NO_OPERAND, result);
}

static void compile_step(assembler *a, slot s)
{
    static const uint8_t shift_codes[] = {6, 2, 4};
    step made = a->program->code.items[s], second = a->program->code.items[made.b];
    operand x = place_of(a, made.a), y = place_of(a, made.b);
    operand mask = made.kind == STEP_SELECT ? place_of(a, made.c) : x;
    unsigned target = register_for(a, s);
    if (made.kind == STEP_MULTIPLY_HIGH) {
        multiply_high(a, target, x, y);
    } else if (made.kind == STEP_DIVIDE) {
        divide(a, target, x, y);
    } else if (made.kind == STEP_SELECT) {
        unsigned otherwise = loaded(a, y, SCRATCH_A), chooser = loaded(a, mask, SCRATCH_B);
        vex_with(a, BLEND_BY_MASK, target, otherwise, x, chooser << 4);
    } else if (made.kind == STEP_FLOAT) {
        compile_float(a, made, target, x, y);
    } else if (made.kind == STEP_LOW_HALVES || made.kind == STEP_HIGH_HALVES) {
        vex_with(a, SHUFFLE_BOTH, target, loaded(a, x, SCRATCH_A), y,
                 made.kind == STEP_LOW_HALVES ? 0x88 : 0xdd);
    } else if (made.kind >= STEP_SHIFT_LEFT && made.kind <= STEP_SHIFT_SIGNED &&
               second.kind == STEP_CONSTANT) {
        vex_with(a, SHIFT_BY_CONSTANT, shift_codes[made.kind - STEP_SHIFT_LEFT], target,
                 in_register(loaded(a, x, SCRATCH_A)), second.a < 32 ? second.a : 32);
    } else {
        bool swaps = made.kind <= STEP_MAXIMUM && x.in_memory;
        vex(a, instructions[made.kind], target, loaded(a, swaps ? y : x, SCRATCH_A), swaps ? x : y);
    }
}

static void prepare_inputs(assembler *a, lane_vector *values)
{
    const program *p = a->program;
    for (slot s = 0; s < p->code.count; s++) {
        step made = p->code.items[s];
        for (unsigned i = 0; i < step_arity(made); i++)
            column_set(p->heap, &a->last_use, step_operand(made, i), s);
        for (int lane = 0; lane < VECTOR_LANES && made.kind == STEP_CONSTANT; lane++)
            values[s].lanes[lane] = made.a;
        if (made.kind == STEP_SETTING) {
            vex(a, BROADCAST, SCRATCH_A, NO_OPERAND, (operand){true, SETTINGS, 4 * made.a});
            vex(a, STORE, SCRATCH_A, NO_OPERAND, home_of(s));
        }
    }
}

/* The loop returns the rows that were left. Division must not trap, nor leave a flag for the host
 * to find, so MXCSR is saved below the stack pointer and set to its default meanwhile. */
static void assemble(assembler *a, lane_vector *values)
{
    const program *p = a->program;
    PUT(a, 0xf3, 0x0f, 0x1e, 0xfa);                         /* endbr64 */
    PUT(a, 0x0f, 0xae, 0x5c, 0x24, 0xfc);                   /* stmxcsr [rsp - 4] */
    PUT(a, 0xc7, 0x44, 0x24, 0xf8, 0x80, 0x1f, 0x00, 0x00); /* mov dword [rsp - 8], 0x1f80 */
    PUT(a, 0x0f, 0xae, 0x54, 0x24, 0xf8);                   /* ldmxcsr [rsp - 8] */
    prepare_inputs(a, values);
    size_t top = a->bytes.count;
    for (slot s = 0; s < p->code.count; s++)
        if (step_arity(p->code.items[s]))
            compile_step(a, s);
    unsigned result = loaded(a, place_of(a, (slot)p->code.count - 1), SCRATCH_A);
    vex(a, TEST_SIGNS, result, NO_OPERAND, in_register(result));
    PUT(a, 0x75, 16);         /* jnz over the next three */
    PUT(a, 0x48, 0x81, 0xc2); /* add rdx, the size of a row */
    put_word(a, home_of(p->columns).offset);
    PUT(a, 0x48, 0xff, 0xc9); /* dec rcx */
    PUT(a, 0x0f, 0x85);       /* jnz top */
    put_word(a, (uint32_t)(top - a->bytes.count - 4));
    PUT(a, 0x0f, 0xae, 0x54, 0x24, 0xfc); /* ldmxcsr [rsp - 4] */
    PUT(a, 0x48, 0x89, 0xc8);             /* mov rax, rcx */
    PUT(a, 0xc5, 0xf8, 0x77, 0xc3);       /* vzeroupper; ret */
}

static bool install(const assembler *a, compiled_loop *out)
{
    if (!code_memory_map(out, a->bytes.count))
        return false;
    memcpy(out->start, a->bytes.items, a->bytes.count);
    if (!code_memory_make_executable(out))
        code_memory_unmap(out);
    return out->start != NULL;
}

bool avx2_compile(const program *p, lane_vector *values, compiled_loop *out)
{
    if (!has_avx2())
        return false;
    assembler a = {.program = p};
    assemble(&a, values);
    bool installed = !p->heap->exhausted && install(&a, out);
    vector_free(p->heap, &a.bytes);
    column_free(p->heap, &a.last_use);
    return installed;
}

void avx2_free(compiled_loop *loop) { code_memory_unmap(loop); }

size_t avx2_run(const compiled_loop *loop, lane_vector *values, const uint32_t *settings,
                const lane_vector *table, size_t rows)
{
    size_t (*run)(lane_vector *, const uint32_t *, const lane_vector *, size_t) = NULL;
    memcpy(&run, &loop->start, sizeof run);
    return rows - run(values, settings, table, rows);
}
