/* The solver as a guest: limits, signals, threads, size and lack of memory. */
#include <dirent.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "common/failing_malloc.h"
#include "common/unit.h"
#include "solver/rig.h"
#include "support/clock.h"

/* Asks for the factors of a product of two 62-bit primes. */
static term too_hard(term_pool *pool)
{
    term product = term_mul(pool, term_zext(pool, input_word(pool, 0, 8), 128),
                            term_zext(pool, input_word(pool, 8, 8), 128));
    return term_eq(
        pool, product,
        term_const_words(pool, 128, (uint64_t[]){0xdad0ee7b76f7b313, 0x84fc3c637c04729}));
}

static void expect_undecided(rig *r, term condition, const char *reason)
{
    assert_int_equal(rig_ask(r, condition), ANSWER_UNDECIDED);
    assert_non_null(strstr(solver_undecided_reason(r->tuned.solver), reason));
}

/* A square is never 2 more than a multiple of 8, which takes a back end to see. */
static term small_search(term_pool *pool)
{
    term x = input_word(pool, 20, 4);
    term square = term_mul(pool, x, with_constant(pool, OP_XOR, x, 8));
    return with_constant(pool, OP_EQ, with_constant(pool, OP_AND, square, 7), 2);
}

static void pause_briefly(void) { nanosleep(&(struct timespec){0, 30L * MILLISECOND}, NULL); }

/* 0 where the system does not tell. */
static int count_threads(void)
{
    int count = 0;
    pause_briefly(); /* a joined thread stays listed for a moment */
    DIR *tasks = opendir("/proc/self/task");
    while (tasks && readdir(tasks))
        count++;
    if (tasks)
        closedir(tasks);
    return count;
}

static volatile sig_atomic_t signals_seen;

static void on_signal(int number) { signals_seen += number == SIGINT; }

static void *signal_then_interrupt(void *limits)
{
    pause_briefly();
    raise(SIGINT);
    pause_briefly();
    atomic_store(&((solver_limits *)limits)->interrupted, true);
    return NULL;
}

static void expect_interruption(rig *r)
{
    struct sigaction handler = {.sa_handler = on_signal, .sa_flags = SA_NODEFER}, before, after;
    pthread_t thread;
    signals_seen = 0;
    sigaction(SIGINT, &handler, &before);
    assert_int_equal(pthread_create(&thread, NULL, signal_then_interrupt, &r->tuned.limits), 0);
    expect_undecided(r, too_hard(&r->pool), "interrupted");
    pthread_join(thread, NULL);
    sigaction(SIGINT, &before, &after);
    assert_int_equal(signals_seen, 1);
    assert_true(after.sa_handler == on_signal && after.sa_flags & SA_NODEFER);
    atomic_store(&r->tuned.limits.interrupted, false);
}

static void limits_end_a_hard_query(void **state)
{
    (void)state;
    int threads = count_threads();
    for (int i = 0; i < BACKEND_COUNT; i++) {
        rig r;
        assert_true(rig_start(&r, backends[i], STAGE_ALL));
        term hard = too_hard(&r.pool);
        r.tuned.options.solver_timeout = 100L * MILLISECOND;
        expect_undecided(&r, hard, "solver.timeout");
        assert_int_equal(count_threads(), threads);
        r.tuned.options.solver_timeout = UNLIMITED;

        r.tuned.limits.deadline = clock_after(20L * MILLISECOND);
        expect_undecided(&r, hard, "max-time");
        r.tuned.limits.deadline = UNLIMITED;

        expect_interruption(&r);
        query brief = {.condition = hard, .brief = true};
        assert_int_equal(solver_check(r.tuned.solver, &brief, NULL), ANSWER_UNDECIDED);

        r.tuned.options.max_memory = r.heap.used + (1 << 20);
        expect_undecided(&r, hard, "max-memory");
        r.tuned.options.max_memory = UNLIMITED;

        assert_int_equal(rig_ask(&r, small_search(&r.pool)), ANSWER_IMPOSSIBLE);
        assert_true(statistic(r.tuned.solver, "solver.undecided") == 5);
        assert_true(solver_outside_bytes(r.tuned.solver) > 0);
        assert_int_equal(rig_stop(&r), 0);
    }
}

static void cadical_variables_leave_the_work_to_z3(void **state)
{
    (void)state;
    static const char *const names[] = {"CADICAL_API_TRACE", "CADICAL_VERBOSE"};
    for (int i = 0; i < 2; i++) {
        rig r;
        setenv(names[i], "", 1);
        assert_true(rig_start(&r, BACKEND_CADICAL, 0));
        expect_undecided(&r, small_search(&r.pool), "CaDiCaL");
        r.tuned.options.solver_backend = BACKEND_AUTO;
        assert_int_equal(rig_ask(&r, small_search(&r.pool)), ANSWER_IMPOSSIBLE);
        assert_true(statistic(r.tuned.solver, "solver.z3.answers") == 1);
        unsetenv(names[i]);
        assert_int_equal(rig_stop(&r), 0);
    }
}

static void a_range_is_remembered_only_for_its_own_constraints(void **state)
{
    (void)state;
    rig r;
    assert_true(rig_start(&r, BACKEND_AUTO, STAGE_ALL));
    term byte = input_word(&r.pool, 0, 1);
    /* Each list is likely to lie where the one before the last did. */
    for (uint64_t limit = 10; limit < 20; limit++) {
        constraints *list = NULL;
        assert_true(constraints_add(&r.heap, &list, with_constant(&r.pool, OP_ULT, byte, limit)));
        for (int asked = 0; asked < 2; asked++)
            assert_int_equal(solver_range(r.tuned.solver, list, byte).most, limit - 1);
        constraints_release(&r.heap, list);
        if (limit % 3 == 0)
            solver_forget(r.tuned.solver);
    }
    assert_int_equal(rig_stop(&r), 0);
}

static void a_million_deep_term_needs_no_stack(void **state)
{
    (void)state;
    rig r;
    assert_true(rig_start(&r, BACKEND_AUTO, STAGE_ALL & ~STAGE_REWRITE));
    term_pool *pool = &r.pool;
    term step = term_extract(pool, input_word(pool, 0, 1), 0, 2);
    term deep = term_extract(pool, input_word(pool, 1, 1), 0, 2);
    for (int i = 0; i < 1000000; i++)
        deep = term_binary(pool, i % 2 ? OP_XOR : OP_ADD, deep, step);
    assert_int_equal(rig_assume(&r, with_constant(pool, OP_EQ, deep, 0)), ANSWER_POSSIBLE);
    assert_int_equal(solver_range(r.tuned.solver, r.route.constraints, deep).most, 0);
    assert_int_equal(rig_assume(&r, with_constant(pool, OP_EQ, step, 2)), ANSWER_POSSIBLE);

    r.tuned.options.solver_stages = 0;
    r.tuned.options.solver_timeout = 300L * MILLISECOND;
    r.tuned.options.max_memory = UNLIMITED;
    for (int i = 1; i < BACKEND_COUNT; i++) {
        r.tuned.options.solver_backend = backends[i];
        assert_int_not_equal(rig_ask(&r, with_constant(pool, OP_EQ, deep, 1)), ANSWER_POSSIBLE);
    }
    assert_int_equal(rig_stop(&r), 0);
}

/* Quadratic time would make this run for minutes. */
static void a_long_path_needs_no_back_end(void **state)
{
    (void)state;
    rig r;
    assert_true(rig_start(&r, BACKEND_AUTO, STAGE_ALL));
    term_pool *pool = &r.pool;
    term limit = input_word(pool, 0, 4);
    assert_int_equal(rig_assume(&r, with_constant(pool, OP_EQ, limit, 1 << 20)), ANSWER_POSSIBLE);
    for (uint32_t i = 0; i < 50000; i++) {
        term byte = term_variable(pool, 4 + i % 5000, false);
        term differs = term_not(pool, with_constant(pool, OP_EQ, byte, i / 5000));
        assert_int_equal(rig_assume(&r, differs), ANSWER_POSSIBLE);
        term within = term_ult(pool, term_const(pool, 32, i), limit);
        assert_int_equal(rig_ask(&r, term_not(pool, within)), ANSWER_IMPOSSIBLE);
        assert_int_equal(rig_assume(&r, within), ANSWER_POSSIBLE);
    }
    assert_int_equal(solver_outside_bytes(r.tuned.solver), 0);
    assert_int_equal(rig_stop(&r), 0);
}

/* Once memory has run out an answer may be missing, but never wrong. */
static void ask_each_stage(rig *r, const term *conditions, const answer *answers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        answer result = rig_assume(r, conditions[i]);
        if (result == ANSWER_UNDECIDED) {
            assert_true(r->heap.exhausted);
            return;
        }
        assert_int_equal(result, answers[i]);
        solver_range(r->tuned.solver, r->route.constraints, conditions[0]);
        solver_revert(r->tuned.solver, r->route.constraints, TERM_TRUE, &r->route.model, NULL);
    }
}

static void lack_of_memory_is_survived(void **state)
{
    (void)state;
    rig r;
    assert_true(rig_start(&r, BACKEND_AUTO, STAGE_ALL));
    term_pool *pool = &r.pool;
    term x = input_word(pool, 0, 2), y = input_word(pool, 2, 2), z = input_word(pool, 4, 1);
    term w = input_word(pool, 5, 1), product = term_mul(pool, z, w);
    const term conditions[] = {
        term_ult(pool, x, y),
        term_ult(pool, y, x),
        with_constant(pool, OP_EQ, z, 6),
        with_constant(pool, OP_EQ, product, 7),
        small_search(pool),
        small_search(pool),
    };
    const answer answers[] = {ANSWER_POSSIBLE,   ANSWER_IMPOSSIBLE, ANSWER_POSSIBLE,
                              ANSWER_IMPOSSIBLE, ANSWER_IMPOSSIBLE, ANSWER_IMPOSSIBLE};
    for (int backend = 0; backend < 2; backend++) {
        r.tuned.options.solver_backend = backends[backend];
        for (long allowed = 0, failed = true; failed; allowed++) {
            fail_allocation_after(allowed / 2, allowed % 2);
            ask_each_stage(&r, conditions, answers, sizeof answers / sizeof *answers);
            failed = stop_failing_allocations();
            assert_int_equal(r.heap.exhausted, failed);
            r.heap.exhausted = false;
            route_release(pool, &r.route);
            solver_forget(r.tuned.solver);
        }
    }
    assert_int_equal(rig_stop(&r), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(limits_end_a_hard_query),
        cmocka_unit_test(cadical_variables_leave_the_work_to_z3),
        cmocka_unit_test(a_range_is_remembered_only_for_its_own_constraints),
        cmocka_unit_test(a_million_deep_term_needs_no_stack),
        cmocka_unit_test(a_long_path_needs_no_back_end),
        cmocka_unit_test(lack_of_memory_is_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
