/* What sx_inverse() passes from one function to the other. */
#include "trial.h"

static void the_result_becomes_the_first_argument(void **state)
{
    (void)state;
    assert_inverse(SX_PROVED, "u16(u8, u8 key)", widen_with_key, narrow_with_key);
    assert_inverse(SX_REFUTED, "u16(u8, u8 key)", widen_with_key, narrow_without_key);
    assert_string_equal(fault_of("mismatch")->message,
                        "widen_with_key returns 16 (0x10), and then narrow_without_key returns 1 "
                        "(0x1) instead of 0 (0x0)");
    assert_inverse(SX_PROVED, "i8(i32=-128..127)", identity, from_i8);
    assert_inverse(SX_REFUTED, "i8(i32=-128..128)", identity, from_i8);
    assert_int_equal(mismatch_value("arg1"), 128);
}

static void inout_buffers_are_restored(void **state)
{
    (void)state;
    assert_inverse(SX_PROVED, "void(inout[2])", add_one, take_one);
    assert_false(is_assumed("what is returned"));
    assert_inverse(SX_PROVED, "u32(inout[2])", add_one, take_one);
    assert_true(is_assumed("what is returned"));
    assert_inverse(SX_REFUTED, "void(inout[1] b)", add_one, leave_alone);
    assert_string_equal(
        fault_of("mismatch")->message,
        "byte 0 of b is not restored: add_one leaves [01], and leave_alone turns that into [01]");
}

static void the_output_becomes_the_input(void **state)
{
    (void)state;
    const char *signature = "void(out[2*n] text, in[n] bytes, u64 n=0..3)";
    assert_inverse(SX_PROVED, signature, to_hex, from_hex);
    assert_inverse(SX_REFUTED, signature, to_hex, from_hex_with_slip);
    assert_contains(fault_of("mismatch")->message,
                    "byte 0 of bytes is not restored: to_hex leaves");
    assert_inverse(SX_PROVED, "void(out[n], in[n], u64 n=0..4)", copy_by_loop, copy_by_libc);
    assert_inverse(SX_PROVED, "void(out[5], str[3])", quote, unquote);
}

static void nothing_else_reaches_the_second_function(void **state)
{
    (void)state;
    assert_inverse(SX_REFUTED, "void(out[1], in[1], u64=1)", copy_by_loop, leave_alone);
    fault_of("mismatch");
    assert_inverse(SX_REFUTED, "void(out[1], in[1])", stash, unstash);
    fault_of("mismatch");
}

static void a_returned_length_is_passed_on(void **state)
{
    (void)state;
    const char *signature = "u64(out[6], in[n], u64 n=0..3)";
    assert_inverse(SX_PROVED, signature, escape, unescape);
    assert_inverse(SX_PROVED, "u64(out[2*n], in[n], u64 n=0..3)", escape, unescape);
    assert_inverse(SX_REFUTED, signature, escape, copy_and_count);
    fault_of("out-of-bounds-write");
    assert_inverse(SX_REFUTED, signature, copy_and_count, overstate);
    assert_contains(fault_of("mismatch")->message, "returns 102 (0x66) instead of 2 (0x2)");
    assert_inverse(SX_REFUTED, signature, overstate, copy_and_count);
    assert_contains(fault_of("mismatch")->message, "no length for the 6-byte buffer arg1");

    assert_inverse(SX_PROVED, "u64(out[m], u64 m=3..4, in[n], u64 n=0..3)", copy_within,
                   copy_within);
    assert_inverse(SX_REFUTED, "u64(out[m], u64 m=2..4, in[n], u64 n=0..3)", copy_within,
                   copy_within);
    assert_int_equal(mismatch_value("m"), 2);
}

int run_inverse_tests(void)
{
    const struct CMUnitTest inverses[] = {
        trial(the_result_becomes_the_first_argument),
        trial(inout_buffers_are_restored),
        trial(the_output_becomes_the_input),
        trial(nothing_else_reaches_the_second_function),
        trial(a_returned_length_is_passed_on),
    };
    return cmocka_run_group_tests(inverses, NULL, NULL);
}
