/* What a signature such as "ptr(inout[n], str[8], u64 n=0..16)" says about a function. */
#ifndef HARNESS_EQUIVALENCE_PROTOTYPE_H
#define HARNESS_EQUIVALENCE_PROTOTYPE_H

#include <symexe/native.h>

#include "support/signature_parser.h"
#include "support/types.h"

enum { LARGEST_BUFFER = 4096, NO_ARGUMENT = SX_MAX_ARGUMENTS };

typedef enum { ROLE_NUMBER, ROLE_IN, ROLE_STRING, ROLE_OUT, ROLE_INOUT } argument_role;

/* `scale` times the argument at `length`, plus `extra`; just `extra` for NO_ARGUMENT. */
typedef struct {
    size_t length;
    uint64_t scale, extra;
} size_formula;

/* How far apart two floats may be, and still agree. A zeroed one suits any type. */
typedef struct {
    bool by_value;  /* or else they must have the same bits */
    unsigned width; /* of the floats */
    uint64_t ulps;
    size_t position; /* in the signature's text; 0 if it does not say */
} tolerance;

typedef struct {
    argument_role role;
    char name[LONGEST_ARGUMENT_NAME + 1];
    size_t position; /* in the signature's text */
    sx_type type;    /* of a number */
    /* A number's range, extended to 64 bits by its sign; for a buffer, `most` bounds its size. */
    uint64_t least, most;
    bool has_range; /* of a float, whose ends are bits */
    tolerance tolerance;
    size_formula size; /* of a buffer; a string's is the most, with the terminator */
} formal;

typedef struct {
    const char *text;
    sx_type result;
    tolerance tolerance;
    formal formals[SX_MAX_ARGUMENTS];
    size_t count;
} prototype;

/* `text` must outlive `out`. */
bool prototype_parse(const char *text, prototype *out, error_record *error);

static inline bool is_buffer(const formal *f) { return f->role != ROLE_NUMBER; }
static inline bool is_written(const formal *f) { return f->role >= ROLE_OUT; }

static inline bool is_float_type(sx_type type) { return type == SX_F32 || type == SX_F64; }

/* Of a number type, or of a pointer. */
static inline unsigned bits_of(sx_type type)
{
    return type == SX_PTR ? 64 : 8 * number_type_of(type)->bytes;
}

static inline bool has_sign(sx_type type)
{
    return type != SX_PTR && number_type_of(type)->is_signed;
}

/* The low bits of `word` that belong to the type, extended by its sign. */
uint64_t extend_number(sx_type type, uint64_t word);

#endif
