#include "cli/command.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/confinement.h"
#include "cli/entry.h"
#include "cli/flags.h"
#include "cli/flip.h"
#include "cli/output.h"
#include "cli/program.h"
#include "cli/report.h"
#include "cli/reproducer.h"
#include "cli/world.h"

static sx_context *running;

static void interrupt(int number)
{
    (void)number;
    sx_interrupt(running); /* NOLINT(bugprone-signal-handler): it is documented as safe */
}

/* The first signal ends the run with a valid report, and a second ends the process. */
static void catch_interrupts(sx_context *cx)
{
    running = cx;
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* Under nohup, the run is meant to go on. */
    struct sigaction earlier;
    if (sigaction(SIGHUP, NULL, &earlier) == 0 && earlier.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
}

static int exit_status(sx_verdict verdict)
{
    static const int statuses[] = {[SX_UNKNOWN] = EXIT_UNKNOWN,
                                   [SX_PROVED] = EXIT_PROVED,
                                   [SX_REFUTED] = EXIT_REFUTED,
                                   [SX_INVALID] = EXIT_ERROR};
    return statuses[verdict];
}

/* Every entry that takes no data is called through one function, so shards need its name, and
 * what the flags declare. That is hashed, since it may be longer than a label. */
static void label_with_entry(sx_context *cx, const entry *e, const arguments *a)
{
    const uint64_t prime = UINT64_C(0x100000001b3);
    uint64_t hash = 0;
    for (const declaration *d = a->declared; d < a->declared + a->declared_count; d++) {
        hash = (((hash + d->kind + 1) * prime + d->least) * prime + d->most) * prime;
        for (const char *at = d->text; *at; at++)
            hash = (hash ^ (uint8_t)*at) * prime;
    }
    char label[4096], world[sizeof "+ffffffffffffffff"] = "";
    if (a->declared_count)
        snprintf(world, sizeof world, "+%" PRIx64, hash);
    snprintf(label, sizeof label, "%s%s %s", e->name, world, sx_get_option(cx, "label"));
    sx_set_option(cx, "label", label);
}

static int merge(sx_context *cx, const arguments *a)
{
    sx_verdict verdict = sx_merge_shards(cx, (const char *const *)a->inputs, a->input_count);
    print_results(cx, a);
    return exit_status(verdict);
}

static sx_target *target_of(const entry *e)
{
    return world_is_planned() ? sx_call_target_ : (sx_target *)e->code;
}

static int run(sx_context *cx, const arguments *a, entry *e)
{
    bool on_terminal = isatty(STDERR_FILENO);
    if (on_terminal)
        sx_set_callbacks(
            cx, &(sx_callbacks){.size = sizeof(sx_callbacks), .on_progress = show_progress});
    if (a->command == COMMAND_RUN)
        label_with_entry(cx, e, a);
    /* Raw bytes would not say where the data ends and a file starts. */
    if (a->declared_count && strcmp(sx_get_option(cx, "out.format"), "auto") == 0)
        sx_set_option(cx, "out.format", "ktest");
    catch_interrupts(cx);
    sx_verdict verdict = a->command == COMMAND_EQUIV ? sx_compare(cx, &e->comparison)
                         : a->has_size ? sx_explore_target(cx, target_of(e), a->least, a->most)
                                       : sx_prove(cx, sx_call_entry_, NULL);
    if (on_terminal)
        end_progress();
    print_results(cx, a);
    const char *out = sx_get_option(cx, "out");
    if (verdict != SX_INVALID && !present_faults(sx_get_report(cx), a, out))
        return EXIT_ERROR;
    return a->splits && verdict == SX_UNKNOWN ? EXIT_SUCCESS : exit_status(verdict);
}

typedef struct {
    sx_target *target;
    const sx_input *input;
} target_call;

/* The copy is a block of exactly the data's size, whose edges a memory checker knows. */
static void call_target(void *user)
{
    const target_call *call = user;
    size_t size;
    const uint8_t *bytes = sx_input_bytes(call->input, &size);
    uint8_t *copy = malloc(size); /* NOLINT(clang-analyzer-optin.portability.UnixAPI) */
    if (!copy && size) {
        complain("out of memory");
        exit(EXIT_ERROR);
    }
    if (size)
        memcpy(copy, bytes, size);
    call->target(copy, size);
    free(copy);
}

static int replay_natively(sx_context *cx, entry *e, const sx_input *input, bool is_data)
{
    target_call call = {target_of(e), input};
    fflush(stdout);
    sx_status status = is_data ? sx_run_native(cx, call_target, &call, input)
                               : sx_run_native(cx, sx_call_entry_, NULL, input);
    if (status != SX_OK) {
        complain("%s", cause_of(cx));
        return EXIT_ERROR;
    }
    puts("the real call returned");
    return EXIT_PROVED;
}

/* A .ktest does not say whether its first object was a target's data, or an input that the entry
 * made itself and called "data". An entry of the second kind asks for more than the file has. */
static bool holds_data(sx_context *cx, const entry *e, const sx_input *input)
{
    const char *name = sx_input_at(input, 0, NULL, NULL);
    if (!name || strcmp(e->name, "main") == 0 || (name[0] && strcmp(name, "data") != 0))
        return false;
    if (!name[0])
        return true;
    sx_context *trial = sx_context_new();
    sx_set_options(trial, "confirm=off out=''");
    sx_set_option(trial, "max-steps", sx_get_option(cx, "max-steps"));
    sx_set_option(trial, "max-time", sx_get_option(cx, "max-time"));
    sx_replay_target(trial, target_of(e), input);
    bool fits = sx_error(trial) != SX_ERROR_ARGUMENT;
    sx_context_free(trial);
    return fits;
}

static bool has_names(const sx_input *input)
{
    const char *first = sx_input_at(input, 0, NULL, NULL);
    return !first || first[0];
}

/* Takes the input over. */
static int replay_input(sx_context *cx, const arguments *a, entry *e, sx_input *input, bool is_data)
{
    is_data |= a->has_size || entry_is_fuzz_target(e);
    int status;
    if (input && a->runs_natively) {
        status = replay_natively(cx, e, input, is_data);
    } else {
        if (input && a->command == COMMAND_EQUIV)
            sx_replay_comparison(cx, &e->comparison, input);
        else if (input && is_data)
            sx_replay_target(cx, target_of(e), input);
        else if (input)
            sx_replay_property(cx, sx_call_entry_, NULL, input);
        /* A replay always has one gap: the other inputs. */
        const sx_report *report = sx_get_report(cx);
        bool clean = report->verdict == SX_UNKNOWN && report->paths == 1 && report->gap_count == 1;
        status = clean ? EXIT_PROVED : exit_status(report->verdict);
        if (clean && !a->prints_json && !a->shows_statistics)
            print_clean_replay(report);
        else
            print_results(cx, a);
        if (program.main && status != EXIT_ERROR && !a->prints_json && has_names(input))
            reproducer_print(input, program.name);
    }
    sx_input_free(input);
    sx_clear_error(cx);
    return status;
}

static int replay_hex(sx_context *cx, const arguments *a, entry *e, const char *hex, bool is_data)
{
    size_t size = strlen(hex) / 2;
    if (strlen(hex) % 2 || hex[strspn(hex, "0123456789abcdefABCDEF")]) {
        complain("bytes are written as pairs of hexadecimal digits, not as \"%s\"", hex);
        return EXIT_ERROR;
    }
    uint8_t *bytes = malloc(size + 1);
    for (size_t i = 0; bytes && i < size; i++)
        bytes[i] = (uint8_t)strtoul((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16);
    sx_input *input = sx_input_from_bytes(cx, bytes, size);
    free(bytes);
    return replay_input(cx, a, e, input, is_data);
}

static int worse_status(int a, int b)
{
    static const int ranks[] = {
        [EXIT_PROVED] = 0, [EXIT_UNKNOWN] = 1, [EXIT_REFUTED] = 2, [EXIT_ERROR] = 3};
    return ranks[a] > ranks[b] ? a : b;
}

static bool holds_files(const arguments *a, sx_input *const *inputs)
{
    bool found = false;
    for (size_t i = 0; i < a->declared_count; i++)
        found |= a->declared[i].kind == DECLARED_FILE;
    const char *name;
    declaration d;
    for (size_t i = 0; i < a->input_count; i++)
        for (size_t k = 0; (name = sx_input_at(inputs[i], k, NULL, NULL)); k++)
            found |= world_declaration_of(name, 0, &d) && d.kind == DECLARED_FILE;
    return found;
}

/* Real calls cannot see the user's files, so their inputs are read beforehand. */
static bool prepare_real_calls(sx_context *cx, const arguments *a, sx_input **inputs)
{
    if (program.main && a->input_count + (a->values != NULL) != 1)
        return complain("a program ends the process, so --native takes one input for it");
    for (size_t i = 0; i < a->input_count; i++)
        if (!(inputs[i] = sx_input_load(cx, a->inputs[i])))
            return complain("%s", cause_of(cx));
    return a->is_unconfined ||
           confine_process(sx_get_option(cx, "allow-reads"), holds_files(a, inputs));
}

/* Takes over those that are `loaded`. */
static int replay_all(sx_context *cx, const arguments *a, entry *e, sx_input **loaded)
{
    int status = a->data ? replay_hex(cx, a, e, a->data, true) : EXIT_PROVED;
    if (a->values)
        status = worse_status(status, replay_hex(cx, a, e, a->values, false));
    for (size_t i = 0; i < a->input_count; i++) {
        if (!a->prints_json)
            printf("%s: ", a->inputs[i]);
        fflush(stdout);
        sx_input *input = loaded[i] ? loaded[i] : sx_input_load(cx, a->inputs[i]);
        loaded[i] = NULL;
        if (a->command == COMMAND_REPLAY && !a->declared_count && !e->makes_own_world)
            world_plan_for(input);
        bool is_open = a->command == COMMAND_REPLAY && !a->has_size && !entry_is_fuzz_target(e);
        int outcome = replay_input(cx, a, e, input, is_open && holds_data(cx, e, input));
        if (outcome == EXIT_ERROR && !a->prints_json)
            puts("not run");
        status = worse_status(status, outcome);
    }
    return status;
}

static int replay(sx_context *cx, const arguments *a, entry *e)
{
    sx_input **loaded = calloc(a->input_count + 1, sizeof(sx_input *));
    bool is_ready =
        loaded ? !a->runs_natively || prepare_real_calls(cx, a, loaded) : complain("out of memory");
    int status = loaded && is_ready ? replay_all(cx, a, e, loaded) : EXIT_ERROR;
    for (size_t i = 0; loaded && i < a->input_count; i++)
        sx_input_free(loaded[i]);
    free(loaded);
    return status;
}

/* The command's own defaults, which SYMEXE_OPTIONS may still override. */
static bool set_defaults(sx_context *cx)
{
    const char *settings = getenv("SYMEXE_OPTIONS");
    if (sx_error(cx) != SX_OK || sx_set_options(cx, "confirm=native") != SX_OK ||
        (settings && sx_set_options(cx, settings) != SX_OK))
        return complain("%s", cx ? cause_of(cx) : "out of memory");
    return true;
}

static bool wants_program(const arguments *a)
{
    return !program.main && (a->command == COMMAND_RUN || a->command == COMMAND_REPLAY) &&
           is_program_file(a->library);
}

static int start_program(const arguments *a, char *const *words)
{
    if (a->has_size || a->data || (a->entry && strcmp(a->entry, "main") != 0))
        complain("%s is an executable, whose entry is main; for --entry, --size and --data, build "
                 "a shared object, with -shared -fPIC",
                 a->library);
    else
        program_start(a->library, words);
    return EXIT_ERROR;
}

static int dispatch(sx_context *cx, const arguments *a, char *const *words)
{
    entry e;
    if (a->command == COMMAND_HELP)
        print_help(stdout);
    else if (a->command == COMMAND_VERSION)
        printf("symexe %s\n", sx_version());
    else if (a->command == COMMAND_REPORT)
        return start_report_program(a->results);
    else if (a->command == COMMAND_FLAGS)
        return print_flags(a->inputs);
    else if (a->command == COMMAND_MERGE)
        return merge(cx, a);
    else if (wants_program(a))
        return start_program(a, words);
    else if (!entry_load(&e, a))
        return EXIT_ERROR;
    else if (a->command == COMMAND_FLIP)
        return flip_corpus(cx, a, (sx_target *)e.code);
    else if (a->command == COMMAND_EQUIV)
        return a->input_count || a->values ? replay(cx, a, &e) : run(cx, a, &e);
    else
        return a->command == COMMAND_RUN ? run(cx, a, &e) : replay(cx, a, &e);
    return EXIT_SUCCESS;
}

/* One block, for free(). Parsing cuts and reorders the words that it is given. */
static char **copy_of_words(int count, char *const *words)
{
    size_t size = ((size_t)count + 1) * sizeof *words;
    for (int i = 0; i < count; i++)
        size += strlen(words[i]) + 1;
    char **copy = calloc(1, size), *text = copy ? (char *)(copy + count + 1) : NULL;
    for (int i = 0; copy && i < count; i++)
        text = stpcpy(copy[i] = text, words[i]) + 1;
    return copy;
}

int command_main(int argc, char **argv)
{
    signal(SIGXFSZ, SIG_IGN); /* so that output past the limit is an error like any other */
    sx_context *cx = sx_context_new();
    arguments a = {0};
    char **words = copy_of_words(argc, argv);
    bool ready = (words || complain("out of memory")) && set_defaults(cx) &&
                 arguments_parse(&a, cx, argc, argv);
    int status = ready ? dispatch(cx, &a, words) : EXIT_ERROR;
    if (fflush(stdout) != 0 || ferror(stdout)) {
        complain("cannot write the report to standard output");
        status = EXIT_ERROR;
    }
    running = NULL;
    free(words);
    arguments_free(&a);
    sx_context_free(cx);
    return status;
}
