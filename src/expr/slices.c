#include "expr/slices.h"

#include "expr/facts.h"
#include "expr/rules.h"

static slice slice_of(term source, unsigned lowest_bit, unsigned width, bool repeated)
{
    return (slice){source, (uint16_t)lowest_bit, (uint16_t)width, repeated};
}

static unsigned top_bit(const slice *s)
{
    return s->repeated ? s->lowest_bit : s->lowest_bit + s->width - 1U;
}

static void add_constant(term_pool *pool, slices *row, term constant, unsigned width)
{
    if (row->count && term_is_const(pool, row->items[row->count - 1].source)) {
        const slice *last = &row->items[--row->count];
        constant = term_concat(pool, last->source, constant);
        width += last->width;
    }
    row->items[row->count++] = slice_of(constant, 0, width, false);
}

/* Whether `width` bits of a constant slice are what `source` is known to hold from `source_bit`. */
static bool matches_known(const term_pool *pool, const slice *constant, unsigned constant_bit,
                          term source, unsigned source_bit, unsigned width)
{
    if (!term_is_const(pool, constant->source))
        return false;
    wide whole = constant_wide(pool, constant->source);
    for (unsigned done = 0; done < width; done += 64) {
        unsigned count = width - done < 64 ? width - done : 64;
        uint64_t bits = wide_shift_right(&whole, constant_bit + done).words[0];
        term_facts facts = facts_of_part(pool, source, source_bit + done, count);
        if (((bits & facts.ones) | (~bits & facts.zeros)) != low_mask(count))
            return false;
    }
    return true;
}

/* Whether `next` goes on where `high` ends, after a gap of that many bits. */
static bool continues(const slice *high, const slice *next, unsigned gap)
{
    return high->source == next->source && !high->repeated && !next->repeated &&
           high->lowest_bit == next->lowest_bit + next->width + gap;
}

/* Whether all of `high` is copies of the top bit of `next`. */
static bool extends_sign(const slice *high, const slice *next)
{
    return high->source == next->source && (high->repeated || high->width == 1) &&
           high->lowest_bit == top_bit(next);
}

static void add_slice(const term_pool *pool, slices *row, slice next)
{
    slice *end = row->items + row->count;
    if (row->count >= 2 && continues(&end[-2], &next, end[-1].width) &&
        matches_known(pool, &end[-1], 0, next.source, top_bit(&next) + 1, end[-1].width)) {
        next.width += end[-1].width;
        end--;
    }
    if (end > row->items && continues(&end[-1], &next, 0)) {
        next.width += end[-1].width;
        end--;
    }
    unsigned copies = 0;
    for (; end > row->items && extends_sign(&end[-1], &next); end--)
        copies += end[-1].width;
    if (next.repeated)
        next.width += copies;
    else if (copies)
        *end++ = slice_of(next.source, top_bit(&next), copies, true);
    *end++ = next;
    row->count = (unsigned)(end - row->items);
}

/* Known bits at the ends of a part become constants, as they would if it were cut finer. */
static void add_opaque(term_pool *pool, slices *row, term t, unsigned lowest_bit, unsigned width)
{
    if (width == term_width(pool, t) || width > 64) {
        add_slice(pool, row, slice_of(t, lowest_bit, width, false));
        return;
    }
    term_facts facts = facts_of_part(pool, t, lowest_bit, width);
    uint64_t ones = facts.ones, unknown = ~(ones | facts.zeros) & low_mask(width);
    unsigned top = bit_length(unknown), bottom = unknown ? trailing_zeros(unknown) : 0;
    if (top < width)
        add_constant(pool, row, term_const(pool, width - top, ones >> top), width - top);
    if (unknown)
        add_slice(pool, row, slice_of(t, lowest_bit + bottom, top - bottom, false));
    if (bottom)
        add_constant(pool, row, term_const(pool, bottom, ones), bottom);
}

/* Each step down is to a narrower term, or from an extract to a term that is not taken apart. */
void slices_add(term_pool *pool, slices *row, term t, unsigned lowest_bit, unsigned width)
{
    const term_node *node = term_at(pool, t);
    while (node->op == OP_CONCAT || node->op == OP_SEXT) {
        t = node->operands[node->op == OP_CONCAT];
        unsigned split = term_width(pool, t), end = lowest_bit + width;
        if (end > split) {
            unsigned start = lowest_bit > split ? lowest_bit : split;
            if (node->op == OP_CONCAT)
                slices_add(pool, row, node->operands[0], start - split, end - start);
            else
                slices_repeat(pool, row, t, split - 1, end - start);
            width -= end - start;
        }
        if (width == 0)
            return;
        node = term_at(pool, t);
    }
    if (node->op == OP_CONST)
        add_constant(pool, row, term_extract(pool, t, lowest_bit, width), width);
    else if (node->op == OP_EXTRACT)
        add_opaque(pool, row, node->operands[0], lowest_bit + (unsigned)node->value, width);
    else
        add_opaque(pool, row, t, lowest_bit, width);
}

void slices_repeat(term_pool *pool, slices *row, term t, unsigned bit, unsigned copies)
{
    const term_node *node = term_at(pool, t);
    for (; node->op == OP_CONCAT || node->op == OP_SEXT; node = term_at(pool, t)) {
        t = node->operands[node->op == OP_CONCAT];
        unsigned split = term_width(pool, t);
        if (bit >= split) {
            t = node->operands[0];
            bit = node->op == OP_CONCAT ? bit - split : split - 1;
        }
    }
    if (node->op == OP_EXTRACT) {
        t = node->operands[0];
        bit += (unsigned)node->value;
    }
    known_bits known = known_bits_of(pool, t);
    if (wide_bit(&known.zeros, bit))
        add_constant(pool, row, term_const(pool, copies, 0), copies);
    else if (wide_bit(&known.ones, bit))
        add_constant(pool, row, all_ones(pool, copies), copies);
    else
        add_slice(pool, row, slice_of(t, bit, copies, copies > 1));
}

static void shrink_constant(term_pool *pool, slice *constant, unsigned from_top,
                            unsigned from_bottom)
{
    constant->width -= from_top + from_bottom;
    if (constant->width)
        constant->source = term_extract(pool, constant->source, from_bottom, constant->width);
}

/* Undoes add_opaque() where the constants beside a part make up the whole of its source. */
static void restore_whole(term_pool *pool, slices *row, unsigned index)
{
    slice *s = &row->items[index];
    if (s->repeated || s->width == 0 || s->width >= term_width(pool, s->source))
        return;
    unsigned below = s->lowest_bit, above = term_width(pool, s->source) - below - s->width;
    if (above && (index == 0 || s[-1].width < above ||
                  !matches_known(pool, &s[-1], 0, s->source, below + s->width, above)))
        return;
    if (below && (index + 1 == row->count || s[1].width < below ||
                  !matches_known(pool, &s[1], s[1].width - below, s->source, 0, below)))
        return;
    if (above)
        shrink_constant(pool, &s[-1], 0, above);
    if (below)
        shrink_constant(pool, &s[1], below, 0);
    *s = slice_of(s->source, 0, above + s->width + below, false);
}

static term slice_term(term_pool *pool, const slice *s)
{
    unsigned taken = s->repeated ? 1 : s->width;
    term t = s->source;
    if (taken < term_width(pool, t))
        t = build_exactly(pool, OP_EXTRACT, taken, s->lowest_bit, t, TERM_NONE);
    return taken < s->width ? build_exactly(pool, OP_SEXT, s->width, 0, t, TERM_NONE) : t;
}

term slices_join(term_pool *pool, slices *row)
{
    for (unsigned i = 0; i < row->count; i++)
        restore_whole(pool, row, i);
    term result = TERM_NONE;
    const slice *below = NULL;
    unsigned width = 0;
    for (unsigned i = row->count; i-- > 0;) {
        const slice *s = &row->items[i];
        if (s->width == 0)
            continue;
        width += s->width;
        if (!below)
            result = slice_term(pool, s);
        else if (extends_sign(s, below))
            result = build_exactly(pool, OP_SEXT, width, 0, result, TERM_NONE);
        else
            result = build_exactly(pool, OP_CONCAT, width, 0, slice_term(pool, s), result);
        below = s;
    }
    return result;
}
