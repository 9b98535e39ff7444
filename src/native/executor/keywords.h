/* Finds the keyword that a loop of the target's own compares the input with, so that a fuzzer can
 * be given all of it at once. Solving the branch would give one more character for each trace.
 *
 *     for (; *word; word++, p++)       cmp (%rdx), %al     %rdx points into "NOTATION",
 *         if (*p != *word)             jne differs         and %al is a byte of the input
 *             return 0;
 *
 * It is a guess from what the registers point at. A wrong one costs the fuzzer a few runs. */
#ifndef NATIVE_EXECUTOR_KEYWORDS_H
#define NATIVE_EXECUTOR_KEYWORDS_H

#include "native/executor/executor.h"

/* Called on a traced path, just before it branches on `condition`. */
void keywords_look(executor *ex, term condition);

#endif
