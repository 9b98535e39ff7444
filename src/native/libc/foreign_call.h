/* A call of real code through libffi. Real code cannot see the path's memory, so it gets constants
 * and copies, and what it wrote is copied back. */
#ifndef NATIVE_LIBC_FOREIGN_CALL_H
#define NATIVE_LIBC_FOREIGN_CALL_H

#include "native/libc/call.h"
#include "native/libc/signature.h"

enum { LONGEST_RETURNED_STRING = 4096 };

/* All that a call leaves behind, in one block of scratch memory. */
typedef struct {
    uint64_t result;
    int64_t error;   /* errno, or 0 if it was not set */
    uint64_t raised; /* floating-point exceptions */
    uint8_t bytes[]; /* the arguments' strings and buffers, then a returned string */
} call_outcome;

typedef struct {
    value original;
    uint64_t bits;       /* of a number; for a pointer, whether it is not null */
    size_t offset, size; /* of its copy in the outcome */
} foreign_argument;

typedef struct {
    signature signature;
    uint64_t function;
    foreign_argument arguments[MOST_PARAMETERS];
    size_t returned_offset;
    call_outcome *outcome;
    size_t outcome_size; /* in whole words */
} foreign_call;

/* Takes the arguments of the function that the model stands for, and pins them. */
void foreign_call_prepare(machine *m, const char *signature_text, foreign_call *out);

/* Runs it in the calling process, and returns false if libffi cannot. */
bool foreign_call_perform(foreign_call *call);

void foreign_call_deliver(machine *m, const foreign_call *call);

#endif
