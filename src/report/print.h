/* Pieces of the report for people, which the option "log" and the gaps also use. */
#ifndef REPORT_PRINT_H
#define REPORT_PRINT_H

#include <symexe/report.h>

#include "support/text.h"

bool frame_is_known(const sx_frame *frame);

/* "parse at options.c:9 (libparse.so+0x11a2)", without the parts that are not known. */
void print_frame(writer *w, const sx_frame *frame);

/* One indented line for each part. */
void print_input(writer *w, const sx_input *input);

/* On one line, as in `n = 5, data = 00 ff 41*30`, where a star counts repeats. */
void print_input_briefly(writer *w, const sx_input *input);

/* Several lines: what, where, the input, its file and the note. */
void print_fault(writer *w, const sx_fault *fault);

/* An assumption that goes on with a variable's name. All of them are printed as one. */
#define CHANGED_ASSUMPTION "no failure is recorded in what the code changed: "

/* What a test that passes must still say: a line for each warning, and for each assumption but
 * those that nearly every program makes. */
void print_caveats(writer *w, const sx_report *report);

#endif
