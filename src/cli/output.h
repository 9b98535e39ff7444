/* What the command prints: progress, the report, and the commands that replay its faults. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "cli/arguments.h"

/* Rewrites one line of standard error, which must be a terminal. */
void show_progress(const sx_report *report, void *unused);
void end_progress(void);

/* Prints the context's report, or complains of its error. */
void print_results(sx_context *cx, const arguments *a);

void print_replay_commands(const sx_report *report, const arguments *a);

#endif
