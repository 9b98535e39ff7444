/* Output. What goes to stdout and stderr is checked and counted, but is dropped before any buffer,
 * which keeps messages cheap. Any other stream is left to glibc's own code and the path's world. */
#ifndef NATIVE_LIBC_STREAMS_H
#define NATIVE_LIBC_STREAMS_H

#include "native/libc/call.h"

value standard_output(machine *m);

/* Whether output goes nowhere, in which case they note it. The descriptor is 32 bits wide. */
bool drops_output(machine *m, value stream);
bool drops_output_to(machine *m, value descriptor);

/* Each returns the condition that it failed, and then has set errno. */
value write_to_stream(machine *m, value stream, value bytes, value size);
value write_to_descriptor(machine *m, value descriptor, value bytes, value size);

/* As fflush(NULL), but for what the host had opened. Returns the condition that it failed. */
value flush_every_stream(machine *m);

#endif
