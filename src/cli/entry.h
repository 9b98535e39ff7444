/* Finds the function to run in the user's shared object. */
#ifndef CLI_ENTRY_H
#define CLI_ENTRY_H

#include "cli/arguments.h"

typedef struct {
    const char *name;
    sx_function code;
    sx_comparison comparison; /* for equiv, in place of the rest */
} entry;

/* As dlopen(), but a plain name may also be a file of the working folder. */
void *open_library(const char *name, int mode);

/* Says why open_library() has just failed, and returns false. */
bool complain_of_loading(const char *name);

/* As dlsym(), but NULL for a variable. */
sx_function find_function(void *library, const char *name);

/* Loads the object, which runs its constructors and LLVMFuzzerInitialize(), and keeps it loaded.
 * Returns false after complaining. */
bool entry_load(entry *out, const arguments *a);

/* Whether the entry was found under libFuzzer's name, and so takes data. */
bool entry_is_fuzz_target(const entry *e);

/* The sx_property that calls the loaded entry with no data. Reports leave a function with
 * such a name out of their call stacks. */
void sx_call_entry_(void *user);

#endif
