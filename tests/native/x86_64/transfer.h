/* Moves a state between the processor's layout and the fake machine. */
#ifndef TESTS_NATIVE_X86_64_TRANSFER_H
#define TESTS_NATIVE_X86_64_TRANSFER_H

#include "forms.h"
#include "processor.h"

typedef enum { ALL_CONSTANT, ALL_SYMBOLIC, MIXED, MIXTURE_COUNT } mixture;

/* To save time, registers and memory that the instruction has no use for stay constant. */
void load_snapshot(const snapshot *s, const instance *i, mixture how, uint64_t *random);

/* Evaluates the fake machine under its model. */
void take_snapshot(snapshot *out);

/* Clears what an x87 image says beyond the numbers in use, the control word and the status. */
void normalize_x87(snapshot *s);

#endif
