/* Finds the function to run in the user's shared object. */
#ifndef CLI_ENTRY_H
#define CLI_ENTRY_H

#include "cli/arguments.h"

typedef struct {
    const char *name;
    sx_function code;
    sx_comparison comparison; /* for equiv, in place of the rest */
} entry;

/* For the command's functions that the engine executes, which no sanitizer may instrument. Reports
 * leave a function with a name like sx_call_entry_ out of their call stacks. */
#define RUNS_IN_ENGINE __attribute__((no_sanitize("address", "undefined")))

/* As dlsym(), but NULL for a variable. */
sx_function find_function(void *library, const char *name);

/* Loads the object, which runs its constructors and LLVMFuzzerInitialize(), and keeps it loaded.
 * Returns false after complaining. */
bool entry_load(entry *out, const arguments *a);

/* Whether the entry was found under libFuzzer's name, and so takes data. */
bool entry_is_fuzz_target(const entry *e);

/* The sx_property that calls the loaded entry with no data, and after main() also exit(). */
void sx_call_entry_(void *user);

#endif
