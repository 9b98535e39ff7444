/* Programs on the explicit API whose speed is measured. */
#ifndef TESTS_BENCH_WORKLOADS_H
#define TESTS_BENCH_WORKLOADS_H

#include <symexe/symexe.h>

/* What must not depend on how the solver is configured. */
typedef struct {
    uint64_t paths; /* of the explorations that ended in a proof */
    uint64_t proved, refuted, failed;
} tally;

typedef tally workload(sx_context *cx);

workload sort_words, parse_query, check_filters;

#endif
