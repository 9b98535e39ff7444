/* There are two families.
 *
 * Signs. For constants j and k, (a - j) * (b - k) is linear in a, b and a * b, and its sign follows
 * from those of its factors. With j and k among 0, 1, -1 and the ends of the spans, that gives the
 * rules of signs, zero and one, and the tightest linear bounds.
 *
 * Order. If 0 <= a <= c and 0 <= b <= d, then a * b <= c * d; and if a < c, by at least d.
 *
 * The first is also applied to products that the program never computes. Two remainders by m differ
 * by (q1 - q2) * m, which the rule of signs makes zero, or at least m in magnitude. That is the
 * uniqueness of quotient and remainder. So wherever a comparison's products have a common factor,
 * it is taken out; and a comparison of quotients is multiplied by their divisor. */
#include "solver/words/lemmas.h"

#include "solver/words/inequality.h"

enum { MOST_PAIRED_PRODUCTS = 64, MOST_PRODUCTS = 400, MOST_LEMMAS_AT_ONCE = 64 };

typedef struct {
    poly poly;
    integer value;
} valued;

typedef struct {
    valued a, b, result;
} valued_product;

typedef VECTOR(valued_product) valued_products;

static bool is_wrong(const valued_product *p)
{
    return !integer_equal(integer_multiply(p->a.value, p->b.value), p->result.value);
}

static poly signed_by(algebra *g, int sign, poly p) { return sign < 0 ? poly_negate(g, p) : p; }

/* Whether the solution gives (a - j) * (b - k) a sign that its factors rule out. */
static bool breaks_signs(const valued_product *p, integer j, integer k)
{
    integer linear = integer_add(integer_multiply(j, p->b.value), integer_multiply(k, p->a.value));
    integer shifted =
        integer_add(integer_subtract(p->result.value, linear), integer_multiply(j, k));
    int wanted = integer_compare(p->a.value, j) * integer_compare(p->b.value, k);
    return integer_sign(shifted) && integer_sign(shifted) != wanted;
}

static void require_signs(linear_problem *l, const valued_product *p, integer j, integer k)
{
    algebra *g = l->algebra;
    poly a = poly_shift(g, p->a.poly, integer_negate(j));
    poly b = poly_shift(g, p->b.poly, integer_negate(k));
    poly shifted = poly_add_multiple(g, p->result.poly, integer_negate(j), p->b.poly);
    shifted = poly_add_multiple(g, shifted, integer_negate(k), a);
    for (int a_sign = -1; a_sign <= 1; a_sign += 2) {
        for (int b_sign = -1; b_sign <= 1; b_sign += 2) {
            poly choices[3];
            choices[0] = opposite_of(g, signed_by(g, a_sign, a));
            choices[1] = opposite_of(g, signed_by(g, b_sign, b));
            choices[2] = signed_by(g, a_sign * b_sign, shifted);
            if (span_of(g, choices[0]).least.negative && span_of(g, choices[1]).least.negative)
                linear_require_any(l, choices, 3);
        }
    }
}

enum { LANDMARKS = 5 };

static void find_landmarks(algebra *g, poly p, integer landmarks[LANDMARKS])
{
    span s = span_of(g, p);
    const integer all[LANDMARKS] = {integer_from(0), integer_from(1), integer_from(-1), s.least,
                                    s.most};
    for (unsigned i = 0; i < LANDMARKS; i++)
        landmarks[i] = integer_min(integer_max(all[i], s.least), s.most);
}

static bool add_sign_lemma(linear_problem *l, const valued_product *p)
{
    integer of_a[LANDMARKS], of_b[LANDMARKS];
    find_landmarks(l->algebra, p->a.poly, of_a);
    find_landmarks(l->algebra, p->b.poly, of_b);
    for (unsigned sum = 0; sum <= 2 * (LANDMARKS - 1); sum++) {
        for (unsigned i = 0; i < LANDMARKS && i <= sum; i++) {
            if (sum - i < LANDMARKS && breaks_signs(p, of_a[i], of_b[sum - i])) {
                require_signs(l, p, of_a[i], of_b[sum - i]);
                return true;
            }
        }
    }
    return false;
}

static valued negated(algebra *g, valued x)
{
    return (valued){poly_negate(g, x.poly), integer_negate(x.value)};
}

/* The same product, with factors that are not negative in this solution. */
static valued_product in_magnitudes(algebra *g, valued_product p)
{
    if (p.a.value.negative != p.b.value.negative)
        p.result = negated(g, p.result);
    p.a = p.a.value.negative ? negated(g, p.a) : p.a;
    p.b = p.b.value.negative ? negated(g, p.b) : p.b;
    return p;
}

static bool add_order_lemma(linear_problem *l, const valued_product *low,
                            const valued_product *high)
{
    algebra *g = l->algebra;
    int order = integer_compare(low->a.value, high->a.value);
    integer gap = integer_subtract(high->result.value, low->result.value);
    if (order > 0 || integer_less(high->b.value, low->b.value) ||
        !integer_less(gap, order ? high->b.value : integer_from(0)))
        return false;
    poly choices[5], a_excess = poly_subtract(g, low->a.poly, high->a.poly);
    choices[0] = opposite_of(g, low->a.poly);
    choices[1] = opposite_of(g, low->b.poly);
    choices[2] = poly_plus(g, poly_subtract(g, low->b.poly, high->b.poly), -1);
    choices[3] = poly_plus(g, a_excess, -1);
    choices[4] = poly_subtract(g, high->result.poly, low->result.poly);
    linear_require_any(l, choices, COUNT_OF(choices));
    choices[3] = a_excess;
    choices[4] = poly_subtract(g, choices[4], high->b.poly);
    linear_require_any(l, choices, COUNT_OF(choices));
    return true;
}

static valued_product commuted(valued_product p) { return (valued_product){p.b, p.a, p.result}; }

static unsigned add_order_lemmas(linear_problem *l, valued_products *all)
{
    size_t count = all->count < MOST_PAIRED_PRODUCTS ? all->count : MOST_PAIRED_PRODUCTS;
    unsigned added = 0;
    for (size_t i = 0; i < count; i++)
        all->items[i] = in_magnitudes(l->algebra, all->items[i]);
    for (size_t i = 0; i < count && added < MOST_LEMMAS_AT_ONCE; i++) {
        for (size_t j = 0; j < count && algebra_spend(l->algebra, 4); j++) {
            valued_product low[] = {all->items[i], commuted(all->items[i])};
            valued_product high[] = {all->items[j], commuted(all->items[j])};
            bool found = false;
            for (unsigned way = 0; way < 4 && !found; way++)
                found = add_order_lemma(l, &low[way / 2], &high[way % 2]);
            added += found;
        }
    }
    return added;
}

static bool can_multiply(algebra *g, poly p, poly q)
{
    return poly_size(g, p) * poly_size(g, q) <= MOST_PRODUCTS &&
           poly_degree(g, p, true) + poly_degree(g, q, true) <= MOST_DEGREE / 2 &&
           poly_degree(g, p, false) + poly_degree(g, q, false) <= MOST_DEGREE / 2 &&
           magnitude_bits(g, p) + magnitude_bits(g, q) <= INTEGER_STORED_BITS - 32;
}

/* By long division. Any cofactor gives a true product, so it does not matter if the division is not
 * exact. */
static void take_out(linear_problem *l, poly p, poly factor)
{
    algebra *g = l->algebra;
    summands leader = poly_leader(g, factor);
    poly cofactor = POLY_ZERO, result = POLY_ZERO;
    for (unsigned degree = poly_degree(g, p, false); degree > 0; degree--) {
        poly more = poly_cofactor(g, poly_subtract(g, p, result), leader.monomial, leader.factor);
        if (more == POLY_ZERO || !can_multiply(g, poly_add(g, cofactor, more), factor))
            break;
        cofactor = poly_add(g, cofactor, more);
        result = poly_multiply(g, cofactor, factor);
    }
    if (poly_size(g, cofactor) > 1 && linear_knows(l, result))
        note_product(g, cofactor, factor, result);
}

static void multiply_through(linear_problem *l, poly p)
{
    algebra *g = l->algebra;
    for (summands s = summands_of(g, p); next_summand(g, &s);) {
        atom atoms[MOST_DEGREE];
        for (unsigned i = monomial_atoms(g, s.monomial, atoms); i-- > 0;) {
            atom_meaning m = meaning_of(g, atoms[i]);
            if (m.kind != ATOM_QUOTIENT || !can_multiply(g, p, m.b) ||
                interner_count(&g->products) >= MOST_PRODUCTS)
                continue;
            poly result = poly_multiply(g, p, m.b);
            note_product(g, p, m.b, result);
            linear_mention(l, result);
        }
    }
}

static void derive_products(linear_problem *l)
{
    algebra *g = l->algebra;
    numbers factors = {0};
    marks seen = {0};
    for (uint32_t i = 0; i < interner_count(&g->products); i++) {
        product p = product_at(g, i);
        for (int side = 0; side < 2 && linear_knows(l, p.result); side++)
            if (marks_add(g->heap, &seen, side ? p.a : p.b))
                vector_push(g->heap, &factors, side ? p.a : p.b);
    }
    for (size_t i = 0; i < l->defined.count; i++) {
        atom_meaning m = meaning_of(g, l->defined.items[i]);
        bool compares = m.kind == ATOM_AT_LEAST_ZERO || m.kind == ATOM_IS_ZERO;
        if (compares && poly_degree(g, m.a, false) == 1)
            multiply_through(l, m.a);
        if (!compares || poly_degree(g, m.a, false) < 2)
            continue;
        for (size_t k = 0; k < factors.count && interner_count(&g->products) < MOST_PRODUCTS; k++)
            take_out(l, m.a, factors.items[k]);
    }
    for (uint32_t i = 0; i < interner_count(&g->products) && i < MOST_PRODUCTS; i++) {
        product p = product_at(g, i);
        if (linear_knows(l, p.result)) {
            linear_mention(l, p.a);
            linear_mention(l, p.b);
        }
    }
    vector_free(g->heap, &factors);
    marks_free(g->heap, &seen);
}

static valued with_value(linear_problem *l, poly p) { return (valued){p, linear_value(l, p)}; }

static void evaluate_products(linear_problem *l, valued_products *all)
{
    algebra *g = l->algebra;
    for (uint32_t i = 0; i < interner_count(&g->products) && all->count < MOST_PRODUCTS; i++) {
        product p = product_at(g, i);
        if (linear_knows(l, p.result) && linear_knows(l, p.a) && linear_knows(l, p.b))
            vector_push(
                g->heap, all,
                (valued_product){with_value(l, p.a), with_value(l, p.b), with_value(l, p.result)});
    }
}

lemma_kind add_lemmas(linear_problem *l)
{
    if (!l->has_derived_products) {
        l->has_derived_products = true;
        derive_products(l);
        return interner_count(&l->algebra->products) ? LEMMAS_GENERAL : LEMMAS_NONE;
    }
    valued_products all = {0};
    evaluate_products(l, &all);
    unsigned added = 0;
    for (size_t i = 0; i < all.count && added < MOST_LEMMAS_AT_ONCE; i++)
        added += is_wrong(&all.items[i]) && add_sign_lemma(l, &all.items[i]);
    added = added ? added : add_order_lemmas(l, &all);
    lemma_kind kind = added ? LEMMAS_GENERAL : LEMMAS_NONE;
    for (size_t i = 0; i < all.count && !added; i++) {
        const valued_product *p = &all.items[i];
        if (is_wrong(p)) {
            require_signs(l, p, p->a.value, p->b.value);
            kind = LEMMAS_AT_POINT;
        }
    }
    vector_free(l->algebra->heap, &all);
    return kind;
}
