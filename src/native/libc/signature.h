/* The signatures of functions that are really called, such as "i32(str,out(@3),u64)". */
#ifndef NATIVE_LIBC_SIGNATURE_H
#define NATIVE_LIBC_SIGNATURE_H

#include <ffi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_PARAMETERS = 12 };

typedef enum { PASS_NOTHING, PASS_INTEGER, PASS_FLOAT, PASS_STRING, PASS_BUFFER } passing;

enum {
    TYPE_SIGNED = 1,
    TYPE_READ = 2,    /* the function reads what it points to */
    TYPE_WRITTEN = 4, /* or writes it */
    TYPE_OWNED = 8    /* the caller must free it */
};

typedef struct {
    const char *name;
    ffi_type *ffi;
    passing passing;
    unsigned traits;
} parameter_type;

typedef struct {
    const parameter_type *type;
    uint64_t size; /* of a buffer: in bytes, or else the index of the integer that gives it */
    bool size_is_index;
} parameter;

typedef struct {
    const parameter_type *result;
    parameter parameters[MOST_PARAMETERS];
    size_t count;
} signature;

/* The text ends at a comma or a terminator. Returns whether it is well formed. */
bool signature_parse(const char *text, signature *out);

/* The signature that a list such as "getuid,atoi:i32(str)" gives a name; NULL if it is not there.
 */
const char *signature_in_list(const char *list, const char *name);

#endif
