#include "native/bounds/frames.h"

#include "native/bounds/guarded.h"
#include "native/bounds/stack_blocks.h"
#include "native/executor/space.h"

/* Without optimisation or a canary, gcc gives anything smaller a slot of its own. */
enum { LEAST_SHARED_BYTES = 32 };

static image_frame_layout layout_of(executor *ex, size_t depth)
{
    const call_stack *s = &ex->state.calls;
    if (depth == 0 || depth >= s->frames.count)
        return (image_frame_layout){.optimized = true};
    uint64_t at = instruction_in_frame(ex, depth);
    if (role_at(ex, at) != MODULE_USER)
        return (image_frame_layout){.optimized = true};
    return image_locals(ex->engine->image, at);
}

variable variable_in_frame(const executor *ex, size_t depth, const char *name, interval bytes)
{
    variable v = variable_of(name, bytes, BINDING_UNBOUNDED);
    v.frame = ex->state.calls.frames.items[depth].identity;
    v.depth = (uint32_t)depth;
    return v;
}

static interval bytes_of(const image_local *local, uint64_t cfa)
{
    uint64_t gap = (cfa - local->pushed) & local->rounded_bits;
    return interval_of_bytes(cfa - gap + (uint64_t)local->offset, local->size);
}

/* A scalar that is only passing through may be a copy that lies inside something larger. */
static bool owns_slot(const image_local *local) { return !local->transient || local->aggregate; }

static const image_local *local_at(const image_local *locals, size_t count, uint64_t cfa,
                                   uint64_t address)
{
    const image_local *largest = NULL;
    for (const image_local *local = locals; count-- > 0; local++)
        if (owns_slot(local) && interval_has(bytes_of(local, cfa), address) &&
            (!largest || local->size > largest->size))
            largest = local;
    return largest;
}

/* An optimiser moves accesses out of their variable's scope, so the bounds take in all that share
 * the slot. Both of these may lie at (%rsp), and a store to `b` may come before its block opens:
 *
 *     { char a[8]; ... }  { char b[64]; ... }
 */
static void cover_sharers(variable *v, const image_frame_layout *layout, uint64_t cfa)
{
    for (size_t i = 0; i < layout->all_count; i++) {
        interval bytes = bytes_of(&layout->all[i], cfa);
        if (owns_slot(&layout->all[i]) && intervals_overlap(bytes, v->bytes))
            v->bytes = interval_hull(bytes, v->bytes);
    }
}

static bool is_written(executor *ex, uint64_t address)
{
    const page *cells = readable_page(ex, address);
    uint8_t state = cells ? page_state(cells, address % PAGE_BYTES) : 0;
    if (!state)
        return interval_has(ex->state.stack_layered, address); /* its data may be in a layer */
    term byte = state & CELL_SYMBOLIC ? page_value(ex->machine.pool, cells, address % PAGE_BYTES)
                                      : TERM_NONE;
    return !term_at(ex->machine.pool, byte)->uninitialized;
}

/* A compound literal or a temporary has no debug information, and may share a smaller variable's
 * slot. That shows as more room after the slot than its alignment explains, or as data in that
 * room, since padding is never written:
 *
 *     char a[20]; { f((char[32]){0}); } g(a);
 */
static void cover_nameless_sharer(executor *ex, occupant *found, const image_frame_layout *layout,
                                  const image_local *local, uint64_t cfa)
{
    variable *v = &found->variable, slot = *v;
    cover_sharers(&slot, layout, cfa);
    uint64_t end = interval_end(slot.bytes), next = cfa - layout->saved_bytes;
    if (local->rounded_bits)
        next = ((cfa - local->pushed) & ~(uint64_t)local->rounded_bits) - layout->saved_below_gap;
    uint64_t aligned_next = next & -(uint64_t)STACK_ALIGNMENT;
    for (size_t i = 0; i < layout->all_count; i++) {
        interval bytes = bytes_of(&layout->all[i], cfa);
        if (bytes.most >= end)
            next = lesser(next, bytes.least);
    }
    uint64_t alignment = interval_size(slot.bytes) < STACK_ALIGNMENT ? WORD_BYTES : STACK_ALIGNMENT;
    alignment = greater(alignment, local->rounded_bits + 1);
    /* Clang may keep a scalar's address for the slot's next use, which is yet to be written. */
    if ((layout->dense || found->aggregate) && lesser(next, aligned_next) < end + alignment)
        while (next > end && !is_written(ex, next - 1))
            next--;
    if (next > end)
        v->bytes.most = next - 1;
}

/* gcc lets any variable share, until it is first used. Clang does so only outside the variable's
 * block, but its debug information may stretch that. */
static bool may_share_with_nameless(const image_frame_layout *layout, const image_local *local)
{
    return layout->dense
               ? layout->optimized || layout->has_canary || local->size >= LEAST_SHARED_BYTES
               : layout->optimized && local->nested;
}

/* Before its declaration, whatever is in the slot of such a variable is something else. */
static bool is_yet_to_be_declared(executor *ex, size_t depth, const image_local *local)
{
    unsigned line = image_position_of(ex->engine->image, instruction_in_frame(ex, depth)).line;
    return line && line < local->line;
}

/* Data just after a variable is a literal's, unless a larger sharer of the slot has left it. */
static bool has_nameless_data_after(executor *ex, size_t depth, const image_frame_layout *layout,
                                    const image_local *local)
{
    uint64_t cfa = ex->state.calls.frames.items[depth].cfa;
    uint64_t end = interval_end(bytes_of(local, cfa));
    for (const image_local *other = layout->all; other < layout->all + layout->all_count; other++)
        if (interval_has(bytes_of(other, cfa), end) &&
            (other->offset != local->offset || !is_yet_to_be_declared(ex, depth, other)))
            return false;
    return is_written(ex, end);
}

/* The register with the frame's address leads to all the arguments on the stack, and to no one. */
void note_realigned_frame(machine *m, const instruction *self)
{
    executor *ex = executor_of(m);
    call_stack *calls = &ex->state.calls;
    value *arguments = &cpu_of(m)->registers[self->immediate];
    uint64_t cfa = top_frame(calls)->cfa;
    if (arguments->bits != cfa || calls->frames.count < 2)
        return;
    change_top_frame(calls)->realigned_base = stack_pointer(ex) - FRAME_POINTER_DEPTH;
    variable callers = frame_area(ex, calls->frames.count - 2, cfa);
    callers.bytes.least = return_slot(top_frame(calls));
    arguments->tag = variable_tag(ex->engine, &callers);
}

variable frame_area(const executor *ex, size_t depth, uint64_t address)
{
    const call_stack *s = &ex->state.calls;
    const frame *f = &s->frames.items[depth];
    uint64_t start =
        depth + 1 < s->frames.count ? s->frames.items[depth + 1].cfa : live_stack_start(ex);
    uint64_t end = depth ? return_slot(f) : f->cfa;
    for (const stack_seam *seam = ex->state.seams; seam < ex->state.seams + MOST_SEAMS; seam++) {
        if (seam->frame != f->identity || f->identity == ex->state.probed_frame)
            continue;
        if (seam->address > address)
            end = lesser(end, seam->address);
        else
            start = greater(start, seam->address);
    }
    return variable_in_frame(ex, depth, NULL, interval_before(start, end));
}

static bool find_local(executor *ex, size_t depth, const image_frame_layout *layout,
                       uint64_t address, occupant *out)
{
    if (layout->count == 0)
        return false;
    uint64_t cfa = ex->state.calls.frames.items[depth].cfa;
    const image_local *local = local_at(layout->locals, layout->count, cfa, address);
    if (!local)
        return false;
    const char *name = local->name ? local->name : "on the stack";
    *out = (occupant){.variable = variable_in_frame(ex, depth, name, bytes_of(local, cfa)),
                      .aggregate = local->aggregate,
                      .unoptimized = !layout->optimized,
                      .parameter = local->offset >= 0,
                      .nested = local->nested};
    bool may_share = may_share_with_nameless(layout, local);
    if (layout->optimized || (may_share && (is_yet_to_be_declared(ex, depth, local) ||
                                            has_nameless_data_after(ex, depth, layout, local))))
        cover_sharers(&out->variable, layout, cfa);
    if (!layout->optimized)
        out->variable.scope = local->block;
    if (may_share)
        cover_nameless_sharer(ex, out, layout, local, cfa);
    /* Its address may then be that of the other, and so is not exact. */
    out->unoptimized &= interval_size(out->variable.bytes) == local->size;
    return true;
}

/* Narrows an area to the gap between the variables on either side of `address`. */
static void keep_between_locals(interval *area, const image_frame_layout *layout, uint64_t cfa,
                                uint64_t address)
{
    for (size_t i = 0; i < layout->count; i++) {
        interval bytes = bytes_of(&layout->locals[i], cfa);
        if (!owns_slot(&layout->locals[i]))
            continue;
        if (bytes.least > address)
            area->most = lesser(area->most, bytes.least - 1);
        else
            area->least = greater(area->least, interval_end(bytes));
    }
}

/* A temporary or a compound literal is in no list, but padding is never written. */
static bool holds_nameless_data(executor *ex, const image_frame_layout *layout, uint64_t address)
{
    return layout->optimized && is_written(ex, address) &&
           address < ex->state.calls.frames.items[frame_holding(&ex->state.calls, address)].cfa -
                         layout->saved_bytes;
}

bool find_undescribed_area(executor *ex, uint64_t address, variable *area)
{
    size_t depth = frame_holding(&ex->state.calls, address);
    if (ex->engine->has_shadow || ex->state.calls.frames.items[depth].newest_block ||
        layout_of(ex, depth).described || layout_of(ex, depth + 1).described)
        return false;
    *area = frame_area(ex, depth, address);
    return interval_has(area->bytes, address);
}

occupant occupant_in_stack(executor *ex, uint64_t address)
{
    size_t depth = frame_holding(&ex->state.calls, address);
    occupant found;
    if (guarded_occupant(ex, address, &found))
        return !in_checked_code(ex) && !ex->model && is_frame_header(ex, address)
                   ? (occupant){.variable = NO_VARIABLE}
                   : found;
    found = (occupant){.aggregate = true};
    if (stack_block_near(ex, depth, address, false, &found.variable))
        return found;
    image_frame_layout layout = layout_of(ex, depth);
    if (find_local(ex, depth, &layout, address, &found))
        return found;
    /* A function's arguments lie in its caller's frame. */
    image_frame_layout callee = layout_of(ex, depth + 1);
    if (find_local(ex, depth + 1, &callee, address, &found))
        return found;

    uint64_t cfa = ex->state.calls.frames.items[depth].cfa;
    found = (occupant){.variable = frame_area(ex, depth, address),
                       .unoptimized = !layout.optimized,
                       .padding = layout.complete &&
                                  !local_at(layout.all, layout.all_count, cfa, address) &&
                                  !holds_nameless_data(ex, &layout, address)};
    interval *bytes = &found.variable.bytes;
    if (!interval_has(*bytes, address))
        return (occupant){.variable = NO_VARIABLE, .padding = found.padding};
    keep_between_locals(bytes, &layout, cfa, address);
    /* Unoptimised code keeps nothing of the program's from its frame pointer on. */
    uint64_t frame_pointer = cfa - FRAME_POINTER_DEPTH;
    if (!layout.optimized && address < frame_pointer)
        bytes->most = lesser(bytes->most, frame_pointer - 1);
    return found;
}
