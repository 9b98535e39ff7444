/* The calls that start a run, and the bodies and callbacks that it calls. */
#include <string.h>

#include "misuse/fuzzer/world.h"

static context *const home = &world.contexts[0];

static bool run_has_seed;

static path *manual_path_of(const sx_path *handle)
{
    for (size_t i = 0; i < world.path_count; i++)
        if (world.paths[i].handle == handle && world.paths[i].from.health == SOUND)
            return &world.paths[i];
    return NULL;
}

static void call_back(block which, const sx_path *handle, const value *argument)
{
    path given = {origin_in(home, 'p'), (sx_path *)handle, .on_track = false};
    home->callbacks++;
    run_block(which, handle ? &given : NULL, argument);
    home->callbacks--;
}

static bool on_fork(sx_path *parent, sx_path *child, sx_expr condition, void *wanted)
{
    value shown = {origin_in(home, 'v'), condition, 1, .known = false};
    shown.from.path = world.labels % 2 ? parent : child;
    call_back(IN_ON_FORK, shown.from.path, &shown);
    bool kept = !((uintptr_t)wanted & 1U << IN_MAIN);
    home->must_not_prove |= !kept;
    return kept;
}

static void on_release(sx_path *handle, void *wanted)
{
    if ((uintptr_t)wanted & 1U << IN_ON_RELEASE)
        call_back(IN_ON_RELEASE, handle, NULL);
    path *released = manual_path_of(handle);
    if (released)
        released->from.health = BROKEN;
}

static void on_input(const sx_input *input, void *wanted)
{
    (void)wanted;
    call_back(IN_ON_INPUT, NULL, NULL);
    sx_input_free(world.inputs[0]);
    world.inputs[0] = sx_input_copy(input);
}

static void on_fault(const sx_fault *fault, void *wanted)
{
    (void)wanted;
    call_back(IN_ON_FAULT, NULL, NULL);
    REQUIRE(fault->kind[0] && fault->input);
    sx_input_free(world.inputs[1]);
    world.inputs[1] = sx_input_copy(fault->input);
}

static bool want_flip(const sx_path *handle, uint64_t address, bool side, void *wanted)
{
    (void)wanted;
    call_back(IN_WANT_FLIP, handle, NULL);
    return side || address % 2;
}

static double priority(const sx_path *handle, void *wanted)
{
    (void)wanted;
    call_back(IN_PRIORITY, handle, NULL);
    return world.labels % 3;
}

/* Bit `IN_MAIN` of `wanted` makes on_fork discard children. on_release is how the fuzzer learns
 * that a path is stale, so it is always there. */
static sx_callbacks callbacks_for(unsigned wanted)
{
    return (sx_callbacks){.size = sizeof(sx_callbacks),
                          .user = (void *)(uintptr_t)wanted,
                          .on_fork = wanted & 1U << IN_ON_FORK ? on_fork : NULL,
                          .on_release = on_release,
                          .on_input = wanted & 1U << IN_ON_INPUT ? on_input : NULL,
                          .on_fault = wanted & 1U << IN_ON_FAULT ? on_fault : NULL,
                          .want_flip = wanted & 1U << IN_WANT_FLIP ? want_flip : NULL,
                          .priority = wanted & 1U << IN_PRIORITY ? priority : NULL};
}

void install_callbacks(context *x)
{
    sx_callbacks callbacks = callbacks_for(0);
    REQUIRE(sx_set_callbacks(x->cx, &callbacks) == SX_OK);
}

static void set_callbacks(call *c)
{
    static const size_t wrong_sizes[] = {0, 3, sizeof(sx_callbacks) - 1, SIZE_MAX - 7};
    sx_context *cx = pick_first_context(c);
    unsigned wanted = ~roll_die(c) % (1U << BLOCK_COUNT);
    if (roll_die(c) % 4 != 3)
        wanted &= ~(1U << IN_MAIN);
    sx_callbacks callbacks = callbacks_for(wanted);
    if (is_mistake(c))
        callbacks.size = wrong_sizes[roll_die(c) % COUNT_OF(wrong_sizes)];
    write_argument(c, "{.size = %zu, /* blocks %#x */}", callbacks.size, wanted);
    c->wrong |= callbacks.size != sizeof callbacks || is_busy(c->first);
    announce_rejectable(c, "sx_set_callbacks");
    check_status(c, sx_set_callbacks(cx, &callbacks));
}

void run_as_body(block which, sx_path *handle)
{
    /* A path in a shard starts with constraints that no branch has shown. */
    bool in_shard = *sx_get_option(home->cx, "resume") || *sx_get_option(home->cx, "shard");
    path own = {origin_in(home, 'p'), handle, .on_track = which == IN_BODY && !in_shard};
    own.has_seed = run_has_seed;
    own.symbols_are_secrets = sx_const(home->cx, 1, 1);
    home->running_path = handle;
    run_block(which, &own, NULL);
    home->secrets_were_followed |= own.on_track;
}

static void body(sx_path *handle, void *user)
{
    (void)user;
    run_as_body(IN_BODY, handle);
}

static bool has_open_path(void)
{
    for (size_t i = 0; i < world.path_count; i++)
        if (world.paths[i].from.owner == home && world.paths[i].from.health == SOUND)
            return true;
    return false;
}

void finish_open_paths(call *c)
{
    for (size_t i = 0; i < world.path_count && !is_busy(home) && !c->step->mistake; i++) {
        path *p = &world.paths[i];
        if (p->from.owner != home || p->from.health != SOUND)
            continue;
        call ending = {c->step, c->frame, .first = home, .in_doubt = home->odd_options};
        write_argument(&ending, "%s", p->from.label);
        announce(&ending, "sx_path_finish");
        sx_path_finish(p->handle);
    }
}

bool begin_run(call *c, const char *function, bool has_seed)
{
    c->wrong |= is_busy(home) || has_open_path();
    c->in_doubt |= home->odd_options || has_seed;
    announce(c, function);
    if (c->wrong || sx_error(home->cx) != SX_OK)
        return false;
    home->running = true;
    home->must_not_prove = has_seed;
    home->secrets_were_followed = false;
    run_has_seed = has_seed;
    return true;
}

void end_run(bool began, sx_verdict verdict)
{
    REQUIRE(began || verdict == SX_INVALID);
    if (!began)
        return;
    home->running = false;
    home->running_path = NULL;
    world.depth = 0;
    check_errors();
    REQUIRE(verdict == sx_get_report(home->cx)->verdict || world.short_of_memory);
    REQUIRE(verdict == SX_INVALID || sx_error(home->cx) == SX_OK || world.short_of_memory);
    REQUIRE(verdict != SX_PROVED || !home->must_not_prove);
}

static sx_body *pick_body(call *c)
{
    bool is_null = is_mistake(c);
    c->wrong |= is_null;
    write_argument(c, is_null ? "NULL" : "body");
    return is_null ? NULL : body;
}

static void explore(call *c)
{
    finish_open_paths(c);
    sx_context *cx = pick_first_context(c);
    sx_body *code = pick_body(c);
    bool began = begin_run(c, "sx_explore", false);
    sx_verdict verdict = sx_explore(cx, code, NULL);
    end_run(began, verdict);
    REQUIRE(verdict != SX_PROVED || home->secrets_were_followed || home->odd_options);
}

static void follow_input(call *c)
{
    finish_open_paths(c);
    bool flips = roll_die(c) % 2;
    sx_context *cx = pick_first_context(c);
    sx_body *code = pick_body(c);
    const sx_input *input = pick_input(c);
    bool began = begin_run(c, flips ? "sx_flip" : "sx_replay", true);
    end_run(began, (flips ? sx_flip : sx_replay)(cx, code, NULL, input));
}

static void replay_own_fault(call *c)
{
    const sx_report *report = sx_get_report(home->cx);
    if (!report->fault_count || is_busy(home) || has_open_path())
        return;
    write_argument(c, "cx, body, sx_get_report(cx)->faults[0]->input");
    c->first = home;
    bool began = begin_run(c, "sx_replay", true);
    end_run(began, sx_replay(home->cx, body, NULL, report->faults[0]->input));
}

static void explore_with(const call *c, const char *settings)
{
    call setting = {c->step, .frame = c->frame};
    write_argument(&setting, "cx, \"%s\"", settings);
    announce_rejectable(&setting, "sx_set_options");
    REQUIRE(sx_set_options(home->cx, settings) == SX_OK);
    home->odd_options = true;
    explore(&(call){c->step, .frame = c->frame});
}

static void merge(call *c)
{
    static const char *const folders[] = {"results", "shard", NULL};
    finish_open_paths(c);
    if (!is_busy(home) && roll_die(c) % 4 != 3) {
        explore_with(c, "split=2 out=results");
        REQUIRE(sx_set_options(home->cx, "split=0 out=shard") == SX_OK);
    }
    sx_context *cx = pick_first_context(c);
    size_t count = 1 + (roll_die(c) % 4 == 3);
    if (is_mistake(c)) {
        count = roll_die(c) % 2 ? COUNT_OF(folders) : 0;
        c->wrong = true;
    }
    write_argument(c, "{\"results\", \"shard\", NULL}, %zu", count);
    c->in_doubt = true;
    bool began = begin_run(c, "sx_merge_shards", false);
    /* No body runs, so its callbacks are as those of manual paths. */
    home->running &= !began;
    end_run(began, sx_merge_shards(cx, folders, count));
}

static void run_test(call *c)
{
    finish_open_paths(c);
    sx_context *cx = pick_first_context(c);
    sx_test test = {sizeof test, "fuzzed", .body = pick_body(c)};
    if (is_mistake(c)) {
        test.size = roll_die(c) % 2 ? 0 : SIZE_MAX;
        c->wrong = true;
    }
    write_argument(c, "/* size %zu */", test.size);
    /* It leaves a folder of its own in "out", which other runs will not replace. */
    home->odd_options |= sx_get_option(home->cx, "out")[0] != '\0';
    bool began = begin_run(c, "sx_run_test", false);
    const char *message = NULL;
    sx_test_result result = sx_run_test(cx, &test, &message);
    REQUIRE(message && (result == SX_TEST_PASSED) == !message[0]);
    sx_verdict verdict = began ? sx_get_report(cx)->verdict : SX_INVALID;
    REQUIRE((result == SX_TEST_PASSED) == (verdict == SX_PROVED) || world.short_of_memory);
    end_run(began, verdict);
}

const action run_actions[] = {{set_callbacks, 6, 0, 0},
                              {explore, 8, 0, 0},
                              {follow_input, 3, 0, 0},
                              {replay_own_fault, 2, 0, 0},
                              {merge, 1, 0, 0},
                              {run_test, 1, 0, 0},
                              {0}};
