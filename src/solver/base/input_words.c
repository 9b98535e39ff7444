#include "solver/base/input_words.h"

static unsigned count_along(const column *links, uint32_t *variable)
{
    unsigned count = 0;
    for (; column_get(links, *variable); count++)
        *variable = column_get(links, *variable) - 1;
    return count;
}

/* The variable whose top bit is the term's top bit, or whose lowest is its lowest. */
static bool variable_at_end(const term_pool *pool, term t, bool top, uint32_t *variable)
{
    const term_node *node = term_at(pool, t);
    while (node->op == OP_CONCAT)
        node = term_at(pool, node->operands[!top]);
    if (node->op == OP_EXTRACT && (top ? node->value + node->width == 8 : node->value == 0))
        node = term_at(pool, node->operands[0]);
    *variable = (uint32_t)node->value;
    return node->op == OP_VARIABLE;
}

static void join(input_words *w, const term_pool *pool, const term_node *concat)
{
    uint32_t high = 0, low = 0;
    if (!variable_at_end(pool, concat->operands[0], false, &high) ||
        !variable_at_end(pool, concat->operands[1], true, &low) ||
        (high != low + 1 && low != high + 1) || column_get(&w->above, low) ||
        column_get(&w->below, high))
        return;
    uint32_t highest = high, lowest = low;
    unsigned bytes = 2 + count_along(&w->above, &highest) + count_along(&w->below, &lowest);
    if (bytes <= MOST_WORD_BYTES && highest != low &&
        column_set(pool->heap, &w->above, low, high + 1))
        column_set(pool->heap, &w->below, high, low + 1);
}

/* The operand that a node takes as signed. Compilers test -5 <= x <= 5 as x + 5 <= 10. */
static term signed_operand(const term_pool *pool, const term_node *node, unsigned i)
{
    const term_node *operand = term_at(pool, node->operands[i]);
    if (node->op == OP_ULT && operand->op == OP_ADD && operand->width <= 64 &&
        term_is_const(pool, node->operands[!i]) && term_is_const(pool, operand->operands[1]) &&
        term_value(pool, operand->operands[1]) <= term_value(pool, node->operands[!i]))
        return operand->operands[0];
    bool is_signed =
        node->op == OP_SEXT || node->op == OP_SLT || node->op == OP_SDIV || node->op == OP_SREM;
    return is_signed ? node->operands[i] : TERM_NONE;
}

void input_words_find(input_words *w, const term_pool *pool, const cone *c)
{
    for (size_t i = 0; i < c->order.count; i++)
        if (term_at(pool, c->order.items[i])->op == OP_CONCAT)
            join(w, pool, term_at(pool, c->order.items[i]));
    for (size_t i = 0; i < c->order.count; i++) {
        const term_node *node = term_at(pool, c->order.items[i]);
        for (unsigned k = 0; k < node->arity && k < 2; k++) {
            term operand = signed_operand(pool, node, k);
            uint32_t variable = 0;
            if (operand && variable_at_end(pool, operand, true, &variable) &&
                !column_get(&w->above, variable)) {
                count_along(&w->below, &variable);
                column_set(pool->heap, &w->is_signed, variable, true);
            }
        }
    }
}

input_word_bytes input_word_around(const input_words *w, uint32_t variable, unsigned *byte)
{
    *byte = count_along(&w->below, &variable);
    input_word_bytes word = {.is_signed = column_get(&w->is_signed, variable)};
    for (uint32_t next = variable + 1; next && word.bytes < MOST_WORD_BYTES;
         next = column_get(&w->above, next - 1))
        word.variables[word.bytes++] = next - 1;
    return word;
}

void input_words_free(heap *h, input_words *w)
{
    column_free(h, &w->above);
    column_free(h, &w->below);
    column_free(h, &w->is_signed);
}
