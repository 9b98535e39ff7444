/* The models that stand in for the C library's functions. */
#ifndef NATIVE_LIBC_MODELS_H
#define NATIVE_LIBC_MODELS_H

#include "native/machine.h"

extern const model_library libc_models;

#endif
