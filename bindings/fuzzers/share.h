/* Keeps solving to a share of the CPU time. The share falls while the fuzzer keeps none of the
 * solved inputs, and rises again while the fuzzer finds nothing either. Times are in seconds. */
#ifndef FUZZERS_SHARE_H
#define FUZZERS_SHARE_H

#include <stdbool.h>

typedef struct {
    double most;                       /* from 0 to 1 */
    double credit;                     /* what solving may spend now */
    double barren;                     /* of solving, since the fuzzer kept a solved input */
    double stalled;                    /* of fuzzing, since it kept any */
    double recent_cpu, recent_elapsed; /* of solving: their ratio shows how busy the machine is */
} time_share;

time_share sxf_share_of(double most);
double sxf_share_now(const time_share *s);

/* A fuzzer's targets may run in processes of their own, whose CPU time cannot be read. So that is
 * taken to be the same part of the elapsed time as solving gets. */
void sxf_share_note_fuzzing(time_share *s, double elapsed);
void sxf_share_note_solving(time_share *s, double cpu, double elapsed);

/* The fuzzer has a new entry in its corpus. */
void sxf_share_note_entry(time_share *s, bool was_solved);

static inline bool sxf_share_allows(const time_share *s) { return s->most >= 1 || s->credit > 0; }

#endif
