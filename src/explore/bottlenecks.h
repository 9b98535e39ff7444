/* Says what used up a limit, and what to try instead. */
#ifndef EXPLORE_BOTTLENECKS_H
#define EXPLORE_BOTTLENECKS_H

#include "explore/context.h"

/* Whether a limit on time, memory, paths, steps, depth or the solver is among the gaps. */
bool has_met_limit(sx_context *cx);

/* At the end of a run. It does nothing unless such a limit has left the verdict unknown. */
void report_bottlenecks(sx_context *cx);

#endif
