#include "solver/stages/cases.h"

/* Fuel counts terms evaluated. An answer earns about what a small query to a back end would have
 * cost, so that the search is long only where it has paid. */
enum { FREE_FUEL = 2048, FUEL_PER_ANSWER = 8192, MOST_SAVED = 1 << 16, MOST_NESTED = 48 };

/* Between the values that are tried, so that the first few lie far apart. */
enum { STRIDE = 157 };

enum { FEW_VALUES = 32 };

/* Moves the literals that are met, or can be made so, behind the open ones, and lists what those
 * wait for. Returns false if one is broken. */
static bool propagate(case_search *s, size_t *open)
{
    partial *e = &s->partial;
    partial_start_pass(e);
    s->awaited.count = 0;
    for (size_t i = *open; i-- > 0;) {
        literal l = s->literals.items[i];
        partial_value value = partial_evaluate(e, literal_atom(l));
        if (e->fuel < 0 || e->off_path ||
            (value.kind == PARTIAL_KNOWN && value.number != literal_wants(l)))
            return false;
        if (value.kind == PARTIAL_TEST) {
            byte_set passing = partial_test(e, value, literal_wants(l));
            if (!partial_narrow(e, value.variable, &passing))
                return false;
        } else if (value.kind != PARTIAL_KNOWN) {
            s->awaited.items[s->awaited.count++] = value;
            continue;
        }
        s->literals.items[i] = s->literals.items[--*open];
        s->literals.items[*open] = l;
    }
    return true;
}

static partial_value with_fewest_values(case_search *s)
{
    partial_value best = s->awaited.items[0];
    uint32_t fewest = UINT32_MAX;
    for (size_t i = 0; i < s->awaited.count; i++) {
        uint32_t count = partial_set(&s->partial, s->awaited.items[i].variable)->count;
        /* Few values are tried one by one, and many are better split by a test. */
        if (s->awaited.items[i].kind == PARTIAL_WAITS_FOR_TEST)
            count = count < FEW_VALUES ? count + 1 : FEW_VALUES;
        if (count < fewest) {
            fewest = count;
            best = s->awaited.items[i];
        }
    }
    return best;
}

static bool search(case_search *s, size_t open, unsigned depth);

static bool try_case(case_search *s, uint32_t variable, const byte_set *values, size_t open,
                     unsigned depth)
{
    partial_mark mark = partial_now(&s->partial);
    if (partial_narrow(&s->partial, variable, values) && search(s, open, depth + 1))
        return true;
    partial_undo(&s->partial, mark);
    return false;
}

/* Returns whether every value in the sets now meets the literals. The path's value goes first. */
static bool search(case_search *s, size_t open, unsigned depth)
{
    partial *e = &s->partial;
    if (depth > MOST_NESTED)
        e->fuel = -1;
    if (e->fuel < 0 || !propagate(s, &open))
        return false;
    if (!open)
        return true;
    partial_value awaited = with_fewest_values(s);
    unsigned value = model_get(e->problem->known, awaited.variable);
    if (awaited.kind == PARTIAL_WAITS_FOR_TEST) {
        byte_set sides[2] = {partial_test(e, awaited, false), partial_test(e, awaited, true)};
        bool first = byte_set_has(&sides[true], value);
        return try_case(s, awaited.variable, &sides[first], open, depth) ||
               try_case(s, awaited.variable, &sides[!first], open, depth);
    }
    narrowed_set left = *partial_set(e, awaited.variable);
    for (; left.count && e->fuel >= 0; left.count--) {
        value = byte_set_next(&left.values, value);
        value = value < BYTE_VALUES ? value : byte_set_next(&left.values, 0);
        byte_set one = {{0}};
        one.words[value / 64] = UINT64_C(1) << value % 64;
        if (try_case(s, awaited.variable, &one, open, depth))
            return true;
        left.values.words[value / 64] ^= one.words[value / 64];
        value = (value + STRIDE) % BYTE_VALUES;
    }
    return false;
}

static void propose(partial *e, problem *p)
{
    for (size_t i = 0; i < p->slice.variables.count; i++) {
        uint32_t variable = p->slice.variables.items[i];
        const byte_set *values = &partial_set(e, variable)->values;
        if (!byte_set_has(values, model_get(p->known, variable)))
            problem_assign(p, variable, (uint8_t)byte_set_next(values, 0));
    }
}

answer split_into_cases(case_search *s, problem *p)
{
    const slice *part = problem_slice(p);
    long fuel = FREE_FUEL + s->saved;
    if (!part || part->conjuncts.count > (size_t)fuel ||
        !vector_reserve(p->pool->heap, &s->literals, part->conjuncts.count + 1) ||
        !vector_reserve(p->pool->heap, &s->awaited, part->conjuncts.count + 1))
        return ANSWER_UNDECIDED;
    s->literals.count = 0;
    for (size_t i = 0; i < part->conjuncts.count; i++)
        s->literals.items[s->literals.count++] = part->conjuncts.items[i];
    s->literals.items[s->literals.count++] = p->goal;
    partial_begin(&s->partial, p, fuel);
    bool found = search(s, s->literals.count, 0);
    s->answered_last = s->partial.fuel >= 0 && !p->pool->heap->exhausted;
    long saved = s->answered_last ? s->partial.fuel + FUEL_PER_ANSWER - FREE_FUEL : 0;
    s->saved = saved < MOST_SAVED ? saved : MOST_SAVED;
    if (!s->answered_last)
        return ANSWER_UNDECIDED;
    if (found)
        propose(&s->partial, p);
    return found ? ANSWER_POSSIBLE : ANSWER_IMPOSSIBLE;
}

void case_search_free(heap *h, case_search *s)
{
    partial_free(h, &s->partial);
    vector_free(h, &s->literals);
    vector_free(h, &s->awaited);
}
