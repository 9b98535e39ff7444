#include "solver/stages/enumerate.h"

#include "expr/operation.h"

/* Work is one term evaluated under one combination. */
enum {
    MOST_BYTES = 32,
    MOST_TERMS = 4096,
    FREE_WORK = 20000,
    WORK_PER_GATE = 300,
    MOST_WORK = 1 << 23
};

typedef struct {
    uint8_t values[BYTE_VALUES];
    unsigned count, at;
} wheel;

/* Counts through the combinations, the first wheel fastest. */
typedef struct {
    wheel wheels[MOST_BYTES];
    const numbers *variables;
    uint64_t combinations;
} odometer;

/* Returns false if there are too many combinations. */
static bool set_wheels(odometer *o, const problem *p)
{
    o->combinations = 1;
    for (size_t i = 0; i < o->variables->count; i++) {
        byte_set domain = domain_of(&p->knowledge.domains, o->variables->items[i]);
        wheel *w = &o->wheels[i];
        w->count = w->at = 0;
        for (unsigned value = 0; value < BYTE_VALUES; value++)
            if (byte_set_has(&domain, value))
                w->values[w->count++] = (uint8_t)value;
        o->combinations *= w->count;
        if (o->combinations > MOST_WORK)
            return false;
    }
    return true;
}

static void fill_lanes(odometer *o, lanes *l, const term_pool *pool)
{
    uint8_t values[MOST_BYTES][LANE_COUNT];
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        bool carry = true;
        for (size_t i = 0; i < o->variables->count; i++) {
            wheel *w = &o->wheels[i];
            values[i][lane] = w->values[w->at];
            carry = carry && ++w->at == w->count;
            if (carry)
                w->at = 0;
        }
    }
    for (size_t input = 0; input < l->inputs.count; input++) {
        term t = l->inputs.items[input];
        uint64_t *row = lanes_of(l, t);
        for (size_t i = 0; i < o->variables->count; i++)
            if (o->variables->items[i] == term_at(pool, t)->variable)
                for (int lane = 0; lane < LANE_COUNT; lane++)
                    row[lane] = values[i][lane];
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

answer enumerate(lanes *l, problem *p)
{
    const slice *part = problem_slice(p);
    if (!part || part->variables.count > MOST_BYTES)
        return ANSWER_UNDECIDED;
    odometer o;
    o.variables = &part->variables;
    if (!set_wheels(&o, p) || !problem_cone(p, &part->conjuncts, MOST_TERMS))
        return ANSWER_UNDECIDED;
    uint64_t work = o.combinations * p->cone.order.count;
    if (work > MOST_WORK || work > FREE_WORK + WORK_PER_GATE * p->cone.gates ||
        !lanes_prepare(l, p->pool, &p->cone))
        return ANSWER_UNDECIDED;

    for (uint64_t tried = 0; tried < o.combinations; tried += LANE_COUNT) {
        fill_lanes(&o, l, p->pool);
        lanes_run(l, p->pool, &p->cone);
        uint64_t hits = lanes_where(l, p->goal);
        for (size_t i = 0; hits && i < part->conjuncts.count; i++)
            hits &= lanes_where(l, part->conjuncts.items[i]);
        if (hits)
            return propose(p, l, trailing_zeros(hits));
    }
    return ANSWER_IMPOSSIBLE;
}
