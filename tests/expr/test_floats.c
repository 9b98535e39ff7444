/* Floating-point operations: their values against Z3's theory, and their encodings, simplifications
 * and stored forms against those values. The test `instructions` sets them beside the processor.
 *
 * FLOAT_TEST_ROUNDS in the environment multiplies the random operands. From 20 up, every pair of
 * floats of 8 bits is tried too. */
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <z3.h>

#include "common/unit.h"
#include "expr/float_encode.h"
#include "expr/float_functions.h"
#include "expr/float_operands.h"
#include "expr/float_term.h"
#include "expr/model.h"
#include "expr/stored.h"
#include "support/hash.h"

enum { OPERAND_BYTES = 16, EXHAUSTIVE_ROUNDS = 20 };

static heap allocator;
static term_pool pool;
static model *values;
static uint64_t seed = 1;

static unsigned rounds(void)
{
    const char *text = getenv("FLOAT_TEST_ROUNDS");
    return text ? (unsigned)strtoul(text, NULL, 10) : 1;
}

static int open_pool(void **state)
{
    (void)state;
    return term_pool_init(&pool, &allocator) ? 0 : -1;
}

static int close_pool(void **state)
{
    (void)state;
    model_release(&pool, values);
    values = NULL;
    term_pool_free(&pool);
    return 0;
}

static unsigned width_of_operand(float_operation op, unsigned width, unsigned index)
{
    return index == 1 && op.kind == FLOAT_SCALE ? SCALE_BITS : width;
}

static term operand(unsigned index, unsigned width)
{
    term whole = term_variable(&pool, OPERAND_BYTES * index, false);
    for (unsigned byte = 1; 8 * byte < width; byte++)
        whole =
            term_concat(&pool, term_variable(&pool, OPERAND_BYTES * index + byte, false), whole);
    return term_extract(&pool, whole, 0, width);
}

static void assign(const word_pair operands[3])
{
    for (unsigned i = 0; i < 3 * OPERAND_BYTES; i++)
        model_set(&pool, &values, i,
                  (uint8_t)pair_right(operands[i / OPERAND_BYTES], i % OPERAND_BYTES * 8).low);
}

static void expect_bits(float_operation op, unsigned width, const word_pair in[3], word_pair found,
                        word_pair expected)
{
    if (found.low != expected.low || found.high != expected.high)
        fail_msg("%s %#x on %u bits of %llx:%llx, %llx:%llx, %llx gives %llx:%llx, not %llx:%llx",
                 float_name(op), float_pack(op), width, (unsigned long long)in[0].high,
                 (unsigned long long)in[0].low, (unsigned long long)in[1].high,
                 (unsigned long long)in[1].low, (unsigned long long)in[2].low,
                 (unsigned long long)found.high, (unsigned long long)found.low,
                 (unsigned long long)expected.high, (unsigned long long)expected.low);
}

static word_pair value_of_term(term t)
{
    uint64_t words[TERM_MAX_WORDS];
    term_evaluate_words(&pool, t, values, words);
    return (word_pair){words[0], words[1]};
}

static float_operation in_mode(float_operation op, unsigned mode)
{
    if (float_compares(op))
        op.relations = mode % 8;
    else
        op.rounding = mode % (ROUND_AWAY + 1);
    return op;
}

/* ---- Encodings ---- */

static void check_encoding(float_operation op, unsigned width)
{
    encoded_float in[3];
    for (unsigned i = 0; i < 3; i++)
        in[i] = (encoded_float){.bits = operand(i, width_of_operand(op, width, i))};
    term bits = float_encode(&pool, op, in).bits;
    op.gives_flags = true;
    term flags = float_encode(&pool, op, in).bits;
    unsigned count = 200 * rounds(), all = 0;
    if (width == 8 && op.kind != FLOAT_SCALE)
        all = float_arity(op) == 1 ? 256 : rounds() >= EXHAUSTIVE_ROUNDS ? 65536 : 0;
    for (unsigned i = 0; i < all + count; i++) {
        word_pair operands[3];
        random_operands(&seed, op, width, operands);
        for (unsigned k = 0; k < 2 && i < all; k++)
            operands[k] = pair_from(i >> 8 * k & UINT8_MAX);
        assign(operands);
        float_outcome expected = float_compute(op, width, operands);
        expect_bits(op, width, operands, value_of_term(bits), expected.bits);
        expect_bits(op, width, operands, value_of_term(flags), pair_from(expected.flags));
    }
}

static void check_encodings(float_operation op, unsigned width, void *user)
{
    for (unsigned mode = 0; mode < (float_compares(op) ? 8 : 6); mode++) {
        float_operation chosen = in_mode(op, mode);
        chosen.flushes_operands = mode >= 5 || random_next(&seed) % 8 == 0;
        chosen.flushes_result = mode >= 5 || random_next(&seed) % 8 == 0;
        check_encoding(chosen, width);
    }
    close_pool(user);
    open_pool(user);
}

static void encodings_give_the_computed_bits_and_flags(void **state)
{
    for_each_float_shape(check_encodings, state);
}

static void commuted_operands_share_all_but_the_nan(void **state)
{
    (void)state;
    encoded_float a = {.bits = operand(0, 64)}, b = {.bits = operand(1, 64)};
    for (unsigned kind = FLOAT_ADD; kind <= FLOAT_MULTIPLY; kind += FLOAT_MULTIPLY) {
        float_operation op = {kind, .target = 64};
        encoded_float first = float_encode(&pool, op, (const encoded_float[3]){a, b});
        encoded_float second = float_encode(&pool, op, (const encoded_float[3]){b, a});
        assert_int_equal(first.number, second.number);
        assert_int_equal(first.is_nan, second.is_nan);
        assert_int_not_equal(first.bits, second.bits);
    }
}

/* ---- Z3, which has one NaN, no flags, and no value for an integer that does not fit ---- */

static Z3_sort z3_format(Z3_context z3, unsigned width)
{
    return Z3_mk_fpa_sort(z3, float_format_of(width).exponent_bits,
                          float_format_of(width).precision);
}

static Z3_ast z3_bits(Z3_context z3, uint64_t bits, unsigned width)
{
    return Z3_mk_unsigned_int64(z3, bits, Z3_mk_bv_sort(z3, width));
}

static Z3_ast z3_float(Z3_context z3, uint64_t bits, unsigned width)
{
    return Z3_mk_fpa_to_fp_bv(z3, z3_bits(z3, bits, width), z3_format(z3, width));
}

/* NULL where it has no such operation. */
static Z3_ast z3_operation(Z3_context z3, float_operation op, unsigned width, const word_pair in[3])
{
    static Z3_ast (*const modes[])(Z3_context) = {Z3_mk_fpa_rne, Z3_mk_fpa_rtn, Z3_mk_fpa_rtp,
                                                  Z3_mk_fpa_rtz, Z3_mk_fpa_rna};
    static Z3_ast (*const binary[])(Z3_context, Z3_ast, Z3_ast, Z3_ast) = {
        Z3_mk_fpa_add, Z3_mk_fpa_sub, Z3_mk_fpa_mul, Z3_mk_fpa_div};
    Z3_ast mode = modes[op.rounding](z3);
    if (float_takes_integer(op))
        return (op.kind == FLOAT_FROM_SIGNED ? Z3_mk_fpa_to_fp_signed : Z3_mk_fpa_to_fp_unsigned)(
            z3, mode, z3_bits(z3, in[0].low, width), z3_format(z3, op.target));
    Z3_ast a = z3_float(z3, in[0].low, width);
    if (op.kind <= FLOAT_DIVIDE)
        return binary[op.kind](z3, mode, a, z3_float(z3, in[1].low, width));
    if (op.kind == FLOAT_TO_INTEGRAL)
        return Z3_mk_fpa_round_to_integral(z3, mode, a);
    return op.kind == FLOAT_CONVERT ? Z3_mk_fpa_to_fp_float(z3, mode, a, z3_format(z3, op.target))
                                    : NULL;
}

static void check_with_z3(float_operation shape, unsigned width, void *user)
{
    Z3_context z3 = user;
    for (unsigned i = 0; i < 100 * rounds() && width <= 64 && shape.target <= 64; i++) {
        float_operation op = in_mode(shape, i);
        word_pair in[3];
        random_operands(&seed, op, width, in);
        Z3_ast theirs = z3_operation(z3, op, width, in);
        if (!theirs)
            return;
        word_pair ours = float_apply(op, width, in);
        Z3_ast same = Z3_simplify(z3, Z3_mk_eq(z3, theirs, z3_float(z3, ours.low, op.target)));
        if (Z3_get_bool_value(z3, same) != Z3_L_TRUE)
            fail_msg("%s is not %#llx", Z3_ast_to_string(z3, theirs), (unsigned long long)ours.low);
    }
}

static void values_agree_with_z3(void **state)
{
    (void)state;
    Z3_config config = Z3_mk_config();
    Z3_context z3 = Z3_mk_context(config);
    Z3_del_config(config);
    for_each_float_shape(check_with_z3, z3);
    Z3_del_context(z3);
}

/* ---- libm, for what no instruction does ---- */

static void doubles_agree_with_libm(void **state)
{
    (void)state;
    static const uint8_t kinds[] = {FLOAT_MODULO, FLOAT_REMAINDER, FLOAT_SCALE, FLOAT_TO_INTEGRAL};
    for (unsigned i = 0; i < 40000 * rounds(); i++) {
        float_operation op = {kinds[i % sizeof kinds], .target = 64};
        op.rounding = op.kind == FLOAT_TO_INTEGRAL ? ROUND_AWAY : ROUND_TO_EVEN;
        word_pair in[3], expected = {0};
        random_operands(&seed, op, 64, in);
        double x, y;
        memcpy(&x, &in[0].low, sizeof x);
        memcpy(&y, &in[1].low, sizeof y);
        x = op.kind == FLOAT_MODULO      ? fmod(x, y)
            : op.kind == FLOAT_REMAINDER ? remainder(x, y)
            : op.kind == FLOAT_SCALE     ? scalbn(x, (int32_t)in[1].low)
                                         : round(x);
        memcpy(&expected.low, &x, sizeof x);
        word_pair found = float_apply(op, 64, in);
        if (!isnan(x) || !float_is_nan(64, found.low))
            expect_bits(op, 64, in, found, expected);
    }
}

/* ---- Terms ---- */

static term constant_of(word_pair bits, unsigned width)
{
    return term_const_words(&pool, width, (const uint64_t[]){bits.low, bits.high});
}

/* A term for an operand that invites a simplification. It may change the operand's value. */
static term disguised(float_operation op, unsigned width, unsigned index, word_pair *bits)
{
    uint64_t style = random_next(&seed) % 5;
    unsigned narrow = width == EXTENDED_BITS ? 32 : width / 2;
    term t = style == 0 ? constant_of(*bits, width)
                        : operand(style == 1 ? 0 : index, width_of_operand(op, width, index));
    if (index == 1 && op.kind == FLOAT_SCALE)
        t = operand(index, SCALE_BITS);
    else if (style == 2 && narrow >= 8 && float_takes_integer(op))
        t = (bits->low & 1 ? term_sext : term_zext)(&pool, operand(index, narrow), width);
    else if (style == 2 && narrow >= 8)
        t = term_float(&pool, (float_operation){FLOAT_CONVERT, .target = (uint8_t)width},
                       operand(index, narrow), 0, 0);
    else if (style == 3 && op.kind == FLOAT_TO_SIGNED)
        t = term_float(
            &pool,
            (float_operation){FLOAT_FROM_SIGNED + random_next(&seed) % 2, .target = (uint8_t)width},
            operand(index, 4U << random_next(&seed) % 5), 0, 0);
    *bits = value_of_term(t);
    return t;
}

static term in_own_order(const void *user, const term_node *node, unsigned index)
{
    (void)user;
    return node->operands[index];
}

static term stored_and_read(term t)
{
    term_list list = {0};
    encoder out = {.heap = &allocator};
    term_vector read = {0};
    term_list_add(&list, &pool, t, in_own_order, NULL);
    for (size_t i = 0; i < list.terms.count; i++) {
        const term_node *node = term_at(&pool, list.terms.items[i]);
        uint64_t numbers[3] = {0};
        for (unsigned k = 0; k < node->arity; k++)
            numbers[k] = term_list_number(&list, node->operands[k]);
        put_term(&out, &pool, list.terms.items[i], numbers, node->value);
    }
    decoder in = {out.bytes.items, out.bytes.items + out.bytes.count, false};
    for (size_t i = 0; i < list.terms.count; i++)
        take_term(&in, &pool, &read, take_number(&in), UINT8_MAX);
    term result = in.failed || !read.items ? TERM_NONE : vector_last(&read);
    vector_free(&allocator, &read);
    encoder_free(&out);
    term_list_free(&allocator, &list);
    return result;
}

static void check_terms(float_operation shape, unsigned width, void *user)
{
    (void)user;
    for (unsigned i = 0; i < (float_converts(shape) ? 60 : 160) * rounds(); i++) {
        float_operation op = in_mode(shape, i);
        op.relations |= float_compares(op) && i / 8 % 2 ? IS_UNORDERED : 0;
        op.flushes_operands = random_next(&seed) % 4 == 0;
        op.flushes_result = random_next(&seed) % 4 == 0;
        op.gives_flags = random_next(&seed) % 8 == 0;
        word_pair in[3];
        term terms[3];
        random_operands(&seed, op, width, in);
        assign(in);
        for (unsigned k = 0; k < 3; k++)
            terms[k] = disguised(op, width, k, &in[k]);
        term t = term_float(&pool, op, terms[0], terms[1], terms[2]);
        expect_bits(op, width, in, value_of_term(t), float_apply(op, width, in));
        expect_bits(op, width, in, value_of_term(stored_and_read(t)), float_apply(op, width, in));
    }
}

static void simplified_and_stored_terms_keep_their_values(void **state)
{
    for_each_float_shape(check_terms, state);
}

static void narrowed_doubles_are_operations_on_floats(void **state)
{
    (void)state;
    const float_operation widen = {FLOAT_CONVERT, .target = 64};
    for (unsigned i = 0; i < 5000 * rounds(); i++) {
        float_operation op = {i % 5, i / 5 % 5, .target = 64},
                        narrow = {FLOAT_CONVERT, op.rounding, .target = 32};
        word_pair in[3], doubles[3];
        term terms[3];
        random_operands(&seed, op, 32, in);
        assign(in);
        for (unsigned k = 0; k < 3; k++) {
            terms[k] = term_float(&pool, widen, operand(k, 32), 0, 0);
            doubles[k] = value_of_term(terms[k]);
        }
        term t = term_float(&pool, narrow, term_float(&pool, op, terms[0], terms[1], 0), 0, 0);
        doubles[0] = float_apply(op, 64, doubles);
        assert_int_equal(float_operation_of(term_at(&pool, t)).kind, op.kind);
        expect_bits(op, 32, in, value_of_term(t), float_apply(narrow, 64, doubles));
    }
}

static void expect_text(term t, const char *expected)
{
    char text[128];
    term_format(&pool, t, text, sizeof text);
    assert_string_equal(text, expected);
}

static void compilers_forms_become_one(void **state)
{
    (void)state;
    term x = operand(0, 8), y = operand(1, 8), two = term_const(&pool, 8, 0x40);
    float_operation add = {FLOAT_ADD, .target = 8}, divide = {FLOAT_DIVIDE, ROUND_UP, .target = 8};
    expect_text(term_float(&pool, add, x, x, 0), "(fmul byte0 0x40:8 8)");
    expect_text(term_float(&pool, divide, x, two, 0), "(fmul byte0 0x30:8 8 up)");
    expect_text(term_float_compare(&pool, IS_LESS | IS_UNORDERED, two, x),
                "(not (fcompare byte0 0x40:8 <=))");
    term below = term_float_compare(&pool, IS_LESS | IS_UNORDERED, x, y);
    term equal = term_float_compare(&pool, IS_EQUAL | IS_UNORDERED, x, y);
    assert_int_equal(term_not(&pool, term_either_relation(&pool, below, equal)),
                     term_float_compare(&pool, IS_LESS, y, x));
}

static void distances_count_the_floats_between(void **state)
{
    (void)state;
    for (uint64_t ulps = 0; ulps < 300; ulps = 16 * ulps + 1) {
        term within = term_floats_within(&pool, operand(0, 8), operand(1, 8), ulps);
        for (unsigned i = 0; i < 65536; i += 7) {
            int a = (uint8_t)i, b = (int)(i >> 8);
            assign((const word_pair[3]){{(uint64_t)a, 0}, {(uint64_t)b, 0}});
            bool a_is_nan = float_is_nan(8, a), b_is_nan = float_is_nan(8, b);
            int apart = abs((a > 127 ? 128 - a : a) - (b > 127 ? 128 - b : b));
            assert_int_equal(value_of_term(within).low,
                             a_is_nan || b_is_nan ? a_is_nan && b_is_nan : apart <= (int)ulps);
        }
    }
}

static void a_function_leaves_the_host_as_it_was(void **state)
{
    (void)state;
    float_operation logarithm = {FUNCTION_log, .target = 32};
    feclearexcept(FE_ALL_EXCEPT);
    fesetround(FE_UPWARD);
    errno = EINTR;
    uint64_t of_zero = float_apply_narrow(logarithm, 32, 0, 0, 0);
    logarithm.gives_flags = true;
    uint64_t error = float_apply_narrow(logarithm, 32, 0, 0, 0);
    int host_error = errno, mode = fegetround(), raised = fetestexcept(FE_ALL_EXCEPT);
    fesetround(FE_TONEAREST);
    assert_int_equal(of_zero, 0xff800000);
    assert_int_equal(error, SETS_ERANGE | RAISED_DIVISION_BY_ZERO);
    assert_int_equal(host_error, EINTR);
    assert_int_equal(mode, FE_UPWARD);
    assert_int_equal(raised, 0);
}

#define WITH_POOL(test) cmocka_unit_test_setup_teardown(test, open_pool, close_pool)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_POOL(encodings_give_the_computed_bits_and_flags),
        WITH_POOL(commuted_operands_share_all_but_the_nan),
        cmocka_unit_test(values_agree_with_z3),
        cmocka_unit_test(doubles_agree_with_libm),
        WITH_POOL(simplified_and_stored_terms_keep_their_values),
        WITH_POOL(narrowed_doubles_are_operations_on_floats),
        WITH_POOL(compilers_forms_become_one),
        WITH_POOL(distances_count_the_floats_between),
        cmocka_unit_test(a_function_leaves_the_host_as_it_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
