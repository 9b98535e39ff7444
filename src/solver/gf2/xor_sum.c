#include "solver/gf2/xor_sum.h"

#include "expr/operation.h"

enum { NEW_SUM_COST = 100, KNOWN_SUM_COST = 10, WORK_PER_POLL = 1 << 17 };

void xor_sums_start(xor_sums *s, budget *b, uint64_t most_work)
{
    *s = (xor_sums){.heap = b->heap, .budget = b, .most_work = most_work};
    intern(s->heap, &s->sets, NULL, 0);
    s->failed = s->heap->exhausted;
}

void xor_sums_free(xor_sums *s)
{
    interner_free(s->heap, &s->sets);
    map_free(s->heap, &s->added);
    vector_free(s->heap, &s->scratch);
    column_free(s->heap, &s->pivots);
}

bool xor_sums_spend(xor_sums *s, uint64_t work)
{
    bool polls = s->work / WORK_PER_POLL != (s->work + work) / WORK_PER_POLL;
    size_t growth = s->sets.words.count * sizeof(uint32_t) + s->added.capacity * sizeof(map_slot);
    s->work += work;
    s->failed = s->failed || s->heap->exhausted || s->work > s->most_work ||
                (polls && !budget_has_room(s->budget, 2 * growth));
    return !s->failed;
}

xor_sum new_base_bit(xor_sums *s)
{
    const uint32_t words[] = {s->base_bits / 32, UINT32_C(1) << s->base_bits % 32};
    s->base_bits++;
    return xor_sums_spend(s, NEW_SUM_COST) ? intern(s->heap, &s->sets, words, 2) << 1 : SUM_ZERO;
}

typedef struct {
    const uint32_t *words;
    uint32_t first, end;
} bit_map;

/* Of a sum that is not constant. */
static bit_map map_of(const xor_sums *s, xor_sum x)
{
    const uint32_t *words = interned(&s->sets, x >> 1);
    return (bit_map){words + 1, words[0],
                     words[0] + (uint32_t)interned_length(&s->sets, x >> 1) - 1};
}

/* Of two different sets. */
static xor_sum add_sets(xor_sums *s, xor_sum a, xor_sum b)
{
    bit_map maps[] = {map_of(s, a), map_of(s, b)};
    uint32_t first = maps[0].first < maps[1].first ? maps[0].first : maps[1].first;
    uint32_t length = (maps[0].end > maps[1].end ? maps[0].end : maps[1].end) - first;
    if (!xor_sums_spend(s, NEW_SUM_COST + 2 * length) ||
        !vector_reserve(s->heap, &s->scratch, length + 1))
        return SUM_ZERO;
    uint32_t *words = s->scratch.items + 1, skipped = 0;
    for (uint32_t i = 0; i < length; i++)
        words[i] = 0;
    for (const bit_map *m = maps; m < maps + 2; m++)
        for (uint32_t i = m->first; i < m->end; i++)
            words[i - first] ^= m->words[i - m->first];
    while (!words[length - 1])
        length--;
    while (!words[skipped])
        skipped++;
    s->scratch.items[skipped] = first + skipped;
    return intern(s->heap, &s->sets, s->scratch.items + skipped, 1 + length - skipped) << 1;
}

xor_sum sum_xor(xor_sums *s, xor_sum a, xor_sum b)
{
    if (sum_is_constant(a) || sum_is_constant(b) || a >> 1 == b >> 1)
        return a ^ b;
    uint64_t key = (uint64_t)((a < b ? a : b) >> 1) << 32 | (a < b ? b : a) >> 1;
    const uint64_t *known = map_find(&s->added, key);
    xor_sum sum = known ? (xor_sum)*known : add_sets(s, a, b);
    if (!known)
        map_set(s->heap, &s->added, key, sum);
    s->work += KNOWN_SUM_COST;
    return sum | ((a ^ b) & 1);
}

static uint32_t highest_bit(const xor_sums *s, xor_sum x)
{
    bit_map m = map_of(s, x);
    return 32 * (m.end - 1) + bit_length(m.words[m.end - 1 - m.first]) - 1;
}

xor_sum sum_reduce(xor_sums *s, xor_sum x)
{
    while (!sum_is_constant(x) && column_get(&s->pivots, highest_bit(s, x)))
        x = sum_xor(s, x, column_get(&s->pivots, highest_bit(s, x)));
    return x;
}

bool require_zero(xor_sums *s, xor_sum x)
{
    x = sum_reduce(s, x);
    if (!sum_is_constant(x))
        column_set(s->heap, &s->pivots, highest_bit(s, x), x);
    return x != SUM_ONE;
}

void solve_equations(xor_sums *s, uint8_t *values)
{
    for (uint32_t bit = 0; bit < s->base_bits; bit++) {
        xor_sum zero = column_get(&s->pivots, bit);
        if (!zero)
            continue;
        bit_map m = map_of(s, zero);
        unsigned parity = zero & 1;
        for (uint32_t i = m.first; i < m.end && xor_sums_spend(s, 32); i++)
            for (uint32_t left = m.words[i - m.first]; left; left &= left - 1)
                parity ^= values[32 * i + trailing_zeros(left)];
        values[bit] ^= parity;
    }
}
