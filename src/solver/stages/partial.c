#include "solver/stages/partial.h"

#include "expr/operation.h"

enum { MOST_DEPTH = 96 };

static partial_value known(uint64_t number) { return (partial_value){number, 0, PARTIAL_KNOWN}; }

static partial_value give_up(partial *e)
{
    e->fuel = -1;
    return known(0);
}

bool partial_narrow(partial *e, uint32_t variable, const byte_set *values)
{
    heap *h = e->problem->pool->heap;
    narrowed_set set = {*values, variable, byte_set_count(values),
                        column_get(&e->newest_set, variable)};
    if (!set.count)
        return false;
    if (vector_reserve(h, &e->sets, e->sets.count + 1) &&
        column_set(h, &e->newest_set, variable, (uint32_t)e->sets.count + 1))
        e->sets.items[e->sets.count++] = set;
    else
        give_up(e);
    return true;
}

const narrowed_set *partial_set(partial *e, uint32_t variable)
{
    static const narrowed_set without_memory = {.values = {{1}}, .count = 1};
    if (!column_get(&e->newest_set, variable)) {
        byte_set domain = domain_of(&e->problem->knowledge.domains, variable);
        partial_narrow(e, variable, &domain);
    }
    uint32_t position = column_get(&e->newest_set, variable);
    return position ? &e->sets.items[position - 1] : &without_memory;
}

void partial_undo(partial *e, partial_mark mark)
{
    while (e->sets.count > mark.sets) {
        const narrowed_set *set = &vector_pop(&e->sets);
        e->newest_set.cells[set->variable] = set->replaced;
    }
    e->results[true].count = mark.known;
    e->off_path = false;
    partial_start_pass(e);
}

void partial_start_pass(partial *e) { e->results[false].count = e->tests.count = 0; }

void partial_begin(partial *e, problem *p, long fuel)
{
    partial_undo(e, (partial_mark){0, 0});
    e->problem = p;
    e->fuel = fuel;
}

void partial_free(heap *h, partial *e)
{
    vector_free(h, &e->sets);
    column_free(h, &e->newest_set);
    vector_free(h, &e->results[false]);
    vector_free(h, &e->results[true]);
    column_free(h, &e->positions);
    vector_free(h, &e->tests);
}

byte_set partial_test(partial *e, partial_value test, bool outcome)
{
    byte_set values = partial_set(e, test.variable)->values;
    for (unsigned word = 0; word < BYTE_SET_WORDS; word++)
        values.words[word] &= e->tests.items[test.number].words[word] ^ (outcome ? 0 : UINT64_MAX);
    return values;
}

/* The bit that is set where the variable is among `passing`. */
static partial_value test_of(partial *e, uint32_t variable, byte_set passing)
{
    const byte_set *values = &partial_set(e, variable)->values;
    uint64_t passes = 0, fails = 0;
    for (unsigned word = 0; word < BYTE_SET_WORDS; word++) {
        passes |= values->words[word] & passing.words[word];
        fails |= values->words[word] & ~passing.words[word];
    }
    if (!passes || !fails)
        return known(passes != 0);
    if (!vector_push(e->problem->pool->heap, &e->tests, passing))
        return give_up(e);
    return (partial_value){e->tests.count - 1, variable, PARTIAL_TEST};
}

static partial_value waiting_for(partial_value x)
{
    x.kind = x.kind == PARTIAL_TEST     ? PARTIAL_WAITS_FOR_TEST
             : x.kind == PARTIAL_OFFSET ? PARTIAL_WAITS
                                        : x.kind;
    return x;
}

/* Adds the bytes from `first` to `last`, of which either may be past the largest. */
static void add_bytes(byte_set *set, uint64_t first, uint64_t last)
{
    last = last < BYTE_VALUES ? last : BYTE_VALUES - 1;
    for (unsigned word = 0; first <= last && word < BYTE_SET_WORDS; word++)
        set->words[word] |= byte_set_word_below(word, last + 1) & ~byte_set_word_below(word, first);
}

/* Of an offset byte with a number, on either side. */
static partial_value compare(partial *e, const term_node *node, partial_value a, partial_value b)
{
    unsigned width = term_width(e->problem->pool, node->operands[0]);
    uint64_t all = low_mask(width), bias = node->op == OP_SLT ? sign_bit(width) : 0;
    bool byte_first = a.kind == PARTIAL_OFFSET;
    partial_value byte = byte_first ? a : b;
    uint64_t limit = (byte_first ? b : a).number ^ bias;
    if (node->op != OP_EQ && limit == (byte_first ? 0 : all))
        return known(false);
    interval wanted = node->op == OP_EQ ? (interval){limit, limit}
                      : byte_first      ? (interval){0, limit - 1}
                                        : (interval){limit + 1, all};
    uint64_t first = (wanted.least - bias - byte.number) & all;
    uint64_t last = (wanted.most - bias - byte.number) & all;
    byte_set passing = {{0}};
    add_bytes(&passing, first, first <= last ? last : all);
    if (first > last)
        add_bytes(&passing, 0, last);
    return test_of(e, byte.variable, passing);
}

/* One operand is an offset byte, and any other is known. */
static partial_value apply_to_offset(partial *e, const term_node *node, partial_value a,
                                     partial_value b)
{
    const term_pool *pool = e->problem->pool;
    bool byte_first = a.kind == PARTIAL_OFFSET;
    partial_value byte = byte_first ? a : b;
    unsigned byte_width = term_width(pool, node->operands[!byte_first]);
    bool never_wraps = byte.number <= low_mask(byte_width) - UINT8_MAX;
    bool never_negative = never_wraps && byte.number + UINT8_MAX < sign_bit(byte_width);
    if (op_compares(node->op))
        return compare(e, node, a, b);
    if (node->op == OP_ADD || (node->op == OP_SUB && byte_first) ||
        (node->op == OP_CONCAT && !byte_first && never_wraps) ||
        (node->op == OP_SEXT && never_negative) ||
        (node->op == OP_EXTRACT && node->value == 0 && node->width >= 8)) {
        byte.number = node_apply(pool, node, a.number, b.number, 0);
        return byte;
    }
    return waiting_for(byte);
}

static partial_value apply_to_unknown(partial *e, const term_node *node, partial_value a,
                                      partial_value b)
{
    if (a.kind != PARTIAL_KNOWN && b.kind != PARTIAL_KNOWN) {
        uint32_t first_count = partial_set(e, a.variable)->count;
        return waiting_for(partial_set(e, b.variable)->count < first_count ? b : a);
    }
    partial_value unknown = a.kind == PARTIAL_KNOWN ? b : a;
    uint64_t other = (a.kind == PARTIAL_KNOWN ? a : b).number;
    if (unknown.kind == PARTIAL_OFFSET)
        return apply_to_offset(e, node, a, b);
    if (node->op == OP_NOT && unknown.kind == PARTIAL_TEST)
        return test_of(e, unknown.variable, partial_test(e, unknown, false));
    if (node->width == 1 && (node->op == OP_AND || node->op == OP_OR))
        return other == (node->op == OP_OR) ? known(other) : unknown;
    return waiting_for(unknown);
}

static partial_value evaluate(partial *e, term t, unsigned depth);

ASSERT_NO_OTHER_HAS_THREE_OPERANDS;

static partial_value work_out(partial *e, term t, unsigned depth)
{
    problem *p = e->problem;
    const term_node *node = term_at(p->pool, t);
    byte_set passing;
    if (node->op == OP_VARIABLE) {
        const narrowed_set *set = partial_set(e, node->variable);
        return set->count == 1 ? known(byte_set_next(&set->values, 0))
                               : (partial_value){0, node->variable, PARTIAL_OFFSET};
    }
    if (node->width == 1 && has_one_variable(node) &&
        domain_where(&p->knowledge.domains, literal_of(p->pool, t, true), &passing))
        return test_of(e, node->variable, passing);

    partial_value a = evaluate(e, node->operands[0], depth + 1);
    if (node->op == OP_ITE)
        return a.kind == PARTIAL_KNOWN ? evaluate(e, node->operands[a.number ? 1 : 2], depth + 1)
                                       : waiting_for(a);
    if (node->op == OP_FLOAT && node->arity == 3)
        return give_up(e);
    partial_value b = node->arity == 2 ? evaluate(e, node->operands[1], depth + 1) : known(0);
    if (e->fuel < 0)
        return known(0);
    if (a.kind == PARTIAL_KNOWN && b.kind == PARTIAL_KNOWN)
        return known(node_apply(p->pool, node, a.number, b.number, 0));
    return apply_to_unknown(e, node, a, b);
}

static partial_value evaluate(partial *e, term t, unsigned depth)
{
    const term_pool *pool = e->problem->pool;
    const term_node *node = term_at(pool, t);
    if (node->width > 64)
        return give_up(e);
    if (node->op == OP_CONST)
        return known(node->value);
    uint32_t position = column_get(&e->positions, t);
    if (position / 2 < e->results[position % 2].count &&
        e->results[position % 2].items[position / 2].subject == t)
        return e->results[position % 2].items[position / 2].value;
    if (--e->fuel < 0 || depth > MOST_DEPTH)
        return give_up(e);

    partial_value value = work_out(e, t, depth);
    bool is_known = value.kind == PARTIAL_KNOWN;
    if (is_known && column_get(&e->problem->knowledge.stated, t)) {
        bounds stated = knowledge_stated(&e->problem->knowledge, t);
        e->off_path |= !facts_allow(&stated.facts, value.number);
    }
    if (!column_set(pool->heap, &e->positions, t,
                    2 * (uint32_t)e->results[is_known].count + is_known) ||
        !vector_push(pool->heap, &e->results[is_known], (partial_result){t, value}))
        return give_up(e);
    return value;
}

partial_value partial_evaluate(partial *e, term t) { return evaluate(e, t, 0); }
