#include "solver/floats/descent.h"

#include "expr/float_term.h"
#include "solver/base/input_words.h"
#include "solver/base/lanes.h"
#include "support/hash.h"

enum { MOST_TERMS = 1 << 14, MOST_CONSTANTS = 32, MOST_LOGIC_DEPTH = 6, COST_PER_LITERAL = 10 };

/* A descent that takes longer is creeping along a valley. */
enum { MOST_SWEEPS = 96 };

typedef struct {
    input_word_bytes is;
    uint64_t *rows[MOST_WORD_BYTES];
    uint64_t value;
} moving_word;

typedef struct {
    problem *problem;
    lanes lanes;
    numbers literals;
    VECTOR(moving_word) words;
    term constants[MOST_CONSTANTS]; /* floats of the query */
    unsigned constant_count;
    word_pair distance; /* of the words' values */
    uint64_t random, batches_left;
} climber;

/* ---- Distances. Each is zero just if the condition has the wanted outcome. ---- */

static uint64_t apart(uint64_t a, uint64_t b) { return a < b ? b - a : a - b; }
static uint64_t saturated_sum(uint64_t a, uint64_t b) { return a + b < a ? UINT64_MAX : a + b; }

/* Between the operands of a comparison. */
static uint64_t gap_of(const climber *c, const term_node *node, int lane)
{
    const term_pool *pool = c->problem->pool;
    unsigned width = term_width(pool, node->operands[0]);
    uint64_t sides[2];
    for (unsigned i = 0; i < 2; i++) {
        word_pair bits = lanes_pair(&c->lanes, pool, node->operands[i], lane);
        if (node->op != OP_FLOAT) {
            sides[i] = node->op == OP_ULT ? bits.low : sign_extend(bits.low, width) ^ sign_bit(64);
            continue;
        }
        unsigned narrow = width > 64 ? 64 : width;
        if (width > 64)
            bits = float_apply((float_operation){FLOAT_CONVERT, .target = 64}, width,
                               (const word_pair[3]){bits});
        if (float_is_nan(narrow, bits.low))
            return UINT64_MAX;
        sides[i] = float_rank(narrow, bits.low);
    }
    return apart(sides[0], sides[1]);
}

static uint64_t distance_of(const climber *c, term t, bool wanted, int lane, unsigned depth)
{
    const term_node *node = term_at(c->problem->pool, t);
    if (lanes_of(&c->lanes, t)[lane] == wanted)
        return 0;
    if (op_compares(node->op) || is_float_comparison(node))
        return saturated_sum(gap_of(c, node, lane), 1);
    if (node->op == OP_NOT)
        return distance_of(c, node->operands[0], !wanted, lane, depth);
    if ((node->op != OP_AND && node->op != OP_OR) || depth == MOST_LOGIC_DEPTH)
        return 1;
    uint64_t first = distance_of(c, node->operands[0], wanted, lane, depth + 1);
    uint64_t second = distance_of(c, node->operands[1], wanted, lane, depth + 1);
    if (wanted == (node->op == OP_AND))
        return saturated_sum(first, second);
    return first < second ? first : second;
}

/* ---- Moves ---- */

static void set_lane(const moving_word *w, int lane, uint64_t value)
{
    for (unsigned i = 0; i < w->is.bytes; i++)
        w->rows[i][lane] = value >> 8 * i & UINT8_MAX;
}

/* Evaluates all lanes, and moves to the best if that is better. Each lane is left with the words'
 * values. */
static bool take_best(climber *c)
{
    problem *p = c->problem;
    c->batches_left = budget_poll(&p->budget) ? 0 : c->batches_left - 1;
    lanes_run(&c->lanes, p->pool, &p->cone);
    int best = -1;
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        word_pair sum = {0};
        for (size_t i = 0; i < c->literals.count && pair_less(sum, c->distance); i++) {
            literal l = c->literals.items[i];
            sum = pair_add(sum,
                           pair_from(distance_of(c, literal_atom(l), literal_wants(l), lane, 0)));
        }
        if (pair_less(sum, c->distance)) {
            c->distance = sum;
            best = lane;
        }
    }
    for (moving_word *w = c->words.items; w < c->words.items + c->words.count; w++) {
        for (unsigned i = 0; best >= 0 && i < w->is.bytes; i++)
            w->value = (i ? w->value : 0) | w->rows[i][best] << 8 * i;
        for (int lane = 0; lane < LANE_COUNT; lane++)
            set_lane(w, lane, w->value);
    }
    return best >= 0;
}

static bool goes_on(const climber *c) { return c->batches_left && !pair_is_zero(c->distance); }

/* Adding the top bit changes a float's sign. */
static bool step_word(climber *c, const moving_word *w)
{
    bool moved = false;
    for (unsigned top = 8 * w->is.bytes; top && goes_on(c); top -= top < 32 ? top : 32) {
        for (int lane = 0; lane < LANE_COUNT; lane++) {
            uint64_t step = UINT64_C(1) << (top - 1 - (unsigned)lane / 2 % top);
            set_lane(w, lane, lane % 2 ? w->value - step : w->value + step);
        }
        moved |= take_best(c);
    }
    return moved;
}

static uint64_t pick(climber *c, uint64_t count) { return random_next(&c->random) % count; }

/* Most bit patterns are huge or tiny floats, and programs care about the others. */
static uint64_t fresh_value(climber *c, const moving_word *w)
{
    const term_pool *pool = c->problem->pool;
    unsigned width = 8 * w->is.bytes;
    uint64_t bits = random_next(&c->random), style = pick(c, 8);
    if (style == 0)
        return w->value;
    if ((width != 32 && width != 64) || style == 1)
        return bits >> pick(c, 64);
    if (style == 2)
        return bits;
    uint64_t unit = UINT64_C(1) << (float_format_of(width).precision - 1);
    uint64_t centre = float_infinity(width) >> 1 & float_infinity(width); /* one */
    if (style > 4 && c->constant_count) {
        term constant = c->constants[pick(c, c->constant_count)];
        centre = float_apply_narrow((float_operation){FLOAT_CONVERT, .target = (uint8_t)width},
                                    term_width(pool, constant), term_value(pool, constant), 0, 0);
    }
    uint64_t spread = style == 7 ? 1 : unit << pick(c, 5);
    return (centre + bits % (2 * spread) - spread) ^ (pick(c, 4) ? 0 : sign_bit(width));
}

static void start_elsewhere(climber *c)
{
    for (const moving_word *w = c->words.items; w < c->words.items + c->words.count; w++)
        for (int lane = 0; lane < LANE_COUNT; lane++)
            set_lane(w, lane, fresh_value(c, w));
    take_best(c);
}

static void search(climber *c)
{
    const word_pair far = {UINT64_MAX, UINT64_MAX};
    c->distance = far;
    take_best(c);
    while (goes_on(c)) {
        start_elsewhere(c);
        bool moved = true;
        for (unsigned sweep = 0; sweep < MOST_SWEEPS && moved; sweep++) {
            moved = false;
            for (size_t i = c->words.count; i-- > 0;)
                moved |= step_word(c, &c->words.items[i]);
        }
        c->distance = goes_on(c) ? far : c->distance;
    }
}

/* ---- Setting up ---- */

static void collect_constants(climber *c)
{
    const problem *p = c->problem;
    for (size_t i = p->cone.order.count; i-- > 0 && c->constant_count < MOST_CONSTANTS;) {
        const term_node *node = term_at(p->pool, p->cone.order.items[i]);
        term second = node->op == OP_FLOAT ? node->operands[1] : TERM_NONE;
        if (term_is_const(p->pool, second) && term_width(p->pool, second) <= 64)
            c->constants[c->constant_count++] = second;
    }
}

static bool collect_words(climber *c)
{
    problem *p = c->problem;
    heap *h = p->pool->heap;
    const numbers *inputs = &c->lanes.inputs;
    input_words grouping = {0};
    column terms = {0}; /* by variable */
    input_words_find(&grouping, p->pool, &p->cone);
    for (size_t i = 0; i < inputs->count; i++)
        column_set(h, &terms, term_at(p->pool, inputs->items[i])->variable, inputs->items[i]);
    for (size_t i = 0; i < inputs->count && !h->exhausted; i++) {
        unsigned byte = 0;
        moving_word w = {.is = input_word_around(
                             &grouping, term_at(p->pool, inputs->items[i])->variable, &byte)};
        if (byte)
            continue;
        for (unsigned k = 0; k < w.is.bytes; k++) {
            w.rows[k] =
                lanes_of(&c->lanes, k ? column_get(&terms, w.is.variables[k]) : inputs->items[i]);
            w.value |= (uint64_t)model_get(p->known, w.is.variables[k]) << 8 * k;
        }
        for (int lane = 0; lane < LANE_COUNT; lane++)
            set_lane(&w, lane, w.value);
        vector_push(h, &c->words, w);
    }
    column_free(h, &terms);
    input_words_free(h, &grouping);
    return !h->exhausted && c->words.count;
}

static answer climb_down(climber *c, uint64_t effort)
{
    problem *p = c->problem;
    uint64_t cost =
        LANE_COUNT * (lanes_cost(p->pool, &p->cone) / 2 + COST_PER_LITERAL * c->literals.count);
    c->batches_left = effort / cost + 2;
    collect_constants(c);
    search(c);
    if (!pair_is_zero(c->distance))
        return budget_give_up(&p->budget, STOP_EFFORT);
    for (const moving_word *w = c->words.items; w < c->words.items + c->words.count; w++)
        for (unsigned i = 0; i < w->is.bytes; i++)
            problem_assign(p, w->is.variables[i], (uint8_t)(w->value >> 8 * i));
    return ANSWER_POSSIBLE;
}

answer descend(problem *p, uint64_t effort)
{
    heap *h = p->pool->heap;
    const slice *part = problem_slice(p);
    if (!part || !problem_cone(p, &part->conjuncts, MOST_TERMS) ||
        !budget_has_room(&p->budget, 2 * sizeof(lane_row) * p->cone.order.count))
        return budget_give_up(&p->budget, STOP_UNSUITED);
    climber c = {.problem = p,
                 .random = hash_join(term_hash(p->pool, literal_atom(p->goal)), effort)};
    problem_literals(p, &c.literals);
    answer result = lanes_prepare(&c.lanes, p->pool, &p->cone) && collect_words(&c)
                        ? climb_down(&c, effort)
                        : budget_give_up(&p->budget, STOP_UNSUITED);
    lanes_free(h, &c.lanes);
    vector_free(h, &c.words);
    vector_free(h, &c.literals);
    return result;
}

static answer descent_check(void **state, problem *p, uint64_t effort)
{
    (void)state;
    return descend(p, effort);
}

const back_end descent_back_end = {.check = descent_check,
                                   .forget = back_end_keeps_nothing,
                                   .stop = back_end_keeps_nothing,
                                   .bytes = back_end_holds_nothing,
                                   .unit_cost = 1,
                                   .floats = FLOATS_ONLY,
                                   .polls_as_it_works = true};
