/* Formatted text that is not yet written: a list of pieces whose lengths may be symbolic. Its
 * length is known, and its sources are checked, before any byte is stored. */
#ifndef NATIVE_LIBC_OUTPUT_H
#define NATIVE_LIBC_OUTPUT_H

#include "native/libc/overlap.h"
#include "native/libc/printed_float.h"

/* Zeroed but for the machine, it is empty. It lives in scratch memory. */
typedef struct {
    machine *machine;
    struct piece *pieces;
    size_t piece_count;
    value size;
    byte_range *sources; /* the strings that were read, with their terminators */
    size_t source_count;
} output;

typedef struct {
    unsigned base;
    bool upper_case;
    unsigned width; /* of the magnitude, in bits */
    value magnitude;
} numeral;

/* The number of digits, which is 0 for zero. */
value numeral_size(machine *m, const numeral *n);

void output_repeat(output *out, value byte, value count);
void output_memory(output *out, value address, value size);
void output_text(output *out, const char *text, value size); /* `text` must outlast `out` */
void output_numeral(output *out, const numeral *n, value size);
void output_float(output *out, const printed_float *p);

/* Notes memory that the text must not be stored over. */
void output_depends_on(output *out, byte_range source);

/* Stores as much as fits in `capacity` bytes with a terminator, as snprintf() does. */
void output_store(const output *out, value to, value capacity);

#endif
