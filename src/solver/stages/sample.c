#include "solver/stages/sample.h"

#include "expr/operation.h"
#include "support/hash.h"

/* Work is one term evaluated under one draw. It grows with what a back end would have to build. */
enum { MOST_BYTES = 32, MOST_TERMS = 1024, WORK_PER_GATE = 400, MOST_WORK = 1 << 21 };

/* Every entry is a member of the domain, so that any random byte picks one. */
typedef struct {
    uint8_t faces[BYTE_VALUES];
} die;

static void make_die(die *d, const problem *p, term variable)
{
    byte_set domain = domain_of(&p->knowledge.domains, term_at(p->pool, variable)->variable);
    for (unsigned face = 0, member = 0; face < BYTE_VALUES; face++, member++) {
        member = byte_set_next(&domain, member);
        if (member >= BYTE_VALUES)
            member = byte_set_next(&domain, 0);
        d->faces[face] = (uint8_t)member;
    }
}

static void roll(const die *d, uint64_t *random, uint64_t row[LANE_COUNT])
{
    uint64_t bits = 0;
    for (int lane = 0; lane < LANE_COUNT; lane++, bits >>= 8) {
        if (lane % 8 == 0)
            bits = random_next(random);
        row[lane] = d->faces[bits & UINT8_MAX];
    }
}

answer sample(lanes *l, problem *p)
{
    const slice *part = p->hopeful ? problem_slice(p) : NULL;
    if (!part || part->variables.count > MOST_BYTES ||
        !problem_cone(p, &part->conjuncts, MOST_TERMS) || !lanes_prepare(l, p->pool, &p->cone) ||
        l->inputs.count > MOST_BYTES)
        return ANSWER_UNDECIDED;
    die dice[MOST_BYTES];
    for (size_t i = 0; i < l->inputs.count; i++)
        make_die(&dice[i], p, l->inputs.items[i]);

    uint64_t random = term_hash(p->pool, literal_atom(p->goal)), hits = 0;
    uint64_t allowed = WORK_PER_GATE * p->cone.gates, step = LANE_COUNT * p->cone.order.count;
    for (uint64_t work = 0; !hits && work < allowed && work < MOST_WORK; work += step) {
        if (budget_poll(&p->budget))
            break;
        for (size_t i = 0; i < l->inputs.count; i++)
            roll(&dice[i], &random, lanes_of(l, l->inputs.items[i]));
        lanes_run(l, p->pool, &p->cone);
        hits = lanes_where(l, p->goal);
        for (size_t i = 0; hits && i < part->conjuncts.count; i++)
            hits &= lanes_where(l, part->conjuncts.items[i]);
    }
    for (size_t i = 0; hits && i < l->inputs.count; i++) {
        term t = l->inputs.items[i];
        problem_assign(p, term_at(p->pool, t)->variable,
                       (uint8_t)lanes_of(l, t)[trailing_zeros(hits)]);
    }
    return hits ? ANSWER_POSSIBLE : ANSWER_UNDECIDED;
}
