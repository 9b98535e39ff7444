#include "solver/floats/value_set.h"

#include "expr/facts.h"

enum { POSITIVE, POSITIVE_NAN, NEGATIVE, NEGATIVE_NAN };

static const interval nothing = {UINT64_MAX, 0};

static interval overlap(interval a, interval b)
{
    interval both = {a.least > b.least ? a.least : b.least, a.most < b.most ? a.most : b.most};
    return zone_is_empty(both) ? nothing : both;
}

static interval around(interval a, interval b)
{
    return (interval){a.least < b.least ? a.least : b.least, a.most > b.most ? a.most : b.most};
}

/* A float without its sign keeps its NaNs apart too, as fabs() leaves it so for a moment. */
static interval zone_of(unsigned width, unsigned zone)
{
    uint64_t sign = sign_bit(width), last_number = sign - 1;
    if (width == 8 || width == 16 || width == 32 || width == 64)
        last_number = float_infinity(width);
    if ((width == 31 || width == 63) && zone >= NEGATIVE)
        last_number = float_infinity(width + 1) - sign;
    uint64_t base = zone >= NEGATIVE ? sign : 0;
    if (zone % 2 == 0)
        return (interval){base, base + last_number};
    return last_number == sign - 1 ? nothing : (interval){base + last_number + 1, base + sign - 1};
}

value_set set_empty(void) { return (value_set){{nothing, nothing, nothing, nothing}}; }

void set_add_range(value_set *s, unsigned width, interval range)
{
    for (unsigned z = 0; z < ZONE_COUNT; z++)
        s->zones[z] = around(s->zones[z], overlap(range, zone_of(width, z)));
}

value_set set_of_range(unsigned width, interval range)
{
    value_set s = set_empty();
    set_add_range(&s, width, range);
    return s;
}

value_set set_union(value_set a, const value_set *b)
{
    for (unsigned z = 0; z < ZONE_COUNT; z++)
        a.zones[z] = around(a.zones[z], b->zones[z]);
    return a;
}

value_set set_intersection(value_set a, const value_set *b)
{
    for (unsigned z = 0; z < ZONE_COUNT; z++)
        a.zones[z] = overlap(a.zones[z], b->zones[z]);
    return a;
}

interval set_hull(const value_set *s)
{
    return around(around(s->zones[0], s->zones[1]), around(s->zones[2], s->zones[3]));
}

/* Values that may have wrapped around once. */
static void add_wrapping(value_set *s, unsigned width, uint64_t first, uint64_t extent)
{
    uint64_t all = low_mask(width), least = first & all, most = (first + extent) & all;
    if (extent >= all || least > most) {
        set_add_range(s, width, (interval){0, extent >= all ? all : most});
        most = all;
    }
    set_add_range(s, width, (interval){least, most});
}

value_set set_extract(const value_set *s, unsigned lowest, unsigned width)
{
    value_set part = set_empty();
    for (const interval *z = s->zones; z < s->zones + ZONE_COUNT; z++)
        if (!zone_is_empty(*z))
            add_wrapping(&part, width, z->least >> lowest,
                         (z->most >> lowest) - (z->least >> lowest));
    return part;
}

/* ---- Comparisons ---- */

bool set_has_nan(const value_set *s)
{
    return !zone_is_empty(s->zones[POSITIVE_NAN]) || !zone_is_empty(s->zones[NEGATIVE_NAN]);
}

void set_add_nans(value_set *s, unsigned width)
{
    s->zones[POSITIVE_NAN] = zone_of(width, POSITIVE_NAN);
    s->zones[NEGATIVE_NAN] = zone_of(width, NEGATIVE_NAN);
}

static void add_ranks(value_set *s, unsigned width, interval ranks)
{
    uint64_t sign = sign_bit(width), infinity = float_infinity(width);
    interval above = overlap(ranks, (interval){sign, sign + infinity});
    interval below = overlap(ranks, (interval){sign - 1 - infinity, sign - 1});
    if (!zone_is_empty(above))
        set_add_range(s, width, (interval){above.least - sign, above.most - sign});
    if (!zone_is_empty(below))
        set_add_range(
            s, width,
            (interval){float_of_rank(width, below.most), float_of_rank(width, below.least)});
}

value_set set_of_ranks(unsigned width, interval ranks)
{
    value_set s = set_empty();
    add_ranks(&s, width, ranks);
    return s;
}

interval set_ranks(const value_set *s, unsigned width)
{
    interval above = s->zones[POSITIVE], below = s->zones[NEGATIVE];
    if (!zone_is_empty(above))
        above = (interval){float_rank(width, above.least), float_rank(width, above.most)};
    if (!zone_is_empty(below))
        below = (interval){float_rank(width, below.most), float_rank(width, below.least)};
    return around(above, below);
}

value_set set_by_relations(const term_node *comparison, unsigned relations)
{
    unsigned wanted = float_operation_of(comparison).relations;
    return set_of_range(1, (interval){!(relations & ~wanted), (relations & wanted) != 0});
}

/* The floats that stand in that relation to a number of that zone. */
static value_set related(unsigned width, interval zone, unsigned relation)
{
    uint64_t first = float_rank(width, zone.least), last = float_rank(width, zone.most);
    interval ranks = first < last ? (interval){first, last} : (interval){last, first};
    uint64_t zero = sign_bit(width); /* the rank of -0 is one less, and the two are equal */
    if (relation == IS_LESS)
        ranks = (interval){0, ranks.most - 1 - (ranks.most == zero)};
    else if (relation == IS_GREATER)
        ranks = (interval){ranks.least + 1 + (ranks.least == zero - 1), UINT64_MAX};
    else
        ranks =
            (interval){ranks.least - (ranks.least == zero), ranks.most + (ranks.most == zero - 1)};
    return set_of_ranks(width, ranks);
}

/* Where subnormal numbers are flushed, one is as good as another, or as a zero. */
static value_set with_all_that_flush(value_set s, unsigned width)
{
    uint64_t last = low_mask(float_format_of(width).precision - 1), sign = sign_bit(width);
    if (s.zones[POSITIVE].least <= last || s.zones[NEGATIVE].least <= sign + last)
        add_ranks(&s, width, (interval){sign - 1 - last, sign + last});
    return s;
}

value_set set_where(const term_pool *pool, const term_node *comparison, bool holds,
                    unsigned operand, const value_set *const in[2])
{
    float_operation op = float_operation_of(comparison);
    unsigned width = term_width(pool, comparison->operands[0]);
    unsigned relations = holds ? op.relations : ~op.relations & (IS_ORDERED | IS_UNORDERED);
    relations = operand ? mirrored_relations(relations) : relations;
    const value_set *own = in[operand], *other = in[!operand];
    bool is_same = comparison->operands[0] == comparison->operands[1];
    if (relations & IS_UNORDERED && set_has_nan(other) && !is_same)
        return *own;
    const value_set others = op.flushes_operands ? with_all_that_flush(*other, width) : *other;
    value_set found = set_empty();
    if (relations & IS_UNORDERED) {
        set_add_nans(&found, width);
        found = set_intersection(found, own);
    }
    for (unsigned relation = IS_LESS; relation <= IS_GREATER; relation *= 2) {
        for (unsigned z = POSITIVE; z <= NEGATIVE; z += 2) {
            if (!(relations & relation) || zone_is_empty(others.zones[z]) ||
                (is_same && relation != IS_EQUAL))
                continue;
            value_set part = related(width, others.zones[z], relation);
            part = set_intersection(op.flushes_operands ? with_all_that_flush(part, width) : part,
                                    own);
            found = set_union(found, &part);
        }
    }
    return found;
}

static value_set after_comparison(const term_pool *pool, const term_node *node,
                                  const value_set *const in[2])
{
    value_set if_false = set_where(pool, node, false, 0, in),
              if_true = set_where(pool, node, true, 0, in);
    return set_of_range(1, (interval){set_is_empty(&if_false), !set_is_empty(&if_true)});
}

/* ---- Operations, on one zone of each operand ---- */

/* Within one sign of each operand, these operations are monotonic in each, rounding included. So
 * the extremes lie at the corners. An invalid operation needs a zero or an infinity, which is a
 * corner too: [0, 1] * [1, inf] has the corners 0, NaN, 1 and inf. */
static void add_corners(value_set *s, const term_pool *pool, const term_node *node,
                        const interval in[3])
{
    interval ranks = nothing;
    unsigned fixed = 0;
    for (unsigned i = 0; i < node->arity; i++)
        fixed |= (unsigned)(in[i].least == in[i].most) << i;
    for (unsigned corner = 0; corner < 1U << node->arity; corner++) {
        if (corner & fixed)
            continue;
        uint64_t result = node_apply(pool, node, corner & 1 ? in[0].most : in[0].least,
                                     corner & 2 ? in[1].most : in[1].least,
                                     corner & 4 ? in[2].most : in[2].least);
        uint64_t rank = float_rank(node->width, result);
        if (float_is_nan(node->width, result))
            set_add_nans(s, node->width);
        else
            ranks = around(ranks, (interval){rank, rank});
    }
    add_ranks(s, node->width, ranks);
}

/* Monotonic too, as far as the numbers fit. */
static void add_integers(value_set *s, const term_pool *pool, const term_node *node, interval in,
                         bool negative)
{
    uint64_t misfit = sign_bit(node->width);
    uint64_t inner = node_apply(pool, node, in.least, 0, 0),
             outer = node_apply(pool, node, in.most, 0, 0);
    if (outer == misfit)
        set_add_range(s, node->width, (interval){misfit, misfit});
    if (inner == misfit)
        return;
    if (negative)
        add_wrapping(s, node->width, outer, (inner - outer) & low_mask(node->width));
    else
        set_add_range(s, node->width, (interval){inner, outer - (outer == misfit)});
}

/* No larger than the dividend, and smaller than the divisor. */
static void add_remainders(value_set *s, float_operation op, const interval in[2])
{
    unsigned width = op.target;
    uint64_t size = low_mask(width - 1), divisor = in[1].most & size, most = in[0].most & size;
    if (most == float_infinity(width) || !(in[1].least & size) || op.flushes_operands)
        set_add_nans(s, width);
    if (divisor && most >= divisor)
        most = divisor - 1;
    for (uint64_t flips = 0; flips <= (op.kind == FLOAT_REMAINDER); flips++) {
        uint64_t sign = (in[0].least & ~size) ^ flips << (width - 1);
        set_add_range(s, width, (interval){sign, sign | most});
    }
}

static void add_float_results(value_set *s, const term_pool *pool, const term_node *node,
                              const interval in[3], const unsigned zones[3])
{
    float_operation op = float_operation_of(node);
    bool is_nan = false;
    for (unsigned i = 0; i < node->arity && !float_takes_integer(op); i++)
        is_nan |= zones[i] % 2 && !(op.kind == FLOAT_SCALE && i);
    if (op.kind == FLOAT_TO_SIGNED)
        add_integers(s, pool, node, in[0], zones[0] >= NEGATIVE);
    else if (is_nan)
        set_add_nans(s, node->width);
    else if (op.kind == FLOAT_MODULO || op.kind == FLOAT_REMAINDER)
        add_remainders(s, op, in);
    else
        add_corners(s, pool, node, in);
}

/* Known bits say little of a float's range, so masks and changes of sign are taken apart. */
static bool add_masked(value_set *s, const term_node *node, interval x, interval mask)
{
    uint64_t all = low_mask(node->width), sign = sign_bit(node->width), bits = mask.least;
    bool keeps_distances = node->op == OP_ADD || (node->op == OP_AND && (bits | sign) == all) ||
                           ((node->op == OP_OR || node->op == OP_XOR) && !(bits & ~sign));
    if (mask.most != bits || !keeps_distances)
        return false;
    add_wrapping(s, node->width,
                 operation_apply(node->op, node->width, node->width, x.least, bits, 0),
                 x.most - x.least);
    return true;
}

static void add_integer_results(value_set *s, const term_pool *pool, const term_node *node,
                                const interval in[3])
{
    if (node->arity == 2 &&
        (add_masked(s, node, in[0], in[1]) || add_masked(s, node, in[1], in[0])))
        return;
    term_facts facts[2] = {{0}};
    for (unsigned i = 0; i < node->arity && i < 2; i++)
        facts[i] = facts_tighten((term_facts){.range = in[i]}, term_width(pool, node->operands[i]));
    set_add_range(s, node->width, facts_derive(pool, node, &facts[0], &facts[1], &facts[1]).range);
}

static void add_from_zones(value_set *s, const term_pool *pool, const term_node *node,
                           const value_set *const sets[3], unsigned zones[3], unsigned chosen)
{
    if (chosen < node->arity) {
        bool is_repeated = chosen == 1 && node->operands[0] == node->operands[1];
        for (zones[chosen] = 0; zones[chosen] < ZONE_COUNT; zones[chosen]++)
            if (!zone_is_empty(sets[chosen]->zones[zones[chosen]]) &&
                (!is_repeated || zones[1] == zones[0]))
                add_from_zones(s, pool, node, sets, zones, chosen + 1);
        return;
    }
    interval in[3] = {{0}};
    for (unsigned i = 0; i < node->arity; i++)
        in[i] = sets[i]->zones[zones[i]];
    if (node->op == OP_FLOAT)
        add_float_results(s, pool, node, in, zones);
    else
        add_integer_results(s, pool, node, in);
}

value_set set_after(const term_pool *pool, const term_node *node, const value_set *const in[3])
{
    uint64_t points[3] = {0};
    unsigned count = 0;
    for (; count < node->arity && set_is_point(in[count]); count++)
        points[count] = set_hull(in[count]).least;
    if (count == node->arity) {
        uint64_t result = node_apply(pool, node, points[0], points[1], points[2]);
        return set_of_range(node->width, (interval){result, result});
    }
    if (node->op == OP_EXTRACT)
        return set_extract(in[0], (unsigned)node->value, node->width);
    if (is_float_comparison(node))
        return after_comparison(pool, node, in);
    if (node->op == OP_FLOAT &&
        (float_operation_of(node).gives_flags || float_is_function(float_operation_of(node))))
        return set_of_everything(node->width);
    value_set s = set_empty();
    unsigned zones[3] = {0};
    add_from_zones(&s, pool, node, in, zones, 0);
    return s;
}
