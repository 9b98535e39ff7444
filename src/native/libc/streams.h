/* Output to stdout and stderr, which is checked and counted but goes nowhere. */
#ifndef NATIVE_LIBC_STREAMS_H
#define NATIVE_LIBC_STREAMS_H

#include "native/libc/call.h"

/* Each gives up unless the output goes to one of the two. The descriptor is 32 bits wide. */
void use_stream(machine *m, value stream);
void use_descriptor(machine *m, value descriptor);
void use_standard_output(machine *m);

/* A byte of the path's that is 1 once anything has been printed. */
value output_mark(machine *m);

#endif
