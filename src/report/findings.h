/* What a run has found so far, and the one place that turns it into a verdict. Whatever is
 * approximated, cut short or unsupported must pass through findings_add_gap().
 * Strings are copied. When memory runs out the verdict is SX_INVALID. */
#ifndef REPORT_FINDINGS_H
#define REPORT_FINDINGS_H

#include <symexe/report.h>

#include "support/error.h"
#include "support/heap.h"

typedef struct findings findings;

typedef enum {
    CONFIRMATION_NONE, /* not tried: the fault rests on its checked model */
    CONFIRMATION_PASSED,
    CONFIRMATION_FAILED, /* listed, but it refutes nothing, and is a gap */
} confirmation;

typedef struct {
    uint64_t key; /* faults with one key are the same fault */
    const char *kind, *message;
    const sx_frame *frames; /* the first names the fault's function, file and line */
    size_t frame_count;
    sx_input *input; /* taken over, even on failure; NULL counts as a lack of memory */
} fault_details;

findings *findings_new(heap *h);
void findings_free(findings *f);
void findings_clear(findings *f);

void findings_count_paths(findings *f, uint64_t count);
uint64_t findings_paths(const findings *f);

bool findings_has_fault(const findings *f, uint64_t key);
bool findings_has_met_fault(const findings *f, uint64_t key); /* even if it was retracted */
size_t findings_fault_count(const findings *f);

/* The fault's index is the count before the call. Returns false when memory runs out. */
bool findings_add_fault(findings *f, const fault_details *details);
const sx_fault *findings_fault(const findings *f, size_t index);
uint64_t findings_fault_key(const findings *f, size_t index);
confirmation findings_fault_confirmation(const findings *f, size_t index);
void findings_confirm(findings *f, size_t index, confirmation outcome, const char *note);
void findings_set_input_file(findings *f, size_t index, const char *file);

/* Turns a fault that an approximation may have made up into a gap, which goes if the fault is added
 * again. Later faults move down. */
void findings_retract_fault(findings *f, size_t index, const char *cause);

/* Rules out SX_PROVED. The reason names the option to change, if any; `where` may be NULL. Repeats
 * are kept once, and only the first hundred or so are listed. */
void findings_add_gap(findings *f, const char *reason, const sx_frame *where);
const char *findings_last_gap(const findings *f); /* of those listed; or NULL */
/* Whether a gap is one that a limit on a single path or query left, and the same for taking those
 * back, once a proof has covered every input in another way. */
bool findings_has_gap_of_limit(const findings *f);
void findings_close_gaps_of_limits(findings *f);

void findings_add_assumption(findings *f, const char *assumption);

/* For a trouble that has no bearing on the verdict. Repeats are kept once. */
void findings_add_warning(findings *f, const char *warning);

/* `kind` is a string constant. They are reported only while the verdict is SX_UNKNOWN. */
void findings_add_bottleneck(findings *f, const sx_bottleneck *found);
void findings_clear_bottlenecks(findings *f);

/* Makes the verdict SX_INVALID, with the first message as its reason, until findings_clear(). */
void findings_invalidate(findings *f, const char *message);

/* `name` is a string constant. Setting it again replaces the value. */
void findings_set_statistic(findings *f, const char *name, double value);

/* For the report to point to, until findings_clear(). It stays the caller's. */
void findings_set_coverage(findings *f, const struct sx_coverage *measured);

/* The report, with `open_paths` live paths not yet ended. It never fails, and takes NULL as
 * findings that could not be allocated. */
const sx_report *findings_report(findings *f, uint64_t open_paths);

#endif
