/* Compiles a program to a loop of AVX2 or AVX-512 instructions, which keeps its values in
 * registers. The code is made at run time, so the library itself is built for any processor. */
#ifndef SOLVER_EXHAUST_VECTOR_LOOP_H
#define SOLVER_EXHAUST_VECTOR_LOOP_H

#include "solver/exhaust/program.h"
#include "solver/exhaust/vector_code.h"
#include "support/code_memory.h"

typedef struct {
    vector_set set; /* VECTORS_NONE if there is no code */
    unsigned columns;
    code_memory code;
} vector_loop;

/* Uses the host's widest set up to `widest`. There is no code if it has none, the system refuses
 * executable memory, or memory runs out. `values` has room for a vector for each step, and belongs
 * to the loop from then on. */
vector_loop vector_loop_compile(const program *p, lane_vector *values, vector_set widest);
void vector_loop_free(vector_loop *loop);

/* As program_interpret(), for at least one row. */
size_t vector_loop_run(const vector_loop *loop, lane_vector *values, const uint32_t *settings,
                       const lane_vector *table, size_t rows);

#endif
