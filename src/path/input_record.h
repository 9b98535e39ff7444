/* How a path remembers its inputs, so that a model can be turned into a test case. */
#ifndef PATH_INPUT_RECORD_H
#define PATH_INPUT_RECORD_H

#include "path/path.h"
#include "support/types.h"

typedef enum {
    BYTES_CONSTANT,  /* the seed's, on a DRIVE_CONCRETE path */
    BYTES_VARIABLES, /* `most` variables from `first_variable` */
    BYTES_LATE,      /* too many for that: each gets a variable when it is first read */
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

/* Bytes of a large input that were read one after the other, and have consecutive variables. All
 * the late bytes of a path are numbered from 1, in the order in which it read them. */
typedef struct {
    chain link;
    uint32_t input; /* its index */
    uint32_t first_variable, count;
    uint32_t last_number;
    term offset;           /* of a single byte; or TERM_NONE, for constant ones */
    uint32_t first_offset; /* of those */
} late_run;

static inline uint64_t late_byte_count(const chain *runs)
{
    return runs ? ((const late_run *)runs)->last_number : 0;
}

/* The offset of the run's byte `index`. */
static inline uint64_t late_offset_in(term_pool *pool, const late_run *run, uint32_t index,
                                      const model *m)
{
    return run->offset ? term_evaluate(pool, run->offset, m) : run->first_offset + index;
}

/* The value of an input of an integer type, held in variables. */
term input_number(term_pool *pool, const input_record *record);

#endif
