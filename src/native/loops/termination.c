#include "native/loops/termination.h"

#include <stdlib.h>
#include <string.h>

#include "native/loops/invariants.h"

typedef struct {
    term_op compares;
    bool rises;
} ordering;

typedef enum { MAY_GO_BACK, STAYS, STAYS_OR_MOVES, MOVES } movement;

typedef struct {
    loop_proof *proof;
    VECTOR(transition *) left; /* that are not yet known to be taken finitely often */
    uint32_t *counts;          /* by state */
    term *ranks;               /* by head */
} cycles;

enum { FROM_START = 1, TO_START = 2, ON_CYCLE = 3 };

static int by_source(const void *a, const void *b)
{
    uint32_t first = (*(const transition *const *)a)->from;
    uint32_t second = (*(const transition *const *)b)->from;
    return (first > second) - (first < second);
}

static size_t first_from(const cycles *c, uint32_t state)
{
    size_t least = 0;
    for (size_t most = c->left.count; least < most;) {
        size_t middle = least + (most - least) / 2;
        if (c->left.items[middle]->from < state)
            least = middle + 1;
        else
            most = middle;
    }
    return least;
}

/* Takes away the states that nothing leads to, again and again, in time that follows their number.
 */
static void drop_sources(cycles *c)
{
    size_t state_count = c->proof->states.count;
    VECTOR(uint32_t) sources = {0};
    memset(c->counts, 0, state_count * sizeof *c->counts);
    for (size_t i = 0; i < c->left.count; i++)
        c->counts[c->left.items[i]->to]++;
    for (uint32_t state = 1; state < state_count; state++)
        if (!c->counts[state])
            (void)vector_push(proof_heap(c->proof), &sources, state);
    while (sources.count) {
        uint32_t state = vector_pop(&sources);
        for (size_t i = first_from(c, state); i < c->left.count && c->left.items[i]->from == state;
             i++)
            if (--c->counts[c->left.items[i]->to] == 0)
                (void)vector_push(proof_heap(c->proof), &sources, c->left.items[i]->to);
    }
    vector_free(proof_heap(c->proof), &sources);
    size_t kept = 0;
    for (size_t i = 0; i < c->left.count; i++)
        if (c->counts[c->left.items[i]->from])
            c->left.items[kept++] = c->left.items[i];
    c->left.count = kept;
}

/* Sets `counts` to ON_CYCLE for the states that lie on a cycle with `start`, and for itself. */
static void find_component(cycles *c, uint32_t start)
{
    memset(c->counts, 0, c->proof->states.count * sizeof *c->counts);
    c->counts[start] = ON_CYCLE;
    for (bool has_spread = true; has_spread;) {
        has_spread = false;
        for (size_t i = 0; i < c->left.count; i++) {
            uint32_t *from = &c->counts[c->left.items[i]->from],
                     *to = &c->counts[c->left.items[i]->to];
            has_spread |= (*from & ~*to & FROM_START) || (*to & ~*from & TO_START);
            *to |= *from & FROM_START;
            *from |= *to & TO_START;
        }
    }
}

static bool is_inside(const cycles *c, const transition *t)
{
    return c->counts[t->from] == ON_CYCLE && c->counts[t->to] == ON_CYCLE;
}

static const loop_head *head_of(const cycles *c, uint32_t state)
{
    return c->proof->heads.items[c->proof->states.items[state].head];
}

static bool may_hold_after(const cycles *c, const transition *t, term condition)
{
    if (t->only_if)
        condition = term_and(proof_pool(c->proof), t->only_if, condition);
    query q = {.under = t->constraints, .known = t->model, .condition = condition};
    return solver_check(c->proof->shared->solver, &q, NULL) != ANSWER_IMPOSSIBLE;
}

/* A rank may be a variable of an outer loop's head, which an inner loop leaves as it is. */
static movement movement_of(const cycles *c, const transition *t, term rank, ordering order,
                            term *stays)
{
    term_pool *pool = proof_pool(c->proof);
    term before = c->ranks[head_of(c, t->from)->index];
    term after =
        with_values(c->proof, head_of(c, t->to), c->proof->values.items + t->first_value, rank);
    unsigned width = (unsigned)greater(term_width(pool, before), term_width(pool, after));
    before = (order.compares == OP_SLT ? term_sext : term_zext)(pool, before, width);
    after = (order.compares == OP_SLT ? term_sext : term_zext)(pool, after, width);
    term lower = order.rises ? before : after, higher = order.rises ? after : before;
    if (may_hold_after(c, t, term_binary(pool, order.compares, higher, lower)))
        return MAY_GO_BACK;
    *stays = term_eq(pool, lower, higher);
    if (!may_hold_after(c, t, *stays))
        return MOVES;
    return may_hold_after(c, t, term_not(pool, *stays)) ? STAYS_OR_MOVES : STAYS;
}

static bool carries_over(const cycles *c, const transition *t, term rank)
{
    loop_proof *proof = c->proof;
    term_pool *pool = proof_pool(proof);
    term after = with_values(proof, head_of(c, t->to), proof->values.items + t->first_value, rank);
    term_variables(pool, c->ranks[head_of(c, t->from)->index], SIZE_MAX, &proof->variables);
    uint32_t source = proof->variables.count ? proof->variables.items[0] : 0;
    term_variables(pool, after, SIZE_MAX, &proof->variables);
    for (size_t i = 0; i < proof->variables.count; i++)
        if (proof->variables.items[i] < proof->variables_used &&
            proof->owners[proof->variables.items[i]].first_variable ==
                proof->owners[source].first_variable)
            return true;
    return false;
}

/* At the next head, the rank is the variable that its value goes on in; else it stays the same. */
static term next_rank(const cycles *c, const transition *t, ordering order)
{
    const loop_head *head = head_of(c, t->to);
    for (size_t i = 0; i < head->steering.count; i++) {
        if (!head->steering.items[i].is_general)
            continue;
        term rank = general_term(c->proof, &head->steering.items[i]), stays;
        if (carries_over(c, t, rank) && movement_of(c, t, rank, order, &stays) != MAY_GO_BACK)
            return rank;
    }
    return c->ranks[head_of(c, t->from)->index];
}

static void spread_ranks(cycles *c, const loop_head *start, term rank, ordering order)
{
    memset(c->ranks, 0, c->proof->heads.count * sizeof *c->ranks);
    c->ranks[start->index] = rank;
    for (bool has_spread = true; has_spread;) {
        has_spread = false;
        for (size_t i = 0; i < c->left.count; i++) {
            const transition *t = c->left.items[i];
            term *next = &c->ranks[head_of(c, t->to)->index];
            if (is_inside(c, t) && !*next && c->ranks[head_of(c, t->from)->index]) {
                *next = next_rank(c, t, order);
                has_spread = true;
            }
        }
    }
}

typedef struct {
    movement kind;
    term stays;
} judged;

/* Sets aside what moves the ranks, if none of the component's transitions may move them back. Of a
 * merged one, that may be a part. Returns whether there was any. */
static bool drop_moving(cycles *c, ordering order)
{
    size_t count = c->left.count, kept = 0;
    judged *all = heap_alloc(proof_heap(c->proof), count * sizeof *all);
    bool may_go_back = !all, moves = false;
    for (size_t i = 0; !may_go_back && i < count; i++) {
        const transition *t = c->left.items[i];
        all[i].kind = is_inside(c, t) ? movement_of(c, t, c->ranks[head_of(c, t->to)->index], order,
                                                    &all[i].stays)
                                      : STAYS;
        may_go_back = all[i].kind == MAY_GO_BACK;
    }
    for (size_t i = 0; !may_go_back && i < count; i++) {
        transition *t = c->left.items[i];
        if (all[i].kind == STAYS_OR_MOVES) {
            term before = t->only_if;
            t->only_if = term_and(proof_pool(c->proof), before ? before : TERM_TRUE, all[i].stays);
            moves |= t->only_if != before && t->narrowings++ < MOST_STEERING;
        }
        if (all[i].kind != MOVES)
            c->left.items[kept++] = t;
    }
    heap_free(proof_heap(c->proof), all);
    if (!may_go_back)
        c->left.count = kept;
    return moves || c->left.count < count;
}

static bool rank_by_head(cycles *c, const loop_head *head)
{
    static const ordering orders[] = {
        {OP_ULT, true}, {OP_SLT, false}, {OP_ULT, false}, {OP_SLT, true}};
    for (size_t o = 0; o < COUNT_OF(orders); o++) {
        for (size_t i = 0; i < head->steering.count; i++) {
            if (!head->steering.items[i].is_general)
                continue;
            spread_ranks(c, head, general_term(c->proof, &head->steering.items[i]), orders[o]);
            if (drop_moving(c, orders[o]))
                return true;
        }
    }
    return false;
}

/* Returns false if it could set nothing aside. */
static bool shrink_component(cycles *c)
{
    find_component(c, c->left.items[0]->from);
    size_t count = c->left.count, kept = 0;
    /* A transition into or out of a component is on no cycle. */
    for (size_t i = 0; i < count; i++) {
        transition *t = c->left.items[i];
        if ((c->counts[t->from] == ON_CYCLE) == (c->counts[t->to] == ON_CYCLE))
            c->left.items[kept++] = t;
    }
    c->left.count = kept;
    for (size_t head = 0; kept == count && head < c->proof->heads.count; head++) {
        size_t i = 0;
        while (i < count && !(is_inside(c, c->left.items[i]) &&
                              head_of(c, c->left.items[i]->from)->index == head))
            i++;
        if (i < count && rank_by_head(c, c->proof->heads.items[head]))
            return true;
    }
    return kept < count;
}

bool all_loops_end(loop_proof *proof)
{
    heap *h = proof_heap(proof);
    cycles c = {.proof = proof};
    for (size_t i = 0; i < proof->transitions.count; i++) {
        transition *t = &proof->transitions.items[i];
        if (t->revision == proof->states.items[t->from].revision)
            (void)vector_push(h, &c.left, t);
    }
    c.counts = heap_alloc(h, (proof->states.count + 1) * sizeof *c.counts);
    c.ranks = heap_alloc(h, (proof->heads.count + 1) * sizeof *c.ranks);
    if (c.left.count && !h->exhausted) {
        qsort(c.left.items, c.left.count, sizeof(transition *), by_source);
        drop_sources(&c);
    }
    while (proof->abstraction.kind == ABSTRACT_BY_INDUCTION && c.left.count && !h->exhausted &&
           shrink_component(&c))
        drop_sources(&c);
    bool end = !c.left.count && !h->exhausted;
    vector_free(h, &c.left);
    heap_free(h, c.counts);
    heap_free(h, c.ranks);
    return end;
}
