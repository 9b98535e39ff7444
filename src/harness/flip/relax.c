#include "harness/flip/relax.h"

#include "harness/flip/support.h"
#include "path/witness.h"

enum { MOST_NEIGHBOURS = 128, NEAREST_BRANCHES = 2 };

/* A brief query is bounded by work, but for making its circuit, which gets this part of
 * "flip.timeout". */
enum { BRIEF_PART = 10 };

/* A larger circuit takes milliseconds to make. */
enum { MOST_BRIEF_COST = 100 };

typedef struct {
    request request;
    support bytes; /* the goal's */
    strictness level;
    bool resizes;
} attempt;

static void find_neighbours_of(flipper *f, support s, uint32_t event)
{
    for (uint32_t i = 0; i < s.count && f->neighbours.count < MOST_NEIGHBOURS; i++)
        find_neighbours(f, offset_in(f, s, i), event);
}

/* The size is read by nearly everything, so it leads to no further bytes. */
static void gather(flipper *f, const attempt *a)
{
    clear_neighbours(f);
    if (a->level == KEEP_NONE)
        return;
    find_neighbours_of(f, a->bytes, a->request.event);
    for (size_t i = 0; a->level <= KEEP_BRANCHES && i < f->neighbours.count; i++)
        find_neighbours_of(f, f->supports.items[f->neighbours.items[i]], a->request.event);
    if (a->resizes)
        find_neighbours(f, THE_SIZE, a->request.event);
    sort_neighbours(f);
}

/* No fuzzer sets the other variables, so they keep the values that they had. They need not matter:
 * `mov (%rdi), %r12b; lea -0x30(%r12), %eax` takes in whatever the rest of %r12 held. */
static term fix_others(term variable, void *user)
{
    flipper *f = user;
    uint32_t number = term_at(f->pool, variable)->variable;
    bool is_ours =
        number - f->first_variable < f->size || number - f->first_size_variable < f->size_variables;
    return is_ours ? variable : term_const(f->pool, 8, model_get(f->path->model, number));
}

static constraints *constraints_of(flipper *f, const attempt *a, uint32_t *cost)
{
    constraints *list = NULL;
    term size = term_const(f->pool, 64, a->resizes ? f->most : f->size);
    term bound = (a->resizes ? term_ule : term_eq)(f->pool, f->size_term, size);
    if (bound != TERM_TRUE)
        constraints_add(f->heap, &list, bound);
    gather(f, a);
    /* A copy of the whole input pins its size, which says nothing against another. A check may
     * well rest on such a pin. */
    bool drops_size_pins = a->resizes && event_at(f, a->request.event)->kind != EVENT_CHECK;
    size_t most = a->level == KEEP_NEAREST ? NEAREST_BRANCHES : SIZE_MAX;
    for (size_t i = f->neighbours.count; i-- > 0 && most > 0;) {
        uint32_t index = f->neighbours.items[i];
        const trace_event *event = event_at(f, index);
        bool is_pin = event->kind == EVENT_PIN;
        if (is_pin && (f->supports.items[index].has_size && a->resizes ? drops_size_pins
                                                                       : a->level != KEEP_ALL))
            continue;
        bool has_others = f->supports.items[index].has_others;
        term holds =
            has_others ? term_substitute(f->pool, event->holds, fix_others, f) : event->holds;
        if (holds != TERM_TRUE)
            constraints_add(f->heap, &list, holds);
        *cost += f->supports.items[index].cost;
        most--;
    }
    return list;
}

static answer solve(flipper *f, const attempt *a, model **found)
{
    path *p = f->path;
    workspace *w = p->shared;
    uint32_t cost = a->bytes.cost;
    query q = {constraints_of(f, a, &cost), p->model, a->request.wanted,
               .hopeful = a->request.effort != EFFORT_HASTY};
    q.brief = a->request.effort != EFFORT_FULL;
    q.hasty = a->request.effort == EFFORT_HASTY || (q.brief && cost > MOST_BRIEF_COST);
    w->limits.query_time = q.brief ? w->options.flip_timeout / BRIEF_PART + 1 : a->request.timeout;
    answer result = f->heap->exhausted ? ANSWER_UNDECIDED : solver_check(w->solver, &q, found);
    if (result == ANSWER_POSSIBLE && !a->resizes) {
        solver_revert(w->solver, q.under, q.condition, found, p->model);
    } else if (result == ANSWER_POSSIBLE) {
        constraints *own = p->constraints;
        p->constraints = q.under;
        witness_stay_near_seed(p, q.condition, found);
        p->constraints = own;
    }
    f->undecided += result == ANSWER_UNDECIDED;
    w->limits.query_time = w->options.flip_timeout;
    constraints_release(f->heap, q.under);
    return result;
}

static bool size_bears_on(const flipper *f, const attempt *a)
{
    bool bears = a->bytes.has_size;
    for (size_t i = 0; a->level == KEEP_ALL && i < f->neighbours.count; i++)
        bears |= f->supports.items[f->neighbours.items[i]].has_size;
    return bears;
}

static answer solve_at_level(flipper *f, attempt *a, model **found)
{
    answer result = ANSWER_IMPOSSIBLE;
    a->resizes = false;
    if (a->bytes.count || !a->bytes.has_size)
        result = solve(f, a, found);
    a->resizes = result != ANSWER_POSSIBLE && size_bears_on(f, a) &&
                 (result == ANSWER_IMPOSSIBLE || a->request.effort == EFFORT_HASTY);
    return a->resizes ? solve(f, a, found) : result;
}

static answer descend(flipper *f, attempt *a, model **found)
{
    answer result = solve_at_level(f, a, found);
    bool was_undecided = result == ANSWER_UNDECIDED;
    while (result != ANSWER_POSSIBLE && a->level < a->request.loosest && !f->heap->exhausted) {
        /* What is hard with some constraints is seldom easy with a few less. */
        bool is_alone = !f->neighbours.count;
        if (is_alone && (a->bytes.count || result == ANSWER_UNDECIDED))
            break;
        a->level = result == ANSWER_UNDECIDED ? a->request.loosest : a->level + 1;
        result = solve_at_level(f, a, found);
        was_undecided |= result == ANSWER_UNDECIDED;
    }
    f->relaxed += result == ANSWER_POSSIBLE && a->level != KEEP_ALL;
    return result != ANSWER_POSSIBLE && was_undecided ? ANSWER_UNDECIDED : result;
}

answer relax_and_solve(flipper *f, request r, model **found)
{
    bool is_check = event_at(f, r.event)->kind == EVENT_CHECK;
    attempt a = {r, support_of(f, r.wanted, r.effort == EFFORT_HASTY ? SMALL_TERM : LARGE_TERM),
                 KEEP_ALL, false};
    answer result = ANSWER_UNDECIDED;
    if (r.effort == EFFORT_FULL || !a.bytes.is_wide) {
        if (a.bytes.has_others && !is_check)
            a.request.wanted = term_substitute(f->pool, r.wanted, fix_others, f);
        result = descend(f, &a, found);
    }
    f->offsets.count = a.bytes.first;
    return result;
}
