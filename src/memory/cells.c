#include "memory/cells.h"

#include <string.h>

#include "memory/tagged.h"

enum { MOST_BYTES = TERM_MAX_BITS / 8 };

static void destroy_page(heap *h, void *leaf)
{
    page *p = leaf;
    heap_free(h, p->values);
    heap_free(h, p->tags);
    heap_free(h, p);
}

static void *copy_page(heap *h, const void *leaf)
{
    const page *old = leaf;
    page *p = heap_alloc(h, sizeof *p);
    if (!p)
        return NULL;
    *p = old ? *old : (page){0};
    if (!old)
        return p;
    if (old->values)
        p->values = heap_copy(h, old->values, PAGE_TERMS * sizeof(term));
    if (old->tags)
        p->tags = heap_copy(h, old->tags, PAGE_BYTES * sizeof(term));
    if ((old->values && !p->values) || (old->tags && !p->tags)) {
        destroy_page(h, p);
        return NULL;
    }
    return p;
}

static term *hint(const page *p, unsigned cell) { return &p->values[PAGE_BYTES + cell / 2]; }

static void mark_page(const void *leaf, term_pool *pool, uint32_t round)
{
    (void)round;
    const page *p = leaf;
    for (unsigned cell = 0; p->values && cell < PAGE_BYTES; cell++) {
        if (p->states[cell] & CELL_SYMBOLIC)
            term_mark(pool, p->values[cell]);
        if (cell % 2 == 0 && *hint(p, cell))
            term_mark(pool, *hint(p, cell));
    }
    for (unsigned cell = 0; p->tags && cell < PAGE_BYTES; cell++)
        if (p->states[cell] & CELL_TAGGED)
            term_mark(pool, p->tags[cell]);
}

const leaf_kind page_leaves = {copy_page, destroy_page, mark_page};

bool page_need_values(heap *h, page *p)
{
    if (!p->values && (p->values = heap_alloc(h, PAGE_TERMS * sizeof(term))))
        memset(hint(p, 0), 0, PAGE_HINTS * sizeof(term));
    return p->values != NULL;
}

bool page_need_tags(heap *h, page *p)
{
    if (!p->tags)
        p->tags = heap_alloc(h, PAGE_BYTES * sizeof(term));
    return p->tags != NULL;
}

static void repeat(term *terms, unsigned count, term t)
{
    for (unsigned i = 0; i < count; i++)
        terms[i] = t;
}

bool page_fill(term_pool *pool, page *p, unsigned cell, unsigned count, tagged byte)
{
    bool constant = term_is_const(pool, byte.value);
    if (!byte.value || (!constant && !page_need_values(pool->heap, p)) ||
        (byte.tag && !page_need_tags(pool->heap, p)))
        return false;
    if (constant)
        memset(p->bytes + cell, (int)term_value(pool, byte.value), count);
    else
        repeat(p->values + cell, count, byte.value);
    if (byte.tag)
        repeat(p->tags + cell, count, byte.tag);
    memset(p->states + cell,
           (constant ? CELL_CONSTANT : CELL_SYMBOLIC) | (byte.tag ? CELL_TAGGED : 0), count);
    return true;
}

bool page_copy(heap *h, page *to, unsigned to_cell, const page *from, unsigned from_cell,
               unsigned count)
{
    unsigned seen = 0;
    for (unsigned i = 0; i < count; i++)
        seen |= from->states[from_cell + i];
    if ((seen & CELL_SYMBOLIC && !page_need_values(h, to)) ||
        (seen & CELL_TAGGED && !page_need_tags(h, to)))
        return false;
    memcpy(to->states + to_cell, from->states + from_cell, count);
    memcpy(to->bytes + to_cell, from->bytes + from_cell, count);
    if (seen & CELL_TAGGED)
        memcpy(to->tags + to_cell, from->tags + from_cell, count * sizeof(term));
    if (seen & CELL_SYMBOLIC) {
        memcpy(to->values + to_cell, from->values + from_cell, count * sizeof(term));
        for (unsigned i = 0; i + 1 < count; i += 2)
            *hint(to, to_cell + i) = *hint(from, from_cell + i);
    }
    return true;
}

static term cell_value(term_pool *pool, const page *p, unsigned cell)
{
    return p->states[cell] & CELL_SYMBOLIC ? p->values[cell] : term_const(pool, 8, p->bytes[cell]);
}

static term cell_tag(const page *p, unsigned cell)
{
    return p->states[cell] & CELL_TAGGED ? p->tags[cell] : TERM_NONE;
}

/* Cells may have been overwritten since the hint was left, so it counts only if they match. */
static term join_bytes(term_pool *pool, const term *values, unsigned bytes, term hinted)
{
    unsigned matched = 0;
    if (hinted && term_width(pool, hinted) == 8 * bytes)
        while (matched < bytes && term_extract(pool, hinted, 8 * matched, 8) == values[matched])
            matched++;
    if (matched == bytes)
        return hinted;
    term joined = values[0];
    for (unsigned i = 1; i < bytes; i++)
        joined = term_concat(pool, values[i], joined);
    return joined;
}

/* `pages` are those of the first and the last byte. */
static bool load(term_pool *pool, const page *const pages[2], unsigned first, unsigned bytes,
                 tagged *out)
{
    uint64_t words[TERM_MAX_WORDS] = {0};
    unsigned any = 0, all = CELL_TAGGED;
    for (unsigned i = 0, cell = first; i < bytes; i++, cell++) {
        const page *p = pages[cell >= PAGE_BYTES];
        unsigned state = p->states[cell % PAGE_BYTES];
        if (!state)
            return false;
        any |= state;
        all &= state;
        words[i / 8] |= (uint64_t)p->bytes[cell % PAGE_BYTES] << i % 8 * 8;
    }
    out->tag = all ? tag_or_none(pool, cell_tag(pages[0], first)) : TERM_NONE;
    for (unsigned cell = first + 1; out->tag && cell < first + bytes; cell++)
        out->tag =
            tag_in_common(pool, out->tag, cell_tag(pages[cell >= PAGE_BYTES], cell % PAGE_BYTES));
    if (!(any & CELL_SYMBOLIC)) {
        out->value = bytes <= 8 ? term_const(pool, 8 * bytes, words[0])
                                : term_const_words(pool, 8 * bytes, words);
        return true;
    }
    term values[MOST_BYTES];
    values[0] = TERM_NONE;
    for (unsigned i = 0, cell = first; i < bytes; i++, cell++)
        values[i] = cell_value(pool, pages[cell >= PAGE_BYTES], cell % PAGE_BYTES);
    out->value =
        join_bytes(pool, values, bytes, pages[0]->values ? *hint(pages[0], first) : TERM_NONE);
    return true;
}

bool page_load(term_pool *pool, const page *p, unsigned cell, unsigned bytes, tagged *out)
{
    return load(pool, (const page *const[]){p, p}, cell, bytes, out);
}

bool cells_load(term_pool *pool, const trie *cells, uint64_t offset, unsigned bytes, tagged *out)
{
    const page *first = cells_page(cells, offset);
    const page *last =
        page_portion(offset, bytes) < bytes ? cells_page(cells, offset + bytes - 1) : first;
    return first && last &&
           load(pool, (const page *const[]){first, last}, offset % PAGE_BYTES, bytes, out);
}

/* Stores `count` bytes of the value, from its byte `skipped`. */
static bool store(term_pool *pool, page *p, unsigned cell, tagged value, unsigned skipped,
                  unsigned count)
{
    term tag = tag_or_none(pool, value.tag);
    if (term_is_const(pool, value.value)) {
        if (tag && !page_need_tags(pool->heap, p))
            return false;
        uint64_t words[TERM_MAX_WORDS] = {term_value(pool, value.value)};
        if (term_width(pool, value.value) > 64)
            term_words(pool, value.value, words);
        for (unsigned i = 0, from = skipped; i < count; i++, from++) {
            p->bytes[cell + i] = (uint8_t)(words[from / 8] >> from % 8 * 8);
            p->states[cell + i] = tag ? CELL_CONSTANT | CELL_TAGGED : CELL_CONSTANT;
        }
        if (tag)
            repeat(p->tags + cell, count, tag);
        return true;
    }
    for (unsigned i = 0; i < count; i++) {
        tagged byte = {term_extract(pool, value.value, 8 * (skipped + i), 8), tag};
        if (!page_fill(pool, p, cell + i, 1, byte))
            return false;
    }
    if (skipped || term_width(pool, value.value) == 8)
        return true;
    if (!page_need_values(pool->heap, p))
        return false;
    *hint(p, cell) = value.value;
    return true;
}

bool page_store(term_pool *pool, page *p, unsigned cell, tagged value)
{
    return value.value && store(pool, p, cell, value, 0, term_width(pool, value.value) / 8);
}

bool cells_store(term_pool *pool, trie *cells, uint64_t offset, tagged value)
{
    unsigned bytes = term_width(pool, value.value) / 8;
    for (unsigned done = 0, count; done < bytes; done += count, offset += count) {
        count = page_portion(offset, bytes - done);
        page *p = cells_own_page(pool->heap, cells, offset);
        if (!p || !store(pool, p, offset % PAGE_BYTES, value, done, count))
            return false;
    }
    return value.value != TERM_NONE;
}

bool cells_first(const trie *cells, interval span, uint64_t *offset)
{
    interval keys = {span.least / PAGE_BYTES, span.most / PAGE_BYTES};
    uint64_t key;
    for (const page *p; (p = trie_first(cells, keys, &key)); keys.least = key + 1) {
        interval here = interval_meet(span, interval_of_bytes(key * PAGE_BYTES, PAGE_BYTES));
        if (interval_empty(here))
            break;
        for (unsigned cell = here.least % PAGE_BYTES; cell <= here.most % PAGE_BYTES; cell++) {
            if (p->states[cell]) {
                *offset = key * PAGE_BYTES + cell;
                return true;
            }
        }
    }
    return false;
}

bool cells_all_present(const trie *cells, uint64_t offset, uint64_t size)
{
    for (unsigned count; size; size -= count, offset += count) {
        count = page_portion(offset, size);
        const page *p = cells_page(cells, offset);
        if (!p || memchr(p->states + offset % PAGE_BYTES, 0, count))
            return false;
    }
    return true;
}

/* Erases what `span` has of a page, and leaves a page that would stay the same shared. */
static bool erase_in_page(heap *h, trie *cells, uint64_t key, interval span)
{
    interval whole = interval_of_bytes(key * PAGE_BYTES, PAGE_BYTES);
    interval here = interval_meet(span, whole);
    uint64_t found;
    if (!cells_first(cells, here, &found))
        return true;
    if (interval_holds(span, whole))
        return trie_erase(h, cells, &page_leaves, (interval){key, key});
    page *p = cells_own_page(h, cells, found);
    if (p)
        memset(p->states + found % PAGE_BYTES, 0, here.most - found + 1);
    return p != NULL;
}

bool cells_erase(heap *h, trie *cells, interval span)
{
    uint64_t first = span.least / PAGE_BYTES, last = span.most / PAGE_BYTES;
    return erase_in_page(h, cells, first, span) &&
           (last == first || erase_in_page(h, cells, last, span)) &&
           (last - first < 2 ||
            trie_erase(h, cells, &page_leaves, (interval){first + 1, last - 1}));
}
