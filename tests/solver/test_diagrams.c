/* Decision diagrams must agree with the evaluation of a circuit on all its inputs. */
#include "common/unit.h"
#include "solver/random_arithmetic.h"
#include "solver/sat/diagrams.h"
#include "solver/sat/sat.h"
#include "support/hash.h"

enum { INPUTS = 9, GATES = 120, MOST_ROOTS = 4 };

typedef struct {
    uint64_t random;
    circuit circuit;
    wire wires[INPUTS + GATES];
    unsigned count;
    numbers roots;
} sample;

static wire any_wire(sample *s)
{
    uint64_t choice = hash_word(++s->random);
    return s->wires[(choice >> 1) % s->count] ^ (choice & 1);
}

static void make_sample(sample *s)
{
    circuit *c = &s->circuit;
    circuit_begin(c, (size_t)2 * (INPUTS + GATES));
    for (; s->count < INPUTS; s->count++)
        s->wires[s->count] = circuit_input(c, s->count / 8, s->count % 8);
    for (; s->count < INPUTS + GATES; s->count++) {
        wire x = any_wire(s), y = any_wire(s), z = any_wire(s);
        unsigned kind = s->count % 4;
        s->wires[s->count] = kind == 0   ? circuit_and(c, x, y)
                             : kind == 1 ? circuit_xor(c, x, y)
                             : kind == 2 ? circuit_mux(c, x, y, z)
                                         : circuit_majority(c, x, y, z);
    }
    for (unsigned i = 0; i < MOST_ROOTS; i++)
        assert_true(vector_push(c->heap, &s->roots, circuit_and(c, any_wire(s), any_wire(s))));
    assert_false(c->stopped);
}

static unsigned bit_of(const gate *input) { return 8 * input->in[0] + input->in[1]; }

static bool roots_hold(const sample *s, size_t first, unsigned input)
{
    bool values[2 * (INPUTS + GATES) + 1] = {false}, in[3], all = true;
    for (size_t i = 1; i < s->circuit.gates.count; i++) {
        const gate *g = &s->circuit.gates.items[i];
        for (unsigned k = 0; k < 3; k++)
            in[k] = g->kind != GATE_INPUT && values[wire_gate(g->in[k])] ^ (g->in[k] & 1);
        values[i] = g->kind == GATE_INPUT ? input >> bit_of(g) & 1
                    : g->kind == GATE_AND ? in[0] && in[1]
                    : g->kind == GATE_XOR ? in[0] != in[1]
                    : g->kind == GATE_MUX ? in[in[0] ? 1 : 2]
                                          : in[0] + in[1] + in[2] >= 2;
    }
    for (size_t i = first; i < s->roots.count; i++)
        all &= values[wire_gate(s->roots.items[i])] ^ (s->roots.items[i] & 1);
    return all;
}

static void check_answer(const sample *s, answer result, size_t first_needed, const numbers *inputs)
{
    unsigned given = 0, set = 0;
    for (size_t i = 0; result == ANSWER_POSSIBLE && i < inputs->count; i++) {
        unsigned bit = 1U << bit_of(&s->circuit.gates.items[wire_gate(inputs->items[i])]);
        given |= bit;
        set |= inputs->items[i] & 1 ? 0 : bit;
    }
    for (unsigned input = 0; input < 1U << INPUTS; input++) {
        if (result == ANSWER_IMPOSSIBLE)
            assert_false(roots_hold(s, first_needed, input));
        else if (result == ANSWER_POSSIBLE && (input & given) == set)
            assert_true(roots_hold(s, 0, input));
    }
}

static void diagrams_agree_with_evaluation(void **state)
{
    (void)state;
    unsigned answers[2] = {0}, undecided = 0;
    for (uint64_t round = 0; round < 300; round++) {
        rig r;
        assert_true(rig_start(&r, BACKEND_AUTO, STAGE_ALL));
        budget b = {.heap = &r.heap, .options = &r.tuned.options, .limits = &r.tuned.limits};
        sample s = {.random = round << 32, .circuit = {.heap = &r.heap, .budget = &b}};
        make_sample(&s);
        numbers inputs = {0};
        size_t first_needed;
        bool is_short = round % 4 == 0;
        answer result = diagrams_decide(&s.circuit, &s.roots, is_short ? round : 1 << 20,
                                        &first_needed, &inputs);
        assert_true(is_short || result != ANSWER_UNDECIDED);
        ++*(result == ANSWER_UNDECIDED ? &undecided : &answers[result == ANSWER_POSSIBLE]);
        check_answer(&s, result, first_needed, &inputs);
        vector_free(&r.heap, &inputs);
        vector_free(&r.heap, &s.roots);
        circuit_free(&s.circuit);
        rig_stop(&r);
    }
    assert_true(answers[0] > 30 && answers[1] > 30 && undecided > 10);
}

static term ones_by_halves(term_pool *pool, term x, uint64_t last_mask)
{
    const uint64_t masks[] = {0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f,
                              0x00ff00ff00ff00ff, 0x0000ffff0000ffff, last_mask};
    for (unsigned i = 0; i < COUNT_OF(masks); i++) {
        term high = with_constant(pool, OP_LSHR, x, 1U << i);
        x = term_add(pool, with_constant(pool, OP_AND, x, masks[i]),
                     with_constant(pool, OP_AND, high, masks[i]));
    }
    return x;
}

/* The slip shows only where a half has all its bits set. */
static void ones_are_counted_within_a_first_turn(void **state)
{
    (void)state;
    enum { CONFLICTS = 4000 };
    for (int has_slip = 0; has_slip < 2; has_slip++) {
        rig r;
        assert_true(rig_start(&r, BACKEND_AUTO, STAGE_ALL));
        term x = input_word(&r.pool, 0, 8), ones = term_const(&r.pool, 64, 0);
        for (unsigned bit = 0; bit < 64; bit++)
            ones =
                term_add(&r.pool, ones, term_zext(&r.pool, term_extract(&r.pool, x, bit, 1), 64));
        term differ = term_ne(&r.pool, ones, ones_by_halves(&r.pool, x, has_slip ? 31 : 63));
        assert_int_equal(ask_back_end(&r, &sat_back_end, differ, CONFLICTS),
                         has_slip ? ANSWER_POSSIBLE : ANSWER_IMPOSSIBLE);
        rig_stop(&r);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(diagrams_agree_with_evaluation),
                                       cmocka_unit_test(ones_are_counted_within_a_first_turn)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
