/* Keeps the work that seldom pays to a share of the time, over all of a context's calls. A share of
 * "flip.time" alone would not do: where a trace takes 2 ms, one hard check of 50 ms for each seed
 * would be nearly all of the time. So what a kind of work takes is a debt, which its share of later
 * calls pays off, and which is taken from its share of "flip.time" until then. */
#ifndef HARNESS_FLIP_RATIONS_H
#define HARNESS_FLIP_RATIONS_H

#include "support/cpu_budget.h"

typedef enum { RATION_CHECKS, RATION_COVERED, RATION_HARD, RATION_KINDS } ration_kind;

/* In nanoseconds of CPU time. A zeroed one owes nothing. */
typedef struct {
    uint64_t owed[RATION_KINDS];
    uint64_t call_time;
    bool is_free; /* this call neither heeds debts nor adds to them */
} rations;

/* A turn at one kind of work. */
typedef struct {
    ration_kind kind;
    uint64_t began;
    cpu_budget time;
} ration;

/* A host that brings a seed back wants what was left of it, so that call is free. */
void rations_begin_call(rations *r, uint64_t flip_time, bool is_free);
void rations_end_call(rations *r, uint64_t time_taken);

ration ration_begin(const rations *r, ration_kind kind);
bool ration_is_spent(ration *turn);
void ration_end(rations *r, const ration *turn);

#endif
