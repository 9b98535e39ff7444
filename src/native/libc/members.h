/* Writes by the C library that run from one member or row into the next, in a checked build. The
 * compiler checks indices, but passes only an address here, so the types come from DWARF. */
#ifndef NATIVE_LIBC_MEMBERS_H
#define NATIVE_LIBC_MEMBERS_H

#include "native/libc/call.h"

/* A string must stay in the array that it starts in, as under _FORTIFY_SOURCE=2. That is a fault
 * where the object is a variable, whose type is known, and an assumption in a heap block. */
void check_string_in_member(machine *m, value to, value size);

/* memcpy() and memset() may be meant to cover several members, so this is only ever an assumption.
 */
void doubt_bytes_in_member(machine *m, value to, value size);

#endif
