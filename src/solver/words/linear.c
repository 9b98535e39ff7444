#include "solver/words/linear.h"

#include <string.h>

#include "solver/words/flag.h"
#include "solver/words/inequality.h"

enum { WORK_PER_SUMMAND = 8, OLDER_ENGINE = 2, NEWER_ENGINE = 6 };

bool linear_start(linear_problem *l, bool uses_older_engine)
{
    z3_session *z = l->session;
    if (!session_use_solver(z, z3.mk_simple_solver(z->context), 0))
        return false;
    session_set(z, "arith.solver", uses_older_engine ? OLDER_ENGINE : NEWER_ENGINE);
    l->sort = z3.mk_int_sort(z->context);
    return session_succeeded(z) && session_hold(z, z3.sort_to_ast(z->context, l->sort));
}

static void drop_solution(linear_problem *l)
{
    if (l->solution && !l->session->ran_out)
        z3.model_dec_ref(l->session->context, l->solution);
    l->solution = NULL;
}

void linear_free(linear_problem *l)
{
    heap *h = l->algebra->heap;
    drop_solution(l);
    column_free(h, &l->atoms);
    column_free(h, &l->monomials);
    column_free(h, &l->polys);
    vector_free(h, &l->undefined);
    vector_free(h, &l->defined);
    marks_free(h, &l->facts_given);
}

static Z3_ast recalled(const linear_problem *l, const column *c, uint32_t index)
{
    uint32_t position = column_get(c, index);
    return position ? l->session->held.items[position - 1] : NULL;
}

static Z3_ast remember(linear_problem *l, column *c, uint32_t index, Z3_ast ast)
{
    z3_session *z = l->session;
    if (session_hold(z, ast))
        z->failed |= !column_set(z->heap, c, index, (uint32_t)z->held.count);
    return ast;
}

static Z3_ast numeral(linear_problem *l, integer x)
{
    char text[INTEGER_TEXT_BYTES];
    integer_write(x, text);
    return MAKE(l->session, z3.mk_numeral, text, l->sort);
}

/* A Boolean for a flag. Its definition waits, so that nothing recurses on the depth of atoms. */
static Z3_ast atom_name(linear_problem *l, atom x)
{
    z3_session *z = l->session;
    Z3_ast name = recalled(l, &l->atoms, x);
    if (name || z->failed)
        return name;
    bool is_flag = kind_is_flag(meaning_of(l->algebra, x).kind);
    vector_push(z->heap, &l->undefined, x);
    return remember(l, &l->atoms, x,
                    session_fresh_name(z, is_flag ? z3.mk_bool_sort(z->context) : l->sort));
}

static void require_span(linear_problem *l, Z3_ast name, span s)
{
    z3_session *z = l->session;
    Z3_ast least = numeral(l, s.least), most = numeral(l, s.most);
    session_assert(z, MAKE(z, z3.mk_ge, name, least));
    session_assert(z, MAKE(z, z3.mk_le, name, most));
}

static Z3_ast monomial_term(linear_problem *l, monomial m);

static Z3_ast make_monomial(linear_problem *l, monomial m)
{
    algebra *g = l->algebra;
    z3_session *z = l->session;
    atom atoms[MOST_DEGREE];
    unsigned count = monomial_atoms(g, m, atoms), taken = 0;
    if (count == 0)
        return numeral(l, integer_from(1));
    while (taken + 1 < count && !kind_is_flag(meaning_of(g, atoms[taken]).kind))
        taken++;
    atom x = atoms[taken];
    memmove(atoms + taken, atoms + taken + 1, (count - taken - 1) * sizeof *atoms);
    monomial others = monomial_of(g, atoms, count - 1);
    Z3_ast rest = monomial_term(l, others), name = atom_name(l, x);
    if (kind_is_flag(meaning_of(g, x).kind)) {
        Z3_ast zero = numeral(l, integer_from(0));
        name = MAKE(z, z3.mk_ite, name, rest, zero);
    } else if (count > 1) {
        monomial_term(l, monomial_of(g, &x, 1));
        name = session_fresh_name(z, l->sort);
        poly single = poly_of_atom(g, x), other = poly_of_monomial(g, others);
        note_product(g, single, other, poly_of_monomial(g, m));
    }
    require_span(l, name, span_of(g, poly_of_monomial(g, m)));
    return name;
}

static Z3_ast monomial_term(linear_problem *l, monomial m)
{
    Z3_ast known = recalled(l, &l->monomials, m);
    if (known || l->session->failed || !algebra_spend(l->algebra, 1))
        return known;
    return remember(l, &l->monomials, m, make_monomial(l, m));
}

static Z3_ast poly_term(linear_problem *l, poly p)
{
    z3_session *z = l->session;
    Z3_ast sum = recalled(l, &l->polys, p);
    if (sum)
        return sum;
    VECTOR(Z3_ast) parts = {0};
    for (summands s = summands_of(l->algebra, p); next_summand(l->algebra, &s); l->size++) {
        Z3_ast factors[] = {numeral(l, s.factor), NULL};
        factors[1] = monomial_term(l, s.monomial);
        z->failed |= !algebra_spend(l->algebra, WORK_PER_SUMMAND);
        Z3_ast part = s.monomial == MONOMIAL_ONE ? factors[0]
                      : integer_is_one(s.factor) ? factors[1]
                                                 : MAKE(z, z3.mk_mul, 2, factors);
        z->failed |= !vector_push(z->heap, &parts, part);
    }
    sum = parts.count ? MAKE(z, z3.mk_add, (unsigned)parts.count, parts.items)
                      : numeral(l, integer_from(0));
    vector_free(z->heap, &parts);
    return remember(l, &l->polys, p, sum);
}

/* Stated of the primitive part, so that Z3 has one row for all the bounds on it. */
static Z3_ast at_least_zero(linear_problem *l, poly p)
{
    z3_session *z = l->session;
    algebra *g = l->algebra;
    scaled_form form = scaled_form_of(g, p);
    integer target = integer_negate(form.offset);
    bool is_upper = form.scale.negative;
    integer bound =
        is_upper ? integer_floor(target, form.scale) : integer_ceiling(target, form.scale);
    atom x = 0;
    if (poly_is_atom(g, form.primitive, &x) && kind_is_flag(meaning_of(g, x).kind) &&
        integer_equal(bound, integer_from(!is_upper))) {
        Z3_ast flag = atom_name(l, x);
        return is_upper ? MAKE(z, z3.mk_not, flag) : flag;
    }
    Z3_ast left = poly_term(l, form.primitive), right = numeral(l, bound);
    return is_upper ? MAKE(z, z3.mk_le, left, right) : MAKE(z, z3.mk_ge, left, right);
}

static Z3_ast is_set(linear_problem *l, poly flag)
{
    return at_least_zero(l, poly_plus(l->algebra, flag, -1));
}

void linear_require_any(linear_problem *l, const poly *choices, unsigned count)
{
    z3_session *z = l->session;
    Z3_ast any = at_least_zero(l, choices[0]);
    for (unsigned i = 1; i < count; i++) {
        Z3_ast both[] = {any, at_least_zero(l, choices[i])};
        any = MAKE(z, z3.mk_or, 2, both);
    }
    session_assert(z, any);
}

/* Requires 0 <= p < limit, or else that `unless` is at least zero. */
static void require_below(linear_problem *l, poly p, poly limit, poly unless)
{
    poly room = poly_add(l->algebra, opposite_of(l->algebra, p), limit);
    linear_require_any(l, (poly[]){p, unless}, 2);
    linear_require_any(l, (poly[]){room, unless}, 2);
}

static Z3_ast flag_meaning(linear_problem *l, atom_meaning m)
{
    Z3_ast both[2];
    if (m.kind == ATOM_AT_LEAST_ZERO)
        return at_least_zero(l, m.a);
    both[0] = m.kind == ATOM_BOTH ? is_set(l, m.a) : at_least_zero(l, m.a);
    both[1] = m.kind == ATOM_BOTH ? is_set(l, m.b) : at_least_zero(l, poly_negate(l->algebra, m.a));
    return MAKE(l->session, z3.mk_and, 2, both);
}

static void define(linear_problem *l, atom x)
{
    algebra *g = l->algebra;
    z3_session *z = l->session;
    atom_meaning m = meaning_of(g, x);
    poly self = poly_of_atom(g, x), never = opposite_of(g, POLY_ZERO);
    Z3_ast name = atom_name(l, x), meaning = NULL;
    switch ((atom_kind)m.kind) {
    case ATOM_AT_LEAST_ZERO:
    case ATOM_IS_ZERO:
    case ATOM_BOTH:
        meaning = flag_meaning(l, m);
        session_assert(z, MAKE(z, z3.mk_eq, name, meaning));
        break;
    case ATOM_INPUT:
        break;
    case ATOM_NAME:
        require_below(l, poly_subtract(g, self, m.a), POLY_ONE, never);
        break;
    case ATOM_CHOICE:
        require_below(l, poly_subtract(g, self, m.b), POLY_ONE, poly_negate(g, m.a));
        require_below(l, poly_subtract(g, self, m.c), POLY_ONE, poly_plus(g, m.a, -1));
        break;
    case ATOM_FLOOR:
        require_below(l, poly_subtract(g, m.a, poly_multiply(g, self, m.b)), m.b, never);
        break;
    case ATOM_QUOTIENT:
        require_below(l, self, POLY_ONE, poly_plus(g, m.b, -1));
        require_below(l, poly_subtract(g, m.a, poly_multiply(g, self, m.b)), m.b,
                      poly_negate(g, m.b));
        break;
    case ATOM_AND:
        linear_require_any(l, (poly[]){poly_subtract(g, m.a, self)}, 1);
        linear_require_any(l, (poly[]){poly_subtract(g, m.b, self)}, 1);
        break;
    }
}

void linear_mention(linear_problem *l, poly p) { poly_term(l, p); }

bool linear_knows(const linear_problem *l, poly p)
{
    for (summands s = summands_of(l->algebra, p); next_summand(l->algebra, &s);)
        if (s.monomial != MONOMIAL_ONE && !column_get(&l->monomials, s.monomial))
            return false;
    return true;
}

static bool complete(linear_problem *l)
{
    algebra *g = l->algebra;
    while (l->undefined.count && !l->session->failed && algebra_spend(g, 1)) {
        atom x = vector_pop(&l->undefined);
        vector_push(g->heap, &l->defined, x);
        define(l, x);
    }
    for (size_t i = 0; i < g->facts.count && algebra_spend(g, 1); i++) {
        poly fact = g->facts.items[i];
        if (linear_knows(l, fact) && marks_add(g->heap, &l->facts_given, fact))
            linear_require_any(l, &fact, 1);
    }
    return algebra_spend(g, 0) && session_succeeded(l->session);
}

/* Z3 counts for the whole context. */
static uint64_t work_so_far(z3_session *z)
{
    Z3_stats stats = z3.solver_get_statistics(z->context, z->solver);
    if (!session_succeeded(z))
        return 0;
    z3.stats_inc_ref(z->context, stats);
    uint64_t work = 0;
    for (unsigned i = 0; i < z3.stats_size(z->context, stats); i++)
        if (strcmp(z3.stats_get_key(z->context, stats, i), "rlimit count") == 0)
            work = z3.stats_is_uint(z->context, stats, i)
                       ? z3.stats_get_uint_value(z->context, stats, i)
                       : (uint64_t)z3.stats_get_double_value(z->context, stats, i);
    z3.stats_dec_ref(z->context, stats);
    return work;
}

Z3_lbool linear_solve(linear_problem *l, uint64_t effort, uint64_t *work)
{
    z3_session *z = l->session;
    drop_solution(l);
    if (!complete(l))
        return Z3_L_UNDEF;
    uint64_t before = work_so_far(z);
    Z3_lbool result = session_check_watched(z, effort > UINT32_MAX ? 0 : (unsigned)effort, 0);
    if (z->failed || z->ran_out)
        return Z3_L_UNDEF;
    *work += (uint32_t)(work_so_far(z) - before);
    if (result != Z3_L_TRUE)
        return result;
    Z3_model found = z3.solver_get_model(z->context, z->solver);
    if (!session_succeeded(z))
        return Z3_L_UNDEF;
    z3.model_inc_ref(z->context, found);
    l->solution = found;
    return Z3_L_TRUE;
}

/* One that is not in use may have any value. */
static integer monomial_value(linear_problem *l, monomial m)
{
    z3_session *z = l->session;
    Z3_ast name = recalled(l, &l->monomials, m), result = NULL;
    integer value = integer_from(m == MONOMIAL_ONE);
    if (!name || z->failed || !algebra_spend(l->algebra, WORK_PER_SUMMAND))
        return value;
    z3.model_eval(z->context, l->solution, name, true, &result);
    const char *text = session_hold(z, result) ? z3.get_numeral_string(z->context, result) : NULL;
    z->failed |= !session_succeeded(z) || !text || !integer_read(text, &value);
    return z->failed ? integer_from(0) : value;
}

integer linear_value(linear_problem *l, poly p)
{
    integer sum = integer_from(0);
    for (summands s = summands_of(l->algebra, p); next_summand(l->algebra, &s);)
        sum = integer_add(sum, integer_multiply(s.factor, monomial_value(l, s.monomial)));
    return algebra_checked(l->algebra, sum);
}
