/* A polynomial is stored as its summands, each a monomial, a header and the factor's limbs. */
#include "solver/words/polynomial.h"

#include <string.h>

enum { HEADER_WORDS = 2, WORK_PER_POLYNOMIAL = 4, WORK_PER_POLL = 4096 };

void algebra_start(algebra *g, budget *b, uint64_t most_work)
{
    *g = (algebra){.heap = b->heap, .budget = b, .most_work = most_work, .epoch = 1};
    const uint32_t one[] = {MONOMIAL_ONE, 1 << 1, 1};
    intern(g->heap, &g->monomials, NULL, 0);
    intern(g->heap, &g->polys, NULL, 0);
    intern(g->heap, &g->polys, one, COUNT_OF(one));
    g->failed = g->heap->exhausted;
}

void algebra_free(algebra *g)
{
    heap *h = g->heap;
    interner_free(h, &g->atoms);
    interner_free(h, &g->monomials);
    interner_free(h, &g->polys);
    interner_free(h, &g->products);
    column_free(h, &g->alone);
    vector_free(h, &g->stream);
    column_free(h, &g->primitives);
    column_free(h, &g->span_of);
    vector_free(h, &g->spans);
    vector_free(h, &g->facts);
    map_free(h, &g->floors);
}

bool algebra_spend(algebra *g, uint64_t work)
{
    bool polls = g->work / WORK_PER_POLL != (g->work + work) / WORK_PER_POLL;
    g->work += work;
    g->failed = g->failed || g->heap->exhausted || g->work > g->most_work ||
                (polls && !budget_has_room(g->budget, g->polys.words.count * sizeof(uint32_t)));
    return !g->failed;
}

integer algebra_checked(algebra *g, integer x)
{
    if (integer_bits(x) <= INTEGER_STORED_BITS)
        return x;
    g->failed = true;
    return integer_from(0);
}

summands summands_of(const algebra *g, poly p)
{
    return (summands){.at = interned_start(&g->polys, p), .end = g->polys.ends.items[p]};
}

bool next_summand(const algebra *g, summands *s)
{
    if (s->at == s->end)
        return false;
    const uint32_t *words = &g->polys.words.items[s->at];
    s->monomial = words[0];
    s->factor.negative = words[1] & 1;
    s->factor.length = words[1] >> 1;
    memcpy(s->factor.limbs, words + HEADER_WORDS, s->factor.length * sizeof *words);
    s->at += HEADER_WORDS + s->factor.length;
    return true;
}

unsigned poly_size(const algebra *g, poly p)
{
    unsigned size = 0;
    for (summands s = summands_of(g, p); next_summand(g, &s);)
        size++;
    return size;
}

summands poly_leader(const algebra *g, poly p)
{
    summands s = summands_of(g, p);
    while (next_summand(g, &s))
        continue;
    return s;
}

void poly_append(algebra *g, monomial m, integer factor)
{
    factor = algebra_checked(g, factor);
    size_t end = g->stream.count + HEADER_WORDS + factor.length;
    if (!algebra_spend(g, 1) || !factor.length || !vector_reserve(g->heap, &g->stream, end))
        return;
    uint32_t *words = &g->stream.items[g->stream.count];
    words[0] = m;
    words[1] = factor.length << 1 | factor.negative;
    memcpy(words + HEADER_WORDS, factor.limbs, factor.length * sizeof *words);
    g->stream.count = end;
}

poly poly_end(algebra *g, size_t begun)
{
    size_t count = g->stream.count - begun;
    g->stream.count = begun;
    if (!algebra_spend(g, WORK_PER_POLYNOMIAL) || !count)
        return POLY_ZERO;
    return intern(g->heap, &g->polys, g->stream.items + begun, count);
}

static poly single_summand(algebra *g, monomial m, integer factor)
{
    size_t begun = poly_begin(g);
    poly_append(g, m, factor);
    return poly_end(g, begun);
}

unsigned monomial_atoms(const algebra *g, monomial m, atom atoms[MOST_DEGREE])
{
    size_t count = interned_length(&g->monomials, m);
    memcpy(atoms, interned(&g->monomials, m), count * sizeof *atoms);
    return (unsigned)count;
}

monomial monomial_of(algebra *g, const atom *atoms, unsigned count)
{
    return intern(g->heap, &g->monomials, atoms, count);
}

atom_meaning meaning_of(const algebra *g, atom x)
{
    const uint32_t *words = interned(&g->atoms, x);
    return (atom_meaning){words[0], words[1], words[2], words[3]};
}

poly poly_of_monomial(algebra *g, monomial m)
{
    if (!column_get(&g->alone, m))
        column_set(g->heap, &g->alone, m, single_summand(g, m, integer_from(1)));
    return column_get(&g->alone, m);
}

poly poly_of_atom(algebra *g, atom x) { return poly_of_monomial(g, monomial_of(g, &x, 1)); }
poly poly_constant(algebra *g, integer value) { return single_summand(g, MONOMIAL_ONE, value); }

poly poly_new_atom(algebra *g, atom_meaning meaning)
{
    const uint32_t words[] = {meaning.kind, meaning.a, meaning.b, meaning.c};
    return poly_of_atom(g, intern(g->heap, &g->atoms, words, COUNT_OF(words)));
}

bool monomial_is_atom(const algebra *g, monomial m, atom *x)
{
    if (interned_length(&g->monomials, m) != 1)
        return false;
    *x = *interned(&g->monomials, m);
    return true;
}

bool poly_is_atom(const algebra *g, poly p, atom *x)
{
    summands s = summands_of(g, p);
    return next_summand(g, &s) && s.at == s.end && integer_is_one(s.factor) &&
           monomial_is_atom(g, s.monomial, x);
}

atom poly_newest_atom(const algebra *g, poly p)
{
    atom newest = 0, atoms[MOST_DEGREE];
    for (summands s = summands_of(g, p); next_summand(g, &s);) {
        unsigned count = monomial_atoms(g, s.monomial, atoms);
        if (count && newest < atoms[count - 1])
            newest = atoms[count - 1];
    }
    return newest;
}

bool poly_is_constant(const algebra *g, poly p)
{
    summands s = summands_of(g, p);
    return !next_summand(g, &s) || (s.monomial == MONOMIAL_ONE && s.at == s.end);
}

integer poly_factor_of(const algebra *g, poly p, monomial m)
{
    for (summands s = summands_of(g, p); next_summand(g, &s) && s.monomial <= m;)
        if (s.monomial == m)
            return s.factor;
    return integer_from(0);
}

integer poly_constant_part(const algebra *g, poly p) { return poly_factor_of(g, p, MONOMIAL_ONE); }

unsigned poly_degree(const algebra *g, poly p, bool in_flags)
{
    unsigned most = 0;
    for (summands s = summands_of(g, p); next_summand(g, &s);) {
        atom atoms[MOST_DEGREE];
        unsigned degree = 0;
        for (unsigned i = monomial_atoms(g, s.monomial, atoms); i-- > 0;)
            degree += kind_is_flag(meaning_of(g, atoms[i]).kind) == in_flags;
        most = degree > most ? degree : most;
    }
    return most;
}

poly poly_add_multiple(algebra *g, poly p, integer k, poly q)
{
    if (q == POLY_ZERO || !k.length || (p == POLY_ZERO && integer_is_one(k)))
        return k.length && q != POLY_ZERO ? q : p;
    k = algebra_checked(g, k);
    size_t begun = poly_begin(g);
    summands left = summands_of(g, p), right = summands_of(g, q);
    bool has_left = next_summand(g, &left), has_right = next_summand(g, &right);
    while (has_left || has_right) {
        bool takes_left = has_left && (!has_right || left.monomial <= right.monomial);
        bool takes_right = has_right && (!has_left || right.monomial <= left.monomial);
        integer factor = takes_right ? integer_multiply(k, right.factor) : left.factor;
        poly_append(g, takes_left ? left.monomial : right.monomial,
                    takes_left && takes_right ? integer_add(left.factor, factor) : factor);
        has_left = takes_left ? next_summand(g, &left) : has_left;
        has_right = takes_right ? next_summand(g, &right) : has_right;
    }
    return poly_end(g, begun);
}

poly poly_add(algebra *g, poly p, poly q) { return poly_add_multiple(g, p, integer_from(1), q); }
poly poly_negate(algebra *g, poly p) { return poly_subtract(g, POLY_ZERO, p); }
poly poly_scale(algebra *g, poly p, integer k) { return poly_add_multiple(g, POLY_ZERO, k, p); }
poly poly_shift(algebra *g, poly p, integer k) { return poly_add_multiple(g, p, k, POLY_ONE); }
poly poly_plus(algebra *g, poly p, int64_t k) { return poly_shift(g, p, integer_from(k)); }

poly poly_subtract(algebra *g, poly p, poly q)
{
    return poly_add_multiple(g, p, integer_from(-1), q);
}

/* The square of a flag is the flag. */
static monomial multiply_monomials(algebra *g, monomial m, monomial n)
{
    atom left[MOST_DEGREE], right[MOST_DEGREE], merged[2 * MOST_DEGREE];
    unsigned left_count = monomial_atoms(g, m, left), right_count = monomial_atoms(g, n, right);
    unsigned count = 0;
    for (unsigned i = 0, j = 0; i < left_count || j < right_count;) {
        bool takes_left = j == right_count || (i < left_count && left[i] <= right[j]);
        atom x = takes_left ? left[i++] : right[j++];
        if (!count || merged[count - 1] != x || !kind_is_flag(meaning_of(g, x).kind))
            merged[count++] = x;
    }
    g->failed |= count > MOST_DEGREE;
    return g->failed ? MONOMIAL_ONE : monomial_of(g, merged, count);
}

typedef struct {
    monomial monomial;
    integer factor;
} summand;

/* Adds summands that come in any order, as a binary counter adds ones: a merge sort. */
typedef struct {
    poly parts[32];
    uint32_t count;
} total;

static void total_add(algebra *g, total *t, summand s)
{
    poly carried = single_summand(g, s.monomial, s.factor);
    unsigned level = 0;
    for (; t->count >> level & 1; level++)
        carried = poly_add(g, t->parts[level], carried);
    t->parts[level] = carried;
    t->count++;
}

static poly total_end(algebra *g, const total *t)
{
    poly sum = POLY_ZERO;
    for (unsigned level = 0; t->count >> level; level++)
        if (t->count >> level & 1)
            sum = poly_add(g, t->parts[level], sum);
    return sum;
}

poly poly_multiply(algebra *g, poly p, poly q)
{
    if (poly_is_constant(g, p))
        return poly_scale(g, q, poly_constant_part(g, p));
    if (poly_is_constant(g, q))
        return poly_scale(g, p, poly_constant_part(g, q));
    total sum = {0};
    for (summands left = summands_of(g, p); next_summand(g, &left);)
        for (summands right = summands_of(g, q); !g->failed && next_summand(g, &right);)
            total_add(g, &sum,
                      (summand){multiply_monomials(g, left.monomial, right.monomial),
                                integer_multiply(left.factor, right.factor)});
    return total_end(g, &sum);
}

poly poly_reduce(algebra *g, poly p, integer divisor, poly *quotient)
{
    integer half = integer_floor(divisor, integer_from(2));
    size_t begun = poly_begin(g);
    for (summands s = summands_of(g, p); next_summand(g, &s);)
        poly_append(g, s.monomial, integer_floor(integer_add(s.factor, half), divisor));
    poly whole = poly_end(g, begun);
    if (quotient)
        *quotient = whole;
    return whole == POLY_ZERO ? p : poly_add_multiple(g, p, integer_negate(divisor), whole);
}

static bool divide_monomial(algebra *g, monomial m, monomial divisor, monomial *quotient)
{
    atom atoms[MOST_DEGREE], removed[MOST_DEGREE];
    unsigned count = monomial_atoms(g, m, atoms), wanted = monomial_atoms(g, divisor, removed);
    unsigned kept = 0, found = 0;
    for (unsigned i = 0; i < count; i++) {
        if (found < wanted && atoms[i] == removed[found])
            found++;
        else
            atoms[kept++] = atoms[i];
    }
    if (found == wanted)
        *quotient = monomial_of(g, atoms, kept);
    return found == wanted;
}

poly poly_cofactor(algebra *g, poly p, monomial m, integer factor)
{
    total sum = {0};
    monomial rest = MONOMIAL_ONE;
    for (summands s = summands_of(g, p); algebra_spend(g, 1) && next_summand(g, &s);)
        if (divide_monomial(g, s.monomial, m, &rest) &&
            !integer_sign(integer_modulo(s.factor, factor)))
            total_add(g, &sum, (summand){rest, integer_floor(s.factor, factor)});
    return total_end(g, &sum);
}
