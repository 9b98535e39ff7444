/* AFL++'s custom mutator: a stage of solved inputs before the havoc stage of each queue entry. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "assistant.h"

#define EXPORTED __attribute__((visibility("default")))

/* The stage's length must be given before the inputs are solved. A call with none costs little. */
enum { STAGE_CALLS = 4096 };

static _Noreturn void refuse(const char *problem, const char *detail)
{
    fprintf(stderr, "symexe: %s%s\n", problem, detail);
    exit(EXIT_FAILURE); /* afl-fuzz has no way to hear of a failure */
}

static sx_target *load_target(void)
{
    static char *arguments[2];
    static int argument_count = 1;
    char *name = arguments[0] = getenv("SYMEXE_TARGET"), local[4096];
    if (!name || !*name)
        refuse("set SYMEXE_TARGET to a shared object of the harness", "");
    /* dlopen() would look for a bare name anywhere but here. */
    snprintf(local, sizeof local, "./%s", name);
    void *library = dlopen(strchr(name, '/') ? name : local, RTLD_LAZY);
    if (!library)
        refuse("cannot load SYMEXE_TARGET, which must be built without afl-cc or a sanitizer: ",
               dlerror());
    sx_target *target = (sx_target *)dlsym(library, "LLVMFuzzerTestOneInput");
    if (!target)
        refuse("SYMEXE_TARGET exports no LLVMFuzzerTestOneInput: ", name);
    int (*initialize)(int *, char ***) =
        (int (*)(int *, char ***))dlsym(library, "LLVMFuzzerInitialize");
    if (initialize)
        initialize(&argument_count, &(char **){arguments});
    return target;
}

EXPORTED void *afl_custom_init(void *afl, unsigned random_seed)
{
    (void)afl, (void)random_seed;
    assistant *a = sxf_assistant_new(load_target());
    if (!a)
        exit(EXIT_FAILURE);
    return a;
}

EXPORTED void afl_custom_deinit(void *a)
{
    sxf_assistant_summarize(a);
    sxf_assistant_free(a);
}

/* Hears of an entry long before its turn comes. Returns that the file is unchanged. */
EXPORTED uint8_t afl_custom_queue_new_entry(void *a, const char *file, const char *parent_file)
{
    seed *entry = sxf_seed_of_file(file);
    /* AFL++ marks the name of one that reaches a new edge. The user's own seeds have no parent. */
    if (entry && (!parent_file || strstr(file, ",+cov")))
        sxf_assistant_offer_frontier(a, entry->bytes, entry->size);
    else if (entry)
        sxf_assistant_offer(a, entry->bytes, entry->size);
    free(entry);
    return 0;
}

/* Entries that are synced from other instances are first seen here. */
EXPORTED unsigned afl_custom_fuzz_count(void *a, const uint8_t *entry, size_t size)
{
    sxf_assistant_offer(a, entry, size);
    return sxf_assistant_has_work(a) ? STAGE_CALLS : 0;
}

/* A size of 0 skips the run, but a null `*out` is fatal even then. */
EXPORTED size_t afl_custom_fuzz(void *a, uint8_t *entry, size_t size, const uint8_t **out,
                                const uint8_t *other_entry, size_t other_size, size_t max_size)
{
    (void)size, (void)other_entry, (void)other_size;
    const seed *solved = sxf_assistant_next(a, max_size);
    *out = solved ? solved->bytes : entry;
    return solved ? solved->size : 0;
}

/* Goes into the names of the files that the stage finds. */
EXPORTED const char *afl_custom_describe(void *a, size_t capacity)
{
    (void)a;
    return capacity > strlen("symexe") ? "symexe" : "";
}
