/* Options as a host sets them, and those that make a run write files or a log. */
#include <stdlib.h>
#include <unistd.h>

#include "api/fixture.h"
#include "common/scratch.h"

static void options_come_from_the_environment_and_calls(void **state)
{
    (void)state;
    setenv("SYMEXE_OPTIONS", "search=bfs max-paths=2", 1);
    sx_context *cx = sx_context_new();
    assert_int_equal(sx_explore(cx, branch_on_bits, &(unsigned){2}), SX_UNKNOWN);
    put_text_file("options", "\xef\xbb\xbf# limits\r\nMax_Paths = \"4\"\r\n");
    assert_int_equal(sx_load_options(cx, "options"), SX_OK);
    assert_int_equal(sx_set_options(cx, "search=dfs serach=dfs"), SX_ERROR_OPTION);
    assert_true(contains(sx_error_message(cx), "\"search\"") && sx_error(cx) == SX_OK);
    assert_int_equal(sx_set_option(cx, "seed", NULL), SX_ERROR_ARGUMENT);
    assert_int_equal(sx_load_options(cx, "missing"), SX_ERROR_IO);
    assert_null(sx_get_option(cx, NULL));
    sx_reset(cx);
    assert_string_equal(sx_get_option(cx, "search"), "bfs");
    assert_int_equal(sx_explore(cx, branch_on_bits, &(unsigned){2}), SX_PROVED);
    for (size_t i = 0; sx_option_at(i); i++)
        assert_non_null(sx_get_option(cx, sx_option_at(i)->name));
    sx_context_free(cx);

    setenv("SYMEXE_OPTIONS", "max-paths=few", 1);
    cx = sx_context_new();
    unsetenv("SYMEXE_OPTIONS");
    assert_int_equal(sx_explore(cx, branch_on_bits, &(unsigned){2}), SX_INVALID);
    assert_true(failed_with(cx, SX_ERROR_OPTION, "SYMEXE_OPTIONS", "few"));
    sx_context_free(cx);
    assert_string_equal(sx_version(), SYMEXE_VERSION);
}

static const char *log_of_gates(sx_context *cx, const char *options)
{
    set_options(cx, options);
    FILE *log = fopen("log", "w");
    int original = dup(STDERR_FILENO);
    dup2(fileno(log), STDERR_FILENO);
    sx_explore(cx, gates, NULL);
    dup2(original, STDERR_FILENO);
    close(original);
    fclose(log);
    return file_contents("log", NULL);
}

static void results_are_saved_and_logged_on_request(void **state)
{
    (void)state;
    sx_context *cx = sx_context_new();
    assert_string_equal(log_of_gates(cx, "log=off"), "");
    assert_true(contains(log_of_gates(cx, "log=faults"), "division-by-zero"));
    assert_null(strstr(file_contents("log", NULL), "symexe: path"));
    assert_true(contains(log_of_gates(cx, "log=paths out=results"), "symexe: path"));
    assert_string_equal(folder_listing("results/corpus"), "000001.ktest 000002.ktest ");
    assert_true(contains(file_contents("results/report.json", NULL), "\"refuted\""));

    sx_input *saved = sx_input_load(cx, fault_of(cx, "division-by-zero")->input_file);
    set_options(cx, "log=off out=''");
    assert_int_equal(sx_replay(cx, gates, NULL, saved), SX_REFUTED);
    sx_input_free(saved);
    put_text_file("damaged.ktest", "KTEST\1");
    assert_null(sx_input_load(cx, "damaged.ktest"));
    assert_true(failed_with(cx, SX_ERROR_FORMAT, "sx_input_load", "damaged.ktest"));
    set_options(cx, "out=log/inside");
    sx_explore(cx, gates, NULL);
    assert_true(failed_with(cx, SX_ERROR_IO, "sx_explore", "log"));
    sx_context_free(cx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(options_come_from_the_environment_and_calls),
        scratch_test(results_are_saved_and_logged_on_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
