#include "solver/floats/enclosure.h"

#include <math.h>
#include <string.h>

/* Far more than all the roundings in one of the functions below can add up to: as a part of what is
 * computed, and as an amount where that is subnormal. */
#define SLACK 0x1p-49
#define LEAST_ERROR 0x1p-1020

/* Within these, no square or cube that is formed on the way overflows or vanishes. */
#define LARGEST 0x1p300
#define SMALLEST_DIVISOR 0x1p-300

static const enclosure unknown;

static double number_of(unsigned width, uint64_t bits)
{
    double x = 0;
    if (width < 64)
        bits =
            float_apply_narrow((float_operation){FLOAT_CONVERT, .target = 64}, width, bits, 0, 0);
    memcpy(&x, &bits, sizeof x);
    return x;
}

static uint64_t rank_of(double x, unsigned width, float_rounding rounding)
{
    uint64_t bits = 0;
    memcpy(&bits, &x, sizeof x);
    if (width < 64)
        bits = float_apply_narrow(
            (float_operation){FLOAT_CONVERT, rounding, .target = (uint8_t)width}, 64, bits, 0, 0);
    return float_rank(width, bits);
}

static double radius_of(const enclosure *x)
{
    double sum = x->error;
    for (unsigned i = 0; i < MOST_SOURCES; i++)
        sum += fabs(x->slopes[i]);
    return sum * (1 + SLACK);
}

static double size_of(const enclosure *x) { return (fabs(x->centre) + radius_of(x)) * (1 + SLACK); }

static enclosure widened(enclosure x, double by)
{
    x.error = (x.error + by) * (1 + SLACK) + LEAST_ERROR;
    return x;
}

enclosure enclosure_of_set(const value_set *s, unsigned width, unsigned source)
{
    if (set_has_nan(s))
        return unknown;
    interval ranks = set_ranks(s, width);
    double least = number_of(width, float_of_rank(width, ranks.least));
    double most = number_of(width, float_of_rank(width, ranks.most));
    enclosure x = {-LARGEST < least && most < LARGEST, .centre = least + (most - least) / 2};
    *(source < MOST_SOURCES ? &x.slopes[source] : &x.error) =
        fmax(most - x.centre, x.centre - least) * (1 + SLACK);
    return x;
}

/* centre + p * (a - a.centre) + q * (b - b.centre), where `size` bounds what went into `centre`. */
static enclosure combined(double centre, double size, double p, const enclosure *a, double q,
                          const enclosure *b)
{
    enclosure x = {true, centre, .error = fabs(p) * a->error + fabs(q) * b->error};
    for (unsigned i = 0; i < MOST_SOURCES; i++)
        x.slopes[i] = p * a->slopes[i] + q * b->slopes[i];
    return widened(x, SLACK * (size + fabs(p) * radius_of(a) + fabs(q) * radius_of(b)));
}

static enclosure sum(double a_sign, const enclosure *a, double b_sign, const enclosure *b)
{
    double centre = a_sign * a->centre + b_sign * b->centre;
    return combined(centre, fabs(a->centre) + fabs(b->centre), a_sign, a, b_sign, b);
}

static enclosure product(const enclosure *a, const enclosure *b)
{
    double centre = a->centre * b->centre;
    return widened(combined(centre, fabs(centre), b->centre, a, a->centre, b),
                   radius_of(a) * radius_of(b));
}

/* This and the next take the tangent at the centre, and bound what the curve adds to it. */
static enclosure reciprocal(const enclosure *x)
{
    double radius = radius_of(x), least = (fabs(x->centre) - radius) * (1 - SLACK),
           value = 1 / x->centre;
    if (least < SMALLEST_DIVISOR)
        return unknown;
    double part = radius * value;
    return widened(combined(value, fabs(value), -value * value, x, 0, x), part * part / least);
}

static enclosure root(const enclosure *x)
{
    double radius = radius_of(x), least = (x->centre - radius) * (1 - SLACK);
    if (least < SMALLEST_DIVISOR)
        return unknown;
    double value = sqrt(x->centre), part = radius / least;
    return widened(combined(value, value, 0.5 / value, x, 0, x), part * part * sqrt(least) / 8);
}

static bool changes_sign(const term_pool *pool, const term_node *node)
{
    return node->op == OP_XOR && (node->width == 32 || node->width == 64) &&
           term_is_const(pool, node->operands[1]) &&
           term_value(pool, node->operands[1]) == sign_bit(node->width);
}

bool has_enclosure_rule(const term_pool *pool, const term_node *node)
{
    if (node->op != OP_FLOAT)
        return changes_sign(pool, node);
    float_operation op = float_operation_of(node);
    return !op.gives_flags && !op.flushes_operands && node->width <= 64 &&
           term_width(pool, node->operands[0]) <= 64 &&
           (op.kind <= FLOAT_FUSED_NEGATED_SUBTRACT || op.kind == FLOAT_TO_INTEGRAL ||
            op.kind == FLOAT_CONVERT || float_compares(op));
}

/* Before it is rounded. */
static enclosure exact_result(float_operation op, const enclosure *const in[3])
{
    double addend_sign = float_negates_addend(op) ? -1 : 1;
    if (op.kind <= FLOAT_SUBTRACT)
        return sum(1, in[0], addend_sign, in[1]);
    if (op.kind == FLOAT_SQUARE_ROOT)
        return root(in[0]);
    if (op.kind == FLOAT_TO_INTEGRAL)
        return widened(*in[0], op.rounding == ROUND_TO_EVEN || op.rounding == ROUND_AWAY ? 0.5 : 1);
    if (op.kind == FLOAT_CONVERT)
        return *in[0];
    enclosure factor = op.kind == FLOAT_DIVIDE ? reciprocal(in[1]) : *in[1];
    enclosure x = factor.is_known ? product(in[0], &factor) : unknown;
    return float_is_fused(op) ? sum(float_negates_product(op) ? -1 : 1, &x, addend_sign, in[2]) : x;
}

static enclosure rounded(enclosure x, float_operation op, unsigned width)
{
    float_format f = float_format_of(width);
    double size = size_of(&x);
    if (!x.is_known || !(size < LARGEST) || size >= ldexp(1, float_bias(f)))
        return unknown;
    int digits = (int)f.precision - (op.rounding != ROUND_TO_EVEN);
    return widened(x, ldexp(size, -digits) + ldexp(1, 1 - float_bias(f)));
}

enclosure enclosure_after(const term_node *node, const enclosure *const in[3], value_set *values)
{
    if (node->op == OP_XOR)
        return combined(-in[0]->centre, 0, -1, in[0], 0, in[0]);
    float_operation op = float_operation_of(node);
    enclosure x = float_compares(op) ? sum(1, in[0], -1, in[1])
                                     : rounded(exact_result(op, in), op, node->width);
    if (!x.is_known)
        return unknown;
    double reach = radius_of(&x) + SLACK * size_of(&x), least = x.centre - reach,
           most = x.centre + reach;
    value_set left;
    if (float_compares(op))
        left = set_by_relations(node, most < 0 ? IS_LESS : least > 0 ? IS_GREATER : IS_ORDERED);
    else /* a step more on each side takes in both zeros */
        left = set_of_ranks(node->width, (interval){rank_of(least, node->width, ROUND_DOWN) - 1,
                                                    rank_of(most, node->width, ROUND_UP) + 1});
    *values = set_intersection(*values, &left);
    return float_compares(op) ? unknown : x;
}
