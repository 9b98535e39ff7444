/* floating.h, and floats in check.h, against the host's own arithmetic. */
#include <fenv.h>
#include <math.h>
#include <stdio.h>

#include "api/fixture.h"

static const double samples[] = {0,      -0.0,   0.1,     -2.5,     3,     255.9,    -128.9,
                                 1e-310, 0x1p31, -0x1p63, 0x1.8p63, 1e300, INFINITY, NAN};

static uint64_t bits_of(double x)
{
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

/* Which NaN the host gives depends on the compiler's order of operands. */
static void expect_double(sx_expr found, double expected)
{
    if (isnan(expected))
        assert_true(constant_value(sx_fne(found, found)));
    else
        assert_int_equal(constant_value(found), bits_of(expected));
}

static void operations_agree_with_the_host(void **state)
{
    static const int modes[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
    sx_context *cx = *state;
    for (size_t i = 0; i < COUNT_OF(samples) * COUNT_OF(samples) * COUNT_OF(modes); i++) {
        sx_rounding mode = (sx_rounding)(i % COUNT_OF(modes));
        volatile double x = samples[i / 4 % COUNT_OF(samples)],
                        y = samples[i / 4 / COUNT_OF(samples)];
        volatile int64_t n = (int64_t)(bits_of(y) - 1);
        fesetround(modes[mode]);
        double (*volatile to_whole)(double) = rint;
        volatile double host[] = {x + y,        x - y,       x * y,    x / y,    sqrt(x),
                                  fma(x, y, x), to_whole(x), (float)x, (double)n};
        fesetround(FE_TONEAREST);
        sx_expr a = sx_const_f64(cx, x), b = sx_const_f64(cx, y);
        const sx_expr ours[] = {sx_fadd(a, b, mode),
                                sx_fsub(a, b, mode),
                                sx_fmul(a, b, mode),
                                sx_fdiv(a, b, mode),
                                sx_fsqrt(a, mode),
                                sx_fma(a, b, a, mode),
                                sx_fround(a, mode),
                                sx_fconvert(sx_fconvert(a, 32, mode), 64, mode),
                                sx_ffrom_signed(sx_const(cx, 64, (uint64_t)n), 64, mode)};
        for (size_t k = 0; k < COUNT_OF(ours); k++)
            expect_double(ours[k], host[k]);
        expect_double(sx_fmod(a, b), fmod(x, y));
        expect_double(sx_fround(a, SX_TIES_AWAY), round(x));
        expect_double(sx_fneg(sx_fabs(a)), -fabs(x));
        expect_double(sx_ffrom_unsigned(sx_const(cx, 64, (uint64_t)n), 64, SX_TO_NEAREST),
                      (double)(uint64_t)n);
        const sx_expr tests[] = {sx_feq(a, b), sx_fne(a, b), sx_flt(a, b),
                                 sx_fle(a, b), sx_fgt(a, b), sx_fge(a, b)};
        const bool holds[] = {x == y, x != y, x<y, x <= y, x> y, x >= y};
        for (size_t k = 0; k < COUNT_OF(tests); k++)
            assert_int_equal(constant_value(tests[k]), holds[k]);
    }
}

static void literals_stand_for_their_numbers(void **state)
{
    sx_context *cx = *state;
    sx_expr third = sx_fdiv(sx_lit(-1), sx_const_f32(cx, 3), SX_TO_NEAREST);
    assert_true(constant_value(sx_eq(third, sx_const_f32(cx, -1.0F / 3))));
    assert_int_equal(constant_value(sx_fto_signed(third, 16, SX_DOWNWARD)), UINT16_MAX);
    assert_true(constant_value(sx_flt(sx_fconvert(third, 80, SX_TO_NEAREST), sx_lit(INT64_MAX))));
    assert_true(constant_value(sx_fwithin(third, sx_const_f32(cx, -0.3333333F), 1)));
    assert_false(constant_value(sx_fwithin(third, sx_const_f32(cx, -0.3333333F), 0)));
}

static void wrong_arguments_are_refused(void **state)
{
    sx_context *cx = *state;
    sx_expr x = sx_const_f32(cx, 1), byte = sx_const(cx, 8, 1), extended = sx_const(cx, 80, 0);
    sx_fadd(x, sx_const_f64(cx, 1), SX_TO_NEAREST);
    assert_refused(cx, "sx_fadd", "mismatched widths");
    sx_fneg(byte);
    assert_refused(cx, "sx_fneg", "has 8 bits, and a float has 16, 32, 64 or 80");
    sx_flt(x, sx_lit(16777217));
    assert_refused(cx, "sx_flt", "cannot hold the literal 16777217");
    sx_fsqrt(x, (sx_rounding)5);
    assert_refused(cx, "sx_fsqrt", "no way of rounding");
    sx_fma(extended, extended, extended, SX_UPWARD);
    assert_refused(cx, "sx_fma", "no operand of 80 bits");
    sx_fwithin(extended, extended, 1);
    assert_refused(cx, "sx_fwithin", "no operand of 80 bits");
    sx_ffrom_signed(extended, 32, SX_UPWARD);
    assert_refused(cx, "sx_ffrom_signed", "no operand of 80 bits");
    sx_fconvert(x, 288, SX_UPWARD);
    assert_refused(cx, "sx_fconvert", "the result has 288 bits");
    sx_fto_signed(x, 12, SX_UPWARD);
    assert_refused(cx, "sx_fto_signed", "the result has 12 bits");
    sx_overflows(SX_F32, x, SX_ADD, x);
    assert_refused(cx, "sx_overflows", "needs an integer type");
    assert_int_equal(sx_width(sx_fadd(sx_lit(1), sx_lit(2), SX_UPWARD)), 0);
    assert_int_equal(sx_width(sx_const_f64(NULL, 1)), 0);
}

typedef struct {
    double number;
    sx_type type;
    uint64_t result;
} cast;

static void cast_to_integer(sx_path *path, void *user)
{
    cast *c = user;
    sx_expr x = sx_const_f64(sx_path_context(path), c->number);
    c->result = constant_value(sx_cast(path, x, SX_F64, c->type));
}

static void a_cast_that_does_not_fit_is_a_fault(void **state)
{
    for (size_t i = 0; i < COUNT_OF(samples) * 8; i++) {
        cast c = {samples[i / 8], (sx_type)(SX_U8 + i % 8), 0};
        int bits = 8 << i % 8 / 2, is_signed = (int)(i % 2);
        double whole = trunc(c.number), limit = ldexp(1, bits - is_signed);
        bool fits = whole < limit && whole >= -limit * is_signed;
        assert_int_equal(sx_explore(*state, cast_to_integer, &c), fits ? SX_PROVED : SX_REFUTED);
        if (fits)
            assert_int_equal(c.result, (whole < 0 ? (uint64_t)(int64_t)whole : (uint64_t)whole) &
                                           UINT64_MAX >> (64 - bits));
        else
            assert_non_null(
                strstr(fault_of(*state, "signed-overflow")->message, "f64 is out of range for"));
    }
}

static void absorb_one(sx_path *path, void *unused)
{
    (void)unused;
    sx_expr x = sx_symbol(path, "x", SX_F32_BE);
    sx_expr wide = sx_cast(path, x, SX_F32, SX_F64);
    sx_assume(path, sx_and(sx_fgt(x, sx_lit(0)), sx_fle(wide, sx_lit(1 << 24))));
    sx_check(path, sx_fne(sx_compute(path, SX_F32, x, SX_ADD, sx_lit(1)), x), "assertion", "");
}

static void an_input_is_a_simple_float_in_decimal_and_hex(void **state)
{
    sx_context *cx = *state;
    assert_int_equal(sx_explore(cx, absorb_one, NULL), SX_REFUTED);
    const sx_input *input = fault_of(cx, "assertion")->input;
    assert_int_equal(sx_input_type(input, 0), SX_F32_BE);
    assert_true(sx_input_float(input, "x") == 0x1p24);
    char text[2048] = "";
    FILE *stream = fmemopen(text, sizeof text - 1, "w");
    sx_print_report(sx_get_report(cx), stream);
    fclose(stream);
    assert_true(contains(text, "x = 16777216 (0x4b800000)"));
}

static void survive_a_double(sx_path *path, void *unused)
{
    (void)unused;
    sx_expr n = sx_symbol(path, "n", SX_U32);
    sx_ptr cell = sx_alloc(path, "cell", sx_lit(8));
    sx_store(path, cell, SX_F64, sx_cast(path, n, SX_U32, SX_F64));
    sx_expr back = sx_cast(path, sx_load(path, cell, SX_F64), SX_F64, SX_U32);
    sx_check(path, sx_eq(back, n), "assertion", "");
}

static void every_word_survives_a_double(void **state)
{
    assert_int_equal(sx_explore(*state, survive_a_double, NULL), SX_PROVED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        api_test(operations_agree_with_the_host),
        api_test(literals_stand_for_their_numbers),
        api_test(wrong_arguments_are_refused),
        api_test(a_cast_that_does_not_fit_is_a_fault),
        api_test(an_input_is_a_simple_float_in_decimal_and_hex),
        api_test(every_word_survives_a_double),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
