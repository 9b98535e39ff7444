/* The generated loops must compute each lane as the interpreter of steps does, with every set of
 * vector instructions that the host has. */
#include <stdlib.h>

#include "common/unit.h"
#include "solver/exhaust/float_steps.h"
#include "solver/exhaust/vector_loop.h"
#include "support/hash.h"

/* More values than registers stay live to the end, so some are spilled. */
enum { INPUTS = 4, EXPECTED = INPUTS, COLUMNS, ROWS = 5, VALUES = 48 };

typedef struct {
    uint64_t random;
    program program;
    slot values[VALUES];
    unsigned count;
} builder;

static uint32_t below(builder *b, uint64_t limit)
{
    return (uint32_t)(hash_word(++b->random) % limit);
}

static uint32_t any_word(builder *b)
{
    static const uint32_t special[] = {0,          1,          31,         32,        0x3f800000,
                                       0x7f800000, 0x7ff00000, 0x80000000, UINT32_MAX};
    return below(b, 4) ? below(b, UINT64_C(1) << 32) : special[below(b, COUNT_OF(special))];
}

static slot any_value(builder *b)
{
    return below(b, 8) ? b->values[below(b, b->count)] : emit_constant(&b->program, any_word(b));
}

static slot any_float_step(builder *b)
{
    static const float_kind kinds[] = {FLOAT_ADD,           FLOAT_SUBTRACT,    FLOAT_MULTIPLY,
                                       FLOAT_DIVIDE,        FLOAT_SQUARE_ROOT, FLOAT_TO_INTEGRAL,
                                       FLOAT_CONVERT,       FLOAT_FROM_SIGNED, FLOAT_TO_SIGNED,
                                       FLOAT_FROM_UNSIGNED, FLOAT_COMPARE};
    unsigned width = 32U << below(b, 2);
    float_operation op = {kinds[below(b, COUNT_OF(kinds))], .target = (uint8_t)width};
    if (op.kind == FLOAT_TO_INTEGRAL)
        op.rounding = (uint8_t)below(b, ROUND_AWAY);
    if (op.kind == FLOAT_TO_SIGNED && below(b, 2))
        op.rounding = ROUND_TO_ZERO;
    if (op.kind == FLOAT_CONVERT || (float_converts(op) && below(b, 2)))
        op.target = width == 32 ? 64 : 32;
    if (float_takes_integer(op) && width == 64)
        op.target = 64;
    if (float_compares(op))
        op.relations = (uint8_t)(1 + below(b, IS_ORDERED));
    limbs x = {{0}}, y = {{0}};
    for (unsigned i = 0; i < limb_count(width); i++) {
        x.at[i] = any_value(b);
        y.at[i] = any_value(b);
    }
    bool is_binary = op.kind <= FLOAT_DIVIDE || float_compares(op);
    limbs result = limbs_float(&b->program, op, width, x, is_binary ? y : x);
    return emit_binary(&b->program, STEP_XOR, result.at[0], result.at[1]);
}

static slot any_step(builder *b)
{
    program *p = &b->program;
    if (!below(b, 3))
        return any_float_step(b);
    step_kind kind = STEP_ADD + below(b, STEP_SELECT - STEP_ADD + 1);
    slot x = any_value(b), y = any_value(b);
    if (kind == STEP_SELECT)
        return emit_select(p, emit_with(p, STEP_SHIFT_SIGNED, any_value(b), 31), x, y);
    if (kind == STEP_DIVIDE) {
        x = emit_with(p, STEP_AND, x, INT32_MAX);
        y = emit_with(p, STEP_OR, emit_with(p, STEP_SHIFT_RIGHT, y, 1 + below(b, 31)), 1);
    }
    if (kind >= STEP_SHIFT_LEFT && below(b, 4))
        y = emit_with(p, STEP_AND, y, 63);
    return emit_binary(p, kind, x, y);
}

/* The result says where a hash of all values differs from the column EXPECTED. Returns the place
 * of the hash in the code. */
static slot build(builder *b)
{
    program *p = &b->program;
    slot expected = emit_input(p, STEP_COLUMN, EXPECTED, UINT32_MAX);
    slot hash = b->values[b->count++] = emit_input(p, STEP_SETTING, 0, UINT32_MAX);
    for (uint32_t i = 0; i < INPUTS; i++)
        b->values[b->count++] = emit_input(p, STEP_COLUMN, i, UINT32_MAX);
    for (; b->count < VALUES; b->count++)
        b->values[b->count] = any_step(b);
    for (unsigned i = 1; i < VALUES; i++)
        hash = emit_binary(p, STEP_ADD, emit_with(p, STEP_MULTIPLY, hash, 33), b->values[i]);
    assert_true(
        program_finish(p, emit_not(p, emit_binary(p, STEP_EQUAL, expected, hash)), COLUMNS));
    return p->code.items[p->code.items[p->code.count - 1].a].b;
}

static void check(builder *b, vector_set set)
{
    slot hash = build(b);
    const program *p = &b->program;
    lane_vector table[ROWS][COLUMNS], *values = calloc(p->code.count, sizeof *values);
    uint32_t setting = any_word(b);
    assert_non_null(values);
    for (unsigned row = 0; row < ROWS; row++) {
        for (unsigned i = 0; i < COLUMNS * VECTOR_LANES; i++)
            table[row][i / VECTOR_LANES].lanes[i % VECTOR_LANES] = any_word(b);
        program_interpret(p, values, &setting, table[row], 1);
        table[row][EXPECTED] = values[hash];
    }
    vector_loop loop = vector_loop_compile(p, values, set);
    assert_int_equal(loop.set, set);
    assert_int_equal(vector_loop_run(&loop, values, &setting, table[0], ROWS), ROWS);
    for (unsigned row = ROWS; row-- > 0;) {
        table[row][EXPECTED].lanes[below(b, VECTOR_LANES)] ^= 1U << below(b, 32);
        assert_int_equal(vector_loop_run(&loop, values, &setting, table[0], ROWS), row);
    }
    vector_loop_free(&loop);
    free(values);
}

/* One input must have a given value, and a long hash of it another. */
static void check_filtered(builder *b, vector_set set)
{
    enum { WANTED = 0x12345678, ROUNDS = 10 };
    program *p = &b->program;
    slot x = emit_input(p, STEP_COLUMN, 0, UINT32_MAX), hash = x;
    uint32_t wanted_hash = WANTED;
    for (unsigned i = 0; i < ROUNDS; i++) {
        uint32_t factor = any_word(b) | 3;
        hash = emit_with(p, STEP_MULTIPLY, hash, factor);
        hash = emit_binary(p, STEP_XOR, hash, emit_with(p, STEP_SHIFT_RIGHT, hash, 7));
        wanted_hash *= factor;
        wanted_hash ^= wanted_hash >> 7;
    }
    slot hash_fits = emit_binary(p, STEP_EQUAL, hash, emit_input(p, STEP_COLUMN, 1, UINT32_MAX));
    assert_true(program_finish(
        p, emit_binary(p, STEP_AND, hash_fits, emit_with(p, STEP_EQUAL, x, WANTED)), 2));
    assert_true(p->filter < ROUNDS);

    lane_vector table[ROWS][2] = {{{{0}}}}, *values = calloc(p->code.count, sizeof *values);
    assert_non_null(values);
    vector_loop loop = vector_loop_compile(p, values, set);
    for (unsigned row = ROWS; row-- > 0;) {
        unsigned lane = below(b, VECTOR_LANES);
        table[row][0].lanes[lane] = WANTED;
        table[row][1].lanes[lane] = ~wanted_hash;
        assert_int_equal(vector_loop_run(&loop, values, NULL, table[0], ROWS), row + 1);
        table[row][1].lanes[lane] = wanted_hash;
        assert_int_equal(vector_loop_run(&loop, values, NULL, table[0], ROWS), row);
    }
    vector_loop_free(&loop);
    free(values);
}

static void check_each_set(void (*check_one)(builder *, vector_set))
{
    if (vectors_of_host() == VECTORS_NONE)
        skip_case();
    for (uint64_t round = 0; round < 300; round++) {
        for (vector_set set = VECTORS_AVX2; set <= vectors_of_host(); set++) {
            heap h = {0};
            builder b = {.random = round << 32};
            program_start(&b.program, &h);
            check_one(&b, set);
            program_free(&b.program);
        }
    }
}

static void loops_agree_with_the_interpreter(void **state)
{
    (void)state;
    check_each_set(check);
}

static void a_filter_skips_no_row_with_a_find(void **state)
{
    (void)state;
    check_each_set(check_filtered);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(loops_agree_with_the_interpreter),
                                       cmocka_unit_test(a_filter_skips_no_row_with_a_find)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
