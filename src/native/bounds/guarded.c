#include "native/bounds/guarded.h"

#include <string.h>

#include "native/bounds/frames.h"
#include "native/bounds/stack_blocks.h"
#include "native/executor/shadow.h"
#include "native/executor/space.h"
#include "native/image/sanitizers.h"

/* The header holds a magic number, the address of the description, and that of the function. */
enum { DESCRIPTION_AT = WORD_BYTES };

static const sanitized_frame *description_of(executor *ex, const frame *f)
{
    uint64_t at = f->sanitized + DESCRIPTION_AT, text;
    const page *cells = f->sanitized ? readable_page(ex, at) : NULL;
    if (!cells || !(page_state(cells, at % PAGE_BYTES) & CELL_CONSTANT))
        return NULL;
    memcpy(&text, cells->bytes + at % PAGE_BYTES, sizeof text);
    return image_sanitized_frame(ex->engine->image, text);
}

static bool frame_is_checked(executor *ex, size_t depth)
{
    return depth > 0 &&
           image_function_at(ex->engine->image, instruction_in_frame(ex, depth)).checked;
}

bool is_in_checked_frame(executor *ex, uint64_t address)
{
    return in_stack(address) && frame_is_checked(ex, frame_holding(&ex->state.calls, address));
}

static bool find_in_frame(executor *ex, uint64_t address, variable *out)
{
    size_t depth = frame_holding(&ex->state.calls, address);
    const frame *f = &ex->state.calls.frames.items[depth];
    if (f->newest_block && frame_is_checked(ex, depth) &&
        stack_block_near(ex, depth, address, true, out))
        return true;
    const sanitized_frame *described = address >= f->sanitized ? description_of(ex, f) : NULL;
    if (!described)
        return false;
    int64_t offset = (int64_t)(address - f->sanitized);
    const image_local *local = described->locals, *last = local + described->count - 1;
    while (local < last && offset - local->offset - (int64_t)local->size > local[1].offset - offset)
        local++;
    if (local == last && offset > last->offset + (int64_t)last->size && !shadow_byte(ex, address))
        return false;
    *out =
        variable_in_frame(ex, depth, local->name,
                          interval_of_bytes(f->sanitized + (uint64_t)local->offset, local->size));
    out->is_marked = frame_is_checked(ex, depth);
    return true;
}

static bool find_guarded(executor *ex, uint64_t address, variable *out)
{
    if (!ex->engine->has_shadow)
        return false;
    if (in_stack(address))
        return find_in_frame(ex, address, out);
    image_global global;
    if (!image_checked_global(ex->engine->image, address, &global))
        return false;
    *out = variable_of(global.name, global.addresses, BINDING_UNBOUNDED);
    return true;
}

bool guarded_occupant(executor *ex, uint64_t address, occupant *out)
{
    *out = (occupant){.aggregate = true, .guarded = true};
    return find_guarded(ex, address, &out->variable) && !interval_empty(out->variable.bytes);
}

bool guarded_variable_of(executor *ex, uint64_t pointer, variable *out)
{
    if (!find_guarded(ex, pointer, out) || pointer - out->bytes.least > interval_size(out->bytes))
        return false;
    out->binding = BINDING_EXACT;
    return !interval_empty(out->bytes);
}

bool is_frame_header(executor *ex, uint64_t address)
{
    return ex->engine->has_shadow && in_stack(address) &&
           shadow_byte(ex, address) == SHADOW_LEFT_RED_ZONE;
}
