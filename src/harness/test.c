/* The public function of test.h: a run, and the message that tells the user what to do next. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <symexe/symexe.h>

#include "explore/context.h"
#include "harness/real_run.h"
#include "harness/skipped.h"
#include "report/input.h"
#include "report/print.h"
#include "support/structure.h"
#include "support/text.h"

#define FAILURES_FOLDER "symexe-failures"

enum { PATH_BYTES = OPTION_TEXT_BYTES, LONGEST_FILE_NAME = 200 };

typedef struct {
    extension extension;
    heap *heap;
    char *message;
    sx_input *input; /* held here since a real call may leave by longjmp */
} test_state;

static void free_state(extension *self)
{
    test_state *state = (test_state *)self;
    free(state->message);
    sx_input_free(state->input);
    heap_free(state->heap, state);
}

static test_state *fresh_state(sx_context *cx)
{
    extension **slot = &cx->extensions[EXTENSION_TEST];
    if (*slot)
        free_state(*slot);
    test_state fresh = {.extension = {NULL, free_state}, .heap = &cx->shared.heap};
    *slot = heap_copy(fresh.heap, &fresh, sizeof fresh);
    return (test_state *)*slot;
}

/* The test's name, as a file's. */
static void write_file_name(writer *w, const char *name)
{
    for (size_t i = 0; name[i] && i < LONGEST_FILE_NAME; i++)
        write_bytes(w, is_letter(name[i]) || is_digit(name[i]) || name[i] == '-' ? &name[i] : "_",
                    1);
}

/* As all or part of a shell's word. */
static void write_quoted(writer *w, const char *text)
{
    const char *at = text;
    while (*at && (is_letter(*at) || is_digit(*at) || strchr("_-+./,@", *at)))
        at++;
    const char *quote = *at || at == text ? "'" : "";
    write_text(w, quote);
    for (; *text; text++)
        write_bytes(w, *text == '\'' ? "'\\''" : text, *text == '\'' ? 4 : 1);
    write_text(w, quote);
}

/* Tests share SYMEXE_OPTIONS, so each gets a folder of its own inside "out". */
static bool configure(sx_context *cx, const sx_test *test)
{
    if (test->options && sx_set_options(cx, test->options) != SX_OK) {
        error_record rejected = cx->error;
        context_fail(cx, "sx_run_test", SX_ERROR_OPTION, "%s", rejected.message);
    }
    context_read_environment(cx);
    char *out = cx->shared.options.out;
    if (out[0]) {
        mkdir(out, 0777); /* a failure shows when the run opens the folder */
        writer w = writer_to_buffer(out + strlen(out), OPTION_TEXT_BYTES - strlen(out));
        write_text(&w, "/");
        write_file_name(&w, test->name);
    }
    return sx_error(cx) == SX_OK;
}

static const char *save_input(const sx_test *test, const sx_fault *fault, size_t index,
                              char file[PATH_BYTES])
{
    if (test->input_file || fault->input_file)
        return test->input_file ? test->input_file : fault->input_file;
    writer w = writer_to_buffer(file, PATH_BYTES);
    write_text(&w, FAILURES_FOLDER "/");
    write_file_name(&w, test->name);
    if (index)
        write_format(&w, "-%zu", index + 1);
    write_text(&w, ".ktest");
    bool has_folder = mkdir(FAILURES_FOLDER, 0777) == 0 || errno == EEXIST;
    return has_folder && sx_input_save(fault->input, file) == SX_OK ? file : NULL;
}

static void write_own_command_line(writer *w)
{
    char program[PATH_BYTES] = "";
    bool known = readlink("/proc/self/exe", program, sizeof program - 1) > 0;
    write_quoted(w, known ? program : "THIS-PROGRAM");
    FILE *words = fopen("/proc/self/cmdline", "re");
    if (!words)
        return;
    char *word = NULL;
    for (size_t room = 0, index = 0; getdelim(&word, &room, '\0', words) > 0; index++) {
        if (index > 0) {
            write_text(w, " ");
            write_quoted(w, word);
        }
    }
    free(word);
    fclose(words);
}

static void write_replay_command(writer *w, const sx_test *test, const char *file)
{
    char here[PATH_BYTES];
    write_text(w, "  SYMEXE_REPLAY=");
    write_quoted(w, test->name);
    write_text(w, "=");
    if (file[0] != '/' && getcwd(here, sizeof here)) {
        write_quoted(w, here);
        write_text(w, "/");
    }
    write_quoted(w, file);
    write_text(w, test->property ? " CMOCKA_TEST_ABORT=1 gdb -q -ex run --args " : " ");
    write_own_command_line(w);
    write_text(w, "\n");
}

static void write_failure(FILE *stream, const sx_test *test, const sx_report *report)
{
    /* The error for a wrong signature has lines of its own, which are safe to show. */
    if (report->verdict == SX_INVALID && strstr(report->reason, "of the signature: "))
        fprintf(stream, "invalid: %s\n", report->reason);
    else
        sx_print_report(report, stream);
    writer w = writer_to_stream(stream);
    write_text(&w, report->fault_count ? "\n" : "");
    for (size_t i = 0; i < report->fault_count; i++) {
        char buffer[PATH_BYTES];
        const char *file = save_input(test, report->faults[i], i, buffer);
        if (!file) {
            write_format(&w, "The input of fault %zu could not be saved in %s: %s\n", i + 1,
                         FAILURES_FOLDER, strerror(errno));
            continue;
        }
        write_format(&w, "To run just the input of fault %zu%s:\n", i + 1,
                     test->property ? ", natively" : "");
        write_replay_command(&w, test, file);
    }
}

static sx_test_result fail(sx_context *cx, test_state *state, const sx_test *test)
{
    size_t size;
    FILE *stream = open_memstream(&state->message, &size);
    if (stream) {
        if (sx_error(cx) != SX_OK)
            fprintf(stream, "error: %s\n", sx_error_message(cx));
        else
            write_failure(stream, test, sx_get_report(cx));
        fclose(stream);
    }
    return SX_TEST_FAILED;
}

/* A pass shows no report, and would hide what the proof rests on. */
static sx_test_result pass(sx_context *cx, test_state *state)
{
    size_t size;
    FILE *stream = open_memstream(&state->message, &size);
    if (stream) {
        writer w = writer_to_stream(stream);
        print_caveats(&w, sx_get_report(cx));
        fclose(stream);
    }
    return SX_TEST_PASSED;
}

static sx_verdict run_on_input(sx_context *cx, const sx_test *test, const sx_input *input)
{
    return test->comparison ? sx_replay_comparison(cx, test->comparison, input)
           : test->body     ? sx_replay(cx, test->body, test->user, input)
                            : sx_replay_property(cx, test->property, test->user, input);
}

/* Whether the one saved input runs to its end with no fault. */
static bool input_passes(sx_context *cx, test_state *state, const sx_test *test, bool only_real)
{
    state->input = sx_input_load(cx, test->input_file);
    if (!state->input)
        return false;
    /* Once the fault is mended, the code may go on to ask for inputs that were never saved. */
    input_set_open_ended(state->input);
    if (!test->property || (sx_has_native_engine() && !only_real)) {
        sx_verdict verdict = run_on_input(cx, test, state->input);
        /* Where the engine falls short, the real call still decides. */
        if (verdict != SX_UNKNOWN || !test->property)
            return verdict == SX_UNKNOWN && sx_get_report(cx)->paths == 1;
    }
    sx_status status = sx_run_native(cx, test->property, test->user, state->input);
    error_record rejected = cx->error;
    if (status != SX_OK)
        context_fail(cx, "sx_run_test", status, "%s", rejected.message);
    else if (!real_run_returned(cx))
        context_fail(cx, "sx_run_test", SX_ERROR_ARGUMENT, "sx_given() rules out the saved input");
    return sx_error(cx) == SX_OK;
}

static bool every_input_is_skipped(const sx_report *report)
{
    bool skipped = false;
    for (size_t i = 0; i < report->assumption_count; i++)
        skipped |= strcmp(report->assumptions[i], SKIPPED_ASSUMPTION) == 0;
    return skipped && report->verdict == SX_UNKNOWN && report->paths == 0 && report->complete;
}

static sx_test_result run(sx_context *cx, test_state *state, sx_test test)
{
    const char *replay = getenv("SYMEXE_REPLAY");
    size_t length = strlen(test.name);
    bool replaying = replay && replay[0];
    if (replaying && !strchr(replay, '='))
        context_fail(cx, "SYMEXE_REPLAY", SX_ERROR_OPTION, "the value must be NAME=FILE");
    else if (replaying && (strncmp(replay, test.name, length) != 0 || replay[length] != '='))
        return SX_TEST_SKIPPED;
    else if (replaying)
        test.input_file = replay + length + 1;

    if (!configure(cx, &test))
        return fail(cx, state, &test);
    bool passed = test.input_file   ? input_passes(cx, state, &test, replaying)
                  : test.comparison ? sx_compare(cx, test.comparison) == SX_PROVED
                  : test.body       ? sx_explore(cx, test.body, test.user) == SX_PROVED
                                    : sx_prove(cx, test.property, test.user) == SX_PROVED;
    if (!passed && every_input_is_skipped(sx_get_report(cx)))
        return SX_TEST_SKIPPED;
    if (!passed)
        return fail(cx, state, &test);
    return test.input_file ? SX_TEST_PASSED : pass(cx, state);
}

sx_test_result sx_run_test(sx_context *cx, const sx_test *test, const char **message)
{
    const char *unused;
    message = message ? message : &unused;
    *message = "sx_run_test: this is not for a body or a callback\n";
    if (cx && context_refuses_reentry(cx, __func__))
        return SX_TEST_FAILED;
    *message = "sx_run_test: out of memory, or the context is null\n";
    test_state *state = cx ? fresh_state(cx) : NULL;
    if (!state)
        return SX_TEST_FAILED;

    sx_test_result result = SX_TEST_FAILED;
    if (!test || !structure_size_is_set(test->size, sizeof *test) || !test->name ||
        (test->body != NULL) + (test->property != NULL) + (test->comparison != NULL) != 1) {
        context_fail(cx, __func__, SX_ERROR_ARGUMENT,
                     "the test needs its size, a name, and a body, a property or a comparison");
        fail(cx, state, test);
    } else if (structure_sets_newer_field(test, test->size, sizeof *test)) {
        context_fail(cx, __func__, SX_ERROR_ARGUMENT,
                     "the test sets a field that this version does not know");
        fail(cx, state, test);
    } else {
        char out[OPTION_TEXT_BYTES];
        memcpy(out, cx->shared.options.out, sizeof out);
        result = run(cx, state, *test);
        memcpy(cx->shared.options.out, out, sizeof out);
    }
    if (state->message || result != SX_TEST_FAILED)
        *message = state->message ? state->message : "";
    return result;
}
