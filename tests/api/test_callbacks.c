/* What callbacks may do, leaving by longjmp included. */
#include "api/fixture.h"

static bool inspect_fork(sx_path *parent, sx_path *child, sx_expr condition, void *cx)
{
    assert_true(always(parent, condition) && always(child, sx_not(condition)));
    assert_int_equal(sx_example(child, condition), 0);
    assert_int_equal(sx_get_report(cx)->verdict, SX_UNKNOWN);
    assert_null(sx_path_data(child));
    sx_path_set_data(child, cx);
    return true;
}

static bool discard_fork(sx_path *parent, sx_path *child, sx_expr condition, void *cx)
{
    return !inspect_fork(parent, child, condition, cx);
}

static bool constrain_in_fork(sx_path *parent, sx_path *child, sx_expr condition, void *cx)
{
    return !sx_assume(parent, condition) && child && cx;
}

static void expect_label(sx_path *path, void *user)
{
    bool side = sx_branch(path, sx_trunc(sx_symbol(path, "x", SX_U8), 1));
    assert_ptr_equal(sx_path_data(path), side ? NULL : user);
}

static void a_callback_may_look_but_not_change(void **state)
{
    sx_context *cx = *state;
    set_options(cx, "confirm=all");
    set_callbacks(cx, (sx_callbacks){.user = cx, .on_fork = inspect_fork});
    assert_int_equal(sx_explore(cx, branch_on_bits, &(unsigned){3}), SX_PROVED);
    assert_int_equal(sx_explore(cx, expect_label, cx), SX_PROVED);
    set_callbacks(cx, (sx_callbacks){.user = cx, .on_fork = discard_fork});
    sx_explore(cx, branch_on_bits, &(unsigned){3});
    assert_true(is_unknown(cx, "on_fork") && sx_get_report(cx)->paths == 1);
    set_callbacks(cx, (sx_callbacks){.user = cx, .on_fork = constrain_in_fork});
    sx_explore(cx, branch_on_bits, &(unsigned){3});
    assert_true(failed_with(cx, SX_ERROR_STATE, "sx_assume", "a callback"));
}

static void callbacks_of_other_versions_are_understood(void **state)
{
    record seen;
    struct {
        sx_callbacks known;
        void *newer;
    } both = {recording_into(&seen), &seen};
    assert_int_equal(sx_set_callbacks(*state, &both.known), SX_ERROR_ARGUMENT);
    both.known.size = sizeof both;
    assert_int_equal(sx_set_callbacks(*state, &both.known), SX_ERROR_UNSUPPORTED);
    both.newer = NULL;
    assert_int_equal(sx_set_callbacks(*state, &both.known), SX_OK);
    both.known.size = offsetof(sx_callbacks, on_input);
    assert_int_equal(sx_set_callbacks(*state, &both.known), SX_OK);
    assert_int_equal(sx_explore(*state, branch_on_bits, &(unsigned){1}), SX_PROVED);
    assert_true(seen.releases == 2 && seen.count == 0);
}

/* The host's code leaves by longjmp when it is called for the nth time. */
static struct {
    jmp_buf to;
    int calls_left, paths, releases;
} escape;

static void may_escape(void)
{
    if (escape.calls_left-- == 0)
        longjmp(escape.to, 1);
}

static bool escape_from_fork(sx_path *parent, sx_path *child, sx_expr condition, void *user)
{
    escape.paths++;
    may_escape();
    return parent && child && sx_width(condition) && !user;
}

static void escape_from_release(sx_path *path, void *user)
{
    escape.releases += path && !user;
    may_escape();
}

static void escape_from_input(const sx_input *input, void *user)
{
    if (input && !user)
        may_escape();
}

static void escape_from_fault(const sx_fault *fault, void *user)
{
    escape_from_input(fault->input, user);
}

static void escape_from_body(sx_path *path, void *user)
{
    gates(path, user);
    may_escape();
}

static void run_in_one_way(sx_context *cx, int way, const sx_input *seed)
{
    if (way == 0) {
        sx_explore(cx, escape_from_body, NULL);
    } else if (way == 1) {
        sx_flip(cx, escape_from_body, NULL, seed);
    } else {
        sx_path *path = sx_path_new(cx);
        sx_expr x = sx_symbol(path, "x", SX_U8);
        sx_assert(path, sx_ne(x, sx_lit(5)), NULL);
        sx_path_finish(sx_fork(path, sx_trunc(x, 1)).if_false);
        sx_path_finish(path);
    }
}

static bool escapes(sx_context *cx, int way, int call, const sx_input *seed)
{
    escape.calls_left = call;
    escape.paths = 1;
    escape.releases = 0;
    if (setjmp(escape.to))
        return true;
    run_in_one_way(cx, way, seed);
    return false;
}

static void reset_recovers_from_the_hosts_longjmp(void **state)
{
    sx_context *cx = *state;
    sx_input *seed = sx_input_from_bytes(cx, "\1\2\1AB", 5);
    set_callbacks(cx, (sx_callbacks){.on_fork = escape_from_fork,
                                     .on_release = escape_from_release,
                                     .on_input = escape_from_input,
                                     .on_fault = escape_from_fault});
    for (int way = 0; way < 3; way++) {
        int call = 0;
        for (; escapes(cx, way, call, seed); call++) {
            assert_int_equal(sx_explore(cx, gates, NULL), SX_INVALID);
            assert_true(contains(sx_error_message(cx), "sx_reset"));
            sx_reset(cx);
            assert_int_equal(escape.releases, escape.paths);
        }
        assert_true(call >= 4 && sx_get_report(cx)->verdict == SX_REFUTED);
    }
    assert_true(escapes(cx, 0, 1, seed)); /* for sx_context_free() */
    sx_input_free(seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        api_test(a_callback_may_look_but_not_change),
        api_test(callbacks_of_other_versions_are_understood),
        api_test(reset_recovers_from_the_hosts_longjmp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
