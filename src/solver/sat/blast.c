#include "solver/sat/blast.h"

#include <stdlib.h>
#include <string.h>

#include "solver/sat/arithmetic.h"

enum { POLL_PERIOD = 256, TREE_LEVELS = 16 };

static const wire *wires_of(const blaster *b, term t)
{
    return &b->wires.items[column_get(&b->built, t) - 1];
}

/* Adds words as a balanced tree, in the order given: level k waits with a sum of 2^k of them. */
typedef struct {
    wire levels[TREE_LEVELS][64];
    unsigned count;
} adder_tree;

static void tree_add(circuit *c, adder_tree *tree, wire *word, unsigned width)
{
    unsigned level = 0;
    for (; tree->count >> level & 1; level++)
        word_add(c, word, tree->levels[level], word, width);
    memcpy(tree->levels[level], word, width * sizeof *word);
    tree->count++;
}

static void tree_total(circuit *c, const adder_tree *tree, wire *out, unsigned width)
{
    memset(out, 0, width * sizeof *out);
    for (unsigned level = 0; tree->count >> level; level++)
        if (tree->count >> level & 1)
            word_add(c, out, tree->levels[level], out, width);
}

/* Neighbouring input bits come to be added to each other, as hand-written routines add them. */
typedef struct {
    uint32_t rank;
    uint64_t hash;
    summand item;
} ranked_summand;

static int by_rank(const void *first, const void *second)
{
    const ranked_summand *a = first, *b = second;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->hash > b->hash) - (a->hash < b->hash);
}

static void rank_summands(const blaster *b, ranked_summand *ranked)
{
    for (size_t i = 0; i < b->sum.count; i++) {
        term t = b->sum.items[i].value;
        ranked[i] = (ranked_summand){UINT32_MAX, term_hash(b->pool, t), b->sum.items[i]};
        for (unsigned bit = 0; bit < term_width(b->pool, t); bit++) {
            uint32_t rank = b->circuit.gates.items[wire_gate(wires_of(b, t)[bit])].rank;
            if (ranked[i].rank > rank)
                ranked[i].rank = rank;
        }
    }
    qsort(ranked, b->sum.count, sizeof *ranked, by_rank);
}

static void build_sum(blaster *b, wire *out, unsigned width)
{
    circuit *c = &b->circuit;
    ranked_summand ranked[MOST_SUMMANDS];
    rank_summands(b, ranked);
    adder_tree added, subtracted;
    added.count = subtracted.count = 0;
    wire word[64];
    for (size_t i = 0; i < b->sum.count && !c->stopped; i++) {
        summand item = ranked[i].item;
        const wire *bits = wires_of(b, item.value);
        unsigned bit_count = term_width(b->pool, item.value);
        uint64_t factor = item.factor & low_mask(width);
        bool negative = factor >> (width - 1);
        uint64_t size = (negative ? 0 - factor : factor) & low_mask(width);
        for (unsigned shift = 0; shift < width && size >> shift; shift++) {
            if (size >> shift & 1) {
                for (unsigned k = 0; k < width; k++)
                    word[k] = k - shift < bit_count ? bits[k - shift] : WIRE_FALSE;
                tree_add(c, negative ? &subtracted : &added, word, width);
            }
        }
    }
    tree_total(c, &added, out, width);
    for (unsigned k = 0; k < width; k++)
        word[k] = b->sum.constant >> k & 1;
    word_add(c, out, out, word, width);
    tree_total(c, &subtracted, word, width);
    word_subtract(c, out, out, word, width);
}

static void build_constant(const term_pool *pool, term t, wire *out)
{
    uint64_t words[TERM_MAX_WORDS];
    term_words(pool, t, words);
    for (unsigned bit = 0; bit < term_width(pool, t); bit++)
        out[bit] = words[bit / 64] >> bit % 64 & 1;
}

static void build_plain(blaster *b, term t, wire *out)
{
    circuit *c = &b->circuit;
    const term_node *node = term_at(b->pool, t);
    const wire *in[3] = {out, out, out};
    for (unsigned i = 0; i < node->arity; i++)
        in[i] = wires_of(b, node->operands[i]);
    unsigned width = node->width;
    unsigned last_width = node->arity ? term_width(b->pool, node->operands[node->arity - 1]) : 0;
    switch ((term_op)node->op) {
    case OP_CONST:
        build_constant(b->pool, t, out);
        break;
    case OP_VARIABLE:
        for (unsigned bit = 0; bit < width; bit++)
            out[bit] = circuit_input(c, (uint32_t)node->value, bit);
        break;
    case OP_NOT:
        for (unsigned bit = 0; bit < width; bit++)
            out[bit] = wire_not(in[0][bit]);
        break;
    case OP_AND:
        word_bitwise(c, circuit_and, out, in[0], in[1], width);
        break;
    case OP_OR:
        word_bitwise(c, circuit_or, out, in[0], in[1], width);
        break;
    case OP_XOR:
        word_bitwise(c, circuit_xor, out, in[0], in[1], width);
        break;
    case OP_ADD:
        word_add(c, out, in[0], in[1], width);
        break;
    case OP_SUB:
        word_subtract(c, out, in[0], in[1], width);
        break;
    case OP_MUL:
        word_multiply(c, out, in[0], in[1], width);
        break;
    case OP_UDIV:
    case OP_UREM:
    case OP_SDIV:
    case OP_SREM:
        word_divide(c, node->op, out, in[0], in[1], width);
        break;
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
        word_shift(c, node->op, out, in[0], in[1], width);
        break;
    case OP_EQ:
        *out = word_equal(c, in[0], in[1], last_width);
        break;
    case OP_ULT:
    case OP_SLT:
        *out = word_less(c, node->op == OP_SLT, in[0], in[1], last_width);
        break;
    case OP_ITE:
        for (unsigned bit = 0; bit < width; bit++)
            out[bit] = circuit_mux(c, in[0][0], in[1][bit], in[2][bit]);
        break;
    case OP_CONCAT:
        for (unsigned bit = 0; bit < width; bit++)
            out[bit] = bit < last_width ? in[1][bit] : in[0][bit - last_width];
        break;
    case OP_EXTRACT:
        for (unsigned bit = 0; bit < width; bit++)
            out[bit] = in[0][node->value + bit];
        break;
    case OP_SEXT:
        for (unsigned bit = 0; bit < width; bit++)
            out[bit] = in[0][bit < last_width ? bit : last_width - 1];
        break;
    case OP_FLOAT: /* encoded.c leaves none */
        c->stopped = true;
        break;
    case OP_NONE:
    case NEVER_SOLVED:
        break;
    }
}

static void build(blaster *b, term t)
{
    const term_node *node = term_at(b->pool, t);
    circuit *c = &b->circuit;
    size_t start = b->wires.count;
    if (start > UINT32_MAX / 2 || !vector_reserve(c->heap, &b->wires, start + node->width)) {
        c->stopped = true;
        return;
    }
    wire *out = b->wires.items + start;
    if (is_sum(node))
        build_sum(b, out, node->width);
    else
        build_plain(b, t, out);

    /* Gates that only a known bit used are never handed to the SAT solver. */
    for (unsigned bit = 0; node->width <= 64 && bit < node->width; bit++)
        if ((node->facts.zeros | node->facts.ones) >> bit & 1)
            out[bit] = node->facts.ones >> bit & 1;
    if (!c->stopped && column_set(c->heap, &b->built, t, (uint32_t)start + 1))
        b->wires.count += node->width;
}

static void require(blaster *b, term t)
{
    if (!column_get(&b->built, t))
        vector_push(b->circuit.heap, &b->stack, t);
}

/* Builds the term on top of the stack, or else pushes what it lacks. */
static void advance(blaster *b)
{
    term t = vector_last(&b->stack);
    const term_node *node = term_at(b->pool, t);
    size_t height = b->stack.count;
    if (column_get(&b->built, t)) {
        b->stack.count--;
        return;
    }
    if (is_sum(node)) {
        sum_flatten(b->pool, t, &b->built, &b->sum);
        for (size_t i = 0; i < b->sum.count; i++)
            require(b, b->sum.items[i].value);
    } else {
        for (unsigned i = 0; i < node->arity; i++)
            require(b, node->operands[i]);
    }
    if (b->stack.count == height && !b->circuit.heap->exhausted)
        build(b, t);
}

wire blast_literal(blaster *b, literal l)
{
    circuit *c = &b->circuit;
    b->stack.count = 0;
    require(b, literal_atom(l));
    for (unsigned steps = 1;; steps++) {
        c->stopped |= c->heap->exhausted;
        if (steps % POLL_PERIOD == 0)
            c->stopped |= budget_poll(c->budget) || !budget_room(c->budget);
        if (c->stopped)
            return WIRE_FALSE;
        if (!b->stack.count)
            return *wires_of(b, literal_atom(l)) ^ !literal_wants(l);
        advance(b);
    }
}

void blaster_free(blaster *b)
{
    column_free(b->circuit.heap, &b->built);
    vector_free(b->circuit.heap, &b->wires);
    vector_free(b->circuit.heap, &b->stack);
    circuit_free(&b->circuit);
}
