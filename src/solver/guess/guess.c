#include "solver/guess/guess.h"

#include "expr/operation.h"
#include "solver/base/input_words.h"
#include "support/hash.h"

enum { MOST_TERMS = 1 << 18, MOST_CONSTANTS = 256, LONGEST_PATTERN = 4 };

/* In nominal nanoseconds. Guesses that have failed for so long will go on failing. */
enum { BYTE_COST = 12, LONGEST_TURN = 1 << 27 };

typedef struct {
    input_word_bytes is;
    uint64_t *rows[MOST_WORD_BYTES];
    byte_set domains[MOST_WORD_BYTES];
    uint64_t known; /* its value on the path */
} guessed_word;

typedef struct {
    problem *problem;
    lanes lanes;
    VECTOR(guessed_word) words;
    uint64_t constants[MOST_CONSTANTS];
    unsigned constant_count;
    uint64_t random;
} guesser;

static unsigned pick(guesser *g, uint64_t count)
{
    return (unsigned)(random_next(&g->random) % count);
}

/* Usually zero, and otherwise small and of either sign. */
static uint64_t nudge(guesser *g)
{
    static const int8_t nudges[] = {0, 0, 0, 0, 0, 0, 0, 1, 1, -1, -1, -1, 2, -2, 3, -7};
    return (uint64_t)(int64_t)nudges[pick(g, COUNT_OF(nudges))];
}

static uint64_t some_constant(guesser *g) { return g->constants[pick(g, g->constant_count)]; }

/* `last` is the guess for the word before. */
static uint64_t guess_value(guesser *g, const guessed_word *w, uint64_t last)
{
    unsigned width = 8 * w->is.bytes;
    uint64_t bits = random_next(&g->random), power = UINT64_C(1) << pick(g, width);
    uint64_t constant = some_constant(g);
    const uint64_t choices[] = {
        0,
        UINT64_MAX,
        sign_bit(width),
        power,
        0 - power,
        constant,
        pick(g, 2) ? 0 - constant : constant * pick(g, 256),
        constant ? low_mask(width) / constant * (pick(g, 2) ? constant : 1) : 1,
        last,
        last ? low_mask(width) / last : 1,
        w->known,
        bits & (power - 1),
        bits | (0 - power),
        bits & (0 - power),
        bits,
        bits,
    };
    return (choices[pick(g, COUNT_OF(choices))] + nudge(g)) & low_mask(width);
}

/* The nearest value below that the byte can have on this path, or else the least. */
static uint8_t within(const byte_set *domain, unsigned value)
{
    for (unsigned word = value / 64 + 1; word-- > 0;) {
        uint64_t members = domain->words[word] & byte_set_word_below(word, value + 1);
        if (members)
            return (uint8_t)(64 * word + bit_length(members) - 1);
    }
    return (uint8_t)byte_set_next(domain, 0);
}

static void set_word(const guessed_word *w, int lane, uint64_t value)
{
    for (unsigned i = 0; i < w->is.bytes; i++)
        w->rows[i][lane] = within(&w->domains[i], value >> 8 * i & UINT8_MAX);
}

static void guess_pattern(guesser *g, int lane, uint64_t pattern, unsigned period)
{
    for (const guessed_word *w = g->words.items; w < g->words.items + g->words.count; w++) {
        uint64_t value = 0;
        for (unsigned i = 0; i < w->is.bytes; i++)
            value |= (pattern >> 8 * (w->is.variables[i] % period) & UINT8_MAX) << 8 * i;
        set_word(w, lane, value);
    }
}

typedef enum { EVERY_WORD, SOME_WORDS, ONE_WORD, SAME_WORD, RANDOM_WORDS, PATTERN } style;

static void guess_words(guesser *g, int lane, style how)
{
    size_t chosen = pick(g, g->words.count);
    uint64_t value = 0;
    for (size_t i = 0; i < g->words.count; i++) {
        const guessed_word *w = &g->words.items[i];
        if (how == RANDOM_WORDS)
            value = random_next(&g->random);
        else if ((how == SOME_WORDS && pick(g, 2)) || (how == ONE_WORD && i != chosen))
            value = w->known;
        else if (how != SAME_WORD || i == 0)
            value = guess_value(g, w, value);
        set_word(w, lane, value);
    }
}

static void fill_lanes(guesser *g, bool is_first)
{
    static const uint8_t plain_bytes[] = {0xff, 0x00, 0x80, 0x7f, 0x01, 0xfe};
    static const style styles[] = {EVERY_WORD, EVERY_WORD, EVERY_WORD,   SOME_WORDS,
                                   ONE_WORD,   SAME_WORD,  RANDOM_WORDS, PATTERN};
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        style how = styles[lane % COUNT_OF(styles)];
        if (is_first && lane < (int)COUNT_OF(plain_bytes))
            guess_pattern(g, lane, plain_bytes[lane], 1);
        else if (how == PATTERN)
            guess_pattern(g, lane, pick(g, 2) ? some_constant(g) : random_next(&g->random),
                          1 + pick(g, LONGEST_PATTERN));
        else
            guess_words(g, lane, how);
    }
}

/* The last are the goal's own. */
static void collect_constants(guesser *g)
{
    const problem *p = g->problem;
    g->constants[g->constant_count++] = 1;
    for (size_t i = p->cone.order.count; i-- > 0 && g->constant_count < MOST_CONSTANTS;) {
        const term_node *node = term_at(p->pool, p->cone.order.items[i]);
        if (node->op == OP_CONST && node->value)
            g->constants[g->constant_count++] = node->value;
    }
}

static bool collect_words(guesser *g)
{
    problem *p = g->problem;
    heap *h = p->pool->heap;
    input_words all = {0};
    column terms = {0}; /* by variable */
    input_words_find(&all, p->pool, &p->cone);
    for (size_t i = 0; i < g->lanes.inputs.count; i++)
        column_set(h, &terms, term_at(p->pool, g->lanes.inputs.items[i])->variable,
                   g->lanes.inputs.items[i]);
    for (size_t i = 0; i < g->lanes.inputs.count && !h->exhausted; i++) {
        term input = g->lanes.inputs.items[i];
        unsigned byte = 0;
        guessed_word w = {.is = input_word_around(&all, term_at(p->pool, input)->variable, &byte)};
        if (byte)
            continue;
        for (unsigned k = 0; k < w.is.bytes; k++) {
            w.rows[k] = lanes_of(&g->lanes, k ? column_get(&terms, w.is.variables[k]) : input);
            w.domains[k] = domain_of(&p->knowledge.domains, w.is.variables[k]);
            w.known |= (uint64_t)model_get(p->known, w.is.variables[k]) << 8 * k;
        }
        vector_push(h, &g->words, w);
    }
    column_free(h, &terms);
    input_words_free(h, &all);
    return !h->exhausted && g->words.count;
}

static bool run_lanes(guesser *g)
{
    enum { TERMS_PER_POLL = 2048 };
    problem *p = g->problem;
    for (size_t first = 0, all = p->cone.order.count; first < all; first += TERMS_PER_POLL) {
        if (budget_poll(&p->budget))
            return false;
        lanes_run_part(&g->lanes, p->pool, &p->cone, first,
                       all - first < TERMS_PER_POLL ? all : first + TERMS_PER_POLL);
    }
    return true;
}

static answer try_guesses(guesser *g, uint64_t effort, bool is_first)
{
    problem *p = g->problem;
    const lanes *l = &g->lanes;
    uint64_t cost = LANE_COUNT * (lanes_cost(p->pool, &p->cone) + BYTE_COST * l->inputs.count);
    uint64_t hits = 0;
    for (uint64_t spent = 0; !hits && (is_first || spent + cost <= effort); spent += cost) {
        fill_lanes(g, is_first);
        is_first = false;
        if (!run_lanes(g))
            return ANSWER_UNDECIDED;
        hits = lanes_where(l, p->goal);
        for (size_t i = 0; hits && i < p->slice.conjuncts.count; i++)
            hits &= lanes_where(l, p->slice.conjuncts.items[i]);
    }
    for (size_t i = 0; hits && i < l->inputs.count; i++)
        problem_assign(p, term_at(p->pool, l->inputs.items[i])->variable,
                       (uint8_t)lanes_of(l, l->inputs.items[i])[trailing_zeros(hits)]);
    return hits ? ANSWER_POSSIBLE : budget_give_up(&p->budget, STOP_EFFORT);
}

/* The state is the number of the last query. A query's first turn has one batch, however long. */
static answer guess_check(void **state, problem *p, uint64_t effort)
{
    bool is_first = *state != (void *)(uintptr_t)p->serial;
    *state = (void *)(uintptr_t)p->serial;
    heap *h = p->pool->heap;
    const slice *part = problem_slice(p);
    if (effort > LONGEST_TURN || !part || !problem_cone(p, &part->conjuncts, MOST_TERMS) ||
        !budget_has_room(&p->budget, 2 * sizeof(lane_row) * p->cone.order.count))
        return budget_give_up(&p->budget, STOP_UNSUITED);
    if (!is_first && LANE_COUNT * p->cone.order.count > effort)
        return budget_give_up(&p->budget, STOP_EFFORT);
    guesser g = {.problem = p,
                 .random = hash_join(term_hash(p->pool, literal_atom(p->goal)), effort)};
    collect_constants(&g);
    answer result = lanes_prepare(&g.lanes, p->pool, &p->cone) && collect_words(&g)
                        ? try_guesses(&g, effort, is_first)
                        : budget_give_up(&p->budget, STOP_UNSUITED);
    lanes_free(h, &g.lanes);
    vector_free(h, &g.words);
    return result;
}

static void guess_stop(void **state) { *state = NULL; }

const back_end guess_back_end = {.check = guess_check,
                                 .forget = guess_stop,
                                 .stop = guess_stop,
                                 .bytes = back_end_holds_nothing,
                                 .unit_cost = 1,
                                 .floats = FLOATS_AS_THEY_ARE,
                                 .polls_as_it_works = true};
