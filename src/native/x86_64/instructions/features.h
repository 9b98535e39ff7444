/* The processor that the code sees: the host's, less the features that the engine lacks. */
#ifndef NATIVE_X86_64_INSTRUCTIONS_FEATURES_H
#define NATIVE_X86_64_INSTRUCTIONS_FEATURES_H

#include "native/machine.h"

/* The bits of XCR0, and where xsave puts the last of them. */
enum { STATE_X87 = 1, STATE_SSE = 2, STATE_AVX = 4 };
enum { AVX_STATE_OFFSET = 576, AVX_STATE_BYTES = 256 };

/* XCR0. It lists the assumption that the others are absent. */
unsigned enabled_state(machine *m);

#endif
