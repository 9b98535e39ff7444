#include "native/executor/lifetimes.h"

#include "native/executor/shadow.h"
#include "native/executor/space.h"

enum { MOST_SCANNED_BYTES = 4096 };

uint64_t instruction_in_frame(const executor *ex, size_t depth)
{
    const call_stack *s = &ex->state.calls;
    return depth + 1 < s->frames.count ? s->frames.items[depth + 1].return_address - 1
                                       : ex->current->address;
}

bool frame_is_in_scope(const executor *ex, uint32_t depth, interval scope)
{
    return interval_has(scope, instruction_in_frame(ex, depth));
}

static bool block_is_listed(executor *ex, const variable *made)
{
    term tag = ex->state.calls.frames.items[made->depth].newest_block;
    for (const variable *v; (v = variable_of_tag(ex->engine, tag)); tag = v->earlier_block)
        if (v->bytes.least >= made->bytes.least)
            return intervals_equal(v->bytes, made->bytes) && v->size == made->size;
    return false;
}

lifetime variable_lifetime(executor *ex, const variable *v)
{
    if (!variable_is_live(ex, v))
        return FRAME_RETURNED;
    bool ended =
        v->depth &&
        (!frame_is_in_scope(ex, v->depth, v->scope) || (v->is_block && !block_is_listed(ex, v)) ||
         (v->is_marked && shadow_byte(ex, v->bytes.least) == SHADOW_BLOCK_ENDED));
    return ended ? BLOCK_ENDED : VARIABLE_LIVE;
}

static void let_out(executor *ex, uint64_t address, size_t depth)
{
    call_stack *s = &ex->state.calls;
    const frame *f = &s->frames.items[depth];
    if (depth > 0 && !f->escaped && (!in_stack(address) || address >= f->cfa))
        change_frame(s, depth)->escaped = true;
}

void note_escape(executor *ex, uint64_t address, value x)
{
    const call_stack *s = &ex->state.calls;
    const variable *v = variable_of_tag(ex->engine, x.tag);
    if (is_constant(x)) {
        let_out(ex, address, frame_holding(s, x.bits));
    } else if (v) {
        let_out(ex, address, variable_is_live(ex, v) ? v->depth : 0);
    } else if (!term_is_const(ex->machine.pool, x.tag)) {
        interval range = term_range(ex->machine.pool, x.symbolic);
        for (size_t depth = 1; depth < s->frames.count; depth++)
            if (intervals_overlap(range, (interval){STACK_BOTTOM, s->frames.items[depth].cfa}))
                let_out(ex, address, depth);
    }
}

void note_copy_from_stack(executor *ex, uint64_t to, uint64_t from, uint64_t size)
{
    uint64_t end = lesser(from + lesser(size, MOST_SCANNED_BYTES), STACK_TOP);
    for (uint64_t at = (from + WORD_BYTES - 1) & -(uint64_t)WORD_BYTES; at < end;
         at += WORD_BYTES) {
        const page *cells = readable_page(ex, at);
        tagged word;
        if (cells && cells->states[at % PAGE_BYTES] & CELL_TAGGED &&
            page_load(ex->machine.pool, cells, at % PAGE_BYTES, WORD_BYTES, &word))
            note_stored_pointer(ex, to, value_of_tagged(ex->machine.pool, word));
    }
    /* Rather than look through the rest, take it that it points into every frame. */
    for (size_t depth = 1; size > MOST_SCANNED_BYTES && depth < ex->state.calls.frames.count;
         depth++)
        let_out(ex, to, depth);
}

static bool has_own_tag(const variable *v) { return v->binding == BINDING_EXACT && v->origin; }

bool may_be_an_end(const executor *ex, term tag, const variable *v)
{
    size_t at = has_own_tag(v) ? engine_state_find_start(&ex->state, tag) : MOST_STARTS;
    return at < MOST_STARTS && !ex->state.starts[at];
}

interval open_alternative(const executor *ex, term tag, const variable *v)
{
    size_t at = has_own_tag(v) ? engine_state_find_start(&ex->state, tag) : MOST_STARTS;
    return at < MOST_STARTS && ex->state.starts[at] ? NO_OFFSET : v->alternative;
}
