#include "native/loops/arrays.h"

#include "memory/object.h"
#include "native/executor/space.h"

static uint64_t caller_at(executor *ex, object_id object, uint64_t offset)
{
    const call_stack *calls = &ex->state.calls;
    return object == ex->state.stack
               ? calls->frames.items[frame_holding(calls, STACK_BOTTOM + offset)].return_address
               : 0;
}

bool array_is_live(executor *ex, const indexed_array *a)
{
    const object_info *info = memory_object(executor_memory(ex), a->object);
    return info && info->freed != TERM_TRUE && a->bytes.most < info->capacity &&
           (a->object != ex->state.stack ||
            STACK_BOTTOM + a->bytes.least >= live_stack_start(ex)) &&
           a->caller == caller_at(ex, a->object, a->bytes.least);
}

bool is_in_array(const loop_proof *proof, location at)
{
    for (size_t i = 0; i < proof->arrays.count; i++) {
        const indexed_array *a = &proof->arrays.items[i];
        if (a->object == at.object && !a->has_pointers && interval_has(a->bytes, at.offset))
            return true;
    }
    return false;
}

static void note_load_at(executor *ex, object_id object, uint64_t offset, uint64_t size)
{
    const page *cells =
        size <= WORD_BYTES && offset % PAGE_BYTES + size <= PAGE_BYTES
            ? cells_page(&object_find(executor_memory(ex), object)->contents.cells, offset)
            : NULL;
    if (cells)
        loops_note_load(ex, cells, offset % PAGE_BYTES, (unsigned)size);
}

/* An index that has just failed its check lacks an invariant, and would reach too far. */
void loops_note_access(executor *ex, const target *t, uint64_t size)
{
    loop_proof *proof = proof_of(ex);
    const abstraction *self = &proof->abstraction;
    if (t->object && t->range.least == t->range.most)
        note_load_at(ex, t->object, t->range.least, size);
    if (self->kind != ABSTRACT_BY_INDUCTION || !t->object || t->range.least >= t->range.most ||
        (self->leads.count && vector_last(&self->leads).fault_key))
        return;
    indexed_array made = {t->object, interval_touched(t->range, size),
                          caller_at(ex, t->object, t->range.least), false};
    uint64_t end = t->end ? t->end : memory_object(executor_memory(ex), t->object)->capacity;
    made.bytes.most = lesser(made.bytes.most, end - 1);
    size_t kept = 0;
    for (size_t i = 0; i < proof->arrays.count; i++) {
        indexed_array other = proof->arrays.items[i];
        if (other.object != made.object || other.caller != made.caller ||
            !intervals_overlap(other.bytes, made.bytes)) {
            proof->arrays.items[kept++] = other;
            continue;
        }
        made.bytes = interval_hull(made.bytes, other.bytes);
        made.has_pointers |= other.has_pointers;
    }
    proof->arrays.count = kept;
    (void)vector_push(proof_heap(proof), &proof->arrays, made);
}
