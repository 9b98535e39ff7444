/* The shared cache in a file, sound and damaged, and what of the cache needs no particular store.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <symexe/symexe.h>

#include "common/failing_malloc.h"
#include "common/scratch.h"
#include "solver/shared/shared.h"
#include "solver/sharing.h"
#include "support/file.h"
#include "support/hash.h"

#define FILE_NAME "cache.db"
static const char uri[] = "lmdb:" FILE_NAME;

static void processes_and_contexts_share_a_file(void **state)
{
    (void)state;
    check_hits_across_processes(uri);
}

static void wrong_entries_are_replaced(void **state)
{
    (void)state;
    check_wrong_entries(uri);
}

static void every_back_end_shares(void **state)
{
    (void)state;
    for (size_t i = 0; i < BACKEND_COUNT; i++) {
        rig r;
        start_sharing(&r, uri);
        r.tuned.options.solver_backend = backends[BACKEND_COUNT - 1 - i];
        assert_int_equal(rig_ask(&r, factoring(&r, 0, PRIME)), ANSWER_IMPOSSIBLE);
        assert_true(outcome_of(&r).hits == (i > 0) && outcome_of(&r).stores == (i == 0));
        assert_int_equal(rig_stop(&r), 0);
    }
}

static void quick_and_undecided_queries_are_not_stored(void **state)
{
    (void)state;
    rig r;
    start_sharing(&r, uri);
    term_pool *pool = &r.pool;
    term x = input_word(pool, 20, 4);
    term square = term_mul(pool, x, with_constant(pool, OP_XOR, x, 8));
    assert_int_equal(
        rig_ask(&r, with_constant(pool, OP_EQ, with_constant(pool, OP_AND, square, 7), 2)),
        ANSWER_IMPOSSIBLE);
    assert_string_equal(folder_listing("."), "");

    term product = term_mul(pool, term_zext(pool, input_word(pool, 0, 4), 64),
                            term_zext(pool, input_word(pool, 4, 4), 64));
    r.tuned.options.solver_timeout = 200000000;
    assert_int_equal(rig_ask(&r, with_constant(pool, OP_EQ, product, (UINT64_C(1) << 61) - 1)),
                     ANSWER_UNDECIDED);
    assert_true(outcome_of(&r).stores == 0);
    assert_int_equal(rig_stop(&r), 0);
}

#ifdef SYMEXE_HAVE_CADICAL
/* The second path has another slice, so only the core can answer for it. */
static void a_hit_serves_other_paths_by_its_core(void **state)
{
    (void)state;
    for (int run = 0; run < 2; run++) {
        rig r;
        start_sharing(&r, uri);
        term goal = factoring(&r, 0, PRIME);
        term byte = term_variable(&r.pool, 0, false), other = term_variable(&r.pool, 9, false);
        term needless = term_eq(&r.pool, byte, other);
        route fork_point = route_share(r.route);
        assert_int_equal(rig_assume(&r, needless), ANSWER_POSSIBLE);
        assert_int_equal(rig_ask(&r, goal), ANSWER_IMPOSSIBLE);
        route_release(&r.pool, &r.route);
        r.route = fork_point;
        assert_int_equal(rig_ask(&r, goal), ANSWER_IMPOSSIBLE);
        outcome o = outcome_of(&r);
        assert_true(o.hits == run && o.misses == 1 - run);
        assert_int_equal(rig_stop(&r), 0);
    }
}
#endif

static void damaged_files_cost_only_warnings(void **state)
{
    (void)state;
    expect_store(uri, PRIME);
    size_t size, page = (size_t)sysconf(_SC_PAGESIZE);
    error_record error;
    char *sound = file_read(FILE_NAME, 1 << 20, &size, &error);
    uint8_t *damaged = test_malloc(size);

    put_file(FILE_NAME, sound, 100);
    expect_warning(uri, PRIME, "not an LMDB file");
    put_file(FILE_NAME, sound, 2 * page);
    expect_warning(uri, PRIME, "crashed");

    int output = dup(STDERR_FILENO), printed = open("printed", O_WRONLY | O_CREAT, 0600);
    dup2(printed, STDERR_FILENO);
    unsigned warned = 0;
    for (uint64_t seed = 0; seed < 18; seed++) {
        /* The headers of the pages, and the end of the last, are what LMDB follows. */
        uint64_t random = seed;
        size_t start = seed % 3 == 0 ? 32 : seed % 3 == 1 ? 2 * page : size - 160;
        memcpy(damaged, sound, size);
        for (int i = 0; i < 30; i++)
            damaged[start + random_next(&random) % (seed % 3 == 1 ? 20 : 160)] ^= (uint8_t)random;
        put_file(FILE_NAME, damaged, size);
        warned += *factor_with(uri, PRIME).warnings != '\0';
    }
    dup2(output, STDERR_FILENO);
    close(output);
    close(printed);
    assert_string_equal(file_contents("printed", NULL), "");
    assert_true(warned >= 6);

    put_file(FILE_NAME, sound, size);
    put_text_file(FILE_NAME "-lock", "not a table of locks");
    expect_hit(uri, PRIME);
    free(sound);
    test_free(damaged);
}

static void other_files_are_left_alone(void **state)
{
    (void)state;
    put_text_file(FILE_NAME, "my notes");
    expect_warning(uri, PRIME, "not an LMDB file");
    assert_string_equal(file_contents(FILE_NAME, NULL), "my notes");
    expect_warning("lmdb:no/such/folder", PRIME, "went on without it");
    assert_int_equal(mkfifo("pipe", 0600), 0);
    expect_warning("lmdb:pipe", PRIME, "went on without it");
}

static void a_full_file_is_still_read(void **state)
{
    (void)state;
    expect_store(uri, PRIME);
    rig r;
    start_sharing(&r, uri);
    term fresh = factoring(&r, 0, OTHER_PRIME), stored = factoring(&r, 10, PRIME);
    pretend_disk_is_full(true);
    answer first = rig_ask(&r, fresh), second = rig_ask(&r, stored);
    pretend_disk_is_full(false);
    outcome o = outcome_of(&r);
    assert_true(first == ANSWER_IMPOSSIBLE && second == ANSWER_IMPOSSIBLE);
    assert_true(o.hits == 1 && o.stores == 0 && strstr(o.warnings, "takes no more entries"));
    assert_int_equal(rig_stop(&r), 0);
}

/* The helper inherits the count, so its allocations fail too. */
static void lack_of_memory_leaks_nothing(void **state)
{
    (void)state;
    expect_store(uri, PRIME);
    for (long count = 0;; count++) {
        rig r;
        start_sharing(&r, uri);
        described d;
        describe(&d, &r, factoring(&r, 0, PRIME));
        shared_cache cache = {0};
        fail_allocation_after(count, true);
        answer found = shared_look_up(&cache, &d.problem);
        shared_record(&cache, &d.problem, ANSWER_UNDECIDED);
        bool failed = stop_failing_allocations();
        assert_true(found != ANSWER_POSSIBLE && count < 1000);
        shared_free(&r.heap, &cache);
        described_free(&d);
        assert_int_equal(rig_stop(&r), 0);
        if (!failed && found == ANSWER_IMPOSSIBLE)
            break;
    }
}

static void has_no_factors(sx_path *path, void *user)
{
    (void)user;
    sx_expr a = sx_zext(sx_symbol(path, "a", SX_U16), 32);
    sx_expr b = sx_zext(sx_symbol(path, "b", SX_U16), 32);
    sx_assert(path, sx_ne(sx_mul(a, b), sx_lit(65537)), "prime");
}

static void a_warning_is_reported_and_spoils_no_proof(void **state)
{
    (void)state;
    put_text_file(FILE_NAME, "my notes");
    sx_context *cx = sx_context_new();
    assert_int_equal(sx_set_options(cx, "solver.cache=lmdb:" FILE_NAME " out=out"), SX_OK);
    assert_int_equal(sx_explore(cx, has_no_factors, NULL), SX_PROVED);
    const sx_report *report = sx_get_report(cx);
    assert_true(report->complete && report->assumption_count == 0 && report->warning_count == 1);
    char text[MESSAGE_BYTES];
    sx_report_format(report, text, sizeof text);
    assert_non_null(strstr(text, "warnings:\n  - the shared cache lmdb:cache.db failed"));
    assert_non_null(strstr(file_contents("out/report.json", NULL), report->warnings[0]));

    assert_int_equal(sx_set_options(cx, "jobs=2"), SX_OK);
    assert_int_equal(sx_explore(cx, has_no_factors, NULL), SX_PROVED);
    assert_int_equal(sx_get_report(cx)->warning_count, 1);

    assert_int_equal(sx_set_options(cx, "jobs=1"), SX_OK);
    assert_int_equal(unlink(FILE_NAME), 0);
    assert_int_equal(sx_explore(cx, has_no_factors, NULL), SX_PROVED);
    assert_int_equal(sx_get_report(cx)->warning_count, 0);
    assert_true(access(FILE_NAME, F_OK) == 0);
    assert_true(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD); /* no helper is left */
    sx_context_free(cx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(processes_and_contexts_share_a_file),
        scratch_test(wrong_entries_are_replaced),
        scratch_test(every_back_end_shares),
        scratch_test(quick_and_undecided_queries_are_not_stored),
#ifdef SYMEXE_HAVE_CADICAL
        scratch_test(a_hit_serves_other_paths_by_its_core),
#endif
        scratch_test(damaged_files_cost_only_warnings),
        scratch_test(other_files_are_left_alone),
        scratch_test(a_full_file_is_still_read),
        scratch_test(lack_of_memory_leaks_nothing),
        scratch_test(a_warning_is_reported_and_spoils_no_proof),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
