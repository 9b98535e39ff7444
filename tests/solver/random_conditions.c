#include "solver/random_conditions.h"

#include "support/hash.h"
#include "support/vector.h"

unsigned pick(generator *g, unsigned count) { return (unsigned)(random_next(&g->state) % count); }

uint64_t random_value(generator *g, unsigned width)
{
    uint64_t near = pick(g, 5);
    switch (pick(g, 5)) {
    case 0:
        return near - 2;
    case 1:
        return low_mask(width) / 2 + near - 2;
    case 2:
        return pick(g, 300);
    default:
        return random_next(&g->state) & low_mask(1 + pick(g, width));
    }
}

static term random_constant(generator *g, unsigned width)
{
    return term_const(g->pool, width, random_value(g, width));
}

static term resized(generator *g, term t, unsigned width)
{
    unsigned from = term_width(g->pool, t);
    if (from >= width)
        return term_extract(g->pool, t, pick(g, from - width + 1), width);
    return pick(g, 3) ? term_zext(g->pool, t, width) : term_sext(g->pool, t, width);
}

static term random_input(generator *g, unsigned width)
{
    unsigned bytes = width > 8 ? 1 + pick(g, 2) : 1;
    return resized(g, input_word(g->pool, pick(g, g->variables / bytes) * bytes, bytes), width);
}

static term compared(generator *g, term a, term b)
{
    term_op op = OP_EQ + pick(g, 3);
    term comparison = pick(g, 2) ? term_binary(g->pool, op, a, b) : term_binary(g->pool, op, b, a);
    return pick(g, 2) ? comparison : term_not(g->pool, comparison);
}

term random_term(generator *g, unsigned width, unsigned depth)
{
    if (!depth--)
        return random_input(g, width);
    unsigned kind = pick(g, 10), low_bits = pick(g, width);
    if (kind == 0)
        return resized(g, random_term(g, 1 + pick(g, pick(g, 8) ? 16 : 70), depth), width);
    if (kind == 1 && low_bits) {
        term low = random_term(g, low_bits, depth);
        return term_concat(g->pool, random_term(g, width - low_bits, depth), low);
    }
    term a = random_term(g, width, depth);
    term b = pick(g, 2) ? random_constant(g, width) : random_term(g, width, depth);
    if (kind == 2)
        return term_not(g->pool, a);
    if (kind == 3) {
        term byte = random_input(g, 8);
        return term_ite(g->pool, compared(g, byte, random_constant(g, 8)), a, b);
    }
    if (kind < 6)
        return term_binary(g->pool, kind == 4 ? OP_ADD : OP_SUB, a, b);
    term_op op = OP_AND + pick(g, OP_ASHR - OP_AND + 1);
    bool is_hard = op >= OP_MUL && op <= OP_SREM && width > 8;
    return term_binary(g->pool, op, a, is_hard ? term_const(g->pool, width, pick(g, 12)) : b);
}

void choose_words(generator *g)
{
    static const unsigned widths[] = {3, 8, 8, 16, 16, 32, 64, 72};
    unsigned width = widths[pick(g, COUNT_OF(widths))];
    for (unsigned i = 0; i < COUNT_OF(g->recent); i++)
        g->recent[i] = random_term(g, width, i < 5 || width > 32 ? i / 6 : 1 + pick(g, 2));
}

term random_condition(generator *g)
{
    term word = g->recent[pick(g, COUNT_OF(g->recent))];
    unsigned kind = pick(g, 12), width = term_width(g->pool, word);
    if (kind < 4)
        return compared(g, word, g->recent[pick(g, 5)]);
    if (kind < 7)
        return compared(g, word, random_constant(g, width));
    if (kind < 11) {
        width = kind < 9 ? 8 : 1 + pick(g, 12);
        word = random_term(g, width, kind - 7);
        return compared(g, word, random_constant(g, width));
    }
    term first = random_condition(g), second = random_condition(g);
    term both = term_binary(g->pool, OP_AND + pick(g, 3), first, second);
    return pick(g, 2) ? both : term_not(g->pool, both);
}
