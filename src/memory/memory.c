#include "memory/memory.h"

#include "memory/demand.h"
#include "memory/object.h"
#include "support/hash.h"

/* Regions never change, so they can share a leaf at little cost. */
enum { REGIONS_IN_A_LEAF = 8 };

typedef struct {
    shared shared;
    region_info infos[REGIONS_IN_A_LEAF];
} stored_regions;

static void *copy_regions(heap *h, const void *leaf)
{
    stored_regions *r = heap_alloc_sized(h, sizeof *r);
    if (r)
        *r = leaf ? *(const stored_regions *)leaf : (stored_regions){0};
    return r;
}

static void destroy_regions(heap *h, void *leaf)
{
    heap_free_sized(h, leaf, sizeof(stored_regions));
}

static void mark_regions(const void *leaf, term_pool *pool, uint32_t round)
{
    (void)round;
    const stored_regions *r = leaf;
    for (const region_info *info = r->infos; info < r->infos + REGIONS_IN_A_LEAF; info++) {
        if (info->size) {
            term_mark(pool, info->start);
            term_mark(pool, info->size);
        }
    }
}

static void *copy_object(heap *h, const void *leaf)
{
    stored_object *o = heap_alloc_sized(h, sizeof *o);
    if (o) {
        *o = leaf ? *(const stored_object *)leaf : (stored_object){0};
        o->contents = contents_share(&o->contents);
        o->demands = trie_share(&o->demands);
    }
    return o;
}

static void destroy_object(heap *h, void *leaf)
{
    stored_object *o = leaf;
    contents_release(h, &o->contents);
    trie_release(h, &o->demands, &demand_leaves);
    heap_free_sized(h, o, sizeof *o);
}

static void mark_object(const void *leaf, term_pool *pool, uint32_t round)
{
    const stored_object *o = leaf;
    term_mark(pool, o->info.size);
    term_mark(pool, o->info.freed);
    term_mark(pool, o->info.read_only);
    contents_mark(&o->contents, pool, round);
    trie_mark(&o->demands, &demand_leaves, pool, round);
}

static const leaf_kind region_leaves = {copy_regions, destroy_regions, mark_regions};
const leaf_kind object_leaves = {copy_object, destroy_object, mark_object};

memory memory_share(const memory *m)
{
    if (m->state)
        m->state->shared.references++;
    return *m;
}

void memory_release(heap *h, memory *m)
{
    if (m->state && !--m->state->shared.references) {
        trie_release(h, &m->state->objects, &object_leaves);
        trie_release(h, &m->state->regions, &region_leaves);
        heap_free(h, m->state);
    }
    m->state = NULL;
}

void memory_mark(const memory *m, term_pool *pool, uint32_t round)
{
    if (!m->state)
        return;
    trie_mark(&m->state->objects, &object_leaves, pool, round);
    trie_mark(&m->state->regions, &region_leaves, pool, round);
}

static memory_state *own_state(memory *m, heap *h)
{
    memory_state *old = m->state;
    if (old && old->shared.references == 1)
        return old;
    memory_state *state = heap_copy(h, old ? old : &(memory_state){0}, sizeof *state);
    if (!state)
        return NULL;
    if (old)
        old->shared.references--;
    state->shared = SHARED_NEW;
    state->objects = trie_share(&state->objects);
    state->regions = trie_share(&state->regions);
    return m->state = state;
}

stored_object *object_own(memory *m, heap *h, object_id id)
{
    memory_state *state = own_state(m, h);
    return state ? trie_own(h, &state->objects, &object_leaves, id) : NULL;
}

region_id memory_add_region(memory *m, const memory_host *host, const region_info *info)
{
    heap *h = host->pool->heap;
    memory_state *state = info->start && info->size ? own_state(m, h) : NULL;
    if (!state)
        return NO_REGION;
    if (state->region_count == UINT32_MAX) {
        h->exhausted = true;
        return NO_REGION;
    }
    region_id id = state->region_count + 1;
    stored_regions *r = trie_own(h, &state->regions, &region_leaves, id / REGIONS_IN_A_LEAF);
    if (!r)
        return NO_REGION;
    r->infos[id % REGIONS_IN_A_LEAF] = *info;
    return state->region_count = id;
}

object_id memory_add_object(memory *m, const memory_host *host, const object_info *info)
{
    heap *h = host->pool->heap;
    object_id id = memory_object_count(m) + 1;
    if (id > MOST_OBJECTS) {
        h->exhausted = true;
        return NO_OBJECT;
    }
    region_info whole = {.name = info->name,
                         .object = id,
                         .start = term_const(host->pool, 64, 0),
                         .size = info->size};
    region_id region = memory_add_region(m, host, &whole);
    if (!region)
        return NO_OBJECT;
    stored_object *o = object_own(m, h, id);
    if (!o) {
        m->state->region_count--;
        return NO_OBJECT;
    }
    o->info = *info;
    o->info.whole = region;
    o->info.freed = o->info.read_only = TERM_FALSE;
    o->contents.valid = EVERY_OFFSET;
    if (info->placed) {
        o->earlier_placed = m->state->last_placed;
        m->state->last_placed = id;
    } else {
        o->info.address = FIRST_SLOT + (id - 1) * SLOT_BYTES + SLOT_MARGIN;
    }
    return m->state->object_count = id;
}

uint32_t memory_object_count(const memory *m) { return m->state ? m->state->object_count : 0; }
uint32_t memory_region_count(const memory *m) { return m->state ? m->state->region_count : 0; }

const object_info *memory_object(const memory *m, object_id id)
{
    const stored_object *o = object_find(m, id);
    return o ? &o->info : NULL;
}

const region_info *memory_region(const memory *m, region_id id)
{
    if (!id || id > memory_region_count(m))
        return NULL;
    const stored_regions *r = trie_find(&m->state->regions, id / REGIONS_IN_A_LEAF);
    return &r->infos[id % REGIONS_IN_A_LEAF];
}

interval object_addresses(const object_info *info)
{
    if (!info->placed)
        return interval_of_bytes(info->address - SLOT_MARGIN, SLOT_BYTES);
    if (!info->capacity)
        return NO_OFFSET;
    return interval_meet(interval_of_bytes(info->address, info->capacity),
                         (interval){NULL_REACH, FIRST_SLOT - 1});
}

object_id memory_object_at(const memory *m, uint64_t address)
{
    if (address >= FIRST_SLOT) {
        object_id id = (object_id)((address - FIRST_SLOT) / SLOT_BYTES) + 1;
        const object_info *info = memory_object(m, id);
        return info && !info->placed ? id : NO_OBJECT;
    }
    object_id id = m->state ? m->state->last_placed : NO_OBJECT;
    while (id) {
        const stored_object *o = object_find(m, id);
        if (interval_holds(object_addresses(&o->info), (interval){address, address}))
            break;
        id = o->earlier_placed;
    }
    return id;
}

/* A Feistel network that is its own inverse and keeps zero. With rounds of multiplication and
 * shifts instead, sums of tags are tags ten times as often as by chance. */
static uint32_t scramble(uint32_t x)
{
    x ^= (uint32_t)hash_word(x & UINT16_MAX) << 16;
    x ^= (uint16_t)hash_word(x >> 16 << 16);
    return x ^ (uint32_t)hash_word(x & UINT16_MAX) << 16;
}

uint32_t region_tag(region_id id) { return scramble(id); }

region_id memory_region_of_tag(const memory *m, uint32_t tag)
{
    region_id id = scramble(tag);
    return id <= memory_region_count(m) ? id : NO_REGION;
}

void memory_set_contents(memory *m, const memory_host *host, object_id id, object_id from)
{
    stored_object *o = object_own(m, host->pool->heap, id);
    if (!o)
        return;
    contents_release(host->pool->heap, &o->contents);
    o->contents =
        from ? contents_share(&object_find(m, from)->contents) : (contents){.valid = EVERY_OFFSET};
}

void memory_free_object(memory *m, const memory_host *host, object_id id, term guard)
{
    stored_object *o = object_own(m, host->pool->heap, id);
    term freed = o ? term_or(host->pool, o->info.freed, guard) : TERM_NONE;
    if (!freed)
        return;
    o->info.freed = freed;
    if (freed == TERM_TRUE)
        contents_release(host->pool->heap, &o->contents);
}

void memory_protect_object(memory *m, const memory_host *host, object_id id, term guard)
{
    stored_object *o = object_own(m, host->pool->heap, id);
    term read_only = o ? term_or(host->pool, o->info.read_only, guard) : TERM_NONE;
    if (read_only)
        o->info.read_only = read_only;
}
