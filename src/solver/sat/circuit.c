#include "solver/sat/circuit.h"

#include <string.h>

#include "solver/sat/parity.h"
#include "support/hash.h"

enum { FIRST_SLOTS = 1024, MOST_GATES = 1 << 28 };

static uint64_t hash_gate(const gate *g)
{
    if (g->kind == GATE_XOR)
        return hash_word(g->signature);
    return hash_word(((uint64_t)g->in[0] << 32 | g->in[1]) +
                     ((uint64_t)g->in[2] << 3 | g->kind) * GOLDEN_RATIO);
}

/* Whether gate `number` is the XOR gate `g`. Signatures only suggest it. */
static bool is_same_sum(circuit *c, uint32_t number, const gate *g)
{
    return c->gates.items[number].signature == g->signature &&
           parity_is_sum(c, number << 1, g->in[0], g->in[1]);
}

static uint32_t *find_slot(circuit *c, const gate *g)
{
    for (size_t at = hash_gate(g);; at++) {
        uint32_t *slot = &c->slots[at & (c->slot_count - 1)];
        const gate *other = &c->gates.items[*slot];
        if (!*slot || (other->kind == g->kind && !memcmp(other->in, g->in, sizeof g->in)) ||
            (g->kind == GATE_XOR && is_same_sum(c, *slot, g)))
            return slot;
    }
}

static bool grow_slots(circuit *c)
{
    size_t count = c->slot_count ? 2 * c->slot_count : FIRST_SLOTS;
    uint32_t *slots = heap_zeroed(c->heap, count, sizeof *slots);
    if (!slots)
        return false;
    for (uint32_t i = 1; i < c->gates.count; i++) {
        if (budget_tick(c->budget)) {
            heap_free(c->heap, slots);
            return false;
        }
        size_t at = hash_gate(&c->gates.items[i]);
        while (slots[at & (count - 1)])
            at++;
        slots[at & (count - 1)] = i;
    }
    heap_free(c->heap, c->slots);
    c->slots = slots;
    c->slot_count = count;
    return true;
}

static wire stop(circuit *c)
{
    c->stopped = true;
    return WIRE_FALSE;
}

static wire intern(circuit *c, gate g)
{
    if (c->stopped || budget_tick(c->budget) ||
        (2 * c->gates.count >= c->slot_count && !grow_slots(c)))
        return stop(c);
    uint32_t *slot = find_slot(c, &g);
    if (!*slot) {
        if (g.kind != GATE_XOR)
            g.signature = hash_word(c->gates.count) << 32 | c->gates.count;
        if (c->gates.count >= c->most_gates || !vector_push(c->heap, &c->gates, g))
            return stop(c);
        *slot = (uint32_t)c->gates.count - 1;
    }
    return *slot << 1;
}

static wire make(circuit *c, gate_kind kind, wire a, wire b, wire third)
{
    if (c->stopped)
        return WIRE_FALSE;
    gate g = {.in = {a, b, third}, .kind = kind, .rank = UINT32_MAX};
    for (int i = 0; i < 3; i++)
        if (g.rank > c->gates.items[wire_gate(g.in[i])].rank)
            g.rank = c->gates.items[wire_gate(g.in[i])].rank;
    if (kind == GATE_XOR) {
        g.signature =
            c->gates.items[wire_gate(a)].signature ^ c->gates.items[wire_gate(b)].signature;
        /* The sum may cancel down to one other gate, or to gate 0, which is false. */
        uint32_t left = (uint32_t)g.signature;
        if (left < c->gates.count && is_same_sum(c, left, &g))
            return left << 1;
    }
    return intern(c, g);
}

void circuit_begin(circuit *c, size_t most_new)
{
    c->stopped = !c->gates.count && !vector_push(c->heap, &c->gates, (gate){.rank = UINT32_MAX});
    c->most_gates = most_new < MOST_GATES - c->gates.count ? c->gates.count + most_new : MOST_GATES;
}

void circuit_free(circuit *c)
{
    vector_free(c->heap, &c->gates);
    vector_free(c->heap, &c->odd_wires);
    heap_free(c->heap, c->slots);
    *c = (circuit){.heap = c->heap, .budget = c->budget};
}

wire circuit_input(circuit *c, uint32_t variable, unsigned bit)
{
    return intern(c, (gate){.in = {variable, bit}, .kind = GATE_INPUT, .rank = variable * 8 + bit});
}

static void order(wire *low, wire *high)
{
    if (*low > *high) {
        wire swapped = *low;
        *low = *high;
        *high = swapped;
    }
}

wire circuit_and(circuit *c, wire a, wire b)
{
    order(&a, &b);
    if (a == WIRE_FALSE || a == wire_not(b))
        return WIRE_FALSE;
    return a == WIRE_TRUE || a == b ? b : make(c, GATE_AND, a, b, WIRE_FALSE);
}

wire circuit_xor(circuit *c, wire a, wire b)
{
    wire negated = (a ^ b) & 1;
    a &= ~1U;
    b &= ~1U;
    order(&a, &b);
    if (a == b)
        return negated;
    return (a == WIRE_FALSE ? b : make(c, GATE_XOR, a, b, WIRE_FALSE)) ^ negated;
}

wire circuit_mux(circuit *c, wire condition, wire then, wire otherwise)
{
    if (condition & 1)
        return circuit_mux(c, wire_not(condition), otherwise, then);
    if (condition == WIRE_FALSE || then == otherwise)
        return otherwise;
    if (then & 1)
        return wire_not(circuit_mux(c, condition, wire_not(then), wire_not(otherwise)));
    if (then == WIRE_FALSE)
        return circuit_and(c, wire_not(condition), otherwise);
    if (then == condition)
        return circuit_or(c, condition, otherwise);
    if (otherwise == WIRE_FALSE || otherwise == condition)
        return circuit_and(c, condition, then);
    if (otherwise == WIRE_TRUE || otherwise == wire_not(condition))
        return circuit_or(c, wire_not(condition), then);
    if (then == wire_not(otherwise))
        return circuit_xor(c, condition, otherwise);
    return make(c, GATE_MUX, condition, then, otherwise);
}

wire circuit_majority(circuit *c, wire a, wire b, wire third)
{
    order(&a, &b);
    order(&b, &third);
    order(&a, &b);
    if (wire_is_constant(a))
        return a == WIRE_TRUE ? circuit_or(c, b, third) : circuit_and(c, b, third);
    if (a == b || b == third)
        return b;
    if (a == wire_not(b))
        return third;
    if (b == wire_not(third))
        return a;
    wire negated = a & 1;
    return make(c, GATE_MAJORITY, a ^ negated, b ^ negated, third ^ negated) ^ negated;
}
