#include "explore/run_report.h"

#include <string.h>

#include "explore/bottlenecks.h"
#include "explore/paths.h"
#include "explore/strategies.h"
#include "report/coverage.h"
#include "support/clock.h"
#include "support/hash.h"

#define INTERRUPTED "the run was interrupted"

bool run_report_open(sx_context *cx, bool raw_inputs)
{
    const options *o = &cx->shared.options;
    bool raw = o->out_format == FORMAT_RAW || (o->out_format == FORMAT_AUTO && raw_inputs);
    return run_report_open_in(cx, (folder_start){.name = o->out, .raw = raw});
}

bool run_report_open_in(sx_context *cx, folder_start start)
{
    workspace *w = &cx->shared;
    findings_clear(w->findings);
    obligations_clear(&w->heap, &w->obligations);
    profile_clear(&w->heap, &w->profile);
    solver_restart(w->solver);
    solver_clear_statistics(w->solver);
    queue_reset(&w->heap, &cx->queue, w->options.search, w->options.seed);
    w->forks = w->merges = w->steps = w->work = cx->elapsed = 0;
    cx->manual = cx->spoiled = w->has_wrong_invariant = false;
    cx->reports++;
    coverage_free(w->coverage);
    w->coverage = w->options.coverage ? coverage_new(&w->heap, cx->reports) : NULL;
    map_clear(&cx->carried);
    run_report_resume(cx);

    if (cx->folder)
        folder_close(cx->folder);
    cx->folder = NULL;
    if (start.name[0]) {
        error_record error;
        cx->folder = folder_open(&w->heap, start, &error);
        if (!cx->folder)
            context_fail(cx, cx->call, error.status, "%s", error.message);
    }
    return !context_out_of_memory(cx, cx->call) && !cx->spoiled;
}

void run_report_resume(sx_context *cx)
{
    if (cx->shared.coverage)
        cx->shared.coverage->origin = cx->started - cx->elapsed;
    cx->next_progress = cx->started + NANOSECONDS_PER_SECOND / 4;
    cx->shared.profile.last_tick = clock_roughly();
    cx->shared.limits.query_time = 0;
    cx->shared.limits.counts_cpu_time = false;
    cx->deadline_option = "max-time";
    cx->stop_reason[0] = '\0';
}

void run_report_close(sx_context *cx)
{
    solver_disconnect(cx->shared.solver);
    cx->elapsed += clock_nanoseconds() - cx->started;
    cx->shared.limits.deadline = UNLIMITED;
    if (atomic_exchange(&cx->shared.limits.interrupted, false))
        findings_add_gap(cx->shared.findings, INTERRUPTED, NULL);
    report_bottlenecks(cx);
    context_out_of_memory(cx, cx->call);
    error_record error;
    if (cx->folder && folder_write_report(cx->folder, run_report_current(cx), &error) != SX_OK)
        context_fail(cx, cx->call, error.status, "%s", error.message);
}

static double carried(const sx_context *cx, const char *name)
{
    const uint64_t *bits = cx->carried.count ? map_find(&cx->carried, hash_string(name)) : NULL;
    double value = 0;
    if (bits)
        memcpy(&value, bits, sizeof value);
    return value;
}

void run_report_carry(sx_context *cx, const char *name, double value)
{
    uint64_t bits;
    value += carried(cx, name);
    memcpy(&bits, &value, sizeof bits);
    map_set(&cx->shared.heap, &cx->carried, hash_string(name), bits);
}

static void set_statistic(const char *name, double value, void *user)
{
    sx_context *cx = user;
    findings_set_statistic(cx->shared.findings, name, value + carried(cx, name));
}

static void report_coverage(workspace *w, uint64_t elapsed)
{
    coverage_settle(w->coverage, elapsed, findings_paths(w->findings));
    findings_set_coverage(w->findings, w->coverage);
    for (size_t i = 0; i < MEASURE_COUNT; i++) {
        share figures = w->coverage->totals[i];
        findings_set_statistic(w->findings, measures[i].covered_statistic, (double)figures.covered);
        findings_set_statistic(w->findings, measures[i].total_statistic, (double)figures.total);
    }
}

static void add_warning(const char *warning, void *f) { findings_add_warning(f, warning); }

void run_report_gather_warnings(sx_context *cx)
{
    solver_visit_warnings(cx->shared.solver, add_warning, cx->shared.findings);
}

const sx_report *run_report_current(sx_context *cx)
{
    workspace *w = &cx->shared;
    uint64_t live = 0;
    for (const open_path *p = cx->open_paths; p; p = p->next)
        live += p->core.alive && !p->core.replay && !p->is_outside_search;
    uint64_t elapsed = cx->elapsed + (cx->open_paths ? clock_nanoseconds() - cx->started : 0);

    set_statistic("seconds", (double)elapsed / (double)NANOSECONDS_PER_SECOND, cx);
    set_statistic("steps", (double)w->steps, cx);
    set_statistic("forks", (double)w->forks, cx);
    set_statistic("merges", (double)w->merges, cx);
    set_statistic("open-paths", (double)live, cx);
    strategies_visit_statistics(cx, set_statistic, cx);
    if (w->coverage)
        report_coverage(w, elapsed);
    solver_visit_statistics(w->solver, set_statistic, cx);
    run_report_gather_warnings(cx);
    context_out_of_memory(cx, cx->call);
    return findings_report(w->findings, live);
}

bool run_report_limit_reached(sx_context *cx, uint64_t now, bool counts_apply, char *reason,
                              size_t capacity)
{
    const workspace *w = &cx->shared;
    if (atomic_load(&w->limits.interrupted)) {
        snprintf(reason, capacity, INTERRUPTED);
        return true;
    }
    const char *option =
        counts_apply ? resources_exceeded(cx, now) : resources_exceeded_in_confirming(cx, now);
    if (!option && counts_apply && findings_paths(w->findings) >= w->options.max_paths)
        option = "max-paths";
    if (!option && counts_apply && findings_fault_count(w->findings) >= w->options.max_faults)
        option = "max-faults";
    if (!option)
        return false;

    char value[OPTION_TEXT_BYTES];
    error_record unused;
    options_get(&w->options, option, value, &unused);
    snprintf(reason, capacity, "the run stopped at %s = %.40s, with inputs left to explore", option,
             value);
    return true;
}
