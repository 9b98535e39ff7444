#include "solver/exhaust/float_steps.h"

bool has_float_step(const term_pool *pool, const term_node *node)
{
    float_operation op = float_unpack(node->value);
    unsigned width = term_width(pool, node->operands[0]);
    if (op.gives_flags || op.flushes_operands || op.flushes_result ||
        (op.target != 32 && op.target != 64))
        return false;
    if (float_takes_integer(op))
        return width <= 32 && op.rounding == ROUND_TO_EVEN;
    if (width != 32 && width != 64)
        return false;
    if (op.kind == FLOAT_TO_INTEGRAL)
        return op.rounding != ROUND_AWAY;
    if (op.kind == FLOAT_TO_SIGNED)
        return op.target == 32 && (op.rounding == ROUND_TO_EVEN || op.rounding == ROUND_TO_ZERO);
    return op.rounding == ROUND_TO_EVEN && (op.kind <= FLOAT_SQUARE_ROOT || float_compares(op) ||
                                            (op.kind == FLOAT_CONVERT && op.target != width));
}

static slot paired(program *p, limbs x, unsigned which)
{
    step low = step_at(p, x.at[0]), high = step_at(p, x.at[1]);
    if (low.kind == STEP_LOW_HALVES && high.kind == STEP_HIGH_HALVES && low.a == high.a &&
        low.b == high.b)
        return which ? low.b : low.a;
    return emit_exactly(p, (step){STEP_PAIR_FIRST + which, x.at[0], x.at[1], 0}, false);
}

/* The processor converts only signed numbers, so this takes 2^31 off and adds it to the double. */
static limbs from_unsigned_limb(program *p, unsigned target, limbs n)
{
    enum { HIGH_LIMB_OF_BIAS = 0x41e00000 };
    n.at[0] = emit_with(p, STEP_XOR, n.at[0], (uint32_t)sign_bit(32));
    limbs x = limbs_float(p, (float_operation){FLOAT_FROM_SIGNED, .target = 64}, 32, n, n);
    limbs bias = {{SLOT_ZERO, emit_constant(p, HIGH_LIMB_OF_BIAS)}};
    x = limbs_float(p, (float_operation){FLOAT_ADD, .target = 64}, 64, x, bias);
    return target == 64 ? x
                        : limbs_float(p, (float_operation){FLOAT_CONVERT, .target = 32}, 64, x, x);
}

limbs limbs_float(program *p, float_operation op, unsigned width, limbs a, limbs b)
{
    if (p->failed)
        return a;
    if (op.kind == FLOAT_FROM_UNSIGNED && width == 32)
        return from_unsigned_limb(p, op.target, a);
    if (float_takes_integer(op)) {
        op.kind = FLOAT_FROM_SIGNED;
        width = 32;
        b = a;
    }
    uint32_t code = float_pack(op) | width << 16;
    bool is_mask = float_compares(op);
    limbs result = {{0}};
    if (width == 32 && op.target == 32) {
        result.at[0] = emit_exactly(p, (step){STEP_FLOAT, a.at[0], b.at[0], code}, is_mask);
    } else {
        slot parts[2];
        for (unsigned which = 0; which < 2; which++) {
            slot first = paired(p, a, which);
            parts[which] =
                emit_exactly(p, (step){STEP_FLOAT, first, paired(p, b, which), code}, false);
        }
        for (unsigned i = 0; i < limb_count(float_result_width(op, width)); i++)
            result.at[i] =
                emit_exactly(p, (step){STEP_LOW_HALVES + i, parts[0], parts[1], 0}, is_mask);
    }
    return is_mask ? limbs_fill(p, result.at[0], 1) : result;
}

static uint64_t value_at(const lane_vector *v, unsigned lane, unsigned width)
{
    return v->lanes[lane] | (width == 64 ? (uint64_t)v->lanes[lane + 1] << 32 : 0);
}

static uint32_t lane_of_float(step s, const lane_vector *a, const lane_vector *b, unsigned lane)
{
    float_operation op = float_step_operation(s);
    unsigned width = float_step_width(s), half = width == 64 || op.target == 64 ? lane % 2 : 0;
    uint64_t result = float_apply_narrow(op, width, value_at(a, lane - half, width),
                                         value_at(b, lane - half, width), 0);
    return (uint32_t)((float_compares(op) ? 0 - result : result) >> 32 * half);
}

lane_vector float_step_apply(step s, const lane_vector *a, const lane_vector *b)
{
    lane_vector out;
    for (unsigned lane = 0; lane < VECTOR_LANES; lane++) {
        unsigned four = lane & 4, odd = lane & 1, upper = lane >> 1 & 1;
        if (s.kind == STEP_FLOAT)
            out.lanes[lane] = lane_of_float(s, a, b, lane);
        else if (s.kind <= STEP_PAIR_SECOND)
            out.lanes[lane] = (odd ? b : a)->lanes[four + 2 * (s.kind - STEP_PAIR_FIRST) + upper];
        else
            out.lanes[lane] = (upper ? b : a)->lanes[four + 2 * odd + s.kind - STEP_LOW_HALVES];
    }
    return out;
}
