/* Each form of a signature: which inputs it stands for, and what is compared. */
#include "trial.h"

static void narrow_arguments_are_extended_to_32_bits(void **state)
{
    (void)state;
    assert_equivalent(SX_PROVED, "i32(i8)", identity, from_i8);
    assert_equivalent(SX_PROVED, "i32(u8)", identity, from_u8);
    assert_equivalent(SX_PROVED, "i32(bool)", identity, from_u8);
    assert_equivalent(SX_PROVED, "i32(i16)", identity, from_i16);
    assert_equivalent(SX_PROVED, "i32(u16)", identity, from_u16);
    assert_equivalent(SX_PROVED, "u32(u32)", identity, low_half);
    assert_equivalent(SX_REFUTED, "u64(u32)", identity, low_half);
    fault_of("uninitialized");
}

static void only_the_width_of_the_result_counts(void **state)
{
    (void)state;
    static const char *const narrow[] = {"bool(u64)", "u8(u64)",  "i8(u64)", "u16(u64)",
                                         "i16(u64)",  "u32(u64)", "i32(u64)"};
    for (size_t i = 0; i < sizeof narrow / sizeof *narrow; i++) {
        assert_equivalent(SX_PROVED, narrow[i], identity, low_half);
        assert_equivalent(SX_REFUTED, narrow[i], identity, zero);
        assert_int_equal(mismatch_value("arg1"), 1);
    }
    assert_equivalent(SX_REFUTED, "i64(u64)", identity, low_half);
    assert_int_equal(mismatch_value("arg1"), UINT64_C(1) << 32);
    assert_equivalent(SX_PROVED, "u8(u64=256)", identity, zero);
    assert_equivalent(SX_REFUTED, "u16(u64=256)", identity, zero);
}

static void a_mismatch_gives_both_results(void **state)
{
    (void)state;
    assert_equivalent(SX_REFUTED, "i64(i64 x)", identity, magnitude);
    assert_int_equal(mismatch_value("x"), -1);
    assert_string_equal(fault_of("mismatch")->message,
                        "identity returns -1 (0xffffffffffffffff), but magnitude returns 1 (0x1)");
    assert_string_equal(fault_of("mismatch")->function, "magnitude");
    assert_true(fault_of("mismatch")->confirmed);
}

static void ranges_hold_their_ends_and_nothing_beyond(void **state)
{
    (void)state;
    static const struct {
        const char *signature;
        int64_t least, most;
    } cases[] = {{"u8(u64 x=3..300)", 3, 300},
                 {"u8(i64=-5..7)", -5, 7},
                 {"u8( i64 x = -0x10 .. -2 )", -16, -2},
                 {"u8(u64=0xFF)", 255, 255},
                 {"u8(i64=-9223372036854775808..-9)", INT64_MIN, -9},
                 {"u8(u64=5..18446744073709551615)", 5, -1}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        uint64_t least = (uint64_t)cases[i].least, most = (uint64_t)cases[i].most;
        const uint64_t needles[] = {least, most, least - 1, most + 1};
        for (size_t k = 0; k < 4; k++) {
            needle = needles[k];
            assert_equivalent(k < 2 ? SX_REFUTED : SX_PROVED, cases[i].signature, is_needle, zero);
        }
    }
    assert_equivalent(SX_REFUTED, "i32(i8=-1..0)", identity, zero);
    assert_contains(fault_of("mismatch")->message, "identity returns -1 (0xffffffff)");
    assert_equivalent(SX_PROVED, "u8(bool)", identity, is_nonzero);
    assert_equivalent(SX_REFUTED, "u8(u8=0..2)", identity, is_nonzero);
    assert_equivalent(SX_PROVED, "u64(void)", zero, zero);
    assert_equivalent(SX_PROVED, "u64()", zero, zero);
}

static void further_arguments_go_on_the_stack(void **state)
{
    (void)state;
    const char *signature = "i32(bool, bool, bool, bool, bool, bool, i8 g, i16 h, in[1])";
    assert_equivalent(SX_PROVED, signature, sum_forwards, sum_backwards);
    assert_equivalent(SX_REFUTED, signature, sum_forwards, sum_with_slip);
    assert_int_equal((int8_t)mismatch_value("g"), -3);
    assert_int_equal(mismatch_value("h"), 9);
    assert_equivalent(SX_PROVED, "u8(u8,u8,u8,u8,u8,u8,u8,u8,u8,u8,u8,u8,u8,u8,u8,u8)", identity,
                      from_u8);
}

static void a_length_gives_its_buffers_their_size(void **state)
{
    (void)state;
    const char *signature = "void(out[n] to, in[n] from, u64 n=0..8)";
    assert_equivalent(SX_PROVED, signature, copy_by_loop, copy_by_libc);
    assert_true(is_assumed("do not overlap"));
    assert_equivalent(SX_REFUTED, signature, copy_by_loop, copy_one_less);
    assert_int_equal(mismatch_value("n"), 5);
    size_t size;
    sx_input_find(fault_of("mismatch")->input, "from", &size);
    assert_int_equal(size, 5);
    assert_contains(fault_of("mismatch")->message, "byte 4 of to differs");

    assert_equivalent(SX_REFUTED, signature, copy_by_loop, copy_one_more);
    assert_contains(fault_of("out-of-bounds-read")->note, "crashed with SIGSEGV");
    assert_equivalent(SX_REFUTED, "void(out[arg3+1], in[2*arg3], u64=0..8)", copy_by_loop,
                      copy_one_more);
    assert_contains(fault_of("mismatch")->message, "byte 5 of arg1 differs");
    assert_equivalent(SX_PROVED, "void(out[4096], in[4096], u64=4096)", copy_by_loop, copy_by_libc);
}

static void written_buffers_start_alike_and_arbitrary(void **state)
{
    (void)state;
    assert_equivalent(SX_PROVED, "void(out[1])", add_one, add_one);
    assert_equivalent(SX_PROVED, "void(inout[1])", add_one, add_one);
    assert_equivalent(SX_REFUTED, "void(out[1])", clear_byte, leave_alone);
    assert_string_equal(
        fault_of("mismatch")->message,
        "byte 0 of arg1 differs: clear_byte leaves [00], but leave_alone leaves [01]");
    assert_equivalent(SX_REFUTED, "void(inout[22])", leave_alone, change_byte_20);
    assert_contains(fault_of("mismatch")->message, "leaves [... 00 00 00 00 ab 00]");
}

static void buffers_may_only_be_used_as_declared(void **state)
{
    (void)state;
    assert_equivalent(SX_REFUTED, "u8(in[1])", zero, clear_byte);
    fault_of("read-only-write");
    assert_equivalent(SX_REFUTED, "u8(str[1])", clear_byte, zero);
    fault_of("read-only-write");
    assert_equivalent(SX_REFUTED, "void(inout[1])", release, leave_alone);
    fault_of("invalid-free");
}

static void a_string_ends_at_its_terminator(void **state)
{
    (void)state;
    assert_equivalent(SX_PROVED, "u64(str[8])", strlen, length_by_loop);
    assert_equivalent(SX_PROVED, "u64(str[3])", length_up_to_3, length_by_loop);
    assert_equivalent(SX_REFUTED, "u64(str[4] s)", length_up_to_3, length_by_loop);
    assert_int_equal(strlen((const char *)sx_input_find(fault_of("mismatch")->input, "s", NULL)),
                     4);
    assert_equivalent(SX_REFUTED, "u64(str[4])", second_character, second_character);
    assert_int_equal(sx_input_bytes(fault_of("out-of-bounds-read")->input, NULL)[0], 0);
}

static void pointer_results_compare_by_place(void **state)
{
    (void)state;
    assert_equivalent(SX_PROVED, "ptr(str[4], i32)", strchr, find_by_loop);
    assert_equivalent(SX_REFUTED, "ptr(str[2] s, i32=1..9)", find_by_loop, find_last);
    assert_string_equal(fault_of("mismatch")->message,
                        "find_by_loop returns s+0, but find_last returns s+1");
    assert_equivalent(SX_PROVED, "ptr(inout[n], str[8], u64 n=0..16)", insert_text, insert_by_libc);
    assert_equivalent(SX_PROVED, "ptr()", first_greeting, first_greeting);
    assert_equivalent(SX_REFUTED, "ptr()", first_greeting, second_greeting);
    assert_contains(fault_of("mismatch")->message, "returns the address 0x");
    assert_equivalent(SX_REFUTED, "ptr()", new_block, zero);
    assert_string_equal(fault_of("mismatch")->message,
                        "new_block returns a pointer into a new heap block, but zero returns null");
    assert_equivalent(SX_UNKNOWN, "ptr()", new_block, new_block);
    assert_contains(sx_get_report(cx)->reason, "new heap blocks");
    assert_equivalent(SX_UNKNOWN, "ptr()", dangling, dangling);
    assert_contains(sx_get_report(cx)->reason, "into the stack");
}

static void floats_agree_by_bits_values_or_distance(void **state)
{
    (void)state;
    assert_equivalent(SX_REFUTED, "f32(f32 x=-1..1)", plus_zero, same_float);
    assert_string_equal(fault_of("mismatch")->message,
                        "plus_zero returns 0 (0x0), but same_float returns -0 (0x80000000); the "
                        "signature can allow that with \":values\"");
    assert_equivalent(SX_PROVED, "f32:bits(f32=1e-45..inf)", plus_zero, same_float);
    assert_equivalent(SX_PROVED, "f32:values(f32)", plus_zero, same_float);
    assert_equivalent(SX_REFUTED, "f32:values(f32 x=1..16)", by_tenth, by_ten);
    assert_true(fault_of("mismatch")->confirmed);
    assert_equivalent(SX_PROVED, "f32:1ulp(f32 x=1..16)", by_tenth, by_ten);
    assert_equivalent(SX_REFUTED, "f32:100ulps(f32 x=-0.5)", by_tenth, same_float);
    assert_int_equal(mismatch_value("x"), 0xbf000000);
}

static void a_buffer_may_hold_floats(void **state)
{
    (void)state;
    assert_equivalent(SX_REFUTED, "void(inout[8])", add_zeros, zero);
    assert_equivalent(SX_PROVED, "void(inout[n]:f32:values, u64 n=8..13)", add_zeros, zero);
    assert_equivalent(SX_REFUTED, "void(inout[9]:f32:7ulps pair)", add_zeros, negate_second);
    assert_contains(fault_of("mismatch")->message, "byte 4 of pair differs");
}

static void floats_have_registers_of_their_own(void **state)
{
    (void)state;
    assert_equivalent(SX_PROVED, "f64(u8=2, f64=0.5, u8, f32=3)", weighted, weighted_backwards);
    assert_inverse(SX_PROVED, "f64(u32)", from_count, to_count);
    assert_inverse(SX_PROVED, "f64(f32:values)", widened, narrowed);
    assert_inverse(SX_REFUTED, "f32(f64:values)", narrowed, widened);
    assert_true(fault_of("mismatch")->confirmed);
}

int run_signature_tests(void)
{
    const struct CMUnitTest signatures[] = {
        trial(narrow_arguments_are_extended_to_32_bits),
        trial(only_the_width_of_the_result_counts),
        trial(a_mismatch_gives_both_results),
        trial(ranges_hold_their_ends_and_nothing_beyond),
        trial(further_arguments_go_on_the_stack),
        trial(a_length_gives_its_buffers_their_size),
        trial(written_buffers_start_alike_and_arbitrary),
        trial(buffers_may_only_be_used_as_declared),
        trial(a_string_ends_at_its_terminator),
        trial(pointer_results_compare_by_place),
        trial(floats_agree_by_bits_values_or_distance),
        trial(a_buffer_may_hold_floats),
        trial(floats_have_registers_of_their_own),
    };
    return cmocka_run_group_tests(signatures, NULL, NULL);
}
