/* Code that was built with AddressSanitizer. Its shadow reads as zero, since the engine has checks
 * of its own; but what it poisons on the stack is kept, as nothing else bounds those variables. */
#ifndef NATIVE_MACHINE_SHADOW_H
#define NATIVE_MACHINE_SHADOW_H

#include "native/machine/state.h"

bool process_has_shadow(void);
bool is_shadow(const thread *t, uint64_t address);
bool is_shadow_access(const thread *t, value address);

/* For a store at `address` plus `offset`, which may be anywhere. */
void note_shadow_write(thread *t, value address, unsigned offset, unsigned bytes, value x);

void clear_red_zones(thread *t, uint64_t from, uint64_t to);

/* Narrows a part of a frame to the variable at `address`, or just below it, if red zones enclose
 * one. The size is 0 for the red zone in which the sanitizer describes the frame. */
bool bound_by_red_zones(thread *t, uint64_t address, variable *area);

#endif
