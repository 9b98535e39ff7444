/* The functions of property.h, fuzz.h and test.h, on code that behaves and code that does not. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/scratch.h"
#include "context.h"
#include "subjects.h"

static void every_kind_of_input_reaches_a_real_call(void **state)
{
    sx_context *cx = *state;
    static sample wanted = {.truth = true,
                            .u8 = 200,
                            .bytes = {0, 0, 9},
                            .i8 = -100,
                            .u16 = 60000,
                            .i16 = -30000,
                            .u32 = 4000000000,
                            .i32 = -2000000000,
                            .u64 = UINT64_MAX - 1,
                            .i64 = INT64_MIN,
                            .size = 20};
    const sx_fault *fault = only_fault(cx, sx_prove(cx, avoid_one_sample, &wanted), "assertion");
    assert_true(fault->confirmed);
    static sample got;
    assert_int_equal(sx_run_native(cx, take_sample, &got, fault->input), SX_OK);
    assert_memory_equal(&got, &wanted, sizeof got);
    only_fault(cx, sx_replay_property(cx, avoid_one_sample, &wanted, fault->input), "assertion");
}

static void sizes_stay_in_their_ranges(void **state)
{
    expect_verdict(*state, sx_prove(*state, stay_in_ranges, NULL), SX_PROVED);
}

static void outside_a_run_inputs_are_least(void **state)
{
    (void)state;
    sample got;
    memset(&got, 1, sizeof got);
    take_sample(&got);
    sx_given(false);
    assert_true(!got.truth && !got.u64 && !got.i8 && !got.bytes[2] && got.size == 10);
}

static void given_leaves_inputs_out(void **state)
{
    sx_context *cx = *state;
    int calls = 0;
    expect_verdict(cx, sx_prove(cx, count_odd, &calls), SX_PROVED);
    expect_verdict(cx, sx_prove(cx, assume_false, NULL), SX_UNKNOWN);
    for (uint8_t n = 0; n < 4; n++) {
        sx_input *input = sx_input_from_bytes(cx, &n, 1);
        assert_int_equal(sx_run_native(cx, count_odd, &calls, input), SX_OK);
        sx_input_free(input);
    }
    assert_int_equal(calls, 2);
}

static void mistakes_are_errors(void **state)
{
    sx_context *cx = *state;
    sample got;
    expect_error(cx, sx_prove(cx, NULL, NULL), SX_ERROR_ARGUMENT, "sx_prove: the function is null");
    expect_error(cx, sx_explore_target(cx, sum_data, 2, 1), SX_ERROR_ARGUMENT, "above the most");
    expect_error(cx, sx_replay_target(cx, sum_data, NULL), SX_ERROR_ARGUMENT, "the input is null");
    assert_int_equal(sx_prove(NULL, count_odd, NULL), SX_INVALID);
    sx_input *too_short = sx_input_from_bytes(cx, "", 1);
    assert_int_equal(sx_run_native(cx, take_sample, &got, too_short), SX_ERROR_ARGUMENT);
    assert_int_equal(sx_run_native(cx, NULL, NULL, too_short), SX_ERROR_ARGUMENT);
    sx_input_free(too_short);
    const char *message;
    assert_int_equal(sx_run_test(cx, NULL, &message), SX_TEST_FAILED);
    expect_text(message, "the test needs");
}

static void a_namesake_of_cmockas_function_is_executed(void **state)
{
    only_fault(*state, sx_prove(*state, use_own_print_error, "text"), "assertion");
}

static size_t data_size(const sx_fault *fault)
{
    size_t size;
    assert_non_null(sx_input_find(fault->input, "data", &size));
    return size;
}

static void targets_get_every_size_in_the_range(void **state)
{
    sx_context *cx = *state;
    expect_verdict(cx, sx_explore_target(cx, sum_data, 2, 6), SX_PROVED);
    assert_int_equal(sx_get_report(cx)->paths, 5);
    expect_verdict(cx, sx_explore_target(cx, read_first, 1, 1000), SX_PROVED);
    for (size_t most = 0; most < 2; most++) {
        sx_verdict verdict = sx_explore_target(cx, read_first, 0, most);
        assert_int_equal(data_size(only_fault(cx, verdict, "out-of-bounds-read")), 0);
    }
    expect_verdict(cx, sx_explore_target(cx, overrun_after_ok, 0, 2), SX_PROVED);
    expect_verdict(cx, sx_explore_target(cx, overrun_after_ok, 4, 8), SX_PROVED);

    sx_set_option(cx, "confirm", "native");
    const sx_fault *fault =
        only_fault(cx, sx_explore_target(cx, overrun_after_ok, 0, 8), "out-of-bounds-read");
    assert_int_equal(data_size(fault), 3);
    assert_memory_equal(sx_input_bytes(fault->input, NULL), "ok", 2);
    expect_text(fault->note, "SIGSEGV");
    only_fault(cx, sx_replay_target(cx, overrun_after_ok, fault->input), "out-of-bounds-read");
}

static void a_real_call_confirms_and_changes_nothing(void **state)
{
    sx_context *cx = *state;
    int result = 0;
    sx_set_option(cx, "confirm", "native");
    expect_text(only_fault(cx, sx_prove(cx, divide_by_input, &result), "division-by-zero")->note,
                "crashed with SIGFPE");
    expect_text(only_fault(cx, sx_prove(cx, call_getpid, &(int){7}), "assertion")->note,
                "not tried");

    put_text_file("victim", "whole");
    victim v = {open("victim", O_RDWR), NULL};
    v.shared = mmap(NULL, 5, PROT_READ | PROT_WRITE, MAP_SHARED, v.descriptor, 0);
    assert_ptr_not_equal(v.shared, MAP_FAILED);
    const sx_fault *fault =
        only_fault(cx, sx_prove(cx, overrun_then_damage, &v), "out-of-bounds-read");
    /* The crash shows that the child got as far as its last attempt. */
    expect_text(fault->note, "SIGSEGV");
    assert_string_equal(file_contents("victim", NULL), "whole");
    assert_string_equal(folder_listing("."), "victim ");
    munmap(v.shared, 5);
    close(v.descriptor);
}

static void hostile_code_gives_a_place_and_a_cause(void **state)
{
    static const struct {
        sx_property *code;
        const char *kind, *cause, *function; /* with no kind, the verdict is unknown */
    } cases[] = {
        {make_system_call, NULL, "system call symlink", "link_directly"},
        {make_device, NULL, "mknod", "make_device"},
        {start_thread, NULL, "thread", "start_thread"},
        {start_process, NULL, "process", "start_process"},
        {loop_forever, NULL, "an endless loop", "loop_forever"},
        {execute_unsupported, NULL, "vpconflictd", "execute_unsupported"},
        {recurse_forever, "stack-overflow", "stack", "descend"},
        {write_wildly, "invalid-pointer", "write", "write_wildly"},
        {jump_wildly, "invalid-pointer", "no code", "jump_wildly"},
        {execute_data, "invalid-pointer", "no code", "execute_data"},
        {write_constant, "read-only-write", "write", "write_constant"},
        {execute_trap, "trap", "", "execute_trap"},
    };
    sx_context *cx = *state;
    put_text_file("victim", "whole");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        sx_set_options(cx,
                       cases[i].kind ? "confirm=native max-steps=unlimited" : "max-steps=50000");
        sx_verdict verdict = sx_prove(cx, cases[i].code, NULL);
        if (cases[i].kind) {
            const sx_fault *fault = only_fault(cx, verdict, cases[i].kind);
            expect_text(fault->message, cases[i].cause);
            expect_text(fault->function, cases[i].function);
            expect_text(fault->note, "a real call crashed");
        } else {
            expect_verdict(cx, verdict, SX_UNKNOWN);
            expect_text(sx_get_report(cx)->reason, cases[i].cause);
            expect_text(sx_get_report(cx)->reason, cases[i].function);
        }
        assert_int_equal(sx_get_report(cx)->paths, 1);
        assert_int_equal(counter, 0);
    }
    assert_string_equal(file_contents("victim", NULL), "whole");
}

static void a_regression_test_must_reach_its_end(void **state)
{
    int calls = 0;
    const char *message;
    sx_test test = {sizeof test, "odd", .property = count_odd, &calls, .input_file = "n.bin"};
    put_file("n.bin", "\1", 1);
    assert_int_equal(sx_run_test(*state, &test, &message), SX_TEST_PASSED);
    assert_int_equal(calls, 1);
    put_file("n.bin", "\2", 1);
    assert_int_equal(sx_run_test(*state, &test, &message), SX_TEST_FAILED);
    expect_text(message, "sx_given() rules out");
}

static int count_large_bytes(const uint8_t *data, size_t size)
{
    volatile int count = 0;
    for (size_t i = 0; i < size; i++)
        if (data[i] > 100)
            count++;
    if (count == (int)size - 1 && !data[0])
        abort();
    return count;
}

static bool corpus_has(uint64_t number)
{
    char name[64];
    snprintf(name, sizeof name, "out/corpus/%06u.bin", (unsigned)number);
    return access(name, F_OK) == 0;
}

static void look_at_corpus(const sx_fault *fault, void *cx)
{
    (void)fault;
    uint64_t paths = sx_get_report(cx)->paths;
    put_text_file("seen", paths > 100 && corpus_has(paths) ? "whole" : "behind");
}

static void a_callback_finds_the_corpus_up_to_date(void **state)
{
    sx_context *cx = *state;
    sx_set_option(cx, "out", "out");
    sx_set_option(cx, "search", "bfs");
    sx_set_callbacks(
        cx, &(sx_callbacks){.size = sizeof(sx_callbacks), .user = cx, .on_fault = look_at_corpus});
    only_fault(cx, sx_explore_target(cx, count_large_bytes, 8, 8), "abort");
    assert_string_equal(file_contents("seen", NULL), "whole");
    assert_true(corpus_has(256) && !corpus_has(257));
}

static void *scratch;

static int enter_scratch_with_context(void **state)
{
    return enter_scratch(&scratch) || make_context(state);
}

static int leave_scratch_with_context(void **state)
{
    return free_context(state) || leave_scratch(&scratch);
}

#define file_test(test)                                                                            \
    cmocka_unit_test_setup_teardown(test, enter_scratch_with_context, leave_scratch_with_context)

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(every_kind_of_input_reaches_a_real_call),
        context_test(sizes_stay_in_their_ranges),
        cmocka_unit_test(outside_a_run_inputs_are_least),
        context_test(given_leaves_inputs_out),
        context_test(mistakes_are_errors),
        context_test(a_namesake_of_cmockas_function_is_executed),
        context_test(targets_get_every_size_in_the_range),
        file_test(a_real_call_confirms_and_changes_nothing),
        file_test(hostile_code_gives_a_place_and_a_cause),
        file_test(a_callback_finds_the_corpus_up_to_date),
        file_test(a_regression_test_must_reach_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
