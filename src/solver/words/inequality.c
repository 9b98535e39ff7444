/* A proof removes the newest atom by what defines it, until spans are enough.
 *
 * A quotient t = floor(x * m / 2^32) lies between (x * m - 2^32 + 1) / 2^32 and x * m / 2^32. So
 * x - t >= 0 follows from (2^32 - m) * x >= 0, though the spans of x and t overlap.
 *
 * A flag or a choice gives two cases, and in each the condition may be subtracted: with
 * f = (r >= t), r - f * t is r in one, and in the other r - t, which the condition says is at least
 * zero. Where one case ends at once and the other repeats the claim for the step before, this is an
 * induction over an unrolled loop, as for a square root that is found digit by digit. */
#include "solver/words/inequality.h"

#include "solver/words/flag.h"

enum { PROOF_STEPS = 80, MOST_PROOF_BITS = 300, MOST_PROOF_SUMMANDS = 1200 };
enum { LEARNING_LEVELS = 6, MOST_LEARNED_SUMMANDS = 4 };

poly opposite_of(algebra *g, poly p) { return poly_plus(g, poly_negate(g, p), -1); }

static bool span_shows(algebra *g, poly p) { return !span_of(g, p).least.negative; }

static bool prove(algebra *g, poly p, unsigned *steps);

/* p >= 0 where excess >= 0 follows from p - k * excess >= 0, for any k >= 0. The k that cancels the
 * newest monomial that both have is the one to try. */
static poly without_excess(algebra *g, poly p, poly excess)
{
    integer k = integer_from(0);
    summands own = summands_of(g, p);
    bool has_own = next_summand(g, &own);
    for (summands s = summands_of(g, excess); next_summand(g, &s);) {
        while (has_own && own.monomial < s.monomial)
            has_own = next_summand(g, &own);
        if (has_own && own.monomial == s.monomial && s.monomial != MONOMIAL_ONE)
            k = integer_floor(own.factor, s.factor);
    }
    bool fits = integer_bits(k) + magnitude_bits(g, excess) <= MOST_PROOF_BITS;
    return integer_sign(k) > 0 && fits ? poly_add_multiple(g, p, integer_negate(k), excess) : p;
}

static bool prove_where(algebra *g, poly flag, poly p, unsigned *steps)
{
    if (span_shows(g, p))
        return true;
    poly lessened = without_excess(g, p, implied_by(g, flag));
    return span_shows(g, lessened) || prove(g, p, steps) ||
           (lessened != p && prove(g, lessened, steps));
}

/* p = rest + factor * x, with x = flag ? then : otherwise. */
static bool prove_cases(algebra *g, atom_meaning choice, poly rest, poly factor, unsigned *steps)
{
    poly otherwise = poly_add(g, rest, poly_multiply(g, factor, choice.c));
    return prove_where(g, flag_not(g, choice.a), otherwise, steps) &&
           prove_where(g, choice.a, poly_add(g, rest, poly_multiply(g, factor, choice.b)), steps);
}

/* p = rest + k * floor(n / d) is whole, so d * p > -d is enough. */
static bool prove_by_fraction(algebra *g, atom_meaning floor, poly rest, integer k, unsigned *steps)
{
    integer divisor = poly_constant_part(g, floor.b), slack = integer_plus(divisor, -1);
    if (magnitude_bits(g, rest) + integer_bits(divisor) > MOST_PROOF_BITS ||
        magnitude_bits(g, floor.a) + integer_bits(k) > MOST_PROOF_BITS)
        return false;
    poly bound = k.negative ? floor.a : poly_shift(g, floor.a, integer_negate(slack));
    poly scaled = poly_add_multiple(g, poly_scale(g, rest, divisor), k, bound);
    return prove(g, poly_shift(g, scaled, slack), steps);
}

/* If -d <= e < d, the flag e >= 0 is floor((e + d) / d). */
static atom_meaning as_floor(algebra *g, poly excess)
{
    span s = span_of(g, excess);
    integer divisor = integer_max(integer_negate(s.least), integer_plus(s.most, 1));
    return (atom_meaning){ATOM_FLOOR, poly_shift(g, excess, divisor), poly_constant(g, divisor),
                          POLY_ZERO};
}

static bool prove_without_newest(algebra *g, poly p, unsigned *steps)
{
    atom newest = poly_newest_atom(g, p);
    atom_meaning m = meaning_of(g, newest);
    if (!kind_is_flag(m.kind) && m.kind != ATOM_CHOICE && m.kind != ATOM_FLOOR)
        return false;
    poly x = poly_of_atom(g, newest);
    poly factor = poly_cofactor(g, p, monomial_of(g, &newest, 1), integer_from(1));
    poly rest = poly_subtract(g, p, poly_multiply(g, factor, x));
    if (kind_is_flag(m.kind) &&
        prove_cases(g, (atom_meaning){ATOM_CHOICE, x, POLY_ONE, POLY_ZERO}, rest, factor, steps))
        return true;
    if (m.kind == ATOM_AT_LEAST_ZERO)
        m = as_floor(g, m.a);
    if (kind_is_flag(m.kind) || !poly_is_constant(g, factor))
        return false;
    return m.kind == ATOM_CHOICE
               ? prove_cases(g, m, rest, factor, steps)
               : prove_by_fraction(g, m, rest, poly_constant_part(g, factor), steps);
}

static bool prove(algebra *g, poly p, unsigned *steps)
{
    span s = span_of(g, p);
    if (!s.least.negative)
        return true;
    if (s.most.negative || !*steps || g->failed || poly_size(g, p) > MOST_PROOF_SUMMANDS)
        return false;
    --*steps;
    if (!prove_without_newest(g, p, steps))
        return false;
    narrow(g, p, (span){integer_from(0), s.most});
    return true;
}

bool is_never_negative(algebra *g, poly p)
{
    unsigned steps = PROOF_STEPS;
    if (span_shows(g, p))
        return true;
    if (!prove(g, p, &steps))
        return false;
    vector_push(g->heap, &g->facts, p);
    return true;
}

static bool assume_at_least_zero(algebra *g, poly p, unsigned levels);

static bool assume_span(algebra *g, poly p, span s, unsigned levels)
{
    bool changed = assume_at_least_zero(g, poly_shift(g, p, integer_negate(s.least)), levels);
    return assume_at_least_zero(g, poly_shift(g, poly_negate(g, p), s.most), levels) || changed;
}

/* What the narrower span of an atom says of its operands. */
static bool learn_from_atom(algebra *g, atom x, unsigned levels)
{
    atom_meaning m = meaning_of(g, x);
    poly p = poly_of_atom(g, x);
    span s = span_of(g, p);
    bool is_set = integer_is_one(s.least);
    if (m.kind == ATOM_FLOOR) {
        integer divisor = poly_constant_part(g, m.b);
        span remainders = {integer_from(0), integer_plus(divisor, -1)};
        return assume_span(g, m.a, span_add(span_scale(s, divisor), remainders), levels);
    }
    if (m.kind == ATOM_AT_LEAST_ZERO && span_is_point(s))
        return assume_at_least_zero(g, is_set ? m.a : opposite_of(g, m.a), levels);
    if (m.kind == ATOM_IS_ZERO && is_set)
        return assume_span(g, m.a, span_between(0, 0), levels);
    return false;
}

/* Each summand must make up for what the others lack at their greatest. For a 32-bit x, the test
 * x + 5 <= 10 is x + 5 + 2^32 * (x < -5) <= 10: that clears the flag, and then bounds x. */
static void learn_from_summands(algebra *g, poly p, unsigned levels)
{
    for (summands s = summands_of(g, p); next_summand(g, &s);) {
        poly part = poly_scale(g, poly_of_monomial(g, s.monomial), s.factor);
        g->epoch++;
        integer others = span_of(g, poly_subtract(g, p, part)).most;
        assume_at_least_zero(g, poly_shift(g, part, others), levels);
    }
}

static bool assume_at_least_zero(algebra *g, poly p, unsigned levels)
{
    span s = span_of(g, p);
    if (!levels || s.most.negative || !narrow(g, p, (span){integer_from(0), s.most}))
        return false;
    poly primitive = scaled_form_of(g, p).primitive;
    unsigned size = poly_size(g, primitive);
    atom x = 0;
    if (poly_is_atom(g, primitive, &x))
        learn_from_atom(g, x, levels - 1);
    for (int pass = 0; pass < 2 && size > 1 && size <= MOST_LEARNED_SUMMANDS; pass++)
        learn_from_summands(g, p, levels - 1);
    return true;
}

bool assume_flag(algebra *g, poly flag)
{
    bool changed = assume_at_least_zero(g, poly_plus(g, flag, -1), LEARNING_LEVELS);
    g->epoch += changed;
    return changed;
}
