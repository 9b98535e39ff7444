#include "solver/sat/diagrams.h"

#include "support/hash.h"

/* Twice a node's number, plus one for its negation, as a wire is. Node 0 is false. */
typedef uint32_t diagram;

enum { NEVER, ALWAYS };

enum { LAST_LEVEL = MOST_DIAGRAM_INPUTS, FIRST_SLOTS = 1 << 10, BYTES_PER_NODE = 64 };

/* `if_clear` is never negated, which leaves one form for each function. */
typedef struct {
    uint32_t level;
    diagram if_clear, if_set;
} node;

typedef struct {
    diagram condition, then, otherwise, result;
} known_choice;

typedef struct {
    const circuit *circuit;
    VECTOR(node) nodes;
    uint32_t *slots;       /* of nodes */
    known_choice *choices; /* a quarter as many, by a hash; a new one replaces an old */
    size_t slot_count;
    column of_gate; /* its diagram, plus one */
    numbers stack;
    numbers levels; /* their input gates */
    uint64_t steps_left;
    bool failed; /* after which diagrams mean nothing */
} manager;

static size_t hash_of(uint32_t a, uint32_t b, uint32_t c)
{
    return (size_t)(((((uint64_t)a << 32 | b) * GOLDEN_RATIO >> 16) + c) * GOLDEN_RATIO >> 32);
}

static uint32_t *slot_of(const manager *m, node wanted)
{
    for (size_t at = hash_of(wanted.level, wanted.if_clear, wanted.if_set);; at++) {
        uint32_t *slot = &m->slots[at & (m->slot_count - 1)];
        const node *n = &m->nodes.items[*slot];
        if (!*slot || (n->level == wanted.level && n->if_clear == wanted.if_clear &&
                       n->if_set == wanted.if_set))
            return slot;
    }
}

static bool grow_tables(manager *m)
{
    heap *h = m->circuit->heap;
    heap_free(h, m->slots);
    heap_free(h, m->choices);
    m->slot_count = m->slot_count ? 4 * m->slot_count : FIRST_SLOTS;
    bool fits = m->slot_count / 2 * BYTES_PER_NODE <= budget_room(m->circuit->budget);
    m->slots = fits ? heap_zeroed(h, m->slot_count, sizeof *m->slots) : NULL;
    m->choices = m->slots ? heap_zeroed(h, m->slot_count / 4, sizeof *m->choices) : NULL;
    m->failed |= !m->choices;
    for (uint32_t i = 1; i < m->nodes.count && !m->failed; i++) {
        *slot_of(m, m->nodes.items[i]) = i;
        m->failed = budget_tick(m->circuit->budget);
    }
    return !m->failed;
}

static diagram make(manager *m, uint32_t level, diagram if_clear, diagram if_set)
{
    if (if_clear == if_set)
        return if_clear;
    if (m->failed || (2 * m->nodes.count >= m->slot_count && !grow_tables(m)))
        return NEVER;
    diagram negated = if_clear & 1;
    node wanted = {level, if_clear ^ negated, if_set ^ negated};
    uint32_t *slot = slot_of(m, wanted);
    if (!*slot && vector_push(m->circuit->heap, &m->nodes, wanted))
        *slot = (uint32_t)m->nodes.count - 1;
    m->failed |= !*slot;
    return *slot << 1 ^ negated;
}

static uint32_t level_of(const manager *m, diagram d) { return m->nodes.items[d >> 1].level; }

static diagram given(const manager *m, diagram d, uint32_t level, bool is_set)
{
    const node *n = &m->nodes.items[d >> 1];
    return n->level != level ? d : (is_set ? n->if_set : n->if_clear) ^ (d & 1);
}

static known_choice *place_of(const manager *m, diagram condition, diagram then, diagram otherwise)
{
    return &m->choices[hash_of(condition, then, otherwise) & (m->slot_count / 4 - 1)];
}

static diagram choose(manager *m, diagram condition, diagram then, diagram otherwise)
{
    if (condition & 1)
        return choose(m, condition ^ 1, otherwise, then);
    then = then >> 1 == condition >> 1 ? ALWAYS ^ (then & 1) : then;
    otherwise = otherwise >> 1 == condition >> 1 ? NEVER ^ (otherwise & 1) : otherwise;
    if (condition == NEVER || then == otherwise || m->failed)
        return otherwise;
    if (otherwise & 1)
        return choose(m, condition, then ^ 1, otherwise ^ 1) ^ 1;
    if (then == ALWAYS && otherwise == NEVER)
        return condition;
    const known_choice *known = place_of(m, condition, then, otherwise);
    if (known->condition == condition && known->then == then && known->otherwise == otherwise)
        return known->result;

    m->failed = !m->steps_left-- || budget_tick(m->circuit->budget);
    uint32_t level = level_of(m, condition);
    level = level_of(m, then) < level ? level_of(m, then) : level;
    level = level_of(m, otherwise) < level ? level_of(m, otherwise) : level;
    diagram sides[2];
    for (int is_set = 0; is_set < 2; is_set++)
        sides[is_set] = choose(m, given(m, condition, level, is_set), given(m, then, level, is_set),
                               given(m, otherwise, level, is_set));
    diagram result = make(m, level, sides[0], sides[1]);
    if (!m->failed)
        *place_of(m, condition, then, otherwise) =
            (known_choice){condition, then, otherwise, result};
    return result;
}

static diagram of_wire(const manager *m, wire w)
{
    return (column_get(&m->of_gate, wire_gate(w)) - 1) ^ (w & 1);
}

/* An input goes above all that were met before it. A running sum or a carry then grows at its top,
 * and the bits that meet in a column of an adder are neighbours. */
static diagram of_input(manager *m, uint32_t number)
{
    m->failed |= m->levels.count == MOST_DIAGRAM_INPUTS ||
                 !vector_push(m->circuit->heap, &m->levels, number);
    return make(m, LAST_LEVEL - (uint32_t)m->levels.count, NEVER, ALWAYS);
}

static diagram of_gate(manager *m, uint32_t number)
{
    const gate *g = &m->circuit->gates.items[number];
    if (g->kind == GATE_INPUT)
        return of_input(m, number);
    diagram a = of_wire(m, g->in[0]), b = of_wire(m, g->in[1]), third = of_wire(m, g->in[2]);
    switch (g->kind) {
    case GATE_AND:
        return choose(m, a, b, NEVER);
    case GATE_XOR:
        return choose(m, a, b ^ 1, b);
    case GATE_MUX:
        return choose(m, a, b, third);
    case GATE_MAJORITY:
        return choose(m, choose(m, a, b ^ 1, b), third, a);
    case GATE_FALSE:
    case GATE_INPUT:
        break;
    }
    return NEVER;
}

static diagram build(manager *m, wire root)
{
    heap *h = m->circuit->heap;
    m->failed |= !vector_push(h, &m->stack, wire_gate(root));
    while (m->stack.count && !m->failed) {
        uint32_t number = vector_last(&m->stack);
        const gate *g = &m->circuit->gates.items[number];
        size_t waiting = m->stack.count;
        for (int i = 3; g->kind != GATE_INPUT && i-- > 0;)
            if (!column_get(&m->of_gate, wire_gate(g->in[i])))
                m->failed |= !vector_push(h, &m->stack, wire_gate(g->in[i]));
        if (m->stack.count > waiting || m->failed)
            continue;
        m->stack.count--;
        if (!column_get(&m->of_gate, number) &&
            !column_set(h, &m->of_gate, number, of_gate(m, number) + 1))
            m->failed = true;
    }
    return m->failed ? NEVER : of_wire(m, root);
}

/* Every diagram but NEVER has a way to ALWAYS. */
static void list_inputs(manager *m, diagram d, numbers *inputs)
{
    while (d != ALWAYS && !m->failed) {
        uint32_t level = level_of(m, d);
        bool is_set = given(m, d, level, false) == NEVER;
        wire input = m->levels.items[LAST_LEVEL - 1 - level] << 1 | !is_set;
        m->failed = !vector_push(m->circuit->heap, inputs, input);
        d = given(m, d, level, is_set);
    }
}

answer diagrams_decide(const circuit *c, const numbers *roots, uint64_t most_steps,
                       size_t *first_needed, numbers *inputs)
{
    heap *h = c->heap;
    manager m = {.circuit = c, .steps_left = most_steps};
    m.failed = !vector_push(h, &m.nodes, (node){.level = LAST_LEVEL}) ||
               !column_set(h, &m.of_gate, 0, NEVER + 1) || !grow_tables(&m);
    diagram all = ALWAYS;
    for (*first_needed = roots->count; *first_needed && all != NEVER && !m.failed;)
        all = choose(&m, all, build(&m, roots->items[--*first_needed]), NEVER);
    inputs->count = 0;
    if (all != NEVER)
        list_inputs(&m, all, inputs);
    vector_free(h, &m.nodes);
    vector_free(h, &m.stack);
    vector_free(h, &m.levels);
    column_free(h, &m.of_gate);
    heap_free(h, m.slots);
    heap_free(h, m.choices);
    return m.failed ? ANSWER_UNDECIDED : all == NEVER ? ANSWER_IMPOSSIBLE : ANSWER_POSSIBLE;
}
