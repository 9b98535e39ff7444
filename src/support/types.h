/* What each sx_type means. */
#ifndef SUPPORT_TYPES_H
#define SUPPORT_TYPES_H

#include <symexe/expr.h>

typedef struct {
    const char *name; /* "u32", "i16be" */
    unsigned bytes;
    bool is_signed, big_endian;
} integer_type;

/* NULL for anything but an integer type. */
const integer_type *integer_type_of(sx_type type);

#endif
