/* Times each workload with the full solver stack and with incremental Z3 alone. It fails if the
 * results differ, or if the geometric mean of the ratios is under ten. */
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "workloads.h"

static const char full_stack[] = "solver.backend=auto solver.stages=all";
static const char baseline[] = "solver.backend=z3 solver.stages=none";
static const double least_speedup = 10, least_seconds = 1;

static const struct {
    const char *name;
    workload *run;
} workloads[] = {
    {"insertion sort", sort_words},
    {"query parser", parse_query},
    {"BPF filters", check_filters},
};

/* The mean CPU time of a run in a new context. Short runs are repeated, to even out noise. */
static double measure(workload *run, const char *options, tally *result)
{
    clock_t start = clock();
    double seconds;
    unsigned runs = 0;
    do {
        sx_context *cx = sx_context_new();
        *result = sx_set_options(cx, options) == SX_OK ? run(cx) : (tally){.failed = 1};
        sx_context_free(cx);
        runs++;
        seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    } while (seconds < least_seconds);
    return seconds / runs;
}

static void print_tally(const char *options, const tally *result)
{
    printf("  %s: %" PRIu64 " paths, %" PRIu64 " proved, %" PRIu64 " refuted, %" PRIu64 " failed\n",
           options, result->paths, result->proved, result->refuted, result->failed);
}

int main(void)
{
    const size_t count = sizeof workloads / sizeof *workloads;
    double product = 1;
    bool agree = true;
    printf("%-16s %8s %14s %14s %8s\n", "workload", "paths", "full stack", "Z3 alone", "ratio");
    for (size_t i = 0; i < count; i++) {
        tally fast, slow;
        double fast_seconds = measure(workloads[i].run, full_stack, &fast);
        double slow_seconds = measure(workloads[i].run, baseline, &slow);
        product *= slow_seconds / fast_seconds;
        printf("%-16s %8" PRIu64 " %11.1f ms %11.1f ms %8.1f\n", workloads[i].name, fast.paths,
               1e3 * fast_seconds, 1e3 * slow_seconds, slow_seconds / fast_seconds);
        if (fast.failed > 0 || memcmp(&fast, &slow, sizeof fast) != 0) {
            agree = false;
            print_tally(full_stack, &fast);
            print_tally(baseline, &slow);
        }
        fflush(stdout);
    }
    double mean = pow(product, 1 / (double)count);
    printf("geometric mean %.1f (at least %.0f is required)\n", mean, least_speedup);
    puts(agree ? "verdicts and path counts agree" : "a run failed, or the results differ");
    return !(agree && mean >= least_speedup);
}
