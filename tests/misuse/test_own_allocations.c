/* Each allocation that the library makes fails in turn, once or for good, in each scenario. The run
 * ends in an error or in its usual result, leaks nothing, and leaves the context fit for another.
 */
#include <stdlib.h>
#include <string.h>

#include "common/failing_malloc.h"
#include "common/scratch.h"
#include "misuse/scenarios.h"

static long stride = SAMPLING;

static sx_context *open_for(const scenario *s)
{
    sx_context *cx = sx_context_new();
    assert_int_equal(sx_set_options(cx, s->options), SX_OK);
    return cx;
}

static void expect_usual_result(sx_context *cx, sx_verdict verdict, summary usual, long successes)
{
    if (strcmp(summary_of(cx, verdict).text, usual.text) != 0)
        fail_msg("after %ld allocations: \"%s\" (%s), and not \"%s\"", successes,
                 summary_of(cx, verdict).text, sx_get_report(cx)->reason, usual.text);
}

/* Returns whether the run got as far as the failure. */
static bool fail_one(const scenario *s, summary usual, long successes, bool for_good)
{
    long blocks = live_allocations();
    sx_context *cx = open_for(s);
    fail_allocation_after(successes, for_good);
    sx_verdict verdict = s->run(cx);
    bool failed = stop_failing_allocations();
    if (verdict != SX_INVALID)
        expect_usual_result(cx, verdict, usual, successes);
    else if (sx_error(cx) == SX_OK || !strstr(sx_error_message(cx), "memory"))
        fail_msg("after %ld allocations: \"%s\"", successes, sx_error_message(cx));
    if (!for_good && successes % 4 == 0) {
        sx_reset(cx);
        expect_usual_result(cx, s->run(cx), usual, successes);
    }
    sx_context_free(cx);
    if (live_allocations() != blocks)
        fail_msg("after %ld allocations: %ld leak", successes, live_allocations() - blocks);
    return failed;
}

static void fail_each(void **state)
{
    const scenario *s = *state;
    if (s->is_native && !sx_has_native_engine())
        skip_case();
    sx_context *cx = open_for(s);
    sx_verdict verdict = s->run(cx);
    if (verdict != s->verdict)
        fail_msg("%s: %s", sx_verdict_name(verdict), sx_get_report(cx)->reason);
    summary usual = summary_of(cx, verdict);
    sx_context_free(cx);

    long successes = 0;
    for (; fail_one(s, usual, successes, false); successes += stride)
        if (successes % 4 == 2)
            fail_one(s, usual, successes, true);
    assert_true(successes > 20);
}

int main(int count, char **words)
{
    struct CMUnitTest *tests = calloc(scenario_count, sizeof *tests);
    for (size_t i = 0; i < scenario_count; i++)
        tests[i] = (struct CMUnitTest){scenarios[i].name, fail_each, enter_scratch, leave_scratch,
                                       (void *)&scenarios[i]};
    unsetenv("SYMEXE_OPTIONS");
    if (count > 1) {
        cmocka_set_test_filter(words[1]);
        stride = 1;
    }
    int failures = _cmocka_run_group_tests("scenarios", tests, scenario_count, NULL, NULL);
    free(tests);
    return failures;
}
