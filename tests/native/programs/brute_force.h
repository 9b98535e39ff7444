/* The truth about a generated program, from running its reference build on every input. */
#ifndef TESTS_NATIVE_PROGRAMS_BRUTE_FORCE_H
#define TESTS_NATIVE_PROGRAMS_BRUTE_FORCE_H

#include "program.h"

typedef struct {
    const char *faults[INPUT_COUNT]; /* each input's kind of fault, or NULL */
    uint32_t results[INPUT_COUNT];
    claim claim; /* without `run`; an odd seed's is false for a few inputs */
} truth;

/* Inputs that refute the claim get the fault "trap". */
void brute_force(module *reference, const program *p, truth *out);

#endif
