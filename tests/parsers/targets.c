#include "parsers/targets.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/file.h"
#include "support/vector.h"

static const struct {
    const char *name;
    parser_target *run;
} targets[] = {
    {"build-id", fuzz_build_id},
    {"cache-entry", fuzz_cache_entry},
    {"ktest", fuzz_ktest},
    {"ledger", fuzz_ledger},
    {"options", fuzz_options},
    {"shard", fuzz_shard},
#ifdef HAVE_NATIVE
    {"allow-calls", fuzz_allow_calls},
    {"arguments", fuzz_arguments},
    {"signature", fuzz_signature},
#endif
#ifdef HAVE_REPORTS
    {"report", fuzz_report},
    {"tracefile", fuzz_tracefile},
#endif
};

static parser_target *chosen;

void property_failed(const char *file, int line, const char *property)
{
    fprintf(stderr, "%s:%d: not %s\n", file, line, property);
    abort();
}

void *exact_copy(const void *data, size_t size)
{
    void *copy = malloc(size ? size : 1);
    REQUIRE(copy);
    return memcpy(copy, data, size);
}

/* Some file systems write a file out at once when it is truncated and filled again. */
void save_file(const char *name, const void *data, size_t size)
{
    remove(name);
    FILE *file = fopen(name, "wb");
    REQUIRE(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
char *__real_file_read(const char *name, size_t limit, size_t *size, error_record *error);
char *__wrap_file_read(const char *name, size_t limit, size_t *size, error_record *error)
{
    if (name[0] != '/' && !strstr(name, ".."))
        return __real_file_read(name, limit, size, error);
    errno = EACCES;
    file_error(error, "read", name);
    return NULL;
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* libFuzzer leaves flags with two dashes to us. */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    static const char flag[] = "--target=";
    const char *word = *argc > 1 ? (*argv)[1] : "";
    bool lists = strcmp(word, "--list") == 0;
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        if (lists)
            puts(targets[i].name);
        if (strncmp(word, flag, strlen(flag)) == 0 &&
            strcmp(word + strlen(flag), targets[i].name) == 0)
            chosen = targets[i].run;
    }
    if (lists)
        exit(EXIT_SUCCESS);
    REQUIRE(chosen);
    unsetenv("SYMEXE_OPTIONS");
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = calloc(size + 1, 1);
    REQUIRE(text);
    chosen(memcpy(text, data, size), size);
    free(text);
    return 0;
}
