/* The state that each function starts from, what is not compared, faults and preconditions. */
#include <stdlib.h>

#include "trial.h"

static void neither_function_sees_the_others_writes(void **state)
{
    (void)state;
    assert_equivalent(SX_PROVED, "u32()", count_call, count_call);
    assert_true(is_assumed("the variable call_count"));
    assert_int_equal(call_count, 0);
    assert_equivalent(SX_PROVED, "u32()", count_in_kept_block, count_in_kept_block);
    assert_equivalent(SX_PROVED, "u32()", continue_tokens, continue_tokens);
    assert_true(is_assumed("left in the C library"));

    host_block = calloc(1, sizeof *host_block);
    assert_equivalent(SX_PROVED, "u32()", count_in_host_block, count_in_host_block);
    assert_true(is_assumed("written to the host's memory"));
    free(host_block);
}

static void real_calls_are_kept_apart_too(void **state)
{
    (void)state;
    /* After the first call, the second would return 1 as well. */
    call_count = 0;
    assert_equivalent(SX_REFUTED, "u8()", counts_and_accepts, count_call);
    fault_of("mismatch");
    assert_int_equal(call_count, 0);
    sx_set_option(cx, "confirm", "off");
    assert_equivalent(SX_REFUTED, "u8()", counts_and_accepts, count_call);
    assert_null(sx_get_report(cx)->faults[0]->note);
}

static void a_mismatch_that_real_calls_deny_refutes_nothing(void **state)
{
    (void)state;
    /* Only in the engine do the two blocks have different addresses. */
    assert_equivalent(SX_UNKNOWN, "u64()", new_block, new_block);
    assert_contains(sx_get_report(cx)->faults[0]->note, "do not show");
}

static void what_is_not_compared_is_listed(void **state)
{
    (void)state;
    assert_equivalent(SX_PROVED, "u8(u64)", is_needle, is_needle);
    assert_false(is_assumed("not compared"));
    assert_equivalent(SX_PROVED, "u32()", zero, print_and_return);
    assert_true(is_assumed("what is printed"));
    sx_set_option(cx, "strict", "on");
    assert_equivalent(SX_UNKNOWN, "u32()", zero, print_and_return);
    const sx_report *report = sx_get_report(cx);
    assert_contains(report->gaps[report->gap_count - 1], "what is printed");
    assert_equivalent(SX_PROVED, "u32()", zero, zero);
}

static void ending_the_process_proves_nothing(void **state)
{
    (void)state;
    assert_equivalent(SX_UNKNOWN, "u32(u8)", exit_on_7, zero);
    assert_contains(sx_get_report(cx)->reason, "ends the process");
    assert_equivalent(SX_UNKNOWN, "u32(u8)", zero, exit_on_7);
    assert_equivalent(SX_PROVED, "u32(u8=8..255)", zero, exit_on_7);
}

static void unwritten_memory_equals_nothing(void **state)
{
    (void)state;
    const sx_function readers[] = {F(unwritten_local), F(unwritten_block), F(unwritten_register)};
    for (size_t i = 0; i < sizeof readers / sizeof *readers; i++) {
        assert_equivalent(SX_REFUTED, "u32()", readers[i], readers[i]);
        fault_of("uninitialized");
    }
    assert_equivalent(SX_REFUTED, "u32()", zero, leave_alone);
    fault_of("uninitialized");
    assert_equivalent(SX_REFUTED, "u64()", read_clock, read_clock);
    assert_contains(sx_get_report(cx)->faults[0]->note, "not tried by a real call");
}

static void a_fault_on_either_side_refutes(void **state)
{
    (void)state;
    const sx_function pairs[][2] = {{F(quotient), F(guarded_quotient)},
                                    {F(guarded_quotient), F(quotient)},
                                    {F(quotient), F(quotient)}};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        sx_set_option(cx, "check.division-by-zero", "fault");
        assert_equivalent(SX_REFUTED, "u32(u8, u8)", pairs[i][0], pairs[i][1]);
        assert_string_equal(fault_of("division-by-zero")->function, "quotient");
        assert_contains(fault_of("division-by-zero")->note, "SIGFPE");
        assert_int_equal(sx_get_report(cx)->fault_count, 1);

        sx_set_option(cx, "check.division-by-zero", "off");
        assert_equivalent(SX_PROVED, "u32(u8, u8)", pairs[i][0], pairs[i][1]);
        assert_true(is_assumed("are left out"));
    }
}

static void each_call_is_checked_for_leaks(void **state)
{
    (void)state;
    sx_set_option(cx, "check.leak", "fault");
    assert_equivalent(SX_PROVED, "u32()", count_in_kept_block, count_in_kept_block);
    assert_equivalent(SX_REFUTED, "u32()", lose_block, zero);
    fault_of("leak");
    assert_equivalent(SX_REFUTED, "u32()", zero, lose_block);
    fault_of("leak");
    assert_equivalent(SX_REFUTED, "ptr()", new_block, zero);
    fault_of("mismatch");
}

#define assert_given(verdict, signature, a, b, precondition)                                       \
    assert_true(                                                                                   \
        has_verdict(sx_compare(cx, &(sx_comparison){sizeof(sx_comparison), SX_EQUIVALENT,          \
                                                    signature, F(a), F(b), F(precondition)}),      \
                    verdict))

static void a_precondition_only_leaves_inputs_out(void **state)
{
    (void)state;
    assert_given(SX_PROVED, "u32(u32, u32)", quotient, guarded_quotient, has_divisor);
    assert_given(SX_REFUTED, "u32(u32, u32)", quotient, identity, has_divisor);
    assert_int_equal(mismatch_value("arg2"), 2);
    assert_given(SX_PROVED, "void(inout[1])", leave_alone, clear_byte, starts_with_zero_and_spoils);
    assert_given(SX_PROVED, "u32()", count_call, zero, counts_and_accepts);
    assert_given(SX_UNKNOWN, "u32(u32)", identity, zero, zero);
    assert_given(SX_REFUTED, "u32(u8, u8)", zero, zero, quotient);
    fault_of("division-by-zero");
}

static void a_mismatch_can_be_replayed(void **state)
{
    (void)state;
    sx_comparison c = {sizeof c,        SX_EQUIVALENT,    "void(out[n], in[n], u64 n=0..8)",
                       F(copy_by_loop), F(copy_one_less), NULL};
    assert_int_equal(sx_compare(cx, &c), SX_REFUTED);
    sx_input *input = sx_input_copy(fault_of("mismatch")->input);
    assert_int_equal(sx_replay_comparison(cx, &c, input), SX_REFUTED);
    assert_int_equal(mismatch_value("n"), 5);
    c.second = F(copy_by_libc);
    assert_int_equal(sx_replay_comparison(cx, &c, input), SX_UNKNOWN);
    assert_int_equal(sx_get_report(cx)->paths, 1);
    sx_input_free(input);
}

int run_isolation_tests(void)
{
    const struct CMUnitTest isolation[] = {
        trial(neither_function_sees_the_others_writes),
        trial(real_calls_are_kept_apart_too),
        trial(a_mismatch_that_real_calls_deny_refutes_nothing),
        trial(what_is_not_compared_is_listed),
        trial(ending_the_process_proves_nothing),
        trial(unwritten_memory_equals_nothing),
        trial(a_fault_on_either_side_refutes),
        trial(each_call_is_checked_for_leaks),
        trial(a_precondition_only_leaves_inputs_out),
        trial(a_mismatch_can_be_replayed),
    };
    return cmocka_run_group_tests(isolation, NULL, NULL);
}
