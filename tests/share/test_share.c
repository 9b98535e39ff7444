/* However a search is shared, each path is explored exactly once, and a gap is never a proof. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <symexe/symexe.h>

#include "common/failing_malloc.h"
#include "common/scratch.h"

enum { KEYS = 4, MOST_FOLDERS = 16, OUTCOMES = 1 << 12 };

static sx_context *cx;
static unsigned times_seen[OUTCOMES];

/* Which way each of the body's branches goes, worked out on the processor. */
static unsigned outcome_of(const uint8_t *keys, size_t count, uint16_t extra)
{
    unsigned outcome = 1;
    for (size_t i = 0; i < count; i++)
        outcome = outcome * 4 + (keys[i] * 3 % 256 < 100) * 2 + (keys[i] & 4 ? 1 : 0);
    return outcome * 2 + (count > 2 && extra % 1000 == keys[0]);
}

/* Its inputs have a symbolic size, and one is made only on some paths. */
static void body(sx_path *path, void *forbidden)
{
    sx_ptr keys = sx_symbolic_buffer(path, "keys", 1, KEYS);
    int count = 0;
    for (; sx_branch(path, sx_ult(sx_lit(count), sx_bounds_size(keys.bounds))); count++) {
        sx_expr key = sx_load(path, sx_ptr_add(keys, sx_lit(count)), SX_U8);
        sx_branch(path, sx_ult(sx_mul(key, sx_lit(3)), sx_lit(100)));
        sx_branch(path, sx_extract(key, 2, 1));
    }
    if (count <= 2)
        return;
    sx_expr extra = sx_symbol(path, "extra", SX_U16_BE);
    sx_expr first = sx_zext(sx_load(path, keys, SX_U8), 16);
    if (sx_branch(path, sx_eq(sx_urem(extra, sx_lit(1000)), first)) && forbidden)
        sx_assert(path, sx_ne(extra, sx_lit(5077)), "not that one");
}

enum { PATHS = 4 + 16 + 2 * 64 + 2 * 256 };

static void note_input(const sx_input *input, void *unused)
{
    (void)unused;
    size_t count;
    const uint8_t *keys = sx_input_find(input, "keys", &count);
    times_seen[outcome_of(keys, count, (uint16_t)sx_input_value(input, "extra"))]++;
}

static int set_up(void **state)
{
    memset(times_seen, 0, sizeof times_seen);
    cx = sx_context_new();
    sx_set_callbacks(cx, &(sx_callbacks){.size = sizeof(sx_callbacks), .on_input = note_input});
    return enter_scratch(state);
}

static int tear_down(void **state)
{
    sx_context_free(cx);
    return leave_scratch(state);
}

static sx_verdict explore_with(const char *settings, sx_body *code, void *user)
{
    sx_clear_error(cx);
    assert_int_equal(sx_set_options(cx, "jobs=1 split=0 shard='' resume='' max-paths=unlimited"),
                     0);
    assert_int_equal(sx_set_options(cx, settings), SX_OK);
    return sx_explore(cx, code, user);
}

static void assert_each_path_once(void)
{
    unsigned distinct = 0;
    for (size_t i = 0; i < OUTCOMES; i++) {
        assert_in_range(times_seen[i], 0, 1);
        distinct += times_seen[i];
    }
    assert_int_equal(distinct, PATHS);
    assert_int_equal(sx_get_report(cx)->paths, PATHS);
    assert_true(sx_get_report(cx)->complete);
    memset(times_seen, 0, sizeof times_seen);
}

static void assert_error(sx_status status, const char *words)
{
    assert_int_equal(sx_error(cx), status);
    if (!strstr(sx_error_message(cx), words))
        fail_msg("\"%s\" is not in: %s", words, sx_error_message(cx));
}

static void workers_agree_with_one(void **state)
{
    (void)state;
    static const char *const settings[] = {"jobs=1", "jobs=2", "jobs=5 search=bfs",
                                           "jobs=3 search=best-first", "jobs=3 search=random"};
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        assert_int_equal(explore_with(settings[i], body, NULL), SX_PROVED);
        assert_each_path_once();
    }
    assert_int_equal(explore_with("jobs=3", body, "forbidden"), SX_REFUTED);
    const sx_report *report = sx_get_report(cx);
    assert_int_equal(report->fault_count, 1);
    assert_true(report->faults[0]->confirmed);
    assert_int_equal(sx_input_value(report->faults[0]->input, "extra"), 5077);
}

static int fork_while_allowed(void *forks_left)
{
    if (*(int *)forks_left == 0) {
        errno = EAGAIN;
        return -1;
    }
    --*(int *)forks_left;
    return fork();
}

static void the_host_may_fork_the_workers(void **state)
{
    (void)state;
    int forks_left = 2;
    sx_set_callbacks(cx, &(sx_callbacks){.size = sizeof(sx_callbacks),
                                         .user = &forks_left,
                                         .on_input = note_input,
                                         .fork_worker = fork_while_allowed});
    assert_int_equal(explore_with("jobs=3", body, NULL), SX_PROVED);
    assert_each_path_once();
    assert_int_equal(forks_left, 0);
    assert_int_equal(explore_with("jobs=3", body, NULL), SX_INVALID);
    assert_error(SX_ERROR_IO, "cannot start a worker");
}

static void dies_once(sx_path *path, void *unused)
{
    body(path, unused);
    if (access("died", F_OK) != 0) {
        put_text_file("died", "");
        raise(SIGKILL);
    }
}

static void a_killed_worker_is_a_gap_that_can_be_resumed(void **state)
{
    (void)state;
    assert_int_equal(explore_with("jobs=2 out=run", dies_once, NULL), SX_UNKNOWN);
    assert_non_null(strstr(sx_get_report(cx)->reason, "killed"));
    assert_int_equal(explore_with("resume=run", dies_once, NULL), SX_PROVED);
    assert_true(sx_get_report(cx)->paths >= PATHS);
}

/* A run in a process of its own, which dawdles until it has saved its frontier. */
typedef struct {
    const char *settings, *ledger;
    bool has_fault, is_killed;
    unsigned paths_since_saving;
    pid_t process;
} slow_run;

static void dawdles(sx_path *path, void *user)
{
    const slow_run *run = user;
    if (run && access(run->ledger, F_OK) != 0)
        nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
    body(path, NULL);
    if (run && run->has_fault)
        sx_assert(path, sx_ne(sx_symbol(path, "last", SX_U8), sx_lit(9)), "not nine");
}

static void die_soon_after_saving(const sx_input *input, void *user)
{
    (void)input;
    slow_run *run = user;
    if (access(run->ledger, F_OK) == 0 && ++run->paths_since_saving == 5 && run->is_killed)
        raise(SIGKILL);
}

static void start_slowly(slow_run *run)
{
    run->process = fork();
    assert_true(run->process >= 0);
    if (run->process > 0)
        return;
    sx_set_callbacks(cx, &(sx_callbacks){.size = sizeof(sx_callbacks),
                                         .user = run,
                                         .on_input = die_soon_after_saving});
    sx_set_options(cx, run->settings);
    _exit(sx_explore(cx, dawdles, run) != SX_PROVED || !run->paths_since_saving);
}

static void assert_corpus_has_each_path(const char *folder_name, unsigned most_times)
{
    memset(times_seen, 0, sizeof times_seen);
    for (uint64_t number = 1; number <= sx_get_report(cx)->paths; number++) {
        char name[64];
        snprintf(name, sizeof name, "%s/corpus/%06u.ktest", folder_name, (unsigned)number);
        sx_input *input = sx_input_load(cx, name);
        assert_non_null(input);
        note_input(input, NULL);
        sx_input_free(input);
    }
    unsigned distinct = 0;
    for (size_t i = 0; i < OUTCOMES; i++) {
        assert_in_range(times_seen[i], 0, most_times);
        distinct += times_seen[i] > 0;
    }
    assert_int_equal(distinct, PATHS);
}

/* The resumed runs have neither the fault nor the limit, so those must come from the ledger. */
static void a_killed_run_resumes_to_the_same_verdict(void **state)
{
    (void)state;
    slow_run runs[] = {{"out=one", "one/shards/ledger", .is_killed = true},
                       {"out=two jobs=2 search=bfs", "two/shards/ledger", .is_killed = true},
                       {"out=fault", "fault/shards/ledger", .has_fault = true, .is_killed = true},
                       {"out=gap jobs=2 max-depth=9", "gap/shards/ledger", .is_killed = true},
                       {"out=whole", "whole/shards/ledger", .is_killed = false}};
    for (size_t i = 0; i < sizeof runs / sizeof *runs; i++)
        start_slowly(&runs[i]);
    for (size_t i = 0; i < sizeof runs / sizeof *runs; i++) {
        int status;
        assert_int_equal(waitpid(runs[i].process, &status, 0), runs[i].process);
        assert_true(runs[i].is_killed ? WIFSIGNALED(status) : status == 0);
    }
    assert_int_not_equal(access("whole/shards", F_OK), 0);

    assert_int_equal(explore_with("resume=one", dawdles, NULL), SX_PROVED);
    unsigned repeated = 0;
    for (size_t i = 0; i < OUTCOMES; i++)
        repeated += times_seen[i];
    assert_in_range(repeated, 1, PATHS - 1);
    assert_corpus_has_each_path("one", 1);
    assert_int_equal(explore_with("resume=two", dawdles, NULL), SX_PROVED);
    assert_corpus_has_each_path("two", 2);
    assert_int_equal(explore_with("resume=fault", dawdles, NULL), SX_REFUTED);
    assert_int_equal(explore_with("resume=gap", dawdles, NULL), SX_UNKNOWN);
    assert_non_null(strstr(sx_get_report(cx)->reason, "max-depth"));
}

static void misuses(sx_path *path, void *unused)
{
    (void)unused;
    sx_expr a = sx_symbol(path, "a", SX_U8);
    /* More paths wait than another worker can take. */
    for (unsigned bit = 0; bit < 8; bit++)
        sx_branch(path, sx_extract(a, bit, 1));
    sx_add(a, sx_symbol(path, "b", SX_U16));
}

static void an_error_in_a_worker_is_the_runs(void **state)
{
    (void)state;
    assert_int_equal(explore_with("jobs=2", misuses, NULL), SX_INVALID);
    assert_error(SX_ERROR_ARGUMENT, "sx_add");
}

static void a_stopped_run_resumes(void **state)
{
    (void)state;
    assert_int_equal(explore_with("out=run max-paths=100", body, NULL), SX_UNKNOWN);
    assert_int_equal(explore_with("resume=run max-paths=250 search=bfs", body, NULL), SX_UNKNOWN);
    assert_int_equal(sx_get_report(cx)->paths, 250);
    assert_int_equal(explore_with("resume=run out=copy jobs=2", body, NULL), SX_PROVED);
    assert_each_path_once();
    assert_int_equal(access("copy/corpus/000660.ktest", F_OK), 0);
    assert_string_equal(folder_listing("copy/shards"), "ledger ");
}

static char names[MOST_FOLDERS][8];
static const char *folders[MOST_FOLDERS] = {"split"};

static void split_and_run(unsigned count, void *user)
{
    char settings[100];
    snprintf(settings, sizeof settings, "split=%u out=split", count);
    assert_int_equal(explore_with(settings, body, user), SX_UNKNOWN);
    for (unsigned i = 1; i <= count; i++) {
        snprintf(names[i], sizeof names[i], "run%u", i % MOST_FOLDERS);
        folders[i] = names[i];
        snprintf(settings, sizeof settings, "shard=split/shards/%04u.shard out=%s", i, names[i]);
        assert_int_not_equal(explore_with(settings, body, user), SX_PROVED);
        assert_int_equal(sx_error(cx), SX_OK);
    }
    sx_set_option(cx, "out", "");
}

static void shards_cover_the_search(void **state)
{
    (void)state;
    split_and_run(9, NULL);
    folders[10] = folders[3];
    assert_int_equal(sx_merge_shards(cx, folders, 11), SX_PROVED);
    assert_each_path_once();

    assert_int_equal(sx_merge_shards(cx, folders, 9), SX_UNKNOWN);
    assert_string_equal(sx_get_report(cx)->reason, "the shard split/shards/0009.shard is missing");
    assert_int_equal(sx_merge_shards(cx, folders + 1, 9), SX_UNKNOWN);
    assert_non_null(strstr(sx_get_report(cx)->reason, "split itself"));

    split_and_run(4, "forbidden");
    assert_int_equal(sx_merge_shards(cx, folders, 5), SX_REFUTED);
    assert_int_equal(sx_get_report(cx)->fault_count, 1);
    assert_int_equal(sx_input_value(sx_get_report(cx)->faults[0]->input, "extra"), 5077);
}

static void a_shard_that_stopped_is_not_whole(void **state)
{
    (void)state;
    split_and_run(2, NULL);
    explore_with("shard=split/shards/0001.shard out=run1 max-paths=3", body, NULL);
    sx_set_option(cx, "out", "");
    assert_int_equal(sx_merge_shards(cx, folders, 3), SX_UNKNOWN);
    assert_non_null(strstr(sx_get_report(cx)->reason, "run1/shards/0001.shard"));
    explore_with("resume=run1", body, NULL);
    assert_int_equal(sx_merge_shards(cx, folders, 3), SX_PROVED);
    assert_int_equal(sx_get_report(cx)->paths, PATHS);
}

static void branches_on_unwritten_memory(sx_path *path, void *unused)
{
    (void)unused;
    sx_expr x = sx_symbol(path, "x", SX_U8);
    sx_branch(path, sx_extract(x, 0, 1));
    sx_expr junk = sx_load(path, sx_alloc_uninitialized(path, "junk", sx_lit(1)), SX_U8);
    for (unsigned bit = 0; bit < 3; bit++)
        sx_branch(path, sx_extract(junk, bit, 1));
    sx_assert(path, sx_ne(x, sx_lit(8)), "not eight");
}

static void what_cannot_be_written_is_not_lost(void **state)
{
    (void)state;
    sx_set_callbacks(cx, NULL);
    explore_with("jobs=3", branches_on_unwritten_memory, NULL);
    assert_int_equal(sx_get_report(cx)->paths, 16);
    assert_int_equal(explore_with("out=run max-paths=2", branches_on_unwritten_memory, NULL),
                     SX_UNKNOWN);
    assert_int_equal(explore_with("resume=run", branches_on_unwritten_memory, NULL), SX_REFUTED);
    assert_int_equal(sx_get_report(cx)->paths, 16 + 2);
}

static void another_search_is_refused(void **state)
{
    (void)state;
    split_and_run(2, NULL);
    explore_with("shard=split/shards/0001.shard out=x", dies_once, NULL);
    assert_error(SX_ERROR_ARGUMENT, "another entry");
    explore_with("shard=split/shards/0001.shard out=split", body, NULL);
    assert_error(SX_ERROR_OPTION, "holds the shard");
    explore_with("shard=split/shards/0001.shard out=x check.leak=fault", body, NULL);
    assert_error(SX_ERROR_ARGUMENT, "other options");
    explore_with("split=2 out=x", body, NULL);
    sx_set_option(cx, "out", "");
    assert_int_equal(sx_merge_shards(cx, (const char *[]){"x", "run1", "run2"}, 3), SX_INVALID);
    assert_error(SX_ERROR_ARGUMENT, "other options");
    explore_with("resume=.", body, NULL);
    assert_error(SX_ERROR_IO, "holds no shards/ledger");
    assert_string_equal(folder_listing("split/shards"), "0001.shard 0002.shard ledger ");
}

static void damage_is_an_error(void **state)
{
    (void)state;
    explore_with("split=2 out=split", body, NULL);
    static const char *const files[] = {"split/shards/0002.shard", "split/shards/ledger"};
    for (size_t i = 0; i < 2; i++) {
        size_t size;
        char bytes[4096];
        const char *contents = file_contents(files[i], &size);
        assert_in_range(size, 1, sizeof bytes);
        memcpy(bytes, contents, size);
        for (size_t at = 0; at < size; at += 5) {
            bytes[at] ^= 2;
            put_file(files[i], bytes, at % 2 ? at : size);
            bytes[at] ^= 2;
            assert_int_equal(explore_with("resume=split", body, NULL), SX_INVALID);
            assert_error(SX_ERROR_FORMAT, files[i]);
        }
        put_file(files[i], bytes, size);
    }
    assert_int_equal(explore_with("resume=split", body, NULL), SX_PROVED);
}

static void a_failed_allocation_is_an_error(void **state)
{
    (void)state;
    explore_with("split=3 out=split", body, NULL);
    sx_set_options(cx, "split=0 resume=split out=copy max-paths=4");
    for (long allowed = 0;; allowed += 1 + allowed / 32) {
        sx_reset(cx);
        fail_allocation_after(allowed, false);
        sx_verdict verdict = sx_explore(cx, body, NULL);
        bool failed = stop_failing_allocations();
        assert_int_equal(verdict, failed ? SX_INVALID : SX_UNKNOWN);
        if (!failed)
            break;
    }
}

#define SHARING_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHARING_TEST(workers_agree_with_one),
        SHARING_TEST(the_host_may_fork_the_workers),
        SHARING_TEST(a_killed_worker_is_a_gap_that_can_be_resumed),
        SHARING_TEST(a_killed_run_resumes_to_the_same_verdict),
        SHARING_TEST(an_error_in_a_worker_is_the_runs),
        SHARING_TEST(a_stopped_run_resumes),
        SHARING_TEST(shards_cover_the_search),
        SHARING_TEST(a_shard_that_stopped_is_not_whole),
        SHARING_TEST(what_cannot_be_written_is_not_lost),
        SHARING_TEST(another_search_is_refused),
        SHARING_TEST(damage_is_an_error),
        SHARING_TEST(a_failed_allocation_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
