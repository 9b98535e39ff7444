/* Instructions that rearrange the lanes of vectors. */
#include "native/x86_64/formulas.h"
#include "native/x86_64/instructions/rules.h"
#include "native/x86_64/instructions/vector.h"

typedef enum {
    INTERLEAVE_LOW,
    INTERLEAVE_HIGH,
    PERMUTE_LOW_FOUR,
    PERMUTE_HIGH_FOUR,
    PERMUTE_PAIR,
    PERMUTE_BOTH,
    DUPLICATE_EVEN,
    DUPLICATE_ODD,
    SLIDE_UP,
    SLIDE_DOWN,
    SLIDE_BOTH_DOWN,
    BLEND,
} arrangement;

enum { ZERO_LANE = 2 * MOST_LANES };

/* Where lane `i` of the result comes from: the target's `count` lanes, then the source's. */
static unsigned origin_of(arrangement how, unsigned control, unsigned count, unsigned i)
{
    switch (how) {
    case INTERLEAVE_LOW:
        return i % 2 * count + i / 2;
    case INTERLEAVE_HIGH:
        return i % 2 * count + (count + i) / 2;
    case PERMUTE_LOW_FOUR:
        return count + (i < 4 ? control >> 2 * i & 3 : i);
    case PERMUTE_HIGH_FOUR:
        return count + (i < 4 ? i : 4 + (control >> 2 * (i - 4) & 3));
    case PERMUTE_PAIR:
        return count + (control >> i & 1);
    case PERMUTE_BOTH:
        return (i < count / 2 ? 0 : count) + (control >> count / 2 * i & (count - 1));
    case DUPLICATE_EVEN:
        return count + (i & ~1U);
    case DUPLICATE_ODD:
        return count + (i | 1);
    case SLIDE_UP:
        return i >= control ? i - control : ZERO_LANE;
    case SLIDE_DOWN:
        return i + control < count ? i + control : ZERO_LANE;
    case SLIDE_BOTH_DOWN:
        return i + control < 2 * count ? (i + control) ^ count : ZERO_LANE;
    default:
        return (control >> i & 1) * count + i;
    }
}

static bool is_whole_word(const unsigned *origins, unsigned count)
{
    for (unsigned i = 1; i < count; i++)
        if (origins[i] != origins[0] + i)
            return false;
    return origins[0] != ZERO_LANE && origins[0] % count == 0;
}

/* A word of lanes from `words`. A pointer that moves in pieces, which stay together, is still that
 * pointer. */
static value pick_word(term_pool *pool, const value *words, unsigned width, const unsigned *origins)
{
    unsigned count = 64 / width;
    if (is_whole_word(origins, count))
        return words[origins[0] / count];
    value lanes[WORD_BYTES] = {0};
    for (unsigned i = 0; i < count; i++)
        if (origins[i] != ZERO_LANE)
            lanes[i] = lane_of_words(pool, words, width, origins[i]);
    return join_word(pool, width, lanes);
}

static void rearrange(machine *m, const instruction *self)
{
    unsigned width = self->lane, count = XMM_BITS / width, origins[MOST_LANES] = {0};
    ymm sources = {.parts = {read_xmm(m, self, 0), read_xmm(m, self, 1)}};
    for (unsigned i = 0; i < count; i++)
        origins[i] = origin_of(self->variant, (uint8_t)self->immediate, count, i);
    value low = pick_word(m->pool, sources.words, width, origins);
    write_xmm(m, self, (xmm){{low, pick_word(m->pool, sources.words, width, origins + count / 2)}});
}

/* The lanes of a table of `table_bits` that a word of indexes names. A negative byte names zero. */
static value look_up_word(term_pool *pool, const value *table, unsigned table_bits, unsigned width,
                          value indexes)
{
    unsigned index_bits = (unsigned)__builtin_ctz(table_bits / width), origins[WORD_BYTES] = {0};
    value lanes[WORD_BYTES] = {0};
    for (unsigned i = 0; i < 64 / width; i++) {
        value index = value_extract(pool, indexes, i * width, width);
        value cleared = width == 8 ? bit_at(pool, index, 7) : constant(0);
        if (is_constant(indexes))
            origins[i] = cleared.bits ? ZERO_LANE : (unsigned)(index.bits & low_mask(index_bits));
        else
            lanes[i] = value_ite(pool, width, cleared, constant(0),
                                 lane_chosen_by(pool, table, width, index, index_bits));
    }
    return is_constant(indexes) ? pick_word(pool, table, width, origins)
                                : join_word(pool, width, lanes);
}

static void look_up(machine *m, const instruction *self)
{
    xmm table = read_xmm(m, self, 0), result = read_xmm(m, self, 1);
    for (unsigned i = 0; i < XMM_WORDS; i++) {
        /* vpermilpd goes by the second bit. */
        value indexes = self->lane == 64
                            ? combine(m->pool, OP_LSHR, 64, result.halves[i], constant(1))
                            : result.halves[i];
        result.halves[i] = look_up_word(m->pool, table.halves, XMM_BITS, self->lane, indexes);
    }
    write_xmm(m, self, result);
}

static void permute_in_halves(machine *m, const instruction *self)
{
    if (self->operands[2].kind == OPERAND_IMMEDIATE)
        rearrange(m, self);
    else
        look_up(m, self);
}

static void look_up_across(machine *m, const instruction *self)
{
    ymm result = read_ymm(m, self, 0), table = read_ymm(m, self, 1);
    for (unsigned i = 0; i < YMM_WORDS; i++)
        result.words[i] = look_up_word(m->pool, table.words, YMM_BITS, self->lane, result.words[i]);
    write_ymm(m, self, &result);
}

static void permute_words(machine *m, const instruction *self)
{
    ymm source = read_ymm(m, self, 1), result;
    for (unsigned i = 0; i < YMM_WORDS; i++)
        result.words[i] = source.words[self->immediate >> 2 * i & 3];
    write_ymm(m, self, &result);
}

static void permute_halves(machine *m, const instruction *self)
{
    ymm sources[2] = {read_ymm(m, self, 0), read_ymm(m, self, 1)}, result = {0};
    for (unsigned i = 0; i < 2; i++) {
        uint64_t control = self->immediate >> 4 * i;
        if (!(control & 8))
            result.parts[i] = sources[control >> 1 & 1].parts[control & 1];
    }
    write_ymm(m, self, &result);
}

/* Compilers choose between pointers with a blend of bytes, all of which then go the same way. */
static value blend_word(term_pool *pool, unsigned width, value mask, value then, value otherwise)
{
    value lanes[WORD_BYTES] = {0}, first = lane_sign(pool, &mask, width, 0);
    bool alike = true;
    for (unsigned i = 1; i < 64 / width && alike; i++)
        alike = same_value(lane_sign(pool, &mask, width, i), first);
    if (alike)
        return value_ite(pool, 64, first, then, otherwise);
    for (unsigned i = 0; i < 64 / width; i++) {
        value sign = lane_sign(pool, &mask, width, i),
              chosen = lane_of_words(pool, &then, width, i);
        lanes[i] = value_ite(pool, width, sign, chosen, lane_of_words(pool, &otherwise, width, i));
    }
    return join_word(pool, width, lanes);
}

static void blend_by_signs(machine *m, const instruction *self)
{
    xmm result = read_xmm(m, self, 0), source = read_xmm(m, self, 1);
    xmm mask = self->encoding == ENCODING_LEGACY ? xmm_register(m, 0) : read_xmm(m, self, 2);
    for (unsigned i = 0; i < XMM_WORDS; i++)
        result.halves[i] =
            blend_word(m->pool, self->lane, mask.halves[i], source.halves[i], result.halves[i]);
    write_xmm(m, self, result);
}

/* The variant is the width of the source's lanes. */
static void extend_lanes(machine *m, const instruction *self, signedness sign)
{
    xmm source = read_xmm(m, self, 1);
    value lanes[MOST_LANES];
    for (unsigned i = 0; i < XMM_BITS / self->lane; i++)
        lanes[i] = widen(m->pool, sign, lane_get(m->pool, &source, self->variant, i), self->variant,
                         self->lane);
    write_xmm(m, self, join_lanes(m->pool, self->lane, lanes));
}

static void extend_zeros(machine *m, const instruction *self)
{
    extend_lanes(m, self, AS_UNSIGNED);
}
static void extend_signs(machine *m, const instruction *self) { extend_lanes(m, self, AS_SIGNED); }

#define INTERLEAVING(low, high, width)                                                             \
    RULE(low, rearrange, INTERLEAVE_LOW, width), RULE(high, rearrange, INTERLEAVE_HIGH, width)
#define EXTENDING(suffix, from, to)                                                                \
    RULE(PMOVZX##suffix, extend_zeros, from, to), RULE(PMOVSX##suffix, extend_signs, from, to)

const instruction_rule vector_shuffle_instructions[] = {
    INTERLEAVING(PUNPCKLBW, PUNPCKHBW, 8),
    INTERLEAVING(PUNPCKLWD, PUNPCKHWD, 16),
    INTERLEAVING(PUNPCKLDQ, PUNPCKHDQ, 32),
    INTERLEAVING(PUNPCKLQDQ, PUNPCKHQDQ, 64),
    INTERLEAVING(UNPCKLPS, UNPCKHPS, 32),
    INTERLEAVING(UNPCKLPD, UNPCKHPD, 64),
    RULE(PSHUFD, rearrange, PERMUTE_LOW_FOUR, 32),
    RULE(PSHUFLW, rearrange, PERMUTE_LOW_FOUR, 16),
    RULE(PSHUFHW, rearrange, PERMUTE_HIGH_FOUR, 16),
    RULE(SHUFPS, rearrange, PERMUTE_BOTH, 32),
    RULE(SHUFPD, rearrange, PERMUTE_BOTH, 64, RULE_SPLIT_IMMEDIATE),
    RULE(MOVDDUP, rearrange, DUPLICATE_EVEN, 64),
    RULE(MOVSLDUP, rearrange, DUPLICATE_EVEN, 32),
    RULE(MOVSHDUP, rearrange, DUPLICATE_ODD, 32),
    RULE(PSLLDQ, rearrange, SLIDE_UP, 8),
    RULE(PSRLDQ, rearrange, SLIDE_DOWN, 8),
    RULE(PALIGNR, rearrange, SLIDE_BOTH_DOWN, 8),
    RULE(PBLENDW, rearrange, BLEND, 16),
    RULE(BLENDPS, rearrange, BLEND, 32, RULE_SPLIT_IMMEDIATE),
    RULE(VPBLENDD, rearrange, BLEND, 32, RULE_SPLIT_IMMEDIATE),
    RULE(BLENDPD, rearrange, BLEND, 64, RULE_SPLIT_IMMEDIATE),
    RULE(PSHUFB, look_up, .lane = 8),
    RULE(VPERMILPS, permute_in_halves, PERMUTE_LOW_FOUR, 32),
    RULE(VPERMILPD, permute_in_halves, PERMUTE_PAIR, 64, RULE_SPLIT_IMMEDIATE),
    WHOLE_RULE(VPERMD, look_up_across, .lane = 32),
    WHOLE_RULE(VPERMPS, look_up_across, .lane = 32),
    WHOLE_RULE(VPERMQ, permute_words),
    WHOLE_RULE(VPERMPD, permute_words),
    WHOLE_RULE(VPERM2F128, permute_halves),
    WHOLE_RULE(VPERM2I128, permute_halves),
    RULE(PBLENDVB, blend_by_signs, .lane = 8),
    RULE(BLENDVPS, blend_by_signs, .lane = 32),
    RULE(BLENDVPD, blend_by_signs, .lane = 64),
    EXTENDING(BW, 8, 16),
    EXTENDING(BD, 8, 32),
    EXTENDING(BQ, 8, 64),
    EXTENDING(WD, 16, 32),
    EXTENDING(WQ, 16, 64),
    EXTENDING(DQ, 32, 64),
    END_OF_RULES,
};
