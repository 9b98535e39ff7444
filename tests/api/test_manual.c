/* Paths that the host drives: forks, the queue, the life of values, and tracers. */
#include "api/fixture.h"

static sx_verdict verdict(sx_context *cx) { return sx_get_report(cx)->verdict; }

static void a_fork_gives_the_feasible_sides(void **state)
{
    sx_context *cx = *state;
    record seen;
    set_callbacks(cx, recording_into(&seen));
    sx_path *path = sx_path_new(cx);
    sx_expr x = sx_symbol(path, "x", SX_U8);
    sx_ptr cell = sx_alloc(path, "cell", sx_lit(1));
    sx_sides both = sx_fork(path, sx_eq(x, sx_lit(4)));
    assert_true(both.if_true == path && both.if_false && sx_path_context(both.if_false) == cx);
    sx_sides yes = sx_fork(path, sx_ult(x, sx_lit(5))), no = sx_fork(path, sx_ult(x, sx_lit(4)));
    assert_true(yes.if_true == path && !yes.if_false && !no.if_true && no.if_false == path);

    sx_store(path, cell, SX_U8, x);
    assert_int_equal(constant_value(sx_load(both.if_false, cell, SX_U8)), 0);
    sx_path_finish(path);
    assert_true(is_unknown(cx, "1 path has not ended") && !sx_path_alive(path));
    sx_path_finish(both.if_false);
    sx_path_finish(NULL);
    sx_path_drop(NULL);
    sx_schedule(NULL);
    assert_true(verdict(cx) == SX_PROVED && seen.forks == 1 && seen.releases == 2);
    assert_true(seen.count == 2 && seen.values[0] == 4 && seen.values[1] != 4);
}

static void reports_of_manual_paths_add_up(void **state)
{
    sx_context *cx = *state;
    sx_explore(cx, branch_on_bits, &(unsigned){3});
    sx_path_finish(sx_path_new(cx));
    sx_path *dead = sx_path_new(cx);
    sx_assume(dead, sx_lit(0));
    sx_path_drop(dead);
    sx_path_finish(sx_path_new(cx));
    assert_true(verdict(cx) == SX_PROVED && sx_get_report(cx)->paths == 2);
    sx_path_drop(sx_path_new(cx));
    assert_true(is_unknown(cx, "sx_path_drop"));

    record seen;
    set_callbacks(cx, recording_into(&seen));
    sx_schedule(sx_path_new(cx));
    sx_explore(cx, branch_on_bits, &(unsigned){3});
    assert_true(failed_with(cx, SX_ERROR_STATE, "sx_explore", "still open"));
    sx_reset(cx);
    assert_true(seen.releases == 1 && !sx_next_path(cx) && sx_get_report(cx)->paths == 0);
}

static void nothing_forks_behind_the_hosts_back(void **state)
{
    sx_context *cx = *state;
    sx_path *path = sx_path_new(cx);
    sx_expr x = sx_symbol(path, "x", SX_U8);
    assert_true(sx_branch(path, sx_lit(1)) && sx_enumerate(path, sx_lit(9)) == 9);
    assert_true(sx_choose(path, "only", 1) == 0 && sx_error(cx) == SX_OK);
    sx_branch(path, sx_trunc(x, 1));
    assert_true(failed_with(cx, SX_ERROR_STATE, "sx_branch", "sx_fork"));
    sx_enumerate(path, x);
    assert_true(failed_with(cx, SX_ERROR_STATE, "sx_enumerate", "sx_fork"));
    sx_choose(path, "choice", 2);
    assert_true(failed_with(cx, SX_ERROR_STATE, "sx_choose", "sx_fork"));
}

static void a_value_serves_its_path_and_later_forks(void **state)
{
    sx_context *cx = *state;
    sx_path *path = sx_path_new(cx);
    sx_expr early = sx_symbol(path, "early", SX_U8);
    sx_path *sibling = sx_fork(path, sx_trunc(early, 1)).if_false;
    sx_expr late = sx_symbol(path, "late", SX_U8), own = sx_symbol(sibling, "own", SX_U8);
    sx_path *child = sx_fork(path, sx_eq(late, early)).if_false;
    assert_true(always(child, sx_ne(late, early)) && sx_assume(sibling, sx_eq(own, early)));
    sx_path_finish(path);
    assert_true(sx_assume(child, sx_eq(late, sx_lit(2))) && sx_error(cx) == SX_OK);
    sx_example(sibling, sx_add(late, early));
    assert_refused(cx, "sx_example", "another path");
    sx_eq(late, own);
    assert_refused(cx, "sx_eq", "another path");
}

static double by_data(const sx_path *path, void *user)
{
    (void)user;
    return *(const double *)sx_path_data(path);
}

static void the_queue_follows_the_searcher(void **state)
{
    static const struct {
        const char *search;
        size_t order[3];
    } cases[] = {
        {"search=dfs", {3, 2, 0}}, {"search=bfs", {0, 2, 3}}, {"search=custom", {2, 0, 3}}};
    sx_context *cx = *state;
    double priorities[] = {1, 9, 5, -1};
    set_callbacks(cx, (sx_callbacks){.priority = by_data});
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        sx_path *paths[COUNT_OF(priorities)];
        set_options(cx, cases[c].search);
        for (size_t i = 0; i < COUNT_OF(paths); i++) {
            paths[i] = sx_path_new(cx);
            sx_path_set_data(paths[i], &priorities[i]);
            sx_schedule(paths[i]);
            sx_schedule(paths[0]);
        }
        sx_path_finish(paths[1]);
        for (size_t i = 0; i < 3; i++) {
            assert_ptr_equal(sx_next_path(cx), paths[cases[c].order[i]]);
            sx_path_finish(paths[cases[c].order[i]]);
        }
        assert_true(!sx_next_path(cx) && verdict(cx) == SX_PROVED);
    }
}

static void limits_end_manual_runs(void **state)
{
    sx_context *cx = *state;
    set_options(cx, "max-paths=1 max-depth=1");
    for (int interrupt = 0; interrupt < 2; interrupt++) {
        sx_path *path = sx_path_new(cx);
        sx_path *child = sx_fork(path, sx_trunc(sx_symbol(path, "x", SX_U8), 1)).if_false;
        sx_schedule(child);
        if (interrupt)
            sx_interrupt(cx);
        sx_path_finish(path);
        assert_true(!sx_next_path(cx) && !sx_path_alive(child));
        assert_true(is_unknown(cx, interrupt ? "interrupted" : "max-paths"));
        sx_reset(cx);
    }
    sx_path *path = sx_path_new(cx);
    sx_expr x = sx_symbol(path, "x", SX_U8);
    sx_path_finish(sx_fork(path, sx_extract(x, 0, 1)).if_false);
    sx_sides sides = sx_fork(path, sx_extract(x, 1, 1));
    assert_false(sides.if_true || sides.if_false || sx_path_alive(path));
    sx_path_finish(path);
    assert_true(is_unknown(cx, "max-depth"));
}

static void a_tracer_follows_a_seed(void **state)
{
    sx_context *cx = *state;
    record seen;
    set_callbacks(cx, recording_into(&seen));
    sx_path *path = sx_path_new(cx);
    sx_expr early = sx_symbol(path, "early", SX_U8);
    sx_assume(path, sx_ugt(early, sx_lit(1)));
    sx_input *unfit = sx_input_from_bytes(cx, "\1\2", 2),
             *seed = sx_input_from_bytes(cx, "\7\2", 2);
    assert_int_equal(sx_path_follow(path, unfit), SX_ERROR_STATE);
    assert_int_equal(sx_path_follow(path, seed), SX_OK);
    sx_input_free(unfit);
    sx_input_free(seed);

    sx_expr late = sx_symbol(path, "late", SX_U8);
    assert_false(sx_branch(path, sx_eq(late, sx_lit(0x33))));
    assert_ptr_equal(sx_fork(path, sx_ne(early, sx_lit(0x44))).if_true, path);
    assert_true(seen.count == 2 && seen.values[0] == 0x3307 && seen.values[1] == 0x0244);
    sx_path_finish(path);
    assert_true(is_unknown(cx, "seed") && seen.count == 2 && seen.forks == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        api_test(a_fork_gives_the_feasible_sides),
        api_test(reports_of_manual_paths_add_up),
        api_test(nothing_forks_behind_the_hosts_back),
        api_test(a_value_serves_its_path_and_later_forks),
        api_test(the_queue_follows_the_searcher),
        api_test(limits_end_manual_runs),
        api_test(a_tracer_follows_a_seed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
