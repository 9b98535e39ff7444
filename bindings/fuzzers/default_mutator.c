/* libFuzzer's custom mutator, for a harness that has none. It has a file of its own so that the
 * linker leaves it out for a harness that has. */
#include "symexe/libfuzzer.h"

__attribute__((visibility("default"))) size_t
LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    return sx_libfuzzer_mutate(data, size, max_size, seed, NULL);
}
