/* Bounds for data that has no symbol but whose extent is known anyway. */
#ifndef NATIVE_BOUNDS_NAMELESS_H
#define NATIVE_BOUNDS_NAMELESS_H

#include "native/executor/executor.h"

bool is_errno(uint64_t address);

/* The table of ctype.h's macros that holds `address`; else one with no name. */
variable character_table_at(uint64_t address);

/* The host's string at the start of `room`, with its terminator; all of `room` if it has none. */
interval string_within(executor *ex, interval room);

#endif
