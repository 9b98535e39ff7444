/* Code that was built with AddressSanitizer. Its shadow reads as zero, since the engine has checks
 * of its own; but what it poisons on the stack is kept, as nothing else bounds those variables. */
#ifndef NATIVE_EXECUTOR_SHADOW_H
#define NATIVE_EXECUTOR_SHADOW_H

#include "native/executor/executor.h"

enum { SHADOW_SHIFT = 3, GRANULE = 1 << SHADOW_SHIFT };

bool process_has_shadow(void);
bool is_shadow(const executor *ex, uint64_t address);
bool is_shadow_access(const executor *ex, value address);

/* For a store at `address` plus `offset`, which may be anywhere. */
void note_shadow_write(executor *ex, value address, unsigned offset, unsigned bytes, value x);

void clear_red_zones(executor *ex, uint64_t from, uint64_t to);

/* What the code has written to the shadow of an address of the stack. */
uint8_t shadow_byte(executor *ex, uint64_t address);

#endif
