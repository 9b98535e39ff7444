/* Divides the CPU time between solving and fuzzing, in the ratio of what each has lately found in a
 * second. So solving yields while it finds nothing, and gains when the fuzzer stalls. Times are in
 * seconds. */
#ifndef FUZZERS_SHARE_H
#define FUZZERS_SHARE_H

#include <stdbool.h>

/* Both fade as time passes. */
typedef struct {
    double finds, seconds;
} recent_work;

typedef struct {
    double most;   /* from 0 to 1 */
    double credit; /* what solving may spend now */
    recent_work solving, fuzzing;
    double recent_cpu, recent_elapsed; /* of solving: their ratio shows how busy the machine is */
} time_share;

time_share sxf_share_of(double most);
double sxf_share_now(const time_share *s);

/* A fuzzer's targets may run in processes of their own, whose CPU time cannot be read. So that is
 * taken to be the same part of the elapsed time as solving gets. */
void sxf_share_note_fuzzing(time_share *s, double elapsed);
void sxf_share_note_solving(time_share *s, double cpu, double elapsed);

/* The fuzzer has a new entry in its corpus. */
void sxf_share_note_entry(time_share *s, bool was_solved, bool reaches_new_code);

static inline bool sxf_share_allows(const time_share *s) { return s->most >= 1 || s->credit > 0; }

#endif
