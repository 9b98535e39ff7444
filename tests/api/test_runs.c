/* Running a body: its decisions, seeds and replays, and the ways in which it may misbehave. */
#include "api/fixture.h"

static void enumerate_squares(sx_path *path, void *met)
{
    sx_expr x = sx_symbol(path, "x", SX_U8), wide = sx_zext(x, 64);
    sx_assume(path, sx_ult(x, sx_lit(20)));
    uint64_t square = sx_enumerate(path, sx_mul(wide, wide)), root = sx_example(path, x);
    assert_int_equal(root * root, square);
    ((unsigned *)met)[root]++;
}

static void choose(sx_path *path, void *count)
{
    assert_in_range(sx_choose(path, "choice", *(unsigned *)count), 0, *(unsigned *)count - 1);
}

static void every_answer_comes_once(void **state)
{
    sx_context *cx = *state;
    unsigned met[20] = {0};
    assert_int_equal(sx_explore(cx, enumerate_squares, met), SX_PROVED);
    for (size_t i = 0; i < COUNT_OF(met); i++)
        assert_int_equal(met[i], 1);
    static const unsigned counts[] = {1, 3, 256, 257};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        record seen;
        set_callbacks(cx, recording_into(&seen));
        assert_int_equal(sx_explore(cx, choose, &(unsigned){counts[i]}), SX_PROVED);
        assert_true(seen.count == counts[i] && seen.releases == counts[i]);
        assert_true(seen.forks == counts[i] - 1 && statistic(cx, "forks") == seen.forks);
    }
}

static double lowest_first(const sx_path *path, void *user)
{
    (void)user;
    sx_input *input = sx_path_input((sx_path *)path);
    double priority = -(double)sx_input_value(input, "x");
    sx_input_free(input);
    return priority;
}

/* The paths of three bits in the order of their ends, as digits. */
static uint64_t order_under(sx_context *cx, const char *options)
{
    record seen;
    sx_callbacks callbacks = recording_into(&seen);
    callbacks.priority = lowest_first;
    set_callbacks(cx, callbacks);
    set_options(cx, options);
    assert_int_equal(sx_explore(cx, branch_on_bits, &(unsigned){3}), SX_PROVED);
    uint64_t digits = 0;
    for (size_t i = 0; i < seen.count; i++)
        digits = 10 * digits + seen.values[i] % 8;
    return digits;
}

static void the_searcher_sets_the_order(void **state)
{
    sx_context *cx = *state;
    assert_int_equal(order_under(cx, "search=dfs"), 76543210);
    assert_int_equal(order_under(cx, "search=bfs"), 73561240);
    assert_int_equal(order_under(cx, "search=custom"), 73102546);
    uint64_t first = order_under(cx, "search=random seed=1");
    assert_int_not_equal(order_under(cx, "seed=2"), first);
    assert_int_equal(order_under(cx, "seed=1"), first);
    set_options(cx, "search=custom");
    sx_set_callbacks(cx, NULL);
    sx_explore(cx, branch_on_bits, &(unsigned){1});
    assert_true(failed_with(cx, SX_ERROR_STATE, "sx_explore", "priority"));
}

/* Its fault is behind the first fork, and depth-first search would get there last. */
static void early_exit(sx_path *path, void *user)
{
    SX_HERE(path);
    if (!sx_branch(path, sx_eq(sx_symbol(path, "go", SX_U8), sx_lit(1))))
        sx_assert(path, sx_lit(0), NULL);
    SX_HERE(path);
    branch_on_bits(path, user);
}

static void best_first_leaves_a_busy_site(void **state)
{
    set_options(*state, "max-paths=40");
    assert_int_equal(sx_explore(*state, early_exit, &(unsigned){20}), SX_UNKNOWN);
    set_options(*state, "search=best-first");
    assert_int_equal(sx_explore(*state, early_exit, &(unsigned){20}), SX_REFUTED);
}

static sx_verdict run_bytes(sx_verdict (*run)(sx_context *, sx_body *, void *, const sx_input *),
                            sx_context *cx, const char *bytes, size_t size)
{
    sx_input *input = sx_input_from_bytes(cx, bytes, size);
    sx_verdict verdict = run(cx, gates, NULL, input);
    sx_input_free(input);
    return verdict;
}

static bool only_second_gate(const sx_path *path, uint64_t address, bool side, void *user)
{
    assert_true(sx_path_alive(path) && user && side == (address == 0x20));
    return side;
}

static void flips_keep_the_rest_of_the_seed(void **state)
{
    sx_context *cx = *state;
    record seen;
    set_callbacks(cx, recording_into(&seen));
    assert_int_equal(run_bytes(sx_flip, cx, "", 0), SX_UNKNOWN);
    assert_true(seen.count == 1 && seen.values[0] == 0x0201 && seen.forks == 0);
    assert_int_equal(run_bytes(sx_flip, cx, "\0\0\7ABC", 6), SX_UNKNOWN);
    assert_true(seen.count == 2 && seen.values[1] == 0x434241070201);

    /* The seed passes the check, which another input on its path fails. */
    set_callbacks(cx, recording_into(&seen));
    assert_int_equal(run_bytes(sx_flip, cx, "\1\2\1AB", 5), SX_REFUTED);
    assert_true(seen.count == 1 && seen.values[0] >> 16 == 0x424101 && seen.faults == 1);
    assert_memory_equal(sx_input_bytes(fault_of(cx, "division-by-zero")->input, NULL), "\1\2\0AB",
                        5);
    assert_int_equal(run_bytes(sx_flip, cx, "\1\2\0AB", 5), SX_REFUTED);
    assert_true(seen.count == 3 && seen.values[2] == 0x4241010201);

    sx_callbacks choosy = recording_into(&seen);
    choosy.want_flip = only_second_gate;
    set_callbacks(cx, choosy);
    assert_int_equal(run_bytes(sx_flip, cx, "\1\2\7AB", 5), SX_UNKNOWN);
    assert_true(seen.count == 1 && (seen.values[0] & ~UINT64_C(0x10000)) == 0x4241000201);
}

static void flips_reach_every_value(void **state)
{
    sx_context *cx = *state;
    unsigned met[20] = {0};
    record seen;
    set_callbacks(cx, recording_into(&seen));
    seen.count = 1;
    for (size_t i = 0; i < seen.count; i++) {
        uint8_t x = (uint8_t)seen.values[i];
        sx_input *seed = sx_input_from_bytes(cx, &x, 1);
        if (!met[x])
            sx_flip(cx, enumerate_squares, met, seed);
        sx_input_free(seed);
    }
    for (size_t i = 0; i < COUNT_OF(met); i++)
        assert_int_equal(met[i], 1);
}

static void a_replay_needs_an_input_that_fits(void **state)
{
    sx_context *cx = *state;
    assert_int_equal(run_bytes(sx_replay, cx, "\1\2\0AB", 5), SX_REFUTED);
    assert_int_equal(statistic(cx, "solver.queries"), 0);
    run_bytes(sx_replay, cx, "\1\2\1AB", 5);
    assert_true(is_unknown(cx, "only one input") && sx_get_report(cx)->paths == 1);
    run_bytes(sx_replay, cx, "\1\2\7AB", 5);
    assert_true(is_unknown(cx, "an assumption") && sx_get_report(cx)->paths == 0);
    run_bytes(sx_replay, cx, "\1\2\1A", 4);
    assert_refused(cx, "sx_symbolic_bytes", "1 bytes for \"rest\"");
    run_bytes(sx_replay, cx, "\1\2\1ABC", 6);
    assert_refused(cx, "sx_replay", "left over");
    sx_explore(cx, gates, NULL);
    sx_replay(cx, choose, &(unsigned){2}, fault_of(cx, "division-by-zero")->input);
    assert_refused(cx, "sx_choose", "does not fit");
}

static void steer_by_answers(sx_path *path, void *user)
{
    (void)user;
    sx_expr x = sx_symbol(path, "x", SX_U8);
    sx_branch(path, sx_ugt(x, sx_lit(99)));
    uint64_t example = sx_example(path, x);
    if (sx_query(path, sx_ne(x, sx_lit((int64_t)example))) == SX_POSSIBLE && !sx_as_const(x, NULL))
        sx_branch(path, sx_eq(x, sx_lit((int64_t)example)));
    sx_assert(path, sx_ne(x, sx_lit(201)), NULL);
}

static void a_body_may_steer_by_answers(void **state)
{
    set_options(*state, "confirm=all");
    assert_int_equal(sx_explore(*state, steer_by_answers, NULL), SX_REFUTED);
    assert_true(sx_get_report(*state)->complete && fault_of(*state, "assertion")->confirmed);
}

typedef enum { OTHER_QUESTION, OTHER_INPUT, STOPS_EARLY, FAULT_ONCE, OTHER_WAY } whim;

typedef struct {
    whim kind;
    int runs;
} fickle;

static void change_after_first_run(sx_path *path, void *user)
{
    fickle *f = user;
    whim now = f->runs++ ? f->kind : (whim)-1;
    sx_expr x = sx_symbol(path, now == OTHER_INPUT ? "y" : "x", SX_U8);
    if (f->kind == FAULT_ONCE)
        sx_assert(path, sx_lit(now == FAULT_ONCE), NULL);
    else if (f->kind == OTHER_WAY)
        sx_branch(path, sx_lit(now == OTHER_WAY));
    else if (now != STOPS_EARLY)
        sx_branch(path, sx_eq(x, sx_lit(now == OTHER_QUESTION)));
}

static void a_body_that_changes_gives_no_verdict(void **state)
{
    sx_context *cx = *state;
    for (whim kind = OTHER_QUESTION; kind <= STOPS_EARLY; kind++) {
        sx_explore(cx, change_after_first_run, &(fickle){kind, 0});
        assert_true(failed_with(cx, SX_ERROR_STATE, "sx_", "not deterministic"));
    }
    sx_explore(cx, change_after_first_run, &(fickle){FAULT_ONCE, 0});
    assert_true(is_unknown(cx, "did not confirm") && !fault_of(cx, "assertion")->confirmed);
    set_options(cx, "confirm=all");
    sx_explore(cx, change_after_first_run, &(fickle){OTHER_WAY, 0});
    assert_true(is_unknown(cx, "confirm=all"));
}

static void count_returns(sx_path *path, void *returns)
{
    bool alive = sx_assert(path, sx_lit(0), NULL);
    *(int *)returns += !alive && !sx_path_alive(path) && !sx_branch(path, sx_lit(1));
}

static void a_dead_path_unwinds_unless_told_not_to(void **state)
{
    int returns = 0;
    assert_int_equal(sx_explore(*state, count_returns, &returns), SX_REFUTED);
    assert_int_equal(returns, 0);
    sx_set_unwind(*state, false);
    assert_int_equal(sx_explore(*state, count_returns, &returns), SX_REFUTED);
    assert_true(returns == 2 && fault_of(*state, "assertion")->confirmed);
}

static const char *const misdeeds[] = {"sx_explore",     "sx_path_new",  "sx_fork",
                                       "sx_path_finish", "sx_path_drop", "sx_next_path",
                                       "sx_schedule",    "sx_reset"};

static void misbehave(sx_path *path, void *user)
{
    sx_context *cx = sx_path_context(path);
    assert_int_equal(sx_set_option(cx, "seed", "1"), SX_ERROR_STATE);
    assert_int_equal(sx_set_callbacks(cx, NULL), SX_ERROR_STATE);
    size_t which = *(size_t *)user;
    void (*const on_path[])(sx_path *) = {[3] = sx_path_finish, sx_path_drop, [6] = sx_schedule};
    if (which == 0)
        sx_explore(cx, misbehave, user);
    else if (which == 1 || which == 5)
        (which == 1 ? sx_path_new : sx_next_path)(cx);
    else if (which == 2)
        sx_fork(path, sx_lit(1));
    else if (which == 7)
        sx_reset(cx);
    else if (on_path[which])
        on_path[which](path);
}

static void fail_and_clear(sx_path *path, void *user)
{
    sx_fail(sx_path_context(path), "100%s broken");
    if (user)
        sx_clear_error(sx_path_context(path));
}

static void a_body_cannot_drive_or_hide_an_error(void **state)
{
    sx_context *cx = *state;
    for (size_t which = 0; which < COUNT_OF(misdeeds); which++) {
        assert_int_equal(sx_explore(cx, misbehave, &which), SX_INVALID);
        assert_true(failed_with(cx, SX_ERROR_STATE, misdeeds[which], ""));
    }
    assert_int_equal(sx_explore(cx, fail_and_clear, cx), SX_INVALID);
    assert_int_equal(sx_explore(cx, fail_and_clear, NULL), SX_INVALID);
    assert_int_equal(sx_explore(cx, branch_on_bits, &(unsigned){1}), SX_INVALID);
    assert_true(failed_with(cx, SX_ERROR_HOST, "sx_fail", "100%s broken"));
    assert_int_equal(sx_explore(cx, branch_on_bits, &(unsigned){1}), SX_PROVED);
}

static void mix_words(sx_path *path, void *user)
{
    (void)user;
    sx_expr a = sx_symbol(path, "a", SX_U16), b = sx_symbol(path, "b", SX_U16);
    for (int round = 0; round < 5; round++) {
        sx_branch(path, sx_ult(a, b));
        sx_expr next = sx_xor(sx_add(a, sx_rotl(b, sx_lit(5))), sx_lit(0x9e37));
        a = b;
        b = next;
    }
}

static void results_do_not_depend_on_earlier_runs(void **state)
{
    record first, again;
    set_options(*state, "search=random");
    set_callbacks(*state, recording_into(&first));
    sx_explore(*state, mix_words, NULL);
    sx_set_callbacks(*state, NULL);
    sx_explore(*state, gates, NULL);
    set_callbacks(*state, recording_into(&again));
    sx_explore(*state, mix_words, NULL);
    assert_true(first.count > 16 && first.count == again.count);
    assert_memory_equal(first.values, again.values, sizeof first.values);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        api_test(every_answer_comes_once),
        api_test(the_searcher_sets_the_order),
        api_test(best_first_leaves_a_busy_site),
        api_test(flips_keep_the_rest_of_the_seed),
        api_test(flips_reach_every_value),
        api_test(a_replay_needs_an_input_that_fits),
        api_test(a_body_may_steer_by_answers),
        api_test(a_body_that_changes_gives_no_verdict),
        api_test(a_dead_path_unwinds_unless_told_not_to),
        api_test(a_body_cannot_drive_or_hide_an_error),
        api_test(results_do_not_depend_on_earlier_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
