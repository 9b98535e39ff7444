#include "solver/stages/steer.h"

#include "expr/operation.h"
#include "support/hash.h"

enum { MOST_CHOICES_SEEN = 600, MOST_CHOICE_DEPTH = 64, RECENT_VARIABLES = 16 };
enum { UNCONSTRAINED_ROUNDS = 6 };

/* A node that has not the wanted value, with its operands' present ones. */
typedef struct {
    const term_node *node;
    uint64_t value, mask, all; /* `value` has the present bits outside `mask` */
    uint64_t in[2];
} situation;

static const term_node *node_of(const steering *s, term t) { return term_at(s->problem->pool, t); }
static bounds bounds_of(steering *s, term t) { return knowledge_deduce(&s->problem->knowledge, t); }
static bool one_in(steering *s, unsigned count) { return random_next(&s->random) % count == 0; }

static uint64_t present(steering *s, term t)
{
    return term_evaluate(s->problem->pool, t, s->problem->candidate);
}

static void want(steering *s, term t, uint64_t value, uint64_t mask)
{
    const term_node *node = node_of(s, t);
    if (node->op != OP_CONST && node->width <= 64)
        vector_push(s->problem->pool->heap, &s->open,
                    (wish){t, value, mask & low_mask(node->width)});
}

/* Whether changing a term can break no constraint, as with a byte that was only just read. */
static bool is_unconstrained(const steering *s, term t)
{
    const term_node *node = node_of(s, t);
    return has_one_variable(node) && !column_get(&s->problem->view.variable_users, node->variable);
}

/* The operand to change: an unconstrained one while that is worth trying, else the one left alone
 * for longer, so that a repair does not undo the last. */
static unsigned choose(steering *s, const term_node *node, bool first_can, bool second_can)
{
    first_can &= node_of(s, node->operands[0])->op != OP_CONST;
    second_can &= node_of(s, node->operands[1])->op != OP_CONST;
    if (!first_can || !second_can)
        return second_can;
    bool second_is_free = is_unconstrained(s, node->operands[1]);
    if (s->round <= UNCONSTRAINED_ROUNDS &&
        is_unconstrained(s, node->operands[0]) != second_is_free)
        return second_is_free;
    const uint64_t *first = map_find(&s->moved, node->operands[0]);
    const uint64_t *second = map_find(&s->moved, node->operands[1]);
    uint64_t first_round = first ? *first : 0, second_round = second ? *second : 0;
    if (first_round == second_round || (s->bold && one_in(s, 4)))
        return one_in(s, 2);
    return second_round < first_round;
}

/* The nearest value in the range, on the circle of all values. */
static uint64_t clamp(uint64_t value, interval range, uint64_t all)
{
    if (value >= range.least && value <= range.most)
        return value;
    return ((range.least - value) & all) < ((value - range.most) & all) ? range.least : range.most;
}

/* A random distance up to `most`, small ones as likely as large ones. */
static uint64_t slack(steering *s, uint64_t most)
{
    if (!s->bold || !most)
        return 0;
    uint64_t distance = low_mask((unsigned)(random_next(&s->random) % (bit_length(most) + 1)));
    distance &= random_next(&s->random);
    return distance < most ? distance : most;
}

static void steer_variable(steering *s, const situation *at)
{
    uint32_t variable = at->node->variable;
    for (size_t back = 1; back <= s->settled.count && back <= RECENT_VARIABLES; back++) {
        wish *earlier = &s->settled.items[s->settled.count - back];
        if (earlier->subject == variable) {
            earlier->value = (earlier->value & ~at->mask) | (at->value & at->mask);
            earlier->mask |= at->mask;
            return;
        }
    }
    vector_push(s->problem->pool->heap, &s->settled, (wish){variable, at->value, at->mask});
}

static void steer_not(steering *s, const situation *at)
{
    want(s, at->node->operands[0], ~at->value, at->mask);
}

/* The value that one operand is enough for, 0 for OP_AND, is asked of one; the other, of both. */
static void steer_and_or(steering *s, const situation *at)
{
    const term *operands = at->node->operands;
    uint64_t flip = at->node->op == OP_OR ? UINT64_MAX : 0;
    uint64_t of_both = at->mask & (at->value ^ flip);
    uint64_t of_one = at->mask & ~of_both & (at->in[0] ^ flip) & (at->in[1] ^ flip);
    uint64_t able[2];
    for (unsigned i = 0; i < 2; i++) {
        term_facts facts = bounds_of(s, operands[i]).facts;
        able[i] = of_one & ~(flip ? facts.zeros : facts.ones);
    }
    unsigned i = choose(s, at->node, able[0] != 0, able[1] != 0);
    want(s, operands[i], at->value, of_both | able[i]);
    want(s, operands[!i], at->value, of_both | (of_one & ~able[i]));
}

static void steer_xor(steering *s, const situation *at)
{
    unsigned i = choose(s, at->node, true, true);
    term_facts facts = bounds_of(s, at->node->operands[i]).facts;
    uint64_t fixed = facts.zeros | facts.ones;
    want(s, at->node->operands[i], at->value ^ at->in[!i], at->mask & ~fixed);
    want(s, at->node->operands[!i], at->value ^ at->in[i], at->mask & fixed);
}

/* What operand `i` of a sum or difference must be, given the other. */
static uint64_t balance(const situation *at, unsigned i, uint64_t other)
{
    if (at->node->op == OP_ADD)
        return (at->value - other) & at->all;
    return (i ? other - at->value : at->value + other) & at->all;
}

/* One operand takes as much of the change as its range allows, and the other takes the rest. */
static void steer_sum(steering *s, const situation *at)
{
    unsigned i = choose(s, at->node, true, true);
    uint64_t mask = low_mask(bit_length(at->mask)), value = balance(at, i, at->in[!i]);
    if (!term_is_const(s->problem->pool, at->node->operands[!i]))
        value = clamp(value, bounds_of(s, at->node->operands[i]).facts.range, at->all);
    want(s, at->node->operands[i], value, mask);
    want(s, at->node->operands[!i], balance(at, !i, value), mask);
}

static uint64_t inverse_of_odd(uint64_t x)
{
    uint64_t inverse = x;
    for (int step = 0; step < 5; step++)
        inverse *= 2 - x * inverse;
    return inverse;
}

static void steer_product(steering *s, const situation *at)
{
    unsigned i = choose(s, at->node, true, true);
    term t = at->node->operands[i];
    uint64_t factor = at->in[!i] ? at->in[!i] : 1;
    want(s, at->node->operands[!i], factor, at->all);
    unsigned zeros = trailing_zeros(factor);
    uint64_t exact = (at->value >> zeros) * inverse_of_odd(factor >> zeros) & at->all >> zeros;
    term_facts facts = bounds_of(s, t).facts;
    if (trailing_zeros(at->value) >= zeros && facts_allow(&facts, exact))
        want(s, t, exact, at->all);
    else
        want(s, t, at->value / factor + one_in(s, 2), at->all);
}

/* The signed operators are taken for the unsigned, which is right for small values. */
static void steer_division(steering *s, const situation *at)
{
    bool is_quotient = at->node->op == OP_UDIV || at->node->op == OP_SDIV;
    uint64_t dividend = at->in[0], divisor = at->in[1];
    if (choose(s, at->node, divisor != 0, true) == 1) {
        divisor = !is_quotient ? dividend - at->value
                  : at->value  ? dividend / at->value
                               : dividend + 1;
        want(s, at->node->operands[1], divisor, at->all);
    } else if (is_quotient) {
        want(s, at->node->operands[0], at->value * divisor + slack(s, divisor - 1), at->all);
    } else if (divisor) {
        interval range = bounds_of(s, at->node->operands[0]).facts.range;
        dividend += at->value - dividend % divisor;
        dividend += dividend < range.least ? divisor : dividend > range.most ? 0 - divisor : 0;
        want(s, at->node->operands[0], dividend, at->all);
    }
}

static void steer_shift(steering *s, const situation *at)
{
    const term_node *node = at->node;
    if (choose(s, node, at->in[1] < node->width, true) == 1) {
        uint64_t first = s->bold ? random_next(&s->random) : 0, count = 0;
        for (unsigned tried = 0; tried <= node->width; tried++) {
            count = (first + tried) % (node->width + 1U);
            if (!((node_apply(s->problem->pool, node, at->in[0], count, 0) ^ at->value) & at->mask))
                break;
        }
        want(s, node->operands[1], count, at->all);
    } else if (at->in[1] < node->width && node->op == OP_SHL) {
        want(s, node->operands[0], at->value >> at->in[1], at->mask >> at->in[1]);
    } else if (at->in[1] < node->width) {
        want(s, node->operands[0], at->value << at->in[1], at->mask << at->in[1]);
    }
}

/* Whether a term is just bytes of the input, such as a stored checksum. */
static bool is_field(const steering *s, term t)
{
    const term_node *node = node_of(s, t);
    if (node->op == OP_CONCAT)
        return is_field(s, node->operands[0]) && is_field(s, node->operands[1]);
    return node->op == OP_VARIABLE || node->op == OP_CONST;
}

/* In `field == sum`, the field is the side that can surely follow the other. */
static bool is_fixed_by_field(const steering *s, const term *operands, unsigned side)
{
    term other = operands[!side];
    return (s->round > 1 || s->problem->hopeful) && !s->bold &&
           !term_is_const(s->problem->pool, other) && is_field(s, other) &&
           !is_field(s, operands[side]);
}

static void steer_equality(steering *s, const situation *at)
{
    const term *operands = at->node->operands;
    bounds in[2] = {bounds_of(s, operands[0]), bounds_of(s, operands[1])};
    if (at->value) {
        bool can[2] = {facts_allow(&in[0].facts, at->in[1]), facts_allow(&in[1].facts, at->in[0])};
        unsigned i = choose(s, at->node, can[0] && !(can[1] && is_fixed_by_field(s, operands, 0)),
                            can[1] && !(can[0] && is_fixed_by_field(s, operands, 1)));
        uint64_t value = clamp(at->in[!i], in[i].facts.range, UINT64_MAX);
        value = clamp(value, in[!i].facts.range, UINT64_MAX);
        want(s, operands[0], value, UINT64_MAX);
        want(s, operands[1], value, UINT64_MAX);
        return;
    }
    unsigned i = choose(s, at->node, !bounds_are_fixed(&in[0]), !bounds_are_fixed(&in[1]));
    uint64_t unknown = low_mask(node_of(s, operands[i])->width);
    unknown &= ~(in[i].facts.zeros | in[i].facts.ones);
    uint64_t flipped = s->round > 1 ? unknown & random_next(&s->random) : 0;
    if (!s->bold)
        flipped &= UINT8_MAX;
    if (!flipped)
        flipped = unknown & (0 - unknown);
    want(s, operands[i], ~at->in[i], flipped);
}

static void steer_comparison(steering *s, const situation *at)
{
    /* Operand `low` is to be at least `gap` below the other. */
    bool is_signed = at->node->op == OP_SLT;
    unsigned low = !at->value, high = !low;
    uint64_t gap = at->value, now[2];
    uint64_t bias = is_signed ? sign_bit(node_of(s, at->node->operands[0])->width) : 0;
    interval range[2];
    for (unsigned i = 0; i < 2; i++) {
        bounds b = bounds_of(s, at->node->operands[i]);
        range[i] = bounds_range(&b, is_signed);
        now[i] = at->in[i] ^ bias;
    }
    bool can[2];
    can[low] = now[high] >= gap && now[high] - gap >= range[low].least;
    can[high] = range[high].most >= gap && now[low] <= range[high].most - gap;
    if (!can[0] && !can[1]) {
        now[low] = range[low].least;
        now[high] = now[low] + gap;
    } else if (choose(s, at->node, can[0], can[1]) == low) {
        now[low] = now[high] - gap - slack(s, now[high] - gap - range[low].least);
    } else {
        now[high] = now[low] + gap + slack(s, range[high].most - gap - now[low]);
    }
    want(s, at->node->operands[0], now[0] ^ bias, UINT64_MAX);
    want(s, at->node->operands[1], now[1] ^ bias, UINT64_MAX);
}

/* Looks through nested choices, such as a table's, for a leaf that may have the wanted bits. */
static bool may_give(steering *s, term t, const situation *at, unsigned depth, int *steps)
{
    const term_node *node = node_of(s, t);
    if (at->mask == at->all
            ? !facts_allow(&node->facts, at->value)
            : at->mask & ((at->value & node->facts.zeros) | (~at->value & node->facts.ones)))
        return false;
    if (node->op != OP_ITE || depth > MOST_CHOICE_DEPTH || --*steps < 0)
        return true;
    return may_give(s, node->operands[1], at, depth + 1, steps) ||
           may_give(s, node->operands[2], at, depth + 1, steps);
}

static void steer_choice(steering *s, const situation *at)
{
    const term *operands = at->node->operands;
    term taken = operands[at->in[0] ? 1 : 2], other = operands[at->in[0] ? 2 : 1];
    bounds condition = bounds_of(s, operands[0]);
    int steps = MOST_CHOICES_SEEN;
    bool change = !bounds_are_fixed(&condition) && may_give(s, other, at, 0, &steps);
    if (change && may_give(s, taken, at, 0, &steps)) {
        bool other_has_it = !((present(s, other) ^ at->value) & at->mask);
        change = s->bold ? one_in(s, 2) : other_has_it;
    }
    s->fuel -= (MOST_CHOICES_SEEN - steps) / 8;
    want(s, operands[0], at->in[0] ^ change, 1);
    want(s, change ? other : taken, at->value, at->mask);
}

static void steer_concat(steering *s, const situation *at)
{
    unsigned shift = node_of(s, at->node->operands[1])->width;
    want(s, at->node->operands[0], at->value >> shift, at->mask >> shift);
    want(s, at->node->operands[1], at->value, at->mask);
}

static void steer_extract(steering *s, const situation *at)
{
    if (at->node->value < 64)
        want(s, at->node->operands[0], at->value << at->node->value, at->mask << at->node->value);
}

static void steer_extension(steering *s, const situation *at)
{
    uint64_t sign = sign_bit(node_of(s, at->node->operands[0])->width);
    uint64_t signs = at->mask & ~(sign - 1);
    want(s, at->node->operands[0], (at->value & ~sign) | (at->value & signs ? sign : 0),
         at->mask | (signs ? sign : 0));
}

static uint8_t nearest_member(const byte_set *set, unsigned value)
{
    unsigned above = byte_set_next(set, value);
    for (unsigned word = value / 64 + 1; word-- > 0;) {
        uint64_t lower = set->words[word] & byte_set_word_below(word, value);
        unsigned below = word * 64 + bit_length(lower) - 1;
        if (lower)
            return (uint8_t)(above < BYTE_VALUES && above - value <= value - below ? above : below);
    }
    return (uint8_t)(above < BYTE_VALUES ? above : value);
}

/* A condition on one byte needs no guess. */
static bool steer_by_domain(steering *s, const wish *w)
{
    problem *p = s->problem;
    byte_set values;
    if (!(p->knowledge.stages & STAGE_BYTES) ||
        !domain_where(&p->knowledge.domains, literal_of(p->pool, w->subject, w->value & 1),
                      &values))
        return false;
    uint32_t variable = node_of(s, w->subject)->variable;
    unsigned near = s->bold ? (uint8_t)random_next(&s->random) : model_get(p->candidate, variable);
    vector_push(p->pool->heap, &s->settled,
                (wish){variable, nearest_member(&values, near), UINT8_MAX});
    return true;
}

typedef void steering_rule(steering *s, const situation *at);

/* NULL leaves the node as it is, which can only lose a guess. */
static steering_rule *rule_for(term_op op)
{
    switch (op) {
    case OP_VARIABLE:
        return steer_variable;
    case OP_NOT:
        return steer_not;
    case OP_AND:
    case OP_OR:
        return steer_and_or;
    case OP_XOR:
        return steer_xor;
    case OP_ADD:
    case OP_SUB:
        return steer_sum;
    case OP_MUL:
        return steer_product;
    case OP_UDIV:
    case OP_UREM:
    case OP_SDIV:
    case OP_SREM:
        return steer_division;
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
        return steer_shift;
    case OP_EQ:
        return steer_equality;
    case OP_ULT:
    case OP_SLT:
        return steer_comparison;
    case OP_ITE:
        return steer_choice;
    case OP_CONCAT:
        return steer_concat;
    case OP_EXTRACT:
        return steer_extract;
    case OP_SEXT:
        return steer_extension;
    case OP_FLOAT:
    case OP_NONE:
    case OP_CONST:
    case NEVER_SOLVED:
        break;
    }
    return NULL;
}

static void follow(steering *s, wish w)
{
    const term_node *node = node_of(s, w.subject);
    uint64_t now = present(s, w.subject);
    if (!((now ^ w.value) & w.mask))
        return;
    map_set(s->problem->pool->heap, &s->moved, w.subject, s->round);
    if (node->width == 1 && steer_by_domain(s, &w))
        return;
    situation at = {node, (now & ~w.mask) | (w.value & w.mask), w.mask, low_mask(node->width), {0}};
    for (unsigned i = 0; i < (node->arity == 3 ? 1 : node->arity); i++)
        at.in[i] = present(s, node->operands[i]);
    steering_rule *rule = rule_for(node->op);
    if (rule)
        rule(s, &at);
}

static void assign(steering *s, const wish *w)
{
    byte_set values = domain_of(&s->problem->knowledge.domains, w->subject), fitting = values;
    uint8_t value = (uint8_t)w->value;
    if (!byte_set_has(&values, value)) {
        byte_set_keep_bits(&fitting, w->mask & ~w->value, w->mask & w->value);
        value =
            nearest_member(byte_set_next(&fitting, 0) < BYTE_VALUES ? &fitting : &values, value);
    }
    problem_assign(s->problem, w->subject, value);
}

void steer(steering *s, literal l)
{
    s->open.count = s->settled.count = 0;
    want(s, literal_atom(l), literal_wants(l), 1);
    while (s->open.count && s->fuel-- > 0 && !budget_tick(&s->problem->budget))
        follow(s, vector_pop(&s->open));
    /* Only now, since a change makes every value be computed again. */
    for (size_t i = 0; i < s->settled.count; i++)
        assign(s, &s->settled.items[i]);
}

void steering_free(heap *h, steering *s)
{
    vector_free(h, &s->open);
    vector_free(h, &s->settled);
    map_free(h, &s->moved);
}
