/* Random programs of structures, nested arrays and blocks get the sanitizers' verdicts.
 * The arguments are the oracle's output and then the builds to explore. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include <symexe/symexe.h>

#include "common/unit.h"
#include "program.h"

typedef struct {
    const char *file;
    module *build;
    bool checked, faulty;
    const truth *truth;
    bool faulty_input_finished;
} trial;

typedef struct {
    size_t explorations, proofs, doubts, refutations, listed_misses, wrong;
} tally;

static fault_class fault_of(const trial *t, const sx_input *input)
{
    return t->truth->faults[sx_input_value(input, "data") % INPUT_COUNT];
}

static void check_finished_path(const sx_input *input, void *user)
{
    trial *t = user;
    t->faulty_input_finished |= fault_of(t, input) != NO_FAULT;
}

static fault_class class_of(const char *kind)
{
    if (strcmp(kind, "use-after-free") == 0)
        return USE_AFTER_END;
    return strstr(kind, "out-of-bounds-") ? OVERRUN : NO_FAULT;
}

static bool admits_a_miss(const sx_report *report)
{
    for (size_t i = 0; i < report->assumption_count; i++)
        if (strstr(report->assumptions[i], "may be missed"))
            return true;
    return false;
}

/* The type of a heap block or a temporary is not known, so a checked build cannot tell whether the
 * C library writes across one of its members. */
static bool doubts_only_members(const sx_report *report)
{
    for (size_t i = 0; i < report->gap_count; i++)
        if (!strstr(report->gaps[i], "a call of the C library that may write from an array member"))
            return false;
    return report->verdict == SX_UNKNOWN && report->gap_count > 0;
}

static const char *problem_with(const trial *t, const sx_report *report)
{
    for (size_t i = 0; i < report->fault_count; i++) {
        fault_class real = fault_of(t, report->faults[i]->input);
        if (!real)
            return "a false alarm";
        if (t->checked && real != class_of(report->faults[i]->kind))
            return "a fault of the wrong kind";
    }
    if (!t->faulty)
        return report->verdict == SX_PROVED || doubts_only_members(report)
                   ? NULL
                   : "a correct program is not proved";
    if (t->checked)
        return report->verdict != SX_REFUTED || t->faulty_input_finished ? "a fault is missed"
                                                                         : NULL;
    return report->verdict == SX_PROVED && !admits_a_miss(report) ? "a silent miss" : NULL;
}

/* `unmerged` is the verdict to agree with, or NULL for the run that finds it. */
static sx_verdict judge(trial t, const sx_verdict *unmerged, tally *counts)
{
    sx_context *cx = sx_context_new();
    sx_callbacks callbacks = {
        .size = sizeof callbacks, .user = &t, .on_input = check_finished_path};
    assert_int_equal(sx_set_option(cx, "merge", unmerged ? "on" : "off"), SX_OK);
    assert_int_equal(sx_set_option(cx, "strict", t.checked ? "on" : "off"), SX_OK);
    /* An overrun that a plain build misses may overwrite a loop's counter. */
    assert_int_equal(sx_set_option(cx, "max-steps", "200000"), SX_OK);
    assert_int_equal(sx_set_callbacks(cx, &callbacks), SX_OK);
    sx_verdict verdict = sx_explore_target(cx, t.build->target, 1, 1);
    const char *problem = problem_with(&t, sx_get_report(cx));
    if (!problem && unmerged && verdict != *unmerged)
        problem = "merging changes the verdict";
    if (problem) {
        fprintf(stderr, "seed %u in %s, merge=%s: %s\n", t.build->chosen->seed, t.file,
                unmerged ? "on" : "off", problem);
        sx_print_report(sx_get_report(cx), stderr);
    }
    counts->doubts += !t.faulty && doubts_only_members(sx_get_report(cx));
    sx_context_free(cx);
    counts->explorations++;
    counts->proofs += verdict == SX_PROVED && !t.faulty;
    counts->listed_misses += verdict == SX_PROVED && t.faulty && !problem;
    counts->refutations += verdict == SX_REFUTED && t.faulty;
    counts->wrong += problem != NULL;
    return verdict;
}

static void judge_program(const char *file, size_t index, const truth *known, tally *counts)
{
    void *handle = dlopen(file, RTLD_LAZY);
    assert_non_null(handle);
    trial t = {.file = file,
               .build = dlsym(handle, "generated"),
               .checked = strstr(strrchr(file, '/'), "checked"),
               .truth = known};
    for (size_t input = 0; input < INPUT_COUNT; input++)
        t.faulty |= known->faults[input] != NO_FAULT;
    t.build->chosen = &t.build->programs[index];
    /* The generator plants faults only where the seed is odd. */
    assert_true(!t.faulty || t.build->chosen->seed % 2);
    t.build->compares = !t.faulty;
    memcpy(t.build->results, known->results, sizeof known->results);
    sx_verdict unmerged = judge(t, NULL, counts);
    judge(t, &unmerged, counts);
}

static void verdicts_are_those_of_the_sanitizers(void **state)
{
    char **files = *state;
    FILE *truths = fopen(files[0], "rb");
    assert_non_null(truths);
    tally counts = {0};
    truth known;
    for (size_t index = 0; fread(&known, sizeof known, 1, truths) == 1; index++)
        for (char **file = files + 1; *file; file++)
            judge_program(*file, index, &known, &counts);
    fclose(truths);
    printf("# %zu explorations, %zu proofs, %zu doubts about members, %zu refutations, %zu listed "
           "misses, %zu wrong\n",
           counts.explorations, counts.proofs, counts.doubts, counts.refutations,
           counts.listed_misses, counts.wrong);
    assert_int_equal(counts.wrong, 0);
    assert_true(counts.explorations > 0);
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(verdicts_are_those_of_the_sanitizers, arguments + 1)};
    return count > 1 ? cmocka_run_group_tests(tests, NULL, NULL) : EXIT_FAILURE;
}
