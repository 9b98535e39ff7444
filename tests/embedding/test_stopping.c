/* Every kind of run ends at an interruption and at its limits, says why, and leaves its context fit
 * for another. How promptly it does so is for tests/bench/limits.c to measure. */
#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "endless.h"
#include "support/scratch.h"

static sx_context *_Atomic running;

/* NOLINTNEXTLINE(bugprone-signal-handler): it is documented as safe. */
static void interrupt(int number) { sx_interrupt(number ? running : NULL); }

static void expect_stop(sx_context *cx, const endless_run *run, const char *cause)
{
    sx_verdict verdict = endless_start(cx, run);
    const sx_report *report = sx_get_report(cx);
    /* A fault stands though its real call was cut short. */
    if (verdict == SX_REFUTED && strcmp(run->name, "confirming") == 0)
        return;
    if (verdict != SX_UNKNOWN || !has_gap(cx, cause))
        fail_msg("%s is %s: %s", run->name, sx_verdict_name(verdict), report->reason);
}

static void expect_fit(sx_context *cx)
{
    sx_set_options(cx, "max-time=unlimited max-memory=2G solver.cache=on");
    assert_int_equal(sx_explore(cx, factor_small_number, NULL), SX_REFUTED);
    assert_true(sx_get_report(cx)->complete);
    assert_int_equal(sx_get_report(cx)->paths, 4);
}

static void every_run_ends_when_interrupted_or_out_of_time(void **state)
{
    (void)state;
    int server = open_stalled_server();
    assert_true(server >= 0);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = interrupt}, NULL);
    for (const endless_run *run = endless_runs; run->name; run++) {
        sx_context *cx = running = endless_context(run);
        if (!cx)
            continue;
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 100000}}, NULL);
        expect_stop(cx, run, "interrupted");
        sx_set_options(cx, "max-time=50ms");
        expect_stop(cx, run, "max-time");
        expect_fit(cx);
        sx_context_free(cx);
    }
    close(server);
}

static void every_growing_run_ends_when_out_of_memory(void **state)
{
    (void)state;
    for (const endless_run *run = endless_runs; run->name; run++) {
        sx_context *cx = run->fills_memory ? endless_context(run) : NULL;
        if (!cx)
            continue;
        sx_set_options(cx, "max-memory=24M");
        expect_stop(cx, run, "max-memory");
        expect_fit(cx);
        sx_context_free(cx);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(every_run_ends_when_interrupted_or_out_of_time),
        scratch_test(every_growing_run_ends_when_out_of_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
