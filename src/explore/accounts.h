/* A report from its start to its end: the limits on it, its statistics and its folder. */
#ifndef EXPLORE_ACCOUNTS_H
#define EXPLORE_ACCOUNTS_H

#include "explore/context.h"

/* Forgets the last report. With `raw_inputs`, out.format=auto means raw bytes. Returns false after
 * recording an error. */
bool accounts_open(sx_context *cx, bool raw_inputs);

/* The same in a given folder, or in none if its name is empty. */
bool accounts_open_in(sx_context *cx, folder_start start);

/* Adds another process's figure to the statistic of that name. */
void accounts_carry(sx_context *cx, const char *name, double value);

/* Lets the report go on, from the time of allowance_start(). */
void accounts_resume(sx_context *cx);

/* Stops the clock, uses up an interruption and writes report.json, once no path is open. */
void accounts_settle(sx_context *cx);

/* Copies the solver's warnings to the findings, as accounts_report() also does. */
void accounts_gather_warnings(sx_context *cx);

const sx_report *accounts_report(sx_context *cx);

/* Whether the run has met a limit, and if so which. The limits on paths and faults hold only with
 * `counts_apply`, since confirming a fault adds to neither. */
bool accounts_limit_reached(sx_context *cx, uint64_t now, bool counts_apply, char *reason,
                            size_t capacity);

#endif
