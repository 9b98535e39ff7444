/* What the command prints: progress, the report, and the commands that replay its faults. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "cli/arguments.h"

/* Rewrites one line of standard error, which must be a terminal. */
void show_progress(const sx_report *report, void *unused);
void end_progress(void);

/* Prints the context's report, or complains of its error. */
void print_results(sx_context *cx, const arguments *a);

/* The line for a replay that met no fault. */
void print_clean_replay(const sx_report *report);

/* Prints how to replay each fault, and for a program how to run it. If `out` names the run's
 * folder, it saves the files for that there. Returns false after complaining. */
bool present_faults(const sx_report *report, const arguments *a, const char *out);

#endif
