/* Takes conjuncts in: as sets of byte values, as order, and as bounds that are carried down through
 * the operators that can be undone. */
#include <string.h>

#include "expr/float_term.h"
#include "solver/known/knowledge.h"

enum { MOST_DEPTH = 12, BOUNDS_WORDS = sizeof(bounds) / sizeof(uint64_t) };

bounds knowledge_stated(const knowledge *k, term t)
{
    uint32_t record = column_get(&k->stated, t);
    const term_node *node = term_at(k->view->pool, t);
    if (!record)
        return bounds_from_facts(node->facts, node->width);
    bounds stated;
    memcpy(&stated, view_words(k->view, record), sizeof stated);
    return stated;
}

static void narrow(knowledge *k, term t, bounds wanted, unsigned depth);

/* An empty range stands for one that wraps, and says nothing. */
static void narrow_operand(knowledge *k, term t, term_facts f, unsigned depth)
{
    unsigned width = term_width(k->view->pool, t);
    uint64_t mask = low_mask(width);
    f = (term_facts){f.zeros & mask, f.ones & mask, {f.range.least & mask, f.range.most & mask}};
    if (f.range.least > f.range.most)
        f.range = (interval){0, mask};
    if (width <= 64)
        narrow(k, t, bounds_from_facts(f, width), depth + 1);
}

static void narrow_pieces(knowledge *k, const term_node *node, term_facts f, unsigned depth)
{
    unsigned shift = term_width(k->view->pool, node->operands[1]);
    interval high = {f.range.least >> shift, f.range.most >> shift};
    narrow_operand(k, node->operands[0], (term_facts){f.zeros >> shift, f.ones >> shift, high},
                   depth);
    if (high.least != high.most)
        f.range = (interval){0, UINT64_MAX};
    narrow_operand(k, node->operands[1], f, depth);
}

/* In a sum that cannot wrap, each operand has the room that the other leaves. */
static void narrow_summands(knowledge *k, const term_node *node, interval sum, unsigned depth)
{
    interval in[2] = {knowledge_stated(k, node->operands[0]).facts.range,
                      knowledge_stated(k, node->operands[1]).facts.range};
    if (in[0].most > low_mask(node->width) - in[1].most)
        return;
    for (unsigned i = 0; i < 2; i++) {
        if (sum.most < in[!i].least)
            continue;
        interval left = {sum.least > in[!i].most ? sum.least - in[!i].most : 0,
                         sum.most - in[!i].least};
        narrow_operand(k, node->operands[i], (term_facts){0, 0, left}, depth);
    }
}

static void narrow_operands(knowledge *k, const term_node *node, term_facts f, unsigned depth)
{
    const term_pool *pool = k->view->pool;
    const interval any = {0, UINT64_MAX};
    term a = node->operands[0];
    bool with_constant = node->arity == 2 && term_is_const(pool, node->operands[1]);
    uint64_t constant = with_constant ? term_value(pool, node->operands[1]) : 0;
    if (node->op == OP_VARIABLE && k->stages & STAGE_BYTES) {
        domain_narrow(&k->domains, node->variable, &f);
    } else if (node->op == OP_CONCAT) {
        narrow_pieces(k, node, f, depth);
    } else if (node->op == OP_EXTRACT && node->value < 64) {
        narrow_operand(k, a, (term_facts){f.zeros << node->value, f.ones << node->value, any},
                       depth);
    } else if (node->op == OP_SEXT) {
        /* Only a range within one sign of the narrower type is sure to keep its order. */
        unsigned magnitude_bits = term_width(pool, a) - 1;
        if ((f.range.least ^ f.range.most) >> magnitude_bits)
            f.range = any;
        narrow_operand(k, a, f, depth);
    } else if (node->op == OP_AND && with_constant) {
        narrow_operand(k, a, (term_facts){f.zeros & constant, f.ones, any}, depth);
    } else if (node->op == OP_ADD && with_constant) {
        narrow_operand(
            k, a, (term_facts){0, 0, {f.range.least - constant, f.range.most - constant}}, depth);
    } else if (node->op == OP_ADD) {
        narrow_summands(k, node, f.range, depth);
    }
}

/* Moves the ends of a range past values that conjuncts rule out. */
static bool trim(const knowledge *k, term t, bounds *b, bool is_signed)
{
    unsigned width = term_width(k->view->pool, t);
    uint64_t bias = is_signed ? sign_bit(width) : 0;
    interval range = bounds_range(b, is_signed);
    while (range.least < range.most && order_excludes(&k->order, t, range.least ^ bias))
        range.least++;
    while (range.least < range.most && order_excludes(&k->order, t, range.most ^ bias))
        range.most--;
    bounds trimmed = bounds_from_range(range, is_signed, width);
    return bounds_meet(b, &trimmed, width);
}

static void narrow(knowledge *k, term t, bounds wanted, unsigned depth)
{
    const term_node *node = term_at(k->view->pool, t);
    bounds b = knowledge_stated(k, t);
    bool changed = bounds_meet(&b, &wanted, node->width);
    if (column_get(&k->order.differs, t)) {
        changed |= trim(k, t, &b, false);
        changed |= trim(k, t, &b, true);
    }
    if (!changed)
        return;
    uint64_t words[BOUNDS_WORDS];
    memcpy(words, &b, sizeof b);
    view_record(k->view, &k->stated, t, words, BOUNDS_WORDS);
    if (depth < MOST_DEPTH)
        narrow_operands(k, node, b.facts, depth);
}

static void learn_bounds(knowledge *k, const term_node *comparison, bool holds)
{
    const term_pool *pool = k->view->pool;
    bool constant_first = term_is_const(pool, comparison->operands[0]);
    term constant = comparison->operands[!constant_first], t = comparison->operands[constant_first];
    unsigned width = term_width(pool, t);
    if (width > 64 || !term_is_const(pool, constant))
        return;
    bool is_signed = comparison->op == OP_SLT;
    uint64_t value = term_value(pool, constant) ^ (is_signed ? sign_bit(width) : 0);
    interval range = {0, low_mask(width)};
    if (comparison->op == OP_EQ)
        range = holds ? (interval){value, value} : range;
    else if (constant_first == holds)
        range.least = value + holds;
    else
        range.most = value - holds;
    narrow(k, t, bounds_from_range(range, is_signed, width), 0);
}

/* A float above 1.5 has bits from those of 1.5 to those of infinity. One below it has bits that are
 * no greater as a signed number, since all with the sign set are negative. */
static void learn_float_bounds(knowledge *k, const term_node *comparison)
{
    const term_pool *pool = k->view->pool;
    float_operation op = float_operation_of(comparison);
    term t = comparison->operands[0], constant = comparison->operands[1];
    unsigned width = term_width(pool, t);
    if (width > 64 || !term_is_const(pool, constant) || op.flushes_operands)
        return;
    uint64_t sign = sign_bit(width), size = term_value(pool, constant) & ~sign;
    bool is_negative = size != term_value(pool, constant);
    for (unsigned side = IS_LESS; side <= IS_GREATER && size <= float_infinity(width); side *= 4) {
        bool is_upper = side == IS_GREATER, is_inner = size && is_negative == is_upper;
        uint64_t base = is_upper ? sign : 0;
        interval range = is_inner ? (interval){base + size, base + float_infinity(width)}
                                  : (interval){0, sign + size};
        if (!(op.relations & side))
            narrow(k, t, bounds_from_range(range, is_upper && !is_inner, width), 0);
    }
}

static void learn(void *user, literal l)
{
    knowledge *k = user;
    const term_pool *pool = k->view->pool;
    const term_node *node = term_at(pool, literal_atom(l));
    bool in_domain = k->stages & STAGE_BYTES && domains_learn(&k->domains, l);
    if (k->stages & STAGE_LOOKUP && is_float_comparison(node) && literal_wants(l))
        learn_float_bounds(k, node);
    if (!(k->stages & STAGE_LOOKUP) || !op_compares(node->op))
        return;
    bool is_of_bare_byte = term_at(pool, node->operands[0])->arity == 0 &&
                           term_at(pool, node->operands[1])->arity == 0;
    if (in_domain && is_of_bare_byte)
        return;
    order_learn(&k->order, l);
    learn_bounds(k, node, literal_wants(l));
}

void knowledge_attach(knowledge *k, view *v)
{
    k->view = k->domains.view = k->order.view = v;
    v->learn = learn;
    v->learner = k;
}

void knowledge_free(knowledge *k)
{
    heap *h = k->view->pool->heap;
    domains_free(h, &k->domains);
    order_free(h, &k->order);
    column_free(h, &k->stated);
    marks_free(h, &k->has_deduced);
    column_free(h, &k->positions);
    vector_free(h, &k->deduced);
}
