/* A pointer that was loaded or chosen is a choice among simpler ones, with the same conditions in
 * its value and its tag. Taking both apart together gives each target an offset of its own, often a
 * constant. What cannot be taken apart is compared with every region that it may name. */
#include "memory/pointer.h"

#include "expr/lookup.h"
#include "memory/object.h"
#include "memory/tagged.h"
#include "support/map.h"

enum { MOST_SPLITS = 2048, MOST_SPLIT_DEPTH = 48, MOST_SUM_DEPTH = 3 };

typedef struct {
    const memory *m;
    term_pool *pool;
    interval range;
    targets *out;
    map index_of_region;
    unsigned splits;
    bool failed;
} resolver;

/* A range that contradicts the term's own comes from a guard that the path rules out. */
static interval tightened(const term_pool *pool, term t, interval range)
{
    interval both = interval_meet(term_range(pool, t), range);
    return interval_empty(both) ? term_range(pool, t) : both;
}

static target make_target(const resolver *r, term guard, region_id region, term address,
                          interval addresses)
{
    target t = {guard, region, NO_OBJECT, address, addresses, 0};
    if (region) {
        t.object = memory_region(r->m, region)->object;
        uint64_t base = memory_object(r->m, t.object)->address;
        t.offset = term_is_const(r->pool, address)
                       ? term_const(r->pool, 64, term_value(r->pool, address) - base)
                       : term_sub(r->pool, address, term_const(r->pool, 64, base));
        t.range = interval_shifted(addresses, -base);
    }
    t.range = tightened(r->pool, t.offset, t.range);
    return t;
}

static void add_target(resolver *r, term guard, region_id region, term address, interval addresses)
{
    if (guard == TERM_FALSE || r->failed)
        return;
    target t = make_target(r, guard, region, address, addresses);
    const uint64_t *index = map_find(&r->index_of_region, region);
    heap *h = r->pool->heap;
    if (index) {
        target *same = &r->out->items[*index];
        t.offset = term_ite(r->pool, guard, t.offset, same->offset);
        t.guard = term_or(r->pool, same->guard, guard);
        t.range = interval_hull(same->range, t.range);
        *same = t;
    } else if ((guard != TERM_TRUE && !map_set(h, &r->index_of_region, region, r->out->count)) ||
               !vector_push(h, r->out, t)) {
        r->failed = true;
    }
    r->failed |= !t.guard || !t.offset;
}

/* Gives the object those of the inputs in `*rest` whose address it holds. */
static void claim(resolver *r, term *rest, object_id id, term address, interval addresses)
{
    term_pool *pool = r->pool;
    const object_info *info = memory_object(r->m, id);
    interval held = object_addresses(info);
    if (!intervals_overlap(held, addresses))
        return;
    term inside = TERM_TRUE;
    if (!interval_holds(held, addresses)) {
        term into = term_sub(pool, address, term_const(pool, 64, held.least));
        inside = term_ule(pool, into, term_const(pool, 64, held.most - held.least));
    }
    add_target(r, term_and(pool, *rest, inside), info->whole, address,
               interval_meet(held, addresses));
    *rest = term_and(pool, *rest, term_not(pool, inside));
}

static void resolve_address(resolver *r, term guard, term address)
{
    interval addresses = tightened(r->pool, address, r->range);
    if (addresses.least == addresses.most) {
        object_id id = memory_object_at(r->m, addresses.least);
        add_target(r, guard, id ? memory_object(r->m, id)->whole : NO_REGION, address, addresses);
        return;
    }
    object_id id = r->m->state ? r->m->state->last_placed : NO_OBJECT;
    for (; id && guard != TERM_FALSE; id = object_find(r->m, id)->earlier_placed)
        claim(r, &guard, id, address, addresses);
    if (addresses.most >= FIRST_SLOT) {
        uint64_t last = (addresses.most - FIRST_SLOT) / SLOT_BYTES + 1;
        id = (object_id)((greater(addresses.least, FIRST_SLOT) - FIRST_SLOT) / SLOT_BYTES) + 1;
        for (; id <= lesser(last, memory_object_count(r->m)) && guard != TERM_FALSE; id++)
            if (!memory_object(r->m, id)->placed)
                claim(r, &guard, id, address, addresses);
    }
    add_target(r, guard, NO_REGION, address, addresses);
}

typedef VECTOR(uint32_t) numbers;

/* Lists the values of a choice among constants. Returns false for any other term. */
static bool list_constants(resolver *r, term choice, numbers *values)
{
    heap *h = r->pool->heap;
    numbers pending = {0};
    map seen = {0};
    bool listed = vector_push(h, &pending, choice);
    while (listed && pending.count) {
        term t = vector_pop(&pending);
        const term_node *node = term_at(r->pool, t);
        if (map_find(&seen, t))
            continue;
        if (node->op == OP_CONST)
            listed = vector_push(h, values, (uint32_t)node->value);
        else
            listed = node->op == OP_ITE && vector_push(h, &pending, node->operands[2]) &&
                     vector_push(h, &pending, node->operands[1]);
        listed = listed && map_set(h, &seen, t, 0);
    }
    vector_free(h, &pending);
    map_free(h, &seen);
    return listed;
}

static void resolve_any_tag(resolver *r, term guard, tagged pointer)
{
    term_pool *pool = r->pool;
    numbers values = {0};
    bool listed = list_constants(r, pointer.tag, &values);
    size_t count = listed ? values.count : memory_region_count(r->m);
    term untagged = guard;
    for (size_t i = 0; i < count && !r->failed; i++) {
        uint32_t tag = listed ? values.items[i] : region_tag((region_id)i + 1);
        region_id region = memory_region_of_tag(r->m, tag);
        if (!region)
            continue;
        term named = term_eq(pool, pointer.tag, term_const(pool, TAG_BITS, tag));
        add_target(r, term_and(pool, guard, named), region, pointer.value, r->range);
        untagged = term_and(pool, untagged, term_not(pool, named));
    }
    /* If every value names a region, then nothing is left, whether or not the term shows it. */
    bool all_named = listed;
    for (size_t i = 0; i < values.count; i++)
        all_named = all_named && memory_region_of_tag(r->m, values.items[i]);
    vector_free(pool->heap, &values);
    if (!all_named)
        resolve_address(r, untagged, pointer.value);
}

static bool is_sum(const term_node *node) { return node->op == OP_ADD || node->op == OP_SUB; }

/* The condition of a choice at the top of a term or of one of its addends; or TERM_NONE. */
static term first_condition(const term_pool *pool, term t, unsigned depth)
{
    const term_node *node = term_at(pool, t);
    if (node->op == OP_ITE)
        return node->operands[0];
    if (!is_sum(node) || depth == MOST_SUM_DEPTH)
        return TERM_NONE;
    term left = first_condition(pool, node->operands[0], depth + 1);
    return left ? left : first_condition(pool, node->operands[1], depth + 1);
}

/* A term that equals `t` wherever the condition has the given truth. */
static term given(term_pool *pool, term t, term condition, bool truth, unsigned depth)
{
    term_node node = *term_at(pool, t);
    if (node.op == OP_ITE && node.operands[0] == condition)
        return node.operands[truth ? 1 : 2];
    if (!is_sum(&node) || depth == MOST_SUM_DEPTH)
        return t;
    term left = given(pool, node.operands[0], condition, truth, depth + 1);
    term right = given(pool, node.operands[1], condition, truth, depth + 1);
    return term_binary(pool, (term_op)node.op, left, right);
}

term pointer_split(term_pool *pool, tagged pointer, tagged sides[2])
{
    term condition = first_condition(pool, pointer.tag ? pointer.tag : pointer.value, 0);
    for (int truth = 0; condition && truth < 2; truth++) {
        sides[truth].value = given(pool, pointer.value, condition, truth, 0);
        sides[truth].tag = pointer.tag ? given(pool, pointer.tag, condition, truth, 0) : TERM_NONE;
    }
    return condition;
}

static bool within_one_slot(interval addresses)
{
    return addresses.least >= FIRST_SLOT &&
           addresses.least / SLOT_BYTES == addresses.most / SLOT_BYTES;
}

static void resolve(resolver *r, term guard, tagged pointer, unsigned depth)
{
    term_pool *pool = r->pool;
    r->failed |= !guard || !pointer.value;
    if (guard == TERM_FALSE || r->failed)
        return;
    if (term_is_const(pool, pointer.tag)) {
        region_id region = memory_region_of_tag(r->m, (uint32_t)term_value(pool, pointer.tag));
        if (region) {
            add_target(r, guard, region, pointer.value, r->range);
            return;
        }
        pointer.tag = TERM_NONE;
    }
    tagged sides[2];
    term condition = TERM_NONE;
    if (depth < MOST_SPLIT_DEPTH && r->splits < MOST_SPLITS &&
        (pointer.tag || !within_one_slot(tightened(pool, pointer.value, r->range))))
        condition = pointer_split(pool, pointer, sides);
    if (!condition) {
        if (pointer.tag)
            resolve_any_tag(r, guard, pointer);
        else
            resolve_address(r, guard, pointer.value);
        return;
    }
    r->splits++;
    for (int truth = 0; truth < 2; truth++) {
        r->failed |= pointer.tag && !sides[truth].tag;
        term chosen = truth ? condition : term_not(pool, condition);
        resolve(r, term_and(pool, guard, chosen), sides[truth], depth + 1);
    }
}

bool pointer_resolve(const memory *m, const memory_host *host, tagged pointer, interval range,
                     targets *out)
{
    resolver r = {.m = m, .pool = host->pool, .range = range, .out = out};
    out->count = 0;
    pointer.value = term_expand(host->pool, pointer.value);
    resolve(&r, TERM_TRUE, pointer, 0);
    map_free(host->pool->heap, &r.index_of_region);
    if (r.failed)
        out->count = 0;
    if (out->count == 1)
        out->items[0].guard = TERM_TRUE;
    return !r.failed;
}

static extent region_extent(const memory *m, term_pool *pool, region_id id)
{
    term tag = term_const(pool, TAG_BITS, region_tag(id));
    if (!id)
        return (extent){tag, term_const(pool, 64, 0), term_const(pool, 64, 0)};
    const region_info *region = memory_region(m, id);
    term address = term_const(pool, 64, memory_object(m, region->object)->address);
    return (extent){tag, term_add(pool, address, region->start), region->size};
}

extent targets_extent(const memory *m, const memory_host *host, const targets *list)
{
    term_pool *pool = host->pool;
    extent all = region_extent(m, pool, list->count ? list->items[0].region : NO_REGION);
    for (size_t i = 1; i < list->count; i++) {
        term guard = list->items[i].guard;
        extent one = region_extent(m, pool, list->items[i].region);
        all.tag = term_ite(pool, guard, one.tag, all.tag);
        all.base = term_ite(pool, guard, one.base, all.base);
        all.size = term_ite(pool, guard, one.size, all.size);
    }
    return all;
}
