/* Compiles a program to a loop of AVX2 instructions, which keeps its values in registers. The code
 * is made at run time, so the library itself is built for any processor. */
#ifndef SOLVER_EXHAUST_AVX2_H
#define SOLVER_EXHAUST_AVX2_H

#include "solver/exhaust/program.h"
#include "support/code_memory.h"

typedef code_memory compiled_loop;

/* Returns false if the processor lacks AVX2, the system refuses executable memory, or memory runs
 * out. `values` has room for a vector for each step, and belongs to the loop from then on. */
bool avx2_compile(const program *p, lane_vector *values, compiled_loop *out);
void avx2_free(compiled_loop *loop);

/* As program_interpret(), for at least one row. */
size_t avx2_run(const compiled_loop *loop, lane_vector *values, const uint32_t *settings,
                const lane_vector *table, size_t rows);

#endif
