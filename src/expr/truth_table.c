#include "expr/truth_table.h"

#include "expr/operation.h"

enum { MOST_DEPTH = 24, MOST_VISITS = 4 << MOST_TRUTH_BITS };

static unsigned position_of(const truth_table *table, term bit)
{
    unsigned position = 0;
    while (position < table->count && table->bits[position] != bit)
        position++;
    return position;
}

/* Other than a choice, a node may have one operand that is not constant. */
static bool find_bits(const term_pool *pool, term t, unsigned depth, unsigned *visits,
                      truth_table *table)
{
    const term_node *node = term_at(pool, t);
    if (node->width > 64 || node->deferred || depth > MOST_DEPTH || ++*visits > MOST_VISITS)
        return false;
    if (node->op == OP_CONST)
        return true;
    if (node->width == 1) {
        unsigned position = position_of(table, t);
        if (position == table->count && position < MOST_TRUTH_BITS)
            table->bits[table->count++] = t;
        return position < MOST_TRUTH_BITS;
    }
    if (node->op == OP_FLOAT || (node->arity == 2 && !term_is_const(pool, node->operands[0]) &&
                                 !term_is_const(pool, node->operands[1])))
        return false;
    for (unsigned i = 0; i < node->arity; i++)
        if (!find_bits(pool, node->operands[i], depth + 1, visits, table))
            return false;
    return node->arity > 0;
}

ASSERT_NO_OTHER_HAS_THREE_OPERANDS;

static uint64_t value_in_row(const term_pool *pool, term t, const truth_table *table, unsigned row)
{
    const term_node *node = term_at(pool, t);
    if (node->op == OP_CONST)
        return node->value;
    if (node->width == 1)
        return row >> position_of(table, t) & 1;
    uint64_t a = value_in_row(pool, node->operands[0], table, row);
    if (node->op == OP_ITE)
        return value_in_row(pool, node->operands[a ? 1 : 2], table, row);
    uint64_t b = node->arity == 2 ? value_in_row(pool, node->operands[1], table, row) : 0;
    return node_apply(pool, node, a, b, 0);
}

bool truth_table_of(const term_pool *pool, term t, uint64_t most_rows, truth_table *out)
{
    unsigned visits = 0;
    out->count = 0;
    if (!find_bits(pool, t, 0, &visits, out) || 1U << out->count > most_rows)
        return false;
    for (unsigned row = 0; row < 1U << out->count; row++)
        out->rows[row] = value_in_row(pool, t, out, row);
    return true;
}

static bool is_wiring(const truth_table *table)
{
    uint64_t moved = 0;
    for (unsigned i = 0; i < table->count; i++) {
        uint64_t flips = table->rows[1U << i] ^ table->rows[0];
        if (moved & flips)
            return false;
        moved |= flips;
        for (unsigned row = 0; row < 1U << i; row++)
            if (table->rows[row | 1U << i] != (table->rows[row] ^ flips))
                return false;
    }
    return true;
}

term truth_table_as_wiring(term_pool *pool, const truth_table *table, unsigned width)
{
    if (!is_wiring(table))
        return TERM_NONE;
    term result = TERM_NONE;
    for (unsigned position = 0; position < width; position++) {
        term bit = TERM_FALSE;
        for (unsigned i = 0; i < table->count; i++)
            if ((table->rows[1U << i] ^ table->rows[0]) >> position & 1)
                bit = table->bits[i];
        if (table->rows[0] >> position & 1)
            bit = term_not(pool, bit);
        result = position ? term_concat(pool, bit, result) : bit;
    }
    return result;
}

static term pattern_of_rows_with(term_pool *pool, const truth_table *table, bool value)
{
    unsigned all = (1U << table->count) - 1, always_set = all, ever_set = 0, count = 0;
    for (unsigned row = 0; row <= all; row++) {
        if (table->rows[row] == value) {
            always_set &= row;
            ever_set |= row;
            count++;
        }
    }
    if (count != 1U << __builtin_popcount(always_set ^ ever_set))
        return count ? TERM_NONE : TERM_FALSE;
    term pattern = TERM_TRUE;
    for (unsigned i = 0; i < table->count; i++) {
        if (always_set >> i & 1)
            pattern = term_and(pool, pattern, table->bits[i]);
        else if (!(ever_set >> i & 1))
            pattern = term_and(pool, pattern, term_not(pool, table->bits[i]));
    }
    return pattern;
}

term truth_table_as_pattern(term_pool *pool, const truth_table *table)
{
    term holds = pattern_of_rows_with(pool, table, true);
    return holds ? holds : term_not(pool, pattern_of_rows_with(pool, table, false));
}
