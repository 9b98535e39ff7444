#include "cli/entry.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#define FUZZ_TARGET "LLVMFuzzerTestOneInput"

/* Lazily, so that a function that is missing matters only to the paths that call it. */
static void *open_library(const char *name)
{
    char local[4096];
    if (!strchr(name, '/') && access(name, F_OK) == 0 &&
        snprintf(local, sizeof local, "./%s", name) < (int)sizeof local)
        name = local;
    return name[0] ? dlopen(name, RTLD_LAZY) : NULL;
}

static sx_function find(void *library, const char *name)
{
    return (sx_function)dlsym(library, name);
}

bool entry_load(entry *out, const arguments *a)
{
    void *library = open_library(a->library);
    if (!library) {
        const char *cause = dlerror();
        return complain("cannot load %s", cause ? cause : "a library with no name");
    }
    *out = (entry){a->entry, NULL, 1, {(char *)a->library, NULL}};
    if (!out->name) {
        bool prefers_main = !a->has_size && a->command == COMMAND_RUN && find(library, "main");
        bool has_only_main =
            !find(library, FUZZ_TARGET) && !a->has_size && !a->corpus && find(library, "main");
        out->name = prefers_main || has_only_main ? "main" : FUZZ_TARGET;
    }
    out->code = find(library, out->name);
    if (!out->code)
        return complain("%s exports no function %s%s", a->library, out->name,
                        a->entry ? "" : "; name the entry with --entry");
    if (a->command == COMMAND_RUN && !a->has_size && entry_is_fuzz_target(out))
        return complain("%s takes data; give its size, as in --size 8 or --size 0..8", out->name);

    int (*initialize)(int *, char ***) =
        (int (*)(int *, char ***))find(library, "LLVMFuzzerInitialize");
    char **values = out->argument_values;
    if (initialize)
        initialize(&out->argument_count, &values);
    return true;
}

bool entry_is_fuzz_target(const entry *e) { return strcmp(e->name, FUZZ_TARGET) == 0; }

/* The engine executes this, so no sanitizer may instrument it. An entry that takes no arguments
 * ignores main()'s. */
__attribute__((no_sanitize("address", "undefined"))) void sx_call_entry_(void *user)
{
    entry *e = user;
    ((int (*)(int, char **, char **))e->code)(e->argument_count, e->argument_values,
                                              e->argument_values + 1);
}
