#include "native/executor/shadow.h"

#include <dlfcn.h>
#include <string.h>

#include "memory/access.h"
#include "native/executor/space.h"

static bool is_shadow_of_stack(uint64_t at)
{
    return at - shadow_of(STACK_BOTTOM) < STACK_BYTES / GRANULE;
}

bool process_has_sanitizer(void)
{
    void *process = dlopen(NULL, RTLD_LAZY);
    bool found = process && dlsym(process, "__asan_report_error");
    if (process)
        dlclose(process);
    dlerror();
    return found;
}

bool is_shadow(executor *ex, uint64_t address)
{
    if (!ex->engine->has_sanitizer)
        return ex->engine->has_shadow && is_shadow_of_stack(address);
    if (address < SHADOW_OFFSET || address >= FIRST_SLOT)
        return false;
    uint64_t shadowed = (address - SHADOW_OFFSET) << SHADOW_SHIFT;
    interval room;
    /* The shadow of a late object's slot may fall on the stack, or on a library. */
    return shadowed < HOST_END ||
           (object_near(ex, shadowed, &room) && !stretch_at(ex, address).object);
}

bool is_shadow_access(executor *ex, value address)
{
    if (!ex->engine->has_shadow)
        return false;
    if (is_constant(address))
        return is_shadow(ex, address.bits);
    if (!ex->engine->has_sanitizer)
        return false;
    /* It is an address shifted right, plus an offset, so that its range starts at a shadow. */
    interval range = term_range(ex->machine.pool, address.symbolic);
    return !address.tag && range.most - range.least <= UINT64_MAX >> SHADOW_SHIFT &&
           is_shadow(ex, range.least);
}

/* No write to the host reaches the shadow, so the map of such writes has room to keep it. */
static void write_marks(executor *ex, uint64_t at, const uint8_t *marks, size_t count)
{
    memory_write_bytes(executor_memory(ex), &executor_path(ex)->host, ex->state.written_map, at,
                       marks, count);
}

static void note_marks(executor *ex, uint64_t at, const uint8_t *marks, size_t count)
{
    write_marks(ex, at, marks, count);
    forget_bounds(ex);
    uint64_t address = (at - SHADOW_OFFSET) << SHADOW_SHIFT;
    ex->state.lowest_marked = lesser(ex->state.lowest_marked, address);
    if (marks[0] != SHADOW_LEFT_RED_ZONE)
        return;
    call_stack *calls = &ex->state.calls;
    frame *f = change_frame(calls, frame_holding(calls, address));
    f->sanitized = f->sanitized ? lesser(f->sanitized, address) : address;
}

bool note_shadow_write(executor *ex, value address, unsigned offset, unsigned bytes, value x)
{
    uint64_t at = address.bits + offset;
    if (!is_constant(address) || !is_shadow_of_stack(at))
        return false;
    if (is_constant(x))
        note_marks(ex, at, (const uint8_t *)&x.bits, bytes);
    return true;
}

void fill_shadow(executor *ex, uint64_t at, uint8_t mark, uint64_t count)
{
    uint8_t marks[PAGE_BYTES];
    memset(marks, mark, sizeof marks);
    for (uint64_t done = 0; done < count && is_shadow_of_stack(at + done); done += PAGE_BYTES)
        note_marks(ex, at + done, marks, lesser(PAGE_BYTES, count - done));
}

void clear_red_zones(executor *ex, uint64_t from, uint64_t to)
{
    static const uint8_t zeros[PAGE_BYTES];
    for (uint64_t at = shadow_of(from); at < shadow_of(to); at += PAGE_BYTES)
        write_marks(ex, at, zeros, lesser(PAGE_BYTES, shadow_of(to) - at));
}

uint8_t shadow_byte(executor *ex, uint64_t address)
{
    uint64_t at = shadow_of(address);
    const page *cells =
        memory_page(executor_memory(ex), &executor_path(ex)->host, ex->state.written_map, at);
    return cells ? cells->bytes[at % PAGE_BYTES] : 0;
}
