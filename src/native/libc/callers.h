/* What a model may learn of the user's modules that have a frame on the call stack. */
#ifndef NATIVE_LIBC_CALLERS_H
#define NATIVE_LIBC_CALLERS_H

#include "native/libc/call.h"

/* Whether the model was called by its name, and not through the address of the real function. */
bool is_called_by_name(machine *m);

bool is_called_by_glibc(machine *m);

/* The function of that name that the outermost such module exports, or 0. One that has a model, as
 * a sanitizer's has, does not count. */
uint64_t callers_export(machine *m, const char *name);

/* The same question for all of the user's modules. */
bool any_module_exports(machine *m, const char *name);

bool callers_import(machine *m, const char *name);

#endif
