/* The truth about a generated loop, from running its reference build on every word. */
#ifndef TESTS_NATIVE_PROGRAMS_LOOPS_BRUTE_FORCE_H
#define TESTS_NATIVE_PROGRAMS_LOOPS_BRUTE_FORCE_H

#include "program.h"

/* Sets the reference's limits as tight as they can be. For an odd seed, some are one step tighter,
 * so that only the rarest states fault. Returns a bit for each risk that then faults on some word.
 */
unsigned brute_force(module *reference, const program *p);

/* The risk at which an input faults under those limits, or RISK_COUNT. */
risk first_fault(module *reference, const program *p, const uint8_t *input);

#endif
