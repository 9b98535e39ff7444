/* Random states for an instruction to start from, rich in edge cases, in which it touches only the
 * window and jumps only to the landing place. */
#ifndef TESTS_NATIVE_X86_64_TRIAL_H
#define TESTS_NATIVE_X86_64_TRIAL_H

#include "forms.h"
#include "processor.h"

/* Fixes the addresses that the instruction holds itself. */
void aim_instance(instance *i, uint64_t *random);

/* False if this attempt came out unsafe, or with an undefined result. */
bool make_state(const instance *i, uint64_t *random, snapshot *out);

/* Makes the engine's choices in what was saved, where processors differ. */
void normalize_saved_state(const instance *i, snapshot *before, snapshot *after);

/* Intel's processors fault at that, as the engine does. AMD's let it pass. */
bool is_misaligned_sha(const instance *i, snapshot *before);

/* The bits of rflags that the architecture leaves undefined. */
uint64_t undefined_flags(const instance *i, const snapshot *before);

#endif
