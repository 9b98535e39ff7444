/* The variables that a sanitizer's instrumentation describes. Each has red zones around it, so an
 * address from its start to its end, both included, can mean no other.
 *
 *     frame:  | header | a | red zone | b | red zone |     described as "2 32 8 1 a 64 16 1 b"
 */
#ifndef NATIVE_BOUNDS_GUARDED_H
#define NATIVE_BOUNDS_GUARDED_H

#include "native/bounds/occupant.h"

/* The one that holds `address`, or that the red zone which holds it belongs to. */
bool guarded_occupant(executor *ex, uint64_t address, occupant *out);

/* The one that a pointer lies in or at the end of, with exact bounds. */
bool guarded_variable_of(executor *ex, uint64_t pointer, variable *out);

/* The red zone before the first, which the function itself writes to. */
bool is_frame_header(executor *ex, uint64_t address);

/* Whether the address is in a frame of a checked build's. */
bool is_in_checked_frame(executor *ex, uint64_t address);

#endif
