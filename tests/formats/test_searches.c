/* The stored shards, ledgers and frontier run, merge and resume. With the argument "write", the
 * program makes such samples in the working folder. */
#include <stdio.h>
#include <string.h>

#include <symexe/symexe.h>

#include "common/scratch.h"
#include "support/codec.h"

#define SETTINGS "label=sample check.division-by-zero=off check.leak=fault "

enum { OUTCOMES = 1 << 7, SHARDS = 4 };

static sx_context *cx;
static unsigned times_seen[OUTCOMES];

/* The first two conditions hold every operation that a shard can store. */
__attribute__((section(".subject"))) static void body(sx_path *path, void *unused)
{
    (void)unused;
    sx_expr a = sx_symbol(path, "a", SX_U8), b = sx_symbol(path, "b", SX_I8);
    sx_expr size = sx_bounds_size(sx_symbolic_buffer(path, "text", 0, 2).bounds);
    sx_path_set_site(path, "sample.c", 7, 0x70);
    sx_assert(path, sx_ne(sx_and(a, sx_lit(15)), sx_lit(9)), "no nine");
    sx_expr count = sx_and(b, sx_lit(7)), divisor = sx_add(count, sx_lit(1));
    sx_expr sum = sx_sub(sx_add(sx_mul(a, b), sx_udiv(a, divisor)), sx_urem(a, divisor));
    sx_expr bits = sx_xor(sx_or(sx_shl(a, count), sx_lshr(a, count)), sx_not(sx_ashr(b, count)));
    sx_expr wide = sx_add(sx_sext(sum, 72), sx_const_words(cx, 72, (uint64_t[]){5, 0x80}));
    sx_branch(path, sx_eq(sx_extract(sx_concat(wide, bits), 7, 2), sx_lit(1)));
    sx_expr quotient = sx_ite(sx_ult(a, b), sx_sdiv(b, divisor), sx_srem(b, divisor));
    sx_branch(path, sx_slt(sx_add(quotient, sx_trunc(size, 8)), sx_lit(2)));
    for (unsigned bit = 4; bit < 7; bit++)
        sx_branch(path, sx_extract(a, bit, 1));
    sx_compute(path, SX_U8, a, SX_DIV, a);
}

/* The same on the processor; -1 for an input that does not reach the end. */
static int outcome_of(unsigned a, int8_t b, size_t size)
{
    int count = b & 7, divisor = count + 1;
    unsigned sum = a * (uint8_t)b + a / (unsigned)divisor - a % (unsigned)divisor;
    unsigned bits = (a << count | a >> count) ^ ~(unsigned)(b >> count);
    int quotient = a < (uint8_t)b ? b / divisor : b % divisor;
    bool first = bits & 128 && !((sum + 5) & 1), second = (int8_t)(quotient + (int)size) < 2;
    return (a & 15) == 9 || !a ? -1 : (int)(a >> 4 & 7) * 4 + first * 2 + second;
}

static int set_up(void **state)
{
    cx = sx_context_new();
    return enter_scratch(state);
}

static int tear_down(void **state)
{
    sx_context_free(cx);
    return leave_scratch(state);
}

static void expect_no_error(void) { assert_string_equal(sx_error_message(cx), ""); }

static sx_verdict explore(const char *option, const char *file, const char *settings)
{
    sx_clear_error(cx);
    sx_set_options(cx, SETTINGS "split=0 shard='' resume='' max-paths=unlimited");
    sx_set_options(cx, settings);
    sx_set_option(cx, option, file);
    return sx_explore(cx, body, NULL);
}

static void count_corpus(uint64_t paths)
{
    memset(times_seen, 0, sizeof times_seen);
    for (unsigned number = 1; number <= paths; number++) {
        char name[64];
        size_t size;
        snprintf(name, sizeof name, "whole/corpus/%06u.ktest", number);
        sx_input *input = sx_input_load(cx, name);
        assert_non_null(sx_input_find(input, "text", &size));
        int outcome = outcome_of((unsigned)sx_input_value(input, "a"),
                                 (int8_t)sx_input_value(input, "b"), size);
        assert_in_range(outcome, 0, OUTCOMES - 1);
        times_seen[outcome]++;
        sx_input_free(input);
    }
}

/* Each way through the body has one test case, and the fault that every part met is listed once. */
static void expect_whole_search(void)
{
    expect_no_error();
    const sx_report *report = sx_get_report(cx);
    assert_int_equal(report->verdict, SX_REFUTED);
    assert_true(report->complete);
    assert_int_equal(report->assumption_count, 1);
    assert_non_null(strstr(report->assumptions[0], "division-by-zero are left out"));
    assert_int_equal(report->fault_count, 1);
    const sx_fault *fault = report->faults[0];
    assert_string_equal(fault->kind, "assertion");
    assert_string_equal(fault->message, "no nine");
    assert_string_equal(fault->file, "sample.c");
    assert_true(fault->line == 7 && fault->frames[0]->address == 0x70 && fault->confirmed);
    assert_int_equal(sx_input_value(fault->input, "a") & 15, 9);
    assert_string_equal(fault->input_file, "whole/faults/0001.ktest");

    count_corpus(report->paths);
    bool possible[OUTCOMES] = {false};
    for (unsigned all = 0; all < 3 << 16; all++) {
        int outcome = outcome_of(all & 255, (int8_t)(all >> 8), all >> 16);
        if (outcome >= 0)
            possible[outcome] = true;
    }
    for (size_t i = 0; i < OUTCOMES; i++)
        assert_int_equal(times_seen[i], possible[i]);
}

static void stored_shards_run_and_merge_with_a_stored_run(void **state)
{
    (void)state;
    const char *folders[] = {SAMPLES "/split", SAMPLES "/shard-run", "2", "3", "4"};
    for (int number = 2; number <= SHARDS; number++) {
        char shard[sizeof SAMPLES + 64];
        snprintf(shard, sizeof shard, "%s/split/shards/%04d.shard", SAMPLES, number);
        sx_set_option(cx, "out", folders[number]);
        explore("shard", shard, "");
        expect_no_error();
    }
    sx_set_option(cx, "out", "whole");
    sx_merge_shards(cx, folders, SHARDS + 1);
    expect_whole_search();

    sx_merge_shards(cx, folders, SHARDS);
    assert_non_null(strstr(sx_get_report(cx)->reason, "0004.shard is missing"));
}

static void a_stored_frontier_resumes(void **state)
{
    (void)state;
    explore("resume", SAMPLES "/stopped", "out=whole");
    expect_whole_search();
}

static void expect_refusal(sx_status status, const char *words)
{
    assert_int_equal(sx_error(cx), status);
    if (!strstr(sx_error_message(cx), words))
        fail_msg("\"%s\" is not in: %s", words, sx_error_message(cx));
}

static void only_options_that_change_the_meaning_matter(void **state)
{
    (void)state;
    static const char shard[] = SAMPLES "/split/shards/0002.shard";
    explore("shard", shard, "out=run search=bfs seed=9 solver.stages=none confirm=off");
    expect_no_error();
    explore("shard", shard, "check.leak=off");
    expect_refusal(SX_ERROR_ARGUMENT, "other options");
    explore("shard", shard, "label=other");
    expect_refusal(SX_ERROR_ARGUMENT, "label");
}

static void a_newer_format_is_refused_as_such(void **state)
{
    (void)state;
    explore("resume", SAMPLES "/stopped", "out=run max-paths=6");
    put_text_file("run/shards/0001.shard", "symexe shard\n\3");
    explore("resume", "run", "");
    expect_refusal(SX_ERROR_FORMAT, "0001.shard has format 3, which needs a newer libsymexe");
    put_text_file("run/shards/ledger", "symexe ledger\n\x81\1 and what may come");
    explore("resume", "run", "");
    expect_refusal(SX_ERROR_FORMAT, "ledger has format 129, which needs a newer libsymexe");
    assert_string_equal(folder_listing("run"), "corpus faults report.json shards ");
}

static void put_numbers(encoder *e, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        put_number(e, numbers[i]);
}

#define PUT(e, ...) put_numbers(e, (uint64_t[]){__VA_ARGS__}, COUNT_OF(((uint64_t[]){__VA_ARGS__})))

/* Written as docs/formats.md says: the subspace in which the text has two bytes, and many rounds of
 * the permutation x + 2x^2 + 1 do to the first what they do to 0. No stack could follow a term so
 * deep. */
static void a_shard_may_be_as_deep_as_it_is_long(void **state)
{
    (void)state;
    enum {
        CONSTANT = 1,
        VARIABLE = 2,
        ADD = 7,
        MULTIPLY = 9,
        EQUAL = 17,
        FORK = 64,
        SUBSPACE = 65
    };
    enum { ROUNDS = 30000, TEXT = 2, FIRST_BYTE = TEXT * 8192, SIZE = FIRST_BYTE + 8184 };
    size_t size;
    const uint8_t *stored =
        (const uint8_t *)file_contents(SAMPLES "/split/shards/0001.shard", &size);
    decoder header = {stored + strlen("symexe shard\n"), stored + size, false};
    for (int numbers = 0; numbers < 6; numbers++)
        take_number(&header);
    heap h = {0};
    encoder e = {.heap = &h};
    put_raw(&e, stored, (size_t)(header.at - stored));
    PUT(&e, CONSTANT, 8, 1, CONSTANT, 8, 2, VARIABLE, 8, SIZE, EQUAL, 1, 2, 3, FORK, 0, 4, TEXT);
    PUT(&e, VARIABLE, 8, FIRST_BYTE);
    uint64_t x = 5;
    uint8_t image = 0;
    for (int round = 0; round < ROUNDS; round++)
        image = (uint8_t)(image + 2 * image * image + 1);
    for (int round = 0; round < ROUNDS; round++, x += 4)
        PUT(&e, MULTIPLY, 8, x, x, MULTIPLY, 8, x + 1, 2, ADD, 8, x + 2, x, ADD, 8, x + 3, 1);
    PUT(&e, CONSTANT, 8, image, EQUAL, 1, x, x + 1, FORK, 1, x + 2, TEXT, SUBSPACE, 2, 0);
    file_seal(&e);
    put_file("deep.shard", e.bytes.items, e.bytes.count);
    encoder_free(&e);

    explore("shard", "deep.shard", "out=run max-paths=1");
    sx_input *input = sx_input_load(cx, "run/corpus/000001.ktest");
    expect_no_error();
    assert_true(sx_input_find(input, "text", &size)[0] == 0 && size == 2);
    sx_input_free(input);
}

/* Without rewriting, the conditions keep the operations that the body gave them. */
static int write_samples(void)
{
    cx = sx_context_new();
    bool written = explore("out", "split", "solver.stages=all,-rewrite split=4") != SX_INVALID &&
                   explore("shard", "split/shards/0001.shard", "out=shard-run") != SX_INVALID &&
                   explore("out", "stopped", "max-paths=5") != SX_INVALID;
    sx_context_free(cx);
    return !written;
}

#define SEARCH_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "write") == 0)
        return write_samples();
    const struct CMUnitTest tests[] = {
        SEARCH_TEST(stored_shards_run_and_merge_with_a_stored_run),
        SEARCH_TEST(a_stored_frontier_resumes),
        SEARCH_TEST(only_options_that_change_the_meaning_matter),
        SEARCH_TEST(a_shard_may_be_as_deep_as_it_is_long),
        SEARCH_TEST(a_newer_format_is_refused_as_such),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
