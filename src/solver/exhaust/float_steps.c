#include "solver/exhaust/float_steps.h"

bool has_float_step(const term_pool *pool, const term_node *node)
{
    float_operation op = float_unpack(node->value);
    unsigned width = term_width(pool, node->operands[0]);
    if (op.gives_flags || op.flushes_operands || op.flushes_result ||
        (op.target != 32 && op.target != 64))
        return false;
    if (float_takes_integer(op))
        return op.rounding == ROUND_TO_EVEN &&
               (width <= 32 ||
                (op.target == 64 && (width == 64 || op.kind == FLOAT_FROM_UNSIGNED)));
    if (width != 32 && width != 64)
        return false;
    if (op.kind == FLOAT_TO_INTEGRAL)
        return op.rounding != ROUND_AWAY;
    if (op.kind == FLOAT_TO_SIGNED)
        return op.rounding == ROUND_TO_EVEN || op.rounding == ROUND_TO_ZERO;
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

static limbs apply(program *p, float_kind kind, float_rounding rounding, unsigned target,
                   unsigned width, limbs x)
{
    return limbs_float(p, (float_operation){kind, rounding, .target = (uint8_t)target}, width, x,
                       x);
}

static limbs on_doubles(program *p, float_kind kind, limbs a, limbs b)
{
    return limbs_float(p, (float_operation){kind, .target = 64}, 64, a, b);
}

static limbs power_of_two(program *p, int exponent)
{
    return (limbs){{SLOT_ZERO, emit_constant(p, (uint32_t)(1023 + exponent) << 20)}};
}

static limbs with_top_bit_flipped(program *p, limbs n)
{
    return (limbs){{emit_with(p, STEP_XOR, n.at[0], (uint32_t)sign_bit(32))}};
}

/* The processor converts only signed limbs. All is exact here but the last step. */
static limbs from_large_integer(program *p, float_operation op, unsigned width, limbs n)
{
    limbs low = apply(p, FLOAT_FROM_SIGNED, ROUND_TO_EVEN, 64, 32, with_top_bit_flipped(p, n));
    low = on_doubles(p, FLOAT_ADD, low, power_of_two(p, 31));
    if (width == 32)
        return op.target == 64 ? low : apply(p, FLOAT_CONVERT, ROUND_TO_EVEN, 32, 64, low);
    limbs high = apply(p, op.kind, ROUND_TO_EVEN, 64, 32, (limbs){{n.at[1]}});
    return on_doubles(p, FLOAT_ADD, on_doubles(p, FLOAT_MULTIPLY, high, power_of_two(p, 32)), low);
}

/* Where the upper limb does not fit, its conversion gives the right bits, and the lower is cleared.
 */
static limbs to_two_limbs(program *p, float_operation op, unsigned width, limbs x)
{
    x = width == 64 ? x : apply(p, FLOAT_CONVERT, ROUND_TO_EVEN, 64, 32, x);
    x = apply(p, FLOAT_TO_INTEGRAL, op.rounding, 64, 64, x);
    limbs high = apply(p, FLOAT_TO_INTEGRAL, ROUND_DOWN, 64, 64,
                       on_doubles(p, FLOAT_MULTIPLY, x, power_of_two(p, -32)));
    limbs low =
        on_doubles(p, FLOAT_SUBTRACT, x, on_doubles(p, FLOAT_MULTIPLY, high, power_of_two(p, 32)));
    low = apply(p, FLOAT_TO_SIGNED, ROUND_TO_ZERO, 32, 64,
                on_doubles(p, FLOAT_SUBTRACT, low, power_of_two(p, 31)));
    slot size = emit_with(p, STEP_AND, x.at[1], INT32_MAX);
    slot fits = emit_binary(p, STEP_GREATER, power_of_two(p, 63).at[1], size);
    slot lower = emit_binary(p, STEP_AND, with_top_bit_flipped(p, low).at[0], fits);
    return (limbs){{lower, apply(p, FLOAT_TO_SIGNED, ROUND_TO_ZERO, 32, 64, high).at[0]}};
}

limbs limbs_float(program *p, float_operation op, unsigned width, limbs a, limbs b)
{
    if (p->failed)
        return a;
    if (float_takes_integer(op) && width >= (op.kind == FLOAT_FROM_SIGNED ? 33 : 32))
        return from_large_integer(p, op, width, a);
    if (op.kind == FLOAT_TO_SIGNED && op.target == 64)
        return to_two_limbs(p, op, width, a);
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
        unsigned four = lane & ~3U, odd = lane & 1, upper = lane >> 1 & 1;
        if (s.kind == STEP_FLOAT)
            out.lanes[lane] = lane_of_float(s, a, b, lane);
        else if (s.kind <= STEP_PAIR_SECOND)
            out.lanes[lane] = (odd ? b : a)->lanes[four + 2 * (s.kind - STEP_PAIR_FIRST) + upper];
        else
            out.lanes[lane] = (upper ? b : a)->lanes[four + 2 * odd + s.kind - STEP_LOW_HALVES];
    }
    return out;
}
