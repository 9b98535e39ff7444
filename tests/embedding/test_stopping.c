/* Every kind of run ends at an interruption and at its limits, says why, and leaves its context fit
 * for another. How promptly it does so is for tests/bench/limits.c to measure. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "common/scratch.h"
#include "endless.h"
#include "support/clock.h"
#include "support/footprint.h"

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
        sx_context *cx = endless_context(run);
        running = cx;
        if (!cx)
            continue;
        /* Where memory is estimated, not measured, the huge queries would not fit the default. */
        sx_set_options(cx, "max-memory=4G");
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
        sx_context *cx = run->megabytes ? endless_context(run) : NULL;
        if (!cx)
            continue;
        sx_set_options(cx, "max-memory=24M");
        expect_stop(cx, run, "max-memory");
        expect_fit(cx);
        sx_context_free(cx);
    }
}

enum { BLOCKS = 64, BLOCK_BYTES = 1 << 20 };

static char *blocks[BLOCKS];

static void *fill_block(void *slot)
{
    char *block = *(char **)slot = malloc(BLOCK_BYTES);
    return block ? memset(block, 1, BLOCK_BYTES) : NULL;
}

static void fill_blocks(sx_path *path, void *on_other_threads)
{
    for (size_t i = 0; i < BLOCKS && sx_branch(path, sx_lit(1)); i++) {
        pthread_t thread;
        if (!on_other_threads)
            fill_block(&blocks[i]);
        else if (pthread_create(&thread, NULL, fill_block, &blocks[i]) == 0)
            pthread_join(thread, NULL);
        clock_sleep(NANOSECONDS_PER_SECOND / 500);
    }
}

static bool outgrows_limit(void *on_other_threads)
{
    sx_context *cx = sx_context_new();
    sx_set_options(cx, "max-memory=24M");
    sx_explore(cx, fill_blocks, on_other_threads);
    bool outgrew = has_gap(cx, "max-memory");
    sx_context_free(cx);
    for (size_t i = 0; i < BLOCKS; i++) {
        free(blocks[i]);
        blocks[i] = NULL;
    }
    return outgrew;
}

/* It comes first, while malloc() has nothing in stock. */
static void a_run_answers_for_the_growth_of_its_own_thread(void **state)
{
    (void)state;
    if (!footprint_update(&(footprint){0}, 0))
        skip_case();
    assert_true(outgrows_limit(NULL));
    assert_false(outgrows_limit(blocks));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_answers_for_the_growth_of_its_own_thread),
        scratch_test(every_run_ends_when_interrupted_or_out_of_time),
        scratch_test(every_growing_run_ends_when_out_of_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
