/* The shared cache's entries: their frozen form, their meaning, and damage to them. */
#include <string.h>

#include "common/unit.h"
#include "solver/random_conditions.h"
#include "solver/sharing.h"

/* The example in docs/formats.md. */
static void the_form_is_frozen(void **state)
{
    (void)state;
    static const uint8_t expected[] = {0x53, 0x58, 0x51, 0x31, 0x05, 0x02, 0x08, 0x00, 0x01,
                                       0x08, 0xc8, 0x01, 0x12, 0x01, 0x00, 0x01, 0x01, 0x08,
                                       0x05, 0x12, 0x01, 0x00, 0x03, 0x05, 0x01, 0x08, 0x49,
                                       0x01, 0xbf, 0x96, 0x09, 0xbc, 0x64, 0x58, 0xbe, 0x34};
    rig r;
    assert_true(rig_start(&r, BACKEND_AUTO, STAGE_ALL & ~STAGE_REWRITE));
    term x = term_variable(&r.pool, 7, false);
    assert_int_equal(rig_assume(&r, with_constant(&r.pool, OP_ULT, x, 5)), ANSWER_POSSIBLE);
    described d;
    describe(&d, &r, term_not(&r.pool, with_constant(&r.pool, OP_ULT, x, 200)));
    assert_true(entry_finish(&d.entry, &d.problem, ANSWER_IMPOSSIBLE));
    assert_string_equal(d.entry.key, "symexe:1:1050a730db217a65");
    assert_int_equal(d.entry.out.bytes.count, sizeof expected);
    assert_memory_equal(d.entry.out.bytes.items, expected, sizeof expected);
    described_free(&d);
    assert_int_equal(rig_stop(&r), 0);
}

static uint64_t read_number(const uint8_t **at)
{
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        number |= (uint64_t)(**at & 0x7f) << shift;
        if (*(*at)++ < 0x80)
            return number;
    }
}

/* Reads a term as docs/formats.md describes it. */
static term read_term(term_pool *pool, const uint8_t **at, const term *earlier,
                      const numbers *variables)
{
    static const term_op operations[] = {
        OP_NONE, OP_CONST, OP_VARIABLE, OP_NOT,  OP_AND,  OP_OR,     OP_XOR,     OP_ADD,
        OP_SUB,  OP_MUL,   OP_UDIV,     OP_UREM, OP_SDIV, OP_SREM,   OP_SHL,     OP_LSHR,
        OP_ASHR, OP_EQ,    OP_ULT,      OP_SLT,  OP_ITE,  OP_CONCAT, OP_EXTRACT, OP_SEXT};
    term_op op = operations[read_number(at)];
    unsigned width = (unsigned)read_number(at);
    if (op == OP_VARIABLE)
        return term_variable(pool, variables->items[read_number(at)], false);
    if (op == OP_CONST) {
        uint64_t words[TERM_MAX_WORDS] = {0};
        for (unsigned i = 0; i < (width + 63) / 64; i++)
            words[i] = read_number(at);
        return term_const_words(pool, width, words);
    }
    term first = earlier[read_number(at)];
    if (op == OP_NOT || op == OP_SEXT)
        return op == OP_NOT ? term_not(pool, first) : term_sext(pool, first, width);
    if (op == OP_EXTRACT)
        return term_extract(pool, first, (unsigned)read_number(at), width);
    term second = earlier[read_number(at)];
    return op == OP_ITE ? term_ite(pool, first, second, earlier[read_number(at)])
                        : term_binary(pool, op, first, second);
}

static void expect_same_meaning(generator *g, const term *terms, uint64_t written, literal meant)
{
    model *m = NULL;
    for (int trial = 0; trial < 16; trial++) {
        for (uint32_t variable = 0; variable < g->variables; variable++)
            model_set(g->pool, &m, variable, (uint8_t)random_value(g, 8));
        assert_int_equal(term_evaluate(g->pool, terms[written / 2], m) ^ (written & 1),
                         literal_holds(g->pool, meant, m));
    }
    model_release(g->pool, m);
}

static void an_entry_means_its_query(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 300; seed++) {
        rig r;
        assert_true(rig_start(&r, BACKEND_AUTO, STAGE_ALL & ~(seed % 2 ? STAGE_REWRITE : 0)));
        generator g = {.pool = &r.pool, .state = seed, .variables = 6};
        choose_words(&g);
        for (int i = 0; i < 4; i++) {
            term condition = random_condition(&g);
            bool holds = term_evaluate(&r.pool, condition, NULL);
            rig_assume(&r, holds ? condition : term_not(&r.pool, condition));
        }
        described d;
        describe(&d, &r, random_condition(&g));
        const canonical *arranged = &d.entry.order;
        const uint8_t *at = d.entry.out.bytes.items + strlen("SXQ1");
        size_t count = read_number(&at);
        term *terms = test_calloc(count, sizeof *terms);
        for (size_t i = 0; i < count; i++)
            terms[i] = read_term(&r.pool, &at, terms, &arranged->variables);
        expect_same_meaning(&g, terms, read_number(&at), d.problem.goal);
        assert_int_equal(read_number(&at), d.problem.slice.conjuncts.count);
        for (size_t i = 0; i < arranged->conjuncts.count; i++)
            expect_same_meaning(&g, terms, read_number(&at), arranged->conjuncts.items[i]);
        assert_ptr_equal(at, d.entry.out.bytes.items + d.entry.out.bytes.count);
        test_free(terms);
        described_free(&d);
        assert_int_equal(rig_stop(&r), 0);
    }
}

/* One query, with its words, operands and constraints in an order that the bits of `variant` set.
 */
static void write_variant(unsigned variant, char key[STORE_KEY_BYTES])
{
    rig r;
    assert_true(rig_start(&r, BACKEND_AUTO, STAGE_ALL));
    term_pool *pool = &r.pool;
    uint32_t first = 13 * variant;
    rig_assume(&r, with_constant(pool, OP_ULT, term_variable(pool, first + 9, false), variant + 1));
    term words[2];
    for (unsigned i = 0; i < 2; i++)
        words[(i ^ variant) & 1] = input_word(pool, first + 2 * i, 2);
    for (unsigned i = 0; i < 2; i++) {
        unsigned which = (i ^ variant >> 1) & 1;
        rig_assume(&r, with_constant(pool, OP_ULT, words[which], 1000 + 2 * which + 1));
    }
    term product = term_mul(pool, words[variant >> 2 & 1], words[~variant >> 2 & 1]);
    described d;
    describe(&d, &r, with_constant(pool, OP_EQ, product, 12345));
    memcpy(key, d.entry.key, STORE_KEY_BYTES);
    described_free(&d);
    assert_int_equal(rig_stop(&r), 0);
}

static void numbering_and_order_do_not_matter(void **state)
{
    (void)state;
    char first[STORE_KEY_BYTES], other[STORE_KEY_BYTES];
    write_variant(0, first);
    for (unsigned variant = 1; variant < 32; variant++) {
        write_variant(variant, other);
        assert_string_equal(other, first);
    }
}

static void any_flipped_bit_or_cut_is_noticed(void **state)
{
    (void)state;
    rig r;
    assert_true(rig_start(&r, BACKEND_AUTO, STAGE_ALL));
    term goal = factoring(&r, 0, PRIME);
    described reader, writer;
    describe(&reader, &r, goal);
    describe(&writer, &r, goal);
    assert_true(entry_finish(&writer.entry, &writer.problem, ANSWER_IMPOSSIBLE));
    uint8_t *value = writer.entry.out.bytes.items;
    size_t size = writer.entry.out.bytes.count;
    for (size_t bit = 0; bit < 8 * size; bit++) {
        assert_int_equal(entry_read(&reader.entry, &reader.problem, value, bit / 8),
                         ANSWER_UNDECIDED);
        value[bit / 8] ^= 1 << bit % 8;
        assert_int_equal(entry_read(&reader.entry, &reader.problem, value, size), ANSWER_UNDECIDED);
        value[bit / 8] ^= 1 << bit % 8;
    }
    assert_int_equal(entry_read(&reader.entry, &reader.problem, value, size), ANSWER_IMPOSSIBLE);
    described_free(&reader);
    described_free(&writer);
    assert_int_equal(rig_stop(&r), 0);
}

#ifdef SYMEXE_HAVE_LMDB
#define WITH_LMDB SX_OK
#else
#define WITH_LMDB SX_ERROR_UNSUPPORTED
#endif
#ifdef SYMEXE_HAVE_REDIS
#define WITH_REDIS SX_OK
#else
#define WITH_REDIS SX_ERROR_UNSUPPORTED
#endif

static void only_a_scheme_names_a_store(void **state)
{
    (void)state;
    static const struct {
        const char *list, *value;
        sx_status status;
    } cases[] = {
        {"solver.cache=lmdb:a.db seed=1", "lmdb:a.db", WITH_LMDB},
        {"solver.cache=\"LMDB:my cache\"", "LMDB:my cache", WITH_LMDB},
        {"solver.cache=redis://cache.example", "redis://cache.example", WITH_REDIS},
        {"solver.cache=redis://[::1]:7000:seed=1", "redis://[::1]:7000", WITH_REDIS},
        {"solver.cache=redis+unix:/run/r.sock", "redis+unix:/run/r.sock", WITH_REDIS},
        {"solver.cache=No", "off", SX_OK},
        {"solver.cache=of", NULL, SX_ERROR_OPTION},
        {"solver.cache=lmdb", NULL, SX_ERROR_OPTION},
        {"solver.cache=lmdb:", NULL, SX_ERROR_OPTION},
        {"solver.cache=lmdb:a.db strict", NULL, SX_ERROR_OPTION},
        {"solver.cache=redis://", NULL, SX_ERROR_OPTION},
        {"solver.cache=redis:host", NULL, SX_ERROR_OPTION},
        {"solver.cache=redis://host:0", NULL, SX_ERROR_OPTION},
        {"solver.cache=redis://host:65537", NULL, SX_ERROR_OPTION},
        {"solver.cache=redis://host/2", NULL, SX_ERROR_OPTION},
        {"solver.cache=redis://name@host", NULL, SX_ERROR_OPTION},
        {"solver.cache=redis://[::1", NULL, SX_ERROR_OPTION},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        options o;
        error_record error;
        options_init(&o);
        assert_int_equal(options_set_list(&o, cases[i].list, &error), cases[i].status);
        assert_string_equal(o.solver_cache, cases[i].status == SX_OK ? cases[i].value : "on");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_form_is_frozen),
        cmocka_unit_test(an_entry_means_its_query),
        cmocka_unit_test(numbering_and_order_do_not_matter),
        cmocka_unit_test(any_flipped_bit_or_cut_is_noticed),
        cmocka_unit_test(only_a_scheme_names_a_store),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
