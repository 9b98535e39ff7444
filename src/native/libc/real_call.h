/* A call of real code through libffi. Real code cannot see the path's memory, so it gets constants
 * and copies, and what it wrote is copied back. */
#ifndef NATIVE_LIBC_REAL_CALL_H
#define NATIVE_LIBC_REAL_CALL_H

#include "native/libc/call.h"
#include "native/libc/signature.h"

enum { LONGEST_RETURNED_STRING = 4096 };

/* All that a call leaves behind, in one block of scratch memory. */
typedef struct {
    uint64_t result;
    int64_t error;   /* errno, or 0 if it was not set */
    uint8_t bytes[]; /* the arguments' strings and buffers, then a returned string */
} call_outcome;

typedef struct {
    value original;
    uint64_t bits;       /* of a number; for a pointer, whether it is not null */
    size_t offset, size; /* of its copy in the outcome */
} real_argument;

typedef struct {
    signature signature;
    uint64_t function;
    real_argument arguments[MOST_PARAMETERS];
    size_t returned_offset;
    call_outcome *outcome;
    size_t outcome_size; /* in whole words */
} real_call;

/* Takes the arguments of the function that the model stands for, and pins them. */
void real_call_prepare(machine *m, const char *signature_text, real_call *out);

/* Runs it in the calling process, and returns false if libffi cannot. */
bool real_call_perform(real_call *call);

void real_call_deliver(machine *m, const real_call *call);

#endif
