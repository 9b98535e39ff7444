#include "path/witness.h"

#include "expr/float_operation.h"
#include "path/input_record.h"
#include "path/question.h"
#include "path/seed.h"

enum { MOST_QUERIES = 400 };

typedef struct {
    path *path;
    constraints *goal; /* the path's, and what has been settled on */
    model **best;
    unsigned queries_left;
} search;

static void settle_on(search *s, term condition)
{
    if (condition != TERM_TRUE && condition != TERM_NONE)
        constraints_add(&s->path->shared->heap, &s->goal, condition);
}

static search start_search(path *p, term condition, model **best)
{
    search s = {p, constraints_share(p->constraints), best, MOST_QUERIES};
    settle_on(&s, condition);
    return s;
}

/* Moves to a model that also meets `condition`, if one is found quickly. */
static answer try_for(search *s, term condition)
{
    workspace *w = s->path->shared;
    if (!s->queries_left || w->heap.exhausted)
        return ANSWER_UNDECIDED;
    if (term_evaluate(&w->pool, condition, *s->best))
        return ANSWER_POSSIBLE;
    s->queries_left--;
    model *found = NULL;
    query q = {.under = s->goal, .known = *s->best, .condition = condition, .brief = true};
    answer result = solver_check(w->solver, &q, &found);
    if (result == ANSWER_POSSIBLE) {
        model_release(&w->pool, *s->best);
        *s->best = found;
    }
    return result;
}

/* The next bound to try. Most numbers are either forced or can be tiny, so those come first. */
static uint64_t next_bound(uint64_t least, uint64_t current, bool first)
{
    if (first)
        return current - 1;
    uint64_t middle = least + (current - 1 - least) / 2;
    return least <= middle / 16 ? least * 16 : middle;
}

static void minimize(search *s, term x)
{
    term_pool *pool = path_pool(s->path);
    if (term_is_const(pool, x) || !s->queries_left || s->path->shared->heap.exhausted)
        return;
    unsigned width = term_width(pool, x);
    uint64_t least = 0, current = term_evaluate(pool, x, *s->best);
    for (bool first = true; least < current; first = false) {
        uint64_t bound = next_bound(least, current, first);
        answer result = try_for(s, term_ule(pool, x, term_const(pool, width, bound)));
        if (result == ANSWER_UNDECIDED) {
            s->queries_left = 0;
            return;
        }
        if (result == ANSWER_IMPOSSIBLE)
            least = bound + 1;
        current = term_evaluate(pool, x, *s->best);
    }
    settle_on(s, term_eq(pool, x, term_const(pool, width, current)));
}

/* Orders a signed number by magnitude: 0, -1, 1, -2, ... */
static term zigzag(term_pool *pool, term x)
{
    unsigned width = term_width(pool, x);
    term sign = term_binary(pool, OP_ASHR, x, term_const(pool, width, width - 1));
    return term_xor(pool, term_binary(pool, OP_SHL, x, term_const(pool, width, 1)), sign);
}

/* Settles on the condition if some model meets it. */
static bool prefer(search *s, term condition)
{
    bool is_met = try_for(s, condition) == ANSWER_POSSIBLE;
    if (is_met)
        settle_on(s, condition);
    return is_met;
}

/* The least float would be a subnormal one. A reader prefers one near 1, with few digits. */
static void simplify_float(search *s, term x)
{
    term_pool *pool = path_pool(s->path);
    unsigned width = term_width(pool, x);
    if (!x || prefer(s, term_eq(pool, x, term_const(pool, width, 0))))
        return;
    float_format f = float_format_of(width);
    term field = term_extract(pool, x, f.precision - 1, f.exponent_bits);
    term scale = term_sub(pool, field, term_const(pool, f.exponent_bits, (uint64_t)float_bias(f)));
    for (uint64_t most = 0; most < low_mask(f.exponent_bits); most = 8 * most + 6)
        if (prefer(s, term_ule(pool, zigzag(pool, scale), term_const(pool, f.exponent_bits, most))))
            break;
    for (unsigned digits = 1; digits < f.precision; digits *= 3) {
        term rest = term_extract(pool, x, 0, f.precision - digits);
        if (prefer(s, term_eq(pool, rest, term_const(pool, f.precision - digits, 0))))
            break;
    }
    prefer(s, term_not(pool, term_extract(pool, x, width - 1, 1)));
    settle_on(s, term_eq(pool, x, term_const(pool, width, term_evaluate(pool, x, *s->best))));
}

static void minimize_inputs(search *s, bool sizes_only)
{
    heap *h = &s->path->shared->heap;
    term_pool *pool = path_pool(s->path);
    chain_items records = {0};
    chain_list(h, s->path->now.inputs, &records);
    for (size_t i = 0; i < records.count && s->queries_left; i++) {
        const input_record *record = records.items[i];
        const number_type *type = number_type_of(record->type);
        if (!type) {
            minimize(s, record->size);
        } else if (!sizes_only && type->is_float) {
            simplify_float(s, input_number(pool, record));
        } else if (!sizes_only) {
            term number = input_number(pool, record);
            minimize(s, type->is_signed && number ? zigzag(pool, number) : number);
        }
    }
    vector_free(h, &records);
}

/* Brings each size that differs from the seed's as near to it as it can be. */
static void keep_sizes(search *s)
{
    path *p = s->path;
    term_pool *pool = path_pool(p);
    for (const chain *at = p->now.inputs; at && !p->shared->heap.exhausted; at = at->earlier) {
        term size = ((const input_record *)at)->size;
        uint64_t usual = path_evaluate(p, size), found = term_evaluate(pool, size, *s->best);
        term seeds = term_const(pool, 64, usual);
        if (found == usual || try_for(s, term_eq(pool, size, seeds)) == ANSWER_POSSIBLE) {
            settle_on(s, term_eq(pool, size, seeds));
            continue;
        }
        settle_on(s, found > usual ? term_ult(pool, seeds, size) : term_ult(pool, size, seeds));
        minimize(s, found > usual ? term_sub(pool, size, seeds) : term_sub(pool, seeds, size));
    }
}

static void clear_what_does_not_matter(search *s)
{
    if (!s->path->shared->heap.exhausted)
        solver_revert(s->path->shared->solver, s->goal, TERM_TRUE, s->best,
                      path_follows_seed(s->path) ? s->path->model : NULL);
}

void witness_improve(path *p, const check *c, model **witness)
{
    bool is_the_seed = path_follows_seed(p) && *witness == p->model;
    if (is_the_seed)
        return;
    search s = start_search(p, c->fails, witness);
    term telling[MOST_TELLING] = {TERM_NONE};
    if (c->telling)
        c->telling(c, telling);
    for (size_t i = 0; i < MOST_TELLING && telling[i]; i++) {
        if (prefer(&s, telling[i]))
            break;
    }
    if (path_follows_seed(p))
        keep_sizes(&s);
    clear_what_does_not_matter(&s);
    if (!path_follows_seed(p)) {
        minimize_inputs(&s, false);
        clear_what_does_not_matter(&s);
    }
    constraints_release(&p->shared->heap, s.goal);
}

void witness_stay_near_seed(path *p, term condition, model **witness)
{
    search s = start_search(p, condition, witness);
    keep_sizes(&s);
    clear_what_does_not_matter(&s);
    constraints_release(&p->shared->heap, s.goal);
}

void witness_shorten(path *p, term condition, model **witness)
{
    search s = start_search(p, condition, witness);
    minimize_inputs(&s, true);
    constraints_release(&p->shared->heap, s.goal);
}

typedef struct {
    term_pool *pool;
    const model *values;
} fixed_inputs;

static term fix_input(term variable, void *user)
{
    const fixed_inputs *fixed = user;
    const term_node *node = term_at(fixed->pool, variable);
    if (node->uninitialized)
        return variable;
    return term_const(fixed->pool, 8, model_get(fixed->values, (uint32_t)node->value));
}

bool witness_needs_unwritten_memory(path *p, term fails, const model *witness)
{
    term_pool *pool = path_pool(p);
    term needed = term_at(pool, fails)->uninitialized ? fails : TERM_TRUE;
    for (const constraints *at = p->constraints; at; at = at->earlier)
        if (term_at(pool, at->condition)->uninitialized)
            needed = term_and(pool, needed, at->condition);
    if (needed == TERM_TRUE)
        return false;
    needed = term_substitute(pool, needed, fix_input, &(fixed_inputs){pool, witness});
    query escape = {.condition = term_not(pool, needed)};
    return p->shared->heap.exhausted ||
           solver_check(p->shared->solver, &escape, NULL) != ANSWER_IMPOSSIBLE;
}
