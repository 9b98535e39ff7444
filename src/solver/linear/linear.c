#include "solver/linear/linear.h"

#include <string.h>

#include "solver/linear/rows.h"

enum { MOST_CONJUNCTS = 96, PASSES = 3, MOST_SYSTEMS = 96, MOST_DEPTH = 4 };
enum { MISSES_FOR_A_SKIP = 16, MOST_SKIPS = 15 };

typedef struct linear_work {
    row_system rows;
    inequalities scratch;
    int systems_left;
} linear_work;

/* Takes in the conjuncts that are linked to the goal by unknowns. */
static bool gather(linear_work *w, const numbers *conjuncts)
{
    row_system *s = &w->rows;
    rows_start(s);
    if (!rows_add(s, s->problem->goal, UINT32_MAX))
        return false;
    bool is_taken[MOST_CONJUNCTS] = {false};
    size_t count = conjuncts->count < MOST_CONJUNCTS ? conjuncts->count : MOST_CONJUNCTS,
           before = 0;
    for (unsigned pass = 0; pass < PASSES && s->unknown_count > before; pass++) {
        before = s->unknown_count;
        for (size_t i = 0; i < count; i++)
            is_taken[i] = is_taken[i] || rows_add(s, conjuncts->items[i],
                                                  (uint32_t)low_mask((unsigned)s->unknown_count));
    }
    return true;
}

static uint64_t bit(unsigned number) { return UINT64_C(1) << number; }

static bool is_ruled_out(linear_work *w, uint64_t cases)
{
    const row_system *s = &w->rows;
    if (w->systems_left-- <= 0)
        return false;
    memcpy(w->scratch.ranges, s->all.ranges, s->unknown_count * sizeof *s->all.ranges);
    w->scratch.count = 0;
    for (size_t i = 0; i < s->all.count; i++)
        if (cases & bit(s->case_of_row[i]))
            w->scratch.rows[w->scratch.count++] = s->all.rows[i];
    return inequalities_contradict(&w->scratch);
}

static uint64_t cases_left(linear_work *w, uint64_t cases, case_choice c)
{
    uint64_t left = 0;
    for (unsigned one = c.first; one < (unsigned)c.first + c.count; one++)
        left |= is_ruled_out(w, cases | bit(one)) ? 0 : bit(one);
    return left;
}

/* Makes each choice that has one case left, and splits on one that has more. */
static bool all_cases_fail(linear_work *w, uint64_t cases, unsigned depth)
{
    uint64_t split = 0;
    for (uint64_t before = 0; cases != before && w->systems_left > 0;) {
        before = cases;
        split = 0;
        for (size_t i = 0; i < w->rows.choice_count; i++) {
            case_choice c = w->rows.choices[i];
            if (!(cases & bit(c.within)) || (cases >> c.first & low_mask(c.count)))
                continue;
            uint64_t left = cases_left(w, cases, c);
            if (!left)
                return true;
            if (!(left & (left - 1)))
                cases |= left;
            else if (!split)
                split = left;
        }
    }
    if (!split || depth == MOST_DEPTH || w->systems_left <= 0)
        return false;
    for (; split; split &= split - 1)
        if (!all_cases_fail(w, cases | (split & -split), depth + 1))
            return false;
    return true;
}

answer refute_linearly(linear_search *s, problem *p)
{
    if (s->skipped < s->misses / MISSES_FOR_A_SKIP && s->skipped++ < MOST_SKIPS)
        return ANSWER_UNDECIDED;
    s->skipped = 0;
    const slice *part = problem_slice(p);
    if (part && !s->work)
        s->work = heap_alloc(p->pool->heap, sizeof *s->work);
    linear_work *w = s->work;
    if (!part || !w)
        return ANSWER_UNDECIDED;
    w->rows.problem = p;
    w->rows.word_count = 0;
    w->systems_left = MOST_SYSTEMS;
    bool is_refuted = gather(w, &part->conjuncts) &&
                      (!w->rows.has_wider_word || gather(w, &part->conjuncts)) &&
                      (is_ruled_out(w, bit(0)) || all_cases_fail(w, bit(0), 0));
    s->misses = is_refuted ? 0 : s->misses + 1;
    return is_refuted ? ANSWER_IMPOSSIBLE : ANSWER_UNDECIDED;
}

void linear_search_free(heap *h, linear_search *s)
{
    heap_free(h, s->work);
    s->work = NULL;
}
