#include "native/executor/shadow.h"

#include <dlfcn.h>

#include "memory/access.h"
#include "native/executor/space.h"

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

bool is_shadow(const executor *ex, uint64_t address)
{
    if (!ex->engine->has_shadow || address < SHADOW_OFFSET || address >= FIRST_SLOT)
        return false;
    uint64_t shadowed = (address - SHADOW_OFFSET) << SHADOW_SHIFT;
    interval room;
    return shadowed < HOST_END ||
           (object_near(ex, shadowed, &room) && !object_near(ex, address, &room));
}

bool is_shadow_access(const executor *ex, value address)
{
    if (!ex->engine->has_shadow)
        return false;
    if (is_constant(address))
        return is_shadow(ex, address.bits);
    /* It is an address shifted right, plus an offset, so that its range starts at a shadow. */
    interval range = term_range(ex->machine.pool, address.symbolic);
    return !address.tag && range.most - range.least <= UINT64_MAX >> SHADOW_SHIFT &&
           is_shadow(ex, range.least);
}

/* No write to the host reaches the shadow, so the map of such writes has room to keep it. */
void note_shadow_write(executor *ex, value address, unsigned offset, unsigned bytes, value x)
{
    uint64_t at = address.bits + offset;
    if (is_constant(address) && is_constant(x) &&
        at - shadow_of(STACK_BOTTOM) < STACK_BYTES / GRANULE)
        memory_write_bytes(executor_memory(ex), &executor_path(ex)->host, ex->state.written_map, at,
                           (const uint8_t *)&x.bits, bytes);
}

void clear_red_zones(executor *ex, uint64_t from, uint64_t to)
{
    static const uint8_t zeros[PAGE_BYTES];
    for (uint64_t at = shadow_of(from); at < shadow_of(to); at += PAGE_BYTES)
        memory_write_bytes(executor_memory(ex), &executor_path(ex)->host, ex->state.written_map, at,
                           zeros, lesser(PAGE_BYTES, shadow_of(to) - at));
}

uint8_t shadow_byte(executor *ex, uint64_t address)
{
    uint64_t at = shadow_of(address);
    const page *cells =
        memory_page(executor_memory(ex), &executor_path(ex)->host, ex->state.written_map, at);
    return cells ? cells->bytes[at % PAGE_BYTES] : 0;
}
