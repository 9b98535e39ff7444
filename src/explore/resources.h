/* Whether a run is still within "max-time" and "max-memory", cheaply enough to ask at every step.
 */
#ifndef EXPLORE_RESOURCES_H
#define EXPLORE_RESOURCES_H

#include "path/workspace.h"
#include "support/footprint.h"

typedef struct {
    footprint footprint;
    bool was_tried, measured; /* if measuring fails, counts and estimates must do */
    uint64_t held_at_start;   /* by the heap's count, when measuring began */
    uint64_t next_measuring;  /* by clock_nanoseconds() */
} resource_monitor;

/* Starts the run's clock, and measures its memory from here on. */
void resources_start(sx_context *cx);

/* The same for memory alone, in a new process. */
void resources_measure_afresh(sx_context *cx);

/* Each gives the option whose limit has been reached, or NULL. A run that confirms a fault answers
 * only for what the heap counts, since a huge test case may have filled the rest. */
const char *resources_exceeded(sx_context *cx, uint64_t now);
const char *resources_exceeded_in_confirming(const sx_context *cx, uint64_t now);

/* The context's heap.allows. */
bool resources_allow(heap *h, size_t bytes);

#endif
