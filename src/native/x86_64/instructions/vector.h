/* Vector registers, as operands and as lanes. A lane of 64 bits keeps its tag.
 *
 * One handler serves an SSE instruction and its AVX twins, if it goes through read_xmm() and
 * write_xmm(). The decoder gives them all the operands of the SSE form:
 *
 *     psubb xmm1, xmm3            operand 0 is read from xmm1, and written to xmm1
 *     vpsubb xmm1, xmm2, xmm3     operand 0 is read from xmm2, and written to all of ymm1
 *     vpsubb ymm1, ymm2, ymm3     the same, once for each half
 *
 * An instruction that reads its target too, as a fused multiply-add does, keeps its three operands.
 * Each half gets its half of each operand, however wide: 32 bits of the source of vpmovzxbd, or 64
 * of the target of vcvtpd2ps. A handler whose lanes cross the middle has a WHOLE_RULE, and uses
 * read_ymm() and write_ymm(). */
#ifndef NATIVE_X86_64_INSTRUCTIONS_VECTOR_H
#define NATIVE_X86_64_INSTRUCTIONS_VECTOR_H

#include "native/layout.h"
#include "native/x86_64/instruction.h"

enum { XMM_BITS = 128, YMM_BITS = 256, MOST_LANES = 16, GATHER_INDEXES = 3 };

typedef struct {
    value halves[2];
} xmm;

typedef union {
    xmm parts[2];
    value words[YMM_WORDS];
} ymm;

typedef enum { ALIGNED, UNALIGNED } alignment;

static inline unsigned vector_bits(const instruction *self)
{
    return self->encoding == ENCODING_VEX_256 ? YMM_BITS : XMM_BITS;
}

/* All of an xmm register; any other operand is extended with zeros. AVX needs no alignment. */
xmm read_xmm_as(machine *m, const instruction *self, unsigned index, alignment required);

static inline xmm read_xmm(machine *m, const instruction *self, unsigned index)
{
    return read_xmm_as(m, self, index, ALIGNED);
}

static inline xmm xmm_register(machine *m, unsigned number)
{
    return (xmm){{cpu_of(m)->vectors[number][0], cpu_of(m)->vectors[number][1]}};
}

/* To the first operand: all of a register, or as many words of memory as it has. */
void write_xmm(machine *m, const instruction *self, xmm x);

/* The same for up to 256 bits. */
ymm read_ymm(machine *m, const instruction *self, unsigned index);
void write_ymm(machine *m, const instruction *self, const ymm *y);

/* Runs the handler of the instruction's rule on each half of its operands. */
void run_on_halves(machine *m, const instruction *self);

static inline value lane_of_words(term_pool *pool, const value *words, unsigned width,
                                  unsigned index)
{
    return value_extract(pool, words[index * width / 64], index * width % 64, width);
}

static inline value lane_get(term_pool *pool, const xmm *x, unsigned width, unsigned index)
{
    return lane_of_words(pool, x->halves, width, index);
}

static inline value lane_sign(term_pool *pool, const value *words, unsigned width, unsigned index)
{
    return lane_of_words(pool, words, 1, (index + 1) * width - 1);
}

static inline void lane_set(term_pool *pool, xmm *x, unsigned width, unsigned index, value lane)
{
    value *half = &x->halves[index * width / 64];
    *half = value_insert(pool, *half, index * width % 64, width, lane);
}

/* As many lanes as fill a word, an xmm register, or vector_bits(). */
value join_word(term_pool *pool, unsigned width, const value *lanes);
xmm join_lanes(term_pool *pool, unsigned width, const value *lanes);
void write_lanes(machine *m, const instruction *self, unsigned width, const value *lanes);

/* The lane of `words` that the low `index_bits` of `index` name. */
value lane_chosen_by(term_pool *pool, const value *words, unsigned width, value index,
                     unsigned index_bits);

#endif
