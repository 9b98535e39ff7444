/* The format strings of the printf family. Symbolic integers, characters, strings, widths and
 * precisions give terms, and no fork. */
#ifndef NATIVE_LIBC_FORMAT_H
#define NATIVE_LIBC_FORMAT_H

#include "native/libc/output.h"
#include "native/varargs.h"

output format_output(machine *m, value format, varargs arguments);

/* Returns the size as an int, or fails with EOVERFLOW. */
void return_output_size(const output *out);

#endif
