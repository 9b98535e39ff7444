#include "solver/words/span.h"

span span_between(int64_t least, int64_t most)
{
    return (span){integer_from(least), integer_from(most)};
}

span span_add(span a, span b)
{
    return (span){integer_add(a.least, b.least), integer_add(a.most, b.most)};
}

span span_scale(span s, integer k)
{
    integer first = integer_multiply(s.least, k), second = integer_multiply(s.most, k);
    return k.negative ? (span){second, first} : (span){first, second};
}

span span_hull(span a, span b)
{
    return (span){integer_min(a.least, b.least), integer_max(a.most, b.most)};
}

span span_multiply(span a, span b)
{
    return span_hull(span_scale(a, b.least), span_scale(a, b.most));
}

static span checked(algebra *g, span s)
{
    return (span){algebra_checked(g, s.least), algebra_checked(g, s.most)};
}

static poly find_primitive(algebra *g, poly p)
{
    integer common = integer_from(0);
    summands s = summands_of(g, p);
    while (next_summand(g, &s))
        if (s.monomial != MONOMIAL_ONE && !integer_is_one(common))
            common = integer_gcd(common, s.factor);
    if (s.factor.negative)
        common = integer_negate(common);
    size_t begun = poly_begin(g);
    for (s = summands_of(g, p); next_summand(g, &s);)
        if (s.monomial != MONOMIAL_ONE)
            poly_append(g, s.monomial,
                        integer_is_one(common) ? s.factor : integer_floor(s.factor, common));
    return poly_end(g, begun);
}

scaled_form scaled_form_of(algebra *g, poly p)
{
    scaled_form form = {column_get(&g->primitives, p), integer_from(1), poly_constant_part(g, p)};
    if (poly_is_constant(g, p))
        return form;
    if (!form.primitive) {
        form.primitive = find_primitive(g, p);
        column_set(g->heap, &g->primitives, p, form.primitive);
    }
    summands first = summands_of(g, form.primitive);
    if (form.primitive != p && next_summand(g, &first))
        form.scale = integer_floor(poly_factor_of(g, p, first.monomial), first.factor);
    return form;
}

static known_span *stored(const algebra *g, poly primitive)
{
    uint32_t position = column_get(&g->span_of, primitive);
    return position ? &g->spans.items[position - 1] : NULL;
}

/* An empty meet shows that no input is left, so either span will do. */
static bool store_meet(algebra *g, poly primitive, span s)
{
    known_span *known = stored(g, primitive);
    s = checked(g, s);
    if (!known) {
        if (vector_push(g->heap, &g->spans, (known_span){s, 0}))
            column_set(g->heap, &g->span_of, primitive, (uint32_t)g->spans.count);
        return true;
    }
    span met = {integer_max(known->span.least, s.least), integer_min(known->span.most, s.most)};
    if (integer_less(met.most, met.least) || integer_equal(span_size(met), span_size(known->span)))
        return false;
    known->span = met;
    return true;
}

static span monomial_span(algebra *g, monomial m)
{
    atom atoms[MOST_DEGREE];
    span all = span_between(1, 1);
    for (unsigned i = monomial_atoms(g, m, atoms); i-- > 0;) {
        const known_span *known = stored(g, poly_of_atom(g, atoms[i]));
        g->failed |= !known;
        if (known)
            all = checked(g, span_multiply(all, known->span));
    }
    return all;
}

static span primitive_span(algebra *g, poly primitive)
{
    known_span *known = stored(g, primitive);
    if (known && known->epoch == g->epoch)
        return known->span;
    span sum = span_between(0, 0);
    for (summands s = summands_of(g, primitive); next_summand(g, &s);) {
        poly alone = poly_of_monomial(g, s.monomial);
        span part = alone == primitive ? monomial_span(g, s.monomial) : primitive_span(g, alone);
        sum = span_add(sum, span_scale(part, s.factor));
    }
    store_meet(g, primitive, sum);
    known = stored(g, primitive);
    if (!known)
        return span_between(0, 0);
    known->epoch = g->epoch;
    return known->span;
}

span span_of(algebra *g, poly p)
{
    scaled_form form = scaled_form_of(g, p);
    span offset = {form.offset, form.offset};
    if (form.primitive == POLY_ZERO)
        return offset;
    return checked(g, span_add(span_scale(primitive_span(g, form.primitive), form.scale), offset));
}

unsigned magnitude_bits(algebra *g, poly p)
{
    unsigned most = 0;
    for (summands s = summands_of(g, p); next_summand(g, &s);) {
        span part = span_of(g, poly_of_monomial(g, s.monomial));
        integer largest = integer_max(integer_negate(part.least), part.most);
        unsigned bits = integer_bits(s.factor) + integer_bits(largest);
        most = bits > most ? bits : most;
    }
    return most;
}

bool narrow(algebra *g, poly p, span s)
{
    scaled_form form = scaled_form_of(g, p);
    if (form.primitive == POLY_ZERO)
        return false;
    integer low = integer_subtract(form.scale.negative ? s.most : s.least, form.offset);
    integer high = integer_subtract(form.scale.negative ? s.least : s.most, form.offset);
    primitive_span(g, form.primitive);
    return !g->failed &&
           store_meet(g, form.primitive,
                      (span){integer_ceiling(low, form.scale), integer_floor(high, form.scale)});
}

void narrow_as_fact(algebra *g, poly p, span s)
{
    span before = span_of(g, p);
    narrow(g, p, s);
    if (integer_less(before.least, s.least))
        vector_push(g->heap, &g->facts, poly_shift(g, p, integer_negate(s.least)));
    if (integer_less(s.most, before.most))
        vector_push(g->heap, &g->facts, poly_shift(g, poly_negate(g, p), s.most));
}

poly atom_within(algebra *g, atom_meaning meaning, span s)
{
    poly p = poly_new_atom(g, meaning);
    if (p != POLY_ZERO)
        store_meet(g, p, s);
    s = span_of(g, p);
    return span_is_point(s) ? poly_constant(g, s.least) : p;
}

poly spanned_sum(algebra *g, poly p, integer k, poly q)
{
    poly sum = poly_add_multiple(g, p, k, q);
    if (!g->failed && !poly_is_constant(g, p) && !poly_is_constant(g, q))
        narrow(g, sum, span_add(span_of(g, p), span_scale(span_of(g, q), k)));
    return sum;
}

void note_product(algebra *g, poly p, poly q, poly result)
{
    const uint32_t words[] = {p < q ? p : q, p < q ? q : p, result};
    if (poly_degree(g, p, false) && poly_degree(g, q, false))
        intern(g->heap, &g->products, words, COUNT_OF(words));
}

product product_at(const algebra *g, uint32_t number)
{
    const uint32_t *words = interned(&g->products, number);
    return (product){words[0], words[1], words[2]};
}

poly spanned_product(algebra *g, poly p, poly q)
{
    poly result = poly_multiply(g, p, q);
    span s = span_multiply(span_of(g, p), span_of(g, q));
    if (p == q)
        s.least = integer_max(s.least, integer_from(0));
    narrow_as_fact(g, result, s);
    note_product(g, p, q, result);
    return result;
}
