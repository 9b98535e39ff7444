#include "expr/random_terms.h"

#include "expr/store.h"
#include "support/hash.h"
#include "support/vector.h"

static unsigned below(random_terms *r, unsigned limit)
{
    return (unsigned)((random_next(&r->random) >> 32) * limit >> 32);
}

uint64_t random_edgy_word(uint64_t *random, unsigned width)
{
    uint64_t any = random_next(random), choice = random_next(random);
    unsigned bit = (choice >> 8) % (width < 64 ? width : 64);
    uint64_t words[] = {any,
                        any >> (63 - bit),
                        0,
                        any % 4,
                        any % 11,
                        UINT64_C(1) << bit,
                        low_mask(bit),
                        low_mask(bit) << any % 9,
                        low_mask(width - 1)};
    return words[(choice >> 32) % COUNT_OF(words)] ^ (choice % 4 ? 0 : UINT64_MAX);
}

term random_constant(term_pool *pool, uint64_t *random, unsigned width)
{
    uint64_t words[TERM_MAX_WORDS], style = random_next(random) % 4;
    for (unsigned i = 0; i < TERM_MAX_WORDS; i++)
        words[i] = i == 0 || style == 0 ? random_edgy_word(random, width) : -(uint64_t)(style == 1);
    return term_const_words(pool, width, words);
}

static twin apply(random_terms *r, term_op op, unsigned width, unsigned lowest_bit, twin a, twin b,
                  twin c)
{
    term_node node = {.op = (uint8_t)op, .width = (uint16_t)width, .value = lowest_bit};
    r->pool->rewrite = false;
    term plain = term_rebuild(r->pool, &node, (term[]){a.plain, b.plain, c.plain});
    r->pool->rewrite = true;
    if (r->hampered) {
        r->pool->rewrite = below(r, 6) > 0;
        r->pool->store->depth = 1;
        r->pool->store->fuel = below(r, 6);
    }
    term rewritten = term_rebuild(r->pool, &node, (term[]){a.rewritten, b.rewritten, c.rewritten});
    r->pool->rewrite = true;
    r->pool->store->depth = 0;
    store_release_outgrown(r->pool);
    return (twin){plain, rewritten, width};
}

static twin leaf(term t, unsigned width) { return (twin){t, t, width}; }

static twin earlier(random_terms *r)
{
    unsigned reach = r->count > 3 && below(r, 3) ? 3 : r->count;
    return r->terms[r->count - 1 - below(r, reach)];
}

static twin resized(random_terms *r, twin t, unsigned width)
{
    if (t.width > width) {
        unsigned lowest_bit = below(r, t.width - width + 1);
        return apply(r, OP_EXTRACT, width, below(r, 2) ? 0 : lowest_bit, t, t, t);
    }
    if (t.width == width)
        return t;
    unsigned extra = width - t.width, style = below(r, 8);
    if (style < 2)
        return apply(r, OP_SEXT, width, 0, t, t, t);
    twin filler = style == 2   ? resized(r, earlier(r), extra)
                  : style == 3 ? leaf(random_constant(r->pool, &r->random, extra), extra)
                               : leaf(term_const(r->pool, extra, 0), extra);
    return style == 4 ? apply(r, OP_CONCAT, width, 0, t, filler, t)
                      : apply(r, OP_CONCAT, width, 0, filler, t, t);
}

static twin operand(random_terms *r, unsigned width)
{
    if (below(r, 5) < 2)
        return leaf(random_constant(r->pool, &r->random, width), width);
    return resized(r, earlier(r), width);
}

static twin next_term(random_terms *r, unsigned usual_width)
{
    static const term_op operations[] = {
        OP_NOT,  OP_AND,  OP_AND,  OP_OR,  OP_OR,  OP_XOR,  OP_XOR,  OP_ADD,  OP_ADD,  OP_ADD,
        OP_SUB,  OP_SUB,  OP_SUB,  OP_MUL, OP_MUL, OP_UDIV, OP_UREM, OP_SDIV, OP_SREM, OP_SHL,
        OP_LSHR, OP_LSHR, OP_ASHR, OP_EQ,  OP_EQ,  OP_ULT,  OP_ULT,  OP_SLT,  OP_ITE,  OP_ITE};
    term_op op = operations[below(r, COUNT_OF(operations))];
    twin a = earlier(r);
    unsigned style = below(r, 8);
    unsigned width = style == 0 ? 1 + below(r, r->widest) : style < 4 ? a.width : usual_width;
    a = resized(r, a, op == OP_ITE ? 1 : width);
    twin b = operand(r, width);
    if (op == OP_ITE)
        return apply(r, op, width, 0, a, b, operand(r, width));
    if (op >= OP_SHL && op <= OP_ASHR && below(r, 2))
        b = leaf(term_const(r->pool, width, below(r, width + 1)), width);
    if (op >= OP_EQ)
        width = 1;
    return op != OP_NOT && below(r, 4) == 0 ? apply(r, op, width, 0, b, a, a)
                                            : apply(r, op, width, 0, a, b, a);
}

void random_terms_build(random_terms *r)
{
    unsigned usual_width = below(r, 2) ? r->widest : 1 + below(r, r->widest);
    for (r->count = 0; r->count < r->variables; r->count++)
        r->terms[r->count] = leaf(term_variable(r->pool, r->count, false), 8);
    for (; r->count < RANDOM_TERM_COUNT; r->count++) {
        /* Without fresh variables, one constant would make constants of most terms after it. */
        r->terms[r->count] =
            below(r, 8) ? next_term(r, usual_width) : r->terms[below(r, r->variables)];
    }
}
