/* The main function of every study. It explores all inputs up to a bound, searches outwards from a
 * seed, or makes a real call on a saved input, for a sanitizer or a debugger to watch. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "study.h"

enum { EXIT_REFUTED = 1, EXIT_ERROR = 2, EXIT_UNKNOWN = 3 };
enum { MOST_FAULTS = 100, MOST_SEEDS = 1000 };

static const char usage[] =
    "usage: %s [--bound N] [--seed FILE] [--save FOLDER] [OPTION=VALUE]...\n"
    "       %s [--bound N] --replay FILE\n"
    "The exit status is 0 for proved, 1 for refuted, 2 for an error and 3 for unknown.\n";

typedef struct {
    sx_context *cx;
    size_t bound;
    const char *seed_file, *replay_file, *folder;
    uint64_t fault_sites[MOST_FAULTS];
    size_t fault_count;
    sx_input *seeds[MOST_SEEDS];
    size_t seed_count;
} runner;

static double cpu_seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

/* A report lists each fault once, but a search from a seed makes many reports. */
static bool is_new(runner *r, const sx_fault *fault)
{
    uint64_t site = fault->frame_count ? fault->frames[0]->address : 0;
    for (size_t i = 0; r->seed_file && i < r->fault_count; i++)
        if (r->fault_sites[i] == site)
            return false;
    if (r->fault_count == MOST_FAULTS)
        return false;
    r->fault_sites[r->fault_count++] = site;
    return true;
}

static void announce_fault(const sx_fault *fault, void *user)
{
    runner *r = user;
    if (!is_new(r, fault))
        return;
    printf("fault %zu after %.2f s: %s in %s: %s\n", r->fault_count, cpu_seconds(), fault->kind,
           fault->function ? fault->function : "?", fault->message);
    fflush(stdout);
    if (!r->folder)
        return;
    char file[FILENAME_MAX];
    snprintf(file, sizeof file, "%s/fault-%zu.ktest", r->folder, r->fault_count);
    if (sx_input_save(fault->input, file) != SX_OK)
        sx_fail(r->cx, "an input cannot be saved; does the folder exist?");
}

static sx_verdict conclude(sx_verdict verdict, size_t paths, bool complete)
{
    printf("%s after %.2f s: %zu paths, %s\n", sx_verdict_name(verdict), cpu_seconds(), paths,
           complete ? "complete" : "incomplete");
    return verdict;
}

static bool same_bytes(const sx_input *a, const sx_input *b)
{
    size_t a_size, b_size;
    const uint8_t *a_bytes = sx_input_bytes(a, &a_size), *b_bytes = sx_input_bytes(b, &b_size);
    return a_size == b_size && (!a_size || memcmp(a_bytes, b_bytes, a_size) == 0);
}

static void keep_seed(const sx_input *input, void *user)
{
    runner *r = user;
    for (size_t i = 0; i < r->seed_count; i++)
        if (same_bytes(r->seeds[i], input))
            return;
    if (r->seed_count < MOST_SEEDS)
        r->seeds[r->seed_count++] = sx_input_copy(input);
}

static size_t limit_of(sx_context *cx, const char *option)
{
    size_t limit = strtoul(sx_get_option(cx, option), NULL, 0);
    return limit ? limit : SIZE_MAX; /* "unlimited" */
}

/* Each new input is a seed in its turn, and counts as a path. */
static sx_verdict search_from_seed(runner *r)
{
    size_t most_paths = limit_of(r->cx, "max-paths"), most_faults = limit_of(r->cx, "max-faults");
    size_t paths = 0;
    r->seeds[r->seed_count++] = sx_input_load(r->cx, r->seed_file);
    while (paths < r->seed_count && paths < most_paths && r->fault_count < most_faults) {
        size_t size;
        const uint8_t *bytes = sx_input_bytes(r->seeds[paths++], &size);
        sx_flip_target(r->cx, this_study.target, bytes, size, r->bound);
    }
    while (r->seed_count)
        sx_input_free(r->seeds[--r->seed_count]);
    if (sx_error(r->cx) != SX_OK)
        return SX_INVALID;
    return conclude(r->fault_count ? SX_REFUTED : SX_UNKNOWN, paths, false);
}

static sx_verdict explore(runner *r)
{
    sx_verdict verdict = this_study.target
                             ? sx_explore_target(r->cx, this_study.target, r->bound, r->bound)
                             : sx_prove(r->cx, this_study.property, &r->bound);
    const sx_report *report = sx_get_report(r->cx);
    sx_print_report(report, stdout);
    return conclude(verdict, report->paths, report->complete);
}

/* The data gets a block of its exact size, whose end a sanitizer guards. */
static void call_target(runner *r, const sx_input *input)
{
    size_t size;
    const uint8_t *bytes = sx_input_bytes(input, &size);
    uint8_t *data = malloc(size);
    if (data)
        printf("returned %d\n", this_study.target(memcpy(data, bytes, size), size));
    else
        sx_fail(r->cx, "out of memory");
    free(data);
}

static int replay(runner *r)
{
    sx_input *input = sx_input_load(r->cx, r->replay_file);
    sx_status status = SX_OK;
    if (input && this_study.target)
        call_target(r, input);
    else if (input)
        status = sx_run_native(r->cx, this_study.property, &r->bound, input);
    sx_input_free(input);
    return status == SX_OK && sx_error(r->cx) == SX_OK ? EXIT_SUCCESS : EXIT_ERROR;
}

static int check(runner *r)
{
    static const int exit_statuses[] = {[SX_PROVED] = EXIT_SUCCESS,
                                        [SX_REFUTED] = EXIT_REFUTED,
                                        [SX_INVALID] = EXIT_ERROR,
                                        [SX_UNKNOWN] = EXIT_UNKNOWN};
    sx_callbacks callbacks = {.size = sizeof callbacks,
                              .user = r,
                              .on_fault = announce_fault,
                              .on_input = r->seed_file ? keep_seed : NULL};
    sx_set_callbacks(r->cx, &callbacks);
    return exit_statuses[r->seed_file ? search_from_seed(r) : explore(r)];
}

static bool read_flag(runner *r, const char *flag, const char *value)
{
    if (strcmp(flag, "--bound") == 0) {
        char *end;
        r->bound = strtoul(value, &end, 10);
        return value[0] >= '1' && value[0] <= '9' && !*end;
    }
    if (strcmp(flag, "--seed") == 0 && this_study.target)
        r->seed_file = value;
    else if (strcmp(flag, "--save") == 0)
        r->folder = value;
    else if (strcmp(flag, "--replay") == 0)
        r->replay_file = value;
    else
        return false;
    return true;
}

static bool read_arguments(runner *r, char **words)
{
    for (; *words; words++) {
        bool is_flag = words[0][0] == '-';
        if (is_flag ? !words[1] || !read_flag(r, words[0], words[1])
                    : sx_set_options(r->cx, words[0]) != SX_OK)
            return false;
        words += is_flag;
    }
    return true;
}

int main(int argc, char **argv)
{
    runner r = {.cx = sx_context_new(), .bound = this_study.bound};
    int status = EXIT_ERROR;
    if (argc && sx_set_options(r.cx, this_study.options) == SX_OK && read_arguments(&r, argv + 1))
        status = r.replay_file ? replay(&r) : check(&r);
    else if (argc)
        fprintf(stderr, usage, argv[0], argv[0]);
    if (status == EXIT_ERROR && sx_error_message(r.cx)[0])
        fprintf(stderr, "%s\n", sx_error_message(r.cx));
    sx_context_free(r.cx);
    return status;
}
