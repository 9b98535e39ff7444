#include "solver/floats/intervals.h"

#include <fenv.h>

#include "solver/base/input_words.h"
#include "solver/floats/enclosure.h"
#include "solver/floats/monotony.h"

enum { MOST_TERMS = 1 << 14, MOST_SPLIT_WORDS = 8, NARROWING_PASSES = 3 };
enum { COST_PER_TERM = 60, COST_PER_FLOAT = 400 };

typedef struct {
    input_word_bytes is;
    value_set values;
} input_word_set;

typedef struct {
    value_set values;
    value_set limit; /* holds its value under every model */
    /* If it is just bits of an input word: which word, plus one, and from which bit up. */
    uint32_t word, lowest;
    bool has_cleared_sign; /* or such bits of which the top one is cleared, as fabs() leaves them */
    bool varies;
    bool has_rule, needs_enclosure;
    unsigned source; /* its number among those that enclosures start from */
    enclosure enclosure;
    bool is_unread; /* it is a part of a larger piece of a word, and nothing else */
} term_sets;

/* Where a word's values were split, and the part that is still to be searched, if any. */
typedef struct {
    uint32_t word;
    value_set whole, rest;
} split;

typedef struct {
    problem *problem;
    VECTOR(input_word_set) words;
    VECTOR(term_sets) terms; /* in the cone's order */
    column positions;
    numbers literals;
    VECTOR(split) splits;
    unsigned sources;
    uint64_t cost; /* of one pass */
} search;

static term_sets *sets_of(const search *s, term t)
{
    return &s->terms.items[column_get(&s->positions, t)];
}

static bool is_narrow(const term_pool *pool, const term_node *node)
{
    return node->width <= 64 && term_width(pool, node->operands[0]) <= 64;
}

/* In x < 1 ? x : 1, the first arm is below one. */
static value_set arm_values(const search *s, const term_node *choice, bool holds)
{
    const term_pool *pool = s->problem->pool;
    const term_node *condition = term_at(pool, choice->operands[0]);
    term arm = choice->operands[holds ? 1 : 2];
    if (zone_is_empty(sets_of(s, choice->operands[0])->values.zones[holds ? 2 : 0]))
        return set_empty();
    if (!is_float_comparison(condition) ||
        (arm != condition->operands[0] && arm != condition->operands[1]))
        return sets_of(s, arm)->values;
    const value_set *in[2] = {&sets_of(s, condition->operands[0])->values,
                              &sets_of(s, condition->operands[1])->values};
    return set_where(pool, condition, holds, arm != condition->operands[0], in);
}

static value_set values_of(const search *s, const term_node *node, const term_sets *own)
{
    if (own->has_cleared_sign) {
        value_set size = set_extract(&s->words.items[own->word - 1].values, own->lowest,
                                     node->width - 1),
                  all = set_empty();
        for (unsigned z = 0; z < ZONE_COUNT; z++)
            set_add_range(&all, node->width, size.zones[z]);
        return all;
    }
    if (own->word)
        return set_extract(&s->words.items[own->word - 1].values, own->lowest, node->width);
    if (node->op == OP_ITE) {
        value_set otherwise = arm_values(s, node, false);
        return set_union(arm_values(s, node, true), &otherwise);
    }
    const value_set *in[3] = {NULL};
    for (unsigned i = 0; i < node->arity; i++)
        in[i] = &sets_of(s, node->operands[i])->values;
    return set_after(s->problem->pool, node, in);
}

static void enclose(const search *s, const term_node *node, term_sets *own)
{
    const enclosure *in[3] = {NULL};
    bool has_operands = own->has_rule;
    for (unsigned i = 0; has_operands && i < (node->op == OP_FLOAT ? node->arity : 1); i++) {
        in[i] = &sets_of(s, node->operands[i])->enclosure;
        has_operands = in[i]->is_known;
    }
    own->enclosure.is_known = false;
    if (has_operands)
        own->enclosure = enclosure_after(node, in, &own->values);
    if (!own->enclosure.is_known && own->needs_enclosure && !set_is_empty(&own->values))
        own->enclosure = enclosure_of_set(&own->values, node->width, own->source);
}

/* Returns false if no input within the words' sets is a model. */
static bool may_have_model(search *s)
{
    const problem *p = s->problem;
    for (size_t i = 0; i < s->terms.count; i++) {
        term_sets *own = &s->terms.items[i];
        if (own->is_unread)
            continue;
        own->values = own->limit;
        if (own->varies)
            own->values = set_intersection(
                values_of(s, term_at(p->pool, p->cone.order.items[i]), own), &own->limit);
        enclose(s, term_at(p->pool, p->cone.order.items[i]), own);
        if (set_is_empty(&own->values))
            return false;
    }
    return true;
}

static void narrow_word(search *s, const term_sets *piece, unsigned width)
{
    input_word_set *w = piece->word ? &s->words.items[piece->word - 1] : NULL;
    if (!w || 8 * w->is.bytes != width)
        return;
    value_set allowed = piece->limit;
    for (unsigned z = 0; piece->has_cleared_sign && z < ZONE_COUNT / 2; z++) {
        interval size = piece->limit.zones[z];
        if (!zone_is_empty(size))
            set_add_range(&allowed, width,
                          (interval){size.least | sign_bit(width), size.most | sign_bit(width)});
    }
    w->values = set_intersection(w->values, &allowed);
}

static const value_set *values_for_order(const void *user, term t)
{
    return &sets_of(user, t)->values;
}

static void narrow_by_order(search *s)
{
    problem *p = s->problem;
    const order_facts facts = {p->pool, &s->literals, values_for_order, s};
    for (size_t i = 0; i < s->terms.count && !budget_tick(&p->budget); i++) {
        term t = p->cone.order.items[i];
        if (term_at(p->pool, t)->op != OP_FLOAT || !s->terms.items[i].varies)
            continue;
        value_set left = set_by_order(&facts, t);
        s->terms.items[i].limit = set_intersection(s->terms.items[i].limit, &left);
    }
}

static void narrow_by_literals(search *s)
{
    const term_pool *pool = s->problem->pool;
    for (size_t i = 0; i < s->literals.count; i++) {
        literal l = s->literals.items[i];
        const term_node *node = term_at(pool, literal_atom(l));
        if (!is_float_comparison(node) || !is_narrow(pool, node))
            continue;
        term_sets *sides[2] = {sets_of(s, node->operands[0]), sets_of(s, node->operands[1])};
        for (unsigned k = 0; k < 2; k++) {
            term_sets *side = sides[k];
            const value_set *in[2] = {&sides[0]->values, &sides[1]->values};
            side->limit = side->values = set_where(pool, node, literal_wants(l), k, in);
            narrow_word(s, side, term_width(pool, node->operands[k]));
        }
    }
}

/* ---- Setting up ---- */

static value_set stated_values(problem *p, term t)
{
    unsigned width = term_width(p->pool, t);
    if (width > 64)
        return set_of_range(64, (interval){0, UINT64_MAX});
    bounds b = knowledge_stated(&p->knowledge, t);
    uint64_t sign = sign_bit(width), least = b.biased.least ^ sign, most = b.biased.most ^ sign;
    value_set by_sign =
        set_of_range(width, (interval){least, least <= most ? most : low_mask(width)});
    if (least > most)
        set_add_range(&by_sign, width, (interval){0, most});
    return set_intersection(set_of_range(width, b.facts.range), &by_sign);
}

/* `firsts` has each word's number, plus one, by its lowest variable. */
static void place_variable(search *s, const input_words *grouping, column *firsts,
                           uint32_t variable, term_sets *own)
{
    heap *h = s->problem->pool->heap;
    unsigned byte = 0;
    input_word_set w = {.is = input_word_around(grouping, variable, &byte)};
    w.values = set_of_range(8 * w.is.bytes, (interval){0, low_mask(8 * w.is.bytes)});
    if (!column_get(firsts, w.is.variables[0]) && vector_push(h, &s->words, w))
        column_set(h, firsts, w.is.variables[0], (uint32_t)s->words.count);
    own->word = column_get(firsts, w.is.variables[0]);
    own->lowest = 8 * byte;
    value_set domain =
        set_of_range(8, domain_facts(&s->problem->knowledge.domains, variable).range);
    own->limit = set_intersection(own->limit, &domain);
}

static void place_operation(search *s, const term_node *node, term_sets *own)
{
    const term_pool *pool = s->problem->pool;
    const term_sets *first = sets_of(s, node->operands[0]),
                    *last = sets_of(s, node->operands[node->arity - 1]);
    bool joins = node->op == OP_CONCAT && first->word == last->word &&
                 first->lowest == last->lowest + term_width(pool, node->operands[1]);
    bool clears = node->op == OP_CONCAT && node->operands[0] == TERM_FALSE;
    if (last->word && !last->has_cleared_sign && (joins || clears || node->op == OP_EXTRACT)) {
        own->word = last->word;
        own->lowest = last->lowest + (uint32_t)node->value;
        own->has_cleared_sign = clears || first->has_cleared_sign;
    }
    own->has_rule = has_enclosure_rule(pool, node);
    for (unsigned i = 0; own->has_rule && i < node->arity; i++) {
        term_sets *operand = sets_of(s, node->operands[i]);
        if (!operand->needs_enclosure && !operand->has_rule &&
            !term_is_const(pool, node->operands[i]))
            operand->source = s->sources++;
        operand->needs_enclosure = true;
    }
    own->is_unread = own->word && node->width > 8;
    for (unsigned i = 0; i < node->arity && !own->word; i++)
        sets_of(s, node->operands[i])->is_unread = false;
}

static bool prepare(search *s)
{
    problem *p = s->problem;
    heap *h = p->pool->heap;
    input_words grouping = {0};
    column firsts = {0};
    input_words_find(&grouping, p->pool, &p->cone);
    for (size_t i = 0; i < p->cone.order.count && !h->exhausted; i++) {
        term t = p->cone.order.items[i];
        const term_node *node = term_at(p->pool, t);
        term_sets own = {.limit = stated_values(p, t),
                         .source = MOST_SOURCES,
                         .varies = node->op != OP_CONST && is_narrow(p->pool, node)};
        if (node->op == OP_VARIABLE)
            place_variable(s, &grouping, &firsts, node->variable, &own);
        else if (node->arity)
            place_operation(s, node, &own);
        s->cost += node->op == OP_FLOAT ? COST_PER_FLOAT : COST_PER_TERM;
        column_set(h, &s->positions, t, (uint32_t)i);
        vector_push(h, &s->terms, own);
    }
    column_free(h, &firsts);
    input_words_free(h, &grouping);
    problem_literals(p, &s->literals);
    for (size_t i = 0; i < s->literals.count && !h->exhausted; i++) {
        literal l = s->literals.items[i];
        term_sets *own = sets_of(s, literal_atom(l));
        value_set wanted = set_of_range(1, (interval){literal_wants(l), literal_wants(l)});
        own->limit = set_intersection(own->limit, &wanted);
    }
    return !h->exhausted;
}

/* ---- Bisection ---- */

/* The words take turns. Returns false if each has one value left. */
static bool split_a_word(search *s)
{
    size_t first = s->splits.count ? vector_last(&s->splits).word + 1 : 0;
    for (size_t i = 0; i < s->words.count; i++) {
        uint32_t word = (uint32_t)((first + i) % s->words.count);
        value_set *values = &s->words.items[word].values;
        if (set_is_point(values))
            continue;
        unsigned z = 0;
        while (zone_is_empty(values->zones[z]))
            z++;
        interval zone = values->zones[z];
        uint64_t cut = zone.most < set_hull(values).most
                           ? zone.most
                           : zone.least + (zone.most - zone.least) / 2;
        unsigned width = 8 * s->words.items[word].is.bytes;
        value_set above = set_of_range(width, (interval){cut + 1, low_mask(width)});
        vector_push(s->problem->pool->heap, &s->splits,
                    (split){word, *values, set_intersection(above, values)});
        *values = set_of_range(width, (interval){zone.least, cut});
        return true;
    }
    return false;
}

static bool take_next_part(search *s)
{
    for (; s->splits.count; s->splits.count--) {
        split *last = &vector_last(&s->splits);
        bool is_done = set_is_empty(&last->rest);
        s->words.items[last->word].values = is_done ? last->whole : last->rest;
        last->rest = set_empty();
        if (!is_done)
            return true;
    }
    return false;
}

static bool try_point(search *s)
{
    problem *p = s->problem;
    problem_restart(p);
    for (size_t index = 0; index < s->words.count; index++) {
        const input_word_set *w = &s->words.items[index];
        for (unsigned i = 0; i < w->is.bytes; i++)
            problem_assign(p, w->is.variables[i], (uint8_t)(set_hull(&w->values).least >> 8 * i));
    }
    return problem_verify(p);
}

static answer bisect(search *s, uint64_t effort)
{
    problem *p = s->problem;
    for (unsigned pass = 0; pass < NARROWING_PASSES; pass++) {
        if (!may_have_model(s))
            return ANSWER_IMPOSSIBLE;
        if (pass + 1 < NARROWING_PASSES)
            narrow_by_literals(s);
        else
            narrow_by_order(s);
    }
    for (uint64_t spent = 0; !budget_poll(&p->budget); spent += s->cost) {
        bool is_open = may_have_model(s);
        if (is_open && s->words.count > MOST_SPLIT_WORDS)
            return budget_give_up(&p->budget, STOP_UNSUITED);
        if (is_open && spent > effort)
            return budget_give_up(&p->budget, STOP_EFFORT);
        if (is_open && split_a_word(s))
            continue;
        if (is_open && try_point(s))
            return ANSWER_POSSIBLE;
        if (!take_next_part(s))
            return ANSWER_IMPOSSIBLE;
    }
    return ANSWER_UNDECIDED;
}

answer split_intervals(problem *p, uint64_t effort)
{
    heap *h = p->pool->heap;
    const slice *part = problem_slice(p);
    search s = {.problem = p};
    fenv_t host;
    fegetenv(&host);
    fesetenv(FE_DFL_ENV);
    answer result = part && problem_cone(p, &part->conjuncts, MOST_TERMS) && prepare(&s)
                        ? bisect(&s, effort)
                        : budget_give_up(&p->budget, STOP_UNSUITED);
    fesetenv(&host);
    vector_free(h, &s.words);
    vector_free(h, &s.terms);
    vector_free(h, &s.literals);
    vector_free(h, &s.splits);
    column_free(h, &s.positions);
    return result;
}

static answer intervals_check(void **state, problem *p, uint64_t effort)
{
    (void)state;
    return split_intervals(p, effort);
}

const back_end intervals_back_end = {.check = intervals_check,
                                     .forget = back_end_keeps_nothing,
                                     .stop = back_end_keeps_nothing,
                                     .bytes = back_end_holds_nothing,
                                     .unit_cost = 1,
                                     .floats = FLOATS_ONLY,
                                     .polls_as_it_works = true};
