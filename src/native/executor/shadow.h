/* The shadow of code that AddressSanitizer's instrumentation has built, checked builds included. It
 * reads as zero, since the engine has checks of its own. What the code writes to the shadow of the
 * stack is kept aside: it shows where a frame's variables lie, and when their blocks end. */
#ifndef NATIVE_EXECUTOR_SHADOW_H
#define NATIVE_EXECUTOR_SHADOW_H

#include "native/executor/executor.h"

enum { SHADOW_SHIFT = 3, GRANULE = 1 << SHADOW_SHIFT };

enum { SHADOW_LEFT_RED_ZONE = 0xf1, SHADOW_BLOCK_ENDED = 0xf8 };

bool process_has_sanitizer(void);
bool is_shadow(executor *ex, uint64_t address);
bool is_shadow_access(executor *ex, value address);

/* For a store at `address` plus `offset`, which may be anywhere. Returns whether that is in the
 * stack's shadow. */
bool note_shadow_write(executor *ex, value address, unsigned offset, unsigned bytes, value x);

/* For `count` bytes of the shadow itself, from `at` on. */
void fill_shadow(executor *ex, uint64_t at, uint8_t mark, uint64_t count);

static inline uint64_t shadow_of(uint64_t address)
{
    return (address >> SHADOW_SHIFT) + SHADOW_OFFSET;
}

void clear_red_zones(executor *ex, uint64_t from, uint64_t to);

/* What the code has written to the shadow of an address of the stack. */
uint8_t shadow_byte(executor *ex, uint64_t address);

#endif
