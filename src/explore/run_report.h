/* A report from its start to its end: the limits on it, its statistics and its folder. */
#ifndef EXPLORE_RUN_REPORT_H
#define EXPLORE_RUN_REPORT_H

#include "explore/context.h"

/* Forgets the last report. With `raw_inputs`, out.format=auto means raw bytes. Returns false after
 * recording an error. */
bool run_report_open(sx_context *cx, bool raw_inputs);

/* The same in a given folder, or in none if its name is empty. */
bool run_report_open_in(sx_context *cx, folder_start start);

/* Adds another process's figure to the statistic of that name. */
void run_report_carry(sx_context *cx, const char *name, double value);

/* Lets the report go on, from the time of resources_start(). */
void run_report_resume(sx_context *cx);

/* Stops the clock, uses up an interruption and writes report.json, once no path is open. */
void run_report_close(sx_context *cx);

/* Copies the solver's warnings to the findings, as run_report_current() also does. */
void run_report_gather_warnings(sx_context *cx);

const sx_report *run_report_current(sx_context *cx);

/* Whether the run has met a limit, and if so which. The limits on paths and faults hold only with
 * `counts_apply`, since confirming a fault adds to neither. */
bool run_report_limit_reached(sx_context *cx, uint64_t now, bool counts_apply, char *reason,
                              size_t capacity);

#endif
