/* The checks that two functions agree, and the words for how they do not. */
#ifndef HARNESS_EQUIVALENCE_MISMATCH_H
#define HARNESS_EQUIVALENCE_MISMATCH_H

#include "harness/equivalence/operands.h"

/* After the first function, if its result is to be a length: that its buffer has so many bytes. */
void check_returned_length(machine *m, const operands *o);

/* After the second, whose result is extended to 64 bits. */
void check_agreement(machine *m, const operands *o, term second_result);

#endif
