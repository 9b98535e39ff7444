/* The 128 bits of an xmm register, as operands and as lanes. A lane of 64 bits keeps its tag. */
#ifndef NATIVE_X86_64_INSTRUCTIONS_VECTOR_H
#define NATIVE_X86_64_INSTRUCTIONS_VECTOR_H

#include "native/x86_64/instruction.h"

enum { XMM_BITS = 128, MOST_LANES = 16 };

typedef struct {
    value halves[2];
} xmm;

typedef enum { ALIGNED, UNALIGNED } alignment;

/* All of an xmm register; any other operand is extended with zeros. */
xmm read_xmm_as(machine *m, const instruction *self, unsigned index, alignment required);

static inline xmm read_xmm(machine *m, const instruction *self, unsigned index)
{
    return read_xmm_as(m, self, index, ALIGNED);
}

static inline xmm xmm_register(machine *m, unsigned number)
{
    return (xmm){{cpu_of(m)->vectors[number][0], cpu_of(m)->vectors[number][1]}};
}

/* To the first operand, which is a register. */
static inline void write_xmm(machine *m, const instruction *self, xmm x)
{
    value *halves = cpu_of(m)->vectors[self->operands[0].number];
    halves[0] = x.halves[0];
    halves[1] = x.halves[1];
}

static inline value lane_get(term_pool *pool, const xmm *x, unsigned width, unsigned index)
{
    return value_extract(pool, x->halves[index * width / 64], index * width % 64, width);
}

static inline void lane_set(term_pool *pool, xmm *x, unsigned width, unsigned index, value lane)
{
    value *half = &x->halves[index * width / 64];
    *half = value_insert(pool, *half, index * width % 64, width, lane);
}

xmm join_lanes(term_pool *pool, unsigned width, const value *lanes);

#endif
