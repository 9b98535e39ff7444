/* The calls on contexts, reports and inputs, and what else a host may do: jump, or run short. */
#include <string.h>

#include "common/failing_malloc.h"
#include "misuse/fuzzer/world.h"

static void reset_or_renew(call *c)
{
    bool renews = roll_die(c) % 3 == 2;
    sx_context *cx = pick_context(c);
    context *x = c->first;
    c->wrong |= is_busy(x);
    /* The frames above may hold handles of the second context, which could not then be checked. */
    if (!c->wrong && c->frame->block != IN_MAIN)
        return;
    announce(c, renews ? "sx_context_free" : "sx_reset");
    if (c->wrong) {
        (renews ? sx_context_free : sx_reset)(cx);
        return;
    }
    world.is_freeing = renews;
    (renews ? sx_context_free : sx_reset)(cx);
    world.is_freeing = false;
    if (renews && x == &world.contexts[0])
        world.kept_path = NULL;
    (renews ? open_context : forget_reset_context)(x);
    REQUIRE(sx_error(x->cx) == SX_OK || world.short_of_memory);
}

static void clear_error(call *c)
{
    sx_context *cx = pick_context(c);
    announce(c, "sx_clear_error");
    sx_clear_error(cx);
    if (cx) {
        c->first->must_err = false;
        /* The call that this block is inside may still fail. */
        c->first->may_err &= c->frame->block != IN_MAIN;
    }
}

static void fail(call *c)
{
    sx_context *cx = pick_context(c);
    c->wrong = true;
    announce(c, "sx_fail");
    sx_fail(cx, roll_die(c) % 2 ? "no" : NULL);
}

static void interrupt(call *c)
{
    bool clears = roll_die(c) % 2;
    sx_context *cx = pick_context(c);
    announce(c, clears ? "sx_clear_interrupt" : "sx_interrupt");
    if (clears)
        sx_clear_interrupt(cx);
    else
        sx_interrupt(cx);
}

static void set_unwind(call *c)
{
    sx_context *cx = pick_context(c);
    bool unwinds = roll_die(c) % 2;
    write_argument(c, unwinds ? "true" : "false");
    announce(c, "sx_set_unwind");
    sx_set_unwind(cx, unwinds);
}

static const char *pick_settings(call *c)
{
    static const char *const plain[] = {
        "search=bfs",       "search=random",    "search=best-first",  "search=dfs",
        "confirm=all",      "confirm=off",      "solver.stages=none", "solver.stages=-rewrite",
        "max-faults=1",     "max-steps=20",     "max-depth=1",        "max-paths=2",
        "check.leak=fault", "solver.cache=off", "max-memory=100K",    "check.uninitialized=fault",
        "seed=7",           "merge=on",         "out=results",        "strict=on"};
    static const char *const odd[] = {"search=custom",
                                      "check.signed-overflow=fork check.lossy-cast=fork",
                                      "check.sign-change=fault",
                                      "split=2 out=results",
                                      "split=0 shard=results/shards/0001.shard out=shard",
                                      "resume=results"};
    static const char *const wrong[] = {NULL, "search", "serach=bfs", "max-paths=0", "seed=\"1"};
    uint64_t die = roll_die(c);
    const char *settings = plain[die % COUNT_OF(plain)];
    if (is_mistake(c)) {
        settings = wrong[die % COUNT_OF(wrong)];
        c->wrong = true;
    } else if (roll_die(c) % 5 == 4 && c->first) {
        settings = odd[die % COUNT_OF(odd)];
        c->first->odd_options = true;
    }
    write_argument(c, "\"%s\"", settings ? settings : "(null)");
    return settings;
}

static void set_options(call *c)
{
    uint64_t way = roll_die(c) % 4;
    sx_context *cx = pick_first_context(c);
    const char *settings = pick_settings(c), *equals = settings ? strchr(settings, '=') : NULL;
    bool is_single = equals && !strchr(settings, ' ');
    c->wrong |= is_busy(c->first);
    char name[LABEL_BYTES];
    if (way == 1 && is_single) {
        snprintf(name, sizeof name, "%.*s", (int)(equals - settings), settings);
        announce_rejectable(c, "sx_set_option");
        check_status(c, sx_set_option(cx, name, equals + 1));
        REQUIRE(c->wrong || sx_get_option(cx, name));
    } else if (way == 2 && is_single) {
        FILE *file = fopen("options", "w");
        REQUIRE(file && fputs(settings, file) >= 0 && fclose(file) == 0);
        announce_rejectable(c, "sx_load_options");
        check_status(c, sx_load_options(cx, "options"));
    } else {
        announce_rejectable(c, "sx_set_options");
        check_status(c, sx_set_options(cx, settings));
    }
}

static void read_report(call *c)
{
    sx_context *cx = pick_context(c);
    announce(c, "sx_get_report");
    const sx_report *report = sx_get_report(cx);
    REQUIRE(sx_error(cx) == SX_OK || report->verdict == SX_INVALID);
    if (report->verdict == SX_PROVED)
        REQUIRE(!c->first->must_not_prove && report->complete && !report->fault_count);
    else if (report->verdict != SX_REFUTED)
        REQUIRE(report->reason && report->reason[0]);

    char text[64];
    FILE *file = fopen("/dev/null", "w");
    sx_print_report(report, file);
    REQUIRE(sx_print_report_json(report, file) == SX_OK || world.short_of_memory);
    fclose(file);
    REQUIRE(sx_report_format(report, text, sizeof text) >= strlen(text));
    REQUIRE(strstr(text, sx_verdict_name(report->verdict)));
}

static void make_input(call *c)
{
    uint64_t bytes[] = {roll_die(c), roll_die(c)};
    size_t size = 1 + roll_die(c) % sizeof bytes, index = roll_die(c) % INPUTS;
    sx_context *cx = pick_context(c);
    bool is_null = is_mistake(c);
    c->wrong |= is_null;
    write_argument(c, "%s, %zu", is_null ? "NULL" : "bytes", size);
    announce(c, "sx_input_from_bytes");
    sx_input_free(world.inputs[index]);
    world.inputs[index] = sx_input_from_bytes(cx, is_null ? NULL : bytes, size);
    REQUIRE(!world.inputs[index] == c->wrong || world.short_of_memory);
}

static void save_and_load(call *c)
{
    const char *file = roll_die(c) % 2 ? "input.ktest" : "input";
    const sx_input *input = world.inputs[roll_die(c) % INPUTS];
    bool saved = sx_input_save(input, file) == SX_OK;
    REQUIRE(saved || world.short_of_memory);
    sx_context *cx = pick_context(c);
    if (is_mistake(c)) {
        file = roll_die(c) % 2 ? "missing" : NULL;
        c->wrong = true;
    }
    write_argument(c, "\"%s\"", file ? file : "(null)");
    announce(c, "sx_input_load");
    sx_input *loaded = sx_input_load(cx, file);
    size_t size, loaded_size, total = 0, part;
    const uint8_t *bytes = sx_input_bytes(input, &size);
    const uint8_t *loaded_bytes = sx_input_bytes(loaded, &loaded_size);
    REQUIRE(!loaded || !saved || (size == loaded_size && memcmp(bytes, loaded_bytes, size) == 0));
    const char *name;
    for (size_t i = 0; (name = sx_input_at(loaded, i, NULL, &part)); i++, total += part)
        REQUIRE(sx_input_find(loaded, name, NULL) && (part || !sx_input_value(loaded, "none")));
    REQUIRE(total == loaded_size && sx_input_type(loaded, 0) >= SX_VOID);
    sx_input_free(loaded);
}

static void jump_out(call *c)
{
    /* A context that is half freed cannot be used again. */
    if (c->frame->block == IN_MAIN || world.is_freeing)
        return;
    announce(c, "longjmp");
    longjmp(world.escape, 1);
}

static void run_short_of_memory(call *c)
{
    uint64_t die = roll_die(c);
    long successes = (long)((die >> 8) % (die % 2 ? 10 : 300));
    bool for_good = roll_die(c) % 4 == 3;
    write_argument(c, "%ld, %s", successes, for_good ? "true" : "false");
    announce(c, "fail_allocation_after");
    world.short_of_memory = true;
    fail_allocation_after(successes, for_good);
}

const action host_actions[] = {
    {reset_or_renew, 2, 0, 0}, {clear_error, 6, 0, 1},         {fail, 0, 0, 0},
    {interrupt, 0, 0, 0},      {set_unwind, 2, 0, 0},          {set_options, 8, 0, 0},
    {read_report, 4, 1, 4},    {make_input, 1, 0, 1},          {save_and_load, 1, 0, 1},
    {jump_out, 0, 0, 1},       {run_short_of_memory, 1, 0, 0}, {0}};
