/* Wrong signatures and arguments, and a lack of memory. */
#include <stdlib.h>

#include "common/failing_malloc.h"
#include "trial.h"

typedef struct {
    const char *marked; /* "|" stands before the place */
    const char *cause;
} wrong_signature;

static void expect_error(sx_relation relation, wrong_signature wrong)
{
    char signature[256], expected[512];
    int before = (int)strcspn(wrong.marked, "|");
    snprintf(signature, sizeof signature, "%.*s%s", before, wrong.marked,
             wrong.marked + before + 1);
    sx_comparison c = {sizeof c, relation, signature, F(zero), F(zero), NULL};
    assert_int_equal(sx_compare(cx, &c), SX_INVALID);
    assert_int_equal(sx_error(cx), SX_ERROR_ARGUMENT);
    snprintf(expected, sizeof expected, "column %d of the signature: ", before + 1);
    assert_contains(sx_error_message(cx), expected);
    assert_contains(sx_error_message(cx), wrong.cause);
    snprintf(expected, sizeof expected, "\n  %s\n  %*s^", signature, before, "");
    assert_contains(sx_error_message(cx), expected);
    sx_clear_error(cx);
}

static void each_error_points_at_its_column(void **state)
{
    (void)state;
    static const wrong_signature cases[] = {
        {"|", "expected the type of a result"},
        {"|int(u8)", "\"int\" is no type for a result"},
        {"|out[4](u8)", "\"out\" is no type for a result"},
        {"u8|", "expected \"(\""},
        {"u32(|u33)", "\"u33\" is no type for an argument"},
        {"u8(|ptr)", "\"ptr\" is no type for an argument"},
        {"u8(|void, u8)", "\"void\" is no type for an argument"},
        {"u8(u8, |)", "expected the type of an argument"},
        {"u8(u8|", "expected \",\" or \")\""},
        {"u8(u8 a |b)", "expected \",\" or \")\""},
        {"u8(in[1]|=3)", "expected \",\" or \")\""},
        {"u8(u8) |x", "expected the end"},
        {"u8(u8 |1a)", "no digit first"},
        {"u8(u8 |a234567890123456789012345678901234567890123456789012345678901234)", "at most 63"},
        {"u8(u8 a, u8 |a)", "two arguments are named \"a\""},
        {"u8(u8 arg2, |u8)", "two arguments are named \"arg2\""},
        {"f32:|close(f32)", "expected bits, values, or a distance"},
        {"f32(f32:|values)", "only floats that are compared"},
        {"void(out[8]:|u32)", "expected how floats agree"},
        {"f32(f32=0..|nan)", "expected a number, such as -1.5"},
        {"f32(f32=|2..1.5)", "this range is empty"},
        {"u8(in[|x], f32 x=1)", "no integer argument is named"},
        {"u8(f32, f32, f32, f32, f64, f64, f64, f64, |f32)", "more than 8 floats"},
        {"u8(u8=|)", "expected a number"},
        {"u8(u8=1..|)", "expected a number"},
        {"u8(u8=|1f)", "\"1f\" is no number"},
        {"u8(u8=|0x)", "\"0x\" is no number"},
        {"u8(u8=0..|256)", "does not fit u8"},
        {"u8(u8=-|1..2)", "does not fit u8"},
        {"u8(i8=-|129)", "does not fit i8"},
        {"u8(i8=|128)", "does not fit i8"},
        {"u8(bool=|2)", "does not fit bool"},
        {"u8(u64=|18446744073709551616)", "does not fit u64"},
        {"u8(u8=|5..4)", "empty"},
        {"u8(i8=|1..-1)", "empty"},
        {"u8(in|)", "expected \"[\""},
        {"u8(in[|])", "expected a size"},
        {"u8(in[4|)", "expected \"]\""},
        {"u8(in[n|*2], u8 n=0..4)", "as in 2*n"},
        {"u8(in[|4097])", "at most 4096 bytes"},
        {"u8(|str[4096])", "more than 4096 bytes"},
        {"u8(|in[2*n+1], u64 n=0..2048)", "more than 4096 bytes"},
        {"u8(str[|n], u8 n)", "greatest length"},
        {"u8(in[|n])", "no integer argument is named \"n\""},
        {"u8(in[|b], in[1] b)", "no integer argument is named \"b\""},
        {"u8(in[n], |u64 n)", "as in \"u64 n=0..16\""},
        {"u8(in[n], |i32 n=-1..4)", "a length needs a range"},
        {"u8(in[n], |i32 n=-4..-1)", "a length needs a range"},
        {"u8(u8,u8,u8,u8,u8,u8,u8,u8,u8,u8,u8,u8,u8,u8,u8,u8,|u8)", "more than 16 arguments"},
        {"|void(u8, in[4])", "nothing is compared"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_error(SX_EQUIVALENT, cases[i]);
}

static void an_inverse_needs_something_to_undo(void **state)
{
    (void)state;
    static const wrong_signature cases[] = {
        {"|void(u8)", "an inverse needs"},
        {"|u8()", "an inverse needs"},
        {"|ptr(u64)", "an inverse needs"},
        {"|u8(in[4])", "an inverse needs"},
        {"void(|out[4], u32)", "needs an in buffer"},
        {"void(out[4], in[4], |out[4])", "may write no other"},
        {"void(|inout[1], out[4], in[4])", "may write no other"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_error(SX_INVERSE, cases[i]);
}

static void a_strange_signature_is_shown_safely(void **state)
{
    (void)state;
    assert_equivalent(SX_INVALID, "u8(\tu8,\n\033[2J\xff)", zero, zero);
    assert_contains(sx_error_message(cx), "\n  u8( u8, ?[2J?)\n          ^");
    sx_clear_error(cx);

    char vast[5000];
    snprintf(vast, sizeof vast, "u8(%4000s%-900s", "u9", ")");
    assert_equivalent(SX_INVALID, vast, zero, zero);
    assert_contains(sx_error_message(cx), "column 4002 ");
    const char *mark = strrchr(sx_error_message(cx), '\n'),
               *shown = strchr(sx_error_message(cx), '\n');
    assert_memory_equal(shown + strlen(mark) - 1, "u9", 2);
}

static void every_prefix_of_a_signature_is_refused(void **state)
{
    (void)state;
    const char *whole = "ptr(inout[2*n+1] a, str[8], i64 n=0x0..16, i8=-3..-1)";
    for (size_t length = 0; length < strlen(whole); length++) {
        char *prefix = strndup(whole, length);
        assert_equivalent(SX_INVALID, prefix, zero, zero);
        sx_clear_error(cx);
        free(prefix);
    }
    assert_equivalent(SX_PROVED, whole, zero, zero);
}

static void expect_refusal(const sx_comparison *c, const char *cause)
{
    assert_int_equal(sx_compare(cx, c), SX_INVALID);
    assert_contains(sx_error_message(cx), cause);
    sx_clear_error(cx);
}

static void wrong_arguments_are_errors(void **state)
{
    (void)state;
    const size_t size = sizeof(sx_comparison);
    assert_int_equal(sx_equivalent(NULL, "u8()", F(zero), F(zero)), SX_INVALID);
    expect_refusal(NULL, "the comparison is null");
    expect_refusal(&(sx_comparison){0, SX_INVERSE, "u8(u8)", F(zero), F(zero), NULL}, "size");
    expect_refusal(&(sx_comparison){size, 7, "u8()", F(zero), F(zero), NULL}, "relation");
    expect_refusal(&(sx_comparison){.size = size, .first = F(zero)}, "signature is null");
    expect_refusal(&(sx_comparison){.size = size, .signature = "u8()"}, "function is null");

    struct {
        sx_comparison known;
        uint64_t later;
    } newer = {{sizeof newer, SX_EQUIVALENT, "u8()", F(zero), F(zero), NULL}, 0};
    assert_int_equal(sx_compare(cx, &newer.known), SX_PROVED);
    assert_int_equal(sx_replay_comparison(cx, &newer.known, NULL), SX_INVALID);
    sx_clear_error(cx);
    newer.later = 1;
    expect_refusal(&newer.known, "does not know");
}

static void a_lack_of_memory_is_an_error(void **state)
{
    (void)state;
    const char *signature = "u64(out[4], in[n], u64 n=0..1, str[1])";
    sx_set_option(cx, "confirm", "off");
    assert_inverse(SX_REFUTED, signature, escape, copy_by_loop);
    bool failed = true;
    for (long allowed = 0; failed; allowed += 1 + allowed / 64) {
        fail_allocation_after(allowed, allowed % 2);
        sx_verdict verdict = sx_inverse(cx, signature, F(escape), F(copy_by_loop));
        failed = stop_failing_allocations();
        assert_true(verdict == SX_REFUTED || (failed && verdict == SX_INVALID));
        sx_reset(cx);
        sx_clear_error(cx);
    }
}

int run_error_tests(void)
{
    const struct CMUnitTest errors[] = {
        trial(each_error_points_at_its_column),     trial(an_inverse_needs_something_to_undo),
        trial(a_strange_signature_is_shown_safely), trial(every_prefix_of_a_signature_is_refused),
        trial(wrong_arguments_are_errors),          trial(a_lack_of_memory_is_an_error),
    };
    return cmocka_run_group_tests(errors, NULL, NULL);
}
