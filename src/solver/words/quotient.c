/* Three identities bring the many ways to write one quotient to the same polynomial.
 *
 * Multiples:    floor((d * a + b) / d) = a + floor(b / d). So quotients are remembered by the
 *               dividend modulo d, and congruent dividends get the same remainder, however many
 *               remainders were taken on the way to them.
 * Nesting:      floor((r + floor(n / c)) / d) = floor((c * r + n) / (c * d)). This joins the
 * carries of a long multiplication, and the steps of a compiler's division by 7. Reciprocals:  see
 * by_reciprocal(). */
#include "solver/words/quotient.h"

#include "solver/words/flag.h"
#include "solver/words/inequality.h"

enum { MOST_FORMS = 5, MOST_NESTED_BITS = 280, LEAST_RECIPROCAL_BITS = 6, MOST_CARRIES = 2 };

/* Any fraction has some close convergent. One with a long numerator is an accident. */
enum { MOST_NUMERATOR_BITS = 20 };

typedef struct {
    poly dividend;
    integer divisor;
} fraction;

static span floors_of(span s, integer divisor)
{
    return (span){integer_floor(s.least, divisor), integer_floor(s.most, divisor)};
}

/* Applies the rule of nesting to the newest quotient that is added or subtracted once. */
static bool flatten(algebra *g, fraction *f)
{
    summands inner = {0};
    atom_meaning m = {0};
    for (summands s = summands_of(g, f->dividend); next_summand(g, &s);) {
        atom x = 0;
        if (integer_is_unit(s.factor) && monomial_is_atom(g, s.monomial, &x) &&
            meaning_of(g, x).kind == ATOM_FLOOR) {
            inner = s;
            m = meaning_of(g, x);
        }
    }
    integer divisor = poly_constant_part(g, m.b);
    if (m.kind != ATOM_FLOOR ||
        integer_bits(divisor) + magnitude_bits(g, f->dividend) > MOST_NESTED_BITS ||
        integer_bits(divisor) + integer_bits(f->divisor) > MOST_NESTED_BITS)
        return false;
    poly rest = poly_add_multiple(g, f->dividend, integer_negate(inner.factor),
                                  poly_of_monomial(g, inner.monomial));
    /* -floor(n / c) = floor((c - 1 - n) / c) */
    poly dividend = inner.factor.negative ? poly_shift(g, opposite_of(g, m.a), divisor) : m.a;
    *f = (fraction){poly_add_multiple(g, dividend, divisor, rest),
                    integer_multiply(f->divisor, divisor)};
    return true;
}

static bool is_power_of_two(integer x)
{
    return integer_sign(x) > 0 && integer_equal(x, power_of_two(integer_bits(x) - 1));
}

/* Whether floor(error / divisor) has one value, or one for each sign of the dividend. */
static bool error_is_negligible(algebra *g, fraction f, scaled_form form, integer slope,
                                integer offset)
{
    span all = span_of(g, form.primitive), shift = {offset, offset};
    span errors = floors_of(span_add(span_scale(all, slope), shift), f.divisor);
    if (span_is_point(errors))
        return true;
    integer turn = form.scale.negative
                       ? integer_plus(integer_floor(integer_negate(form.offset), form.scale), 1)
                       : integer_ceiling(integer_negate(form.offset), form.scale);
    span at_turn = span_add(span_scale((span){integer_plus(turn, -1), turn}, slope), shift);
    return integer_is_one(span_size(errors)) && integer_less(all.least, turn) &&
           !integer_less(all.most, turn) && !span_is_point(floors_of(at_turn, f.divisor));
}

/* For any u and d > 0, and with e = d * m - u * c,
 *
 *     floor((m * x + k) / c) = floor((u * x + floor((e * x + d * k) / c)) / d)
 *
 * by the rules of multiples and nesting. If u / d is so close to m / c that the inner quotient is
 * the same for every x, or follows the sign, this is the division that a compiler began with. The
 * candidates are the convergents of the continued fraction: for 0xcccccccd / 2^35, 1/9 and 1/10. */
static bool by_reciprocal(algebra *g, fraction f, poly *result)
{
    scaled_form form = scaled_form_of(g, f.dividend);
    if (g->undoes_reciprocal || !is_power_of_two(f.divisor) ||
        integer_bits(form.scale) < LEAST_RECIPROCAL_BITS ||
        integer_bits(f.divisor) + magnitude_bits(g, f.dividend) > INTEGER_STORED_BITS)
        return false;
    integer size = span_size(span_of(g, form.primitive));
    integer above = form.scale, below = f.divisor;
    integer u = integer_from(1), d = integer_from(0), last_u = d, last_d = u;
    while (algebra_spend(g, 8)) {
        integer digit = integer_floor(above, below), rest = integer_modulo(above, below);
        integer next_u = integer_add(integer_multiply(digit, u), last_u);
        integer next_d = integer_add(integer_multiply(digit, d), last_d);
        last_u = u, last_d = d, u = next_u, d = next_d, above = below, below = rest;
        if (!integer_sign(rest) || integer_less(size, d) || integer_bits(u) > MOST_NUMERATOR_BITS)
            break;
        integer slope =
            integer_subtract(integer_multiply(d, form.scale), integer_multiply(u, f.divisor));
        integer offset = integer_multiply(d, form.offset);
        if (integer_sign(u) && error_is_negligible(g, f, form, slope, offset)) {
            poly error = poly_shift(g, poly_scale(g, form.primitive, slope), offset);
            g->undoes_reciprocal = true;
            poly inner = floor_of(g, error, f.divisor);
            *result = floor_of(g, spanned_sum(g, inner, u, form.primitive), d);
            g->undoes_reciprocal = false;
            return true;
        }
    }
    return false;
}

/* floor((c * a + k) / (c * d)) = floor((a + floor(k / c)) / d) */
static fraction in_lowest_terms(algebra *g, fraction f)
{
    scaled_form form = scaled_form_of(g, f.dividend);
    integer common = integer_gcd(form.scale, f.divisor);
    if (integer_is_one(common))
        return f;
    poly scaled = poly_scale(g, form.primitive, integer_floor(form.scale, common));
    return (fraction){poly_shift(g, scaled, integer_floor(form.offset, common)),
                      integer_floor(f.divisor, common)};
}

/* floor(f) = whole + floor(rest / divisor), and `key` stands for the last. */
typedef struct {
    poly whole, rest;
    uint64_t key;
} congruence_class;

static congruence_class class_of(algebra *g, fraction f)
{
    congruence_class c;
    c.rest = poly_reduce(g, f.dividend, f.divisor, &c.whole);
    c.key = (uint64_t)c.rest << 32 | poly_constant(g, f.divisor);
    return c;
}

static bool recall(algebra *g, congruence_class c, integer divisor, poly *result)
{
    span floors = floors_of(span_of(g, c.rest), divisor);
    const uint64_t *known = map_find(&g->floors, c.key);
    if (span_is_point(floors))
        *result = poly_shift(g, c.whole, floors.least);
    else if (known)
        *result = poly_add(g, c.whole, (poly)*known);
    return span_is_point(floors) || known;
}

/* A quotient with few values is a sum of carries, on which a solver can split cases. */
static poly new_floor(algebra *g, fraction f)
{
    span floors = floors_of(span_of(g, f.dividend), f.divisor);
    if (integer_less(integer_from(MOST_CARRIES), span_size(floors)))
        return atom_within(
            g, (atom_meaning){ATOM_FLOOR, f.dividend, poly_constant(g, f.divisor), POLY_ZERO},
            floors);
    poly sum = poly_constant(g, floors.least);
    for (integer k = floors.most; integer_less(floors.least, k); k = integer_plus(k, -1)) {
        integer threshold = integer_negate(integer_multiply(k, f.divisor));
        sum = poly_add(g, sum, flag_at_least_zero(g, poly_shift(g, f.dividend, threshold)));
    }
    return sum;
}

static poly find_floor(algebra *g, fraction given)
{
    fraction first = in_lowest_terms(g, given), f = first;
    congruence_class classes[MOST_FORMS];
    unsigned count = 0;
    poly result = POLY_ZERO;
    bool found = false;
    do {
        f = in_lowest_terms(g, f);
        classes[count] = class_of(g, f);
        found = recall(g, classes[count], f.divisor, &result) || by_reciprocal(g, f, &result);
    } while (++count < MOST_FORMS && !found && flatten(g, &f));
    if (!found)
        result = new_floor(g, first);
    while (count--)
        map_set(g->heap, &g->floors, classes[count].key,
                poly_subtract(g, result, classes[count].whole));
    return result;
}

poly floor_of(algebra *g, poly p, integer divisor)
{
    if (integer_is_one(divisor) || g->failed)
        return p;
    span floors = floors_of(span_of(g, p), divisor);
    if (span_is_point(floors))
        return poly_constant(g, floors.least);
    poly result = find_floor(g, (fraction){p, divisor});
    narrow(g, result, floors);
    narrow(g, poly_add_multiple(g, p, integer_negate(divisor), result),
           (span){integer_from(0), integer_plus(divisor, -1)});
    return result;
}

poly remainder_of(algebra *g, poly p, integer divisor)
{
    return poly_add_multiple(g, p, integer_negate(divisor), floor_of(g, p, divisor));
}

static bool lies_below(algebra *g, poly p, integer limit)
{
    return is_never_negative(g, p) && is_never_negative(g, poly_shift(g, opposite_of(g, p), limit));
}

poly wrap(algebra *g, poly p, unsigned width, bool is_signed)
{
    integer modulus = power_of_two(width);
    integer bias = is_signed ? power_of_two(width - 1) : integer_from(0);
    poly biased = poly_shift(g, p, bias);
    if (!span_is_point(floors_of(span_of(g, biased), modulus))) {
        if (lies_below(g, biased, modulus))
            return p;
        poly reduced = poly_shift(g, poly_reduce(g, p, modulus, NULL), bias);
        if (reduced != biased && lies_below(g, reduced, modulus))
            return poly_shift(g, reduced, integer_negate(bias));
        if (integer_less(span_size(span_of(g, reduced)), span_size(span_of(g, biased))))
            biased = reduced;
    }
    return poly_shift(g, remainder_of(g, biased, modulus), integer_negate(bias));
}

poly quotient_of(algebra *g, poly p, poly divisor)
{
    span dividends = span_of(g, p), divisors = span_of(g, divisor);
    if (integer_sign(divisors.most) <= 0)
        return POLY_ZERO;
    if (span_is_point(divisors))
        return floor_of(g, p, divisors.least);
    bool is_positive = integer_sign(divisors.least) > 0;
    span quotients =
        span_hull(floors_of(dividends, is_positive ? divisors.least : integer_from(1)),
                  is_positive ? floors_of(dividends, divisors.most) : span_between(0, 0));
    poly quotient = atom_within(g, (atom_meaning){ATOM_QUOTIENT, p, divisor, POLY_ZERO}, quotients);
    poly multiple = spanned_product(g, quotient, divisor), rest = poly_subtract(g, p, multiple);
    if (is_positive)
        narrow_as_fact(g, rest, (span){integer_from(0), integer_plus(divisors.most, -1)});
    if (!dividends.least.negative) {
        narrow_as_fact(g, multiple, (span){integer_from(0), dividends.most});
        narrow_as_fact(g, rest, (span){integer_from(0), dividends.most});
    }
    return quotient;
}
