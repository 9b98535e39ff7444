/* Explores every case of the fixtures, as each compiler builds them at each level. */
#include <dlfcn.h>
#include <stdio.h>

#include "case.h"
#include "common/unit.h"
#include "explore.h"
#include "support/checked_units.h"

static const char unknown[] = "unknown: ", doubted[] = "doubted: ", only_for[] = "only for ";
static const char strictly_proved[] = "strictly proved";

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool has_gap(const sx_report *report, const char *part)
{
    for (size_t i = 0; i < report->gap_count; i++)
        if (strstr(report->gaps[i], part))
            return true;
    return false;
}

/* Every plain build of a file with arrays has that one assumption. */
static bool is_strictly_proved(const sx_report *report)
{
    for (size_t i = 0; i < report->gap_count; i++)
        if (!strstr(report->gaps[i], "is a plain build"))
            return false;
    return report->fault_count == 0 && report->paths > 0;
}

static bool is_refuted_by(const sx_report *report, const char *kind)
{
    for (size_t i = 0; i < report->fault_count; i++)
        if (strcmp(report->faults[i]->kind, kind) != 0)
            return false;
    /* A fault that its own input does not show again would leave a gap. */
    return report->verdict == SX_REFUTED && report->complete;
}

static bool blames_only(const sx_report *report, uint64_t input)
{
    for (size_t i = 0; i < report->fault_count; i++)
        if (sx_input_value(report->faults[i]->input, "data") != input)
            return false;
    return report->fault_count > 0 || report->assumption_count > 0;
}

static bool is_right(const sx_report *report, const char *wanted)
{
    if (strcmp(wanted, "proved") == 0)
        return report->verdict == SX_PROVED;
    if (strcmp(wanted, strictly_proved) == 0)
        return is_strictly_proved(report);
    if (starts_with(wanted, doubted))
        return report->verdict == SX_REFUTED ||
               (report->verdict == SX_UNKNOWN && has_gap(report, wanted + strlen(doubted)));
    if (starts_with(wanted, only_for))
        return blames_only(report, strtoull(wanted + strlen(only_for), NULL, 10));
    if (starts_with(wanted, unknown))
        return report->verdict == SX_UNKNOWN && strstr(report->reason, wanted + strlen(unknown));
    return is_refuted_by(report, wanted);
}

/* libsymexe-checked is never unloaded, but a fixture's own copy is, and would leak its list. */
static void unload(void *module)
{
    _Atomic(checked_unit *) *list = dlsym(module, CHECKED_UNITS_SYMBOL);
    checked_unit *unit = list ? *list : NULL;
    dlclose(module);
    for (checked_unit *next; unit; unit = next) {
        next = unit->next;
        free(unit);
    }
}

static void cases_get_their_answers(void **state)
{
    void *module = dlopen(*state, RTLD_LAZY);
    assert_non_null(module);
    test_case *const *first = dlsym(module, "first_case");
    assert_non_null(*first);
    sx_context *cx = sx_context_new();
    assert_int_equal(sx_set_options(cx, "max-steps=300000"), SX_OK);
    unsigned wrong = 0;
    for (const test_case *c = *first; c; c = c->next) {
        bool strict = starts_with(c->answer, doubted) || strcmp(c->answer, strictly_proved) == 0;
        sx_set_option(cx, "strict", strict ? "on" : "off");
        if (!is_right(explore_function(cx, c->function, c->size, NULL), c->answer)) {
            fprintf(stderr, "%s should give %s, and gives:\n", c->name, c->answer);
            sx_print_report(sx_get_report(cx), stderr);
            wrong++;
            sx_clear_error(cx);
        }
    }
    sx_context_free(cx);
    unload(module);
    assert_int_equal(wrong, 0);
}

int main(int count, char **modules)
{
    struct CMUnitTest *tests = calloc((size_t)count, sizeof *tests);
    for (int i = 1; tests && i < count; i++)
        tests[i - 1] = (struct CMUnitTest){
            .name = modules[i], .test_func = cases_get_their_answers, .initial_state = modules[i]};
    int failed = tests ? _cmocka_run_group_tests("cases", tests, (size_t)count - 1, NULL, NULL) : 1;
    free(tests);
    return failed;
}
