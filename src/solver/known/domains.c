#include "solver/known/domains.h"

#include <string.h>

#include "expr/operation.h"

enum { MOST_TERMS = 4096 };

#define TOO_LARGE UINT32_MAX

/* Of the values in one word of a set, those that have a bit. */
static uint64_t values_with_bit(unsigned word, unsigned bit)
{
    static const uint64_t within_word[] = {0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc,
                                           0xf0f0f0f0f0f0f0f0, 0xff00ff00ff00ff00,
                                           0xffff0000ffff0000, 0xffffffff00000000};
    return bit < 6 ? within_word[bit] : 0 - (uint64_t)(word >> (bit - 6) & 1);
}

unsigned byte_set_next(const byte_set *set, unsigned value)
{
    for (; value < BYTE_VALUES; value = (value / 64 + 1) * 64)
        if (set->words[value / 64] >> value % 64)
            return value + trailing_zeros(set->words[value / 64] >> value % 64);
    return BYTE_VALUES;
}

unsigned byte_set_representatives(const byte_set *set, unsigned used, uint8_t values[BYTE_VALUES])
{
    bool seen[BYTE_VALUES] = {false};
    unsigned count = 0;
    for (unsigned value = 0; value < BYTE_VALUES; value++) {
        if (byte_set_has(set, value) && !seen[value & used]) {
            seen[value & used] = true;
            values[count++] = (uint8_t)value;
        }
    }
    return count;
}

void byte_set_keep_bits(byte_set *set, uint64_t zeros, uint64_t ones)
{
    for (unsigned bit = 0; bit < 8; bit++)
        for (unsigned word = 0; (zeros | ones) >> bit & 1 && word < BYTE_SET_WORDS; word++)
            set->words[word] &= values_with_bit(word, bit) ^ (0 - (zeros >> bit & 1));
}

byte_set domain_of(const domains *d, uint32_t variable)
{
    uint32_t record = column_get(&d->sets, variable);
    byte_set set = {{UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX}};
    if (record)
        memcpy(&set, view_words(d->view, record), sizeof set);
    return set;
}

term_facts domain_facts(const domains *d, uint32_t variable)
{
    if (!column_get(&d->sets, variable))
        return (term_facts){.range = {0, UINT8_MAX}};
    byte_set set = domain_of(d, variable);
    term_facts facts = {UINT8_MAX, UINT8_MAX, {byte_set_next(&set, 0), 0}};
    for (unsigned word = 0; word < BYTE_SET_WORDS; word++) {
        if (!set.words[word])
            continue;
        facts.range.most = word * 64 + bit_length(set.words[word]) - 1;
        for (unsigned bit = 0; bit < 8; bit++) {
            facts.zeros &=
                ~((uint64_t)((set.words[word] & values_with_bit(word, bit)) != 0) << bit);
            facts.ones &=
                ~((uint64_t)((set.words[word] & ~values_with_bit(word, bit)) != 0) << bit);
        }
    }
    return facts;
}

static uint32_t solve(domains *d, term atom)
{
    const term_pool *pool = d->view->pool;
    cone_clear(&d->cone);
    if (!cone_add(pool, &d->cone, atom, MOST_TERMS) || !lanes_prepare(&d->lanes, pool, &d->cone))
        return TOO_LARGE;
    byte_set values;
    for (unsigned word = 0; word < BYTE_SET_WORDS; word++) {
        for (size_t i = 0; i < d->lanes.inputs.count; i++) {
            uint64_t *row = lanes_of(&d->lanes, d->lanes.inputs.items[i]);
            for (unsigned lane = 0; lane < LANE_COUNT; lane++)
                row[lane] = word * LANE_COUNT + lane;
        }
        lanes_run(&d->lanes, pool, &d->cone);
        values.words[word] = lanes_where(&d->lanes, atom << 1);
    }
    return vector_push(pool->heap, &d->solutions, values) ? (uint32_t)d->solutions.count
                                                          : TOO_LARGE;
}

bool domain_where(domains *d, literal l, byte_set *values)
{
    term atom = literal_atom(l);
    const term_node *node = term_at(d->view->pool, atom);
    if (!has_one_variable(node))
        return false;
    uint32_t position = column_get(&d->solved, atom);
    if (!position) {
        position = solve(d, atom);
        column_set(d->view->pool->heap, &d->solved, atom, position);
    }
    if (position == TOO_LARGE)
        return false;
    *values = domain_of(d, node->variable);
    uint64_t flip = literal_wants(l) ? 0 : UINT64_MAX;
    for (unsigned word = 0; word < BYTE_SET_WORDS; word++)
        values->words[word] &= d->solutions.items[position - 1].words[word] ^ flip;
    return true;
}

/* A path that no input takes would leave no value; any set is sound for it. */
static void store(domains *d, uint32_t variable, const byte_set *values)
{
    if (byte_set_next(values, 0) < BYTE_VALUES)
        view_record(d->view, &d->sets, variable, values->words, BYTE_SET_WORDS);
}

bool domains_learn(domains *d, literal l)
{
    byte_set values;
    if (!domain_where(d, l, &values))
        return false;
    store(d, term_at(d->view->pool, literal_atom(l))->variable, &values);
    return true;
}

void domain_narrow(domains *d, uint32_t variable, const term_facts *facts)
{
    byte_set values = domain_of(d, variable);
    byte_set_keep_bits(&values, facts->zeros, facts->ones);
    for (unsigned word = 0; word < BYTE_SET_WORDS; word++)
        values.words[word] &= byte_set_word_below(word, facts->range.most + 1) &
                              ~byte_set_word_below(word, facts->range.least);
    store(d, variable, &values);
}

void domains_free(heap *h, domains *d)
{
    column_free(h, &d->sets);
    column_free(h, &d->solved);
    vector_free(h, &d->solutions);
    cone_free(h, &d->cone);
    lanes_free(h, &d->lanes);
}
