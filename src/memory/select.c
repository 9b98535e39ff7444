#include "memory/select.h"

#include <string.h>

#include "expr/table_reads.h"
#include "expr/truth_table.h"
#include "memory/access.h"
#include "memory/tagged.h"
#include "support/zeros.h"

/* The tree is on the bits of the place's base, not of the offset, so that reads at neighbouring
 * offsets have the same conditions. An "index" is a value of the base. */
typedef struct {
    term_pool *pool;
    const split_offset *at;
    unsigned bytes;
    term_facts facts;
    const trie *cells; /* with `valid`; or NULL for a backing, which has every byte */
    interval valid;
    bool has_every_cell; /* that the read may touch */
    const memory_host *host;
    const object_info *info;
    uint64_t leaves_left;
    bool failed;
} selection;

static const arm no_arm = {TERM_FALSE, {TERM_NONE, TERM_NONE}};

static unsigned highest_bit(uint64_t x)
{
    unsigned bit = 0;
    for (unsigned step = 32; step; step /= 2)
        if (x >> (bit + step))
            bit += step;
    return bit;
}

/* Raises `*x` to the next number that has the known bits, if there is one. */
static bool round_up(uint64_t *x, uint64_t zeros, uint64_t ones)
{
    uint64_t wrong = (*x & zeros) | (~*x & ones);
    if (!wrong)
        return true;
    unsigned bit = highest_bit(wrong);
    uint64_t free_above = ~(zeros | ones | low_mask(bit + 1));
    if (ones >> bit & 1) {
        *x = (*x & free_above) | ones;
        return true;
    }
    uint64_t carried = (*x | ~free_above) + 1;
    *x = (carried & free_above) | ones;
    return carried != 0;
}

static bool tighten(const selection *s, interval *indexes)
{
    uint64_t flipped = ~indexes->most;
    if (!round_up(&indexes->least, s->facts.zeros, s->facts.ones) ||
        !round_up(&flipped, s->facts.ones, s->facts.zeros))
        return false;
    indexes->most = ~flipped;
    return !interval_empty(*indexes);
}

/* Finds the first possible index at which some of the bytes are present. */
static bool first_index(const selection *s, interval indexes, uint64_t *index)
{
    while (round_up(&indexes.least, s->facts.zeros, s->facts.ones) && !interval_empty(indexes)) {
        interval starts = interval_shifted(indexes, s->at->shift);
        uint64_t present = starts.least;
        if (s->cells && !s->has_every_cell &&
            !cells_first(s->cells, interval_meet(interval_touched(starts, s->bytes), s->valid),
                         &present))
            return false;
        if (present - starts.least < s->bytes) {
            *index = indexes.least;
            return true;
        }
        indexes.least += present - starts.least - (s->bytes - 1);
    }
    return false;
}

static term backing_value(const memory_host *host, const object_info *info, uint64_t offset,
                          unsigned bytes)
{
    term_pool *pool = host->pool;
    if (info->backing == BACKING_VARIABLES) {
        term value = TERM_NONE;
        for (unsigned i = 0; i < bytes; i++) {
            term byte = term_variable(pool, info->first_variable + (uint32_t)offset + i, false);
            value = i ? term_concat(pool, byte, value) : byte;
        }
        return value;
    }
    uint64_t words[TERM_MAX_WORDS] = {0}, address = info->address + offset;
    const uint8_t *outside = NULL;
    for (unsigned i = 0; i < bytes; i++, address++) {
        if (!i || address % PAGE_BYTES == 0)
            outside = host->outside_page(host->user, address - address % PAGE_BYTES);
        if (outside)
            words[i / 8] |= (uint64_t)outside[address % PAGE_BYTES] << i % 8 * 8;
    }
    return term_const_words(pool, 8 * bytes, words);
}

static arm leaf(selection *s, uint64_t index)
{
    uint64_t offset = index + s->at->shift;
    arm found = {TERM_TRUE, {TERM_NONE, TERM_NONE}};
    if (s->cells)
        s->failed |= !interval_holds(s->valid, interval_of_bytes(offset, s->bytes)) ||
                     !cells_load(s->pool, s->cells, offset, s->bytes, &found.value);
    else if (s->leaves_left--)
        found.value.value = backing_value(s->host, s->info, offset, s->bytes);
    else
        s->failed = true;
    return found;
}

static arm join(term_pool *pool, term condition, arm then, arm otherwise)
{
    arm joined = then;
    if (then.condition != otherwise.condition)
        joined.condition = term_ite(pool, condition, then.condition, otherwise.condition);
    if (then.condition == TERM_FALSE)
        joined.value = otherwise.value;
    else if (otherwise.condition != TERM_FALSE)
        joined.value = tagged_ite(pool, condition, then.value, otherwise.value);
    return joined;
}

/* Whether the indexes fill most of a page, and read only zeros from outside, as in a large array
 * that has not been used yet. */
static bool reads_blank_page(const selection *s, interval indexes)
{
    uint64_t spread = indexes.most - indexes.least;
    if (s->cells || s->info->backing != BACKING_OUTSIDE || spread >= PAGE_BYTES ||
        spread < PAGE_BYTES / 2)
        return false;
    uint64_t first = s->info->address + indexes.least + s->at->shift;
    for (uint64_t at = first - first % PAGE_BYTES; at < first + spread + s->bytes; at += PAGE_BYTES)
        if (!is_all_zeros(s->host->outside_page(s->host->user, at), PAGE_BYTES))
            return false;
    return true;
}

static bool is_constant_run(const page *p, unsigned cell, unsigned count, uint8_t byte)
{
    return is_all_equal(p->bytes + cell, count, byte) &&
           is_all_equal(p->states + cell, count, CELL_CONSTANT);
}

/* Whether the indexes read only cells of one constant byte, as in an array that was cleared, or in
 * the unused stretches of a table. The tree on them would come to that one value. */
static bool reads_one_byte(const selection *s, interval indexes)
{
    if (!s->has_every_cell)
        return false;
    uint64_t offset = indexes.least + s->at->shift;
    uint8_t byte = cells_page(s->cells, offset)->bytes[offset % PAGE_BYTES];
    uint64_t size = indexes.most - indexes.least + s->bytes;
    for (unsigned count; size; size -= count, offset += count) {
        count = page_portion(offset, size);
        if (!is_constant_run(cells_page(s->cells, offset), offset % PAGE_BYTES, count, byte))
            return false;
    }
    return true;
}

/* Each level settles one more bit, so this is at most 64 deep. */
static arm build(selection *s, interval indexes)
{
    uint64_t first, second;
    if (s->failed || !tighten(s, &indexes) || !first_index(s, indexes, &first))
        return no_arm;
    if (indexes.least == indexes.most || reads_one_byte(s, indexes) || reads_blank_page(s, indexes))
        return leaf(s, first);
    if (first == indexes.most || !first_index(s, (interval){first + 1, indexes.most}, &second)) {
        arm only = leaf(s, first);
        only.condition = term_eq(s->pool, s->at->base, term_const(s->pool, 64, first));
        return only;
    }
    unsigned bit = highest_bit(indexes.least ^ indexes.most);
    uint64_t middle = indexes.least | low_mask(bit);
    arm lower = build(s, (interval){indexes.least, middle});
    arm upper = build(s, (interval){middle + 1, indexes.most});
    if (s->failed)
        return no_arm;
    return join(s->pool, term_extract(s->pool, s->at->base, bit, 1), upper, lower);
}

/* A tree on the table's bits from `level` on, of which `row` has the earlier ones. */
static arm build_rows(selection *s, const truth_table *indexes, unsigned level, unsigned row)
{
    if (level == indexes->count)
        return build(s, (interval){indexes->rows[row], indexes->rows[row]});
    arm lower = build_rows(s, indexes, level + 1, row);
    arm upper = build_rows(s, indexes, level + 1, row | 1U << level);
    return s->failed ? no_arm : join(s->pool, indexes->bits[level], upper, lower);
}

/* Where the index came from another table, the tree can be on that table's bits. Tables that undo
 * each other then leave just those bits. */
static bool compose_tables(selection *s, interval range, arm *out)
{
    truth_table table;
    uint64_t spread = range.most - range.least;
    if (!s->at->base || !truth_table_of(s->pool, s->at->base, capped_sum(spread, 1), &table) ||
        table.count < 2)
        return false;
    for (unsigned row = 0; row < 1U << table.count; row++)
        if (table.rows[row] - range.least > spread)
            return false;
    *out = build_rows(s, &table, 0, 0);
    /* Pointers must stay choices among constants, and none is as narrow as this. */
    if (out->condition == TERM_TRUE && !out->value.tag && s->bytes <= 2 &&
        truth_table_of(s->pool, out->value.value, UINT64_MAX, &table)) {
        term wired = truth_table_as_wiring(s->pool, &table, 8 * s->bytes);
        out->value.value = wired ? wired : out->value.value;
    }
    return true;
}

static arm build_anew(selection *s)
{
    const split_offset *at = s->at;
    s->facts = at->base ? term_at(s->pool, at->base)->facts : (term_facts){.zeros = UINT64_MAX};
    interval indexes = {at->range.least - at->shift, at->range.most - at->shift};
    arm composed;
    if (!interval_empty(at->range) && compose_tables(s, indexes, &composed))
        return composed;
    if (!interval_empty(indexes))
        return build(s, interval_meet(indexes, s->facts.range));

    /* The indexes straddle zero, as signed ones do. */
    arm positive = build(s, interval_meet((interval){0, indexes.most}, s->facts.range));
    arm negative = build(s, interval_meet((interval){indexes.least, UINT64_MAX}, s->facts.range));
    if (s->failed)
        return no_arm;
    return join(s->pool, term_ult(s->pool, at->base, term_const(s->pool, 64, indexes.least)),
                positive, negative);
}

static bool copy_constant_cells(const trie *cells, uint64_t offset, unsigned count, uint8_t *out)
{
    const page *p = cells_page(cells, offset);
    unsigned cell = offset % PAGE_BYTES;
    if (!is_all_equal(p->states + cell, count, CELL_CONSTANT))
        return false;
    memcpy(out, p->bytes + cell, count);
    return true;
}

static void copy_outside(const selection *s, uint64_t address, unsigned count, uint8_t *out)
{
    const uint8_t *outside = s->host->outside_page(s->host->user, address - address % PAGE_BYTES);
    if (outside)
        memcpy(out, outside + address % PAGE_BYTES, count);
    else
        memset(out, 0, count);
}

/* Returns false unless all that the read may touch is a small table of constants. */
static bool describe_table_read(const selection *s, table_read *read)
{
    enum { SMALLEST_TABLE = 16 };
    interval range = s->at->range;
    bool is_outside = !s->cells && s->info->backing == BACKING_OUTSIDE;
    if ((!is_outside && !s->has_every_cell) || interval_empty(range) ||
        range.most - range.least < SMALLEST_TABLE - 1 ||
        range.most - range.least > LARGEST_REMEMBERED_TABLE - s->bytes)
        return false;
    read->index = s->at->base;
    read->size = (uint32_t)(range.most - range.least) + s->bytes;
    read->details[0] = s->at->shift;
    read->details[1] = range.least;
    read->details[2] = 2 * s->bytes + is_outside;
    uint64_t at = range.least + (is_outside ? s->info->address : 0);
    for (unsigned done = 0, count; done < read->size; done += count) {
        count = page_portion(at + done, read->size - done);
        if (is_outside)
            copy_outside(s, at + done, count, read->bytes + done);
        else if (!copy_constant_cells(s->cells, at + done, count, read->bytes + done))
            return false;
    }
    return true;
}

static arm build_all(selection *s)
{
    table_read read;
    if (!describe_table_read(s, &read))
        return build_anew(s);
    arm found = {TERM_TRUE, {table_reads_recall(s->pool, &read), TERM_NONE}};
    if (found.value.value)
        return found;
    found = build_anew(s);
    if (!s->failed && found.condition == TERM_TRUE)
        table_reads_remember(s->pool, &read, found.value.value);
    return found;
}

bool select_cells(term_pool *pool, const trie *cells, interval valid, const split_offset *at,
                  unsigned bytes, arm *out)
{
    selection s = {.pool = pool, .at = at, .bytes = bytes, .cells = cells, .valid = valid};
    interval touched = interval_touched(at->range, bytes);
    s.has_every_cell = at->base && !interval_empty(at->range) && interval_holds(valid, touched) &&
                       touched.most < UINT64_MAX &&
                       cells_all_present(cells, touched.least, interval_size(touched));
    *out = cells->root ? build_all(&s) : no_arm;
    return !s.failed;
}

term select_backing(const memory_host *host, const object_info *info, const split_offset *at,
                    unsigned bytes)
{
    if (info->backing == BACKING_ZEROS)
        return term_const(host->pool, 8 * bytes, 0);
    if (!at->base)
        return backing_value(host, info, at->shift, bytes);
    selection s = {.pool = host->pool, .at = at, .bytes = bytes, .host = host, .info = info};
    s.leaves_left = info->backing == BACKING_OUTSIDE ? MOST_OUTSIDE_PLACES : UINT64_MAX;
    arm all = build_all(&s);
    if (s.failed) {
        host->pool->heap->exhausted = true;
        return TERM_NONE;
    }
    return all.condition == TERM_FALSE ? term_const(host->pool, 8 * bytes, 0) : all.value.value;
}
