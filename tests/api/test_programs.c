/* Random programs get the same faults and paths as brute force, in every way of driving.
 * Two arguments, a first seed and a count, make a longer run. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "api/program.h"
#include "common/unit.h"
#include "support/hash.h"
#include "support/vector.h"

enum { MOST_ROUTES = 48, MOST_CASES = 4096, SEEDS_PER_DEAD_END = 12 };

static uint64_t first_seed = 0, seed_count = 25;

typedef bool fault_set[MOST_INSTRUCTIONS][FAULT_KIND_COUNT];

typedef struct {
    uint64_t hash;
    uint32_t sample; /* an input that takes it */
    unsigned visits;
} route;

typedef struct {
    uint64_t seed;
    program code;
    const char *mode;
    sx_context *cx;
    /* What brute force found. */
    fault_set expected;
    size_t route_count;
    route routes[MOST_ROUTES];
    /* What the library found. */
    fault_set found;
    machine last;
    size_t case_count;
    sx_input *cases[MOST_CASES];
} trial;

static void require(const trial *t, bool holds, const char *what)
{
    if (holds)
        return;
    sx_print_report(sx_get_report(t->cx), stderr);
    fail_msg("program %" PRIu64 ", %s: expected %s", t->seed, t->mode, what);
}

#define REQUIRE(t, condition) require(t, condition, #condition)

static route *find_route(trial *t, uint64_t hash)
{
    for (size_t i = 0; i < t->route_count; i++)
        if (t->routes[i].hash == hash)
            return &t->routes[i];
    return NULL;
}

/* Returns false for a program that is too much for the oracle, or for a quick test. */
static bool try_every_input(trial *t)
{
    uint32_t count = ONE_BYTE_ONLY + (t->code.shape == BUFFER ? 256 : 0);
    for (uint32_t input = 0; input < count; input++) {
        outcome o = run_concretely(&t->code, input);
        route *r = o.end == FINISHED ? find_route(t, o.at.route) : NULL;
        if (o.end == BEYOND_THE_ORACLE ||
            (o.end == FINISHED && !r && t->route_count == MOST_ROUTES))
            return false;
        if (o.end == FAULTED)
            t->expected[o.at.pc][o.kind] = true;
        else if (o.end == FINISHED && !r)
            t->routes[t->route_count++] = (route){o.at.route, input, 0};
        else if (r && hash_word(input) < hash_word(r->sample))
            r->sample = input;
    }
    return true;
}

static uint32_t number_of(const sx_input *input)
{
    size_t size;
    const uint8_t *bytes = sx_input_bytes(input, &size);
    return size == 1 ? ONE_BYTE_ONLY | bytes[0] : bytes[size - 2] | (uint32_t)bytes[size - 1] << 8;
}

static outcome outcome_of(const trial *t, const sx_input *input)
{
    return run_concretely(&t->code, number_of(input));
}

/* The path admits an input that brute force sent this way, and computes the same values for it. */
static void check_ending(trial *t, const machine *m, sx_path *path)
{
    const route *r = find_route(t, m->at.route);
    uint64_t fixed;
    t->last = *m;
    if (!r) {
        REQUIRE(t, !"a route that some input takes");
        return;
    }
    uint32_t input = sx_as_const(m->input, &fixed) ? (uint32_t)fixed : r->sample;
    outcome o = run_concretely(&t->code, input);
    sx_expr chosen = sx_eq(m->input, sx_lit(input));
    REQUIRE(t, o.end == FINISHED && o.at.route == m->at.route);
    REQUIRE(t, sx_query(path, chosen) == SX_POSSIBLE);
    for (size_t i = 0; i < REGISTERS; i++) {
        sx_expr differs = sx_ne(m->registers[i], sx_lit((int64_t)o.registers[i]));
        REQUIRE(t, sx_query(path, sx_and(chosen, differs)) == SX_IMPOSSIBLE);
    }
}

static void body(sx_path *path, void *user)
{
    trial *t = user;
    machine m;
    machine_start(&m, &t->code, path);
    for (sx_expr question; machine_run(&m, path, &question);)
        program_decide(&t->code, &m.at,
                       sx_width(question) == 1 ? sx_branch(path, question)
                                               : sx_enumerate(path, question));
    check_ending(t, &m, path);
}

static void keep_case(trial *t, const sx_input *input)
{
    for (size_t i = 0; i < t->case_count; i++)
        if (number_of(t->cases[i]) == number_of(input))
            return;
    REQUIRE(t, t->case_count < MOST_CASES);
    t->cases[t->case_count++] = sx_input_copy(input);
}

static void count_path(const sx_input *input, void *user)
{
    trial *t = user;
    outcome o = outcome_of(t, input);
    REQUIRE(t, o.end == FINISHED && o.at.route == t->last.at.route);
    find_route(t, o.at.route)->visits++;
    keep_case(t, input);
}

static void note_fault(const sx_fault *fault, void *user)
{
    trial *t = user;
    outcome o = outcome_of(t, fault->input);
    uint64_t pc = fault->frame_count ? fault->frames[0]->address : 0;
    REQUIRE(t, o.end == FAULTED && o.at.pc == pc && !strcmp(fault_kind_name(o.kind), fault->kind));
    REQUIRE(t, fault->confirmed == (strcmp(t->mode, "manual") != 0));
    t->found[pc][o.kind] = true;
    keep_case(t, fault->input);
}

static double pseudo_priority(const sx_path *path, void *user)
{
    (void)path;
    return (double)(hash_word(((trial *)user)->last.at.route) % 8);
}

static void start(trial *t, const char *mode, sx_callbacks callbacks)
{
    t->mode = mode;
    memset(t->found, 0, sizeof t->found);
    for (size_t i = 0; i < t->route_count; i++)
        t->routes[i].visits = 0;
    while (t->case_count)
        sx_input_free(t->cases[--t->case_count]);
    callbacks.size = sizeof callbacks;
    callbacks.user = t;
    callbacks.on_fault = note_fault;
    REQUIRE(t, sx_set_callbacks(t->cx, &callbacks) == SX_OK);
}

static void compare_findings(trial *t)
{
    REQUIRE(t, memcmp(t->found, t->expected, sizeof t->found) == 0);
    for (size_t i = 0; i < t->route_count; i++)
        REQUIRE(t, t->routes[i].visits == 1);
}

static void compare_report(trial *t)
{
    compare_findings(t);
    const sx_report *report = sx_get_report(t->cx);
    bool faults = memchr(t->expected, true, sizeof t->expected);
    REQUIRE(t, report->verdict == (faults ? SX_REFUTED : t->route_count ? SX_PROVED : SX_UNKNOWN));
    REQUIRE(t, report->complete && report->paths == t->route_count);
}

static void explore(trial *t, const char *search)
{
    start(t, search, (sx_callbacks){.on_input = count_path, .priority = pseudo_priority});
    sx_set_option(t->cx, "search", search);
    sx_explore(t->cx, body, t);
    compare_report(t);
}

static void replay_cases(trial *t)
{
    t->mode = "replay";
    sx_set_callbacks(t->cx, NULL);
    for (size_t i = 0; i < t->case_count; i++) {
        outcome o = outcome_of(t, t->cases[i]);
        sx_verdict verdict = sx_replay(t->cx, body, t, t->cases[i]);
        const sx_report *report = sx_get_report(t->cx);
        REQUIRE(t, verdict == (o.end == FAULTED ? SX_REFUTED : SX_UNKNOWN));
        REQUIRE(t, report->paths == (o.end == FINISHED));
        REQUIRE(t, o.end != FAULTED || !strcmp(report->faults[0]->kind, fault_kind_name(o.kind)));
    }
}

static void give_machine(sx_path *path, const machine *original)
{
    machine *copy = test_malloc(sizeof *copy);
    *copy = *original;
    sx_path_set_data(path, copy);
}

static bool copy_machine(sx_path *parent, sx_path *child, sx_expr condition, void *user)
{
    REQUIRE(user, sx_width(condition) == 1);
    give_machine(child, sx_path_data(parent));
    return true;
}

static void free_machine(sx_path *path, void *user)
{
    (void)user;
    test_free(sx_path_data(path));
}

/* The side that does not get the example's value meets the same question again. */
static void step_manually(trial *t, sx_path *path)
{
    machine *m = sx_path_data(path);
    sx_expr question;
    if (!machine_run(m, path, &question)) {
        if (sx_path_alive(path))
            check_ending(t, m, path);
        sx_path_finish(path);
        return;
    }
    uint64_t answer = sx_example(path, question);
    sx_sides sides = sx_fork(path, sx_eq(question, sx_lit((int64_t)answer)));
    REQUIRE(t, sides.if_true == path);
    program_decide(&t->code, &m->at, answer);
    sx_schedule(sides.if_false);
    sx_schedule(path);
}

static void drive_manually(trial *t, const char *search)
{
    start(t, "manual",
          (sx_callbacks){.on_fork = copy_machine,
                         .on_release = free_machine,
                         .on_input = count_path,
                         .priority = pseudo_priority});
    sx_set_option(t->cx, "search", search);
    sx_path *path = sx_path_new(t->cx);
    machine m;
    machine_start(&m, &t->code, path);
    give_machine(path, &m);
    for (; path; path = sx_next_path(t->cx))
        step_manually(t, path);
    compare_report(t);
}

static void keep_flip(const sx_input *input, void *user) { keep_case(user, input); }

/* One seed for each whole path is enough. An access has several checks, so seeds that stop at the
 * same instruction may still lead to different flips. */
static bool is_new_seed(trial *t, size_t index)
{
    outcome o = outcome_of(t, t->cases[index]);
    if (o.end == FINISHED)
        return !find_route(t, o.at.route)->visits;
    unsigned alike = 0;
    for (size_t i = 0; i < index; i++) {
        outcome earlier = outcome_of(t, t->cases[i]);
        alike += earlier.at.route == o.at.route && earlier.at.pc == o.at.pc;
    }
    return alike < SEEDS_PER_DEAD_END;
}

static void flip(trial *t, const sx_input *seed, outcome o)
{
    sx_verdict verdict = sx_flip(t->cx, body, t, seed);
    REQUIRE(t, verdict == SX_REFUTED || (verdict == SX_UNKNOWN && o.end != FAULTED));
    REQUIRE(t, sx_get_report(t->cx)->paths == (o.end == FINISHED));
    if (o.end == FINISHED) {
        REQUIRE(t, t->last.at.route == o.at.route);
        find_route(t, o.at.route)->visits++;
    }
}

static void close_over_flips(trial *t)
{
    start(t, "seeded", (sx_callbacks){.on_input = keep_flip});
    sx_input *zeros = sx_input_from_bytes(t->cx, "\0", 2);
    flip(t, zeros, run_concretely(&t->code, 0));
    sx_input_free(zeros);
    for (size_t i = 0; i < t->case_count; i++)
        if (is_new_seed(t, i))
            flip(t, t->cases[i], outcome_of(t, t->cases[i]));
    compare_findings(t);
}

static void drive_in_every_way(trial *t)
{
    static const char *const searchers[] = {"dfs", "bfs", "random", "best-first", "custom"};
    t->cx = sx_context_new();
    t->mode = "set-up";
    REQUIRE(t, sx_set_options(t->cx, "max-faults=unlimited confirm=all") == SX_OK);
    for (int kind = FAULT_OUT_OF_BOUNDS_READ; kind < FAULT_KIND_COUNT; kind++) {
        char name[64];
        snprintf(name, sizeof name, "check.%s", fault_kind_name((fault_kind)kind));
        REQUIRE(t, sx_set_option(t->cx, name, t->code.checked[kind] ? "fault" : "off") == SX_OK);
    }
    for (size_t i = 0; i < COUNT_OF(searchers); i++)
        explore(t, searchers[i]);
    replay_cases(t);
    drive_manually(t, searchers[hash_word(t->seed) % COUNT_OF(searchers)]);
    replay_cases(t);
    close_over_flips(t);
    replay_cases(t);
    start(t, "done", (sx_callbacks){0});
    sx_context_free(t->cx);
}

static void programs_agree_with_brute_force(void **state)
{
    (void)state;
    static trial t;
    uint64_t programs = 0, routes = 0, faults = 0;
    for (uint64_t seed = first_seed; seed < first_seed + seed_count; seed++) {
        t = (trial){.seed = seed};
        program_generate(&t.code, seed);
        if (!try_every_input(&t))
            continue;
        drive_in_every_way(&t);
        programs++;
        routes += t.route_count;
        for (size_t pc = 0; pc < t.code.length; pc++)
            for (size_t kind = 0; kind < FAULT_KIND_COUNT; kind++)
                faults += t.expected[pc][kind];
    }
    print_message("# %" PRIu64 " programs, %" PRIu64 " paths, %" PRIu64 " faults\n", programs,
                  routes, faults);
    assert_true(2 * programs >= seed_count && routes + faults > programs);
}

int main(int count, char **arguments)
{
    if (count == 3) {
        first_seed = strtoull(arguments[1], NULL, 10);
        seed_count = strtoull(arguments[2], NULL, 10);
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(programs_agree_with_brute_force)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
