/* The text of a symbolic double. Its length and bytes are calls that the solver can only evaluate
 * (expr/float_printing.h), so each is wrapped in what is known of it for every number:
 *
 *     the length for "%.2f" is  min(call, sign + (|x| < 9.98 ? 4 : |x| < 99.98 ? 5 : ... 312))
 *
 * The wrapping never changes a value. It lets a circuit prove that the text fits its buffer and
 * holds no zero. */
#ifndef NATIVE_LIBC_PRINTED_FLOAT_H
#define NATIVE_LIBC_PRINTED_FLOAT_H

#include "expr/float_printing.h"
#include "native/libc/call.h"

typedef struct {
    float_directive directive;
    value bits;
} printed_float;

/* Whether the functions below apply. */
bool can_print_symbolically(machine *m, const printed_float *p);

value printed_float_size(machine *m, const printed_float *p);

/* Lays out the first `size` bytes, and returns their address. */
value stage_printed_float(machine *m, const printed_float *p, value size);

#endif
