#include "native/x86_64/instructions/vector.h"

#include <string.h>

#include "native/x86_64/formulas.h"
#include "native/x86_64/instructions/operands.h"
#include "native/x86_64/instructions/rules.h"

/* What an instruction with ENCODING_HALF is the start of. Memory is read before either half runs,
 * and the target is written after both have, so the instruction may fork at any point between. */
typedef struct {
    instruction as_sse;
    xmm operands[MOST_OPERANDS];
    xmm *result;
} half_instruction;

static const half_instruction *half_of(const instruction *self)
{
    return (const half_instruction *)self;
}

/* `words` starts as zeros, and has room for `count`. */
static ALWAYS_INLINE void read_words(machine *m, const instruction *self, unsigned index,
                                     alignment required, value *words, size_t count)
{
    instruction_operand operand = self->operands[index];
    if (operand.kind == OPERAND_VECTOR) {
        memcpy(words, cpu_of(m)->vectors[index ? operand.number : self->first_source],
               count * sizeof *words);
    } else if (operand.kind == OPERAND_IMMEDIATE) {
        words[0] = constant((uint8_t)self->immediate);
    } else if (operand.width < XMM_BITS) {
        words[0] = resize(m->pool, read_operand(m, self, index), operand.width, 64);
    } else {
        value address = machine_address(m, &self->memory, true);
        if (required == ALIGNED && self->encoding == ENCODING_LEGACY)
            check_aligned(m, address, XMM_BITS / 8);
        machine_load_vector(m, address, words, operand.width / 64);
    }
}

xmm read_xmm_as(machine *m, const instruction *self, unsigned index, alignment required)
{
    if (self->encoding == ENCODING_HALF)
        return half_of(self)->operands[index];
    xmm x = {0};
    read_words(m, self, index, required, x.halves, XMM_WORDS);
    return x;
}

ymm read_ymm(machine *m, const instruction *self, unsigned index)
{
    ymm y = {0};
    read_words(m, self, index, ALIGNED, y.words, YMM_WORDS);
    return y;
}

static ALWAYS_INLINE void write_words(machine *m, const instruction *self, const value *words,
                                      size_t count)
{
    if (self->operands[0].kind == OPERAND_MEMORY) {
        machine_store_vector(m, machine_address(m, &self->memory, true), words, self->width / 64);
        return;
    }
    value *to = cpu_of(m)->vectors[self->operands[0].number];
    memcpy(to, words, count * sizeof *words);
    if (count == XMM_WORDS && self->encoding != ENCODING_LEGACY)
        to[2] = to[3] = constant(0);
}

void write_xmm(machine *m, const instruction *self, xmm x)
{
    if (self->encoding == ENCODING_HALF)
        *half_of(self)->result = x;
    else
        write_words(m, self, x.halves, XMM_WORDS);
}

void write_ymm(machine *m, const instruction *self, const ymm *y)
{
    if (self->width == YMM_BITS)
        write_words(m, self, y->words, YMM_WORDS);
    else
        write_words(m, self, y->words, XMM_WORDS);
}

void run_on_halves(machine *m, const instruction *self)
{
    const instruction_rule *rule = self->rule;
    half_instruction half = {.as_sse = *self};
    instruction_operand *operands = half.as_sse.operands;
    ymm whole[MOST_OPERANDS] = {0}, result = {0};
    for (unsigned i = 0; i < MOST_OPERANDS && operands[i].kind != OPERAND_NONE; i++) {
        if (i > 0 || operands[i].kind == OPERAND_VECTOR)
            whole[i] = read_ymm(m, self, i);
        if (operands[i].kind == OPERAND_IMMEDIATE ||
            (i == 1 && rule->traits & RULE_SHARED_SOURCE)) {
            whole[i].parts[1] = whole[i].parts[0];
            continue;
        }
        unsigned width = operands[i].width /= 2;
        if (width < XMM_BITS) {
            xmm both = whole[i].parts[0];
            for (unsigned k = 0; k < 2; k++)
                whole[i].parts[k] =
                    (xmm){{resize(m->pool, lane_get(m->pool, &both, width, k), width, 64)}};
        }
    }
    half.as_sse.encoding = ENCODING_HALF;
    half.as_sse.width = operands[0].width = XMM_BITS;
    for (unsigned k = 0; k < 2; k++) {
        for (unsigned i = 0; i < MOST_OPERANDS; i++)
            half.operands[i] = whole[i].parts[k];
        half.result = &result.parts[k];
        rule->execute(m, &half.as_sse);
        if (rule->traits & RULE_SPLIT_IMMEDIATE)
            half.as_sse.immediate >>= XMM_BITS / self->lane;
    }
    if (self->width < YMM_BITS)
        result.words[1] = result.words[2];
    write_ymm(m, self, &result);
}

value join_word(term_pool *pool, unsigned width, const value *lanes)
{
    value joined = *lanes++;
    for (unsigned filled = width; filled < 64; filled += width)
        joined = value_concat(pool, *lanes++, width, joined, filled);
    return joined;
}

xmm join_lanes(term_pool *pool, unsigned width, const value *lanes)
{
    value low = join_word(pool, width, lanes);
    return (xmm){{low, join_word(pool, width, lanes + 64 / width)}};
}

void write_lanes(machine *m, const instruction *self, unsigned width, const value *lanes)
{
    ymm y = {.parts = {join_lanes(m->pool, width, lanes)}};
    if (vector_bits(self) == XMM_BITS) {
        write_xmm(m, self, y.parts[0]);
        return;
    }
    y.parts[1] = join_lanes(m->pool, width, lanes + XMM_BITS / width);
    write_ymm(m, self, &y);
}

static value chosen_from(term_pool *pool, const value *words, unsigned width, value index,
                         unsigned index_bits, unsigned first)
{
    if (index_bits-- == 0)
        return lane_of_words(pool, words, width, first);
    value low = chosen_from(pool, words, width, index, index_bits, first);
    value high = chosen_from(pool, words, width, index, index_bits, first + (1U << index_bits));
    return value_ite(pool, width, bit_at(pool, index, index_bits), high, low);
}

value lane_chosen_by(term_pool *pool, const value *words, unsigned width, value index,
                     unsigned index_bits)
{
    return is_constant(index)
               ? lane_of_words(pool, words, width, (unsigned)(index.bits & low_mask(index_bits)))
               : chosen_from(pool, words, width, index, index_bits, 0);
}
