#include "solver/exhaust/limbs.h"

#include "expr/operation.h"

limbs limbs_constant(program *p, const wide *value)
{
    limbs x;
    for (unsigned i = 0; i < MOST_LIMBS; i++)
        x.at[i] = emit_constant(p, (uint32_t)(value->words[i / 2] >> i % 2 * 32));
    return x;
}

/* The bits that the value may need. */
static unsigned length_of(const program *p, const limbs *x)
{
    for (unsigned i = MOST_LIMBS; i-- > 0;)
        if (x->at[i] != SLOT_ZERO)
            return 32 * i + bit_length(possible_ones(p, x->at[i]));
    return 0;
}

static unsigned limbs_in_use(const program *p, const limbs *a, const limbs *b)
{
    unsigned first = length_of(p, a), second = length_of(p, b);
    return limb_count(first > second ? first : second);
}

limbs limbs_truncate(program *p, limbs x, unsigned width)
{
    for (unsigned i = limb_count(width); i < MOST_LIMBS; i++)
        x.at[i] = SLOT_ZERO;
    if (width % 32)
        x.at[width / 32] = emit_with(p, STEP_AND, x.at[width / 32], (uint32_t)low_mask(width % 32));
    return x;
}

limbs limbs_bitwise(program *p, step_kind kind, limbs a, limbs b)
{
    limbs result = {{0}};
    for (unsigned i = limbs_in_use(p, &a, &b); i-- > 0;)
        result.at[i] = emit_binary(p, kind, a.at[i], b.at[i]);
    return result;
}

limbs limbs_select(program *p, slot mask, limbs then, limbs otherwise)
{
    for (unsigned i = 0; i < MOST_LIMBS; i++)
        then.at[i] = emit_select(p, mask, then.at[i], otherwise.at[i]);
    return then;
}

limbs limbs_fill(program *p, slot mask, unsigned width)
{
    limbs x = {{0}};
    for (unsigned i = 0; i < limb_count(width); i++)
        x.at[i] =
            width >= 32 * (i + 1) ? mask : emit_with(p, STEP_SHIFT_RIGHT, mask, 32 - width % 32);
    return x;
}

/* The 32 bits from `lowest` up, where bits outside the limbs are zero. */
static slot window(program *p, const limbs *x, int lowest)
{
    int index = (lowest + TERM_MAX_BITS) / 32 - MOST_LIMBS;
    uint32_t shift = (uint32_t)(lowest - 32 * index);
    slot low = index >= 0 && index < MOST_LIMBS ? x->at[index] : SLOT_ZERO;
    slot high = index + 1 >= 0 && index + 1 < MOST_LIMBS ? x->at[index + 1] : SLOT_ZERO;
    low = low ? emit_with(p, STEP_SHIFT_RIGHT, low, shift) : low;
    return high ? emit_binary(p, STEP_OR, low, emit_with(p, STEP_SHIFT_LEFT, high, 32 - shift))
                : low;
}

limbs limbs_shift_left(program *p, limbs x, unsigned count, unsigned width)
{
    limbs result = {{0}};
    for (unsigned i = 0; i < limb_count(width); i++)
        result.at[i] = window(p, &x, (int)(32 * i) - (int)count);
    return limbs_truncate(p, result, width);
}

limbs limbs_shift_right(program *p, limbs x, unsigned count)
{
    limbs result = {{0}};
    for (unsigned i = 0; i < MOST_LIMBS; i++)
        result.at[i] = window(p, &x, (int)(32 * i + count));
    return result;
}

/* Each limb is shifted into each other. A count that comes out negative is a large one, and so
 * gives nothing. */
limbs limbs_shift_by(program *p, bool leftward, limbs x, limbs count, unsigned width)
{
    limbs result = {{0}}, limit = {{emit_constant(p, width)}};
    bool is_small = length_of(p, &count) < 31 || (width <= 32 && length_of(p, &count) <= 32);
    slot bits = is_small ? count.at[0]
                         : emit_select(p, limbs_below(p, count, limit), count.at[0], limit.at[0]);
    step_kind along = leftward ? STEP_SHIFT_LEFT : STEP_SHIFT_RIGHT;
    step_kind back = leftward ? STEP_SHIFT_RIGHT : STEP_SHIFT_LEFT;
    for (unsigned to = 0; to < limb_count(width); to++) {
        for (unsigned from = leftward ? 0 : to; from <= (leftward ? to : limb_count(width) - 1);
             from++) {
            slot distance = emit_constant(p, 32 * (leftward ? to - from : from - to));
            slot part =
                emit_binary(p, along, x.at[from], emit_binary(p, STEP_SUBTRACT, bits, distance));
            if (from != to)
                part = emit_binary(p, STEP_OR, part,
                                   emit_binary(p, back, x.at[from],
                                               emit_binary(p, STEP_SUBTRACT, distance, bits)));
            result.at[to] = emit_binary(p, STEP_OR, result.at[to], part);
        }
    }
    return limbs_truncate(p, result, width);
}

slot limbs_bit(program *p, limbs x, unsigned bit)
{
    slot limb = x.at[bit / 32];
    if (possible_ones(p, limb) == 1 && bit % 32 == 0)
        return emit_binary(p, STEP_SUBTRACT, SLOT_ZERO, limb);
    return emit_with(p, STEP_SHIFT_SIGNED, emit_with(p, STEP_SHIFT_LEFT, limb, 31 - bit % 32), 31);
}

slot limbs_equal(program *p, limbs a, limbs b)
{
    slot all = SLOT_ONES;
    for (unsigned i = limbs_in_use(p, &a, &b); i-- > 0;)
        all = emit_binary(p, STEP_AND, all, emit_binary(p, STEP_EQUAL, a.at[i], b.at[i]));
    return all;
}

/* Whether a - b borrows, given the mask of a borrow from below. */
static slot borrows(program *p, slot a, slot b, slot borrow)
{
    slot passed_on = emit_binary(p, STEP_AND, emit_binary(p, STEP_EQUAL, a, b), borrow);
    return emit_binary(p, STEP_OR, emit_below(p, a, b), passed_on);
}

slot limbs_below(program *p, limbs a, limbs b)
{
    slot borrow = SLOT_ZERO;
    for (unsigned i = 0, count = limbs_in_use(p, &a, &b); i < count; i++)
        borrow = borrows(p, a.at[i], b.at[i], borrow);
    return borrow;
}

limbs limbs_add(program *p, limbs a, limbs b, bool subtracts, unsigned width)
{
    limbs result = {{0}};
    slot carry = SLOT_ZERO; /* a mask, so it counts as minus one */
    for (unsigned i = 0; i < limb_count(width); i++) {
        slot x = a.at[i], y = b.at[i],
             sum = emit_binary(p, subtracts ? STEP_SUBTRACT : STEP_ADD, x, y);
        uint64_t most = (uint64_t)possible_ones(p, x) + possible_ones(p, y) + (carry != SLOT_ZERO);
        result.at[i] = emit_binary(p, subtracts ? STEP_ADD : STEP_SUBTRACT, sum, carry);
        if (subtracts) {
            carry = borrows(p, x, y, carry);
        } else if (most <= UINT32_MAX) {
            result.at[i] = restrict_ones(p, result.at[i], (uint32_t)low_mask(bit_length(most)));
            carry = SLOT_ZERO;
        } else {
            slot passed_on =
                emit_binary(p, STEP_AND, emit_binary(p, STEP_EQUAL, sum, SLOT_ONES), carry);
            carry = emit_binary(
                p, STEP_OR, sum == x || sum == y ? SLOT_ZERO : emit_below(p, sum, x), passed_on);
        }
    }
    return limbs_truncate(p, result, width);
}

limbs limbs_multiply(program *p, limbs a, limbs b, unsigned width)
{
    unsigned needed = length_of(p, &a) + length_of(p, &b);
    unsigned count = limb_count(needed < width ? needed : width);
    limbs total = {{0}};
    for (unsigned i = 0; i < count; i++) {
        limbs low = {{0}}, high = {{0}};
        for (unsigned j = 0; a.at[i] != SLOT_ZERO && i + j < count; j++) {
            low.at[i + j] = emit_binary(p, STEP_MULTIPLY, a.at[i], b.at[j]);
            if (i + j + 1 < count)
                high.at[i + j + 1] = emit_binary(p, STEP_MULTIPLY_HIGH, a.at[i], b.at[j]);
        }
        total = limbs_add(p, total, limbs_add(p, low, high, false, 32 * count), false, 32 * count);
    }
    return limbs_truncate(p, total, width);
}

/* The step is for 31 bits. So half of `a` is divided, which leaves at most one `b` to be found. */
static slot divide_one_limb(program *p, slot a, slot b)
{
    slot divisor = emit_with(p, STEP_MAXIMUM, b, 1);
    if (!((possible_ones(p, a) | possible_ones(p, b)) >> 31))
        return emit_binary(p, STEP_DIVIDE, a, divisor);
    slot half = emit_binary(p, STEP_DIVIDE, emit_with(p, STEP_SHIFT_RIGHT, a, 1), divisor);
    half = emit_binary(p, STEP_AND_NOT, emit_with(p, STEP_SHIFT_SIGNED, b, 31), half);
    slot even = emit_binary(p, STEP_ADD, half, half);
    slot rest = emit_binary(p, STEP_SUBTRACT, a, emit_binary(p, STEP_MULTIPLY, even, b));
    return emit_binary(p, STEP_SUBTRACT, even, emit_not(p, emit_below(p, rest, b)));
}

static limbs divide_bit_by_bit(program *p, limbs a, limbs b)
{
    limbs quotient = {{0}}, rest = {{0}};
    unsigned length = length_of(p, &a), divisor_length = length_of(p, &b);
    for (unsigned bit = length; bit-- > 0 && !p->failed;) {
        unsigned width = length - bit <= divisor_length ? length - bit : divisor_length + 1;
        rest = limbs_shift_left(p, rest, 1, width);
        rest.at[0] =
            emit_binary(p, STEP_OR, rest.at[0], limbs_fill(p, limbs_bit(p, a, bit), 1).at[0]);
        slot too_small = limbs_below(p, rest, b);
        rest = limbs_select(p, too_small, rest, limbs_add(p, rest, b, true, width));
        quotient.at[bit / 32] = emit_binary(p, STEP_OR, quotient.at[bit / 32],
                                            emit_with(p, STEP_AND_NOT, too_small, 1U << bit % 32));
    }
    return quotient;
}

limbs limbs_divide(program *p, limbs a, limbs b, unsigned width)
{
    limbs quotient = {{0}}, zero = {{0}};
    if (limbs_in_use(p, &a, &b) <= 1)
        quotient.at[0] = divide_one_limb(p, a.at[0], b.at[0]);
    else
        quotient = divide_bit_by_bit(p, a, b);
    quotient = limbs_truncate(p, quotient, width);
    return limbs_bitwise(p, STEP_OR, quotient, limbs_fill(p, limbs_equal(p, b, zero), width));
}

/* With m = ceil(2^k / d), a * m / 2^k rounds down as a / d does if a * (m * d - 2^k) < 2^k. */
limbs limbs_divide_by_constant(program *p, limbs a, const wide *divisor, unsigned width)
{
    enum { ALL = TERM_MAX_BITS };
    unsigned length = length_of(p, &a);
    if (!wide_length(divisor) || 2 * length + wide_length(divisor) + 2 > ALL)
        return limbs_divide(p, a, limbs_constant(p, divisor), width);
    for (unsigned k = length;; k++) {
        wide one = wide_from(1), power = wide_shift_left(&one, k);
        wide multiplier = wide_apply(OP_SUB, ALL, ALL, &power, &one);
        multiplier = wide_apply(OP_UDIV, ALL, ALL, &multiplier, divisor);
        multiplier = wide_apply(OP_ADD, ALL, ALL, &multiplier, &one);
        wide excess = wide_multiply(&multiplier, divisor, ALL);
        excess = wide_apply(OP_SUB, ALL, ALL, &excess, &power);
        if (wide_length(&excess) + length <= k)
            return limbs_shift_right(p, limbs_multiply(p, a, limbs_constant(p, &multiplier), ALL),
                                     k);
    }
}
