/* Polynomials must have the values of their terms, and every span, fact and lemma must hold on
 * every input. The oracle is the evaluation of terms. */

#include "common/unit.h"
#include "expr/wide.h"
#include "solver/random_arithmetic.h"
#include "solver/words/lemmas.h"
#include "solver/words/translate.h"
#include "support/hash.h"

enum { ALL = TERM_MAX_BITS, MOST_ATOMS = 4096, MOST_WORK = 400000 };

static wide as_wide(integer x)
{
    wide magnitude = {{0}}, zero = {{0}};
    for (unsigned i = 0; i < x.length; i++)
        magnitude.words[i / 2] |= (uint64_t)x.limbs[i] << i % 2 * 32;
    return x.negative ? wide_apply(OP_SUB, ALL, ALL, &zero, &magnitude) : magnitude;
}

static integer random_integer(generator *g)
{
    uint64_t words[3];
    for (unsigned i = 0; i < COUNT_OF(words); i++)
        words[i] = random_value(g, 64);
    integer x = integer_from_words(words, 1 + pick(g, COUNT_OF(words)));
    return pick(g, 2) ? x : integer_negate(x);
}

static void expect_as_wide(term_op op, integer a, integer b, integer result)
{
    wide x = as_wide(a), y = as_wide(b), got = as_wide(result);
    wide expected = wide_apply(op, ALL, ALL, &x, &y);
    assert_memory_equal(&got, &expected, sizeof got);
}

static void integers_agree_with_bit_vectors(void **state)
{
    (void)state;
    generator g = {.state = 1};
    for (unsigned round = 0; round < test_rounds(5000); round++) {
        integer a = random_integer(&g), b = random_integer(&g), read;
        expect_as_wide(OP_ADD, a, b, integer_add(a, b));
        expect_as_wide(OP_MUL, a, b, integer_multiply(a, b));
        expect_as_wide(OP_SLT, a, b, integer_from(integer_less(a, b)));
        char text[INTEGER_TEXT_BYTES];
        integer_write(a, text);
        assert_true(integer_read(text, &read) && integer_equal(a, read));
        if (!integer_sign(b))
            continue;
        expect_as_wide(OP_SDIV, a, b,
                       a.negative == b.negative ? integer_floor(a, b) : integer_ceiling(a, b));
        integer rest = integer_modulo(a, b), common = integer_gcd(a, b);
        assert_true(integer_sign(rest) != -integer_sign(b));
        assert_false(integer_sign(integer_modulo(a, common)));
        assert_true(
            integer_is_one(integer_gcd(integer_floor(a, common), integer_floor(b, common))));
    }
    integer read;
    assert_false(integer_read("1/2", &read) || integer_read("-", &read));
}

typedef struct {
    rig rig;
    arithmetic terms;
    trial trial;
    algebra algebra;
    translation translation;
    term goal;
    integer atoms[MOST_ATOMS];
} experiment;

/* Only an input that breaks an assumed condition makes a number so large. */
static integer bounded(integer x)
{
    return integer_bits(x) <= INTEGER_STORED_BITS ? x : integer_from(0);
}

static integer value_of(const experiment *e, poly p)
{
    integer sum = integer_from(0);
    for (summands s = summands_of(&e->algebra, p); next_summand(&e->algebra, &s);) {
        atom atoms[MOST_DEGREE];
        for (unsigned i = monomial_atoms(&e->algebra, s.monomial, atoms); i-- > 0;)
            s.factor = integer_multiply(bounded(s.factor), bounded(e->atoms[atoms[i]]));
        sum = integer_add(sum, s.factor);
    }
    return sum;
}

static integer input_value(const experiment *e, uint32_t variable, const model *m)
{
    unsigned byte = 0;
    input_word_bytes word = input_word_around(&e->translation.inputs, variable, &byte);
    integer value = integer_from(0);
    for (unsigned i = word.bytes; i-- > 0;) {
        int digit = model_get(m, word.variables[i]);
        digit -= word.is_signed && i + 1 == word.bytes && digit > INT8_MAX ? 256 : 0;
        value = integer_plus(integer_multiply(value, integer_from(256)), digit);
    }
    return value;
}

/* By the definitions in polynomial.h. */
static integer atom_value(const experiment *e, atom_meaning meaning, const model *m)
{
    if (meaning.kind == ATOM_INPUT)
        return input_value(e, meaning.a, m);
    integer a = value_of(e, meaning.a), b = value_of(e, meaning.b);
    if (kind_is_flag(meaning.kind))
        return integer_from(meaning.kind == ATOM_BOTH      ? integer_sign(a) && integer_sign(b)
                            : meaning.kind == ATOM_IS_ZERO ? !integer_sign(a)
                                                           : !a.negative);
    if (meaning.kind == ATOM_CHOICE)
        return integer_sign(a) ? b : value_of(e, meaning.c);
    if (meaning.kind == ATOM_AND) {
        wide x = as_wide(a), y = as_wide(b);
        return integer_from_words(wide_apply(OP_AND, ALL, ALL, &x, &y).words, TERM_MAX_WORDS);
    }
    return meaning.kind == ATOM_NAME ? a
           : integer_sign(b) > 0     ? integer_floor(a, b)
                                     : integer_from(0);
}

static void evaluate_atoms(experiment *e, const model *m)
{
    for (atom x = 0; x < interner_count(&e->algebra.atoms); x++)
        e->atoms[x] = atom_value(e, meaning_of(&e->algebra, x), m);
}

static bool meets_query(experiment *e, const model *m)
{
    const numbers *conjuncts = &e->trial.problem.slice.conjuncts;
    for (size_t i = 0; i < conjuncts->count; i++)
        if (!literal_holds(&e->rig.pool, conjuncts->items[i], m))
            return false;
    return term_evaluate(&e->rig.pool, e->goal, m);
}

static void check_spans_and_facts(experiment *e)
{
    const algebra *g = &e->algebra;
    for (poly p = 0; p < interner_count(&g->polys); p++) {
        uint32_t position = column_get(&g->span_of, p);
        if (!position)
            continue;
        integer value = value_of(e, p);
        assert_false(integer_less(value, g->spans.items[position - 1].span.least));
        assert_false(integer_less(g->spans.items[position - 1].span.most, value));
    }
    for (size_t i = 0; i < g->facts.count; i++)
        assert_false(value_of(e, g->facts.items[i]).negative);
}

static void check_input(experiment *e, const poly *values, const model *m)
{
    evaluate_atoms(e, m);
    bool all_set = true;
    for (size_t i = 0; i < e->translation.flags.count && all_set; i++)
        all_set = integer_is_one(value_of(e, e->translation.flags.items[i]));
    assert_int_equal(all_set, meets_query(e, m));
    if (!all_set)
        return;
    check_spans_and_facts(e);
    for (unsigned i = 0; i < ARITHMETIC_TERMS; i++) {
        uint64_t words[TERM_MAX_WORDS];
        term_evaluate_words(&e->rig.pool, e->terms.terms[i], m, words);
        assert_true(
            integer_equal(value_of(e, values[i]), integer_from_words(words, TERM_MAX_WORDS)));
    }
}

/* The route's model meets the query. */
static experiment *begin(uint64_t seed, unsigned inputs, unsigned input_bits, unsigned width)
{
    static experiment e;
    rig *r = &e.rig;
    assert_true(rig_start(r, BACKEND_AUTO, seed % 2 ? STAGE_ALL : 0));
    e.terms = (arithmetic){{&r->pool, hash_word(seed), 0, {0}}, inputs, input_bits, width, {0}};
    arithmetic_build(&e.terms);
    arithmetic_choose_input(&e.terms, &r->route.model);
    for (unsigned i = pick(&e.terms.random, 3); i > 0; i--)
        constraints_add(&r->heap, &r->route.constraints,
                        arithmetic_condition(&e.terms, r->route.model));
    e.goal = arithmetic_condition(&e.terms, r->route.model);
    assert_true(trial_begin(&e.trial, r, e.goal));
    algebra_start(&e.algebra, &e.trial.problem.budget, MOST_WORK);
    e.translation = (translation){.algebra = &e.algebra, .pool = &r->pool};
    translate_query(&e.translation, &e.trial.problem);
    return &e;
}

static bool is_usable(const experiment *e)
{
    return !e->algebra.failed && interner_count(&e->algebra.atoms) <= MOST_ATOMS;
}

static void end(experiment *e)
{
    translation_free(&e->translation);
    algebra_free(&e->algebra);
    trial_end(&e->trial);
    assert_int_equal(rig_stop(&e->rig), 0);
}

/* Tries every input if there are at most 256. Returns whether the terms could be translated. */
static bool check_translation(experiment *e)
{
    poly values[ARITHMETIC_TERMS];
    for (unsigned i = 0; i < ARITHMETIC_TERMS; i++)
        values[i] = translate_term(&e->translation, e->terms.terms[i]);
    unsigned bits = e->terms.inputs * e->terms.input_bits;
    bool usable = is_usable(e);
    for (unsigned i = 0; usable && i <= (bits <= 8 ? 1U << bits : 24); i++) {
        check_input(e, values, e->rig.route.model);
        if (bits <= 8)
            arithmetic_numbered_input(&e->terms, i, &e->rig.route.model);
        else
            arithmetic_choose_input(&e->terms, &e->rig.route.model);
    }
    end(e);
    return usable;
}

static void narrow_terms_keep_their_values_on_every_input(void **state)
{
    (void)state;
    unsigned usable = 0, rounds = test_rounds(150);
    for (unsigned seed = 0; seed < rounds; seed++)
        usable += check_translation(seed % 3 ? begin(seed, 2, 4, 3 + seed % 7)
                                             : begin(seed, 1, 8, 8 + seed % 5));
    assert_true(usable > rounds * 3 / 4);
}

static void wide_terms_keep_their_values(void **state)
{
    (void)state;
    static const unsigned widths[] = {16, 32, 32, 64, 64};
    unsigned usable = 0, rounds = test_rounds(150);
    for (unsigned seed = 0; seed < rounds; seed++) {
        unsigned width = widths[seed % COUNT_OF(widths)];
        usable += check_translation(begin(seed, 1 + seed % 3, seed % 7 ? width : width / 2, width));
    }
    assert_true(usable > rounds / 2);
}

static void work_may_run_out_anywhere(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < test_rounds(40); seed++) {
        experiment *e = begin(seed, 2, 32, 32);
        for (uint64_t needed = e->algebra.work, work = 0; work < needed; work += 1 + work / 8) {
            translation_free(&e->translation);
            algebra_free(&e->algebra);
            algebra_start(&e->algebra, &e->trial.problem.budget, work);
            e->translation = (translation){.algebra = &e->algebra, .pool = &e->rig.pool};
            translate_query(&e->translation, &e->trial.problem);
            assert_true(e->algebra.failed);
        }
        end(e);
    }
}

static void pin_true_values(experiment *e, linear_problem *l)
{
    algebra *g = &e->algebra;
    evaluate_atoms(e, e->rig.route.model);
    for (monomial m = 1; m < interner_count(&g->monomials); m++) {
        poly p = poly_of_monomial(g, m);
        if (!linear_knows(l, p))
            continue;
        poly error = poly_shift(g, p, integer_negate(value_of(e, p)));
        linear_require_any(l, &error, 1);
        linear_require_any(l, (poly[]){poly_negate(g, error)}, 1);
    }
}

/* Returns the rounds in which lemmas were added. */
static unsigned check_lemmas(experiment *e, z3_session *z)
{
    enum { ROUNDS = 8, EFFORT = 3000 };
    linear_problem l = {.algebra = &e->algebra, .session = z};
    unsigned refined = 0;
    uint64_t work = 0;
    z->heap = &e->rig.heap;
    assert_true(linear_start(&l, false));
    for (size_t i = 0; i < e->translation.flags.count; i++)
        linear_require_any(&l, (poly[]){poly_plus(&e->algebra, e->translation.flags.items[i], -1)},
                           1);
    while (refined < ROUNDS && linear_solve(&l, EFFORT, &work) == Z3_L_TRUE &&
           add_lemmas(&l) != LEMMAS_NONE)
        refined++;
    if (is_usable(e)) {
        pin_true_values(e, &l);
        assert_int_not_equal(linear_solve(&l, (uint64_t)EFFORT * ROUNDS, &work), Z3_L_FALSE);
    }
    linear_free(&l);
    session_clear(z);
    return refined;
}

static void lemmas_never_rule_out_a_real_input(void **state)
{
    (void)state;
    rig r;
    trial owner;
    unsigned refined = 0, rounds = test_rounds(150);
    assert_true(rig_start(&r, BACKEND_AUTO, 0));
    assert_true(trial_begin(&owner, &r, TERM_TRUE));
    assert_true(z3_load(owner.problem.budget.heap));
    z3_session *z = session_new(&owner.problem.budget);
    for (unsigned seed = 0; seed < rounds; seed++) {
        unsigned bits = seed % 4 ? 3 + seed % 6 : 16;
        experiment *e = begin(seed, 2 + seed % 2, bits, seed % 3 ? 2 * bits : bits);
        refined += is_usable(e) ? check_lemmas(e, z) : 0;
        end(e);
    }
    assert_true(refined > rounds / 4);
    z->heap = &r.heap;
    session_dispose(z, false);
    trial_end(&owner);
    assert_int_equal(rig_stop(&r), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_agree_with_bit_vectors),
        cmocka_unit_test(narrow_terms_keep_their_values_on_every_input),
        cmocka_unit_test(wide_terms_keep_their_values),
        cmocka_unit_test(work_may_run_out_anywhere),
        cmocka_unit_test(lemmas_never_rule_out_a_real_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
