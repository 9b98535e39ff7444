/* What the option "coverage" records: which of the known code has run, when, and where the forks
 * and the solver's time went. Strings are copied. A failed allocation shows in the heap. */
#ifndef REPORT_COVERAGE_H
#define REPORT_COVERAGE_H

#include <symexe/report.h>

#include "report/sites.h"

typedef enum {
    MEASURE_LINES,
    MEASURE_FUNCTIONS,
    MEASURE_BRANCHES, /* two for each conditional jump */
    MEASURE_INSTRUCTIONS,
    MEASURE_COUNT
} measure;

typedef struct {
    const char *name, *covered_statistic, *total_statistic;
} measure_names;
extern const measure_names measures[MEASURE_COUNT];

typedef struct {
    uint64_t covered, total;
} share;

typedef enum { EVENT_RAN, EVENT_FELL_THROUGH, EVENT_JUMPED, EVENT_COUNT } probe_event;

/* Probes, lines and functions are known by their indexes. Each list starts with a dummy. */
enum { NOT_LISTED = 0 };

/* The counters of one instruction. */
typedef struct {
    uint64_t counts[EVENT_COUNT];
    uint32_t line, function;
    bool branches;
} probe;

typedef struct {
    const char *file;
    unsigned number;
    bool covered;
} covered_line;

typedef struct {
    sx_frame place; /* where it is declared, and its entry */
    uint32_t entry; /* the probe that counts its calls */
    share instructions, branches;
} covered_function;

typedef struct {
    uint64_t nanoseconds, paths;
    uint64_t covered[MEASURE_COUNT];
} coverage_sample;

enum { MOST_SAMPLES = 200 };

typedef struct sx_coverage {
    heap *memory;
    uint64_t serial; /* tells it from the context's earlier ones */
    name_table names;
    VECTOR(probe) probes;
    VECTOR(covered_line) lines;
    VECTOR(covered_function) functions;
    map probe_indexes, line_indexes, function_indexes, modules;
    share totals[MEASURE_COUNT];

    uint64_t origin; /* the clock's reading at the start of the run */
    uint64_t sample_spacing;
    coverage_sample samples[MOST_SAMPLES];
    size_t sample_count;

    site_table sites;
} coverage;

coverage *coverage_new(heap *h, uint64_t serial); /* NULL when memory runs out */
void coverage_free(coverage *c);                  /* takes NULL */

/* Returns whether this is the first call for the module. */
bool coverage_meet_module(coverage *c, const char *module);

/* These two give the index of what is listed already, or list it. */
uint32_t coverage_line(coverage *c, const char *file, unsigned number);
uint32_t coverage_function(coverage *c, const sx_frame *place);

/* Instructions are known by their module and their offset in it. The first does nothing for one
 * that is listed already. */
void coverage_add_probe(coverage *c, uint32_t function, uint64_t offset, uint32_t line,
                        bool branches);
uint32_t coverage_find_probe(const coverage *c, const char *module, uint64_t offset);

/* To be called when a probe's count has left zero; `paths` have finished so far. */
void coverage_note_first(coverage *c, uint32_t index, probe_event event, uint64_t paths);

/* Brings the timeline and the lists of sites up to date, for a report. */
void coverage_settle(coverage *c, uint64_t nanoseconds, uint64_t paths);

#endif
