/* The operators of expr.h against C's own, and the rules for widths and literals. */
#include "api/fixture.h"
#include "support/hash.h"

__extension__ typedef unsigned __int128 wide;
__extension__ typedef __int128 signed_wide;

static wide all_ones(unsigned width) { return width < 128 ? ((wide)1 << width) - 1 : ~(wide)0; }

static signed_wide with_sign(wide x, unsigned width)
{
    return (signed_wide)(x >> (width - 1) ? x | ~all_ones(width) : x);
}

static wide rotated(wide x, unsigned count, unsigned width)
{
    return count % width ? x << count % width | x >> (width - count % width) : x;
}

/* Each with its meaning for a and b, or sa and sb with their signs, at the width w. */
#define OPERATORS(X)                                                                               \
    X(sx_add, a + b)                                                                               \
    X(sx_sub, a - b)                                                                               \
    X(sx_mul, (a * b))                                                                             \
    X(sx_udiv, b ? a / b : ~(wide)0)                                                               \
    X(sx_urem, b ? a % b : a)                                                                      \
    X(sx_sdiv, sb == -1 ? -a : b ? (wide)(sa / sb) : sa < 0 ? 1 : ~(wide)0)                        \
    X(sx_srem, sb == -1 ? 0 : b ? (wide)(sa % sb) : a)                                             \
    X(sx_and, (a & b))                                                                             \
    X(sx_or, a | b)                                                                                \
    X(sx_xor, a ^ b)                                                                               \
    X(sx_shl, b < w ? a << b : 0)                                                                  \
    X(sx_lshr, b < w ? a >> b : 0)                                                                 \
    X(sx_ashr, sa >> (b < w ? b : w - 1))                                                          \
    X(sx_rotl, rotated(a, b % w, w))                                                               \
    X(sx_rotr, rotated(a, w - b % w, w))                                                           \
    X(sx_eq, a == b)                                                                               \
    X(sx_ne, a != b)                                                                               \
    X(sx_ult, a < b)                                                                               \
    X(sx_ule, a <= b)                                                                              \
    X(sx_ugt, a > b)                                                                               \
    X(sx_uge, a >= b)                                                                              \
    X(sx_slt, sa < sb)                                                                             \
    X(sx_sle, sa <= sb)                                                                            \
    X(sx_sgt, sa > sb)                                                                             \
    X(sx_sge, sa >= sb)

static sx_expr constant(sx_context *cx, unsigned width, wide value)
{
    return sx_const_words(cx, width, (uint64_t[]){(uint64_t)value, (uint64_t)(value >> 64)});
}

static void check_value(sx_path *path, const char *name, sx_expr x, wide expected)
{
    for (unsigned bit = 0, width = sx_width(x); bit < width && bit < 128; bit += 64) {
        unsigned count = width - bit < 64 ? width - bit : 64;
        if (sx_example(path, sx_extract(x, bit, count)) != (expected >> bit & all_ones(count)))
            fail_msg("%s is wrong at %u bits", name, width);
    }
    assert_int_not_equal(sx_width(x), 0);
}

static void check_operators(sx_path *path, sx_expr x, sx_expr y, wide a, wide b)
{
    unsigned w = sx_width(x);
    if (w == 0 || w > 128) {
        fail_msg("an operand has %u bits", w);
        return;
    }
    signed_wide sa = with_sign(a, w), sb = with_sign(b, w);
#define CHECK(function, meaning) check_value(path, #function, function(x, y), (wide)(meaning));
    OPERATORS(CHECK)
    check_value(path, "sx_neg", sx_neg(x), -a);
    check_value(path, "sx_not", sx_not(x), ~a);
    check_value(path, "sx_zext", sx_zext(x, 128), a);
    check_value(path, "sx_sext", sx_sext(x, 128), (wide)sa);
    check_value(path, "sx_trunc", sx_trunc(x, (w + 1) / 2), a);
    check_value(path, "sx_extract", sx_extract(x, w / 2, w - w / 2), a >> w / 2);
    check_value(path, "sx_ite", sx_ite(sx_trunc(y, 1), x, y), b & 1 ? a : b);
    if (w <= 64)
        check_value(path, "sx_concat", sx_concat(x, y), a << w | b);
    if (w <= 64 && w % 8 == 0)
        check_value(path, "sx_bswap", sx_bswap(x), __builtin_bswap64((uint64_t)a) >> (64 - w));
}

static sx_expr wide_symbol(sx_path *path, unsigned width)
{
    sx_expr low = sx_symbol(path, "low", SX_U64);
    return sx_trunc(sx_concat(sx_symbol(path, "high", SX_U64), low), width);
}

static void check_pair(sx_context *cx, unsigned width, wide a, wide b)
{
    sx_path *path = sx_path_new(cx);
    sx_input *seed = sx_input_from_bytes(cx, (wide[]){a, b}, 2 * sizeof a);
    assert_int_equal(sx_path_follow(path, seed), SX_OK);
    sx_input_free(seed);
    sx_expr x = wide_symbol(path, width), y = wide_symbol(path, width);
    check_operators(path, x, y, a, b);
    check_operators(path, x, constant(cx, width, b), a, b);
    check_operators(path, constant(cx, width, a), y, a, b);
    check_operators(path, constant(cx, width, a), constant(cx, width, b), a, b);
    sx_path_finish(path);
}

static void operators_agree_with_c(void **state)
{
    static const unsigned widths[] = {1, 2, 7, 8, 16, 24, 32, 33, 63, 64, 65, 100, 128};
    uint64_t random = 1;
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        unsigned width = widths[i];
        wide ones = all_ones(width), any = random_next(&random);
        any = any << 64 | random_next(&random);
        const wide values[] = {0, 1, 3, width - 1, width, ones / 2, ones / 2 + 1, ones, any};
        for (size_t a = 0; a < COUNT_OF(values); a++)
            for (size_t b = 0; b < COUNT_OF(values); b++)
                check_pair(*state, width, values[a] & ones, values[b] & ones);
        assert_int_equal(sx_error(*state), SX_OK);
        sx_reset(*state);
    }
}

static void constants_may_be_512_bits_wide(void **state)
{
    sx_context *cx = *state;
    const uint64_t words[] = {1, 2, 3, 4, 5, 6, 7, UINT64_MAX};
    uint64_t out[8], value = 9;
    sx_expr big = sx_const_words(cx, SX_MAX_BITS, words);
    assert_true(sx_as_const_words(big, out) && sx_as_const_words(big, NULL));
    assert_memory_equal(out, words, sizeof words);
    assert_true(!sx_as_const(big, &value) && value == 9);
    assert_int_equal(constant_value(sx_lshr(big, sx_lit(448))), UINT64_MAX);
    assert_int_equal(constant_value(sx_extract(sx_bswap(big), 448, 64)), UINT64_C(1) << 56);
    assert_int_equal(constant_value(sx_extract(sx_mul(big, sx_lit(3)), 128, 64)), 9);
    assert_int_equal(constant_value(sx_add(sx_const(cx, 512, 5), sx_lit(-2))), 3);
    assert_int_equal(constant_value(sx_extract(sx_const_words(cx, 66, words + 6), 60, 6)), 0x30);
    assert_int_equal(constant_value(sx_const(cx, 4, 0xfe)), 0xe);

    sx_path *path = sx_path_new(cx);
    sx_expr x = sx_sext(sx_symbol(path, "x", SX_I16), SX_MAX_BITS);
    assert_false(sx_as_const(x, NULL) || sx_as_const_words(x, out) ||
                 sx_as_const_words(sx_lit(1), out));
    sx_assert(path, sx_ne(sx_add(x, big), sx_sub(big, sx_lit(300))), NULL);
    assert_int_equal(witness_value(cx, "assertion", "x"), (uint16_t)-300);
}

static void a_literal_must_fit_what_it_meets(void **state)
{
    sx_context *cx = *state;
    sx_expr byte = sx_const(cx, 8, 200);
    assert_int_equal(constant_value(sx_add(byte, sx_lit(255))), 199);
    assert_int_equal(constant_value(sx_add(sx_lit(-128), byte)), 72);
    assert_int_equal(constant_value(sx_slt(byte, sx_lit(-55))), 1);
    assert_int_equal(constant_value(sx_ite(sx_lit(0), byte, sx_lit(7))), 7);
    assert_int_equal(constant_value(sx_lit(-1)), UINT64_MAX);
    assert_int_equal(sx_width(sx_lit(1)), 0);
    assert_int_equal(sx_error(cx), SX_OK);

    sx_add(byte, sx_lit(256));
    assert_refused(cx, "sx_add", "256 does not fit 8 bits");
    sx_eq(byte, sx_lit(-129));
    assert_refused(cx, "sx_eq", "-129 does not fit");
    sx_sle(byte, sx_lit(128));
    assert_refused(cx, "sx_sle", "as a signed number");
    sx_ult(byte, sx_lit(-1));
    assert_refused(cx, "sx_ult", "as an unsigned number");
    sx_ite(sx_lit(2), byte, byte);
    assert_refused(cx, "sx_ite", "2 does not fit");
    sx_concat(byte, sx_lit(0));
    assert_refused(cx, "sx_concat", "width");
}

static void poison_carries_its_reason(void **state)
{
    sx_context *cx = *state;
    sx_expr byte = sx_const(cx, 8, 1), far = sx_not(sx_mul(sx_lit(2), sx_neg(sx_lit(1))));
    assert_int_equal(sx_error(cx), SX_OK);
    sx_expr poison = sx_xor(far, byte);
    assert_refused(cx, "sx_neg", "nothing gives the literal a width");
    sx_or(byte, sx_const(NULL, 8, 0));
    assert_refused(cx, "sx_const", "the context is null");
    sx_or(byte, sx_symbol(NULL, "x", SX_U8));
    assert_refused(cx, "sx_symbol", "the path is null");
    assert_int_equal(sx_width(sx_sub(poison, poison)), 0);
    assert_refused(cx, "sx_sub", "poison");
}

static void wrong_widths_are_errors(void **state)
{
    sx_context *cx = *state;
    sx_expr byte = sx_const(cx, 8, 1), odd = sx_const(cx, 9, 1);
#define MISMATCH(function, meaning)                                                                \
    assert_int_equal(sx_width(function(byte, odd)), 0);                                            \
    assert_refused(cx, #function, "mismatched widths");
    OPERATORS(MISMATCH)
#define REFUSED(function, cause, ...)                                                              \
    assert_int_equal(sx_width(function(__VA_ARGS__)), 0);                                          \
    assert_refused(cx, #function, cause)
    REFUSED(sx_const, "0 bits", cx, 0, 0);
    REFUSED(sx_const, "513 bits", cx, 513, 0);
    REFUSED(sx_const, "no sx_type", cx, SX_U8, 0);
    REFUSED(sx_const_words, "null", cx, 8, NULL);
    REFUSED(sx_const_words, "513 bits", cx, 513, &(uint64_t){0});
    REFUSED(sx_zext, "7 bits", byte, 7);
    REFUSED(sx_sext, "no sx_type", byte, SX_I32);
    REFUSED(sx_trunc, "9 bits", byte, 9);
    REFUSED(sx_extract, "no bit 8", byte, 8, 1);
    REFUSED(sx_extract, "4294967295 bits", byte, 2, UINT32_MAX);
    REFUSED(sx_bswap, "whole bytes", odd);
    REFUSED(sx_concat, "520 bits", byte, sx_const(cx, 512, 0));
    REFUSED(sx_ite, "the condition", byte, byte, byte);
    REFUSED(sx_ite, "mismatched widths", sx_lit(1), byte, odd);
}

static void values_are_written_as_by_snprintf(void **state)
{
    char text[4096], start[4];
    sx_path *path = sx_path_new(*state);
    sx_expr x = sx_symbol(path, "x", SX_U8), huge = x;
    assert_int_equal(sx_expr_format(sx_lit(-12), text, sizeof text), 3);
    assert_string_equal(text, "-12");
    size_t length = sx_expr_format(sx_udiv(sx_lit(77), x), text, sizeof text);
    assert_int_equal(length, strlen(text));
    assert_int_equal(sx_expr_format(sx_udiv(sx_lit(77), x), start, sizeof start), length);
    assert_true(strlen(start) == 3 && strncmp(start, text, 3) == 0);
    assert_int_equal(sx_expr_format(sx_udiv(sx_lit(77), x), NULL, 100), length);
    for (int i = 0; i < 1000; i++)
        huge = sx_udiv(sx_not(huge), huge);
    assert_in_range(sx_expr_format(huge, text, sizeof text), 100, 1 << 20);
    sx_expr_format((sx_expr){0}, text, sizeof text);
    assert_string_equal(text, "poison");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        api_test(operators_agree_with_c),           api_test(constants_may_be_512_bits_wide),
        api_test(a_literal_must_fit_what_it_meets), api_test(poison_carries_its_reason),
        api_test(wrong_widths_are_errors),          api_test(values_are_written_as_by_snprintf),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
