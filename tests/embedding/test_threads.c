/* Contexts in different threads do not disturb each other. CI also runs this under
 * ThreadSanitizer. */
#include <pthread.h>

#include "common/scratch.h"
#include "endless.h"
#include "jobs.h"
#include "support/clock.h"

enum { THREADS = 8 };

typedef struct {
    pthread_t thread;
    size_t number;
    complaint complaint;
    const endless_run *run;
    sx_context *context;
} runner;

static void *do_jobs(void *user)
{
    runner *self = user;
    self->complaint = do_all_jobs(self->number);
    return NULL;
}

static void eight_contexts_work_at_once(void **state)
{
    (void)state;
    runner runners[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        runners[i].number = i;
        assert_int_equal(pthread_create(&runners[i].thread, NULL, do_jobs, &runners[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(runners[i].thread, NULL);
    for (size_t i = 0; i < THREADS; i++)
        assert_string_equal(runners[i].complaint.text, "");
}

static void *run_endlessly(void *user)
{
    runner *self = user;
    endless_start(self->context, self->run);
    return NULL;
}

static void one_thread_interrupts_the_others(void **state)
{
    (void)state;
    static const char *const names[THREADS] = {"steps",       "z3-hard",      "z3-hard",
                                               "z3-large",    "cadical-huge", "cadical-hard",
                                               "native-loop", "workers-paths"};
    runner runners[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        runner *r = &runners[i];
        r->run = endless_run_named(names[i]);
        if ((r->context = endless_context(r->run)))
            assert_int_equal(pthread_create(&r->thread, NULL, run_endlessly, r), 0);
    }
    for (size_t i = THREADS; i-- > 0;) {
        clock_sleep(NANOSECONDS_PER_SECOND / 10);
        sx_interrupt(runners[i].context);
    }
    for (runner *r = runners; r < runners + THREADS; r++) {
        if (!r->context)
            continue;
        pthread_join(r->thread, NULL);
        const sx_report *report = sx_get_report(r->context);
        assert_int_equal(report->verdict, SX_UNKNOWN);
        assert_true(has_gap(r->context, "interrupted"));
        sx_context_free(r->context);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(eight_contexts_work_at_once),
        cmocka_unit_test(one_thread_interrupts_the_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
