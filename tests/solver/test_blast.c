/* Simulates the circuits of terms, and compares them with the terms' values. */
#include <stdlib.h>

#include "common/unit.h"
#include "solver/random_conditions.h"
#include "solver/sat/blast.h"

typedef struct {
    rig rig;
    budget budget;
    blaster blaster;
    generator generator;
    uint64_t *signals; /* for each gate, its value under 64 models */
    model *models[64];
} bench;

static int set_up(void **state)
{
    bench *b = *state = calloc(1, sizeof *b);
    if (!b || !rig_start(&b->rig, BACKEND_AUTO, 0))
        return -1;
    rig *r = &b->rig;
    b->budget =
        (budget){.heap = &r->heap, .options = &r->tuned.options, .limits = &r->tuned.limits};
    b->blaster.pool = &r->pool;
    b->blaster.circuit = (circuit){.heap = &r->heap, .budget = &b->budget};
    b->generator = (generator){.pool = &r->pool, .variables = 8};
    return 0;
}

static int tear_down(void **state)
{
    bench *b = *state;
    for (int i = 0; i < 64; i++)
        model_release(&b->rig.pool, b->models[i]);
    blaster_free(&b->blaster);
    size_t leaked = rig_stop(&b->rig);
    free(b);
    return leaked != 0;
}

static uint64_t signal_of(const bench *b, wire w)
{
    return b->signals[wire_gate(w)] ^ (0 - (uint64_t)(w & 1));
}

static uint64_t simulate_gate(const bench *b, const gate *g)
{
    uint64_t bits = 0;
    if (g->kind == GATE_INPUT) {
        for (int i = 0; i < 64; i++)
            bits |= (uint64_t)(model_get(b->models[i], g->in[0]) >> g->in[1] & 1) << i;
        return bits;
    }
    uint64_t x = signal_of(b, g->in[0]), y = signal_of(b, g->in[1]), z = signal_of(b, g->in[2]);
    return g->kind == GATE_XOR   ? x ^ y
           : g->kind == GATE_MUX ? (x & y) | (~x & z)
                                 : (x & y) | (x & z) | (y & z);
}

static void compare(bench *b, term t)
{
    term_pool *pool = &b->rig.pool;
    circuit *c = &b->blaster.circuit;
    unsigned width = term_width(pool, t);
    wire outputs[TERM_MAX_BITS];
    circuit_begin(c, SIZE_MAX);
    for (unsigned bit = 0; bit < width; bit++)
        outputs[bit] =
            blast_literal(&b->blaster, literal_of(pool, term_extract(pool, t, bit, 1), true));
    assert_false(c->stopped);
    b->signals = heap_zeroed(pool->heap, c->gates.count, sizeof *b->signals);
    for (size_t i = 1; i < c->gates.count; i++)
        b->signals[i] = simulate_gate(b, &c->gates.items[i]);
    for (int i = 0; i < 64; i++) {
        uint64_t expected[TERM_MAX_WORDS], simulated[TERM_MAX_WORDS] = {0};
        term_evaluate_words(pool, t, b->models[i], expected);
        for (unsigned bit = 0; bit < width; bit++)
            simulated[bit / 64] |= (signal_of(b, outputs[bit]) >> i & 1) << bit % 64;
        assert_memory_equal(simulated, expected, sizeof expected);
    }
    heap_free(pool->heap, b->signals);
    blaster_free(&b->blaster);
}

static term operand(bench *b, unsigned index, unsigned width)
{
    term_pool *pool = &b->rig.pool;
    return term_extract(pool, input_word(pool, 64 * index, (width + 7) / 8), 0, width);
}

static void narrow_operators_match_on_all_inputs(void **state)
{
    bench *b = *state;
    term_pool *pool = &b->rig.pool;
    for (unsigned first = 0; first < 1024; first += 64) {
        for (unsigned i = 0; i < 64; i++) {
            model_set(pool, &b->models[i], 0, (first + i) % 32);
            model_set(pool, &b->models[i], 64, (uint8_t)((first + i) / 32));
        }
        for (unsigned width = 1; width <= 5; width++) {
            term x = operand(b, 0, width), y = operand(b, 1, width);
            for (term_op op = OP_AND; op <= OP_SLT; op++) {
                compare(b, term_binary(pool, op, x, y));
                compare(b, term_binary(pool, op, x, x));
                for (uint64_t value = 0; value >> width == 0; value++) {
                    compare(b, with_constant(pool, op, x, value));
                    compare(b, term_binary(pool, op, term_const(pool, width, value), y));
                }
            }
        }
    }
}

/* Each operand has random low bytes under a run of zeros or ones. */
static void choose_models(bench *b)
{
    generator *g = &b->generator;
    for (int i = 0; i < 64; i++) {
        for (unsigned first = 0; first < 128; first += 64) {
            unsigned random_bytes = pick(g, 1U << pick(g, 8)), fill = pick(g, 3) ? 0 : UINT8_MAX;
            for (unsigned at = 0; at < 64; at++)
                model_set(g->pool, &b->models[i], first + at,
                          (uint8_t)(at < random_bytes ? random_value(g, 8) : fill));
        }
    }
}

static void wide_operators_match_on_samples(void **state)
{
    static const unsigned widths[] = {8, 13, 32, 63, 64, 65, 128, 512};
    bench *b = *state;
    term_pool *pool = &b->rig.pool;
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        term x = operand(b, 0, widths[i]), y = operand(b, 1, widths[i]);
        choose_models(b);
        for (term_op op = OP_AND; op <= OP_SLT; op++) {
            compare(b, term_binary(pool, op, x, y));
            compare(b, with_constant(pool, op, x, random_value(&b->generator, 64)));
        }
    }
}

static void random_terms_match(void **state)
{
    bench *b = *state;
    for (unsigned round = 0; round < 3000; round++) {
        if (round % 100 == 0)
            choose_models(b);
        b->rig.pool.rewrite = round % 2;
        compare(b, random_term(&b->generator, 1 + round / 2 % 66, 1 + round % 5));
    }
}

static void long_sums_match(void **state)
{
    bench *b = *state;
    term_pool *pool = &b->rig.pool;
    choose_models(b);
    term low = term_const(pool, 24, 1), high = low;
    for (uint32_t i = 0; i < 700; i++) {
        low =
            term_binary(pool, i % 5 ? OP_ADD : OP_SUB, low, random_term(&b->generator, 24, i % 2));
        high = term_add(pool, high, low);
        if (i % 100 == 20)
            compare(b, high);
    }
}

static void order_of_summands_does_not_matter(void **state)
{
    bench *b = *state;
    term_pool *pool = &b->rig.pool;
    term forward = term_const(pool, 32, 0), backward = forward;
    for (uint32_t i = 0; i < 40; i++) {
        forward = term_add(pool, forward, input_word(pool, 4 * i, 4));
        backward = term_add(pool, input_word(pool, 4 * (39 - i), 4), backward);
    }
    circuit_begin(&b->blaster.circuit, SIZE_MAX);
    literal same = literal_of(pool, term_eq(pool, forward, backward), true);
    assert_int_equal(blast_literal(&b->blaster, same), WIRE_TRUE);
}

static term sum_of_bits(term_pool *pool, const term *bits, const unsigned *order, unsigned count)
{
    term parity = TERM_FALSE;
    for (unsigned i = 0; i < count; i++)
        parity = term_binary(pool, OP_XOR, parity, bits[order[i]]);
    return parity;
}

/* The oracle is the set of the bits that occur an odd number of times. */
static void parities_are_one_wire_just_when_equal(void **state)
{
    enum { BITS = 7, SUMS = 400, LONGEST = 24 };
    bench *b = *state;
    term_pool *pool = &b->rig.pool;
    pool->rewrite = false;
    term bits[BITS];
    for (unsigned i = 0; i < BITS; i++)
        bits[i] = term_binary(pool, i % 2 ? OP_AND : OP_OR, operand(b, i, 1), operand(b, i + 1, 1));
    wire by_set[1 << BITS] = {WIRE_FALSE};
    circuit_begin(&b->blaster.circuit, SIZE_MAX);
    for (unsigned round = 0; round < SUMS; round++) {
        unsigned order[LONGEST], count = 1 + pick(&b->generator, LONGEST), set = 0;
        for (unsigned i = 0; i < count; i++) {
            order[i] = pick(&b->generator, BITS);
            set ^= 1U << order[i];
        }
        wire parity = blast_literal(&b->blaster,
                                    literal_of(pool, sum_of_bits(pool, bits, order, count), true));
        if (set && by_set[set] == WIRE_FALSE)
            by_set[set] = parity;
        for (unsigned other = 0; other < COUNT_OF(by_set); other++)
            if (!other || by_set[other] != WIRE_FALSE)
                assert_int_equal(parity == by_set[other], other == set);
    }
}

static term crc_shift(term_pool *pool, term crc)
{
    for (int i = 0; i < 8; i++) {
        term shifted = with_constant(pool, OP_LSHR, crc, 1);
        crc = term_ite(pool, term_extract(pool, crc, 0, 1),
                       with_constant(pool, OP_XOR, shifted, 0xedb88320), shifted);
    }
    return crc;
}

static term crc_look_up(term_pool *pool, term index, unsigned bits, unsigned first)
{
    if (!bits--)
        return crc_shift(pool, term_const(pool, 32, first));
    return term_ite(pool, term_extract(pool, index, bits, 1),
                    crc_look_up(pool, index, bits, first | 1U << bits),
                    crc_look_up(pool, index, bits, first));
}

static void a_crc_by_table_and_by_bits_is_one_circuit(void **state)
{
    bench *b = *state;
    term_pool *pool = &b->rig.pool;
    pool->rewrite = true;
    term by_bits = term_const(pool, 32, UINT32_MAX), by_table = by_bits;
    for (uint32_t i = 0; i < 16; i++) {
        term byte = term_zext(pool, input_word(pool, i, 1), 32);
        by_bits = crc_shift(pool, term_binary(pool, OP_XOR, by_bits, byte));
        term entry = crc_look_up(pool, term_binary(pool, OP_XOR, by_table, byte), 8, 0);
        by_table = term_binary(pool, OP_XOR, entry, with_constant(pool, OP_LSHR, by_table, 8));
    }
    choose_models(b);
    compare(b, by_table);
    circuit_begin(&b->blaster.circuit, SIZE_MAX);
    literal same = literal_of(pool, term_eq(pool, by_bits, by_table), true);
    assert_int_equal(blast_literal(&b->blaster, same), WIRE_TRUE);
}

static void equal_signatures_prove_nothing(void **state)
{
    circuit *c = &((bench *)*state)->blaster.circuit;
    circuit_begin(c, SIZE_MAX);
    wire x = circuit_input(c, 0, 0), y = circuit_input(c, 0, 1), z = circuit_input(c, 0, 2);
    c->gates.items[wire_gate(z)].signature = c->gates.items[wire_gate(y)].signature;
    assert_int_not_equal(circuit_xor(c, y, z), WIRE_FALSE);
    assert_int_not_equal(circuit_xor(c, x, y), circuit_xor(c, x, z));
    assert_int_not_equal(circuit_xor(c, circuit_xor(c, x, y), z), x);
    assert_int_equal(circuit_xor(c, circuit_xor(c, x, y), y), x);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(narrow_operators_match_on_all_inputs),
        cmocka_unit_test(wide_operators_match_on_samples),
        cmocka_unit_test(random_terms_match),
        cmocka_unit_test(long_sums_match),
        cmocka_unit_test(order_of_summands_does_not_matter),
        cmocka_unit_test(parities_are_one_wire_just_when_equal),
        cmocka_unit_test(a_crc_by_table_and_by_bits_is_one_circuit),
        cmocka_unit_test(equal_signatures_prove_nothing),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
