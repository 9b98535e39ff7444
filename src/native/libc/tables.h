/* The table of each family of models. */
#ifndef NATIVE_LIBC_TABLES_H
#define NATIVE_LIBC_TABLES_H

#include "native/machine.h"

extern const model_entry address_models[];
extern const model_entry allocator_models[];
extern const model_entry callback_models[];
extern const model_entry character_models[];
extern const model_entry clock_models[];
extern const model_entry compare_models[];
extern const model_entry copy_models[];
extern const model_entry float_models[];
extern const model_entry integer_models[];
extern const model_entry jump_models[];
extern const model_entry locale_models[];
extern const model_entry mathematics_models[];
extern const model_entry printing_models[];
extern const model_entry process_models[];
extern const model_entry randomness_models[];
extern const model_entry refusal_models[];
extern const model_entry sanitizer_models[];
extern const model_entry search_models[];
extern const model_entry stream_models[];
extern const model_entry temporary_file_models[];
extern const model_entry termination_models[];
extern const model_entry thread_local_models[];
extern const model_entry token_models[];
extern const model_entry undefined_behaviour_models[];

/* For the option "allow-calls". */
bool foreign_call_is_allowed(const options *o, const char *name);
void foreign_call_allowed(machine *m);

#endif
