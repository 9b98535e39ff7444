/* Integer and bitwise operations on each lane of a vector. */
#include "native/x86_64/flags.h"
#include "native/x86_64/formulas.h"
#include "native/x86_64/instructions/rules.h"
#include "native/x86_64/instructions/vector.h"

/* A rule's variant is a term_op or one of these. Of a pair, the second takes its lanes as signed.
 */
enum {
    AND_INVERTED = (OP_COUNT + 1) / 2 * 2,
    AVERAGE,
    MINIMUM,
    SIGNED_MINIMUM,
    MAXIMUM,
    SIGNED_MAXIMUM,
    SATURATED_SUM,
    SIGNED_SATURATED_SUM,
    SATURATED_DIFFERENCE,
    SIGNED_SATURATED_DIFFERENCE,
    HIGH_PRODUCT,
    SIGNED_HIGH_PRODUCT,
    LOW_HALVES_PRODUCT,
    SIGNED_LOW_HALVES_PRODUCT,
    BYTE_DOT_PRODUCT,
    SIGNED_DOT_PRODUCT,
    ROUNDED_PRODUCT,
    EQUAL,
    GREATER,
    MAGNITUDE,
    APPLY_SIGN,
    BYTE_DISTANCES,
};

/* The nearest number of `width` bits to `x`, which is signed and has `from` bits. */
static value saturate(term_pool *pool, signedness sign, value x, unsigned from, unsigned width)
{
    uint64_t least = sign == AS_SIGNED ? sign_bit(width) : 0, most = (least - 1) & low_mask(width);
    value below = combine(pool, OP_SLT, from, x, constant(-least & low_mask(from)));
    value above = combine(pool, OP_SLT, from, constant(most), x);
    value capped = value_ite(pool, width, above, constant(most), value_extract(pool, x, 0, width));
    return value_ite(pool, width, below, constant(least), capped);
}

static value widened(term_pool *pool, term_op op, signedness sign, unsigned from, unsigned width,
                     value a, value b)
{
    a = widen(pool, sign, a, from, width);
    return combine(pool, op, width, a, widen(pool, sign, b, from, width));
}

static value saturated(term_pool *pool, term_op op, signedness sign, unsigned width, value a,
                       value b)
{
    return saturate(pool, sign, widened(pool, op, sign, width, width + 2, a, b), width + 2, width);
}

/* The product of the low (0) or the high (1) halves of two lanes. */
static value halves_product(term_pool *pool, unsigned width, unsigned which, value a,
                            signedness a_sign, value b, signedness b_sign)
{
    unsigned half = width / 2;
    a = widen(pool, a_sign, value_extract(pool, a, which * half, half), half, width);
    b = widen(pool, b_sign, value_extract(pool, b, which * half, half), half, width);
    return combine(pool, OP_MUL, width, a, b);
}

static value dot_product(term_pool *pool, signedness a_sign, unsigned width, value a, value b)
{
    value low = halves_product(pool, width, 0, a, a_sign, b, AS_SIGNED);
    value high = halves_product(pool, width, 1, a, a_sign, b, AS_SIGNED);
    return a_sign == AS_SIGNED ? combine(pool, OP_ADD, width, low, high)
                               : saturated(pool, OP_ADD, AS_SIGNED, width, low, high);
}

/* Bits `lowest` and up of `x`, rounded to nearest. */
static value rounded(term_pool *pool, value x, unsigned from, unsigned lowest, unsigned width)
{
    return value_extract(pool, combine(pool, OP_ADD, from, x, constant(sign_bit(lowest))), lowest,
                         width);
}

static value negated_if(term_pool *pool, value condition, unsigned width, value x)
{
    return value_ite(pool, width, condition, combine(pool, OP_SUB, width, constant(0), x), x);
}

/* Of the first `count` bytes, in 16 bits. */
static value byte_distances(term_pool *pool, value a, value b, unsigned count)
{
    value sum = constant(0);
    for (unsigned bit = 0; bit < 8 * count; bit += 8) {
        value x = value_extract(pool, a, bit, 8), y = value_extract(pool, b, bit, 8);
        value difference = combine(pool, OP_SUB, 8, x, y);
        value distance = negated_if(pool, combine(pool, OP_ULT, 8, x, y), 8, difference);
        sum = combine(pool, OP_ADD, 16, sum, value_zext(pool, distance, 16));
    }
    return sum;
}

static value apply(term_pool *pool, unsigned operation, unsigned width, value a, value b)
{
    signedness sign = operation % 2 ? AS_SIGNED : AS_UNSIGNED;
    term_op less = sign == AS_SIGNED ? OP_SLT : OP_ULT;
    switch (operation) {
    case AND_INVERTED:
        return combine(pool, OP_AND, width, value_not(pool, width, untagged(a)), b);
    case AVERAGE:
        return rounded(pool, widened(pool, OP_ADD, AS_UNSIGNED, width, width + 1, a, b), width + 1,
                       1, width);
    case MINIMUM:
    case SIGNED_MINIMUM:
        return value_ite(pool, width, combine(pool, less, width, a, b), a, b);
    case MAXIMUM:
    case SIGNED_MAXIMUM:
        return value_ite(pool, width, combine(pool, less, width, a, b), b, a);
    case SATURATED_SUM:
    case SIGNED_SATURATED_SUM:
        return saturated(pool, OP_ADD, sign, width, a, b);
    case SATURATED_DIFFERENCE:
    case SIGNED_SATURATED_DIFFERENCE:
        return saturated(pool, OP_SUB, sign, width, a, b);
    case HIGH_PRODUCT:
    case SIGNED_HIGH_PRODUCT:
        return multiply_high(pool, sign, width, a, b);
    case LOW_HALVES_PRODUCT:
    case SIGNED_LOW_HALVES_PRODUCT:
        return halves_product(pool, width, 0, a, sign, b, sign);
    case BYTE_DOT_PRODUCT:
    case SIGNED_DOT_PRODUCT:
        return dot_product(pool, sign, width, a, b);
    case ROUNDED_PRODUCT:
        return rounded(pool, widened(pool, OP_MUL, AS_SIGNED, width, 2 * width, a, b), 2 * width,
                       width - 1, width);
    case EQUAL:
        return value_sext(pool, combine(pool, OP_EQ, width, a, b), 1, width);
    case GREATER:
        return value_sext(pool, combine(pool, OP_SLT, width, b, a), 1, width);
    case MAGNITUDE:
        return negated_if(pool, is_negative(pool, width, b), width, b);
    case APPLY_SIGN:
        a = negated_if(pool, is_negative(pool, width, b), width, a);
        return value_ite(pool, width, is_zero(pool, width, b), constant(0), a);
    case BYTE_DISTANCES:
        return value_zext(pool, byte_distances(pool, a, b, 8), 64);
    default:
        return combine(pool, operation, width, a, b);
    }
}

static void apply_to_lanes(machine *m, const instruction *self, xmm a, xmm b)
{
    unsigned width = self->lane;
    value lanes[MOST_LANES];
    for (unsigned i = 0; i < XMM_BITS / width; i++) {
        value first = lane_get(m->pool, &a, width, i);
        lanes[i] = apply(m->pool, self->variant, width, first, lane_get(m->pool, &b, width, i));
    }
    write_xmm(m, self, join_lanes(m->pool, width, lanes));
}

static void lanewise(machine *m, const instruction *self)
{
    apply_to_lanes(m, self, read_xmm(m, self, 0), read_xmm(m, self, 1));
}

/* For operations whose result, on a register and itself, does not depend on what that holds. */
static void cancelling(machine *m, const instruction *self)
{
    if (self->same_registers)
        apply_to_lanes(m, self, (xmm){0}, (xmm){0});
    else
        lanewise(m, self);
}

static void pairwise(machine *m, const instruction *self)
{
    unsigned width = self->lane, count = XMM_BITS / width;
    xmm sources[2] = {read_xmm(m, self, 0), read_xmm(m, self, 1)};
    value lanes[MOST_LANES];
    for (unsigned i = 0; i < count; i++) {
        const xmm *source = &sources[2 * i / count];
        value even = lane_get(m->pool, source, width, 2 * i % count);
        lanes[i] = apply(m->pool, self->variant, width, even,
                         lane_get(m->pool, source, width, 2 * i % count + 1));
    }
    write_xmm(m, self, join_lanes(m->pool, width, lanes));
}

/* The lane is the result's. */
static void pack(machine *m, const instruction *self)
{
    unsigned width = self->lane, each = XMM_BITS / width / 2;
    xmm sources[2] = {read_xmm(m, self, 0), read_xmm(m, self, 1)};
    value lanes[MOST_LANES];
    for (unsigned i = 0; i < 2 * each; i++)
        lanes[i] =
            saturate(m->pool, self->variant,
                     lane_get(m->pool, &sources[i / each], 2 * width, i % each), 2 * width, width);
    write_xmm(m, self, join_lanes(m->pool, width, lanes));
}

static void shift_lanes(machine *m, const instruction *self)
{
    term_pool *pool = m->pool;
    unsigned width = self->lane;
    value count = untagged(read_xmm(m, self, 1).halves[0]);
    value in_range = combine(pool, OP_ULT, 64, count, constant(width));
    count = value_ite(pool, width, in_range, value_extract(pool, count, 0, width), constant(width));
    value counts[MOST_LANES];
    for (unsigned i = 0; i < MOST_LANES; i++)
        counts[i] = count;
    apply_to_lanes(m, self, read_xmm(m, self, 0), join_lanes(pool, width, counts));
}

/* mpsadbw: how far four bytes of the source are from each of eight windows on the target. */
static void window_distances(machine *m, const instruction *self)
{
    term_pool *pool = m->pool;
    ymm text = read_ymm(m, self, 0), source = read_ymm(m, self, 1);
    value lanes[YMM_BITS / 16];
    for (unsigned i = 0; i < vector_bits(self) / 16; i++) {
        unsigned part = i / 8, control = (uint8_t)self->immediate >> 3 * part;
        value bytes[WORD_BYTES] = {0};
        for (unsigned k = 0; k < 4; k++)
            bytes[k] = lane_get(pool, &text.parts[part], 8, (control & 4) + i % 8 + k);
        value window = join_word(pool, 8, bytes);
        lanes[i] =
            byte_distances(pool, window, lane_get(pool, &source.parts[part], 32, control & 3), 4);
    }
    write_lanes(m, self, 16, lanes);
}

/* phminposuw: the least lane, then where it first is. */
static void find_least(machine *m, const instruction *self)
{
    term_pool *pool = m->pool;
    xmm source = read_xmm(m, self, 1);
    value found[XMM_BITS / 16] = {lane_get(pool, &source, 16, 0)};
    for (unsigned i = 1; i < XMM_BITS / 16; i++) {
        value lane = lane_get(pool, &source, 16, i),
              less = combine(pool, OP_ULT, 16, lane, found[0]);
        found[0] = value_ite(pool, 16, less, lane, found[0]);
        found[1] = value_ite(pool, 16, less, constant(i), found[1]);
    }
    write_lanes(m, self, 16, found);
}

static value comes_to_zero(machine *m, const instruction *self, unsigned operation, const ymm *a,
                           const ymm *b)
{
    value any = constant(0);
    for (unsigned i = 0; i < vector_bits(self) / 64; i++)
        any = combine(m->pool, OP_OR, 64, any,
                      apply(m->pool, operation, 64, a->words[i], b->words[i]));
    uint64_t signs = sign_bit(64) | sign_bit(self->lane);
    return is_zero(m->pool, 64,
                   self->lane > 1 ? combine(m->pool, OP_AND, 64, any, constant(signs)) : any);
}

/* Only the sign of each lane counts. */
static void test_vectors(machine *m, const instruction *self)
{
    ymm a = read_ymm(m, self, 0), b = read_ymm(m, self, 1);
    flags_clear(m);
    flag_set(m, FLAG_ZERO, comes_to_zero(m, self, OP_AND, &a, &b));
    flag_set(m, FLAG_CARRY, comes_to_zero(m, self, AND_INVERTED, &a, &b));
}

#define BITWISE(name, handler, operation)                                                          \
    RULE(P##name, handler, operation, 64), RULE(name##PS, handler, operation, 64),                 \
        RULE(name##PD, handler, operation, 64)
#define ON_B_W(name, handler, operation)                                                           \
    RULE(name##B, handler, operation, 8), RULE(name##W, handler, operation, 16)
#define ON_W_D(name, handler, operation)                                                           \
    RULE(name##W, handler, operation, 16), RULE(name##D, handler, operation, 32)
#define ON_B_W_D(name, handler, operation)                                                         \
    ON_B_W(name, handler, operation), RULE(name##D, handler, operation, 32)
#define ON_W_D_Q(name, handler, operation)                                                         \
    ON_W_D(name, handler, operation), RULE(name##Q, handler, operation, 64)
#define ON_B_W_D_Q(name, handler, operation)                                                       \
    ON_B_W_D(name, handler, operation), RULE(name##Q, handler, operation, 64)
#define SHIFTS(suffix, width)                                                                      \
    RULE(PSLL##suffix, shift_lanes, OP_SHL, width, RULE_SHARED_SOURCE),                            \
        RULE(PSRL##suffix, shift_lanes, OP_LSHR, width, RULE_SHARED_SOURCE)

const instruction_rule vector_arithmetic_instructions[] = {
    BITWISE(XOR, cancelling, OP_XOR),
    BITWISE(AND, lanewise, OP_AND),
    BITWISE(OR, lanewise, OP_OR),
    BITWISE(ANDN, cancelling, AND_INVERTED),
    ON_B_W_D_Q(PADD, lanewise, OP_ADD),
    ON_B_W_D_Q(PSUB, cancelling, OP_SUB),
    ON_B_W_D_Q(PCMPEQ, cancelling, EQUAL),
    ON_B_W_D_Q(PCMPGT, cancelling, GREATER),
    ON_B_W(PADDUS, lanewise, SATURATED_SUM),
    ON_B_W(PADDS, lanewise, SIGNED_SATURATED_SUM),
    ON_B_W(PSUBUS, cancelling, SATURATED_DIFFERENCE),
    ON_B_W(PSUBS, cancelling, SIGNED_SATURATED_DIFFERENCE),
    ON_B_W(PAVG, lanewise, AVERAGE),
    ON_B_W_D(PMINU, lanewise, MINIMUM),
    ON_B_W_D(PMINS, lanewise, SIGNED_MINIMUM),
    ON_B_W_D(PMAXU, lanewise, MAXIMUM),
    ON_B_W_D(PMAXS, lanewise, SIGNED_MAXIMUM),
    ON_B_W_D(PABS, lanewise, MAGNITUDE),
    ON_B_W_D(PSIGN, lanewise, APPLY_SIGN),
    ON_W_D(PMULL, lanewise, OP_MUL),
    RULE(PMULHUW, lanewise, HIGH_PRODUCT, 16),
    RULE(PMULHW, lanewise, SIGNED_HIGH_PRODUCT, 16),
    RULE(PMULHRSW, lanewise, ROUNDED_PRODUCT, 16),
    RULE(PMULUDQ, lanewise, LOW_HALVES_PRODUCT, 64),
    RULE(PMULDQ, lanewise, SIGNED_LOW_HALVES_PRODUCT, 64),
    RULE(PMADDUBSW, lanewise, BYTE_DOT_PRODUCT, 16),
    RULE(PMADDWD, lanewise, SIGNED_DOT_PRODUCT, 32),
    RULE(PSADBW, cancelling, BYTE_DISTANCES, 64),
    WHOLE_RULE(MPSADBW, window_distances),
    RULE(PHMINPOSUW, find_least),
    ON_W_D(PHADD, pairwise, OP_ADD),
    ON_W_D(PHSUB, pairwise, OP_SUB),
    RULE(PHADDSW, pairwise, SIGNED_SATURATED_SUM, 16),
    RULE(PHSUBSW, pairwise, SIGNED_SATURATED_DIFFERENCE, 16),
    RULE(PACKSSWB, pack, AS_SIGNED, 8),
    RULE(PACKSSDW, pack, AS_SIGNED, 16),
    RULE(PACKUSWB, pack, AS_UNSIGNED, 8),
    RULE(PACKUSDW, pack, AS_UNSIGNED, 16),
    SHIFTS(W, 16),
    SHIFTS(D, 32),
    SHIFTS(Q, 64),
    RULE(PSRAW, shift_lanes, OP_ASHR, 16, RULE_SHARED_SOURCE),
    RULE(PSRAD, shift_lanes, OP_ASHR, 32, RULE_SHARED_SOURCE),
    RULE(VPSLLVD, lanewise, OP_SHL, 32),
    RULE(VPSLLVQ, lanewise, OP_SHL, 64),
    RULE(VPSRLVD, lanewise, OP_LSHR, 32),
    RULE(VPSRLVQ, lanewise, OP_LSHR, 64),
    RULE(VPSRAVD, lanewise, OP_ASHR, 32),
    WHOLE_RULE(PTEST, test_vectors, .lane = 1),
    WHOLE_RULE(VTESTPS, test_vectors, .lane = 32),
    WHOLE_RULE(VTESTPD, test_vectors, .lane = 64),
    END_OF_RULES,
};
