#include "solver/stages/mutate.h"

#include "solver/stages/raise.h"

/* Fuel counts terms visited and conjuncts evaluated. */
enum { MOST_ROUNDS = 48, MOST_SETBACKS = 40, SUCCESS_CREDIT = 8, FUEL_PER_ROUND = 150 };
enum { HURRIED_ROUNDS = 4 };

/* Of the goal and the conjuncts that changes have touched, one that does not hold; or 0. */
static literal find_broken(steering *s)
{
    problem *p = s->problem;
    if (!literal_holds(p->pool, p->goal, p->candidate))
        return p->goal;
    for (size_t i = p->affected.count; i-- > 0; s->fuel--)
        if (!literal_holds(p->pool, p->affected.items[i], p->candidate))
            return p->affected.items[i];
    return 0;
}

static bool search(mutator *m, problem *p, unsigned rounds)
{
    steering *s = &m->steering;
    size_t seen_changes = 0;
    for (s->round = 1;; s->round++) {
        literal broken = s->round == 1 ? p->goal : find_broken(s);
        if (!broken)
            return true;
        if (s->round > rounds || s->fuel <= 0 || (s->round > 1 && budget_poll(&p->budget)))
            return false;
        s->bold = !marks_add(p->pool->heap, &m->repaired, literal_atom(broken));
        steer(s, broken);
        for (; seen_changes < p->changed.count; seen_changes++)
            s->fuel -=
                (long)view_find_users(&p->view, p->changed.items[seen_changes], &p->affected);
    }
}

answer mutate(mutator *m, problem *p, bool hurried)
{
    steering *s = &m->steering;
    unsigned rounds = hurried ? HURRIED_ROUNDS : MOST_ROUNDS - m->setbacks;
    s->problem = p;
    s->random = term_hash(p->pool, literal_atom(p->goal)) + p->view.conjuncts.count;
    s->fuel = (long)rounds * FUEL_PER_ROUND;
    map_clear(&s->moved);
    marks_clear(&m->repaired);
    p->affected.count = 0;
    view_start_search(&p->view);
    if (search(m, p, rounds)) {
        m->setbacks -= m->setbacks < SUCCESS_CREDIT ? m->setbacks : SUCCESS_CREDIT;
        return ANSWER_POSSIBLE;
    }
    m->setbacks += !hurried && m->setbacks < MOST_SETBACKS;
    return raise_into_order(p) ? ANSWER_POSSIBLE : ANSWER_UNDECIDED;
}

void mutator_free(heap *h, mutator *m)
{
    steering_free(h, &m->steering);
    marks_free(h, &m->repaired);
    m->setbacks = 0;
}
