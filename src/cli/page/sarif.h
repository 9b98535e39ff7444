/* A report's faults as a SARIF 2.1.0 log, which docs/formats.md describes. */
#ifndef CLI_PAGE_SARIF_H
#define CLI_PAGE_SARIF_H

#include "cli/page/saved_report.h"
#include "cli/page/sources.h"
#include "support/text.h"

/* A failed allocation shows in the heap of `sources`. */
void sarif_write(writer *out, const cJSON *report, source_set *sources);

#endif
