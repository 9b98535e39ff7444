/* Comparisons as unit tests. */
#include "common/scratch.h"
#include "trial.h"

static const char *run_as_test(const sx_comparison *c, const char *file, sx_test_result expected)
{
    sx_test test = {.size = sizeof test, .name = "a = b", .input_file = file, .comparison = c};
    const char *message;
    assert_int_equal(sx_run_test(cx, &test, &message), expected);
    return message;
}

static void a_failure_saves_an_input_for_a_regression_test(void **state)
{
    (void)state;
    const char *file = "symexe-failures/a___b.ktest";
    sx_comparison c = {sizeof c, SX_EQUIVALENT, "i64(i64 x)", F(identity), F(magnitude), NULL};
    const char *message = run_as_test(&c, NULL, SX_TEST_FAILED);
    assert_contains(message, "x = -1");
    assert_contains(message, "SYMEXE_REPLAY=");
    assert_contains(run_as_test(&c, file, SX_TEST_FAILED), "magnitude returns 1");
    c.second = c.first;
    run_as_test(&c, file, SX_TEST_PASSED);
    c.signature = "i64(i65)";
    assert_contains(run_as_test(&c, NULL, SX_TEST_FAILED), "\n  i64(i65)\n      ^\n");
}

static int set_up(void **state) { return enter_scratch(state) || open_context(state); }
static int tear_down(void **state) { return close_context(state) || leave_scratch(state); }

int run_entry_tests(void)
{
    const struct CMUnitTest entries[] = {
        sx_cmocka_equivalent("u64(str[4])", strlen, length_by_loop),
        sx_cmocka_equivalent_given("u32(u8, u8)", quotient, guarded_quotient, has_divisor, NULL),
        sx_cmocka_inverse("void(inout[1])", add_one, take_one),
        sx_cmocka_inverse_given("u32(u8, u8=0..1)", quotient, quotient, NULL,
                                "check.division-by-zero=off"),
        cmocka_unit_test_setup_teardown(a_failure_saves_an_input_for_a_regression_test, set_up,
                                        tear_down),
    };
    return cmocka_run_group_tests(entries, NULL, NULL);
}
