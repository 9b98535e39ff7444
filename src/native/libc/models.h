/* The models that stand in for the C library's functions. */
#ifndef NATIVE_LIBC_MODELS_H
#define NATIVE_LIBC_MODELS_H

#include "native/machine/machine.h"

/* Ends with NULL; each table ends with a null name. */
extern const model_entry *const libc_model_tables[];

/* Whether the option "allow-calls" names a function, and the model that then really calls it. */
bool foreign_call_is_allowed(const options *o, const char *name);
void foreign_call_allowed(machine *m);

#endif
