#include "native/machine/shadow.h"

#include <dlfcn.h>

#include "memory/access.h"
#include "native/machine/space.h"

#define SHADOW_OFFSET UINT64_C(0x7fff8000)

enum { SHADOW_SHIFT = 3, GRANULE = 1 << SHADOW_SHIFT };
enum { LEFT_RED_ZONE = 0xf1, RIGHT_RED_ZONE = 0xf3 };

static uint64_t shadow_of(uint64_t address) { return (address >> SHADOW_SHIFT) + SHADOW_OFFSET; }

bool process_has_shadow(void)
{
    void *process = dlopen(NULL, RTLD_LAZY);
    bool found = process && dlsym(process, "__asan_init");
    if (process)
        dlclose(process);
    dlerror();
    return found;
}

bool is_shadow(const thread *t, uint64_t address)
{
    if (!t->engine->has_shadow || address < SHADOW_OFFSET || address >= FIRST_SLOT)
        return false;
    uint64_t shadowed = (address - SHADOW_OFFSET) << SHADOW_SHIFT;
    interval room;
    return shadowed < HOST_END ||
           (object_near(t, shadowed, &room) && !object_near(t, address, &room));
}

bool is_shadow_access(const thread *t, value address)
{
    if (!t->engine->has_shadow)
        return false;
    if (is_constant(address))
        return is_shadow(t, address.bits);
    /* It is an address shifted right, plus an offset, so that its range starts at a shadow. */
    interval range = term_range(t->machine.pool, address.symbolic);
    return !address.tag && range.most - range.least <= UINT64_MAX >> SHADOW_SHIFT &&
           is_shadow(t, range.least);
}

/* No write to the host reaches the shadow, so the map of such writes has room to keep it. */
void note_shadow_write(thread *t, value address, unsigned offset, unsigned bytes, value x)
{
    uint64_t at = address.bits + offset;
    if (is_constant(address) && is_constant(x) &&
        at - shadow_of(STACK_BOTTOM) < STACK_BYTES / GRANULE)
        memory_write_bytes(thread_memory(t), &thread_path(t)->host, t->state.written_map, at,
                           (const uint8_t *)&x.bits, bytes);
}

void clear_red_zones(thread *t, uint64_t from, uint64_t to)
{
    static const uint8_t zeros[PAGE_BYTES];
    for (uint64_t at = shadow_of(from); at < shadow_of(to); at += PAGE_BYTES)
        memory_write_bytes(thread_memory(t), &thread_path(t)->host, t->state.written_map, at, zeros,
                           lesser(PAGE_BYTES, shadow_of(to) - at));
}

static uint8_t shadow_byte(thread *t, uint64_t address)
{
    uint64_t at = shadow_of(address);
    const page *cells =
        memory_page(thread_memory(t), &thread_path(t)->host, t->state.written_map, at);
    return cells ? cells->bytes[at % PAGE_BYTES] : 0;
}

static bool is_red_zone(uint8_t mark) { return mark >= LEFT_RED_ZONE && mark <= RIGHT_RED_ZONE; }

bool bound_by_red_zones(thread *t, uint64_t address, variable *area)
{
    uint64_t start = address - address % GRANULE, limit = area->start + area->size;
    if (shadow_byte(t, address) == LEFT_RED_ZONE) {
        area->size = 0;
        return true;
    }
    while (start > area->start && is_red_zone(shadow_byte(t, start)))
        start -= GRANULE;
    uint64_t end = start;
    while (start > area->start && !is_red_zone(shadow_byte(t, start - GRANULE)))
        start -= GRANULE;
    while (end < limit && !is_red_zone(shadow_byte(t, end)))
        end += GRANULE;
    if (start <= area->start || end >= limit || end == start ||
        shadow_byte(t, start - GRANULE) == RIGHT_RED_ZONE || shadow_byte(t, end) == LEFT_RED_ZONE)
        return false;
    uint8_t used = shadow_byte(t, end - GRANULE);
    area->start = start;
    area->size = end - start - (used > 0 && used < GRANULE ? GRANULE - used : 0);
    return true;
}
