#include "native/executor/space.h"
#include "native/executor/host_memory.h"

#include <string.h>

#include "memory/access.h"
#include "native/executor/shadow.h"

enum { STATIC_ALIGNMENT = 64, MOST_ERASED_IN_PLACE = 16 * PAGE_BYTES };

static object_id add_fixed_object(executor *ex, const char *name, uint64_t address, uint64_t size,
                                  backing contents)
{
    object_info info = {.name = name,
                        .size = word_term(ex, size),
                        .capacity = size,
                        .storage = in_stack(address) ? STORAGE_STACK : STORAGE_STATIC,
                        .backing = contents,
                        .placed = true,
                        .only_constants = address == WRITTEN_MAP,
                        .address = address};
    object_id id = memory_add_object(executor_memory(ex), &executor_path(ex)->host, &info);
    stop_if_dead(ex);
    return id;
}

void open_address_space(executor *ex)
{
    engine_state *s = &ex->state;
    s->stack = memory_object_at(executor_memory(ex), STACK_BOTTOM);
    if (s->stack) {
        s->statics = s->stack - 1;
        s->written_map = s->stack - 2;
        s->host = s->stack - 3;
        return;
    }
    s->host = add_fixed_object(ex, "of the host", 0, HOST_END, BACKING_OUTSIDE);
    s->written_map = add_fixed_object(ex, "of the engine", WRITTEN_MAP, HOST_END, BACKING_ZEROS);
    s->statics =
        add_fixed_object(ex, "of the C library", STATICS_START, STATICS_BYTES, BACKING_ZEROS);
    s->stack = add_fixed_object(ex, "stack", STACK_BOTTOM, STACK_BYTES, BACKING_ON_DEMAND);
}

value machine_static(machine *m, const char *name, uint64_t size)
{
    executor *ex = executor_of(m);
    engine *e = ex->engine;
    name = engine_intern(e, name);
    uint64_t *known = map_insert(engine_heap(e), &e->statics, (uintptr_t)name);
    stop_if_dead(ex);
    if (!*known) {
        if (size >= STATICS_BYTES / 2 - e->statics_used)
            machine_give_up(m, "the models' static memory is used up");
        *known = STATICS_START + e->statics_used;
        e->statics_used += (size / STATIC_ALIGNMENT + 2) * STATIC_ALIGNMENT;
    }
    variable made = variable_of(name, interval_of_bytes(*known, size), BINDING_EXACT);
    return (value){*known, TERM_NONE, variable_tag(e, &made)};
}

value machine_notes(machine *m, const char *name, uint64_t size)
{
    return constant(machine_static(m, name, size).bits - STATICS_START + NOTES_START);
}

object_id object_near(const executor *ex, uint64_t address, interval *room)
{
    if (!among_objects(address))
        return NO_OBJECT;
    uint64_t spacing = address >= FIRST_SLOT ? SLOT_BYTES : PLOT_BYTES;
    *room = interval_of_bytes(address - address % spacing, spacing);
    if (address >= FIRST_SLOT)
        return memory_object_at(executor_memory(ex), address);
    object_id id = (object_id)((address - FIRST_PLOT) / PLOT_BYTES);
    const object_info *info = id ? memory_object(executor_memory(ex), id) : NULL;
    return info && info->address == room->least + PLOT_MARGIN ? id : NO_OBJECT;
}

stretch stretch_at(executor *ex, uint64_t address)
{
    interval room = {HOST_END, FIRST_SLOT - 1};
    object_id id = object_near(ex, address, &room);
    if (id)
        return (stretch){id, memory_object(executor_memory(ex), id)->address, room, true};
    if (in_stack(address))
        return (stretch){ex->state.stack, STACK_BOTTOM, {STACK_BOTTOM, STACK_TOP - 1}, true};
    if (address - STATICS_START < STATICS_BYTES)
        return (stretch){ex->state.statics, STATICS_START,
                         interval_of_bytes(STATICS_START, STATICS_BYTES), true};
    if (address >= HOST_END || among_objects(address))
        return (stretch){.addresses = room};
    image_mapping mapping = image_mapping_at(ex->engine->image, address);
    stretch s = {.addresses = mapping.addresses};
    /* A wild pointer is no less so for leading into the shadow. */
    if (mapping.permissions & MAY_READ &&
        !(ex->engine->has_shadow && address - SHADOW_OFFSET < SHADOW_BYTES)) {
        s.object = ex->state.host;
        s.writable = mapping.permissions & MAY_WRITE;
        return s;
    }
    /* The kernel knows nothing of the engine's own addresses. */
    if (address < FIRST_PLOT)
        s.addresses.most = lesser(s.addresses.most, FIRST_PLOT - 1);
    else if (address >= STACK_TOP)
        s.addresses = interval_meet(s.addresses, (interval){STACK_TOP, HOST_END - 1});
    else if (address >= STATICS_START)
        s.addresses = (interval){STATICS_START + STATICS_BYTES, STACK_BOTTOM - 1};
    else
        s.addresses = interval_meet(
            s.addresses, (interval){FIRST_PLOT + PLOT_COUNT * PLOT_BYTES, STATICS_START - 1});
    return s;
}

bool is_other_stack(executor *ex, uint64_t address)
{
    stretch s = stretch_at(ex, address - 1);
    return s.object && s.object != ex->state.stack && s.writable;
}

void forget_pages(executor *ex)
{
    ex->caches.lowest_stack_page = STACK_TOP;
    if (++ex->caches.tlb_epoch < PAGE_BYTES)
        return;
    for (uint64_t *rows = &ex->caches.used_rows; *rows; *rows &= *rows - 1) {
        size_t first = (size_t)__builtin_ctzll(*rows) * TLB_ROW_ENTRIES;
        memset(&ex->caches.readable[first], 0, TLB_ROW_ENTRIES * sizeof(tlb_entry));
        memset(&ex->caches.writable[first], 0, TLB_ROW_ENTRIES * sizeof(tlb_entry));
    }
    ex->caches.tlb_epoch = 1;
}

void forget_pages_of(executor *ex, object_id id)
{
    enum { MOST_FORGOTTEN_SINGLY = 128 * PAGE_BYTES };
    const object_info *info = memory_object(executor_memory(ex), id);
    uint64_t end = info->address + info->capacity;
    uint64_t at = id == ex->state.stack ? ex->caches.lowest_stack_page : info->address;
    if (end - at > MOST_FORGOTTEN_SINGLY) {
        forget_pages(ex);
        return;
    }
    if (id == ex->state.stack)
        ex->caches.lowest_stack_page = STACK_TOP;
    for (; at < end; at += PAGE_BYTES)
        ex->caches.readable[tlb_index(at)].key = ex->caches.writable[tlb_index(at)].key = 0;
}

void forget_bounds(executor *ex)
{
    ex->caches.bounds_epoch += UINT64_C(1) << TERM_ID_BITS;
    ex->caches.has_parts = false;
}

void forget_object(executor *ex, object_id id)
{
    forget_pages_of(ex, id);
    region_id whole = memory_object(executor_memory(ex), id)->whole;
    term tag = term_const(ex->machine.pool, TAG_BITS, region_tag(whole));
    ex->caches.bounds[tag % BOUNDS_ENTRIES].key = ex->caches.meant[tag % BOUNDS_ENTRIES].key = 0;
    if (ex->caches.has_parts || !tag)
        forget_bounds(ex);
}

void machine_forget_memory(machine *m)
{
    forget_pages(executor_of(m));
    forget_bounds(executor_of(m));
    image_hold_modules(executor_of(m)->engine->image, true); /* the host may have loaded more */
}

bool is_watched(const executor *ex, stretch s, uint64_t last, bool writing)
{
    const memory_watch *w = &ex->state.watch;
    if (s.object == ex->state.host && s.writable && w->has_reads)
        return true;
    if (!writing || s.object > w->last_object)
        return false;
    return s.object == ex->state.stack ? last >= w->stack_from
                                       : s.object != ex->state.statics || last < NOTES_START;
}

/* The object that holds a page, and the page's offset in it. */
static object_id locate_page(executor *ex, uint64_t address, bool writing, uint64_t *offset)
{
    if (is_shadow(ex, address))
        return NO_OBJECT;
    stretch s = stretch_at(ex, address);
    *offset = address - s.base;
    /* The stack is watched through its variables' bounds, as the newest frames share pages. */
    if (s.object != ex->state.stack && is_watched(ex, s, address, writing))
        return NO_OBJECT;
    if (s.object != ex->state.host)
        return s.object;
    /* Between calls, the path must know which of the host's bytes it has written. */
    if (writing && (!s.writable || !ex->whole_body))
        return NO_OBJECT;
    return image_page(ex->engine->image, address) ? s.object : NO_OBJECT;
}

/* Only the pages that forget_pages_of() would find are remembered. */
static void remember_page(executor *ex, object_id id, uint64_t address, page *found, bool writing)
{
    uint64_t start = address - address % PAGE_BYTES;
    if (id == ex->state.stack) {
        ex->caches.lowest_stack_page = lesser(ex->caches.lowest_stack_page, start);
    } else if (id != ex->state.host) {
        const object_info *info = memory_object(executor_memory(ex), id);
        if (start - info->address >= info->capacity)
            return;
    }
    tlb_entry entry = {tlb_key(ex, address), found};
    ex->caches.used_rows |= UINT64_C(1) << tlb_index(address) / TLB_ROW_ENTRIES;
    ex->caches.readable[tlb_index(address)] = entry;
    if (writing)
        ex->caches.writable[tlb_index(address)] = entry;
}

page *find_readable_page(executor *ex, uint64_t address)
{
    uint64_t offset;
    object_id id = locate_page(ex, address, false, &offset);
    page *found =
        id ? (page *)memory_page(executor_memory(ex), &executor_path(ex)->host, id, offset) : NULL;
    if (found)
        remember_page(ex, id, address, found, false);
    return found;
}

page *find_writable_page(executor *ex, uint64_t address)
{
    uint64_t offset;
    object_id id = locate_page(ex, address, true, &offset);
    page *found =
        id ? memory_own_page(executor_memory(ex), &executor_path(ex)->host, id, offset) : NULL;
    if (found && id == ex->state.host)
        note_written_page(ex->engine, address);
    if (found)
        remember_page(ex, id, address, found, true);
    return found;
}

region_id region_of_tag(const executor *ex, term tag)
{
    const term_pool *pool = ex->machine.pool;
    if (!term_is_const(pool, tag))
        return NO_REGION;
    region_id id = memory_region_of_tag(executor_memory(ex), (uint32_t)term_value(pool, tag));
    return id && among_objects(memory_object(executor_memory(ex),
                                             memory_region(executor_memory(ex), id)->object)
                                   ->address)
               ? id
               : NO_REGION;
}

/* The part of a region that it has for every input. */
static void bound_region(executor *ex, region_id id, bounds_entry *entry)
{
    const term_pool *pool = ex->machine.pool;
    const memory *m = executor_memory(ex);
    const object_info *info = memory_object(m, memory_region(m, id)->object);
    if (info->freed != TERM_FALSE)
        return;
    ex->caches.has_parts |= id != info->whole;
    uint64_t start = 0, end = UINT64_MAX;
    for (const region_info *r = memory_region(m, id); r; r = memory_region(m, r->enclosing)) {
        interval starts = term_range(pool, r->start);
        start = greater(start, starts.most);
        end = lesser(end, capped_sum(starts.least, term_range(pool, r->size).least));
    }
    entry->bytes = interval_of_bytes(info->address + start, end > start ? end - start : 0);
    entry->writable = info->read_only == TERM_FALSE;
}

bounds_entry bounds_of_variable(executor *ex, term tag, const variable *v)
{
    bounds_entry entry = {ex->caches.bounds_epoch + tag,
                          v->bytes,
                          v->frame,
                          v->depth,
                          !(ex->state.watch.stack_from && in_stack(v->bytes.least) &&
                            v->bytes.most >= ex->state.watch.stack_from),
                          !intervals_equal(v->scope, EVERY_OFFSET),
                          v->scope};
    if (v->size)
        entry.bytes =
            interval_of_bytes(v->bytes.least, term_range(ex->machine.pool, v->size).least);
    /* In both cases the answer may soon be another, so it is not kept. */
    if (may_be_an_end(ex, tag, v) ||
        ((v->is_block || v->is_marked) && variable_lifetime(ex, v) != VARIABLE_LIVE))
        return (bounds_entry){.bytes = NO_OFFSET};
    return entry;
}

const bounds_entry *find_bounds(executor *ex, term tag)
{
    bounds_entry *entry = &ex->caches.bounds[tag % BOUNDS_ENTRIES];
    *entry = (bounds_entry){.key = ex->caches.bounds_epoch + tag, .bytes = NO_OFFSET};
    const variable *v = variable_of_tag(ex->engine, tag);
    region_id region = v ? NO_REGION : region_of_tag(ex, tag);
    if (region)
        bound_region(ex, region, entry);
    else if (v)
        *entry = bounds_of_variable(ex, tag, v);
    else
        entry->key = 0; /* it may yet become a region's or a variable's */
    return entry;
}

void note_stack_layer(executor *ex, interval addresses)
{
    addresses = interval_meet(addresses, (interval){STACK_BOTTOM, STACK_TOP - 1});
    if (interval_empty(addresses))
        return;
    note_stack_write(ex, addresses.least);
    ex->state.stack_layered = interval_hull(ex->state.stack_layered, addresses);
}

static NOT_INLINED void erase_stack(executor *ex, uint64_t address)
{
    engine_state *s = &ex->state;
    uint64_t from = STACK_BOTTOM + s->stack_unused;
    s->stack_unused = address - STACK_BOTTOM;
    if (ex->engine->has_shadow && ex->state.lowest_marked < address) {
        clear_red_zones(ex, ex->state.lowest_marked, address);
        ex->state.lowest_marked = address;
    }
    if (s->stack_layered.least < address || address - from > MOST_ERASED_IN_PLACE) {
        /* From the bottom, so that it hides what earlier returns left, and they do not pile up. */
        memory_forget(executor_memory(ex), &executor_path(ex)->host, s->stack, 0,
                      address - STACK_BOTTOM);
        s->stack_layered = interval_meet(s->stack_layered, (interval){address, UINT64_MAX});
        if (interval_empty(s->stack_layered))
            s->stack_layered = NO_OFFSET;
        forget_pages_of(ex, s->stack);
        return;
    }
    for (uint64_t count; from < address; from += count) {
        count = lesser(address - from, PAGE_BYTES - from % PAGE_BYTES);
        page *cells = writable_page(ex, from);
        if (!cells)
            executor_stop(ex);
        memset(cells->states + from % PAGE_BYTES, 0, count);
    }
}

/* Most frames are small, and lie in one page that is at hand. */
void end_stack_below(executor *ex, uint64_t address)
{
    engine_state *s = &ex->state;
    uint64_t from = STACK_BOTTOM + s->stack_unused;
    if (from >= address)
        return;
    const tlb_entry *entry = &ex->caches.writable[tlb_index(from)];
    if (entry->key != tlb_key(ex, address - 1) || address - from > PAGE_BYTES ||
        s->stack_layered.least < address || ex->engine->has_shadow) {
        erase_stack(ex, address);
        return;
    }
    s->stack_unused = address - STACK_BOTTOM;
    memset(entry->page->states + from % PAGE_BYTES, 0, address - from);
}
