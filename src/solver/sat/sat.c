#include "solver/sat/sat.h"

#include <limits.h>

#include "solver/sat/blast.h"
#include "solver/sat/diagrams.h"
#include "solver/sat/instance.h"

enum {
    /* Each search costs time for every variable in the instance, needed or not. A new instance is
     * started when that waste has come to outweigh loading the needed gates again. */
    RELOAD_COST = 24,
    START_COST = 4000,
    /* The circuit itself is dropped when it is this much larger than any cone in it. */
    STALE_FACTOR = 8,
    STALE_WIRES = 1 << 17
};

/* Diagrams are tried on a small circuit that a few conflicts have not settled. They get about a
 * tenth of the turn, and half as many chances after each time that they fail. */
enum {
    CONFLICTS_BEFORE_DIAGRAMS = 32,
    MOST_DIAGRAM_GATES = 6000,
    STEPS_PER_CONFLICT = 24,
    MOST_DIAGRAM_STEPS = 1 << 21
};

typedef struct {
    heap *heap;
    budget *budget;
    bool usable;
    blaster blaster;
    size_t largest_cone;

    instance *instance;
    column variables; /* by gate; 0 if it is not loaded */
    int variable_count;
    uint64_t waste;
    uint64_t chances_for_diagrams; /* since they last answered */

    numbers roots;            /* wires: one for each conjunct, then the goal's */
    numbers inputs, unloaded; /* gates below the roots */
    size_t cone_size;
    numbers stack;
    marks seen;
} sat;

static void drop_instance(sat *s)
{
    instance_free(s->instance);
    s->instance = NULL;
    column_free(s->heap, &s->variables);
    s->variable_count = 0;
    s->waste = 0;
}

static bool blast_roots(sat *s, problem *p, const numbers *conjuncts, size_t most_gates)
{
    circuit *c = &s->blaster.circuit;
    if (c->gates.count + s->blaster.wires.count / 8 >
        STALE_FACTOR * s->largest_cone + STALE_WIRES) {
        drop_instance(s);
        blaster_free(&s->blaster);
        s->largest_cone = 0;
    }
    circuit_begin(c, most_gates);
    s->roots.count = 0;
    for (size_t i = 0; i <= conjuncts->count && !c->stopped; i++) {
        wire root =
            blast_literal(&s->blaster, i < conjuncts->count ? conjuncts->items[i] : p->goal);
        vector_push(s->heap, &s->roots, root);
    }
    return !c->stopped && !s->heap->exhausted;
}

static void reach(sat *s, wire w)
{
    if (marks_add(s->heap, &s->seen, wire_gate(w)))
        vector_push(s->heap, &s->stack, wire_gate(w));
}

static bool survey_cone(sat *s)
{
    marks_clear(&s->seen);
    s->cone_size = s->inputs.count = s->unloaded.count = s->stack.count = 0;
    for (size_t i = 0; i < s->roots.count; i++)
        reach(s, s->roots.items[i]);
    while (s->stack.count) {
        uint32_t number = vector_pop(&s->stack);
        const gate *g = &s->blaster.circuit.gates.items[number];
        s->cone_size++;
        if (budget_tick(s->budget))
            return false;
        if (!column_get(&s->variables, number))
            vector_push(s->heap, &s->unloaded, number);
        if (g->kind == GATE_INPUT)
            vector_push(s->heap, &s->inputs, number);
        else
            for (int i = 0; i < 3 && g->in[i]; i++)
                reach(s, g->in[i]);
    }
    if (s->largest_cone < s->cone_size)
        s->largest_cone = s->cone_size;
    return !s->heap->exhausted;
}

/* An instance that grows doubles its tables, for which a large one has no room. */
static bool instance_is_stale(sat *s, uint64_t room_in_gates)
{
    size_t total = (size_t)s->variable_count + s->unloaded.count;
    s->waste += total - s->cone_size;
    return total > (s->unloaded.count ? room_in_gates / 2 : room_in_gates) ||
           (total > 2 * s->cone_size && s->waste > RELOAD_COST * s->cone_size + START_COST);
}

static int literal_for(const sat *s, wire w)
{
    int variable = (int)column_get(&s->variables, wire_gate(w));
    return w & 1 ? -variable : variable;
}

static void write_clauses(sat *s, uint32_t number)
{
    /* 1 to 3 are the gate's inputs and 4 is its output. */
    static const struct {
        uint8_t length;
        int8_t items[24];
    } definitions[] = {
        [GATE_FALSE] = {2, {-4, 0}},
        [GATE_AND] = {10, {-4, 1, 0, -4, 2, 0, 4, -1, -2, 0}},
        [GATE_XOR] = {16, {-4, 1, 2, 0, -4, -1, -2, 0, 4, -1, 2, 0, 4, 1, -2, 0}},
        [GATE_MUX] = {24, {-4, -1, 2,  0, -4, 1, 3, 0, 4, -1, -2, 0,
                           4,  1,  -3, 0, -4, 2, 3, 0, 4, -2, -3, 0}},
        [GATE_MAJORITY] = {24, {-4, 1,  2,  0, -4, 1,  3,  0, -4, 2,  3,  0,
                                4,  -1, -2, 0, 4,  -1, -3, 0, 4,  -2, -3, 0}},
    };
    const gate *g = &s->blaster.circuit.gates.items[number];
    const int ports[] = {0, literal_for(s, g->in[0]), literal_for(s, g->in[1]),
                         literal_for(s, g->in[2]), literal_for(s, number << 1)};
    for (unsigned i = 0; i < definitions[g->kind].length; i++) {
        int port = (int)definitions[g->kind].items[i];
        vector_push(s->heap, &s->instance->literals, port < 0 ? -ports[-port] : ports[port]);
    }
}

/* On failure some gates lack their clauses. */
static bool load_cone(sat *s, uint64_t room_in_gates)
{
    if (!s->instance)
        s->instance = instance_new(s->budget, s->cone_size > room_in_gates / 2);
    if (!s->instance)
        return false;
    for (size_t i = 0; i < s->unloaded.count; i++)
        column_set(s->heap, &s->variables, s->unloaded.items[i], (uint32_t)++s->variable_count);
    s->instance->variable_count = s->variable_count;
    for (size_t i = 0; i < s->unloaded.count; i++) {
        write_clauses(s, s->unloaded.items[i]);
        bool is_due = instance_has_full_batch(s->instance) || i + 1 == s->unloaded.count;
        if (is_due && !instance_add_clauses(s->instance))
            return false;
    }
    for (size_t i = 0; i < s->roots.count; i++)
        vector_push(s->heap, &s->instance->literals, literal_for(s, s->roots.items[i]));
    return !s->heap->exhausted;
}

static bool ask(sat *s, wire w)
{
    bool yes = false;
    s->heap->exhausted =
        s->heap->exhausted || !cdcl_ask(s->instance->cdcl, literal_for(s, w), &yes);
    return yes;
}

static bool is_in_slice(const sat *s, const problem *p, wire input)
{
    return marks_has(&p->slice.has_variable,
                     s->blaster.circuit.gates.items[wire_gate(input)].in[0]);
}

/* Makes the wire of an input gate true in the candidate. */
static void assign(const sat *s, problem *p, wire w)
{
    const gate *input = &s->blaster.circuit.gates.items[wire_gate(w)];
    uint32_t variable = input->in[0], bit = input->in[1];
    unsigned others = model_get(p->candidate, variable) & ~(1U << bit);
    problem_assign(p, variable, (uint8_t)(others | (~w & 1) << bit));
}

static void read_model(sat *s, problem *p)
{
    for (size_t i = 0; i < s->inputs.count; i++) {
        wire input = s->inputs.items[i] << 1;
        if (is_in_slice(s, p, input))
            assign(s, p, ask(s, input) ? input : wire_not(input));
    }
}

static void read_core(sat *s, problem *p, const numbers *conjuncts)
{
    p->core.count = 0;
    p->has_core = true;
    for (size_t i = 0; i < conjuncts->count; i++)
        if (ask(s, s->roots.items[i]))
            vector_push(s->heap, &p->core, conjuncts->items[i]);
}

static answer search(sat *s, problem *p, const numbers *conjuncts, uint64_t effort, uint64_t room)
{
    bool intact =
        load_cone(s, room) && instance_solve(s->instance, effort > INT_MAX ? -1 : (int)effort);
    if (intact && s->instance->result == CDCL_SATISFIABLE) {
        read_model(s, p);
        return ANSWER_POSSIBLE;
    }
    if (intact && s->instance->result == CDCL_UNSATISFIABLE) {
        read_core(s, p, conjuncts);
        return ANSWER_IMPOSSIBLE;
    }
    bool too_large = s->budget->stopped == STOP_MEMORY_LIMIT;
    if (!intact || too_large)
        drop_instance(s);
    return budget_give_up(s->budget, too_large ? STOP_MEMORY_LIMIT
                                     : intact  ? STOP_EFFORT
                                               : STOP_OUT_OF_MEMORY);
}

static answer try_diagrams(sat *s, problem *p, const numbers *conjuncts, uint64_t effort)
{
    uint64_t steps = effort < MOST_DIAGRAM_STEPS / STEPS_PER_CONFLICT ? effort * STEPS_PER_CONFLICT
                                                                      : MOST_DIAGRAM_STEPS;
    size_t first_needed;
    answer result =
        diagrams_decide(&s->blaster.circuit, &s->roots, steps, &first_needed, &s->stack);
    for (size_t i = 0; result == ANSWER_POSSIBLE && i < s->stack.count; i++)
        if (is_in_slice(s, p, s->stack.items[i]))
            assign(s, p, s->stack.items[i]);
    p->core.count = 0;
    p->has_core = result == ANSWER_IMPOSSIBLE;
    for (size_t i = first_needed; p->has_core && i < conjuncts->count; i++)
        vector_push(s->heap, &p->core, conjuncts->items[i]);
    if (result != ANSWER_UNDECIDED)
        s->chances_for_diagrams = 0;
    return result;
}

static bool suits_diagrams(const sat *s, const problem *p, uint64_t effort)
{
    return !p->brief && effort > CONFLICTS_BEFORE_DIAGRAMS && s->cone_size <= MOST_DIAGRAM_GATES &&
           s->inputs.count <= MOST_DIAGRAM_INPUTS &&
           p->budget.options->solver_backend == BACKEND_AUTO &&
           p->budget.options->solver_stages & STAGE_WORDS;
}

static answer search_with_diagrams(sat *s, problem *p, const numbers *conjuncts, uint64_t effort,
                                   uint64_t room)
{
    /* The chances that are taken are the 1st, 2nd, 4th and so on. */
    if (s->chances_for_diagrams & (s->chances_for_diagrams + 1)) {
        s->chances_for_diagrams++;
        return search(s, p, conjuncts, effort, room);
    }
    answer result = search(s, p, conjuncts, CONFLICTS_BEFORE_DIAGRAMS, room);
    if (result != ANSWER_UNDECIDED || p->budget.stopped != STOP_EFFORT)
        return result;
    p->budget.stopped = STOP_NONE;
    s->chances_for_diagrams++;
    result = try_diagrams(s, p, conjuncts, effort);
    if (result != ANSWER_UNDECIDED || budget_is_over(&p->budget))
        return result;
    s->unloaded.count = 0;
    return search(s, p, conjuncts, effort, room);
}

static sat *start(problem *p)
{
    heap *h = p->pool->heap;
    sat *s = heap_zeroed(h, 1, sizeof *s);
    if (s) {
        s->heap = h;
        s->budget = &p->budget;
        s->usable = cdcl_environment_is_clean();
        s->blaster.pool = p->pool;
        s->blaster.circuit = (circuit){.heap = h, .budget = &p->budget};
    }
    return s;
}

static void sat_stop(void **started)
{
    sat *s = *started;
    *started = NULL;
    if (!s)
        return;
    drop_instance(s);
    blaster_free(&s->blaster);
    vector_free(s->heap, &s->roots);
    vector_free(s->heap, &s->inputs);
    vector_free(s->heap, &s->unloaded);
    vector_free(s->heap, &s->stack);
    marks_free(s->heap, &s->seen);
    heap_free(s->heap, s);
}

static answer sat_check(void **started, problem *p, uint64_t effort)
{
    const numbers *conjuncts = problem_assumptions(p);
    sat *s = *started ? *started : (*started = start(p));
    if (!s || !conjuncts)
        return budget_give_up(&p->budget, STOP_OUT_OF_MEMORY);
    if (!s->usable)
        return budget_give_up(&p->budget, STOP_ENVIRONMENT);

    uint64_t room = budget_room(&p->budget) / (CIRCUIT_BYTES_PER_GATE + SAT_BYTES_PER_GATE);
    uint64_t most_gates = p->brief && room > BRIEF_GATES ? BRIEF_GATES : room;
    if (!blast_roots(s, p, conjuncts, most_gates) || !survey_cone(s) || s->cone_size > most_gates)
        return budget_give_up(&p->budget, most_gates < room ? STOP_EFFORT : STOP_MEMORY_LIMIT);
    if (instance_is_stale(s, room)) {
        drop_instance(s);
        if (!survey_cone(s))
            return budget_give_up(&p->budget, STOP_OUT_OF_MEMORY);
    }
    return (suits_diagrams(s, p, effort) ? search_with_diagrams : search)(s, p, conjuncts, effort,
                                                                          room);
}

static size_t sat_bytes(const void *started)
{
    const sat *s = started;
    return s ? (size_t)s->variable_count * SAT_BYTES_PER_GATE : 0;
}

const back_end sat_back_end = {.check = sat_check,
                               .forget = sat_stop,
                               .stop = sat_stop,
                               .bytes = sat_bytes,
                               .unit_cost = 20000,
                               .unit_cost_per_kilogate = 2000,
                               .is_complete = true,
                               .quick_work = 100,
                               .brief_work = 2000,
                               .polls_as_it_works = true,
                               .costly_bytes = 8 << 20};
