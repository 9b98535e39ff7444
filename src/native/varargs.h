/* The variable arguments of a call, from its registers or from a va_list. */
#ifndef NATIVE_VARARGS_H
#define NATIVE_VARARGS_H

#include "native/machine.h"

typedef struct {
    machine *machine;
    bool listed;
    value list;
    unsigned integers, floats; /* how many registers are used up */
    value stack;               /* the next argument in memory */
} varargs;

/* Those that follow `named` integer arguments of the current call. */
varargs varargs_after(machine *m, unsigned named);

/* Those of a va_list, which advances as they are taken. */
varargs varargs_of_list(machine *m, value list);

/* Each is 64 bits wide. */
value next_integer(varargs *v);
value next_double(varargs *v);

/* The address of a long double. */
value next_long_double(varargs *v);

#endif
