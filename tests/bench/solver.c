/* Prints the CPU time and the statistics of each stream of queries. The arguments, all optional,
 * are one stream's name or "all", and options such as "solver.backend=z3". */
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "solver/streams.h"

static void print_statistic(const char *name, double value, void *user)
{
    (void)user;
    if (value != 0)
        printf(" %s=%.*f", name + strlen("solver."), strstr(name, "seconds") ? 4 : 0, value);
}

static bool measure(const stream *s, const char *settings)
{
    rig r;
    error_record error = {0};
    bool ready = rig_start(&r, BACKEND_AUTO, STAGE_ALL) &&
                 options_set_list(&r.tuned.options, settings, &error) == SX_OK;
    unsigned paths = 0;
    if (ready) {
        r.pool.rewrite = r.tuned.options.solver_stages & STAGE_REWRITE;
        clock_t start = clock();
        paths = explore_stream(&r, s, s->full_size);
        printf("%-10s %6u paths %8.1f ms ", s->name, paths,
               1000.0 * (double)(clock() - start) / CLOCKS_PER_SEC);
        solver_visit_statistics(r.tuned.solver, print_statistic, NULL);
    }
    puts(ready ? "" : "The options were refused.");
    rig_stop(&r);
    return paths > 0;
}

int main(int argc, char **argv)
{
    bool all_passed = true;
    for (const stream *s = streams; s < streams + STREAM_COUNT; s++)
        if (argc < 2 || strcmp(argv[1], "all") == 0 || strcmp(argv[1], s->name) == 0)
            all_passed &= measure(s, argc > 2 ? argv[2] : "");
    return !all_passed;
}
