/* How a path that the test framework skips shows in a report. */
#ifndef HARNESS_SKIPPED_H
#define HARNESS_SKIPPED_H

#define SKIPPED_ASSUMPTION "inputs that reach skip() are left out"

#endif
