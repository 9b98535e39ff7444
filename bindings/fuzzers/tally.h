/* What the back end has done over many seeds, and the words for it. */
#ifndef FUZZERS_TALLY_H
#define FUZZERS_TALLY_H

#include <symexe/report.h>

enum { MOST_ENDINGS = 32, ENDING_BYTES = 320 };

/* A zeroed one is empty. */
typedef struct {
    double traces, shortened, finished, bytes, bytes_reached;
    double goals, skipped, postponed, made, relaxed, repaired, kept;
    double trace_seconds, solve_seconds;
    struct ending {
        char words[ENDING_BYTES]; /* its cause and its place */
        double count;
    } endings[MOST_ENDINGS]; /* the commonest first */
} tally;

/* 0 if the report has none of that name. */
double sxf_statistic(const sx_report *report, const char *name);

/* Counts the report of sx_flip_target() on a seed of `size` bytes. */
void sxf_tally_add(tally *t, const sx_report *report, size_t size);

/* One line. */
void sxf_tally_summarize(const tally *t, FILE *to);
void sxf_tally_print(const tally *t, FILE *to);

#endif
