#include "tally.h"

#include <string.h>

#define ENDED_EARLY "the seed ended early: "

double sxf_statistic(const sx_report *report, const char *name)
{
    for (size_t i = 0; i < report->statistic_count; i++)
        if (strcmp(report->statistics[i]->name, name) == 0)
            return report->statistics[i]->value;
    return 0;
}

/* Once the list is full, a new ending takes the place of the rarest. */
static void count_ending(tally *t, const char *words)
{
    struct ending *at = t->endings, met = {.count = 1};
    snprintf(met.words, sizeof met.words, "%s", words);
    while (at < &t->endings[MOST_ENDINGS - 1] && at->count && strcmp(at->words, met.words) != 0)
        at++;
    if (strcmp(at->words, met.words) == 0)
        met.count += at->count;
    for (; at > t->endings && at[-1].count < met.count; at--)
        *at = at[-1];
    *at = met;
}

void sxf_tally_add(tally *t, const sx_report *report, size_t size)
{
    if (sxf_statistic(report, "flip.shortened")) {
        t->shortened++;
    } else {
        t->traces++;
        t->bytes += (double)size;
        t->finished += sxf_statistic(report, "flip.finished");
        t->bytes_reached += sxf_statistic(report, "flip.reach");
    }
    t->goals += sxf_statistic(report, "flip.goals");
    t->skipped += sxf_statistic(report, "flip.skipped");
    t->postponed += sxf_statistic(report, "flip.postponed");
    t->made += sxf_statistic(report, "flip.inputs");
    t->relaxed += sxf_statistic(report, "flip.relaxed");
    t->repaired += sxf_statistic(report, "flip.repaired");
    t->trace_seconds += sxf_statistic(report, "flip.trace.seconds");
    t->solve_seconds += sxf_statistic(report, "flip.solve.seconds");
    for (size_t i = 0; i < report->warning_count; i++)
        if (strncmp(report->warnings[i], ENDED_EARLY, strlen(ENDED_EARLY)) == 0)
            count_ending(t, report->warnings[i] + strlen(ENDED_EARLY));
}

static double percent_reached(const tally *t)
{
    return t->bytes ? 100 * t->bytes_reached / t->bytes : 0;
}

void sxf_tally_summarize(const tally *t, FILE *to)
{
    fprintf(to,
            "%.0f inputs made and %.0f kept, in %.1f s; %.0f of %.0f traces ran to their end, and "
            "reached %.0f%% of the bytes",
            t->made, t->kept, t->trace_seconds + t->solve_seconds, t->finished, t->traces,
            percent_reached(t));
    if (t->endings[0].count)
        fprintf(to, "; %.0f ended by: %s", t->endings[0].count, t->endings[0].words);
    fputc('\n', to);
}

void sxf_tally_print(const tally *t, FILE *to)
{
    fprintf(to,
            "traces: %.0f, in %.2f s; %.0f ran to their end; they reached %.0f%% of the bytes\n",
            t->traces, t->trace_seconds, t->finished, percent_reached(t));
    if (t->shortened)
        fprintf(to,
                "%.0f more traces were shortened: they repeat a seed, or wait for a longer turn\n",
                t->shortened);
    fprintf(to, "goals: %.0f, in %.2f s; %.0f postponed; %.0f more were covered or tried before\n",
            t->goals, t->solve_seconds, t->postponed, t->skipped);
    fprintf(to,
            "inputs: %.0f made, %.0f kept; %.0f from fewer constraints, %.0f with a checksum "
            "repaired\n",
            t->made, t->kept, t->relaxed, t->repaired);
    for (size_t i = 0; i < MOST_ENDINGS && t->endings[i].count; i++)
        fprintf(to, "%.0f ended by: %s\n", t->endings[i].count, t->endings[i].words);
}
