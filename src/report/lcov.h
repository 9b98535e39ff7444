/* Coverage as lcov's tracefile, which docs/formats.md describes. */
#ifndef REPORT_LCOV_H
#define REPORT_LCOV_H

#include "report/coverage.h"

/* On failure errno holds the cause. */
bool lcov_write(const coverage *c, FILE *to);

#endif
