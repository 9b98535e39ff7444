#include "solver/streams.h"

#include "support/vector.h"

enum { MOST_BRANCHES = 256, MOST_KEYS = 8 };

struct walk {
    rig *rig;
    term_pool *pool;
    struct {
        bool taken, has_other;
        route other;
    } trail[MOST_BRANCHES];
    unsigned at, replayed;
    bool failed;
};

static bool branch(walk *w, term condition)
{
    rig *r = w->rig;
    unsigned at = w->at++;
    if (at < w->replayed)
        return w->trail[at].taken;
    route before = route_share(r->route);
    bool taken = term_evaluate(w->pool, condition, before.model);
    answer other = rig_assume(r, taken ? term_not(w->pool, condition) : condition);
    w->failed |= other == ANSWER_UNDECIDED;
    w->trail[at].taken = taken;
    w->trail[at].has_other = other == ANSWER_POSSIBLE;
    w->trail[at].other = r->route;
    r->route = before;
    if (other == ANSWER_POSSIBLE)
        constraints_add(&r->heap, &r->route.constraints,
                        taken ? condition : term_not(w->pool, condition));
    else
        route_release(w->pool, &w->trail[at].other);
    return taken;
}

static void claim(walk *w, term condition)
{
    w->failed |= rig_ask(w->rig, term_not(w->pool, condition)) != ANSWER_IMPOSSIBLE;
}

unsigned explore_stream(rig *r, const stream *s, unsigned size)
{
    walk w = {.rig = r, .pool = &r->pool};
    for (unsigned paths = 1;; paths++) {
        w.at = 0;
        s->body(&w, size);
        route_release(w.pool, &r->route);
        while (w.at && !w.trail[w.at - 1].has_other)
            w.at--;
        if (!w.at)
            return w.failed ? 0 : paths;
        w.replayed = w.at--;
        w.trail[w.at].taken ^= true;
        w.trail[w.at].has_other = false;
        r->route = w.trail[w.at].other;
    }
}

static term input_int(walk *w, uint32_t variable)
{
    return term_zext(w->pool, term_variable(w->pool, variable, false), 32);
}

static void sort(walk *w, unsigned size)
{
    term keys[MOST_KEYS] = {0};
    for (unsigned i = 0; i < size; i++) {
        term moving = input_word(w->pool, 4 * i, 4);
        unsigned j = i;
        for (; j > 0 && branch(w, term_slt(w->pool, moving, keys[j - 1])); j--)
            keys[j] = keys[j - 1];
        keys[j] = moving;
    }
    for (unsigned i = 1; i < size; i++)
        claim(w, term_sle(w->pool, keys[i - 1], keys[i]));
    claim(w, term_sle(w->pool, input_word(w->pool, 0, 4), keys[size - 1]));
}

static void tree(walk *w, unsigned size)
{
    term keys[MOST_KEYS];
    unsigned children[MOST_KEYS][2] = {{0}};
    for (unsigned i = 0; i < size; i++) {
        keys[i] = term_zext(w->pool, input_word(w->pool, 2 * i, 2), 32);
        for (unsigned node = 0; node != i && !branch(w, term_eq(w->pool, keys[i], keys[node]));) {
            bool left = branch(w, term_slt(w->pool, keys[i], keys[node]));
            claim(w, term_slt(w->pool, keys[left ? i : node], keys[left ? node : i]));
            if (!children[node][left])
                children[node][left] = i;
            node = children[node][left];
        }
    }
}

/* Numbers of up to 255 between commas and spaces. */
static void parser(walk *w, unsigned size)
{
    term_pool *pool = w->pool;
    term number = term_const(pool, 32, 0);
    for (unsigned i = 0; i < size; i++) {
        term c = input_int(w, i);
        if (branch(w, with_constant(pool, OP_EQ, c, ',')) ||
            branch(w, with_constant(pool, OP_EQ, c, ' '))) {
            number = term_const(pool, 32, 0);
            continue;
        }
        if (branch(w, with_constant(pool, OP_SLT, c, '0')) ||
            !branch(w, with_constant(pool, OP_SLT, c, '9' + 1)))
            return;
        number = term_add(pool, with_constant(pool, OP_MUL, number, 10),
                          with_constant(pool, OP_SUB, c, '0'));
        if (!branch(w, with_constant(pool, OP_SLT, number, 256)))
            return;
    }
}

static void histogram(walk *w, unsigned size)
{
    term_pool *pool = w->pool;
    term indices[MOST_KEYS + 1], counts[MOST_KEYS];
    for (unsigned i = 0; i <= size; i++) {
        indices[i] = with_constant(pool, OP_AND, input_int(w, i < size ? i : 0), 63);
        term count = term_const(pool, 8, 0);
        for (unsigned j = 0; j < i; j++)
            count = term_ite(pool, term_eq(pool, indices[i], indices[j]), counts[j], count);
        term is_new = with_constant(pool, OP_EQ, count, 0);
        if (i == size) {
            claim(w, term_not(pool, is_new));
        } else {
            branch(w, is_new);
            counts[i] = with_constant(pool, OP_ADD, count, 1);
        }
    }
}

static void adler(walk *w, unsigned size)
{
    term_pool *pool = w->pool;
    term number = term_const(pool, 32, 0), high = number, low = term_const(pool, 32, 1);
    for (unsigned i = 0; i < size; i++) {
        term digit = with_constant(pool, OP_SUB, input_int(w, i), '0');
        if (i < 6 && !branch(w, with_constant(pool, OP_ULT, digit, 10)))
            return;
        if (i < 6)
            number = term_add(pool, with_constant(pool, OP_MUL, number, 10), digit);
        low = with_constant(pool, OP_UREM, term_add(pool, low, input_int(w, i)), 65521);
        high = with_constant(pool, OP_UREM, term_add(pool, high, low), 65521);
    }
    term sum = term_or(pool, with_constant(pool, OP_SHL, high, 16), low);
    if (branch(w, with_constant(pool, OP_EQ, with_constant(pool, OP_UREM, number, 9973), 4242)) &&
        branch(w, term_eq(pool, input_word(pool, size, 4), sum)))
        branch(w, term_eq(pool, input_int(w, size - 1),
                          with_constant(pool, OP_XOR, input_int(w, size - 2), 0x5a)));
}

static term crc_by_bits(term_pool *pool, term crc)
{
    for (int bit = 0; bit < 8; bit++) {
        term mask = term_neg(pool, with_constant(pool, OP_AND, crc, 1));
        crc = term_xor(pool, with_constant(pool, OP_LSHR, crc, 1),
                       with_constant(pool, OP_AND, mask, 0xedb88320));
    }
    return crc;
}

static term crc_table(term_pool *pool, term index, unsigned bits, uint32_t first)
{
    if (!bits--)
        return crc_by_bits(pool, term_const(pool, 32, first));
    term upper = crc_table(pool, index, bits, first | 1U << bits);
    term lower = crc_table(pool, index, bits, first);
    return term_ite(pool, term_extract(pool, index, bits, 1), upper, lower);
}

static void crc(walk *w, unsigned size)
{
    term_pool *pool = w->pool;
    term start = term_zext(pool, input_word(pool, 0, size), 32);
    term mixed = term_xor(pool, start, input_int(w, size));
    term by_table =
        term_xor(pool, crc_table(pool, mixed, 8, 0), with_constant(pool, OP_LSHR, start, 8));
    claim(w, term_eq(pool, crc_by_bits(pool, mixed), by_table));
}

static term field(term_pool *pool, term x, unsigned shift, uint32_t mask)
{
    return with_constant(pool, OP_AND, with_constant(pool, OP_LSHR, x, shift), mask);
}

static void population(walk *w, unsigned size)
{
    term_pool *pool = w->pool;
    term x = term_zext(pool, input_word(pool, 0, size), 32), ones = term_const(pool, 32, 0);
    for (unsigned bit = 0; bit < 32; bit++)
        ones = term_add(pool, ones, field(pool, x, bit, 1));
    x = term_sub(pool, x, field(pool, x, 1, 0x55555555));
    x = term_add(pool, field(pool, x, 0, 0x33333333), field(pool, x, 2, 0x33333333));
    x = field(pool, term_add(pool, x, with_constant(pool, OP_LSHR, x, 4)), 0, 0x0f0f0f0f);
    claim(w, term_eq(pool, ones, field(pool, with_constant(pool, OP_MUL, x, 0x01010101), 24, 255)));
}

const stream streams[STREAM_COUNT] = {
    {"sort", sort, 4, 7, 24},
    {"tree", tree, 3, 6, 13},
    {"parser", parser, 3, 9, 54},
    {"histogram", histogram, 4, 7, 8},
    {"adler", adler, 8, 22, 10},
    {"crc", crc, 1, 4, 1},
    {"population", population, 1, 4, 1},
};
