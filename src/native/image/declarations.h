/* What a function that nothing defines returns, by the declaration that its caller has. */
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

/* `caller` is an instruction. gcc describes each function that a file calls, and clang only where
 * it optimises. */
declared_type image_declared_result(image *im, uint64_t caller, const char *function);

#endif
