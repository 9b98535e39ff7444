#include "solver/words/flag.h"

#include "solver/words/inequality.h"

/* A choice is multiplied out, as otherwise + flag * difference, while the difference is so small.
 */
enum { MOST_GATED_SUMMANDS = 40 };

static poly new_flag(algebra *g, atom_kind kind, poly a, poly b)
{
    return atom_within(g, (atom_meaning){kind, a, b, POLY_ZERO}, span_between(0, 1));
}

poly flag_not(algebra *g, poly flag) { return poly_subtract(g, POLY_ONE, flag); }

bool flag_is_literal(algebra *g, poly flag, atom *x, bool *holds)
{
    *holds = poly_is_atom(g, flag, x);
    return (*holds || poly_is_atom(g, flag_not(g, flag), x)) &&
           kind_is_flag(meaning_of(g, *x).kind);
}

poly implied_by(algebra *g, poly flag)
{
    atom x = 0;
    bool holds = false;
    if (!flag_is_literal(g, flag, &x, &holds) || meaning_of(g, x).kind != ATOM_AT_LEAST_ZERO)
        return POLY_ZERO;
    return holds ? meaning_of(g, x).a : opposite_of(g, meaning_of(g, x).a);
}

/* primitive >= bound */
static poly flag_at_least(algebra *g, poly primitive, integer bound)
{
    poly excess = poly_shift(g, primitive, integer_negate(bound));
    if (is_never_negative(g, excess))
        return POLY_ONE;
    if (is_never_negative(g, opposite_of(g, excess)))
        return POLY_ZERO;
    span s = span_of(g, excess);
    if (integer_is_one(span_size(s)) && s.least.negative && !s.most.negative)
        return poly_plus(g, excess, 1);
    return new_flag(g, ATOM_AT_LEAST_ZERO, excess, POLY_ZERO);
}

poly flag_at_least_zero(algebra *g, poly p)
{
    scaled_form form = scaled_form_of(g, p);
    if (form.primitive == POLY_ZERO)
        return form.offset.negative ? POLY_ZERO : POLY_ONE;
    integer target = integer_negate(form.offset);
    if (!form.scale.negative)
        return flag_at_least(g, form.primitive, integer_ceiling(target, form.scale));
    integer above = integer_plus(integer_floor(target, form.scale), 1);
    return flag_not(g, flag_at_least(g, form.primitive, above));
}

poly flag_less(algebra *g, poly p, poly q)
{
    return flag_not(g, flag_at_least_zero(g, spanned_sum(g, p, integer_from(-1), q)));
}

poly flag_is_zero(algebra *g, poly p)
{
    scaled_form form = scaled_form_of(g, p);
    if (form.primitive == POLY_ZERO)
        return integer_sign(form.offset) ? POLY_ZERO : POLY_ONE;
    if (integer_sign(integer_modulo(form.offset, form.scale)))
        return POLY_ZERO;
    p = poly_shift(g, form.primitive, integer_floor(form.offset, form.scale));
    if (is_never_negative(g, p))
        return flag_at_least_zero(g, poly_negate(g, p));
    if (is_never_negative(g, poly_negate(g, p)))
        return flag_at_least_zero(g, p);
    return new_flag(g, ATOM_IS_ZERO, p, POLY_ZERO);
}

poly flag_both(algebra *g, poly first, poly second)
{
    poly older = first < second ? first : second, newer = first < second ? second : first;
    if (older == POLY_ZERO || older == flag_not(g, newer))
        return POLY_ZERO;
    return older == POLY_ONE || older == newer ? newer : new_flag(g, ATOM_BOTH, older, newer);
}

/* Where the flag says that e >= 0, the arm is at least arm - e and at most arm + e. So in
 * `x >= n ? x - n : x` neither arm is negative, and the second is below n. */
static span span_where(algebra *g, poly flag, poly arm)
{
    poly excess = implied_by(g, flag);
    span s = span_of(g, arm);
    return (span){integer_max(s.least, span_of(g, poly_subtract(g, arm, excess)).least),
                  integer_min(s.most, span_of(g, poly_add(g, arm, excess)).most)};
}

poly choose(algebra *g, poly flag, poly then, poly otherwise)
{
    if (flag == POLY_ONE || flag == POLY_ZERO || then == otherwise)
        return flag == POLY_ZERO ? otherwise : then;
    atom x = 0;
    bool holds = false, is_literal = flag_is_literal(g, flag, &x, &holds);
    if (is_literal && !holds)
        return choose(g, flag_not(g, flag), otherwise, then);
    span s = span_hull(span_where(g, flag, then), span_where(g, flag_not(g, flag), otherwise));
    if (integer_less(s.most, s.least))
        s = span_of(g, then); /* no input is left */
    poly difference = poly_subtract(g, then, otherwise);
    if (!poly_is_constant(g, difference) && (!is_literal || poly_degree(g, difference, true) > 1 ||
                                             poly_size(g, difference) > MOST_GATED_SUMMANDS))
        return atom_within(g, (atom_meaning){ATOM_CHOICE, flag, then, otherwise}, s);
    poly chosen = poly_add(g, otherwise, poly_multiply(g, flag, difference));
    narrow_as_fact(g, chosen, s);
    return chosen;
}
