/* Encodes the vector instructions that AVX2 and AVX-512 have in common. The portable core does not
 * link the engine's encoder. */
#ifndef SOLVER_EXHAUST_VECTOR_CODE_H
#define SOLVER_EXHAUST_VECTOR_CODE_H

#include <stdint.h>

#include "support/vector.h"

/* In ascending order of width. */
typedef enum { VECTORS_NONE, VECTORS_AVX2, VECTORS_AVX512 } vector_set;

/* The widest that both the processor and the system support. */
vector_set vectors_of_host(void);

/* An instruction's prefix, opcode map and opcode. */
#define VEX(prefix, map, opcode) ((prefix) << 16 | (map) << 8 | (opcode))

/* Added to an instruction on 64-bit elements. AVX2 ignores the bit wherever it does not need it. */
enum { WIDE_ELEMENTS = 0x80 << 16 };

/* A vector register, or memory at an offset from one of the first eight general ones. */
typedef struct {
    bool in_memory;
    unsigned number;
    uint32_t offset;
} operand;

typedef struct {
    heap *heap;
    vector_set set;
    VECTOR(uint8_t) bytes;
} vector_code;

void code_put(vector_code *c, const uint8_t *bytes, size_t count);
void code_put_word(vector_code *c, uint32_t word);

#define CODE_PUT(c, ...)                                                                           \
    code_put(c, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

/* On whole registers of the code's set. */
void code_put_vector(vector_code *c, uint32_t instruction, unsigned target, unsigned first,
                     operand second);

#endif
