/* Remembers what vector instructions have made of symbolic words.
 *
 * Such an instruction takes its words apart and joins the lanes again, which is a hundred look-ups
 * even when the pool knows every term. Paths repeat one another's instructions, and so do the
 * replays of similar inputs: code that works on whole vectors also computes on the unwritten bytes
 * after the end of its data. A result depends on the operands alone, so any entry may be dropped.
 */
#ifndef NATIVE_X86_64_TRANSLATOR_RESULTS_H
#define NATIVE_X86_64_TRANSLATOR_RESULTS_H

#include "native/x86_64/instructions/vector.h"
#include "support/map.h"
#include "support/vector.h"

typedef struct {
    const instruction *instruction;
    ymm first, second; /* zeros where it reads nothing */
} vector_operands;

typedef struct {
    vector_operands operands;
    ymm result;
} vector_result;

typedef struct {
    VECTOR(vector_result) all;
    map by_hash;
    size_t expected; /* the one after the last that was used */
    uint64_t sweeps; /* of the pool, when they were made */
    bool rewrite;
} vector_results;

/* Runs an instruction that reads only its operands, and writes only its vector register. `second`
 * stands for the second operand, which has been loaded if it is in memory. */
void run_remembering(machine *m, const instruction *i, vector_results *known, const value *second,
                     unsigned first_words, unsigned second_words);

void vector_results_free(heap *h, vector_results *known);

#endif
