/* Slow queries with known answers, and the checks that every kind of store must pass. */
#ifndef TESTS_SOLVER_SHARING_H
#define TESTS_SOLVER_SHARING_H

#include "solver/rig.h"
#include "solver/shared/entry.h"

/* Slow to factor, for a solver that has only just begun. */
enum { PRIME = 65521, OTHER_PRIME = 65519, COMPOSITE = 1021 * 1031 };

/* Assumes that two 16-bit words, from variable `first` on, are above 1, and returns the condition
 * that their product is the number. */
term factoring(rig *r, uint32_t first, uint32_t number);

void start_sharing(rig *r, const char *uri);

typedef struct {
    double hits, misses, stores, rejected;
    char warnings[MESSAGE_BYTES]; /* end to end */
} outcome;

outcome outcome_of(const rig *r);

/* Asks a new solver, and checks its answer and its model. */
outcome factor_with(const char *uri, uint32_t number);

void expect_hit(const char *uri, uint32_t number);
void expect_store(const char *uri, uint32_t number);
outcome expect_warning(const char *uri, uint32_t number, const char *part);

/* A query on a rig's route, with its entry begun. */
typedef struct {
    problem problem;
    shared_entry entry;
} described;

void describe(described *d, rig *r, term condition);
void described_free(described *d);

void check_hits_across_processes(const char *uri);
void check_wrong_entries(const char *uri);

#endif
