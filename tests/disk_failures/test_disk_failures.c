/* Whichever step of a run fails or is its last, what the folder then holds is true, and the next
 * run can go on from there. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <symexe/symexe.h>

#include "common/scratch.h"
#include "disk_failures/failing_disk.h"
#include "support/vector.h"

enum { PATHS = 4, FAULTS = 2 };

static sx_context *cx;
static char story[100];

#define EXPECT(condition)                                                                          \
    do {                                                                                           \
        if (!(condition))                                                                          \
            fail_msg("%s: not %s; %s", story, #condition, sx_error_message(cx));                   \
    } while (0)

/* One fault lies on the first path and one on the last. Another `flavour` moves them. */
static void body(sx_path *path, void *flavour)
{
    sx_expr x = sx_symbol(path, "x", SX_U8);
    sx_branch(path, sx_extract(x, 0, 1));
    sx_branch(path, sx_extract(x, 1, 1));
    sx_assert(path, sx_ne(x, sx_lit(flavour ? 0x13 : 0x23)), "first");
    sx_assert(path, sx_ne(x, sx_lit(flavour ? 0x10 : 0x20)), "last");
}

/* A large quarantine makes the forks of jobs slow. */
const char *__asan_default_options(void) /* NOLINT(bugprone-reserved-identifier) */
{
    return "quarantine_size_mb=1:malloc_context_size=8";
}

static void configure(const char *settings)
{
    sx_reset(cx);
    sx_clear_error(cx);
    sx_set_options(cx, "out=out jobs=1 split=0 shard='' resume='' max-paths=unlimited");
    sx_set_options(cx, settings);
}

static sx_verdict explore(const char *settings)
{
    configure(settings);
    return sx_explore(cx, body, NULL);
}

static sx_verdict merge(const char *settings)
{
    configure(settings);
    return sx_merge_shards(cx, (const char *[]){"split", "first", "second"}, 3);
}

/* A manual run writes its report whenever no path is open. */
static sx_verdict drive_by_hand(const char *settings)
{
    configure(settings);
    sx_path *path = sx_path_new(cx);
    sx_expr x = sx_symbol(path, "x", SX_U8);
    sx_assert(path, sx_ne(x, sx_lit(0x23)), "first");
    sx_path_finish(path);
    path = sx_path_new(cx);
    x = sx_symbol(path, "x", SX_U8);
    sx_assume(path, sx_extract(x, 0, 1));
    sx_assert(path, sx_ne(x, sx_lit(0x21)), "last");
    sx_path_finish(path);
    return sx_get_report(cx)->verdict;
}

#ifdef HAVE_TARGET
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static sx_verdict measure_target(const char *settings)
{
    configure(settings);
    return sx_explore_target(cx, LLVMFuzzerTestOneInput, 1, 1);
}
#endif

static bool exists(const char *folder, const char *leaf)
{
    char name[64];
    snprintf(name, sizeof name, "%s/%s", folder, leaf);
    return access(name, F_OK) == 0;
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

/* The one byte of a test case, which must be whole. */
static unsigned byte_in(const char *folder, const char *leaf, size_t length)
{
    char name[64];
    size_t size;
    snprintf(name, sizeof name, "%s/%.*s", folder, (int)length, leaf);
    sx_clear_error(cx);
    sx_input *input = sx_input_load(cx, name);
    const uint8_t *bytes = sx_input_bytes(input, &size);
    EXPECT(input && size == 1);
    unsigned byte = bytes[0];
    sx_input_free(input);
    return byte;
}

static const char *after(const char *text, const char *marker)
{
    const char *found = strstr(text, marker);
    return found ? found + strlen(marker) : NULL;
}

typedef struct {
    bool is_there, is_valid, is_complete;
    unsigned long paths, faults;
} saved_report;

/* Fails if a report or a tracefile is cut short, or if the report's test cases are not as it says.
 */
static saved_report inspect(const char *folder)
{
    char name[64];
    snprintf(name, sizeof name, "%s/coverage.info", folder);
    EXPECT(!exists(folder, "coverage.info") ||
           ends_with(file_contents(name, NULL), "end_of_record\n"));
    if (!exists(folder, "report.json"))
        return (saved_report){0};
    snprintf(name, sizeof name, "%s/report.json", folder);
    const char *text = file_contents(name, NULL);
    EXPECT(ends_with(text, "\n}\n"));
    saved_report r = {true, !strstr(text, "\"invalid\""), strstr(text, "\"complete\": true"),
                      strtoul(after(text, "\"paths\": "), NULL, 10), 0};
    for (const char *at = text; (at = after(at, "\"input\": \"")); r.faults++)
        EXPECT(byte_in(folder, at, strcspn(at, "\"")) ==
               strtoul(after(at, "\"bytes\": \""), NULL, 16));
    if (!r.is_valid)
        return r;
    EXPECT(!strstr(text, "\"input\": null"));
    EXPECT(exists(folder, "coverage.info") == !strstr(text, "\"coverage\": null"));
    bool seen[256] = {false};
    unsigned long count = 0;
    snprintf(name, sizeof name, "%s/corpus", folder);
    for (const char *at = folder_listing(name); *at; at = strchr(at, ' ') + 1, count++) {
        unsigned byte = byte_in(name, at, strcspn(at, " "));
        EXPECT(!seen[byte]);
        seen[byte] = true;
    }
    EXPECT(count == r.paths);
    return r;
}

static void expect_whole_search(const char *folder)
{
    saved_report r = inspect(folder);
    EXPECT(r.is_complete && r.paths == PATHS && r.faults == FAULTS);
}

static void leave_other_results(void)
{
    configure("max-paths=3");
    EXPECT(sx_explore(cx, body, "other") == SX_REFUTED);
    put_text_file("out/report.html", "");
    put_text_file("out/.symexe-1-0", "what a killed symexe report left");
}

static void leave_frontier(void) { EXPECT(explore("max-paths=1") == SX_REFUTED); }

static void leave_frontier_and_other_results(void)
{
    EXPECT(explore("max-paths=1 out=earlier") == SX_REFUTED);
    leave_other_results();
}

static void run_shards(void)
{
    explore("split=2 out=split");
    explore("shard=split/shards/0001.shard out=first");
    EXPECT(explore("shard=split/shards/0002.shard out=second") == SX_REFUTED);
}

static void resume_again(void)
{
    EXPECT(explore("resume=out") == SX_REFUTED);
    expect_whole_search("out");
    EXPECT(strcmp(folder_listing("out/shards"), "ledger ") == 0);
}

/* A ledger that is there may be the earlier run's, and may have lost its shards to the new run. */
static void resume_if_possible(void)
{
    if (explore("resume=out out=probe") != SX_INVALID)
        expect_whole_search("probe");
}

static void merge_if_possible(void)
{
    configure("out=probe");
    sx_merge_shards(cx, (const char *[]){"split", "first", "out"}, 3);
    if (sx_get_report(cx)->complete)
        expect_whole_search("probe");
}

typedef struct {
    const char *title;
    void (*prepare)(void);
    sx_verdict (*act)(const char *settings); /* into "out" */
    const char *settings;
    void (*recover)(void); /* besides acting again */
} scenario;

static const scenario scenarios[] = {
    {"a run", NULL, explore, "", NULL},
    {"a run in a used folder", leave_other_results, explore, "max-paths=2", resume_if_possible},
    {"a split", NULL, explore, "split=3", resume_if_possible},
    {"a shard's run", run_shards, explore, "shard=split/shards/0002.shard", merge_if_possible},
    {"a merge", run_shards, merge, "", NULL},
    {"a resumed run", leave_frontier, explore, "resume=out", resume_again},
    {"a resumed run that stops", leave_frontier, explore, "resume=out max-paths=2", resume_again},
    {"a resumed copy", leave_frontier_and_other_results, explore, "resume=earlier", NULL},
    {"a run with jobs", NULL, explore, "jobs=2", NULL},
    {"a resumed run with jobs", leave_frontier, explore, "resume=out jobs=2", resume_again},
    {"a manual run", NULL, drive_by_hand, "", NULL},
#ifdef HAVE_TARGET
    {"a run with coverage", NULL, measure_target, "coverage=on", NULL},
#endif
};

enum { SIZE_LIMIT = KILL + 1 };

/* A sanitizer learns little from a process that is killed, and makes forking one slow. */
#ifdef SANITIZED
enum { LAST_KIND = STAY_FULL };
#else
enum { LAST_KIND = SIZE_LIMIT };
#endif

typedef enum { UNHARMED = 10, FAILED_CLEARLY, FAILED_OBSCURELY, KILLED } fate;

static fate fate_after(sx_verdict verdict)
{
    return verdict != SX_INVALID                                                 ? UNHARMED
           : sx_error(cx) == SX_ERROR_IO && strstr(sx_error_message(cx), " out") ? FAILED_CLEARLY
                                                                                 : FAILED_OBSCURELY;
}

/* SIGXFSZ keeps its default action, which would end the child. */
static fate act_in_child(const scenario *s, int kind, long step)
{
    pid_t child = fork();
    if (child == 0) {
        rlim_t bytes = (rlim_t)(step * step * step * 20);
        if (kind == SIZE_LIMIT)
            setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, bytes});
        else
            disk_fail_after(step, KILL);
        _exit((int)fate_after(s->act(s->settings)));
    }
    int status;
    EXPECT(waitpid(child, &status, 0) == child);
    EXPECT(WIFEXITED(status) || (kind == KILL && WTERMSIG(status) == SIGKILL));
    return WIFEXITED(status) ? (fate)WEXITSTATUS(status) : KILLED;
}

static int lowest_free_descriptor(void)
{
    int descriptor = dup(STDERR_FILENO);
    close(descriptor);
    return descriptor;
}

/* Returns whether the failure came. */
static bool suffer(const scenario *s, int kind, long step)
{
    static const char *const names[] = {"one failure", "a full disk", "a kill", "RLIMIT_FSIZE"};
    snprintf(story, sizeof story, "%s at step %ld", names[kind], step);
    if (s->prepare)
        s->prepare();
    bool had_report = exists("out", "report.json");
    fate end;
    bool came;
    if (kind >= KILL) {
        end = act_in_child(s, kind, step);
        came = end != UNHARMED;
    } else {
        disk_fail_after(step, (disk_failure)kind);
        end = fate_after(s->act(s->settings));
        came = disk_repair();
    }
    EXPECT(end == UNHARMED || end == FAILED_CLEARLY || end == KILLED);
    saved_report left = inspect("out");
    if (s->recover)
        s->recover();

    EXPECT(s->act(s->settings) != SX_INVALID);
    saved_report wanted = inspect("out");
    EXPECT(wanted.is_valid && !strstr(folder_listing("out"), ".symexe"));
    if (end == UNHARMED && s->recover != resume_again)
        EXPECT(left.is_valid && left.paths == wanted.paths && left.faults == wanted.faults);
    /* After an error, a report with a verdict can only be one that could not be taken away. */
    if (end == FAILED_CLEARLY && !(had_report && step <= 1) && s->act != drive_by_hand)
        EXPECT(!left.is_valid);
    return came;
}

static void survives_every_failure(void **state)
{
    const scenario *s = *state;
    int descriptor = lowest_free_descriptor();
    cx = sx_context_new();
    for (int kind = 0; kind <= LAST_KIND; kind++) {
        long step = 0;
        for (bool came = true; came; step++) {
            assert_int_equal(enter_scratch(NULL), 0);
            came = suffer(s, kind, step);
            assert_int_equal(leave_scratch(NULL), 0);
        }
        assert_true(step > 4);
    }
    sx_context_free(cx);
    assert_int_equal(lowest_free_descriptor(), descriptor);
}

static void saving_an_input_keeps_the_old_file_and_raises_no_signal(void **state)
{
    (void)state;
    cx = sx_context_new();
    sx_input *input = sx_input_from_bytes(cx, "new bytes", strlen("new bytes"));
    put_text_file("input", "old");
    for (long step = 0; step < 4; step++) {
        disk_fail_after(step, STAY_FULL);
        sx_status status = sx_input_save(input, "input");
        assert_true(disk_repair() && status == SX_ERROR_IO);
        assert_string_equal(file_contents("input", NULL), "old");
        assert_string_equal(folder_listing("."), "input ");
    }

    int ends[2];
    char name[32];
    assert_int_equal(pipe(ends), 0);
    snprintf(name, sizeof name, "/dev/fd/%d", ends[1]);
    pid_t reader = fork();
    if (reader == 0)
        _exit(read(ends[0], name, 1) != 1);
    close(ends[0]);
    static char more_than_a_pipe_holds[4 << 20];
    sx_input *large =
        sx_input_from_bytes(cx, more_than_a_pipe_holds, sizeof more_than_a_pipe_holds);
    signal(SIGPIPE, SIG_DFL);
    assert_int_equal(sx_input_save(large, name), SX_ERROR_IO);
    assert_int_equal(errno, EPIPE);
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    assert_false(sigismember(&blocked, SIGPIPE) || sigismember(&blocked, SIGXFSZ));
    waitpid(reader, NULL, 0);
    close(ends[1]);
    sx_input_free(large);
    sx_input_free(input);
    sx_context_free(cx);
}

int main(void)
{
    struct CMUnitTest tests[COUNT_OF(scenarios) + 1] = {
        scratch_test(saving_an_input_keeps_the_old_file_and_raises_no_signal)};
    for (size_t i = 0; i < COUNT_OF(scenarios); i++)
        tests[i + 1] = (struct CMUnitTest){scenarios[i].title, survives_every_failure, NULL, NULL,
                                           (void *)&scenarios[i]};
    signal(SIGXFSZ, SIG_DFL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
