#include "solver/exhaust/space.h"

#include "expr/operation.h"
#include "solver/base/used_bits.h"

/* Small enough for the first cache, and large enough to hide the cost of a new setting. */
enum { MOST_TABLE_LANES = 4096 };

#define MOST_INPUTS (UINT64_C(1) << MOST_FREE_BITS)

typedef struct {
    space *space;
    problem *problem;
    column used_bits;
    marks has_wheel;
} planner;

/* Just above MOST_INPUTS if the product is too large. */
static uint64_t times(uint64_t a, uint64_t b)
{
    return b && a > MOST_INPUTS / b ? MOST_INPUTS + 1 : a * b;
}

static wheel byte_wheel(const planner *pl, uint32_t variable)
{
    wheel w = {.word = {.variables = {variable}, .bytes = 1}, .is_listed = true};
    byte_set domain = domain_of(&pl->problem->knowledge.domains, variable);
    w.count = byte_set_representatives(&domain, column_get(&pl->used_bits, variable), w.values);
    return w;
}

/* Whether the term is nothing but different bytes that have no wheel yet. */
static bool is_free_word(const planner *pl, term t, input_word_bytes *word)
{
    const term_node *node = term_at(pl->problem->pool, t);
    if (node->op == OP_CONCAT)
        return node->width <= 64 && is_free_word(pl, node->operands[1], word) &&
               is_free_word(pl, node->operands[0], word);
    if (node->op != OP_VARIABLE || marks_has(&pl->has_wheel, node->variable))
        return false;
    for (unsigned i = 0; i < word->bytes; i++)
        if (word->variables[i] == node->variable)
            return false;
    word->variables[word->bytes++] = node->variable;
    return true;
}

/* Compilers test a range, signed or not, by comparing x + c with a constant, either way round.
 * Returns the distance from `*first` to the last value, or UINT64_MAX for any other literal. */
static uint64_t extent_by_literal(const term_pool *pool, literal l, term word, uint64_t *first)
{
    const term_node *test = term_at(pool, literal_atom(l));
    if (test->op != OP_ULT)
        return UINT64_MAX;
    bool sum_is_second = term_is_const(pool, test->operands[0]), is_strict = literal_wants(l);
    const term_node *sum = term_at(pool, test->operands[sum_is_second]);
    term limit = test->operands[!sum_is_second];
    if (sum->op != OP_ADD || sum->operands[0] != word || !term_is_const(pool, sum->operands[1]) ||
        !term_is_const(pool, limit))
        return UINT64_MAX;
    bool is_upper = sum_is_second != is_strict;
    uint64_t least = is_upper ? 0 : term_value(pool, limit) + is_strict;
    uint64_t most = is_upper ? term_value(pool, limit) - is_strict : low_mask(sum->width);
    *first = least - term_value(pool, sum->operands[1]);
    return most - least;
}

/* Returns false unless a range has no more values than the word's bytes have combinations. */
static bool word_wheel(const planner *pl, term t, wheel *w)
{
    problem *p = pl->problem;
    if (!is_free_word(pl, t, &w->word))
        return false;
    bounds known = knowledge_deduce(&p->knowledge, t);
    uint64_t extent = known.facts.range.most - known.facts.range.least, by_bytes = 1;
    w->first = known.facts.range.least;
    if (known.biased.most - known.biased.least < extent) {
        extent = known.biased.most - known.biased.least;
        w->first = known.biased.least ^ sign_bit(8 * w->word.bytes);
    }
    for (size_t i = 0; i < p->slice.conjuncts.count; i++) {
        uint64_t first = 0;
        uint64_t stated = extent_by_literal(p->pool, p->slice.conjuncts.items[i], t, &first);
        w->first = stated < extent ? first : w->first;
        extent = stated < extent ? stated : extent;
    }
    for (unsigned i = 0; i < w->word.bytes; i++)
        by_bytes = times(by_bytes, byte_wheel(pl, w->word.variables[i]).count);
    w->count = extent + 1;
    return extent < by_bytes;
}

static bool add_wheel(planner *pl, const wheel *w)
{
    heap *h = pl->problem->pool->heap;
    for (unsigned i = 0; i < w->word.bytes; i++)
        marks_add(h, &pl->has_wheel, w->word.variables[i]);
    pl->space->inputs = times(pl->space->inputs, w->count);
    return w->count && pl->space->inputs <= MOST_INPUTS && pl->space->wheels.count < MOST_WHEELS &&
           vector_push(h, &pl->space->wheels, *w);
}

static bool add_wheels(planner *pl)
{
    const problem *p = pl->problem;
    for (unsigned width = 64; width >= 8; width -= 8) {
        for (size_t i = 0; i < p->cone.order.count; i++) {
            term t = p->cone.order.items[i];
            const term_node *node = term_at(p->pool, t);
            if (node->width != width || (node->op != OP_CONCAT && node->op != OP_VARIABLE))
                continue;
            wheel w = {0};
            if (node->op == OP_VARIABLE && !marks_has(&pl->has_wheel, node->variable))
                w = byte_wheel(pl, node->variable);
            else if (!word_wheel(pl, t, &w))
                continue;
            if (!add_wheel(pl, &w))
                return false;
        }
    }
    return true;
}

static bool are_coprime(uint64_t a, uint64_t b) { return b ? are_coprime(b, a % b) : a == 1; }

/* Models tend to lie together, so the tables are visited all over the space from the start. */
static uint64_t scattering_stride(uint64_t tables)
{
    uint64_t stride = tables * 618 / 1000;
    while (!are_coprime(stride, tables))
        stride++;
    return stride;
}

/* A range is cut into equal parts; the last may run over, which only tries a few inputs more. */
static void divide_among_tables(space *s)
{
    uint64_t lane_count = 1;
    s->tables = 1;
    for (size_t i = 0; i < s->wheels.count; i++) {
        wheel *w = &s->wheels.items[i];
        uint64_t room = MOST_TABLE_LANES / lane_count;
        w->outer = w->is_listed && w->count > room ? w->count : (w->count + room - 1) / room;
        w->inner = (w->count + w->outer - 1) / w->outer;
        w->column = s->columns;
        s->columns += w->inner > 1;
        s->tables *= w->outer;
        lane_count *= w->inner;
    }
    s->stride = scattering_stride(s->tables);
    s->columns += !s->columns;
    s->rows = (lane_count + VECTOR_LANES - 1) / VECTOR_LANES;
}

bool space_plan(space *s, problem *p)
{
    heap *h = p->pool->heap;
    planner pl = {.space = s, .problem = p};
    s->inputs = 1;
    bool fits = p->slice.variables.count <= (size_t)MOST_WHEELS * MOST_WORD_BYTES &&
                find_used_bits(p->pool, &p->cone, &pl.used_bits) && add_wheels(&pl);
    column_free(h, &pl.used_bits);
    marks_free(h, &pl.has_wheel);
    if (fits)
        divide_among_tables(s);
    return fits && !h->exhausted;
}

/* Each takes the wheel's digit off the number. */
static uint32_t next_entry(const wheel *w, size_t *lane)
{
    size_t digit = *lane % w->inner;
    *lane /= w->inner;
    return w->is_listed && w->inner > 1 ? w->values[digit] : (uint32_t)digit;
}

static uint64_t next_setting(const wheel *w, uint64_t *table_number)
{
    uint64_t digit = *table_number % w->outer;
    *table_number /= w->outer;
    if (w->is_listed)
        return w->inner > 1 ? 0 : w->values[digit];
    return (w->first + digit * w->inner) & low_mask(8 * w->word.bytes);
}

void space_fill_table(const space *s, lane_vector *table)
{
    for (size_t lane = 0; lane < s->rows * VECTOR_LANES; lane++) {
        lane_vector *row = table + lane / VECTOR_LANES * s->columns;
        size_t rest = lane;
        for (size_t i = 0; i < s->wheels.count; i++) {
            const wheel *w = &s->wheels.items[i];
            if (w->inner > 1)
                row[w->column].lanes[lane % VECTOR_LANES] = next_entry(w, &rest);
        }
    }
}

void space_settings(const space *s, uint64_t table_number, uint32_t *settings)
{
    for (size_t i = 0; i < s->wheels.count; i++) {
        uint64_t setting = next_setting(&s->wheels.items[i], &table_number);
        settings[2 * i] = (uint32_t)setting;
        settings[2 * i + 1] = (uint32_t)(setting >> 32);
    }
}

void space_assign(const space *s, uint64_t table_number, size_t lane, problem *p)
{
    for (size_t index = 0; index < s->wheels.count; index++) {
        const wheel *w = &s->wheels.items[index];
        uint64_t value = next_setting(w, &table_number) + next_entry(w, &lane);
        for (unsigned i = 0; i < w->word.bytes; i++)
            problem_assign(p, w->word.variables[i], (uint8_t)(value >> 8 * i));
    }
}
