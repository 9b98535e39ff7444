#include "solver/problem/revert.h"

/* One variable going back can free another, hence more than one pass. */
enum { MOST_PASSES = 4 };

typedef struct {
    uint32_t variable;
    uint8_t value, base;
} difference;

/* Halves a group that cannot go back as a whole, so a few bytes that matter among many that do not
 * cost few evaluations. Returns whether any went back. */
static bool revert_group(problem *p, const difference *group, size_t count)
{
    if (!count || budget_poll(&p->budget))
        return false;
    p->changed.count = 0;
    for (size_t i = 0; i < count; i++)
        problem_assign(p, group[i].variable, group[i].base);
    if (problem_verify(p))
        return true;
    for (size_t i = 0; i < count; i++)
        problem_assign(p, group[i].variable, group[i].value);
    if (count == 1)
        return false;
    size_t half = count / 2;
    bool later = revert_group(p, group + half, count - half);
    return revert_group(p, group, half) || later;
}

static uint32_t variables_in(const model *m) { return m ? m->count : 0; }

void revert_toward(problem *p, const model *base)
{
    VECTOR(difference) differences = {0};
    bool progress = true;
    for (int pass = 0; pass < MOST_PASSES && progress; pass++) {
        differences.count = 0;
        for (uint32_t i = 0; i < variables_in(p->candidate) || i < variables_in(base); i++) {
            difference d = {i, model_get(p->candidate, i), model_get(base, i)};
            if (d.value != d.base)
                vector_push(p->pool->heap, &differences, d);
        }
        progress = revert_group(p, differences.items, differences.count);
    }
    vector_free(p->pool->heap, &differences);
}
