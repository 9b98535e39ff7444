/* Under best-first search, a path in a costly loop gives up its turn, and none is lost by that. */
#include <stdlib.h>

#include "harness/context.h"

enum { ROUNDS = 40 };

/* With no shortcuts, each round costs a query to a back end. */
#define OPTIONS "search=best-first solver.stages=rewrite,model "

static void crashes_after_few_rounds(void *user)
{
    (void)user;
    volatile uint32_t count = sx_any_u32("count"), rounds = 0;
    while (rounds < count)
        rounds++;
    if (rounds == 3)
        abort();
}

static void crashes_in_round(void *user)
{
    volatile uint32_t count = sx_any_u32("count"), rounds = 0;
    sx_given(count <= ROUNDS);
    while (rounds < count)
        if (++rounds == *(uint32_t *)user)
            abort();
    if (rounds != count)
        abort();
}

static double statistic(sx_context *cx, const char *name)
{
    const sx_report *report = sx_get_report(cx);
    for (size_t i = 0; i < report->statistic_count; i++)
        if (strcmp(report->statistics[i]->name, name) == 0)
            return report->statistics[i]->value;
    return -1;
}

static void a_long_loop_does_not_keep_others_waiting(void **state)
{
    sx_context *cx = *state;
    sx_set_options(cx, OPTIONS "max-faults=1 max-depth=500");
    const sx_fault *fault = only_fault(cx, sx_prove(cx, crashes_after_few_rounds, NULL), "abort");
    assert_int_equal(sx_input_value(fault->input, "count"), 3);
    assert_in_range((uint64_t)statistic(cx, "forks"), 4, 200);
}

static void count_release(sx_path *path, void *count)
{
    (void)path;
    ++*(unsigned *)count;
}

static void every_path_still_ends_once(void **state)
{
    sx_context *cx = *state;
    unsigned released = 0;
    sx_callbacks callbacks = {sizeof callbacks, &released, .on_release = count_release};
    sx_set_callbacks(cx, &callbacks);
    sx_set_options(cx, OPTIONS "confirm=all");
    uint32_t round = ROUNDS + 1;
    expect_verdict(cx, sx_prove(cx, crashes_in_round, &round), SX_PROVED);
    assert_int_equal(sx_get_report(cx)->paths, ROUNDS + 1);
    assert_int_equal(released, ROUNDS + 1);
}

static void a_fault_in_any_round_is_found(void **state)
{
    sx_context *cx = *state;
    sx_set_options(cx, OPTIONS);
    for (uint32_t round = 1; round <= ROUNDS; round++) {
        const sx_fault *fault = only_fault(cx, sx_prove(cx, crashes_in_round, &round), "abort");
        assert_int_equal(sx_input_value(fault->input, "count"), round);
        assert_true(fault->confirmed && sx_get_report(cx)->complete);
        assert_int_equal(sx_get_report(cx)->paths, round);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(a_long_loop_does_not_keep_others_waiting),
        context_test(every_path_still_ends_once),
        context_test(a_fault_in_any_round_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
