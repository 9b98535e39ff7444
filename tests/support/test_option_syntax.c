/* Lists of settings and options files, as people and editors write them. */
#include <stdio.h>

#include "common/expect.h"
#include "common/failing_malloc.h"
#include "common/scratch.h"
#include "support/hash.h"
#include "support/options.h"
#include "support/vector.h"

static options o;
static error_record error;

static sx_status read_list(const char *text)
{
    options_init(&o);
    return options_set_list(&o, text, &error);
}

static sx_status read_bytes(const void *bytes, size_t size)
{
    put_file("my.options", bytes, size);
    options_init(&o);
    return options_load(&o, "my.options", &error);
}

static sx_status read_file(const char *text) { return read_bytes(text, strlen(text)); }

static void assert_sample(sx_status status, const char *text)
{
    if (status != SX_OK)
        fail_msg("%s: %s", text, error.message);
    assert_int_equal(o.search, SEARCH_BFS);
    assert_int_equal(o.solver_stages, STAGE_MODEL | STAGE_BYTES);
    assert_int_equal(o.max_time, 200000000);
    assert_string_equal(o.out, "runs");
}

static void assert_unchanged(void)
{
    options defaults;
    options_init(&defaults);
    assert_memory_equal(&o, &defaults, sizeof o);
}

static void lists_take_any_separator(void **state)
{
    (void)state;
    static const char *const lists[] = {
        "search=bfs solver.stages=model,bytes max-time=200ms out=runs",
        "search=bfs,solver.stages=model,bytes,max-time=200ms,out=runs,",
        "out=runs:search=bfs:solver.stages=model,bytes:max-time=200ms",
        ";search = bfs; solver.stages = model, bytes; out = runs ; max-time = 200 ms;",
        "search=bfs\r\nsolver.stages=model,bytes\n\n\tmax-time=200ms\rout=runs\n",
        "search='bfs' solver.stages=\"model, bytes\",max-time =0.2 out= \"runs\"",
        "search=dfs allow-calls= search=bfs solver.stages=model,bytes max-time=200ms out=runs",
    };
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        assert_sample(read_list(lists[i]), lists[i]);
    assert_int_equal(read_list(" , "), SX_OK);
    assert_unchanged();
    assert_int_equal(read_list("out='a b:c,seed=1' allow-calls=f,g,seed=2"), SX_OK);
    assert_string_equal(o.out, "a b:c,seed=1");
    assert_string_equal(o.allow_calls, "f,g");
}

static void doubtful_lists_are_refused_whole(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"strict seed=1", "expected name = value: strict"},
        {"seed=1 strict", "seed cannot be \"1 strict\""},
        {"seed=1 out=runs strict", "needs quotes"},
        {"seed=1 out=~/runs", "'~' is not expanded"},
        {"seed=1 out=a:b", "needs quotes"},
        {"seed=1 out='runs", "not closed"},
        {"seed=1 out='runs'x", "after the closing quote"},
        {"seed=1 max-paths=1,000", "\"1,000\""},
        {"seed=1 serch=bfs", "\"search\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(read_list(cases[i][0]), SX_ERROR_OPTION);
        assert_contains(error.message, cases[i][1]);
        assert_unchanged();
    }
}

static void untidy_files_read_like_clean_ones(void **state)
{
    (void)state;
    static const char *const files[] = {
        "search = bfs\nsolver.stages = model,bytes\nmax-time = 200ms\nout = runs\n",
        "\xef\xbb\xbfsearch=bfs\r\nsolver.stages=model,bytes\r\n\r\nmax-time=200ms\r\nout=runs",
        "SEARCH: BFS\rSolver.Stages\t=\tModel, Bytes \rMAX_TIME = 200 MS\r  out = runs\t\r",
        "# seed = x\n; it's\n// that\nsearch = bfs# why\nsolver.stages = model,bytes ; why\n"
        "max-time = 200ms // why\nout = runs # \"why\nallow-calls = # none\n",
        "\"search\" = 'bfs'\nsolver.stages = “model,bytes” # why\nmax-time = ‘200ms’\nout = „runs“",
        "search\u00a0=\u00a0bfs\u00a0\nsolver.stages=model,\u2009bytes\nmax-time=200\u202fms\n"
        "out\xa0=\xa0\x93runs\x94\n",
        "---\nsearch: bfs\nsolver.stages: model, bytes\n\f\nmax-time: 200ms\nout: \"runs\"\n",
        "search=bfs\r\r\nsolver.stages=model,bytes\n\xef\xbb\xbfmax-time=200ms\r\n"
        "# caf\xe9 \x85 \u202b\u05d0\u202c\nout=runs\u200b\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_sample(read_file(files[i]), files[i]);
    assert_int_equal(read_file(""), SX_OK);
    assert_unchanged();
}

static void a_folders_name_is_kept_as_written(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"out = My Runs/a#1;b=c:d ", "My Runs/a#1;b=c:d"},
        {"out = \"a # b\" # c", "a # b"},
        {"out = \"Ann's\"", "Ann's"},
        {"out = '~/runs'", "~/runs"},
        {"out = ~runs", "~runs"},
        {"out = //server/runs", "//server/runs"},
        {"out = voil\u00e0", "voil\u00e0"},
        {"out = C:\\runs\\new", "C:\\runs\\new"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(read_file(cases[i][0]), SX_OK);
        assert_string_equal(o.out, cases[i][1]);
    }
}

static sx_status read_utf16(bool big_endian)
{
    static const uint_least16_t text[] = u"\ufeffseed = 7\r\nout = “\u00e9\U0001f600”";
    unsigned char bytes[sizeof text];
    for (size_t i = 0; i < COUNT_OF(text); i++) {
        bytes[2 * i + !big_endian] = (unsigned char)(text[i] >> 8);
        bytes[2 * i + big_endian] = (unsigned char)text[i];
    }
    return read_bytes(bytes, sizeof bytes - 2);
}

static void utf16_is_read_in_both_byte_orders(void **state)
{
    (void)state;
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        assert_int_equal(read_utf16(big_endian), SX_OK);
        assert_int_equal(o.seed, 7);
        assert_string_equal(o.out, "\u00e9\U0001f600");
    }
    assert_int_equal(read_bytes("s\0e\0e\0d\0", 8), SX_ERROR_OPTION);
    assert_contains(error.message, "my.options:1: a zero byte");
    assert_int_equal(read_bytes("\xff\xfe#\0a", 5), SX_ERROR_OPTION);
    assert_contains(error.message, "my.options is cut short");
    assert_int_equal(read_bytes("\xff\xfe#\0\0\xdc\n\0", 8), SX_ERROR_OPTION);
    assert_contains(error.message, "my.options cannot be decoded as UTF-16");
}

static void a_wrong_line_is_named_and_nothing_is_set(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"seed = 1\r\n\r\n# c\r\nserch = bfs\r\n", "my.options:4: unknown option \"serch\""},
        {"seed = 1\r\rsearch = deep", "my.options:3: search cannot be \"deep\""},
        {"seed = 1\n[solver]\n", "my.options:2: expected name = value: [solver]"},
        {"seed = 1\nout = \"a\nb\"\n", "my.options:2: the quote is not closed"},
        {"seed = 1 search = bfs\n", "my.options:1: seed cannot be"},
        {"```ini\nseed = 1\n```\n", "my.options:1: expected name = value: ```ini"},
        {"seed = 1\nmax\u2013time = 1s\n", "(the character U+2013 in it is not '-')"},
        {"search = best\u2011first\n", "(the character U+2011 in it is not '-')"},
        {"seed \uff1d 1\n", "(the character U+FF1D in it is not '=')"},
        {"sea\u00adrch = bfs\n", "(the character U+00AD in it is invisible)"},
        {"out = runs\u2028seed = 1\n", "my.options:1: the invisible character U+2028"},
        {"# why\u2029seed = 1\n", "my.options:1: the invisible character U+2029"},
        {"out = \u202a/runs\u202c\n", "my.options:1: the invisible character U+202A"},
        {"\x1b[32mseed = 1\x1b[0m\n", "my.options:1: the invisible character U+001B"},
        {"seed = 1\nout = ~/runs\n", "my.options:2: '~' is not expanded"},
        {"\xff\xfe#", "my.options is cut short"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(read_file(cases[i][0]), SX_ERROR_OPTION);
        assert_contains(error.message, cases[i][1]);
        assert_unchanged();
    }
    assert_int_equal(options_load(&o, "absent", &error), SX_ERROR_IO);
}

static void an_overlong_value_is_never_cut_short(void **state)
{
    (void)state;
    char text[2 * OPTION_TEXT_BYTES] = "out=";
    memset(text + 4, 'a', OPTION_TEXT_BYTES - 1);
    assert_int_equal(read_file(text), SX_OK);
    assert_int_equal(strlen(o.out), OPTION_TEXT_BYTES - 1);
    for (size_t extra = 0; extra < 4; extra++) {
        text[strlen(text)] = 'a';
        assert_int_equal(read_file(text), SX_ERROR_OPTION);
        assert_int_equal(read_list(text), SX_ERROR_OPTION);
    }
}

/* Each of these would take minutes if the time were quadratic. */
static void long_texts_are_read_in_one_pass(void **state)
{
    (void)state;
    enum { LARGEST_FILE = 1 << 20, LONG_LIST = 8 << 20 };
    static char text[LONG_LIST + 1];
    memset(text, ' ', LONG_LIST);
    text[sprintf(text, "label=a")] = ' ';
    text[LARGEST_FILE - 1] = 'b';
    assert_int_equal(read_bytes(text, LARGEST_FILE), SX_ERROR_OPTION);
    assert_contains(error.message, "at most 4095 bytes");
    assert_int_equal(read_bytes(text, LARGEST_FILE + 1), SX_ERROR_FORMAT);
    assert_contains(error.message, "the limit is 1048576 bytes");
    assert_int_equal(read_list(text), SX_ERROR_OPTION);
    for (size_t at = 0; at < LONG_LIST; at += 32)
        snprintf(text + at, 33, "seed=%026zu ", at / 32 % 10);
    assert_int_equal(read_list(text), SX_OK);
    assert_int_equal(o.seed, (LONG_LIST / 32 - 1) % 10);
}

static void random_text_is_taken_or_refused_whole(void **state)
{
    (void)state;
    static const char *const pieces[] = {
        "out=",
        "seed=",
        "solver.stages=",
        "allow-calls=",
        "max-time=",
        "=",
        " ",
        ",",
        ":",
        "\n",
        "\r",
        "#",
        "//",
        "\"",
        "'",
        "”",
        "\xe2",
        "\xa0",
        "\xff\xfe",
        "1",
        ".",
        "-",
        "_",
        "0x",
        "all",
        "ms",
    };
    uint64_t random = 1;
    for (int i = 0; i < 3000; i++) {
        char text[256];
        size_t length = 0;
        for (uint64_t count = 1 + random_next(&random) % 8; count; count--) {
            const char *piece = pieces[random_next(&random) % (length ? COUNT_OF(pieces) : 5)];
            length += (size_t)snprintf(text + length, sizeof text - length, "%s", piece);
        }
        if ((i % 4 ? read_list(text) : read_file(text)) != SX_OK)
            assert_unchanged();
    }
}

static void a_lack_of_memory_is_an_error(void **state)
{
    (void)state;
    for (long allowed = 0; allowed < 2; allowed++) {
        long live = live_allocations();
        fail_allocation_after(allowed, true);
        sx_status status = read_utf16(false);
        assert_true(stop_failing_allocations());
        assert_int_equal(status, SX_ERROR_MEMORY);
        assert_int_equal(live_allocations(), live);
        assert_unchanged();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_take_any_separator),
        cmocka_unit_test(doubtful_lists_are_refused_whole),
        scratch_test(untidy_files_read_like_clean_ones),
        scratch_test(a_folders_name_is_kept_as_written),
        scratch_test(utf16_is_read_in_both_byte_orders),
        scratch_test(a_wrong_line_is_named_and_nothing_is_set),
        scratch_test(an_overlong_value_is_never_cut_short),
        scratch_test(long_texts_are_read_in_one_pass),
        scratch_test(random_text_is_taken_or_refused_whole),
        scratch_test(a_lack_of_memory_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
