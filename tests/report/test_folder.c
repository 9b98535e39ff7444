/* The output folder: what it holds, and what it must never delete. */
#include "report/folder.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/expect.h"
#include "common/failing_malloc.h"
#include "common/scratch.h"
#include "report/findings.h"
#include "report/input.h"
#include "support/vector.h"
#include "support/zeros.h"

static heap memory;
static error_record error;
static sx_input *input;

static int make_input(void **state)
{
    (void)state;
    input = input_new(&(input_part){"word", SX_VOID, (const uint8_t *)"hello", 5}, 1);
    return !input;
}

static int free_input(void **state)
{
    (void)state;
    sx_input_free(input);
    return 0;
}

static sx_status write_report(folder *f)
{
    return folder_write_report(f, findings_report(NULL, 0), &error);
}

/* Leaves two inputs in the corpus, one fault and, unless it is killed, a report. */
static sx_status run_in(const char *name, bool raw, bool killed)
{
    folder *f = folder_open(&memory, (folder_start){.name = name, .raw = raw}, &error);
    bool done = f && folder_add_to_corpus(f, input, &error) == SX_OK &&
                folder_add_to_corpus(f, NULL, &error) == SX_OK &&
                folder_add_fault(f, input, &error) && (killed || write_report(f) == SX_OK);
    folder_close(f);
    assert_int_equal(memory.used, 0);
    return done ? SX_OK : error.status;
}

static void a_run_fills_a_new_folder(void **state)
{
    (void)state;
    assert_int_equal(run_in("a/b//", true, false), SX_OK);
    assert_string_equal(folder_listing("a/b"), "corpus faults report.json ");
    assert_string_equal(folder_listing("a/b/corpus"), "000001.bin 000002.bin ");
    assert_string_equal(file_contents("a/b/corpus/000002.bin", NULL), "");
    assert_string_equal(file_contents("a/b/faults/0001.bin", NULL), "hello");
}

static void the_report_names_inputs_from_the_folder(void **state)
{
    (void)state;
    folder *f = folder_open(&memory, (folder_start){.name = "out/", .raw = false}, &error);
    findings *found = findings_new(&memory);
    findings_add_fault(found, &(fault_details){.kind = "abort", .input = sx_input_copy(input)});
    findings_set_input_file(found, 0, folder_add_fault(f, input, &error));
    assert_string_equal(findings_fault(found, 0)->input_file, "out/faults/0001.ktest");
    assert_int_equal(folder_write_report(f, findings_report(found, 0), &error), SX_OK);
    assert_contains(file_contents("out/report.json", NULL), "\"input\": \"faults/0001.ktest\"");
    sx_input *loaded = input_read("out/faults/0001.ktest", &error);
    assert_memory_equal(sx_input_find(loaded, "word", NULL), "hello", 5);
    sx_input_free(loaded);
    findings_free(found);
    folder_close(f);
}

static void an_earlier_run_is_replaced_even_if_it_was_killed(void **state)
{
    (void)state;
    assert_int_equal(run_in("out", true, false), SX_OK);
    assert_int_equal(run_in("out", true, true), SX_OK);
    assert_string_equal(folder_listing("out"), "corpus faults report.json.partial ");
    assert_int_equal(run_in("out", false, false), SX_OK);
    assert_string_equal(folder_listing("out"), "corpus faults report.json ");
    assert_string_equal(folder_listing("out/corpus"), "000001.ktest 000002.ktest ");
    assert_string_equal(folder_listing("out/faults"), "0001.ktest ");
}

static void a_later_input_withdraws_the_report(void **state)
{
    (void)state;
    folder *f = folder_open(&memory, (folder_start){.name = "out", .raw = true}, &error);
    assert_int_equal(write_report(f), SX_OK);
    assert_int_equal(folder_add_to_corpus(f, input, &error), SX_OK);
    assert_string_equal(folder_listing("out"), "corpus faults report.json.partial ");
    folder_close(f);
}

static void assert_refused(const char *culprit)
{
    char before[256];
    snprintf(before, sizeof before, "%s", folder_listing("out"));
    assert_int_equal(run_in("out", false, false), SX_ERROR_IO);
    assert_contains(error.message, culprit);
    assert_string_equal(folder_listing("out"), before);
}

static void other_content_is_refused_and_nothing_is_removed(void **state)
{
    (void)state;
    static const char *const strangers[] = {"out/notes.txt", "out/.hidden", "out/corpus/seed",
                                            "out/corpus/1.bin", "out/faults/0001.bin.orig"};
    assert_int_equal(run_in("out", true, false), SX_OK);
    for (size_t i = 0; i < COUNT_OF(strangers); i++) {
        put_text_file(strangers[i], "mine");
        assert_refused(strangers[i]);
        assert_int_equal(unlink(strangers[i]), 0);
    }
    assert_int_equal(mkdir("out/corpus/000003.bin", 0777), 0);
    assert_refused("out/corpus/000003.bin");
    assert_int_equal(rmdir("out/corpus/000003.bin"), 0);

    put_text_file("out/report.json", "{\n  \"generator\": \"another tool\"\n}\n");
    assert_refused("is not from an earlier run");
    assert_int_equal(unlink("out/report.json"), 0);
    assert_refused(".bin");
    assert_string_equal(folder_listing("out/corpus"), "000001.bin 000002.bin ");
    assert_string_equal(folder_listing("out/faults"), "0001.bin ");
}

static void only_a_link_to_the_folder_itself_is_followed(void **state)
{
    (void)state;
    static const char *const links[][2] = {{"../other/corpus", "out/corpus"},
                                           {"../other/report.json", "out/report.json"},
                                           {"../other/report.json", "out/report.json.partial"}};
    assert_int_equal(run_in("other", true, false), SX_OK);
    assert_int_equal(mkdir("out", 0777), 0);
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        assert_int_equal(symlink(links[i][0], links[i][1]), 0);
        assert_refused(links[i][1]);
        assert_int_equal(unlink(links[i][1]), 0);
    }
    assert_string_equal(folder_listing("other/corpus"), "000001.bin 000002.bin ");
    assert_contains(file_contents("other/report.json", NULL), "verdict");
    assert_int_equal(symlink("out", "alias"), 0);
    assert_int_equal(run_in("alias", true, false), SX_OK);
    assert_string_equal(folder_listing("out"), "corpus faults report.json ");
}

static void a_file_in_the_way_is_an_error(void **state)
{
    (void)state;
    put_text_file("out", "mine");
    assert_int_equal(run_in("out", true, false), SX_ERROR_IO);
    assert_contains(error.message, "Not a directory");
    assert_string_equal(file_contents("out", NULL), "mine");
}

static void a_full_disk_is_an_error_and_leaves_nothing_cut_short(void **state)
{
    (void)state;
    folder *f = folder_open(&memory, (folder_start){.name = "out", .raw = true}, &error);
    pretend_disk_is_full(true);
    sx_status report = write_report(f), corpus = folder_add_to_corpus(f, input, &error);
    const char *fault = folder_add_fault(f, input, &error);
    pretend_disk_is_full(false);
    folder_close(f);
    assert_true(report == SX_ERROR_IO && corpus == SX_ERROR_IO && !fault);
    assert_contains(error.message, "cannot write out/faults/0001.bin");
    assert_string_equal(folder_listing("out"), "corpus faults report.json.partial ");
    assert_string_equal(folder_listing("out/corpus"), "");
}

/* Most are a few bytes, some are empty, and some are too large to wait. */
static size_t size_of_numbered(size_t number) { return number % 97 == 0 ? 300000 : number % 7; }

static sx_status queue_numbered(folder *f, size_t number)
{
    static uint8_t bytes[300000];
    memset(bytes, (uint8_t)number, size_of_numbered(number));
    sx_input *made = input_new(&(input_part){"data", SX_VOID, bytes, size_of_numbered(number)}, 1);
    sx_status status = number % 101 ? folder_queue_for_corpus(f, made, &error)
                                    : folder_add_to_corpus(f, made, &error);
    sx_input_free(made);
    return status;
}

static void queued_inputs_keep_their_order_and_errno(void **state)
{
    (void)state;
    enum { COUNT = 500 };
    for (int raw = 0; raw < 2; raw++) {
        folder *f = folder_open(&memory, (folder_start){.name = "out", .raw = raw}, &error);
        errno = EDOM;
        for (size_t number = 1; number <= COUNT; number++) {
            assert_int_equal(queue_numbered(f, number), SX_OK);
            assert_int_equal(folder_corpus_count(f), number);
        }
        assert_int_equal(errno, EDOM);
        assert_int_equal(write_report(f), SX_OK);
        folder_close(f);
        for (size_t number = 1, size; number <= COUNT; number++) {
            char name[64];
            folder_corpus_name("out", number, raw, name, sizeof name);
            sx_input *loaded = input_read(name, &error);
            const uint8_t *bytes = sx_input_bytes(loaded, &size);
            assert_non_null(loaded);
            assert_int_equal(size, size_of_numbered(number));
            assert_true(!size || is_all_equal(bytes, size, (uint8_t)number));
            sx_input_free(loaded);
        }
    }
    assert_int_equal(memory.used, 0);
}

static void a_ledger_comes_after_the_inputs_that_it_counts(void **state)
{
    (void)state;
    folder *f = folder_open(&memory, (folder_start){.name = "out", .raw = true}, &error);
    assert_int_equal(folder_queue_for_corpus(f, input, &error), SX_OK);
    assert_int_equal(folder_set_ledger(f, "1", 1, &error), SX_OK);
    assert_string_equal(file_contents("out/corpus/000001.bin", NULL), "hello");
    folder_close(f);
}

static void a_queued_input_that_does_not_fit_leaves_no_report(void **state)
{
    (void)state;
    folder *f = folder_open(&memory, (folder_start){.name = "out", .raw = true}, &error);
    assert_int_equal(folder_queue_for_corpus(f, input, &error), SX_OK);
    pretend_disk_is_full(true);
    sx_status report = write_report(f);
    pretend_disk_is_full(false);
    folder_close(f);
    assert_int_equal(report, SX_ERROR_IO);
    assert_contains(error.message, "cannot write out/corpus/000001.bin");
    assert_string_equal(folder_listing("out"), "corpus faults report.json.partial ");
    assert_string_equal(folder_listing("out/corpus"), "");
}

static void a_lack_of_memory_is_an_error(void **state)
{
    (void)state;
    bool failed = true;
    for (long allowed = 0; failed; allowed++) {
        fail_allocation_after(allowed, false);
        sx_status status = run_in("out", false, false);
        failed = stop_failing_allocations();
        assert_int_equal(status, failed ? SX_ERROR_MEMORY : SX_OK);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_run_fills_a_new_folder),
        scratch_test(the_report_names_inputs_from_the_folder),
        scratch_test(an_earlier_run_is_replaced_even_if_it_was_killed),
        scratch_test(a_later_input_withdraws_the_report),
        scratch_test(other_content_is_refused_and_nothing_is_removed),
        scratch_test(only_a_link_to_the_folder_itself_is_followed),
        scratch_test(a_file_in_the_way_is_an_error),
        scratch_test(a_full_disk_is_an_error_and_leaves_nothing_cut_short),
        scratch_test(queued_inputs_keep_their_order_and_errno),
        scratch_test(a_ledger_comes_after_the_inputs_that_it_counts),
        scratch_test(a_queued_input_that_does_not_fit_leaves_no_report),
        scratch_test(a_lack_of_memory_is_an_error),
    };
    return cmocka_run_group_tests(tests, make_input, free_input);
}
