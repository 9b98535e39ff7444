/* Calls that would pull the context from under a run are refused, from every kind of host code. */
#include <pthread.h>
#include <unistd.h>

#include "api/fixture.h"

typedef enum {
    IN_BODY,
    IN_FORK,
    IN_RELEASE,
    IN_INPUT,
    IN_FAULT,
    IN_WANT_FLIP,
    IN_PRIORITY,
    IN_PROGRESS,
    IN_FORK_WORKER,
    IN_MODEL,
    IN_REAL_CALL
} place;

typedef struct {
    const char *name;
    void (*make)(sx_context *cx);
} intrusion;

static struct {
    sx_context *cx;
    place where;
    const intrusion *what;
    bool done;
} plan;

static void intrude(place here)
{
    if (here != plan.where || plan.done)
        return;
    plan.done = true;
    plan.what->make(plan.cx);
}

static void do_nothing(sx_path *path, void *user) { (void)path, (void)user; }

static void run_a_test(sx_context *cx)
{
    sx_test test = {sizeof test, "inner", .body = do_nothing, .options = "search=random"};
    const char *message;
    assert_int_equal(sx_run_test(cx, &test, &message), SX_TEST_FAILED);
    assert_true(contains(message, "not for a body or a callback"));
}

static const intrusion intrusions[] = {
    {"sx_reset", sx_reset}, {"sx_context_free", sx_context_free}, {"sx_run_test", run_a_test}};

static bool on_fork(sx_path *parent, sx_path *child, sx_expr condition, void *user)
{
    (void)parent, (void)child, (void)condition, (void)user;
    intrude(IN_FORK);
    return true;
}

static void on_release(sx_path *path, void *user)
{
    (void)path, (void)user;
    intrude(IN_RELEASE);
}

static void on_input(const sx_input *input, void *user)
{
    (void)input, (void)user;
    intrude(IN_INPUT);
}

static void on_fault(const sx_fault *fault, void *user)
{
    (void)fault, (void)user;
    intrude(IN_FAULT);
}

static bool want_flip(const sx_path *path, uint64_t address, bool side, void *user)
{
    (void)path, (void)address, (void)side, (void)user;
    intrude(IN_WANT_FLIP);
    return true;
}

static double priority(const sx_path *path, void *user)
{
    (void)path, (void)user;
    intrude(IN_PRIORITY);
    return 0;
}

static void on_progress(const sx_report *report, void *user)
{
    (void)report, (void)user;
    intrude(IN_PROGRESS);
}

static int fork_worker(void *user)
{
    (void)user;
    intrude(IN_FORK_WORKER);
    return fork();
}

static sx_value model(sx_path *path, const sx_value *arguments, void *user)
{
    (void)path, (void)arguments, (void)user;
    intrude(IN_MODEL);
    return (sx_value){0};
}

static void property(void *user)
{
    (void)user;
    intrude(IN_REAL_CALL);
}

static void body(sx_path *path, void *user)
{
    intrude(IN_BODY);
    if (plan.where == IN_MODEL)
        sx_call(path, SX_VOID, (sx_function)property, NULL, 0);
    while (plan.where == IN_PROGRESS && !plan.done)
        sx_branch(path, sx_lit(1));
    gates(path, user);
}

static void prepare(sx_context *cx, place where, const intrusion *what)
{
    plan.cx = cx;
    plan.where = where;
    plan.what = what;
    plan.done = false;
    set_options(cx, "search=custom max-steps=unlimited");
    set_callbacks(cx, (sx_callbacks){0, NULL, on_fork, on_release, on_input, on_fault, want_flip,
                                     priority, .on_progress = on_progress});
    set_options(cx, where == IN_FORK_WORKER ? "search=dfs jobs=2" : "jobs=1");
    if (where == IN_FORK_WORKER)
        set_callbacks(cx, (sx_callbacks){.fork_worker = fork_worker});
    sx_set_model(cx, (sx_function)property, NULL, 0, model, NULL);
}

static void expect_refusal(sx_context *cx)
{
    assert_true(plan.done);
    assert_true(failed_with(cx, SX_ERROR_STATE, plan.what->name, "not for a body or a callback"));
    assert_string_equal(sx_get_option(cx, "max-steps"), "unlimited");
    assert_int_equal(sx_explore(cx, gates, NULL), SX_REFUTED);
}

static void a_run_survives_each_intrusion_from_each_place(void **state)
{
    sx_context *cx = *state;
    sx_input *seed = sx_input_from_bytes(cx, "\1\2\1AB", 5);
    for (size_t i = 0; i < COUNT_OF(intrusions); i++) {
        for (place where = IN_BODY; where <= IN_REAL_CALL; where++) {
            if (where == IN_MODEL && !sx_has_native_engine())
                continue;
            prepare(cx, where, &intrusions[i]);
            if (where == IN_REAL_CALL)
                assert_int_equal(sx_run_native(cx, property, NULL, seed), SX_ERROR_STATE);
            else if (where == IN_WANT_FLIP)
                assert_int_equal(sx_flip(cx, body, NULL, seed), SX_INVALID);
            else
                assert_int_equal(sx_explore(cx, body, NULL), SX_INVALID);
            expect_refusal(cx);
        }
    }
    sx_input_free(seed);
}

static void manual_paths_survive_too(void **state)
{
    sx_context *cx = *state;
    static const place places[] = {IN_FORK, IN_RELEASE, IN_INPUT, IN_FAULT, IN_PRIORITY};
    for (size_t i = 0; i < COUNT_OF(intrusions) * COUNT_OF(places); i++) {
        prepare(cx, places[i % COUNT_OF(places)], &intrusions[i / COUNT_OF(places)]);
        sx_path *path = sx_path_new(cx);
        sx_expr x = sx_symbol(path, "x", SX_U8);
        sx_assert(path, sx_ne(x, sx_lit(7)), NULL);
        sx_sides sides = sx_fork(path, sx_trunc(x, 1));
        sx_schedule(sides.if_false);
        sx_path_finish(sides.if_false);
        sx_path_finish(path);
        expect_refusal(cx);
    }
}

static void on_release_cannot_free_what_is_being_freed(void **state)
{
    (void)state;
    for (size_t i = 0; i < 2 * COUNT_OF(intrusions); i++) {
        sx_context *cx = sx_context_new();
        prepare(cx, IN_RELEASE, &intrusions[i / 2]);
        sx_path_new(cx);
        sx_path_new(cx);
        if (i % 2) {
            sx_reset(cx);
            assert_int_equal(sx_explore(cx, gates, NULL), SX_REFUTED);
        }
        sx_context_free(cx);
        assert_true(plan.done);
    }
}

static jmp_buf escape;

static void leave(sx_context *cx) { longjmp(escape, cx != NULL); }

/* Its frames lie over those of the run that was left, and overwrite hardly any of them. */
static void reset_from_deeper(sx_context *cx, unsigned levels)
{
    volatile char untouched[1000];
    untouched[0] = 0;
    if (levels)
        reset_from_deeper(cx, levels - 1);
    else
        sx_reset(cx);
    untouched[1] = untouched[0];
}

static void leave_a_run(sx_context *cx, place where)
{
    static const intrusion leaving = {"longjmp", leave};
    prepare(cx, where, &leaving);
    if (!setjmp(escape))
        sx_explore(cx, body, NULL);
    assert_true(plan.done);
}

static void a_run_that_was_left_is_reset_from_any_depth(void **state)
{
    sx_context *cx = *state;
    for (unsigned levels = 0; levels < 40; levels++) {
        leave_a_run(cx, levels % (IN_FAULT + 1));
        reset_from_deeper(cx, levels);
        assert_int_equal(sx_explore(cx, gates, NULL), SX_REFUTED);
    }
}

static void leave_a_callback_then_reset(sx_path *path, void *user)
{
    if (!setjmp(escape))
        gates(path, user);
    sx_reset(plan.cx);
}

static void leaving_a_callback_does_not_leave_the_body(void **state)
{
    static const intrusion leaving = {"longjmp", leave};
    prepare(*state, IN_FORK, &leaving);
    assert_int_equal(sx_explore(*state, leave_a_callback_then_reset, NULL), SX_INVALID);
    assert_true(failed_with(*state, SX_ERROR_STATE, "sx_reset", "not for a body"));
}

static void *reset_here(void *cx)
{
    sx_reset(cx);
    return NULL;
}

static void reset_in_a_thread(sx_context *cx)
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, reset_here, cx), 0);
    pthread_join(thread, NULL);
}

static void another_thread_may_recover_but_gets_no_proof(void **state)
{
    static const intrusion resetting = {"sx_reset", reset_in_a_thread};
    sx_context *cx = *state;
    leave_a_run(cx, IN_BODY);
    reset_in_a_thread(cx);
    assert_int_equal(sx_explore(cx, gates, NULL), SX_REFUTED);
    prepare(cx, IN_BODY, &resetting);
    assert_int_equal(sx_explore(cx, body, NULL), SX_INVALID);
    assert_true(failed_with(cx, SX_ERROR_STATE, "sx_explore", "sx_reset"));
}

static void use_another_context(sx_path *path, void *user)
{
    sx_context *other = sx_context_new();
    assert_int_equal(sx_explore(other, gates, user), SX_REFUTED);
    sx_reset(other);
    assert_int_equal(sx_error(other), SX_OK);
    sx_context_free(other);
    branch_on_bits(path, &(unsigned){1});
}

static void another_context_is_free_to_use(void **state)
{
    assert_int_equal(sx_explore(*state, use_another_context, NULL), SX_PROVED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        api_test(a_run_survives_each_intrusion_from_each_place),
        api_test(manual_paths_survive_too),
        api_test(on_release_cannot_free_what_is_being_freed),
        api_test(a_run_that_was_left_is_reset_from_any_depth),
        api_test(leaving_a_callback_does_not_leave_the_body),
        api_test(another_thread_may_recover_but_gets_no_proof),
        api_test(another_context_is_free_to_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
