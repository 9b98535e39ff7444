/* How findings become a verdict. */
#include "report/findings.h"

#include "common/expect.h"
#include "common/failing_malloc.h"
#include "report/input.h"

static const sx_frame stack[] = {{"inner", "a.c", 9, "lib.so", 0x10}, {.function = "outer"}};

static bool add_fault(findings *f, uint64_t key)
{
    sx_input *input = input_new(NULL, 0);
    return findings_add_fault(f, &(fault_details){key, "abort", "stop", stack, 2, input});
}

static void check_verdict(unsigned facts)
{
    bool finished = facts & 1, gap = facts & 2, open = facts & 4, standing = facts & 8;
    bool doubtful = facts & 16, invalid = facts & 32, exhausted = facts & 64;
    heap h = {0};
    findings *f = findings_new(&h);
    if (finished)
        findings_count_paths(f, 1);
    if (gap)
        findings_add_gap(f, "the gap", NULL);
    if (doubtful && add_fault(f, 1))
        findings_confirm(f, 0, CONFIRMATION_FAILED, "it took another path");
    if (standing)
        add_fault(f, 2);
    if (invalid) {
        findings_invalidate(f, "the error");
        findings_invalidate(f, "a later error");
    }
    h.exhausted = exhausted;

    const sx_report *report = findings_report(f, open);
    bool complete = !gap && !open && !doubtful && !invalid && !exhausted;
    sx_verdict verdict = invalid || exhausted   ? SX_INVALID
                         : standing             ? SX_REFUTED
                         : complete && finished ? SX_PROVED
                                                : SX_UNKNOWN;
    const char *reason = invalid                 ? "the error"
                         : exhausted             ? "out of memory"
                         : gap                   ? "the gap"
                         : doubtful              ? "did not confirm the abort fault"
                         : open                  ? "1 path has not ended"
                         : verdict == SX_UNKNOWN ? "no path ran to its end"
                                                 : NULL;
    assert_int_equal(report->verdict, verdict);
    assert_int_equal(report->complete, complete);
    assert_int_equal(report->gap_count, gap + open + doubtful);
    if (reason)
        assert_contains(report->reason, reason);
    else
        assert_null(report->reason);
    findings_free(f);
    assert_int_equal(h.used, 0);
}

static void every_combination_gets_its_verdict(void **state)
{
    (void)state;
    for (unsigned facts = 0; facts < 128; facts++)
        check_verdict(facts);
    assert_int_equal(findings_report(NULL, 0)->verdict, SX_INVALID);
}

static void a_fault_owns_its_strings_and_stays_in_place(void **state)
{
    (void)state;
    heap h = {0};
    findings *f = findings_new(&h);
    char text[] = "first";
    sx_frame frame = {text, text, 3, text, 7};
    assert_true(findings_add_fault(f, &(fault_details){0, text, text, &frame, 1, input_new(0, 0)}));
    findings_confirm(f, 0, CONFIRMATION_PASSED, text);
    findings_set_input_file(f, 0, text);
    text[0] = '?';
    const sx_fault *fault = findings_fault(f, 0);
    for (uint64_t key = 1; key < 100; key++)
        assert_true(add_fault(f, key * 2));
    const char *copies[] = {fault->kind, fault->message,    fault->function,         fault->file,
                            fault->note, fault->input_file, fault->frames[0]->module};
    for (size_t i = 0; i < sizeof copies / sizeof *copies; i++)
        assert_string_equal(copies[i], "first");
    assert_true(fault->confirmed && fault->line == 3 && findings_report(f, 0)->faults[0] == fault);
    assert_true(findings_has_fault(f, 0) && findings_has_fault(f, 198));
    assert_false(findings_has_fault(f, 3));
    assert_int_equal(findings_fault_key(f, 99), 198);

    findings_invalidate(f, "an error");
    findings_clear(f);
    findings_count_paths(f, 1);
    assert_true(!findings_has_fault(f, 0) && findings_report(f, 0)->verdict == SX_PROVED);
    findings_free(f);
    assert_int_equal(h.used, 0);
}

static void repeats_are_kept_once_and_gaps_are_bounded(void **state)
{
    (void)state;
    heap h = {0};
    findings *f = findings_new(&h);
    for (int i = 0; i < 2; i++) {
        findings_add_gap(f, "pinned", &(sx_frame){0});
        findings_add_gap(f, "pinned", stack);
        findings_add_assumption(f, "allocation succeeds");
        findings_set_statistic(f, "forks", i);
    }
    const sx_report *report = findings_report(f, 0);
    assert_true(report->gap_count == 2 && report->assumption_count == 1);
    assert_string_equal(report->gaps[0], "pinned");
    assert_string_equal(report->gaps[1], "pinned, in inner at a.c:9");
    assert_true(report->statistic_count == 1 && report->statistics[0]->value == 1);

    for (unsigned line = 1; line < 1000; line++)
        findings_add_gap(f, "pinned", &(sx_frame){.file = "b.c", .line = line});
    report = findings_report(f, 2);
    assert_int_equal(report->gap_count, 102);
    assert_contains(report->gaps[100], "not listed");
    assert_string_equal(report->gaps[101], "2 paths have not ended");
    findings_free(f);
}

static void any_lost_allocation_is_invalid_for_good(void **state)
{
    (void)state;
    bool failed = true;
    for (long allowed = 0; failed; allowed++) {
        heap h = {0};
        long live = live_allocations();
        fail_allocation_after(allowed, false);
        findings *f = findings_new(&h);
        if (f) {
            findings_add_gap(f, "a gap", stack);
            findings_add_assumption(f, "an assumption");
            findings_set_statistic(f, "forks", 1);
            if (add_fault(f, 1)) {
                findings_confirm(f, 0, CONFIRMATION_PASSED, "a note");
                findings_set_input_file(f, 0, "a file");
            }
        }
        failed = stop_failing_allocations();
        h.exhausted = false;
        const sx_report *report = findings_report(f, 0);
        assert_int_equal(report->verdict, failed ? SX_INVALID : SX_REFUTED);
        assert_true(sx_report_format(report, NULL, 0) > 0);
        findings_free(f);
        assert_int_equal(live_allocations(), live);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_combination_gets_its_verdict),
        cmocka_unit_test(a_fault_owns_its_strings_and_stays_in_place),
        cmocka_unit_test(repeats_are_kept_once_and_gaps_are_bounded),
        cmocka_unit_test(any_lost_allocation_is_invalid_for_good),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
