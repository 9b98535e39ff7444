/* The time of one more replay of a seed on a real library, as a multiple of a native call's.
 *
 *     bench-replay [VALGRIND]     with valgrind's path, memcheck's multiple is shown too
 *     bench-replay --call INDEX   prints the seconds of one call, which is how memcheck is timed */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <symexe/symexe.h>

#include "replay_targets.h"

enum { REPLAYS = 100, ROUNDS = 3, MOST_TIMES_NATIVE = 120 };

static double cpu_seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

static double seconds_of_a_call(const replay_target *t)
{
    enum { BATCH = 20 };
    uint8_t seed[MOST_SEED_BYTES];
    size_t size = t->make_seed(seed), calls = 0;
    t->run(seed, size);
    double start = cpu_seconds();
    for (; cpu_seconds() - start < 0.1; calls += BATCH)
        for (int i = 0; i < BATCH; i++)
            t->run(seed, size);
    return (cpu_seconds() - start) / (double)calls;
}

static double seconds_under_memcheck(const char *valgrind, const char *self, size_t index)
{
    char command[4096], line[64] = "";
    snprintf(command, sizeof command, "'%s' -q '%s' --call %zu", valgrind, self, index);
    FILE *output = popen(command, "r"); /* NOLINT(cert-env33-c): Meson gives both paths */
    bool has_line = output && fgets(line, sizeof line, output);
    return output && pclose(output) == 0 && has_line ? strtod(line, NULL) : NAN;
}

static void replay_to_the_end(sx_context *cx, const replay_target *t, const sx_input *input)
{
    sx_replay_target(cx, t->run, input);
    const sx_report *report = sx_get_report(cx);
    if (report->paths == 1 && report->gap_count == 1 && report->fault_count == 0)
        return;
    sx_print_report(report, stderr);
    exit(EXIT_FAILURE);
}

/* The first replay decodes the code. Those after it include all translating. */
static double seconds_of_a_replay(const replay_target *t, const char *translate, double *first)
{
    uint8_t seed[MOST_SEED_BYTES];
    sx_context *cx = sx_context_new();
    sx_set_option(cx, "translate", translate);
    sx_input *input = sx_input_from_bytes(cx, seed, t->make_seed(seed));
    double start = cpu_seconds();
    replay_to_the_end(cx, t, input);
    *first = cpu_seconds() - start;
    for (int i = 0; i < REPLAYS; i++)
        replay_to_the_end(cx, t, input);
    double seconds = (cpu_seconds() - start - *first) / REPLAYS;
    sx_input_free(input);
    sx_context_free(cx);
    return seconds;
}

enum { NATIVE, REPLAY, INTERPRETED, MEMCHECK, FIRST, FIGURE_COUNT };

/* Each is the least of a few rounds, since a shared machine only ever adds time. */
static void measure(size_t index, const char *valgrind, const char *self, double *seconds)
{
    const replay_target *t = &replay_targets[index];
    for (int round = 0; round < ROUNDS; round++) {
        double now[FIGURE_COUNT];
        now[NATIVE] = seconds_of_a_call(t);
        now[INTERPRETED] = seconds_of_a_replay(t, "off", &now[FIRST]);
        now[REPLAY] = seconds_of_a_replay(t, "auto", &now[FIRST]);
        now[MEMCHECK] = valgrind ? seconds_under_memcheck(valgrind, self, index) : NAN;
        for (int k = 0; k < FIGURE_COUNT; k++)
            seconds[k] = round ? fmin(seconds[k], now[k]) : now[k];
    }
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "--call") == 0)
        return printf("%g\n", seconds_of_a_call(&replay_targets[strtoul(argv[2], NULL, 10)])) < 0;
    double logarithms[FIGURE_COUNT] = {0};
    size_t count = 0;
    printf("%-10s %10s %8s %14s %9s %10s\n", "library", "native, us", "replay", "translate=off",
           "memcheck", "first, ms");
    for (; replay_targets[count].name; count++) {
        double s[FIGURE_COUNT];
        measure(count, argv[1], argv[0], s);
        printf("%-10s %10.1f %7.0fx %13.0fx %8.0fx %10.1f\n", replay_targets[count].name,
               1e6 * s[NATIVE], s[REPLAY] / s[NATIVE], s[INTERPRETED] / s[NATIVE],
               s[MEMCHECK] / s[NATIVE], 1e3 * s[FIRST]);
        for (int k = 0; k < FIGURE_COUNT; k++)
            logarithms[k] += log(s[k] / s[NATIVE]);
    }
    double mean = exp(logarithms[REPLAY] / (double)count);
    printf("%-21s %7.0fx %13.0fx %8.0fx\n", "geometric mean", mean,
           exp(logarithms[INTERPRETED] / (double)count), exp(logarithms[MEMCHECK] / (double)count));
    return mean <= MOST_TIMES_NATIVE ? EXIT_SUCCESS : EXIT_FAILURE;
}
