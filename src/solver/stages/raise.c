#include "solver/stages/raise.h"

#include <stdlib.h>

enum { MOST_COMPARISONS = 256, MOST_PASSES = 300, FEWEST_COMPARISONS = 16 };

typedef enum { AT_MOST, BELOW, EQUAL, UNEQUAL } relation;

typedef struct {
    uint32_t low, high; /* variables */
    relation is;
} comparison;

static bool is_comparison_of_bytes(const term_pool *pool, literal l, comparison *out)
{
    const term_node *node = term_at(pool, literal_atom(l));
    if (node->op != OP_ULT && node->op != OP_EQ)
        return false;
    const term_node *a = term_at(pool, node->operands[0]), *b = term_at(pool, node->operands[1]);
    if (node->op == OP_EQ)
        *out = (comparison){a->variable, b->variable, literal_wants(l) ? EQUAL : UNEQUAL};
    else if (literal_wants(l))
        *out = (comparison){a->variable, b->variable, BELOW};
    else
        *out = (comparison){b->variable, a->variable, AT_MOST};
    return a->op == OP_VARIABLE && b->op == OP_VARIABLE;
}

/* To the first value of its set that is at least `least`. Returns false if there is none. */
static bool raise_byte(problem *p, uint32_t variable, unsigned least)
{
    byte_set values = domain_of(&p->knowledge.domains, variable);
    unsigned value = least < BYTE_VALUES ? byte_set_next(&values, least) : BYTE_VALUES;
    if (value < BYTE_VALUES)
        problem_assign(p, variable, (uint8_t)value);
    return value < BYTE_VALUES;
}

/* Returns -1 if a byte has run out of values, and else how many it has raised. Of two bytes that
 * must differ, the later in the input is raised, or else the earlier. */
static int raise_all(problem *p, const comparison *all, size_t count, bool raises_later)
{
    int raised = 0;
    for (const comparison *c = all; c < all + count; c++) {
        unsigned low = model_get(p->candidate, c->low), high = model_get(p->candidate, c->high);
        uint32_t variable = c->high;
        unsigned least = low + (c->is == BELOW || c->is == UNEQUAL);
        if (c->is == UNEQUAL ? low != high : c->is == EQUAL ? low == high : high >= least)
            continue;
        if (c->is == EQUAL && low < high) {
            variable = c->low;
            least = high;
        } else if (c->is == UNEQUAL && (c->low > c->high) == raises_later) {
            variable = c->low;
        }
        if (!raise_byte(p, variable, least))
            return -1;
        raised++;
    }
    return raised;
}

static bool settles(problem *p, const comparison *all, size_t count, bool raises_later)
{
    problem_restart(p);
    for (const comparison *c = all; c < all + count; c++)
        if (!raise_byte(p, c->low, 0) || !raise_byte(p, c->high, 0))
            return false;
    int raised = 1;
    for (unsigned pass = 0; raised > 0 && pass < MOST_PASSES; pass++)
        raised = raise_all(p, all, count, raises_later);
    return raised == 0 && problem_verify(p);
}

static int by_variables(const void *a, const void *b)
{
    const comparison *first = a, *second = b;
    return (first->low > second->low) - (first->low < second->low);
}

bool raise_into_order(problem *p)
{
    comparison all[MOST_COMPARISONS];
    const slice *part = is_comparison_of_bytes(p->pool, p->goal, all) ? problem_slice(p) : NULL;
    size_t count = 1;
    for (size_t i = 0; part && i < part->conjuncts.count && count < MOST_COMPARISONS; i++)
        count += is_comparison_of_bytes(p->pool, part->conjuncts.items[i], &all[count]);
    if (count < FEWEST_COMPARISONS)
        return false;
    /* One pass then carries a change along an ascending array. */
    qsort(all, count, sizeof *all, by_variables);
    return settles(p, all, count, true) || settles(p, all, count, false);
}
