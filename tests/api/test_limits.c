/* Whatever cuts a run short gives unknown, with its reason. */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

#include "api/fixture.h"

static void ask_forever(sx_path *path, void *user)
{
    (void)user;
    while (sx_branch(path, sx_lit(1)))
        continue;
}

static void fork_forever(sx_path *path, void *user)
{
    (void)user;
    while (sx_branch(path, sx_ne(sx_symbol(path, "more", SX_U8), sx_lit(0))))
        continue;
}

static void grow_forever(sx_path *path, void *user)
{
    (void)user;
    sx_expr x = sx_symbol(path, "x", SX_U32);
    while (sx_branch(path, sx_lit(1)))
        x = sx_udiv(sx_not(x), x);
}

/* The modulus is the product of the Mersenne prime 2^61 - 1 and the prime 2^62 - 57. */
static sx_expr factors_found(sx_path *path)
{
    sx_context *cx = sx_path_context(path);
    sx_expr modulus = sx_mul(sx_const(cx, 128, (UINT64_C(1) << 61) - 1),
                             sx_const(cx, 128, (UINT64_C(1) << 62) - 57));
    sx_expr a = sx_symbol(path, "a", SX_U64), b = sx_symbol(path, "b", SX_U64);
    sx_expr mask = sx_const(cx, 64, 0x5bd1e9955bd1e995);
    return sx_eq(sx_mul(sx_zext(sx_xor(a, mask), 128), sx_zext(b, 128)), modulus);
}

typedef enum { ASSERT, ASSUME, BRANCH, ENUMERATE, CONCRETIZE, QUERY } hard_use;

static void ask_hard_question(sx_path *path, void *user)
{
    sx_expr hard = factors_found(path);
    hard_use use = *(hard_use *)user;
    if (use == ASSERT)
        sx_assert(path, sx_not(hard), NULL);
    else if (use == ASSUME)
        sx_assume(path, hard);
    else if (use == BRANCH)
        sx_branch(path, hard);
    else if (use == QUERY)
        assert_int_equal(sx_query(path, hard), SX_UNDECIDED);
    else
        (use == ENUMERATE ? sx_enumerate : sx_concretize)(path, hard);
}

static void fail_often(sx_path *path, void *user)
{
    (void)user;
    sx_expr x = sx_symbol(path, "x", SX_U8);
    for (unsigned i = 0; i < 10; i++) {
        sx_path_set_site(path, NULL, i + 1, 0);
        sx_assert(path, sx_ne(x, sx_lit(i)), NULL);
    }
}

static void each_limit_names_its_option(void **state)
{
    static const struct {
        const char *name, *value;
        sx_body *body;
    } limits[] = {{"max-paths", "7", branch_on_bits}, {"max-depth", "2", branch_on_bits},
                  {"max-depth", "50", fork_forever},  {"max-steps", "1000", ask_forever},
                  {"max-time", "20ms", ask_forever},  {"max-memory", "4M", grow_forever}};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        sx_context *cx = sx_context_new();
        sx_expr lasting = sx_const(cx, i % 2 ? 200 : 8, 77);
        assert_int_equal(sx_set_option(cx, limits[i].name, limits[i].value), SX_OK);
        assert_int_equal(sx_explore(cx, limits[i].body, &(unsigned){3}), SX_UNKNOWN);
        assert_true(is_unknown(cx, limits[i].name));
        /* The next run does not pay for this one. */
        set_options(cx, "max-time=5m");
        assert_int_equal(sx_explore(cx, branch_on_bits, &(unsigned){2}), SX_PROVED);
        assert_int_equal(constant_value(lasting), 77);
        sx_context_free(cx);
    }
    set_options(*state, "max-paths=8 max-depth=3 max-steps=4");
    assert_int_equal(sx_explore(*state, branch_on_bits, &(unsigned){3}), SX_PROVED);

    set_options(*state, "max-steps=100 max-faults=3");
    assert_int_equal(sx_explore(*state, fail_often, NULL), SX_REFUTED);
    const sx_report *report = sx_get_report(*state);
    assert_true(report->fault_count == 3 && !report->complete && report->faults[2]->confirmed);
    assert_true(contains(report->reason, "max-faults"));
}

static void an_undecided_query_is_never_a_proof(void **state)
{
    set_options(*state, "solver.timeout=30ms");
    for (hard_use use = ASSERT; use <= CONCRETIZE; use++) {
        sx_explore(*state, ask_hard_question, &use);
        assert_true(is_unknown(*state, use == CONCRETIZE ? "sx_concretize" : "solver.timeout"));
    }
    assert_int_equal(sx_explore(*state, ask_hard_question, &(hard_use){QUERY}), SX_PROVED);
    set_options(*state, "solver.timeout=unlimited max-time=30ms");
    sx_explore(*state, ask_hard_question, &(hard_use){ASSERT});
    assert_true(is_unknown(*state, "max-time"));
}

static void pin(sx_path *path, void *most)
{
    sx_expr x = sx_symbol(path, "x", SX_I8);
    sx_assume(path, sx_and(sx_sge(x, sx_lit(5)), sx_sle(x, sx_lit(*(int *)most))));
    uint64_t value = sx_concretize(path, x);
    assert_true(always(path, sx_eq(x, sx_lit((int64_t)value))));
}

static void give_up_once(sx_path *path, void *user)
{
    (void)user;
    SX_HERE(path);
    if (sx_choose(path, "way", 2))
        sx_give_up(path, "the host had enough");
}

static void only_full_coverage_is_a_proof(void **state)
{
    sx_context *cx = *state;
    assert_int_equal(sx_get_report(cx)->verdict, SX_UNKNOWN);
    assert_int_equal(sx_explore(cx, pin, &(int){5}), SX_PROVED);
    sx_explore(cx, pin, &(int){6});
    assert_true(is_unknown(cx, "sx_concretize"));
    assert_int_equal(sx_explore(cx, pin, &(int){4}), SX_UNKNOWN);
    assert_true(contains(sx_get_report(cx)->reason, "no path ran to its end"));
    sx_explore(cx, give_up_once, NULL);
    assert_true(is_unknown(cx, "the host had enough") && is_unknown(cx, "test_limits.c"));
    assert_int_equal(sx_get_report(cx)->paths, 1);
}

static void *interrupt(void *cx)
{
    sx_interrupt(cx);
    return NULL;
}

typedef struct {
    pthread_t thread;
    sx_body *body;
} interrupted_body;

static void start_thread(sx_path *path, void *user)
{
    interrupted_body *b = user;
    assert_int_equal(pthread_create(&b->thread, NULL, interrupt, sx_path_context(path)), 0);
    b->body(path, &(hard_use){ASSERT});
}

static sx_context *_Atomic signalled_context;

/* NOLINTNEXTLINE(bugprone-signal-handler): that sx_interrupt() is safe here is what is tested. */
static void on_signal(int number) { sx_interrupt(number ? signalled_context : NULL); }

static void raise_signal(sx_path *path, void *user)
{
    (void)user;
    signalled_context = sx_path_context(path);
    raise(SIGUSR1);
}

static void an_interruption_ends_just_the_current_run(void **state)
{
    sx_context *cx = *state;
    set_options(cx, "max-steps=unlimited solver.timeout=unlimited");
    for (int hard = 0; hard < 2; hard++) {
        interrupted_body b = {.body = hard ? ask_hard_question : ask_forever};
        sx_explore(cx, start_thread, &b);
        pthread_join(b.thread, NULL);
        assert_true(is_unknown(cx, "interrupted"));
    }
    assert_int_equal(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL), 0);
    sx_explore(cx, raise_signal, NULL);
    assert_true(is_unknown(cx, "interrupted"));
    assert_false(sx_clear_interrupt(cx));
    assert_int_equal(sx_explore(cx, branch_on_bits, &(unsigned){2}), SX_PROVED);
}

static void try_to_withdraw(sx_path *path, void *user)
{
    (void)user;
    sx_interrupt(sx_path_context(path));
    assert_true(sx_clear_interrupt(sx_path_context(path)));
}

static void an_early_interruption_waits_for_the_next_run(void **state)
{
    sx_context *cx = *state;
    sx_interrupt(cx);
    sx_reset(cx);
    sx_explore(cx, ask_forever, NULL);
    assert_true(is_unknown(cx, "interrupted"));
    assert_int_equal(sx_explore(cx, branch_on_bits, &(unsigned){2}), SX_PROVED);

    sx_interrupt(cx);
    assert_true(sx_clear_interrupt(cx) && !sx_clear_interrupt(cx) && !sx_clear_interrupt(NULL));
    assert_int_equal(sx_explore(cx, branch_on_bits, &(unsigned){2}), SX_PROVED);

    sx_explore(cx, try_to_withdraw, NULL);
    assert_true(is_unknown(cx, "interrupted"));

    sx_path_new(cx);
    sx_interrupt(cx);
    sx_reset(cx);
    assert_false(sx_clear_interrupt(cx));
}

static void stop_at_first_progress(const sx_report *report, void *cx)
{
    assert_true(report->verdict == SX_UNKNOWN && !report->complete);
    sx_interrupt(cx);
}

static void a_long_run_reports_progress(void **state)
{
    set_options(*state, "max-steps=unlimited");
    set_callbacks(*state, (sx_callbacks){.user = *state, .on_progress = stop_at_first_progress});
    sx_explore(*state, ask_forever, NULL);
    assert_true(is_unknown(*state, "interrupted"));
}

enum { CHURN_BITS = 9 };

/* Each path builds terms of its own, and relies on some that were built before it waited. */
static void churn(sx_path *path, void *outside)
{
    sx_ptr buffer = sx_symbolic_buffer(path, "buffer", 2, 2 + CHURN_BITS);
    sx_expr x = sx_load(path, buffer, SX_U16), junk = sx_zext(x, 64);
    sx_assume(path, sx_ult(x, *(sx_expr *)outside));
    int64_t value = 0;
    for (unsigned bit = CHURN_BITS; bit-- > 0;)
        value = 2 * value + sx_branch(path, sx_extract(sx_xor(x, sx_lshr(x, sx_lit(1))), bit, 1));
    for (int64_t i = 0; i < 400; i++)
        junk = sx_udiv(sx_lit(value << 20 | i), junk);
    sx_assert(path, sx_eq(sx_xor(x, sx_lshr(x, sx_lit(1))), sx_lit(value)), NULL);
}

static void terms_are_collected_while_paths_wait(void **state)
{
    sx_context *cx = *state;
    sx_expr outside = sx_const(cx, 16, 1 << CHURN_BITS);
    for (int breadth = 0; breadth < 2; breadth++) {
        record seen;
        set_callbacks(cx, recording_into(&seen));
        set_options(cx, breadth ? "search=bfs" : "search=dfs max-memory=40M");
        if (sx_explore(cx, churn, &outside) != SX_PROVED)
            fail_msg("%s", sx_get_report(cx)->reason);
        bool met[1 << CHURN_BITS] = {false};
        assert_int_equal(seen.count, COUNT_OF(met));
        for (size_t i = 0; i < seen.count; i++)
            met[seen.values[i] % COUNT_OF(met)] = true;
        assert_null(memchr(met, false, sizeof met));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        api_test(each_limit_names_its_option),
        api_test(an_undecided_query_is_never_a_proof),
        api_test(only_full_coverage_is_a_proof),
        api_test(an_interruption_ends_just_the_current_run),
        api_test(an_early_interruption_waits_for_the_next_run),
        api_test(a_long_run_reports_progress),
        api_test(terms_are_collected_while_paths_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
