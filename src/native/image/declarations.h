/* The types of a function's result and parameters, as its declaration gives them. */
#ifndef NATIVE_IMAGE_DECLARATIONS_H
#define NATIVE_IMAGE_DECLARATIONS_H

#include "native/image/image.h"

typedef struct {
    enum {
        DECLARED_UNKNOWN,
        DECLARED_BOOLEAN,
        DECLARED_SIGNED,
        DECLARED_UNSIGNED, /* pointers too */
        DECLARED_FLOAT,
        DECLARED_STRUCTURE,
    } kind;
    uint64_t size;
    bool has_floats; /* among a structure's members */
} declared_type;

/* For a function that nothing defines. `caller` is an instruction. gcc describes each function that
 * a file calls, and clang only where it optimises. */
declared_type image_declared_result(image *im, uint64_t caller, const char *function);

enum { MOST_PARAMETERS = 16 };

typedef struct {
    declared_type result; /* of no size for void */
    size_t count;
    bool is_whole; /* it has no more parameters than these, and is not variadic */
    struct declared_parameter {
        const char *name; /* or NULL */
        declared_type type;
    } parameters[MOST_PARAMETERS];
} declared_prototype;

/* Of the function that starts at the address; NULL if it has no debug information. */
const declared_prototype *image_prototype(image *im, uint64_t address);

#endif
