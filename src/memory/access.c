#include "memory/access.h"

#include <string.h>

#include "memory/demand.h"
#include "memory/gather.h"
#include "memory/pile.h"
#include "memory/read.h"
#include "memory/tagged.h"

/* Where it pays to work on cells at once rather than to add a layer. */
enum {
    WORD_BYTES = 8,           /* a copy or fill this short is a load and a store */
    MOST_READ_BYTES = 64,     /* a copy whose source has to be worked out byte by byte */
    MOST_SETTLED_BYTES = 256, /* an operation that gives each cell a condition */
    MOST_MOVED_BYTES = 4096,  /* a copy or fill of plain cells */
    MOST_CHOICE_DEPTH = 8,
    MOST_SKIPPED_LAYERS = 16
};

/* A target's share of an access. */
typedef struct {
    term guard;
    object_id object;
    split_offset at;
    uint64_t room; /* the most bytes that can lie from there on */
} site;

/* Returns false if no input can have `bytes` bytes at the target. */
static bool locate(const memory *m, const term_pool *pool, const target *t, uint64_t bytes, site *s)
{
    if (!t->region || t->guard == TERM_FALSE || !t->guard || !t->offset)
        return false;
    const object_info *info = memory_object(m, t->object);
    if (info->capacity < bytes || info->freed == TERM_TRUE)
        return false;
    interval range = interval_meet(t->range, (interval){0, info->capacity - bytes});
    split_offset at = offset_split(pool, t->offset, 0, range);
    uint64_t end = t->end ? lesser(t->end, info->capacity) : info->capacity;
    *s = (site){t->guard, t->object, at, greater(end, at.range.least + bytes) - at.range.least};
    return !interval_empty(at.range);
}

/* Takes a choice between offsets apart, since the outside between them may be too vast to list. */
static tagged read_choices(memory *m, const memory_host *host, object_id object, split_offset at,
                           unsigned bytes, unsigned depth)
{
    term_node choice = *term_at(host->pool, at.base);
    if (choice.op != OP_ITE || depth == MOST_CHOICE_DEPTH ||
        at.range.most - at.range.least < PAGE_BYTES)
        return object_read(m, host, object, at, bytes, false);
    split_offset first = offset_split(host->pool, choice.operands[1], at.shift, at.range);
    split_offset second = offset_split(host->pool, choice.operands[2], at.shift, at.range);
    if (interval_empty(first.range) && interval_empty(second.range))
        return (tagged){term_const(host->pool, 8 * bytes, 0), TERM_NONE};
    if (interval_empty(first.range) || interval_empty(second.range))
        return read_choices(m, host, object, interval_empty(first.range) ? second : first, bytes,
                            depth + 1);
    tagged then = read_choices(m, host, object, first, bytes, depth + 1);
    tagged otherwise = read_choices(m, host, object, second, bytes, depth + 1);
    return tagged_ite(host->pool, choice.operands[0], then, otherwise);
}

static tagged read_site(memory *m, const memory_host *host, const site *s, unsigned bytes)
{
    if (s->at.base && memory_object(m, s->object)->backing == BACKING_OUTSIDE)
        return read_choices(m, host, s->object, s->at, bytes, 0);
    return object_read(m, host, s->object, s->at, bytes, s->guard == TERM_TRUE);
}

tagged memory_read(memory *m, const memory_host *host, const targets *from, unsigned bytes)
{
    tagged value = {TERM_NONE, TERM_NONE};
    bool found = false;
    for (size_t i = 0; i < from->count; i++) {
        site s;
        if (!locate(m, host->pool, &from->items[i], bytes, &s))
            continue;
        tagged here = read_site(m, host, &s, bytes);
        value = found ? tagged_ite(host->pool, s.guard, here, value) : here;
        found = true;
    }
    return found ? value : (tagged){term_const(host->pool, 8 * bytes, 0), TERM_NONE};
}

tagged memory_read_at(memory *m, const memory_host *host, object_id object, uint64_t offset,
                      unsigned bytes)
{
    return object_read(m, host, object, offset_at(offset), bytes, true);
}

static tagged read_byte(memory *m, const memory_host *host, const site *s, unsigned index)
{
    site byte = *s;
    byte.at = offset_after(s->at, index);
    return read_site(m, host, &byte, 1);
}

/* Whether the bytes have one and the same tag, so that reading them as a whole loses none. */
static bool tagged_alike(memory *m, const memory_host *host, const site *s, unsigned bytes)
{
    term tag = bytes > 1 ? read_byte(m, host, s, 0).tag : TERM_NONE;
    for (unsigned i = 1; i < bytes; i++)
        if (read_byte(m, host, s, i).tag != tag)
            return false;
    return true;
}

static void store(memory *m, term_pool *pool, object_id object, uint64_t offset, tagged value)
{
    stored_object *o = object_own(m, pool->heap, object);
    if (o)
        cells_store(pool, &o->contents.cells, offset, o->info.capacity, value);
}

static layer layer_at(const term_pool *pool, layer_kind kind, const site *s, length n)
{
    interval span = interval_meet(interval_touched(s->at.range, n.most),
                                  interval_of_bytes(s->at.range.least, s->room));
    bool opaque = s->guard == TERM_TRUE && !s->at.base && term_is_const(pool, n.size);
    return (layer){.kind = kind,
                   .guard = s->guard,
                   .size = n.size,
                   .at = s->at,
                   .span = span,
                   .opaque = opaque};
}

/* Replaces the newest layer with the cells that it makes. */
static void settle(memory *m, const memory_host *host, object_id object, interval span)
{
    for (uint64_t offset = span.least; offset <= span.most; offset++)
        store(m, host->pool, object, offset,
              object_read(m, host, object, offset_at(offset), 1, false));
    stored_object *o = object_own(m, host->pool->heap, object);
    if (o)
        contents_pop(host->pool->heap, &o->contents);
}

/* Whether each cell of a layer is one cheap choice, which asks for no byte on demand. */
static bool worth_settling(const memory *m, const stored_object *o, const layer *l)
{
    if (l->opaque || l->at.base || l->branching || o->info.backing == BACKING_ON_DEMAND ||
        l->span.most - l->span.least >= MOST_SETTLED_BYTES)
        return false;
    return l->kind != LAYER_COPY ||
           memory_object(m, l->source_object)->backing != BACKING_ON_DEMAND;
}

static void apply(memory *m, const memory_host *host, object_id object, const layer *operation)
{
    stored_object *o = object_own(m, host->pool->heap, object);
    if (o && operation->size && contents_push(host->pool->heap, &o->contents, operation) &&
        worth_settling(m, o, o->contents.below))
        settle(m, host, object, operation->span);
}

static void write_site(memory *m, const memory_host *host, const site *s, tagged value)
{
    term_pool *pool = host->pool;
    unsigned bytes = term_width(pool, value.value) / 8;
    if (!s->at.base && s->guard == TERM_TRUE) {
        store(m, pool, s->object, s->at.shift, value);
        return;
    }
    value.tag = tag_or_none(pool, value.tag);
    const stored_object *o = object_find(m, s->object);
    if (!s->at.base &&
        (o->info.backing != BACKING_ON_DEMAND ||
         cells_all_present(&o->contents.cells, s->at.shift, bytes)) &&
        tagged_alike(m, host, s, bytes)) {
        tagged old = read_site(m, host, s, bytes);
        store(m, pool, s->object, s->at.shift, tagged_ite(pool, s->guard, value, old));
        return;
    }
    layer write = layer_at(pool, LAYER_WRITE, s, (length){term_const(pool, 64, bytes), bytes});
    write.value = value;
    pile_add(pool, &object_find(m, s->object)->contents, &write);
    apply(m, host, s->object, &write);
}

void memory_write(memory *m, const memory_host *host, const targets *to, tagged value)
{
    site s;
    for (size_t i = 0; value.value && i < to->count; i++)
        if (locate(m, host->pool, &to->items[i], term_width(host->pool, value.value) / 8, &s))
            write_site(m, host, &s, value);
}

void memory_write_bytes(memory *m, const memory_host *host, object_id object, uint64_t offset,
                        const uint8_t *bytes, size_t size)
{
    for (unsigned count; size; size -= count, offset += count, bytes += count) {
        count = page_portion(offset, size);
        page *p = object_own_page(m, host->pool->heap, object, offset);
        if (!p)
            return;
        memcpy(p->bytes + offset % PAGE_BYTES, bytes, count);
        memset(p->states + offset % PAGE_BYTES, CELL_CONSTANT, count);
    }
}

/* Tightens the length, and returns the fewest bytes that matter: 0 if it does nothing at all. */
static uint64_t measure(const term_pool *pool, length *n)
{
    interval sizes = term_range(pool, n->size);
    n->most = lesser(n->most, sizes.most);
    return n->size && n->most ? greater(sizes.least, 1) : 0;
}

static void fill_site(memory *m, const memory_host *host, const site *s, tagged byte, length n)
{
    term_pool *pool = host->pool;
    layer fill = layer_at(pool, LAYER_FILL, s, n);
    fill.value = byte;
    if (fill.opaque && n.most <= MOST_MOVED_BYTES) {
        uint64_t offset = s->at.shift;
        for (unsigned count; n.most; n.most -= count, offset += count) {
            count = page_portion(offset, n.most);
            page *p = object_own_page(m, pool->heap, s->object, offset);
            if (!p || !page_fill(pool, p, offset % PAGE_BYTES, count, byte))
                return;
        }
    } else if (term_is_const(pool, n.size) && n.most <= WORD_BYTES) {
        tagged word = byte;
        for (unsigned i = 1; i < n.most; i++)
            word = tagged_append(pool, word, i, byte);
        if (word.value)
            write_site(m, host, s, word);
    } else {
        apply(m, host, s->object, &fill);
    }
}

void memory_fill(memory *m, const memory_host *host, const targets *to, term byte, length n)
{
    uint64_t least = measure(host->pool, &n);
    site s;
    for (size_t i = 0; byte && least && i < to->count; i++)
        if (locate(m, host->pool, &to->items[i], least, &s))
            fill_site(m, host, &s, (tagged){byte, TERM_NONE}, n);
}

/* Copies up to a page's worth, all of it read before any is written. */
static bool move_piece(memory *m, const memory_host *host, const site *to, const site *from,
                       uint64_t skipped, unsigned size)
{
    scratch_page piece;
    uint64_t source = from->at.shift + skipped, offset = to->at.shift + skipped;
    gather_cells(m, host, from->object, source, size, &piece);
    for (unsigned i = 0; i < size; i++)
        if (!piece.page.states[i] &&
            !page_fill(host->pool, &piece.page, i, 1,
                       object_read(m, host, from->object, offset_at(source + i), 1, false)))
            return false;
    heap *h = host->pool->heap;
    for (unsigned done = 0, count; done < size; done += count, offset += count) {
        count = page_portion(offset, size - done);
        page *p = object_own_page(m, h, to->object, offset);
        if (!p || !page_copy(h, p, offset % PAGE_BYTES, &piece.page, done, count))
            return false;
    }
    return true;
}

static void move_cells(memory *m, const memory_host *host, const site *to, const site *from,
                       uint64_t size)
{
    bool backwards = to->object == from->object && to->at.shift > from->at.shift;
    for (uint64_t done = 0; done < size; done += PAGE_BYTES) {
        unsigned count = (unsigned)lesser(size - done, PAGE_BYTES);
        if (!move_piece(m, host, to, from, backwards ? size - done - count : done, count))
            return;
    }
}

static bool cheap_to_move(const stored_object *source, uint64_t offset, uint64_t size)
{
    if (size > MOST_MOVED_BYTES)
        return false;
    return size <= MOST_READ_BYTES || cells_all_present(&source->contents.cells, offset, size) ||
           (source->info.backing != BACKING_ON_DEMAND && !source->contents.below);
}

static void copy_site(memory *m, const memory_host *host, const site *to, const site *from,
                      length n)
{
    heap *h = host->pool->heap;
    n.most = lesser(n.most, from->room);
    layer copy = layer_at(host->pool, LAYER_COPY, to, n);
    if (copy.opaque && !from->at.base &&
        cheap_to_move(object_find(m, from->object), from->at.shift, n.most)) {
        move_cells(m, host, to, from, n.most);
        return;
    }
    if (term_is_const(host->pool, n.size) && n.most <= WORD_BYTES &&
        tagged_alike(m, host, from, (unsigned)n.most)) {
        tagged word = read_site(m, host, from, (unsigned)n.most);
        if (word.value)
            write_site(m, host, to, word);
        return;
    }
    stored_object *source = object_own(m, h, from->object);
    if (!source)
        return;
    source->lent = source->generation + 1;
    copy.source_object = from->object;
    copy.from = from->at;
    copy.source = contents_share(&source->contents);
    copy.source.valid = layer_at(host->pool, LAYER_COPY, from, n).span;
    apply(m, host, to->object, &copy);
    contents_release(h, &copy.source);
}

/* No input meets the guards of two pairs, so one pair's writes cannot disturb another's reads. */
void memory_copy(memory *m, const memory_host *host, const targets *to, const targets *from,
                 length n)
{
    uint64_t least = measure(host->pool, &n);
    for (size_t i = 0; least && i < to->count; i++) {
        for (size_t j = 0; j < from->count; j++) {
            site destination, source;
            if (!locate(m, host->pool, &to->items[i], least, &destination) ||
                !locate(m, host->pool, &from->items[j], least, &source))
                continue;
            destination.guard = term_and(host->pool, destination.guard, source.guard);
            if (destination.guard && destination.guard != TERM_FALSE)
                copy_site(m, host, &destination, &source, n);
        }
    }
}

/* Whether, without their cells, the bytes would be unwritten ones that nothing has read. */
static bool untouched_below(const stored_object *o, interval span)
{
    const layer *l = o->contents.below;
    for (unsigned skipped = 0; l && !intervals_overlap(l->span, span); l = l->before.below)
        if (++skipped == MOST_SKIPPED_LAYERS)
            return false;
    if (l ? l->kind != LAYER_FORGET || !interval_holds(l->span, span)
          : o->info.backing != BACKING_ON_DEMAND)
        return false;
    return !demand_exposed(o, l ? l->generation : 0, span);
}

void memory_forget(memory *m, const memory_host *host, object_id object, uint64_t offset,
                   uint64_t size)
{
    term_pool *pool = host->pool;
    stored_object *o = size ? object_own(m, pool->heap, object) : NULL;
    if (!o)
        return;
    if (untouched_below(o, interval_of_bytes(offset, size))) {
        cells_erase(pool->heap, &o->contents.cells, interval_of_bytes(offset, size));
        return;
    }
    site s = {TERM_TRUE, object, offset_at(offset), size};
    layer forget = layer_at(pool, LAYER_FORGET, &s, (length){term_const(pool, 64, size), size});
    forget.generation = ++o->generation;
    apply(m, host, object, &forget);
}
