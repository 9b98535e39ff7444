/* The models that stand in for the C library's functions. */
#ifndef NATIVE_LIBC_MODELS_H
#define NATIVE_LIBC_MODELS_H

#include "native/machine.h"

extern const model_library libc_models;

/* For engine_add_models(), since these functions lie in the code under test. */
extern const model_entry linked_in_models[];

/* The same for the unwinder and C++'s library, either of which may be linked in. */
extern const model_entry unwinder_models[], exception_models[], guard_models[];

#endif
