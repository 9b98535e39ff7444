/* Each allocation fails in turn, in every way of driving. */
#include "api/fixture.h"
#include "common/failing_malloc.h"
#include "common/scratch.h"

/* Touches most of the API. It has faults of four kinds, and paths that finish. */
static sx_expr prepare(sx_path *path)
{
    SX_HERE(path);
    sx_ptr data = sx_symbolic_buffer(path, "data", 2, 6),
           large = sx_symbolic_bytes(path, "x", 5000);
    sx_expr x = any_offset(path, "x"), low = sx_and(x, sx_lit(1));
    sx_ptr table = sx_alloc(path, "table", sx_lit(16)),
           text = sx_alloc_copy(path, "text", "abc", 4);
    sx_store_ptr(path, table, sx_ptr_narrow(path, text, sx_lit(3)));
    sx_store_ptr(path, sx_ptr_add(table, sx_lit(8)), data);
    sx_ptr chosen = sx_load_ptr(path, sx_ptr_add(table, sx_mul(low, sx_lit(8))));
    sx_copy(path, chosen, sx_ptr_add(large, low), sx_and(x, sx_lit(3)));
    sx_fill(path, sx_ptr_ite(sx_trunc(x, 1), text, chosen), sx_lit(1), low);
    sx_make_symbolic(path, "more", sx_ptr_from_int(path, sx_ptr_to_int(path, text)), 1);
    sx_load(path, sx_alloc_uninitialized(path, "junk", sx_lit(1)), SX_U8);
    sx_free(path, table);
    sx_expr byte = sx_load(path, data, SX_U8);
    sx_expr ratio = sx_compute(path, SX_U8, sx_lit(9), SX_DIV, sx_not(byte));
    sx_assert(path, sx_ne(sx_zext(x, 200), sx_lit(64)), "not 64");
    sx_query(path, sx_ptr_eq(path, chosen, data));
    sx_expr_format(ratio, NULL, 0);
    sx_input_free(sx_path_input(path));
    return sx_ult(byte, sx_lit(7));
}

static void body(sx_path *path, void *user)
{
    (void)user;
    if (sx_branch(path, prepare(path)))
        sx_choose(path, "choice", 2);
}

static sx_verdict explore(sx_context *cx) { return sx_explore(cx, body, NULL); }

static sx_verdict flip_and_replay(sx_context *cx)
{
    sx_input *seed = sx_input_from_bytes(cx, "\1\2\3", 3);
    sx_verdict verdict = sx_flip(cx, body, NULL, seed);
    sx_input_free(seed);
    const sx_report *report = sx_get_report(cx);
    return report->fault_count ? sx_replay(cx, body, NULL, report->faults[0]->input) : verdict;
}

static sx_verdict fork_manually(sx_context *cx)
{
    sx_path *path = sx_path_new(cx);
    sx_sides sides = sx_fork(path, prepare(path));
    sx_schedule(path);
    sx_schedule(sides.if_false);
    sx_input *seed = sides.if_false ? sx_path_input(sides.if_false) : NULL;
    if (seed && sx_path_follow(sides.if_false, seed) == SX_OK)
        sx_choose(sides.if_false, "choice", 2);
    sx_input_free(seed);
    while ((path = sx_next_path(cx)))
        sx_path_finish(path);
    return sx_get_report(cx)->verdict;
}

typedef struct {
    sx_verdict (*run)(sx_context *cx);
    const char *options;
} scenario;

static void ignore_input(const sx_input *input, void *user)
{
    (void)user;
    assert_non_null(input);
}

/* Returns whether the run got as far as the failure. */
static bool fail_once(scenario s, long successes, bool for_good, size_t *fault_count)
{
    long blocks = live_allocations();
    sx_context *cx = sx_context_new();
    set_options(cx, s.options);
    set_callbacks(cx, (sx_callbacks){.on_input = ignore_input});
    fail_allocation_after(successes, for_good);
    sx_verdict verdict = s.run(cx);
    bool failed = stop_failing_allocations();
    if (!failed) {
        assert_int_equal(verdict, SX_REFUTED);
        *fault_count = sx_get_report(cx)->fault_count;
    } else if (verdict != SX_INVALID || sx_error(cx) != SX_ERROR_MEMORY) {
        fail_msg("after %ld allocations: %s, \"%s\"", successes, sx_verdict_name(verdict),
                 sx_error_message(cx));
    } else if (!for_good) {
        /* Manual paths that the failure kept from the queue are still open. */
        (successes % 2 || s.run == fork_manually ? sx_reset : sx_clear_error)(cx);
        assert_int_equal(s.run(cx), SX_REFUTED);
        assert_int_equal(sx_get_report(cx)->fault_count, *fault_count);
    }
    sx_context_free(cx);
    assert_int_equal(live_allocations(), blocks);
    return failed;
}

static void fail_each(scenario s)
{
    size_t fault_count = 0;
    long successes = 0;
    assert_false(fail_once(s, INT32_MAX, false, &fault_count));
    while (fail_once(s, successes, false, &fault_count))
        fail_once(s, successes++, true, &fault_count);
    assert_true(successes > 100);
}

static void while_exploring(void **state)
{
    (void)state;
    fail_each((scenario){explore, "search=best-first confirm=all"});
}

static void while_following_a_seed(void **state)
{
    (void)state;
    fail_each((scenario){flip_and_replay, "check.leak=fault"});
}

static void while_forking_manually(void **state)
{
    (void)state;
    fail_each((scenario){fork_manually, "search=bfs out=results"});
}

static void while_making_or_resetting_a_context(void **state)
{
    (void)state;
    long blocks = live_allocations();
    for (long successes = 0, failed = true; failed; successes++) {
        fail_allocation_after(successes, successes % 2);
        sx_context *cx = sx_context_new();
        sx_const(cx, 300, 1);
        sx_reset(cx);
        failed = stop_failing_allocations();
        assert_true(!cx || sx_error(cx) == SX_OK || sx_error(cx) == SX_ERROR_MEMORY);
        sx_clear_error(cx);
        assert_int_equal(explore(cx), cx ? SX_REFUTED : SX_INVALID);
        sx_context_free(cx);
        assert_int_equal(live_allocations(), blocks);
    }
}

static void clearing_the_error_does_not_save_the_report(void **state)
{
    sx_context *cx = *state;
    sx_path_finish(sx_path_new(cx));
    sx_path *path = sx_path_new(cx);
    fail_allocation_after(0, false);
    sx_symbol(path, "x", SX_U8);
    assert_true(stop_failing_allocations());
    assert_non_null(strstr(sx_error_message(cx), "max-memory"));
    assert_true(failed_with(cx, SX_ERROR_MEMORY, "sx_symbol", "out of memory"));
    assert_false(sx_path_alive(path));
    sx_path_finish(path);
    assert_int_equal(sx_get_report(cx)->verdict, SX_INVALID);
    assert_int_equal(fork_manually(cx), SX_REFUTED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(while_exploring),
        cmocka_unit_test(while_following_a_seed),
        scratch_test(while_forking_manually),
        cmocka_unit_test(while_making_or_resetting_a_context),
        api_test(clearing_the_error_does_not_save_the_report),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
