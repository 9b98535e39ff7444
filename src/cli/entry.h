/* Finds the function to run in the user's shared object or program. */
#ifndef CLI_ENTRY_H
#define CLI_ENTRY_H

#include "cli/arguments.h"

typedef struct {
    const char *name;
    sx_function code;
    bool makes_own_world;     /* it calls sx_any_file() or the like */
    sx_comparison comparison; /* for equiv, in place of the rest */
} entry;

/* For the command's functions that the engine executes, which no sanitizer may instrument. Reports
 * leave a function with a name like sx_call_entry_ out of their call stacks. */
#define RUNS_IN_ENGINE __attribute__((no_sanitize("address", "undefined")))

/* As dlsym(), but NULL for a variable. */
sx_function find_function(void *library, const char *name);

/* From now until entry_load() returns, a crash or an exit is an error of loading. */
void entry_begin_loading(void);

/* Loads the object, which runs its constructors and LLVMFuzzerInitialize(), and keeps it loaded.
 * Returns false after complaining. */
bool entry_load(entry *out, const arguments *a);

/* Whether the entry was found under libFuzzer's name, and so takes data. */
bool entry_is_fuzz_target(const entry *e);

/* The sx_property that calls the loaded entry with no data, and after main() also exit(). */
void sx_call_entry_(void *user);

/* The sx_target that calls it after making the world that the flags declare. */
int sx_call_target_(const uint8_t *data, size_t size);

#endif
