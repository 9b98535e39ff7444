/* How a path remembers its inputs, so that a model can be turned into a test case. */
#ifndef PATH_INPUT_RECORD_H
#define PATH_INPUT_RECORD_H

#include "path/path.h"
#include "support/types.h"

typedef enum {
    BYTES_CONSTANT,  /* the seed's, on a DRIVE_CONCRETE path */
    BYTES_VARIABLES, /* `most` variables from `first_variable` */
    BYTES_LATE,      /* too many for that: each one that is read becomes a late_byte */
} input_bytes;

typedef struct {
    chain link; /* its count, less one, is the input's index */
    const char *name;
    sx_type type; /* SX_VOID for plain bytes */
    input_bytes bytes;
    uint64_t least, most; /* bounds on the size */
    term size;
    /* The size is `least` plus a number held in these variables, least significant first. */
    uint32_t first_size_variable, size_variables;
    uint32_t first_variable;
} input_record;

typedef struct {
    chain link;
    uint32_t input; /* its index */
    uint32_t variable;
    term offset;
} late_byte;

/* The value of an input of an integer type, held in variables. */
term input_number(term_pool *pool, const input_record *record);

#endif
