/* Identifies the code under test among all that the process has loaded, in a way that survives an
 * upgrade of this library or of the system's C library. docs/formats.md fixes the rule. */
#ifndef EXPLORE_SHARE_BINARIES_H
#define EXPLORE_SHARE_BINARIES_H

#include <stdint.h>

#include "support/heap.h"

typedef struct {
    uint64_t all;      /* the binaries that count */
    uint64_t function; /* its binary and its offset in that */
    uint64_t data;     /* their variables */
} binary_digests;

/* Returns false if no binary holds the function, the platform cannot tell, or memory runs out. */
bool binaries_identify(heap *h, uintptr_t function, binary_digests *out);

#endif
