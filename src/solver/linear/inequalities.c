/* Fourier and Motzkin's elimination. Each new row follows from two others, so one that is too large
 * or too many is simply left out. Dividing a row by its factors' divisor rounds its constant, which
 * is all that is known here of integers: 4x >= 1 becomes x >= 1. */
#include "solver/linear/inequalities.h"

#include <stdlib.h>

#include "expr/operation.h"

enum { LARGEST_CONSTANT_BITS = 96 };

static unsigned lowest(uint32_t bits) { return trailing_zeros(bits) % MOST_UNKNOWNS; }

static int32_t factor_of(const linear_sum *sum, unsigned unknown)
{
    return sum->used >> unknown & 1 ? sum->factors[unknown] : 0;
}

bool sum_combine(linear_sum *a, int64_t p, const linear_sum *b, int64_t q)
{
    uint32_t used = 0;
    for (uint32_t left = a->used | b->used; left; left &= left - 1) {
        unsigned i = lowest(left);
        int64_t factor = factor_of(a, i) * p + factor_of(b, i) * q;
        if (factor > LARGEST_FACTOR || factor < -LARGEST_FACTOR)
            return false;
        a->factors[i] = (int32_t)factor;
        used |= (uint32_t)(factor != 0) << i;
    }
    a->used = used;
    a->constant = a->constant * p + b->constant * q;
    whole largest = (whole)1 << LARGEST_CONSTANT_BITS;
    return a->constant < largest && a->constant > -largest;
}

whole_range sum_range(const linear_sum *sum, const whole_range *ranges)
{
    whole_range all = {sum->constant, sum->constant};
    for (uint32_t left = sum->used; left; left &= left - 1) {
        int32_t factor = sum->factors[lowest(left)];
        whole_range one = ranges[lowest(left)];
        all.least += factor * (factor > 0 ? one.least : one.most);
        all.most += factor * (factor > 0 ? one.most : one.least);
    }
    return all;
}

/* Returns false for an equation that no integers meet. */
static bool divide_out(linear_sum *row)
{
    int32_t divisor = 0;
    for (uint32_t left = row->used; left && divisor != 1; left &= left - 1)
        divisor = (int32_t)common_divisor(divisor, abs(row->factors[lowest(left)]));
    if (divisor <= 1)
        return true;
    if (row->is_zero && row->constant % divisor)
        return false;
    for (uint32_t left = row->used; left; left &= left - 1)
        row->factors[lowest(left)] /= divisor;
    row->constant = whole_floor(row->constant, divisor);
    return true;
}

bool sums_have_same_factors(const linear_sum *a, const linear_sum *b)
{
    uint32_t left = a->used == b->used ? a->used : 0;
    while (left && a->factors[lowest(left)] == b->factors[lowest(left)])
        left &= left - 1;
    return a->used == b->used && !left;
}

static void narrow_range(whole_range *range, const linear_sum *row)
{
    bool is_lower = row->factors[lowest(row->used)] > 0;
    whole end = is_lower ? -row->constant : row->constant;
    if ((is_lower || row->is_zero) && end > range->least)
        range->least = end;
    if ((!is_lower || row->is_zero) && end < range->most)
        range->most = end;
}

/* Returns false for a row that cannot hold. One with a single unknown goes into its range. */
static bool add_row(inequalities *s, linear_sum *row)
{
    if (!divide_out(row))
        return false;
    whole_range range = sum_range(row, s->ranges);
    if (range.most < 0 || (row->is_zero && range.least > 0))
        return false;
    if (range.least >= 0 && (!row->is_zero || range.most == 0))
        return true;
    if (!(row->used & (row->used - 1))) {
        narrow_range(&s->ranges[lowest(row->used)], row);
        return true;
    }
    for (linear_sum *other = s->rows; !row->is_zero && other < s->rows + s->count; other++) {
        if (!other->is_zero && sums_have_same_factors(other, row)) {
            other->constant = row->constant < other->constant ? row->constant : other->constant;
            return true;
        }
    }
    if (s->count < MOST_ROWS)
        s->rows[s->count++] = *row;
    return true;
}

enum { MOST_TAKEN = 24 };

typedef struct {
    linear_sum rows[MOST_TAKEN + 2];
    size_t count;
} taken_rows;

/* Moves out the rows that have the unknown, and adds the two that its range makes. */
static void take_rows(inequalities *s, unsigned unknown, taken_rows *out)
{
    out->count = 0;
    for (size_t i = 0; i < s->count;) {
        if (!factor_of(&s->rows[i], unknown)) {
            i++;
            continue;
        }
        if (out->count < MOST_TAKEN)
            out->rows[out->count++] = s->rows[i];
        s->rows[i] = s->rows[--s->count];
    }
    for (int sign = -1; sign <= 1; sign += 2) {
        linear_sum *row = &out->rows[out->count++];
        *row = (linear_sum){.used = UINT32_C(1) << unknown};
        row->constant = sign > 0 ? -s->ranges[unknown].least : s->ranges[unknown].most;
        row->factors[unknown] = sign;
    }
}

/* Adds what follows from two rows without the unknown. Only an equation may be negated for that. */
static bool add_combination(inequalities *s, const linear_sum *row, const linear_sum *other,
                            unsigned unknown)
{
    int64_t ours = row->factors[unknown], theirs = other->factors[unknown];
    linear_sum made = *row;
    return !sum_combine(&made, theirs < 0 ? -theirs : theirs, other, theirs < 0 ? ours : -ours) ||
           add_row(s, &made);
}

static bool eliminate(inequalities *s, unsigned unknown)
{
    taken_rows taken;
    take_rows(s, unknown, &taken);
    const linear_sum *end = taken.rows + taken.count, *equation = taken.rows;
    while (equation < end && !equation->is_zero)
        equation++;
    for (const linear_sum *row = taken.rows; row < end; row++) {
        if (equation < end && row != equation && !add_combination(s, row, equation, unknown))
            return false;
        for (const linear_sum *other = taken.rows;
             equation == end && row->factors[unknown] > 0 && other < end; other++)
            if (other->factors[unknown] < 0 && !add_combination(s, row, other, unknown))
                return false;
    }
    return true;
}

/* The one that makes the fewest rows. A multiple goes last, so that its rounding is of use. */
static unsigned next_unknown(const inequalities *s)
{
    enum { COST_OF_A_MULTIPLE = 64 };
    unsigned counts[MOST_UNKNOWNS][2] = {{0}}, best = 0, least_cost = ~0U;
    uint32_t used = 0, in_equations = 0, multiples = 0;
    for (const linear_sum *row = s->rows; row < s->rows + s->count; row++) {
        used |= row->used;
        in_equations |= row->is_zero ? row->used : 0;
        for (uint32_t left = row->used; left; left &= left - 1) {
            int32_t factor = row->factors[lowest(left)];
            counts[lowest(left)][factor > 0]++;
            multiples |= (uint32_t)(factor > 1 || factor < -1) << lowest(left);
        }
    }
    for (; used; used &= used - 1) {
        unsigned i = lowest(used);
        unsigned cost = (in_equations >> i & 1 ? 0 : 1 + counts[i][0] * counts[i][1]) +
                        (multiples >> i & 1) * COST_OF_A_MULTIPLE;
        if (cost < least_cost) {
            least_cost = cost;
            best = i;
        }
    }
    return best;
}

bool inequalities_contradict(inequalities *s)
{
    size_t given = s->count;
    s->count = 0;
    for (size_t i = 0; i < given; i++) {
        linear_sum row = s->rows[i];
        if (!add_row(s, &row))
            return true;
    }
    while (s->count)
        if (!eliminate(s, next_unknown(s)))
            return true;
    return false;
}
