/* Instructions that rearrange the lanes of vectors. */
#include <assert.h>

#include "native/x86_64/formulas.h"
#include "native/x86_64/instructions/rules.h"
#include "native/x86_64/instructions/vector.h"

typedef enum {
    INTERLEAVE_LOW,
    INTERLEAVE_HIGH,
    PERMUTE_LOW_FOUR,
    PERMUTE_HIGH_FOUR,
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

static bool is_whole_half(const unsigned *origins, unsigned count)
{
    for (unsigned i = 1; i < count; i++)
        if (origins[i] != origins[0] + i)
            return false;
    return origins[0] != ZERO_LANE && origins[0] % count == 0;
}

static void rearrange(machine *m, const instruction *self)
{
    unsigned width = self->lane, per_half = 64 / width, count = 2 * per_half;
    assert(per_half > 0 && count > 0);
    xmm sources[2] = {read_xmm(m, self, 0), read_xmm(m, self, 1)};
    unsigned origins[MOST_LANES] = {0};
    value lanes[MOST_LANES] = {0};
    for (unsigned i = 0; i < count; i++) {
        origins[i] = origin_of(self->variant, (uint8_t)self->immediate, count, i);
        if (origins[i] != ZERO_LANE)
            lanes[i] = lane_get(m->pool, &sources[origins[i] / count], width, origins[i] % count);
    }
    xmm result = join_lanes(m->pool, width, lanes);
    /* A pointer that moves in pieces, which stay together, is still that pointer. */
    for (size_t half = 0; half < 2; half++) {
        const unsigned *first = &origins[half * per_half];
        if (is_whole_half(first, per_half))
            result.halves[half] = sources[*first / count].halves[*first / per_half % 2];
    }
    write_xmm(m, self, result);
}

static void look_up_bytes(machine *m, const instruction *self)
{
    term_pool *pool = m->pool;
    xmm table = read_xmm(m, self, 0), indexes = read_xmm(m, self, 1);
    value lanes[MOST_LANES];
    for (unsigned i = 0; i < MOST_LANES; i++) {
        value index = lane_get(pool, &indexes, 8, i);
        value half = value_ite(pool, 64, bit_at(pool, index, 3), table.halves[1], table.halves[0]);
        value position = value_concat(pool, value_extract(pool, index, 0, 3), 3, constant(0), 3);
        value shifted = combine(pool, OP_LSHR, 64, half, value_zext(pool, position, 64));
        lanes[i] = value_ite(pool, 8, bit_at(pool, index, 7), constant(0),
                             value_extract(pool, shifted, 0, 8));
    }
    write_xmm(m, self, join_lanes(pool, 8, lanes));
}

static void blend_by_signs(machine *m, const instruction *self)
{
    term_pool *pool = m->pool;
    unsigned width = self->lane;
    xmm kept = read_xmm(m, self, 0), source = read_xmm(m, self, 1), mask = xmm_register(m, 0);
    value lanes[MOST_LANES];
    for (unsigned i = 0; i < XMM_BITS / width; i++) {
        value chosen = lane_get(pool, &mask, 1, (i + 1) * width - 1);
        value then = lane_get(pool, &source, width, i);
        lanes[i] = value_ite(pool, width, chosen, then, lane_get(pool, &kept, width, i));
    }
    write_xmm(m, self, join_lanes(pool, width, lanes));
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
    RULE(SHUFPD, rearrange, PERMUTE_BOTH, 64),
    RULE(MOVDDUP, rearrange, DUPLICATE_EVEN, 64),
    RULE(MOVSLDUP, rearrange, DUPLICATE_EVEN, 32),
    RULE(MOVSHDUP, rearrange, DUPLICATE_ODD, 32),
    RULE(PSLLDQ, rearrange, SLIDE_UP, 8),
    RULE(PSRLDQ, rearrange, SLIDE_DOWN, 8),
    RULE(PALIGNR, rearrange, SLIDE_BOTH_DOWN, 8),
    RULE(PBLENDW, rearrange, BLEND, 16),
    RULE(BLENDPS, rearrange, BLEND, 32),
    RULE(BLENDPD, rearrange, BLEND, 64),
    RULE(PSHUFB, look_up_bytes),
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
