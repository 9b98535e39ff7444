#include "expr/float_operands.h"

#include "support/hash.h"
#include "support/vector.h"

static uint64_t below(uint64_t *random, uint64_t count) { return random_next(random) % count; }

static uint64_t random_digits(uint64_t *random, unsigned width)
{
    uint64_t bits = random_next(random), run = low_mask((unsigned)below(random, width + 1));
    uint64_t other = low_mask((unsigned)below(random, width + 1));
    const uint64_t choices[] = {0,   UINT64_MAX, bits,        bits,        bits & run,
                                run, run + 1,    run ^ other, bits & ~run, ~run};
    return choices[below(random, COUNT_OF(choices))] & low_mask(width);
}

word_pair random_float(uint64_t *random, unsigned width, word_pair near)
{
    float_format f = float_format_of(width);
    uint64_t top = low_mask(f.exponent_bits), bias = top / 2;
    uint64_t near_field = (width > 64 ? near.high : near.low >> (f.precision - 1)) & top;
    uint64_t step = below(random, 3) - 1,
             far = below(random, 2 * f.precision + 8) - f.precision - 4;
    uint64_t narrow_bias = (uint64_t)float_bias(float_format_of(8U << below(random, 4)));
    const uint64_t fields[] = {0,
                               0,
                               top,
                               top - 1,
                               1,
                               bias + step,
                               bias + far,
                               bias + below(random, 66),
                               near_field + step,
                               near_field + far,
                               bias - near_field + far,
                               3 * bias - near_field + step,
                               near_field + bias + far,
                               bias + narrow_bias + step,
                               bias - narrow_bias + far,
                               random_next(random)};
    uint64_t field = fields[below(random, COUNT_OF(fields))] & top;
    uint64_t fraction = below(random, 5) ? random_digits(random, f.precision - 1)
                                         : (near.low + step) & low_mask(f.precision - 1);
    uint64_t head = below(random, 2) << f.exponent_bits | field;
    if (width <= 64)
        return pair_from(head << (f.precision - 1) | fraction);
    return (word_pair){(uint64_t)((field != 0) != (below(random, 24) == 0)) << 63 | fraction, head};
}

void random_operands(uint64_t *random, float_operation op, unsigned width, word_pair operands[3])
{
    if (float_takes_integer(op)) {
        operands[0] = operands[1] = operands[2] = pair_from(random_digits(random, width));
        return;
    }
    operands[0] = random_float(random, width, pair_from(0));
    operands[1] = operands[2] = random_float(random, width, operands[0]);
    if (float_is_fused(op)) {
        op = (float_operation){FLOAT_MULTIPLY, .target = op.target};
        operands[2] = random_float(random, width, float_apply(op, width, operands));
    }
    if (op.kind == FLOAT_SCALE) {
        uint64_t size =
            random_digits(random, 1 + (unsigned)below(random, below(random, 8) ? 12 : 32));
        operands[1] = pair_from(negate_if(below(random, 2), size, SCALE_BITS));
    }
}

void for_each_float_shape(void (*visit)(float_operation op, unsigned width, void *user), void *user)
{
    static const uint8_t widths[] = {8, 16, 32, 64, EXTENDED_BITS, 1, 13};
    for (unsigned kind = 0; kind <= FLOAT_COMPARE_SIGNALING; kind++) {
        for (size_t i = 0; i < COUNT_OF(widths) * COUNT_OF(widths); i++) {
            float_operation op = {(uint8_t)kind, .target = widths[i % COUNT_OF(widths)]};
            if (float_is_valid(op, widths[i / COUNT_OF(widths)]))
                visit(op, widths[i / COUNT_OF(widths)], user);
        }
    }
}
