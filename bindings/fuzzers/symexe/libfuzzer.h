/* For a libFuzzer harness that has a custom mutator of its own. Link it with symexe-libfuzzer. */
#ifndef SYMEXE_LIBFUZZER_H
#define SYMEXE_LIBFUZZER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Has the arguments and the result of LLVMFuzzerCustomMutator(). Since 1.1. */
typedef size_t sx_mutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

/* Puts a solved input in `data` if there is one, and else calls `otherwise`, or LLVMFuzzerMutate()
 * for NULL. Returns the new size. Since 1.1. */
size_t sx_libfuzzer_mutate(uint8_t *data, size_t size, size_t max_size, unsigned seed,
                           sx_mutator *otherwise);

#ifdef __cplusplus
}
#endif

#endif
