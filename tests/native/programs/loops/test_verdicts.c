/* Random loops get brute force's faults, with each technique on and off.
 * The arguments are the reference build and the build to explore. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include <symexe/symexe.h>

#include "brute_force.h"
#include "common/unit.h"

static const char *const kinds[RISK_COUNT] = {
    [RISK_ABORT] = "abort",
    [RISK_READ] = "out-of-bounds-read",
    [RISK_WRITE] = "out-of-bounds-write",
    [RISK_TRAP] = "trap",
    [RISK_DIVISION] = "division-by-zero",
    [RISK_FREE] = "use-after-free",
};

#define ALL_OFF                                                                                    \
    "search.prune=off search.induction=off search.exhaust=off search.guess=off search.fair=off "

/* The search is so quick at these sizes that it would often be first. With max-depth=0 it gives up
 * at its first fork, and a complete result is then the prover's own. */
#define ALONE "merge=off max-depth=0 max-time=1s "

typedef struct {
    const char *name, *options;
    bool is_alone; /* so it may give up */
    size_t complete, proved;
} setting;

static setting settings[] = {
    {.name = "search", .options = ALL_OFF},
    {.name = "default", .options = ""},
    {.name = "guess", .options = ALL_OFF "search.guess=auto search.fair=on"},
    {.name = "exhaust", .options = ALL_OFF "search.exhaust=on"},
    {.name = "prune", .options = ALL_OFF ALONE "search.prune=on", .is_alone = true},
    {.name = "induction", .options = ALL_OFF ALONE "search.induction=on", .is_alone = true},
};

enum { SETTING_COUNT = sizeof settings / sizeof *settings };

typedef struct {
    module *reference, *build;
    size_t index;
    unsigned faults;
} trial;

static module *open_module(const char *file)
{
    void *handle = dlopen(file, RTLD_LAZY);
    assert_non_null(handle);
    return dlsym(handle, "generated");
}

static bool has_statistic(const sx_report *report, const char *prover, const char *figure)
{
    char name[32];
    snprintf(name, sizeof name, "%s.%s", prover, figure);
    for (size_t i = 0; i < report->statistic_count; i++)
        if (strcmp(report->statistics[i]->name, name) == 0)
            return report->statistics[i]->value > 0;
    return false;
}

static const char *problem_with(const trial *t, const sx_report *report, bool may_give_up)
{
    unsigned reported = 0;
    for (size_t i = 0; i < report->fault_count; i++) {
        const sx_fault *fault = report->faults[i];
        risk real = first_fault(t->reference, &t->reference->programs[t->index],
                                sx_input_bytes(fault->input, NULL));
        if (real == RISK_COUNT || strcmp(fault->kind, kinds[real]) != 0)
            return "a false alarm";
        reported |= 1U << real;
    }
    sx_verdict faultless = report->complete ? SX_PROVED : SX_UNKNOWN;
    if (report->verdict != (reported ? SX_REFUTED : faultless))
        return "the verdict does not follow from the faults";
    /* Merging can make a query too hard. The caller counts such runs. */
    if (!report->complete)
        return may_give_up || strstr(report->reason, "max-time") ? NULL : "a gap";
    return reported == t->faults ? NULL : "a fault is missed";
}

static bool agrees(const trial *t, setting *s)
{
    const program *p = &t->build->programs[t->index];
    sx_context *cx = sx_context_new();
    assert_int_equal(sx_set_options(cx, "max-memory=500M max-time=30s"), SX_OK);
    assert_int_equal(sx_set_options(cx, s->options), SX_OK);
    sx_explore_target(cx, p->run, p->size, p->size);
    const sx_report *report = sx_get_report(cx);
    const char *problem = problem_with(t, report, s->is_alone);
    if (problem) {
        fprintf(stderr, "seed %u, %s: %s\n", p->seed, s->name, problem);
        sx_print_report(report, stderr);
    }
    bool has_cut =
        has_statistic(report, s->name, "proofs") && has_statistic(report, s->name, "states");
    if (report->complete && (has_cut || !s->is_alone)) {
        s->complete++;
        s->proved += report->verdict == SX_PROVED;
    }
    sx_context_free(cx);
    return !problem;
}

static void faults_are_those_of_brute_force(void **state)
{
    char **files = *state;
    trial t = {.reference = open_module(files[0]), .build = open_module(files[1])};
    size_t faultless = 0, wrong = 0;
    for (; t.reference->programs[t.index].run; t.index++) {
        t.faults = brute_force(t.reference, &t.reference->programs[t.index]);
        faultless += !t.faults;
        memcpy(t.build->limits, t.reference->limits, sizeof t.build->limits);
        for (setting *s = settings; s < settings + SETTING_COUNT; s++)
            wrong += !agrees(&t, s);
    }
    printf("# count brute-force %zu %zu\n", t.index, faultless);
    for (const setting *s = settings; s < settings + SETTING_COUNT; s++)
        printf("# count %s %zu %zu\n", s->name, s->complete, s->proved);
    assert_int_equal(wrong, 0);
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(faults_are_those_of_brute_force, arguments + 1)};
    return count == 3 ? cmocka_run_group_tests(tests, NULL, NULL) : EXIT_FAILURE;
}
