/* Random programs, as each compiler builds them at each level, get brute force's verdicts.
 * The arguments are the reference build and then the builds to explore. */
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <symexe/symexe.h>

#include "brute_force.h"
#include "common/unit.h"

static const struct {
    const char *kind;
    int signal; /* 0 where the processor notices nothing */
} fault_kinds[] = {{"abort", SIGABRT},
                   {"trap", SIGILL},
                   {"division-by-zero", SIGFPE},
                   {"out-of-bounds-read", 0},
                   {"out-of-bounds-write", 0}};

typedef struct {
    module *build;
    const truth *truth;
    const char *problem;
} trial;

static module *open_module(const char *file)
{
    void *handle = dlopen(file, RTLD_LAZY);
    assert_non_null(handle);
    return dlsym(handle, "generated");
}

static uint16_t number_of(const sx_input *input) { return (uint16_t)sx_input_value(input, "data"); }

static bool is_kind(const char *kind, const char *other) { return kind && !strcmp(kind, other); }

static void check_finished_path(const sx_input *input, void *user)
{
    trial *t = user;
    uint16_t number = number_of(input);
    if (t->truth->faults[number])
        t->problem = "a finished path's input faults";
    else if (t->build->claim.run(number) != t->truth->results[number])
        t->problem = "the build and the reference differ on the processor";
}

static bool dies_of(const module *build, const sx_input *input, int wanted)
{
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        signal(wanted, SIG_DFL);
        _exit(build->test_claim(sx_input_bytes(input, NULL), INPUT_BYTES));
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFSIGNALED(status) && WTERMSIG(status) == wanted;
}

static const char *problem_with_kind(const trial *t, const sx_report *report, const char *kind,
                                     int signal)
{
    bool reported = false;
    for (size_t i = 0; i < report->fault_count; i++) {
        const sx_fault *fault = report->faults[i];
        if (!is_kind(fault->kind, kind))
            continue;
        reported = true;
        if (signal && !dies_of(t->build, fault->input, signal))
            return "a fault's input does not fault on the processor";
    }
    for (size_t input = 0; !reported && input < INPUT_COUNT; input++)
        if (is_kind(t->truth->faults[input], kind))
            return "a kind of fault is missed";
    return NULL;
}

static const char *problem_with(const trial *t, const sx_report *report)
{
    for (size_t i = 0; i < report->fault_count; i++)
        if (!is_kind(t->truth->faults[number_of(report->faults[i]->input)],
                     report->faults[i]->kind))
            return "a false alarm";
    if (!report->complete)
        return "the exploration is incomplete";
    if (report->verdict != (report->fault_count ? SX_REFUTED : SX_PROVED))
        return "the verdict does not follow from the faults";
    const char *problem = t->problem;
    for (size_t i = 0; !problem && i < sizeof fault_kinds / sizeof *fault_kinds; i++)
        problem = problem_with_kind(t, report, fault_kinds[i].kind, fault_kinds[i].signal);
    return problem;
}

static bool agrees(const char *file, size_t index, const truth *known, bool merge, size_t *proofs)
{
    trial t = {open_module(file), known, NULL};
    const program *p = &t.build->programs[index];
    t.build->claim = known->claim;
    t.build->claim.run = p->run;

    sx_context *cx = sx_context_new();
    sx_callbacks callbacks = {
        .size = sizeof callbacks, .user = &t, .on_input = check_finished_path};
    assert_int_equal(sx_set_option(cx, "merge", merge ? "on" : "off"), SX_OK);
    assert_int_equal(sx_set_callbacks(cx, &callbacks), SX_OK);
    *proofs += sx_explore_target(cx, t.build->test_claim, INPUT_BYTES, INPUT_BYTES) == SX_PROVED;
    const char *problem = problem_with(&t, sx_get_report(cx));
    if (problem) {
        fprintf(stderr, "seed %u in %s, merge=%d: %s\n", p->seed, file, merge, problem);
        sx_print_report(sx_get_report(cx), stderr);
    }
    sx_context_free(cx);
    return !problem;
}

static void verdicts_are_those_of_brute_force(void **state)
{
    char **files = *state;
    module *reference = open_module(files[0]);
    static truth known;
    size_t runs = 0, proofs = 0, wrong = 0;
    for (size_t index = 0; reference->programs[index].run; index++) {
        brute_force(reference, &reference->programs[index], &known);
        for (char **file = files + 1; *file; file++, runs++)
            wrong += !agrees(*file, index, &known, (index / 2 + runs) % 2, &proofs);
    }
    printf("# %zu explorations, %zu proofs, %zu disagreements\n", runs, proofs, wrong);
    assert_int_equal(wrong, 0);
    assert_true(runs > 0);
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(verdicts_are_those_of_brute_force, arguments + 1)};
    return count > 1 ? cmocka_run_group_tests(tests, NULL, NULL) : EXIT_FAILURE;
}
