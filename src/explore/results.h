/* Hands a run's test cases, faults and progress to the folder, the log and the host's callbacks. */
#ifndef EXPLORE_RESULTS_H
#define EXPLORE_RESULTS_H

#include "explore/paths.h"

/* Counts a path that is still alive as one that ran to its end, and delivers its test case. */
void results_count_finished(sx_context *cx, open_path *p);

/* Saves, logs and announces a test case, and frees it. `label` is "path" or "flip". */
void results_deliver(sx_context *cx, sx_input *input, const char *label);

/* Saves, logs and announces a fault that needs nothing more. */
void results_announce_fault(sx_context *cx, size_t index);

/* Writes the test cases that wait for the folder. */
void results_flush(sx_context *cx);

/* Does that and calls on_progress, if they are due. */
void results_report_progress(sx_context *cx, uint64_t now);

/* Whether an input is wanted for each path, and not just a verdict. */
bool results_want_each_input(const sx_context *cx);

#endif
