/* The report for people, word for word. */
#include "report/print.h"

#include "common/expect.h"
#include "common/scratch.h"
#include "report/findings.h"
#include "report/input.h"
#include "support/vector.h"

static char text[8192];

static const char *formatted(findings *f)
{
    size_t length = sx_report_format(findings_report(f, 0), text, sizeof text);
    assert_int_equal(length, strlen(text));
    return text;
}

static const char *shown(sx_type type, const void *bytes, size_t size)
{
    sx_input *input = input_new(&(input_part){"v", type, bytes, size}, 1);
    writer w = writer_to_buffer(text, sizeof text);
    print_input(&w, input);
    sx_input_free(input);
    return text + strlen("    v = ");
}

static void a_refutation_reads_like_a_sanitizers(void **state)
{
    (void)state;
    static const sx_frame stack[] = {{"option_length", "options.c", 9, "lib.so", 0x11a2},
                                     {"parse", "options.c", 30, NULL, 0},
                                     {.module = "lib.so", .address = 0x1300},
                                     {.address = 5},
                                     {0}};
    static const input_part parts[] = {{"n", SX_I32, (const uint8_t *)"\0\0\0\x80", 4},
                                       {"data", SX_VOID, (const uint8_t *)"GET\0\"\n", 6}};
    heap h = {0};
    findings *f = findings_new(&h);
    findings_add_fault(f, &(fault_details){1, "out-of-bounds-read", "1-byte read at offset 6",
                                           stack, COUNT_OF(stack), input_new(parts, 2)});
    findings_confirm(f, 0, CONFIRMATION_PASSED, "a note");
    findings_set_input_file(f, 0, "out/faults/0001.ktest");
    findings_add_fault(f, &(fault_details){2, "abort", NULL, stack + 4, 1, input_new(NULL, 0)});
    findings_add_gap(f, "a limit (max-depth)", stack + 1);
    findings_add_assumption(f, "allocation succeeds");
    assert_string_equal(formatted(f),
                        "refuted: 2 faults; 0 paths finished; the search is incomplete\n"
                        "\n"
                        "fault 1: out-of-bounds-read: 1-byte read at offset 6\n"
                        "    #0 option_length at options.c:9\n"
                        "    #1 parse at options.c:30\n"
                        "    #2 lib.so+0x1300\n"
                        "    #3 0x5\n"
                        "    #4 an unknown place\n"
                        "  input (confirmed by a replay):\n"
                        "    n = -2147483648 (0x80000000)\n"
                        "    data = 6 bytes: 47 45 54 00 22 0a  \"GET\\x00\\\"\\n\"\n"
                        "  saved as: out/faults/0001.ktest\n"
                        "  note: a note\n"
                        "\n"
                        "fault 2: abort\n"
                        "  input: none is needed\n"
                        "\n"
                        "not covered:\n"
                        "  - a limit (max-depth), in parse at options.c:30\n"
                        "\n"
                        "assumed:\n"
                        "  - allocation succeeds\n");

    FILE *file = fopen("report", "w");
    sx_print_report(findings_report(f, 0), file);
    sx_print_report(NULL, file);
    sx_print_report(findings_report(f, 0), NULL);
    fclose(file);
    assert_string_equal(file_contents("report", NULL), text);
    findings_free(f);
}

static void the_other_verdicts_are_brief(void **state)
{
    (void)state;
    heap h = {0};
    findings *f = findings_new(&h);
    findings_count_paths(f, 1);
    assert_string_equal(formatted(f), "proved: no input causes a fault; 1 path finished\n");
    findings_add_gap(f, "a limit", NULL);
    assert_string_equal(formatted(f), "unknown: a limit\n  no fault found; 1 path finished\n");
    findings_invalidate(f, "an error");
    assert_contains(formatted(f), "invalid: an error\n");
    assert_int_equal(sx_report_format(findings_report(f, 0), NULL, 0), strlen(text));
    assert_true(sx_report_format(NULL, text, sizeof text) == 0 && !*text);
    findings_free(f);
}

static void a_proof_shows_what_it_rests_on(void **state)
{
    (void)state;
    heap h = {0};
    findings *f = findings_new(&h);
    findings_count_paths(f, 1);
    findings_add_assumption(f, CHANGED_ASSUMPTION "a");
    findings_add_assumption(f, "allocation succeeds");
    findings_add_assumption(f, "there is no AVX");
    findings_add_assumption(f, CHANGED_ASSUMPTION "b");
    assert_string_equal(formatted(f),
                        "proved: no input causes a fault; 1 path finished; 3 assumptions\n"
                        "\n"
                        "assumed:\n"
                        "  - allocation succeeds\n"
                        "  - there is no AVX\n"
                        "  - " CHANGED_ASSUMPTION "a, b\n");
    findings_add_warning(f, "a cache is dead");
    writer w = writer_to_buffer(text, sizeof text);
    print_caveats(&w, findings_report(f, 0));
    assert_string_equal(text, "assumed: there is no AVX\n"
                              "assumed: " CHANGED_ASSUMPTION "a, b\n"
                              "warning: a cache is dead\n");
    findings_free(f);
}

static void numbers_follow_their_types(void **state)
{
    (void)state;
    assert_string_equal(shown(SX_U8, "\xff", 1), "255 (0xff)\n");
    assert_string_equal(shown(SX_I8, "\xff", 1), "-1 (0xff)\n");
    assert_string_equal(shown(SX_F32_BE, "\x3d\xcc\xcc\xcd", 4), "0.1 (0x3dcccccd)\n");
    assert_string_equal(shown(SX_F32, "\0\0\xc0\xff", 4), "-nan (0xffc00000)\n");
    assert_string_equal(shown(SX_F64, "\1\0\0\0\0\0\0\0", 8), "5e-324 (0x1)\n");
    assert_string_equal(shown(SX_I16, "\xff\x7f", 2), "32767 (0x7fff)\n");
    assert_string_equal(shown(SX_I16_BE, "\xff\x7f", 2), "-129 (0xff7f)\n");
    assert_string_equal(shown(SX_I64_BE, "\x80\0\0\0\0\0\0\0", 8),
                        "-9223372036854775808 (0x8000000000000000)\n");
    assert_string_equal(shown(SX_U64, "\xff\xff\xff\xff\xff\xff\xff\xff", 8),
                        "18446744073709551615 (0xffffffffffffffff)\n");
}

static void long_byte_strings_are_cut_short(void **state)
{
    (void)state;
    assert_string_equal(shown(SX_VOID, "", 0), "0 bytes\n");
    assert_string_equal(shown(SX_VOID, "0123456789abcdef!", 17),
                        "17 bytes:\n"
                        "      0000  30 31 32 33 34 35 36 37 38 39 61 62 63 64 65 66"
                        "  \"0123456789abcdef\"\n"
                        "      0010  21                                               \"!\"\n");
    assert_contains(shown(SX_VOID, NULL, 100000), "... and 99872 more\n");
}

static void no_control_character_gets_through(void **state)
{
    (void)state;
    char bytes[256] = "";
    for (int i = 1; i < 256; i++)
        bytes[i - 1] = (char)i;
    static const char name[] = "\x1b]0;\a\r\xc2\x9b\x9b";
    sx_input *input = input_new(&(input_part){name, SX_VOID, (uint8_t *)bytes, 255}, 1);
    sx_frame frame = {name, name, 1, name, 1};
    heap h = {0};
    findings *f = findings_new(&h);
    findings_add_fault(f, &(fault_details){1, name, bytes, &frame, 1, input});
    findings_confirm(f, 0, CONFIRMATION_FAILED, name);
    findings_set_input_file(f, 0, name);
    findings_add_assumption(f, name);
    findings_invalidate(f, name);
    for (const char *c = formatted(f); *c; c++)
        assert_true(*c == '\n' || (*c >= ' ' && *c <= '~'));
    findings_free(f);
}

static void a_failed_json_write_is_an_error(void **state)
{
    (void)state;
    const sx_report *report = findings_report(NULL, 0);
    FILE *file = fopen("report", "w");
    assert_int_equal(sx_print_report_json(NULL, file), SX_ERROR_ARGUMENT);
    assert_int_equal(sx_print_report_json(report, NULL), SX_ERROR_ARGUMENT);
    pretend_disk_is_full(true);
    sx_status status = sx_print_report_json(report, file);
    pretend_disk_is_full(false);
    fclose(file);
    assert_int_equal(status, SX_ERROR_IO);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_refutation_reads_like_a_sanitizers),
        cmocka_unit_test(the_other_verdicts_are_brief),
        cmocka_unit_test(a_proof_shows_what_it_rests_on),
        cmocka_unit_test(numbers_follow_their_types),
        cmocka_unit_test(long_byte_strings_are_cut_short),
        cmocka_unit_test(no_control_character_gets_through),
        scratch_test(a_failed_json_write_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
