/* The options' names, defaults and values, and the page that lists them. */
#include <stdlib.h>

#include "common/expect.h"
#include "support/clock.h"
#include "support/file.h"
#include "support/options.h"
#include "support/text.h"
#include "support/vector.h"

static options o;
static error_record error;

static int start_from_defaults(void **state)
{
    (void)state;
    options_init(&o);
    return 0;
}

static void set(const char *name, const char *value)
{
    if (options_set(&o, name, value, &error) != SX_OK)
        fail_msg("%s", error.message);
}

static const char *get(const char *name)
{
    static char value[OPTION_TEXT_BYTES];
    assert_int_equal(options_get(&o, name, value, &error), SX_OK);
    return value;
}

static void defaults_reach_their_fields(void **state)
{
    (void)state;
    assert_true(o.search == SEARCH_DFS && o.seed == 0 && o.max_paths == UNLIMITED);
    assert_true(o.max_depth == 5000 && o.max_steps == 500000000 && o.max_faults == 100);
    assert_int_equal(o.max_time, 300 * NANOSECONDS_PER_SECOND);
    assert_int_equal(o.solver_timeout, 30 * NANOSECONDS_PER_SECOND);
    assert_int_equal(o.max_memory, UINT64_C(2) << 30);
    assert_true(o.solver_backend == BACKEND_AUTO && o.solver_stages == STAGE_ALL);
    assert_true(o.confirm == CONFIRM_FAULTS && o.log == LOG_OFF && o.out_format == FORMAT_AUTO);
    assert_true(!o.strict && !o.alloc_may_fail && o.jobs == 1 && !*o.out && !*o.allow_calls);
    const sx_option_info *info;
    for (size_t i = 0; (info = sx_option_at(i)); i++) {
        assert_string_equal(get(info->name), info->default_value);
        set(info->name, info->default_value);
    }
}

static void keywords_match_their_constants(void **state)
{
    (void)state;
    const struct {
        const char *name, *value;
        const uint64_t *field, expected;
    } cases[] = {
        {"search", "bfs", &o.search, SEARCH_BFS},
        {"search", "random", &o.search, SEARCH_RANDOM},
        {"search", "best-first", &o.search, SEARCH_BEST_FIRST},
        {"search", "custom", &o.search, SEARCH_CUSTOM},
        {"confirm", "off", &o.confirm, CONFIRM_OFF},
        {"confirm", "all", &o.confirm, CONFIRM_ALL},
        {"confirm", "native", &o.confirm, CONFIRM_NATIVE},
        {"log", "faults", &o.log, LOG_FAULTS},
        {"log", "paths", &o.log, LOG_PATHS},
        {"out.format", "ktest", &o.out_format, FORMAT_KTEST},
        {"out.format", "raw", &o.out_format, FORMAT_RAW},
        {"solver.backend", "z3", &o.solver_backend, BACKEND_Z3},
        {"solver.stages", "rewrite", &o.solver_stages, STAGE_REWRITE},
        {"solver.stages", "model", &o.solver_stages, STAGE_MODEL},
        {"solver.stages", "lookup", &o.solver_stages, STAGE_LOOKUP},
        {"solver.stages", "bytes", &o.solver_stages, STAGE_BYTES},
        {"solver.stages", "slice", &o.solver_stages, STAGE_SLICE},
        {"solver.stages", "cache", &o.solver_stages, STAGE_CACHE},
        {"solver.stages", "mutate", &o.solver_stages, STAGE_MUTATE},
        {"strict", "on", &o.strict, true},
        {"alloc-may-fail", "on", &o.alloc_may_fail, true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        set(cases[i].name, cases[i].value);
        assert_int_equal(*cases[i].field, cases[i].expected);
    }
}

static void each_kind_of_fault_has_its_option(void **state)
{
    (void)state;
    for (fault_kind kind = 0; kind < FAULT_KIND_COUNT; kind++) {
        char name[64];
        snprintf(name, sizeof name, "check.%s", fault_kind_name(kind));
        bool always = kind <= FAULT_MISMATCH && kind != FAULT_ABORT;
        bool forks = kind >= FAULT_SIGNED_OVERFLOW && kind <= FAULT_SIGN_CHANGE;
        bool is_off = kind >= FAULT_UNSIGNED_WRAP && kind <= FAULT_UNINITIALIZED;
        assert_int_equal(o.check[kind], is_off ? CHECK_OFF : CHECK_FAULT);
        assert_int_equal(options_set(&o, name, "off", &error) == SX_OK, !always);
        assert_int_equal(options_set(&o, name, "fork", &error) == SX_OK, forks);
        assert_int_equal(o.check[kind], always ? CHECK_FAULT : forks ? CHECK_FORK : CHECK_OFF);
    }
}

static void values_read_back_in_one_spelling(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"SEARCH", " Best_First\t", "best-first"},
        {"Max_Paths", "1_000", "1000"},
        {"max-paths", "010", "10"},
        {"max-depth", "0", "0"},
        {"max-steps", "UNLIMITED", "unlimited"},
        {"seed", "0xFFFFffffFFFFffff", "18446744073709551615"},
        {"max-time", "90", "90s"},
        {"max-time", "1.5s", "1500ms"},
        {"max-time", ".25 H", "15m"},
        {"max-time", "200 ms", "200ms"},
        {"max-time", "0.000000001", "1ns"},
        {"max-time", "0.1000000000000000000000000009s", "100ms"},
        {"max-time", "18446744073.709551614", "18446744073709551614ns"},
        {"max-memory", "512MiB", "512M"},
        {"max-memory", "1.5gb", "1536M"},
        {"max-memory", "1000", "1000"},
        {"max-memory", "16777215T", "16777215T"},
        {"confirm", "on", "faults"},
        {"check.leak", "yes", "fault"},
        {"strict", "True", "on"},
        {"strict", "no", "off"},
        {"strict", "1", "on"},
        {"strict", "false", "off"},
        {"solver.cache", "0", "off"},
        {"solver.stages", "Bytes , model", "model,bytes"},
        {"solver.stages", "none", "none"},
        {"solver.stages", "all,-cache", "rewrite,model,lookup,bytes,slice,mutate,guess,words"},
        {"solver.stages", "-rewrite,-model,-mutate", "lookup,bytes,slice,cache,guess,words"},
        {"allow-calls", " getpid, Crc_32 ,", "getpid,Crc_32"},
        {"allow-calls", "f:i32(u8, str), g", "f:i32(u8,str),g"},
        {"out", "My Runs/a_b", "My Runs/a_b"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        set(cases[i][0], cases[i][1]);
        assert_string_equal(get(cases[i][0]), cases[i][2]);
        set(cases[i][0], cases[i][2]);
        assert_string_equal(get(cases[i][0]), cases[i][2]);
    }
}

static void wrong_values_are_named_and_change_nothing(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"search", "dfs|bfs", "dfs|bfs|random"},
        {"search", "", "dfs|bfs|random"},
        {"search", "1", "dfs|bfs|random"},
        {"max-paths", "0", "from 1"},
        {"max-paths", "-1", "from 1"},
        {"max-paths", "1.5", "from 1"},
        {"max-paths", "1,000", "from 1"},
        {"max-paths", "10k", "from 1"},
        {"max-paths", "18446744073709551617", "from 1"},
        {"max-depth", "", "a number"},
        {"seed", "unlimited", "64 bits"},
        {"seed", "0x", "64 bits"},
        {"seed", "0x10000000000000000", "64 bits"},
        {"max-time", "0", "above 0"},
        {"max-time", "0.1ns", "above 0"},
        {"max-time", "1,5s", "1.5s"},
        {"max-time", ".s", "1.5s"},
        {"max-time", "5G", "1.5s"},
        {"max-time", "1m30s", "1.5s"},
        {"max-time", "18446744073.709551617", "1.5s"},
        {"max-memory", "16777217T", "512M"},
        {"max-memory", "0G", "512M"},
        {"solver.stages", "model,,bytes", "all,-cache"},
        {"solver.stages", "all,-", "all,-cache"},
        {"solver.cache", "cache.db", "off|on"},
        {"allow-calls", "puts getpid", "commas"},
        {"jobs", "0", "from 1 to 1024"},
    };
    options before = o;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(options_set(&o, cases[i][0], cases[i][1], &error), SX_ERROR_OPTION);
        for (size_t part = 0; part < 3; part++)
            assert_contains(error.message, cases[i][part]);
        assert_memory_equal(&o, &before, sizeof o);
    }
}

static void an_unknown_name_gets_the_nearest(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"max-pahts", "\"max-paths\""},    {"MAXTIME", "\"max-time\""},
        {"timeout", "\"solver.timeout\""}, {"leak", "\"check.leak\""},
        {"--search", "\"search\""},        {"\x1b[2J", "\"\\x1b[2J\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(options_set(&o, cases[i][0], "1", &error), SX_ERROR_OPTION);
        assert_contains(error.message, cases[i][1]);
    }
}

static void the_cache_needs_both_of_its_options(void **state)
{
    (void)state;
    set("solver.cache", "off");
    set("solver.stages", "model,cache");
    assert_int_equal(o.solver_stages, STAGE_MODEL);
    set("solver.cache", "on");
    assert_int_equal(o.solver_stages, STAGE_MODEL | STAGE_CACHE);
    set("solver.stages", "model");
    set("solver.cache", "on");
    assert_int_equal(o.solver_stages, STAGE_MODEL);
}

static void cadical_is_only_for_builds_that_have_it(void **state)
{
    (void)state;
    sx_status status = options_set(&o, "solver.backend", "CaDiCaL", &error);
#ifdef SYMEXE_HAVE_CADICAL
    assert_true(status == SX_OK && o.solver_backend == BACKEND_CADICAL);
#else
    assert_true(status == SX_ERROR_UNSUPPORTED && o.solver_backend == BACKEND_AUTO);
#endif
}

static void the_page_lists_the_table(void **state)
{
    (void)state;
    static char table[1 << 14];
    writer w = writer_to_buffer(table, sizeof table);
    write_text(&w, "| Option | Default | Takes | Meaning |\n|---|---|---|---|\n");
    const sx_option_info *info;
    for (size_t i = 0; (info = sx_option_at(i)); i++) {
        write_format(&w, "| `%s` | %s | ", info->name, info->default_value);
        for (const char *c = info->values; *c; c++)
            write_format(&w, *c == '|' ? ", " : "%c", *c);
        write_text(&w, " | ");
        write_text(&w, info->help);
        write_text(&w, " |\n");
    }
    size_t size;
    char *page = file_read(OPTIONS_PAGE, 1 << 20, &size, &error);
    const char *found = page ? strstr(page, table) : NULL;
    bool same = found && found[strlen(table)] != '|';
    free(page);
    if (!same)
        fprintf(stderr, "docs/options.md must hold this table:\n%s", table);
    assert_true(same);
}

#define option_test(test) cmocka_unit_test_setup(test, start_from_defaults)

int main(void)
{
    const struct CMUnitTest tests[] = {
        option_test(defaults_reach_their_fields),
        option_test(keywords_match_their_constants),
        option_test(each_kind_of_fault_has_its_option),
        option_test(values_read_back_in_one_spelling),
        option_test(wrong_values_are_named_and_change_nothing),
        option_test(an_unknown_name_gets_the_nearest),
        option_test(the_cache_needs_both_of_its_options),
        option_test(cadical_is_only_for_builds_that_have_it),
        option_test(the_page_lists_the_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
