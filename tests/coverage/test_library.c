/* Coverage as a host sees it: the sites of an explicit body, the bounds of the lists, and a lack of
 * memory. */
#include <string.h>

#include <symexe/symexe.h>

#include "common/failing_malloc.h"
#include "common/scratch.h"
#include "report/coverage.h"
#include "support/file_name.h"

enum { SITES = MOST_RANKED + 5 };

static sx_context *measuring_context(const char *settings)
{
    sx_context *cx = sx_context_new();
    assert_int_equal(sx_set_options(cx, "coverage=on"), SX_OK);
    assert_int_equal(sx_set_options(cx, settings), SX_OK);
    return cx;
}

/* Line n forks n times. */
static void staircase(sx_path *path, void *unused)
{
    (void)unused;
    sx_expr x = sx_symbol(path, "x", SX_U16);
    for (int line = 1, value = 0; line <= SITES; line++) {
        sx_path_set_site(path, "stairs.py", (unsigned)line, 0);
        for (int i = 0; i < line; i++)
            if (sx_branch(path, sx_eq(x, sx_lit(value++))))
                return;
    }
}

static void a_body_names_its_own_sites(void **state)
{
    (void)state;
    sx_context *cx = measuring_context("out=out");
    for (int run = 0; run < 2; run++) {
        assert_int_equal(sx_explore(cx, staircase, NULL), SX_PROVED);
        const site_table *sites = &sx_get_report(cx)->coverage->sites;
        assert_int_equal(sites->by_forks.count, MOST_RANKED);
        assert_int_equal(sites->by_solver_time.count, MOST_RANKED);
        for (size_t i = 0; i < MOST_RANKED; i++) {
            assert_string_equal(sites->by_forks.items[i].place.file, "stairs.py");
            assert_int_equal(sites->by_forks.items[i].place.line, SITES - i);
            assert_int_equal(sites->by_forks.items[i].forks, SITES - i);
        }
    }
    assert_string_equal(folder_listing("out"), "corpus faults report.json ");
    assert_non_null(strstr(file_contents("out/report.json", NULL), "stairs.py"));
    sx_reset(cx);
    assert_null(sx_get_report(cx)->coverage);
    sx_context_free(cx);
}

static void a_long_timeline_is_thinned_evenly(void **state)
{
    (void)state;
    const uint64_t steps = 100000, step = 1000000;
    heap h = {0};
    coverage *c = coverage_new(&h, 1);
    for (uint64_t i = 1; i <= steps; i++)
        coverage_settle(c, i * step, i);
    assert_in_range(c->sample_count, MOST_SAMPLES / 2, MOST_SAMPLES);
    assert_int_equal(c->samples[c->sample_count - 1].paths, steps);
    for (size_t i = 1; i < c->sample_count; i++)
        assert_in_range(c->samples[i].paths - c->samples[i - 1].paths, 1, 3 * steps / MOST_SAMPLES);
    coverage_free(c);
    assert_int_equal(h.used, 0);
}

static void names_are_joined_and_tidied(void **state)
{
    (void)state;
    static const char *const cases[][3] = {{"/p/build", "../src/./a.c", "/p/src/a.c"},
                                           {"/p", "/q//a.c", "/q/a.c"},
                                           {NULL, "../../a/../b.c", "../../b.c"},
                                           {".", "a.c", "a.c"},
                                           {"/p", "../a.c", "/a.c"},
                                           {"p/", "..a/.b", "p/..a/.b"},
                                           {"/far/too/long/for/the/room", "a.c", "a.c"}};
    char room[24];
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(file_name_join(cases[i][0], cases[i][1], room, sizeof room),
                            cases[i][2]);
}

static void one_fork(sx_path *path, void *unused)
{
    (void)unused;
    SX_HERE(path);
    sx_branch(path, sx_eq(sx_symbol(path, "x", SX_U8), sx_lit(1)));
}

static sx_verdict explore_a_body(sx_context *cx) { return sx_explore(cx, one_fork, NULL); }

/* Fails every `stride`th allocation in turn. The first run is spared, to fill the caches. */
static void starve(sx_verdict run(sx_context *), long stride)
{
    long before = live_allocations();
    sx_context *cx = measuring_context("out=out merge=on");
    assert_int_equal(run(cx), SX_PROVED);
    uint64_t covered = sx_get_report(cx)->coverage->totals[MEASURE_LINES].covered;
    bool failed = true;
    for (long count = 0; failed; count += stride) {
        fail_allocation_after(count, false);
        sx_verdict verdict = run(cx);
        failed = stop_failing_allocations();
        assert_true(verdict == SX_PROVED || (failed && verdict == SX_INVALID));
        if (verdict == SX_PROVED)
            assert_int_equal(sx_get_report(cx)->coverage->totals[MEASURE_LINES].covered, covered);
        sx_clear_error(cx);
    }
    sx_context_free(cx);
    assert_int_equal(live_allocations(), before);
}

static void a_body_survives_a_lack_of_memory(void **state)
{
    (void)state;
    starve(explore_a_body, 1);
}

#ifdef SYMEXE_HAVE_NATIVE
int sound(const uint8_t *data, size_t size);

static sx_verdict explore_compiled_code(sx_context *cx)
{
    return sx_explore_target(cx, sound, 2, 2);
}

static void compiled_code_survives_a_lack_of_memory(void **state)
{
    (void)state;
    starve(explore_compiled_code, 3);
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_body_names_its_own_sites),
        cmocka_unit_test(a_long_timeline_is_thinned_evenly),
        cmocka_unit_test(names_are_joined_and_tidied),
        scratch_test(a_body_survives_a_lack_of_memory),
#ifdef SYMEXE_HAVE_NATIVE
        scratch_test(compiled_code_survives_a_lack_of_memory),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
