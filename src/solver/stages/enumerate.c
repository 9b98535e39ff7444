#include "solver/stages/enumerate.h"

#include "expr/operation.h"
#include "solver/base/used_bits.h"

/* Work is one term evaluated under one combination. */
enum { WORK_PER_NANOSECOND = 2, WORK_WORTH_SAVING = 1 << 19 };
enum { MOST_BYTES = 32, MOST_COMBINATIONS = 1 << 24, MOST_TERMS = 1 << 16 };
enum { FREE_WORK = 20000, WORK_PER_GATE = 300, MOST_CHEAP_TERMS = 4096, MOST_CHEAP_WORK = 1 << 23 };

/* What a search takes in the same unit, to load a new gate. */
enum { WORK_PER_NEW_GATE = 2000 };

/* One combination in each lane. */
typedef struct {
    uint8_t values[MOST_BYTES][LANE_COUNT];
    unsigned count;
} batch;

typedef struct {
    uint32_t variable;
    uint8_t values[BYTE_VALUES];
    unsigned count, at;
} wheel;

/* Counts through the combinations, the first wheel fastest. */
typedef struct {
    wheel wheels[MOST_BYTES];
    size_t count;
    uint64_t combinations;
} odometer;

typedef struct {
    lanes *lanes;
    problem *problem;
    odometer odometer;
    bool in_doubt; /* a combination was refused that other unwritten bytes might have saved */
} search;

/* Returns false if there are too many combinations. */
static bool add_wheel(odometer *o, const problem *p, uint32_t variable)
{
    if (o->count == MOST_BYTES)
        return false;
    byte_set domain = domain_of(&p->knowledge.domains, variable);
    wheel *w = &o->wheels[o->count++];
    w->variable = variable;
    w->at = 0;
    w->count = byte_set_representatives(&domain, UINT8_MAX, w->values);
    o->combinations *= w->count;
    return o->combinations <= MOST_COMBINATIONS;
}

static void turn_wheels(odometer *o, batch *out)
{
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        bool carry = true;
        for (size_t i = 0; i < o->count; i++) {
            wheel *w = &o->wheels[i];
            out->values[i][lane] = w->values[w->at];
            carry = carry && ++w->at == w->count;
            if (carry)
                w->at = 0;
        }
    }
}

/* A variable with no wheel keeps the value that the path has for it. */
static void fill_lanes(search *s, const batch *b)
{
    const odometer *o = &s->odometer;
    for (size_t input = 0; input < s->lanes->inputs.count; input++) {
        term t = s->lanes->inputs.items[input];
        uint32_t variable = term_at(s->problem->pool, t)->variable;
        size_t i = 0;
        while (i < o->count && o->wheels[i].variable != variable)
            i++;
        uint64_t *row = lanes_of(s->lanes, t), kept = model_get(s->problem->known, variable);
        for (int lane = 0; lane < LANE_COUNT; lane++)
            row[lane] = i < o->count ? b->values[i][lane] : kept;
    }
}

static answer propose(problem *p, const lanes *l, unsigned lane)
{
    for (size_t i = 0; i < l->inputs.count; i++) {
        term t = l->inputs.items[i];
        problem_assign(p, term_at(p->pool, t)->variable, (uint8_t)lanes_of(l, t)[lane]);
    }
    return ANSWER_POSSIBLE;
}

/* The cone holds the conjuncts' terms first; this is where the goal's own begin. */
static size_t end_of_conjuncts(const lanes *l, const problem *p)
{
    size_t end = 0;
    for (size_t i = 0; i < p->slice.conjuncts.count; i++) {
        uint32_t row = column_get(&l->positions, literal_atom(p->slice.conjuncts.items[i]));
        while (end < p->cone.order.count &&
               column_get(&l->positions, p->cone.order.items[end]) <= row)
            end++;
    }
    return end;
}

/* The lanes in which some literals hold, and those in which they hold or are in doubt. */
typedef struct {
    uint64_t sure, possible;
} selection;

static selection also_meeting(const search *s, selection chosen, literal l)
{
    uint64_t holds = lanes_where(s->lanes, l),
             doubt = lanes_in_doubt(s->lanes, s->problem->pool, l);
    return (selection){chosen.sure & holds, chosen.possible & (holds | doubt)};
}

static selection meet_conjuncts(search *s, const batch *b, size_t shared)
{
    const problem *p = s->problem;
    fill_lanes(s, b);
    lanes_run_part(s->lanes, p->pool, &p->cone, 0, shared);
    selection chosen = {low_mask(b->count), low_mask(b->count)};
    for (size_t i = 0; chosen.possible && i < p->slice.conjuncts.count; i++)
        chosen = also_meeting(s, chosen, p->slice.conjuncts.items[i]);
    return chosen;
}

static uint64_t meet_goal(search *s, selection on_path, size_t shared)
{
    const problem *p = s->problem;
    lanes_run_part(s->lanes, p->pool, &p->cone, shared, p->cone.order.count);
    selection hits = also_meeting(s, on_path, p->goal);
    s->in_doubt |= hits.possible != 0;
    return hits.sure;
}

static uint64_t try_waiting(search *s, batch *waiting, size_t shared)
{
    uint64_t hits = waiting->count ? meet_goal(s, meet_conjuncts(s, waiting, shared), shared) : 0;
    waiting->count = 0;
    return hits;
}

/* Where few lanes of a batch are on the path, they wait until they fill a batch of their own. */
static answer try_all(search *s)
{
    problem *p = s->problem;
    odometer *o = &s->odometer;
    if (!lanes_prepare(s->lanes, p->pool, &p->cone))
        return ANSWER_UNDECIDED;
    size_t all = p->cone.order.count, shared = end_of_conjuncts(s->lanes, p);
    batch next = {.count = LANE_COUNT}, waiting = {0};
    uint64_t hits = 0;
    for (uint64_t tried = 0; !hits && tried < o->combinations; tried += LANE_COUNT) {
        if (tried * all > FREE_WORK && budget_poll(&p->budget))
            return ANSWER_UNDECIDED;
        turn_wheels(o, &next);
        selection on_path = meet_conjuncts(s, &next, shared);
        if (__builtin_popcountll(on_path.possible) * all >= LANE_COUNT * (all - shared)) {
            hits = meet_goal(s, on_path, shared);
            continue;
        }
        for (uint64_t left = on_path.possible; left && !hits; left &= left - 1) {
            for (size_t i = 0; i < o->count; i++)
                waiting.values[i][waiting.count] = next.values[i][trailing_zeros(left)];
            if (++waiting.count == LANE_COUNT)
                hits = try_waiting(s, &waiting, shared);
        }
    }
    hits = hits ? hits : try_waiting(s, &waiting, shared);
    if (hits)
        return propose(p, s->lanes, trailing_zeros(hits));
    return s->in_doubt ? budget_give_up(&p->budget, STOP_EFFORT) : ANSWER_IMPOSSIBLE;
}

static void start_search(search *s, lanes *l, problem *p)
{
    s->lanes = l;
    s->problem = p;
    s->odometer.count = 0;
    s->odometer.combinations = 1;
    s->in_doubt = false;
}

static uint64_t work_of(const search *s)
{
    return s->odometer.combinations * lanes_cost(s->problem->pool, &s->problem->cone);
}

/* Of the values that differ only in bits on which nothing depends, keeps one. */
static void drop_needless_values(search *s)
{
    problem *p = s->problem;
    odometer *o = &s->odometer;
    column used = {0};
    if (work_of(s) > WORK_WORTH_SAVING && find_used_bits(p->pool, &p->cone, &used)) {
        o->combinations = 1;
        for (wheel *w = o->wheels; w < o->wheels + o->count; w++) {
            byte_set domain = domain_of(&p->knowledge.domains, w->variable);
            w->count = byte_set_representatives(&domain, column_get(&used, w->variable), w->values);
            o->combinations *= w->count;
        }
    }
    column_free(p->pool->heap, &used);
}

answer enumerate_if_cheap(lanes *l, problem *p)
{
    const slice *part = problem_slice(p);
    if (!part || part->variables.count > MOST_BYTES)
        return ANSWER_UNDECIDED;
    search s;
    start_search(&s, l, p);
    for (size_t i = 0; i < part->variables.count; i++)
        if (!add_wheel(&s.odometer, p, part->variables.items[i]))
            return ANSWER_UNDECIDED;
    if (!problem_cone(p, &part->conjuncts, MOST_CHEAP_TERMS))
        return ANSWER_UNDECIDED;
    drop_needless_values(&s);
    uint64_t work = work_of(&s);
    if (work > MOST_CHEAP_WORK || work > FREE_WORK + WORK_PER_GATE * p->cone.gates)
        return ANSWER_UNDECIDED;
    return try_all(&s);
}

/* Unwritten bytes get no wheels: most are padding that a term mentions and does not depend on. */
static bool plan_inputs(search *s)
{
    problem *p = s->problem;
    const slice *part = problem_slice(p);
    if (!part || !problem_cone(p, &part->conjuncts, MOST_TERMS))
        return false;
    for (size_t i = 0; i < p->cone.order.count; i++) {
        const term_node *node = term_at(p->pool, p->cone.order.items[i]);
        if (node->op == OP_VARIABLE && !node->uninitialized &&
            !add_wheel(&s->odometer, p, node->variable))
            return false;
    }
    drop_needless_values(s);
    return true;
}

answer enumerate_inputs(lanes *l, problem *p)
{
    search s;
    start_search(&s, l, p);
    l->tracks_doubt = true;
    answer result = plan_inputs(&s) ? try_all(&s) : ANSWER_UNDECIDED;
    l->tracks_doubt = false;
    return result;
}

uint64_t enumeration_cost(problem *p)
{
    search s;
    start_search(&s, NULL, p);
    if (!plan_inputs(&s))
        return UNLIMITED;
    uint64_t work = work_of(&s), circuit = WORK_PER_NEW_GATE * p->cone.gates;
    /* A circuit is built once and serves many queries, so it never excuses a long enumeration. */
    circuit = circuit < MOST_CHEAP_WORK ? circuit : MOST_CHEAP_WORK;
    return work <= circuit ? 0 : (work - circuit) / WORK_PER_NANOSECOND;
}
