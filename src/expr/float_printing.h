/* What printf() makes of a double, as a function of two words. The solver can then evaluate the
 * text of a symbolic number, as it does sin(), and the number need not be pinned. */
#ifndef EXPR_FLOAT_PRINTING_H
#define EXPR_FLOAT_PRINTING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FLOAT_CONVERSIONS "aAeEfFgG"

/* One of printf()'s directives. */
typedef struct {
    char conversion;
    bool left, plus, space, alternate, zeros;
    int width, precision; /* the precision is negative if there is none */
} float_directive;

enum { FLOAT_FORMAT_BYTES = 48 };

/* As a format for a double, or a long double. */
void float_directive_spell(float_directive d, bool is_long, char format[FLOAT_FORMAT_BYTES]);

/* The function's second word names a directive, whose amounts may be this large, and a part of the
 * text: part 0 is its length, and part 1 its first eight bytes, the first of them lowest. */
enum { LARGEST_PRINTED_AMOUNT = 254 };
uint64_t printed_part_code(float_directive d, unsigned part);
uint64_t printed_part(uint64_t bits, uint64_t code);

#endif
