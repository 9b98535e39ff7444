#include "solver/stages/direct.h"

answer check_byte(problem *p)
{
    byte_set values;
    if (!domain_where(&p->knowledge.domains, p->goal, &values))
        return ANSWER_UNDECIDED;
    unsigned value = byte_set_next(&values, 0);
    if (value == BYTE_VALUES)
        return ANSWER_IMPOSSIBLE;
    problem_assign(p, term_at(p->pool, literal_atom(p->goal))->variable, (uint8_t)value);
    return ANSWER_POSSIBLE;
}

answer check_lookup(problem *p)
{
    bounds b = knowledge_deduce(&p->knowledge, literal_atom(p->goal));
    return facts_allow(&b.facts, literal_wants(p->goal)) ? ANSWER_UNDECIDED : ANSWER_IMPOSSIBLE;
}
