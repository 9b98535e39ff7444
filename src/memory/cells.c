#include "memory/cells.h"

#include <assert.h>
#include <string.h>

#include "memory/tagged.h"

/* A page this short has its terms in its own block, after its bytes. */
enum { SHORT_PAGE = 32 };

static size_t block_size(unsigned cells)
{
    return sizeof(page) + cells * (2 + (cells <= SHORT_PAGE ? sizeof(term) : 0));
}

static void destroy_page(heap *h, void *leaf)
{
    page *p = leaf;
    if (page_size(p) > SHORT_PAGE)
        heap_free_sized(h, p->terms, page_size(p) * sizeof(term));
    heap_free_sized(h, p, block_size(page_size(p)));
}

/* It starts with the cells of `old`, which is no longer, and may be NULL. */
static page *new_page(heap *h, unsigned size, const page *old)
{
    page *p = heap_alloc_sized(h, block_size(size));
    if (!p)
        return NULL;
    p->references = 1;
    p->round = 0;
    p->bytes = p->states + size;
    p->terms = size <= SHORT_PAGE ? (term *)(void *)(p->bytes + size) : NULL;
    if (!old || page_size(old) < size)
        memset(p->states, 0, 2 * (size_t)size);
    if (!old)
        return p;
    if (old->terms && !page_need_terms(h, p)) {
        destroy_page(h, p);
        return NULL;
    }
    memcpy(p->states, old->states, page_size(old));
    memcpy(p->bytes, old->bytes, page_size(old));
    if (old->terms)
        memcpy(p->terms, old->terms, page_size(old) * sizeof(term));
    return p;
}

static void mark_page(const void *leaf, term_pool *pool, uint32_t round)
{
    (void)round;
    const page *p = leaf;
    for (unsigned cell = 0; p->terms && cell < page_size(p); cell++)
        if (p->states[cell] & (CELL_SYMBOLIC | CELL_TAGGED))
            term_mark(pool, p->terms[cell]);
}

const leaf_kind page_leaves = {NULL, destroy_page, mark_page};

page *cells_own_page(heap *h, trie *cells, uint64_t offset, uint64_t capacity)
{
    shared **slot = trie_own_slot(h, cells, offset / PAGE_BYTES);
    if (!slot)
        return NULL;
    page *old = (page *)*slot;
    unsigned size = (unsigned)greater(page_size_at(offset, capacity), old ? page_size(old) : 0);
    if (old && old->references == 1 && page_size(old) == size)
        return old;
    page *p = new_page(h, size, old);
    if (!p)
        return NULL;
    if (old && !--old->references)
        destroy_page(h, old);
    *slot = (shared *)p;
    return p;
}

bool page_need_terms(heap *h, page *p)
{
    if (!p->terms)
        p->terms = heap_alloc_sized(h, page_size(p) * sizeof(term));
    return p->terms != NULL;
}

static void repeat(term *terms, unsigned count, term t)
{
    for (unsigned i = 0; i < count; i++)
        terms[i] = t;
}

/* What a symbolic cell has for its term. */
static term packed(term_pool *pool, term value, term tag)
{
    return tag ? term_tuple(pool, value, tag, tag) : value;
}

bool page_fill(term_pool *pool, page *p, unsigned cell, unsigned count, tagged byte)
{
    assert(cell + count <= page_size(p));
    bool constant = term_is_const(pool, byte.value);
    term held = constant ? byte.tag : packed(pool, byte.value, byte.tag);
    if ((!constant && !held) || (held && !page_need_terms(pool->heap, p)))
        return false;
    if (constant)
        memset(p->bytes + cell, (int)term_value(pool, byte.value), count);
    if (held)
        repeat(p->terms + cell, count, held);
    memset(p->states + cell,
           (constant ? CELL_CONSTANT : CELL_SYMBOLIC) | (byte.tag ? CELL_TAGGED : 0), count);
    return true;
}

static bool any_has_term(const uint8_t *states, unsigned count)
{
    uint64_t seen = 0, eight;
    for (; count >= sizeof eight; count -= sizeof eight, states += sizeof eight) {
        memcpy(&eight, states, sizeof eight);
        seen |= eight;
    }
    while (count--)
        seen |= *states++;
    return seen & UINT64_MAX / UINT8_MAX * (CELL_SYMBOLIC | CELL_TAGGED);
}

bool page_copy(heap *h, page *to, unsigned to_cell, const page *from, unsigned from_cell,
               unsigned count)
{
    assert(to_cell + count <= page_size(to) && from_cell + count <= page_size(from));
    bool has_terms = from->terms && any_has_term(from->states + from_cell, count);
    if (has_terms && !page_need_terms(h, to))
        return false;
    memcpy(to->states + to_cell, from->states + from_cell, count);
    memcpy(to->bytes + to_cell, from->bytes + from_cell, count);
    if (has_terms)
        memcpy(to->terms + to_cell, from->terms + from_cell, count * sizeof(term));
    return true;
}

/* The value that a symbolic cell is, or is a part of. */
static term whole_value(const term_pool *pool, const page *p, unsigned cell)
{
    term held = p->terms[cell];
    return p->states[cell] & CELL_TAGGED ? term_at(pool, held)->operands[0] : held;
}

term page_value(term_pool *pool, const page *p, unsigned cell)
{
    if (!(p->states[cell] & CELL_SYMBOLIC))
        return term_const(pool, 8, p->bytes[cell]);
    term whole = whole_value(pool, p, cell);
    return p->states[cell] & CELL_PART ? term_extract(pool, whole, 8 * p->bytes[cell], 8) : whole;
}

static term cell_tag(const term_pool *pool, const page *p, unsigned cell)
{
    if (!(p->states[cell] & CELL_TAGGED))
        return TERM_NONE;
    term held = p->terms[cell];
    return p->states[cell] & CELL_SYMBOLIC ? term_at(pool, held)->operands[1] : held;
}

bool same_cell(term_pool *pool, const page *a, const page *b, unsigned cell)
{
    uint8_t state = page_state(a, cell), other = page_state(b, cell);
    if (!state || !other)
        return state == other;
    if (state == other && (state == CELL_CONSTANT || a->terms[cell] == b->terms[cell]) &&
        (!(state & (CELL_CONSTANT | CELL_PART)) || a->bytes[cell] == b->bytes[cell]))
        return true;
    /* Different words may have a byte in common. */
    return (state | other) & CELL_PART && cell_tag(pool, a, cell) == cell_tag(pool, b, cell) &&
           page_value(pool, a, cell) == page_value(pool, b, cell);
}

/* Whether a byte of the value is the same for all inputs, as the upper ones of a small number are.
 */
static bool is_known_byte(const term_node *value, unsigned index, uint8_t *byte)
{
    if (value->width > 64)
        return false;
    *byte = (uint8_t)(value->facts.ones >> 8 * index);
    return (uint8_t)((value->facts.ones | value->facts.zeros) >> 8 * index) == UINT8_MAX;
}

/* The cells of one value, which may run on into a second page. */
typedef struct {
    const page *pages[2];
    unsigned first, count;
} cell_run;

static const page *page_of(const cell_run *run, unsigned index)
{
    return run->pages[run->first + index >= PAGE_BYTES];
}

static unsigned cell_of(const cell_run *run, unsigned index)
{
    return (run->first + index) % PAGE_BYTES;
}

/* The value that was stored in just these cells, if they still have its bytes; or TERM_NONE. */
static term stored_whole(term_pool *pool, const cell_run *run)
{
    unsigned part = 0;
    while (part < run->count && !(page_of(run, part)->states[cell_of(run, part)] & CELL_PART))
        part++;
    if (part == run->count || page_of(run, part)->bytes[cell_of(run, part)] != part)
        return TERM_NONE;
    term whole = whole_value(pool, page_of(run, part), cell_of(run, part));
    if (term_width(pool, whole) != 8 * run->count)
        return TERM_NONE;
    for (unsigned i = 0; i < run->count; i++) {
        const page *p = page_of(run, i);
        unsigned cell = cell_of(run, i);
        uint8_t known;
        bool is_same = p->states[cell] & CELL_PART
                           ? whole_value(pool, p, cell) == whole && p->bytes[cell] == i
                           : p->states[cell] & CELL_CONSTANT &&
                                 is_known_byte(term_at(pool, whole), i, &known) &&
                                 p->bytes[cell] == known;
        if (!is_same && page_value(pool, p, cell) != term_extract(pool, whole, 8 * i, 8))
            return TERM_NONE;
    }
    return whole;
}

static term joined_bytes(term_pool *pool, const cell_run *run)
{
    term joined = page_value(pool, run->pages[0], run->first);
    for (unsigned i = 1; i < run->count; i++)
        joined = term_concat(pool, page_value(pool, page_of(run, i), cell_of(run, i)), joined);
    return joined;
}

static bool load(term_pool *pool, cell_run run, tagged *out)
{
    uint64_t words[TERM_MAX_WORDS] = {0};
    unsigned any = 0, all = CELL_TAGGED;
    for (unsigned i = 0; i < run.count; i++) {
        unsigned state = page_state(page_of(&run, i), cell_of(&run, i));
        if (!state)
            return false;
        any |= state;
        all &= state;
        words[i / 8] |= (uint64_t)page_of(&run, i)->bytes[cell_of(&run, i)] << i % 8 * 8;
    }
    out->tag = all ? tag_or_none(pool, cell_tag(pool, run.pages[0], run.first)) : TERM_NONE;
    for (unsigned i = 1; out->tag && i < run.count; i++)
        out->tag =
            tag_in_common(pool, out->tag, cell_tag(pool, page_of(&run, i), cell_of(&run, i)));
    if (!(any & CELL_SYMBOLIC)) {
        out->value = run.count <= 8 ? term_const(pool, 8 * run.count, words[0])
                                    : term_const_words(pool, 8 * run.count, words);
        return true;
    }
    term whole = any & CELL_PART ? stored_whole(pool, &run) : TERM_NONE;
    out->value = whole ? whole : joined_bytes(pool, &run);
    return true;
}

/* The usual symbolic word has no tag and no byte that is known, as a saved register may. */
enum { WORD_CELLS = 8, WORD_PART = CELL_SYMBOLIC | CELL_PART };
static const uint8_t word_indexes[WORD_CELLS] = {0, 1, 2, 3, 4, 5, 6, 7};
static const uint8_t word_states[WORD_CELLS] = {WORD_PART, WORD_PART, WORD_PART, WORD_PART,
                                                WORD_PART, WORD_PART, WORD_PART, WORD_PART};

static bool holds_word(const term_pool *pool, const page *p, unsigned cell)
{
    return cell + WORD_CELLS <= page_size(p) &&
           memcmp(p->states + cell, word_states, WORD_CELLS) == 0 &&
           memcmp(p->bytes + cell, word_indexes, WORD_CELLS) == 0 &&
           memcmp(p->terms + cell, p->terms + cell + 1, (WORD_CELLS - 1) * sizeof(term)) == 0 &&
           term_width(pool, p->terms[cell]) == 8 * WORD_CELLS;
}

bool page_load(term_pool *pool, const page *p, unsigned cell, unsigned bytes, tagged *out)
{
    if (bytes == WORD_CELLS && holds_word(pool, p, cell)) {
        *out = (tagged){p->terms[cell], TERM_NONE};
        return true;
    }
    return load(pool, (cell_run){{p, p}, cell, bytes}, out);
}

bool cells_load(term_pool *pool, const trie *cells, uint64_t offset, unsigned bytes, tagged *out)
{
    const page *first = cells_page(cells, offset);
    const page *last =
        page_portion(offset, bytes) < bytes ? cells_page(cells, offset + bytes - 1) : first;
    return first && last && load(pool, (cell_run){{first, last}, offset % PAGE_BYTES, bytes}, out);
}

static void store_known_byte(page *p, unsigned cell, uint8_t byte, term tag)
{
    p->bytes[cell] = byte;
    p->states[cell] = tag ? CELL_CONSTANT | CELL_TAGGED : CELL_CONSTANT;
    if (tag)
        p->terms[cell] = tag;
}

/* Stores `count` bytes of the value, from its byte `skipped`. */
static bool store(term_pool *pool, page *p, unsigned cell, tagged value, unsigned skipped,
                  unsigned count)
{
    assert(cell + count <= page_size(p));
    term tag = tag_or_none(pool, value.tag);
    if (term_is_const(pool, value.value)) {
        if (tag && !page_need_terms(pool->heap, p))
            return false;
        uint64_t words[TERM_MAX_WORDS] = {term_value(pool, value.value)};
        if (term_width(pool, value.value) > 64)
            term_words(pool, value.value, words);
        for (unsigned i = 0, from = skipped; i < count; i++, from++)
            store_known_byte(p, cell + i, (uint8_t)(words[from / 8] >> from % 8 * 8), tag);
        return true;
    }
    if (term_width(pool, value.value) == 8)
        return page_fill(pool, p, cell, 1, (tagged){value.value, tag});
    term held = packed(pool, value.value, tag);
    if (!held || !page_need_terms(pool->heap, p))
        return false;
    const term_node *node = term_at(pool, value.value);
    if (count == WORD_CELLS && !skipped && !tag && !(node->facts.ones | node->facts.zeros)) {
        memcpy(p->states + cell, word_states, WORD_CELLS);
        memcpy(p->bytes + cell, word_indexes, WORD_CELLS);
        repeat(p->terms + cell, WORD_CELLS, held);
        return true;
    }
    for (unsigned i = 0; i < count; i++) {
        uint8_t known;
        if (is_known_byte(node, skipped + i, &known)) {
            store_known_byte(p, cell + i, known, tag);
            continue;
        }
        p->states[cell + i] = CELL_SYMBOLIC | CELL_PART | (tag ? CELL_TAGGED : 0);
        p->bytes[cell + i] = (uint8_t)(skipped + i);
        p->terms[cell + i] = held;
    }
    return true;
}

bool page_store(term_pool *pool, page *p, unsigned cell, tagged value)
{
    return value.value && store(pool, p, cell, value, 0, term_width(pool, value.value) / 8);
}

bool cells_store(term_pool *pool, trie *cells, uint64_t offset, uint64_t capacity, tagged value)
{
    unsigned bytes = term_width(pool, value.value) / 8;
    for (unsigned done = 0, count; done < bytes; done += count, offset += count) {
        count = page_portion(offset, bytes - done);
        page *p = cells_own_page(pool->heap, cells, offset, capacity);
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
        unsigned end = (unsigned)lesser(here.most % PAGE_BYTES + 1, page_size(p));
        for (unsigned cell = here.least % PAGE_BYTES; cell < end; cell++) {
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
        if (!p || offset % PAGE_BYTES + count > page_size(p) ||
            memchr(p->states + offset % PAGE_BYTES, 0, count))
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
    page *p = cells_own_page(h, cells, found, 0);
    if (p)
        memset(p->states + found % PAGE_BYTES, 0,
               lesser(here.most % PAGE_BYTES + 1, page_size(p)) - found % PAGE_BYTES);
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
