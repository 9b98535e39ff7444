/* How soon each kind of run ends after sx_interrupt(), and how far it passes "max-time" and
 * "max-memory". Each trial has a process of its own. The arguments, all optional, are one run's
 * name and a factor for the times and the memory. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "common/scratch.h"
#include "embedding/endless.h"

#define MOST_DELAY 0.1
#define MOST_DELAY_FOR_A_SAVED_PATH 5e-6
#define MOST_EXCESS 0.1
#define TIME_LIMIT 1.0
#define CPU_SECONDS_TO_FILL 6.0
#define MEGABYTE (1024.0 * 1024)

static const double interruption_times[] = {0.2, 0.9};

typedef struct {
    double amount; /* negative if the run ended for another reason */
    double cpu_seconds;
    double saved_paths;
} figures;

static sx_context *running;
static volatile double interrupted_at, cpu_at_interruption;

static double seconds_on(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* A confirmation that is cut short leaves no gap: the fault stands. */
static bool ended_by(const char *cause)
{
    return has_gap(running, cause) || sx_get_report(running)->verdict == SX_REFUTED;
}

/* NOLINTBEGIN(bugprone-signal-handler): both calls are documented as safe. */
static void interrupt(int number)
{
    (void)number;
    interrupted_at = seconds_on(CLOCK_MONOTONIC);
    cpu_at_interruption = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    sx_interrupt(running);
}
/* NOLINTEND(bugprone-signal-handler) */

static void interrupt_after(clockid_t clock, double seconds)
{
    timer_t timer;
    struct itimerspec when = {.it_value = {(time_t)seconds, (long)(seconds * 1e9) % 1000000000}};
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = interrupt}, NULL);
    timer_create(clock, NULL, &timer);
    timer_settime(timer, 0, &when, NULL);
}

/* Each fork makes one more path, and those that have not finished are saved. */
static double count_saved_paths(void)
{
    const sx_report *report = sx_get_report(running);
    for (size_t i = 0; *sx_get_option(running, "out") && i < report->statistic_count; i++)
        if (strcmp(report->statistics[i]->name, "forks") == 0)
            return report->statistics[i]->value + 1 - (double)report->paths;
    return 0;
}

static figures delay_of_interruption(const endless_run *run, double after)
{
    interrupt_after(CLOCK_MONOTONIC, after);
    endless_start(running, run);
    figures delay = {seconds_on(CLOCK_MONOTONIC) - interrupted_at,
                     seconds_on(CLOCK_THREAD_CPUTIME_ID) - cpu_at_interruption,
                     count_saved_paths()};
    return ended_by("interrupted") ? delay : (figures){.amount = -1};
}

static figures share_of_time(const endless_run *run, double limit)
{
    char setting[64];
    snprintf(setting, sizeof setting, "max-time=%.0fms", 1000 * limit);
    sx_set_options(running, setting);
    double start = seconds_on(CLOCK_MONOTONIC);
    endless_start(running, run);
    double taken = seconds_on(CLOCK_MONOTONIC) - start;
    return (figures){.amount = ended_by("max-time") ? taken / limit : -1};
}

static double peak_bytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return 1024.0 * (double)usage.ru_maxrss;
}

/* A back end may settle down to its search below the limit. */
static figures share_of_memory(const endless_run *run, double factor)
{
    double limit = factor * run->megabytes * MEGABYTE;
    interrupt_after(CLOCK_PROCESS_CPUTIME_ID, factor * CPU_SECONDS_TO_FILL);
    char setting[64];
    snprintf(setting, sizeof setting, "max-memory=%.0f", limit);
    sx_set_options(running, setting);
    double before = peak_bytes();
    endless_start(running, run);
    bool ended = ended_by("max-memory") || ended_by("interrupted");
    return (figures){.amount = ended ? (peak_bytes() - before) / limit : -1};
}

static figures in_child(figures (*trial)(const endless_run *, double), const endless_run *run,
                        double setting)
{
    figures result = {.amount = -1};
    int ends[2];
    if (pipe(ends) != 0)
        return result;
    pid_t child = fork();
    if (child == 0) {
        result = trial(run, setting);
        _exit(write(ends[1], &result, sizeof result) != sizeof result);
    }
    close(ends[1]);
    if (read(ends[0], &result, sizeof result) != sizeof result)
        result.amount = -1;
    close(ends[0]);
    waitpid(child, NULL, 0);
    return result;
}

static bool print_share(figures share)
{
    printf(share.amount < 0 ? "      failed" : " %10.1f%%", 100 * share.amount);
    return share.amount >= 0 && share.amount <= 1 + MOST_EXCESS;
}

static bool print_row(const endless_run *run, double factor)
{
    figures worst = {0};
    bool holds = true;
    for (size_t i = 0; i < sizeof interruption_times / sizeof *interruption_times; i++) {
        figures delay = in_child(delay_of_interruption, run, factor * interruption_times[i]);
        holds &= delay.amount >= 0 &&
                 delay.amount <= MOST_DELAY + MOST_DELAY_FOR_A_SAVED_PATH * delay.saved_paths;
        if (delay.saved_paths > worst.saved_paths)
            worst.saved_paths = delay.saved_paths;
        if (worst.amount >= 0 && (delay.amount < 0 || delay.amount > worst.amount))
            worst.amount = delay.amount;
        if (delay.cpu_seconds > worst.cpu_seconds)
            worst.cpu_seconds = delay.cpu_seconds;
    }
    printf("%-16s", run->name);
    printf(worst.amount < 0 ? "%.0s       failed        " : "%s %9.1f ms %4.0f ms", "",
           1000 * worst.amount, 1000 * worst.cpu_seconds);
    holds &= print_share(in_child(share_of_time, run, factor * TIME_LIMIT));
    if (run->megabytes)
        holds &= print_share(in_child(share_of_memory, run, factor));
    if (worst.saved_paths > 0)
        printf("  %.0f paths saved", worst.saved_paths);
    printf("%s\n", holds ? "" : "  MISSED");
    fflush(stdout);
    return holds;
}

int main(int count, char **arguments)
{
    const endless_run *only = count > 1 ? endless_run_named(arguments[1]) : NULL;
    double factor = count > 2 ? strtod(arguments[2], NULL) : 1;
    if ((count > 1 && !only) || !(factor > 0) || enter_scratch(NULL) != 0) {
        fprintf(stderr, "usage: %s [RUN [FACTOR]]\n", arguments[0]);
        return 2;
    }
    int server = open_stalled_server();
    printf("%-16s %12s %7s %11s %11s\n", "run", "interruption", "its CPU", "max-time",
           "max-memory");
    bool holds = true;
    for (const endless_run *run = endless_runs; run->name; run++) {
        running = !only || run == only ? endless_context(run) : NULL;
        if (running)
            holds &= print_row(run, factor);
        sx_context_free(running);
    }
    close(server);
    return leave_scratch(NULL) || !holds;
}
