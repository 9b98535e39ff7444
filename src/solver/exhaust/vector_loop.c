#include "solver/exhaust/vector_loop.h"

#include <string.h>

#include "solver/exhaust/float_steps.h"

/* The loop's arguments, by the System V convention. RCX counts the rows that are left. */
enum { RDX = 2, RSI = 6, RDI = 7, VALUES = RDI, SETTINGS = RSI, ROW = RDX };

/* The first three registers are for the work of one step. FOUND gathers the results of all rows. */
enum { SCRATCH_A, SCRATCH_B, SCRATCH_C, FOUND, FIRST_HOLDER, MOST_REGISTERS = 32, NO_OPERAND = 0 };

/* AVX-512 compares into a register of bits. */
enum { BITS = 1 };

enum {
    LOAD = VEX(2, 1, 0x6f),
    STORE = VEX(2, 1, 0x7f),
    BROADCAST = VEX(1, 2, 0x58),
    SHUFFLE = VEX(1, 1, 0x70),
    SHIFT_BY_CONSTANT = VEX(1, 1, 0x72),
    MULTIPLY_EVEN = VEX(1, 1, 0xf4) | WIDE_ELEMENTS,
    TO_DOUBLES = VEX(2, 1, 0xe6),
    FROM_DOUBLES = VEX(1, 1, 0xe6) | WIDE_ELEMENTS,
    DIVIDE_DOUBLES = VEX(1, 1, 0x5e) | WIDE_ELEMENTS,
    EXTEND_TO_PAIRS = VEX(1, 2, 0x35),
    SHUFFLE_BOTH = VEX(0, 1, 0xc6),

    /* AVX2 alone */
    BLEND_BY_MASK = VEX(1, 3, 0x4a),
    TEST_SIGNS = VEX(1, 2, 0x0e),
    PERMUTE_HALVES = VEX(1, 3, 0x46),
    PERMUTE_PAIRS = VEX(1, 3, 0x00) | WIDE_ELEMENTS,

    /* AVX-512 alone */
    TERNARY_LOGIC = VEX(1, 3, 0x25),
    TEST_INTO_BITS = VEX(1, 2, 0x27),
    MASK_FROM_BITS = VEX(2, 2, 0x38),
    PERMUTE_QUARTERS = VEX(1, 3, 0x43),
    TRUNCATE_PAIRS = VEX(2, 2, 0x35) /* into its last operand */
};

/* For a shuffle: of each four lanes, the first and third, or the second and fourth. */
enum { EVEN_LANES = 0x88, ODD_LANES = 0xdd };

static const uint32_t instructions[STEP_FLOAT] = {
    [STEP_PAIR_FIRST] = VEX(1, 1, 0x62),  [STEP_PAIR_SECOND] = VEX(1, 1, 0x6a),
    [STEP_ADD] = VEX(1, 1, 0xfe),         [STEP_MULTIPLY] = VEX(1, 2, 0x40),
    [STEP_AND] = VEX(1, 1, 0xdb),         [STEP_OR] = VEX(1, 1, 0xeb),
    [STEP_XOR] = VEX(1, 1, 0xef),         [STEP_EQUAL] = VEX(1, 1, 0x76),
    [STEP_MAXIMUM] = VEX(1, 2, 0x3f),     [STEP_SUBTRACT] = VEX(1, 1, 0xfa),
    [STEP_AND_NOT] = VEX(1, 1, 0xdf),     [STEP_GREATER] = VEX(1, 1, 0x66),
    [STEP_SHIFT_LEFT] = VEX(1, 2, 0x47),  [STEP_SHIFT_RIGHT] = VEX(1, 2, 0x45),
    [STEP_SHIFT_SIGNED] = VEX(1, 2, 0x46)};

typedef struct {
    const program *program;
    vector_code code;
    unsigned registers;
    column last_use;            /* by step */
    slot holds[MOST_REGISTERS]; /* plus one; 0 if it is free */
} assembler;

static bool is_512(const assembler *a) { return a->code.set == VECTORS_AVX512; }

static operand in_register(unsigned number) { return (operand){false, number, 0}; }

static operand home_of(slot s)
{
    return (operand){true, VALUES, s * (uint32_t)sizeof(lane_vector)};
}

static void vex(assembler *a, uint32_t instruction, unsigned target, unsigned first, operand second)
{
    code_put_vector(&a->code, instruction, target, first, second);
}

static void vex_with(assembler *a, uint32_t instruction, unsigned target, unsigned first,
                     operand second, unsigned immediate)
{
    vex(a, instruction, target, first, second);
    CODE_PUT(&a->code, (uint8_t)immediate);
}

static operand place_of(const assembler *a, slot s)
{
    for (unsigned i = FIRST_HOLDER; i < a->registers; i++)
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
    unsigned chosen = FIRST_HOLDER;
    uint32_t latest = 0;
    for (unsigned i = FIRST_HOLDER; i < a->registers && latest != UINT32_MAX; i++) {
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

static void multiply_high(assembler *a, unsigned target, operand x, operand y, bool y_is_constant)
{
    enum { ODD_LANES_DOWN = 0xf5, INTERLEAVED = 0xd8 };
    vex_with(a, SHUFFLE, SCRATCH_B, NO_OPERAND, x, ODD_LANES_DOWN);
    if (!y_is_constant)
        vex_with(a, SHUFFLE, SCRATCH_C, NO_OPERAND, y, ODD_LANES_DOWN);
    vex(a, MULTIPLY_EVEN, SCRATCH_B, SCRATCH_B, y_is_constant ? y : in_register(SCRATCH_C));
    vex(a, MULTIPLY_EVEN, SCRATCH_A, loaded(a, x, SCRATCH_A), y);
    vex_with(a, SHUFFLE_BOTH, SCRATCH_A, SCRATCH_A, in_register(SCRATCH_B), ODD_LANES);
    vex_with(a, SHUFFLE, target, NO_OPERAND, in_register(SCRATCH_A), INTERLEAVED);
}

static void take_high_half(assembler *a, unsigned scratch, operand x)
{
    unsigned from = loaded(a, x, scratch);
    vex_with(a, is_512(a) ? PERMUTE_QUARTERS : PERMUTE_HALVES, scratch, from, in_register(from),
             is_512(a) ? 0xee : 0x11);
}

static void join_low_halves(assembler *a, unsigned target, unsigned low, unsigned high)
{
    vex_with(a, is_512(a) ? PERMUTE_QUARTERS : PERMUTE_HALVES, target, low, in_register(high),
             is_512(a) ? 0x44 : 0x20);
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
    take_high_half(a, SCRATCH_B, x);
    take_high_half(a, SCRATCH_C, y);
    divide_low_halves(a, SCRATCH_B, in_register(SCRATCH_B), in_register(SCRATCH_C));
    divide_low_halves(a, SCRATCH_A, x, y);
    join_low_halves(a, target, SCRATCH_A, SCRATCH_B);
}

static void choose(assembler *a, unsigned target, operand mask, operand then, operand otherwise)
{
    enum { FIRST_CHOOSES = 0xca };
    if (is_512(a)) {
        vex(a, LOAD, SCRATCH_B, NO_OPERAND, mask);
        vex_with(a, TERNARY_LOGIC, SCRATCH_B, loaded(a, then, SCRATCH_A), otherwise, FIRST_CHOOSES);
        vex(a, LOAD, target, NO_OPERAND, in_register(SCRATCH_B));
    } else {
        unsigned second = loaded(a, otherwise, SCRATCH_A), chooser = loaded(a, mask, SCRATCH_B);
        vex_with(a, BLEND_BY_MASK, target, second, then, chooser << 4);
    }
}

static unsigned place_for_comparison(const assembler *a, unsigned target)
{
    return is_512(a) ? BITS : target;
}

static void finish_comparison(assembler *a, unsigned target, uint32_t elements)
{
    if (is_512(a))
        vex(a, MASK_FROM_BITS | elements, target, NO_OPERAND, in_register(BITS));
}

static void pack_even_lanes(assembler *a, unsigned target, operand x)
{
    if (is_512(a)) {
        vex(a, TRUNCATE_PAIRS, loaded(a, x, SCRATCH_A), NO_OPERAND, in_register(target));
    } else {
        vex_with(a, SHUFFLE, target, NO_OPERAND, x, EVEN_LANES);
        vex_with(a, PERMUTE_PAIRS, target, NO_OPERAND, in_register(target), EVEN_LANES);
    }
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
    enum { QUIETLY = 8 };
    static const uint8_t opcodes[] = {0x58, 0x5c, 0x59, 0x5e, 0x51};      /* by float_kind */
    static const uint8_t predicates[] = {0xb, 1, 0, 2, 0xe, 0xc, 0xd, 7}; /* by relations */
    float_operation op = float_step_operation(made);
    unsigned width = float_step_width(made), prefix = width == 64;
    uint32_t elements = width == 64 ? WIDE_ELEMENTS : 0;
    operand result = in_register(target);
    if (op.target > width) {
        pack_even_lanes(a, target, x);
        x = result;
    }
    if (float_converts(op)) {
        vex(a, conversion(op, width) | elements, target, NO_OPERAND, x);
    } else if (float_compares(op)) {
        vex_with(a, VEX(prefix, 1, 0xc2) | elements, place_for_comparison(a, target),
                 loaded(a, x, SCRATCH_A), y, predicates[op.relations]);
        finish_comparison(a, target, elements);
    } else if (op.kind == FLOAT_TO_INTEGRAL) {
        vex_with(a, VEX(1, 3, 0x08 + prefix) | elements, target, NO_OPERAND, x,
                 op.rounding | QUIETLY);
    } else {
        vex(a, VEX(prefix, 1, opcodes[op.kind]) | elements, target,
            op.kind == FLOAT_SQUARE_ROOT ? NO_OPERAND : loaded(a, x, SCRATCH_A), y);
    }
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
        multiply_high(a, target, x, y, second.kind == STEP_CONSTANT);
    } else if (made.kind == STEP_DIVIDE) {
        divide(a, target, x, y);
    } else if (made.kind == STEP_SELECT) {
        choose(a, target, mask, x, y);
    } else if (made.kind == STEP_FLOAT) {
        compile_float(a, made, target, x, y);
    } else if (made.kind == STEP_LOW_HALVES || made.kind == STEP_HIGH_HALVES) {
        vex_with(a, SHUFFLE_BOTH, target, loaded(a, x, SCRATCH_A), y,
                 made.kind == STEP_LOW_HALVES ? EVEN_LANES : ODD_LANES);
    } else if (made.kind >= STEP_SHIFT_LEFT && made.kind <= STEP_SHIFT_SIGNED &&
               second.kind == STEP_CONSTANT) {
        vex_with(a, SHIFT_BY_CONSTANT, shift_codes[made.kind - STEP_SHIFT_LEFT], target,
                 in_register(loaded(a, x, SCRATCH_A)), second.a < 32 ? second.a : 32);
    } else {
        bool swaps = made.kind <= STEP_MAXIMUM && x.in_memory;
        bool compares = made.kind == STEP_EQUAL || made.kind == STEP_GREATER;
        vex(a, instructions[made.kind], compares ? place_for_comparison(a, target) : target,
            loaded(a, swaps ? y : x, SCRATCH_A), swaps ? x : y);
        if (compares)
            finish_comparison(a, target, 0);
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

/* Clears the zero flag if a lane of the mask is set. */
static void test(assembler *a, unsigned mask)
{
    if (is_512(a)) {
        vex(a, TEST_INTO_BITS, BITS, mask, in_register(mask));
        CODE_PUT(&a->code, 0xc5, 0xf8, 0x98, 0xc0 | BITS << 3 | BITS); /* kortestw */
    } else {
        vex(a, TEST_SIGNS, mask, NO_OPERAND, in_register(mask));
    }
}

static void compile_steps(assembler *a, slot first, slot last)
{
    for (slot s = first; s <= last; s++)
        if (step_arity(a->program->code.items[s]))
            compile_step(a, s);
}

/* No register but FOUND outlives a row, so the steps after the filter can be skipped. */
static void compile_row(assembler *a)
{
    slot filter = a->program->filter, result = (slot)a->program->code.count - 1;
    compile_steps(a, 0, filter);
    size_t skipped_from = 0;
    if (filter != result) {
        test(a, place_of(a, filter).number);
        CODE_PUT(&a->code, 0x0f, 0x84, 0, 0, 0, 0); /* jz */
        skipped_from = a->code.bytes.count;
        compile_steps(a, filter + 1, result);
    }
    vex(a, instructions[STEP_OR], FOUND, FOUND, place_of(a, result));
    uint32_t distance = (uint32_t)(a->code.bytes.count - skipped_from);
    if (skipped_from && !a->program->heap->exhausted)
        memcpy(a->code.bytes.items + skipped_from - sizeof distance, &distance, sizeof distance);
}

/* The loop returns whether a lane sets the result. Division must not trap, nor leave a flag for the
 * host to find, so MXCSR is saved below the stack pointer and set to its default meanwhile. */
static void assemble(assembler *a, lane_vector *values)
{
    const program *p = a->program;
    CODE_PUT(&a->code, 0xf3, 0x0f, 0x1e, 0xfa);       /* endbr64 */
    CODE_PUT(&a->code, 0x0f, 0xae, 0x5c, 0x24, 0xfc); /* stmxcsr [rsp - 4] */
    CODE_PUT(&a->code, 0xc7, 0x44, 0x24, 0xf8, 0x80, 0x1f, 0x00,
             0x00);                                   /* mov dword [rsp - 8], 0x1f80 */
    CODE_PUT(&a->code, 0x0f, 0xae, 0x54, 0x24, 0xf8); /* ldmxcsr [rsp - 8] */
    prepare_inputs(a, values);
    vex(a, instructions[STEP_XOR], FOUND, FOUND, in_register(FOUND));
    size_t top = a->code.bytes.count;
    compile_row(a);
    CODE_PUT(&a->code, 0x48, 0x81, 0xc2); /* add rdx, the size of a row */
    code_put_word(&a->code, home_of(p->columns).offset);
    CODE_PUT(&a->code, 0x48, 0xff, 0xc9); /* dec rcx */
    CODE_PUT(&a->code, 0x0f, 0x85);       /* jnz top */
    code_put_word(&a->code, (uint32_t)(top - a->code.bytes.count - 4));
    CODE_PUT(&a->code, 0x0f, 0xae, 0x54, 0x24, 0xfc); /* ldmxcsr [rsp - 4] */
    test(a, FOUND);
    CODE_PUT(&a->code, 0x0f, 0x95, 0xc0);       /* setnz al */
    CODE_PUT(&a->code, 0xc5, 0xf8, 0x77, 0xc3); /* vzeroupper; ret */
}

static bool install(const vector_code *c, code_memory *out)
{
    if (!code_memory_map(out, c->bytes.count))
        return false;
    memcpy(out->start, c->bytes.items, c->bytes.count);
    if (!code_memory_make_executable(out))
        code_memory_unmap(out);
    return out->start != NULL;
}

vector_loop vector_loop_compile(const program *p, lane_vector *values, vector_set widest)
{
    vector_loop loop = {VECTORS_NONE, p->columns, {0}};
    vector_set host = vectors_of_host();
    assembler a = {.program = p, .code = {.heap = p->heap, .set = host < widest ? host : widest}};
    if (a.code.set == VECTORS_NONE)
        return loop;
    a.registers = is_512(&a) ? MOST_REGISTERS : MOST_REGISTERS / 2;
    assemble(&a, values);
    if (!p->heap->exhausted && install(&a.code, &loop.code))
        loop.set = a.code.set;
    vector_free(p->heap, &a.code.bytes);
    column_free(p->heap, &a.last_use);
    return loop;
}

void vector_loop_free(vector_loop *loop) { code_memory_unmap(&loop->code); }

/* A register of AVX2 holds half of a vector, so that loop goes through the rows twice. */
static bool finds(const vector_loop *loop, lane_vector *values, const uint32_t *settings,
                  const lane_vector *table, size_t rows)
{
    bool (*run)(lane_vector *, const uint32_t *, const uint32_t *, size_t) = NULL;
    memcpy(&run, &loop->code.start, sizeof run);
    return run(values, settings, table->lanes, rows) ||
           (loop->set == VECTORS_AVX2 &&
            run(values, settings, table->lanes + VECTOR_LANES / 2, rows));
}

/* A test after each row would take a third of a short loop's time, and only one table has a find.
 */
size_t vector_loop_run(const vector_loop *loop, lane_vector *values, const uint32_t *settings,
                       const lane_vector *table, size_t rows)
{
    if (!finds(loop, values, settings, table, rows))
        return rows;
    size_t row = 0;
    while (row + 1 < rows && !finds(loop, values, settings, table + row * loop->columns, 1))
        row++;
    return row;
}
