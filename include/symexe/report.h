/* What a run found. The library allocates these structures and only ever appends fields. */
#ifndef SYMEXE_REPORT_H
#define SYMEXE_REPORT_H

#include <stdio.h>

#include <symexe/input.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What a run shows: see docs/verdicts.md. Compare with SX_PROVED, as SX_REFUTED is not zero. */
typedef enum {
    SX_UNKNOWN = 0, /* no fault found, but not every input was covered, or none was */
    SX_PROVED = 1,  /* no input causes a fault */
    SX_REFUTED = 2, /* some input does */
    SX_INVALID = 3  /* see sx_error() */
} sx_verdict;

/* A place in the code under test. What is not known is NULL or 0. */
typedef struct {
    const char *function, *file;
    unsigned line;
    const char *module; /* the executable or shared object, for compiled code */
    uint64_t address;   /* the offset in the module, or what sx_path_set_site() was given */
} sx_frame;

/* One way in which the code under test goes wrong, with an input that shows it. */
typedef struct {
    const char *kind; /* "assertion", "out-of-bounds-read", ...: see docs/verdicts.md */
    const char *message;
    const char *function, *file; /* NULL where not known */
    unsigned line;
    const sx_input *input;
    bool confirmed;         /* a second, concrete run of the input met the same fault */
    const char *input_file; /* where the option "out" saved the input; else NULL */
    size_t frame_count;     /* the call stack, innermost first; or just the site */
    const sx_frame *const *frames;
    const char *note; /* what else the user should know, such as how confirming went; or NULL */
} sx_fault;

/* One named figure of a run, such as "forks" or "solver.sat.answers". */
typedef struct {
    const char *name;
    double value;
} sx_statistic;

/* What used up a limit, when that is why a verdict is unknown. Since 1.1. */
typedef struct {
    const char *kind; /* "loop", "expression", or "code" for a place in no loop */
    const sx_frame *place;
    const char *message; /* what it cost */
    const char *advice;  /* what to try */
} sx_bottleneck;

/* The outcome of the last run, or so far of the current one. */
typedef struct {
    sx_verdict verdict;
    bool complete;      /* every path was explored exactly */
    const char *reason; /* why it is incomplete, unknown or invalid, for the user; else NULL */
    uint64_t paths; /* those that ran to their end; not those that a fault or sx_assume() ended */
    size_t fault_count; /* one for each kind, site, and object or assertion message */
    const sx_fault *const *faults;
    size_t gap_count; /* every distinct reason why it is incomplete */
    const char *const *gaps;
    size_t assumption_count; /* what the verdict takes for granted */
    const char *const *assumptions;
    size_t statistic_count;
    const sx_statistic *const *statistics;
    /* Opaque, for the functions that print a report; NULL unless the option "coverage" is on. Its
     * totals are among the statistics. */
    const struct sx_coverage *coverage;
    size_t warning_count; /* troubles that do not bear on the verdict, such as a dead cache */
    const char *const *warnings;
    size_t bottleneck_count; /* the costliest first. Since 1.1. */
    const sx_bottleneck *const *bottlenecks;
} sx_report;

/* Never NULL. The report is valid until the next call that changes the context. */
const sx_report *sx_get_report(sx_context *cx);

/* "unknown", "proved", "refuted" or "invalid". */
const char *sx_verdict_name(sx_verdict verdict);

/* Writes the report for people. A null argument writes nothing. */
void sx_print_report(const sx_report *report, FILE *to);

/* Writes the report in the JSON form of docs/formats.md. After SX_ERROR_IO, errno holds the cause.
 */
sx_status sx_print_report_json(const sx_report *report, FILE *to);

/* The text of sx_print_report(), written as snprintf() does. */
size_t sx_report_format(const sx_report *report, char *buffer, size_t size);

#ifdef __cplusplus
}
#endif

#endif
