/* One fuzz target for each parser. They share a program, in which --target=NAME chooses. Each
 * aborts when a property fails. Files are read only from the working folder. */
#ifndef TESTS_PARSERS_TARGETS_H
#define TESTS_PARSERS_TARGETS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A terminator follows the data, outside `size`. */
typedef void parser_target(const char *data, size_t size);

parser_target fuzz_allow_calls, fuzz_arguments, fuzz_build_id, fuzz_cache_entry, fuzz_ktest,
    fuzz_ledger, fuzz_options, fuzz_report, fuzz_shard, fuzz_signature, fuzz_tracefile;

_Noreturn void property_failed(const char *file, int line, const char *property);
#define REQUIRE(property) ((property) ? (void)0 : property_failed(__FILE__, __LINE__, #property))

/* A block of exactly that size, so that a sanitizer sees a read past its end; for free(). */
void *exact_copy(const void *data, size_t size);

void save_file(const char *name, const void *data, size_t size);

/* How often the command's code has complained since the last call. */
unsigned take_complaints(void);

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
