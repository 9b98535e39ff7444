/* Bounds for data that has no symbol but whose extent is known anyway. */
#ifndef NATIVE_MACHINE_NAMELESS_H
#define NATIVE_MACHINE_NAMELESS_H

#include "native/machine/state.h"

bool is_errno(uint64_t address);

/* The table of ctype.h's macros that holds `address`; else a variable of size 0. */
variable character_table_at(uint64_t address);

/* The host's string from `start` to its terminator, or to `end` if none comes before. */
variable string_at(thread *t, uint64_t start, uint64_t end);

#endif
