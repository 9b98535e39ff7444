/* The report for programs, as docs/formats.md describes it. */
#ifndef REPORT_JSON_H
#define REPORT_JSON_H

#include <symexe/report.h>

/* Every report starts so, which tells it from anyone else's report.json. */
#define JSON_REPORT_START "{\n  \"generator\": \"symexe\",\n"

/* Writes and flushes. The names of saved inputs are given without `prefix`, where they have it.
 * After SX_ERROR_IO, errno holds the cause. */
sx_status json_write_report(const sx_report *report, const char *prefix, FILE *to);

#endif
