/* What the process knows of itself, for other models. */
#ifndef NATIVE_LIBC_PROCESS_H
#define NATIVE_LIBC_PROCESS_H

#include "native/libc/call.h"

/* An outside value of 32 bits that stays the same along a path. */
value process_id(machine *m);

/* The text of strerror(). It forks over the numbers that have one. */
value error_text(machine *m, value number);

#endif
