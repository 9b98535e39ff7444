/* What each sx_type means. */
#ifndef SUPPORT_TYPES_H
#define SUPPORT_TYPES_H

#include <symexe/expr.h>

typedef struct {
    const char *name; /* "u32", "i16be" */
    unsigned bytes;
    bool is_signed, big_endian, is_float;
} number_type;

#define LAST_TYPE SX_F64_BE

/* NULL for anything but an integer or a float type; the second, for a float type too. */
const number_type *number_type_of(sx_type type);
const number_type *integer_type_of(sx_type type);

#endif
