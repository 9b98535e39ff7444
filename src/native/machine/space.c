#include "native/machine/space.h"

#include <string.h>

#include "memory/access.h"
#include "native/machine/shadow.h"

enum { STATIC_ALIGNMENT = 64, MOST_ERASED_IN_PLACE = 16 * PAGE_BYTES };

static object_id place_object(thread *t, const char *name, uint64_t address, uint64_t size,
                              backing contents)
{
    object_info info = {.name = name,
                        .size = word_term(t, size),
                        .capacity = size,
                        .storage = in_stack(address) ? STORAGE_STACK : STORAGE_STATIC,
                        .backing = contents,
                        .placed = true,
                        .only_constants = address == WRITTEN_MAP,
                        .address = address};
    object_id id = memory_add_object(thread_memory(t), &thread_path(t)->host, &info);
    stop_if_dead(t);
    return id;
}

void open_address_space(thread *t)
{
    resumable_state *s = &t->state;
    *s = (resumable_state){.stack_unused = STACK_BYTES, .stack_layered = NO_OFFSET};
    s->stack = memory_object_at(thread_memory(t), STACK_BOTTOM);
    if (s->stack) {
        s->statics = s->stack - 1;
        s->written_map = s->stack - 2;
        s->host = s->stack - 3;
        return;
    }
    s->host = place_object(t, "of the host", 0, HOST_END, BACKING_OUTSIDE);
    s->written_map = place_object(t, "of the engine", WRITTEN_MAP, HOST_END, BACKING_ZEROS);
    s->statics = place_object(t, "of the C library", STATICS_START, STATICS_BYTES, BACKING_ZEROS);
    s->stack = place_object(t, "stack", STACK_BOTTOM, STACK_BYTES, BACKING_ON_DEMAND);
}

value machine_static(machine *m, const char *name, uint64_t size)
{
    thread *t = thread_of(m);
    engine *e = t->engine;
    name = engine_intern(e, name);
    uint64_t *known = map_insert(engine_heap(e), &e->statics, (uintptr_t)name);
    stop_if_dead(t);
    if (!*known) {
        if (size >= STATICS_BYTES / 2 - e->statics_used)
            machine_give_up(m, "the models' static memory is used up");
        *known = STATICS_START + e->statics_used;
        e->statics_used += (size / STATIC_ALIGNMENT + 2) * STATIC_ALIGNMENT;
    }
    variable place = {.name = name, .start = *known, .size = size, .grip = GRIP_EXACT};
    return (value){place.start, TERM_NONE, variable_tag(e, &place)};
}

object_id object_near(const thread *t, uint64_t address, interval *room)
{
    if (!among_objects(address))
        return NO_OBJECT;
    uint64_t spacing = address >= FIRST_SLOT ? SLOT_BYTES : PLOT_BYTES;
    *room = interval_of_bytes(address - address % spacing, spacing);
    if (address >= FIRST_SLOT)
        return memory_object_at(thread_memory(t), address);
    object_id id = (object_id)((address - FIRST_PLOT) / PLOT_BYTES);
    const object_info *info = id ? memory_object(thread_memory(t), id) : NULL;
    return info && info->address == room->least + PLOT_MARGIN ? id : NO_OBJECT;
}

stretch stretch_at(thread *t, uint64_t address)
{
    interval room = {HOST_END, FIRST_SLOT - 1};
    object_id id = object_near(t, address, &room);
    if (id)
        return (stretch){id, memory_object(thread_memory(t), id)->address, room, true};
    if (in_stack(address))
        return (stretch){t->state.stack, STACK_BOTTOM, {STACK_BOTTOM, STACK_TOP - 1}, true};
    if (address - STATICS_START < STATICS_BYTES)
        return (stretch){t->state.statics, STATICS_START,
                         interval_of_bytes(STATICS_START, STATICS_BYTES), true};
    if (address >= HOST_END || among_objects(address))
        return (stretch){.addresses = room};
    image_mapping mapping = image_mapping_at(t->engine->image, address);
    stretch s = {.addresses = {mapping.start, mapping.end - 1}};
    if (mapping.permissions & MAY_READ) {
        s.object = t->state.host;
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

bool is_other_stack(thread *t, uint64_t address)
{
    stretch s = stretch_at(t, address - 1);
    return s.object && s.object != t->state.stack && s.writable;
}

void forget_pages(thread *t)
{
    if (++t->tlb_epoch < PAGE_BYTES)
        return;
    memset(t->readable, 0, sizeof t->readable);
    memset(t->writable, 0, sizeof t->writable);
    t->tlb_epoch = 1;
}

void forget_bounds(thread *t) { t->bounds_epoch += UINT64_C(1) << TERM_ID_BITS; }

void machine_forget_memory(machine *m)
{
    forget_pages(thread_of(m));
    forget_bounds(thread_of(m));
}

/* The object that holds a page, and the page's offset in it. */
static object_id locate_page(thread *t, uint64_t address, bool writing, uint64_t *offset)
{
    if (is_shadow(t, address))
        return NO_OBJECT;
    stretch s = stretch_at(t, address);
    *offset = address - s.base;
    if (s.object != t->state.host)
        return s.object;
    /* Between calls, the path must know which of the host's bytes it has written. */
    if (writing && (!s.writable || !t->whole_body))
        return NO_OBJECT;
    return image_page(t->engine->image, address) ? s.object : NO_OBJECT;
}

page *find_readable_page(thread *t, uint64_t address)
{
    uint64_t offset;
    object_id id = locate_page(t, address, false, &offset);
    page *found =
        id ? (page *)memory_page(thread_memory(t), &thread_path(t)->host, id, offset) : NULL;
    if (found)
        t->readable[tlb_index(address)] = (tlb_entry){tlb_key(t, address), found};
    return found;
}

page *find_writable_page(thread *t, uint64_t address)
{
    uint64_t offset;
    object_id id = locate_page(t, address, true, &offset);
    page *found = id ? memory_own_page(thread_memory(t), &thread_path(t)->host, id, offset) : NULL;
    if (found)
        t->readable[tlb_index(address)] = t->writable[tlb_index(address)] =
            (tlb_entry){tlb_key(t, address), found};
    return found;
}

region_id region_of_tag(const thread *t, term tag)
{
    const term_pool *pool = t->machine.pool;
    if (!term_is_const(pool, tag))
        return NO_REGION;
    region_id id = memory_region_of_tag(thread_memory(t), (uint32_t)term_value(pool, tag));
    return id && among_objects(
                     memory_object(thread_memory(t), memory_region(thread_memory(t), id)->object)
                         ->address)
               ? id
               : NO_REGION;
}

/* The part of a region that it has for every input. */
static void bound_region(const thread *t, region_id id, bounds_entry *entry)
{
    const term_pool *pool = t->machine.pool;
    const memory *m = thread_memory(t);
    const object_info *info = memory_object(m, memory_region(m, id)->object);
    if (info->freed != TERM_FALSE)
        return;
    uint64_t start = 0, end = UINT64_MAX;
    for (const region_info *r = memory_region(m, id); r; r = memory_region(m, r->enclosing)) {
        interval starts = term_range(pool, r->start);
        start = greater(start, starts.most);
        end = lesser(end, capped_sum(starts.least, term_range(pool, r->size).least));
    }
    entry->start = info->address + start;
    entry->size = end > start ? end - start : 0;
    entry->writable = info->read_only == TERM_FALSE;
}

const bounds_entry *find_bounds(thread *t, term tag)
{
    bounds_entry *entry = &t->bounds[tag % BOUNDS_ENTRIES];
    *entry = (bounds_entry){.key = t->bounds_epoch + tag};
    const variable *v = variable_of_tag(t->engine, tag);
    region_id region = v ? NO_REGION : region_of_tag(t, tag);
    if (region)
        bound_region(t, region, entry);
    else if (v)
        *entry = (bounds_entry){entry->key, v->start, v->size, v->frame, v->depth, true};
    else
        entry->key = 0; /* it may yet become a region's or a variable's */
    return entry;
}

void note_stack_layer(thread *t, interval addresses)
{
    addresses = interval_meet(addresses, (interval){STACK_BOTTOM, STACK_TOP - 1});
    if (interval_empty(addresses))
        return;
    note_stack_write(t, addresses.least);
    t->state.stack_layered = interval_hull(t->state.stack_layered, addresses);
}

void end_stack_below(thread *t, uint64_t address)
{
    resumable_state *s = &t->state;
    uint64_t from = STACK_BOTTOM + s->stack_unused;
    if (from >= address)
        return;
    s->stack_unused = address - STACK_BOTTOM;
    if (t->engine->has_shadow)
        clear_red_zones(t, from, address);
    if (s->stack_layered.least < address || address - from > MOST_ERASED_IN_PLACE) {
        /* From the bottom, so that it hides what earlier returns left, and they do not pile up. */
        memory_forget(thread_memory(t), &thread_path(t)->host, s->stack, 0, address - STACK_BOTTOM);
        s->stack_layered = interval_meet(s->stack_layered, (interval){address, UINT64_MAX});
        if (interval_empty(s->stack_layered))
            s->stack_layered = NO_OFFSET;
        forget_pages(t);
        return;
    }
    for (uint64_t count; from < address; from += count) {
        count = lesser(address - from, PAGE_BYTES - from % PAGE_BYTES);
        page *cells = writable_page(t, from);
        if (!cells)
            thread_stop(t);
        memset(cells->states + from % PAGE_BYTES, 0, count);
    }
}
