#include "native/loops/template.h"

#include "memory/access.h"
#include "native/executor/space.h"
#include "native/loops/arrays.h"
#include "native/loops/free_input.h"
#include "native/loops/steering.h"

enum { MOST_IGNORED_BELOW = 16, MOST_IGNORED = 1 << 16, LONG_RUN = 16 };

static bool is_forgotten(const loop_head *head, object_id object, interval bytes)
{
    for (size_t i = 0; i < head->forgotten.count; i++)
        if (head->forgotten.items[i].object == object &&
            interval_holds(head->forgotten.items[i].bytes, bytes))
            return true;
    return false;
}

static void remove_forgotten(loop_head *head, size_t index)
{
    forgotten_span last = vector_pop(&head->forgotten);
    head->forgotten.items[index] = last;
}

static void forget_in_template(executor *ex, loop_head *head, forgotten_span s)
{
    const object_info *info = memory_object(&head->progress.memory, s.object);
    if (!info || info->freed == TERM_TRUE || info->only_constants || s.bytes.most >= info->capacity)
        return;
    memory_forget(&head->progress.memory, &executor_path(ex)->host, s.object, s.bytes.least,
                  interval_size(s.bytes));
    if (s.object == ex->state.stack) {
        head->state.stack_unused = lesser(head->state.stack_unused, s.bytes.least);
        head->state.stack_layered =
            interval_hull(head->state.stack_layered, interval_shifted(s.bytes, STACK_BOTTOM));
    }
    head->revision++;
}

static void ignore_word(executor *ex, loop_head *head, unsigned index)
{
    loop_proof *proof = proof_of(ex);
    location at = {NO_OBJECT, WORD_BYTES, (uint64_t)index * WORD_BYTES};
    uint64_t *is_ignored =
        map_insert(proof_heap(proof), &head->ignored, location_key(NO_OBJECT, at.offset));
    if (!is_ignored || (*is_ignored)++)
        return;
    cpu_set_word(ex->machine.pool, &head->state.cpu, index,
                 value_of(ex->machine.pool, ignore_location(proof, head, at)));
    head->revision++;
}

static void ignore_byte(executor *ex, loop_head *head, object_id object, uint64_t offset)
{
    loop_proof *proof = proof_of(ex);
    uint64_t *is_ignored =
        map_insert(proof_heap(proof), &head->ignored, location_key(object, offset));
    if (!is_ignored || (*is_ignored)++)
        return;
    page *cells = memory_own_page(&head->progress.memory, &executor_path(ex)->host, object, offset);
    term byte = ignore_location(proof, head, (location){object, 1, offset});
    if (cells && offset % PAGE_BYTES < page_size(cells))
        page_store(ex->machine.pool, cells, offset % PAGE_BYTES, (tagged){byte, TERM_NONE});
    if (object == ex->state.stack)
        head->state.stack_unused = lesser(head->state.stack_unused, offset);
    head->revision++;
}

static bool is_ignored(const loop_head *head, object_id object, uint64_t offset)
{
    return map_find(&head->ignored, location_key(object, offset)) != NULL;
}

/* Each new revision has the head's states explored again. So a buffer that is being filled is
 * ignored ahead of the writes, by as much as has been written. */
static void ignore_ahead(executor *ex, loop_head *head, object_id object, uint64_t offset)
{
    uint64_t run = 0, end = memory_object(&head->progress.memory, object)->capacity;
    while (run < offset && is_ignored(head, object, offset - run - 1))
        run++;
    if (run < LONG_RUN || object == ex->state.stack || object == ex->state.host)
        return;
    for (uint64_t at = offset + 1; at < lesser(end, offset + run); at++)
        if (!steering_at(head, object, at) && !is_forgotten(head, object, (interval){at, at}))
            ignore_byte(ex, head, object, at);
}

static void start_template(executor *ex, loop_head *head, engine_state *saved)
{
    const loop_proof *proof = proof_of(ex);
    if (proof->abstraction.kind == ABSTRACT_BY_INDUCTION && proof->precision != KEEPING_INPUT)
        find_free_input(ex, head, MOST_FORGOTTEN / 2);
    head->state = *saved;
    chain_share(saved->calls.shared);
    head->progress = progress_share(&executor_path(ex)->now);
    head->has_template = true;
    ignore_word(ex, head, CPU_FLAGS_WORD);
    /* A register that steers in part has no tag, so its whole must not pass for a pointer. */
    for (size_t i = 0; i < head->steering.count; i++) {
        location at = head->steering.items[i].at;
        if (!at.object && at.bytes < WORD_BYTES)
            ignore_word(ex, head, (unsigned)at.offset / WORD_BYTES);
    }
    for (size_t i = 0; i < head->forgotten.count; i++)
        forget_in_template(ex, head, head->forgotten.items[i]);
}

/* A variable that the loop is the first to write may come to steer, and so is ignored instead. */
static bool may_stay_arbitrary(executor *ex, memory_difference d)
{
    return d.kind == DIFFERENT_BELOW ||
           (proof_of(ex)->abstraction.kind == ABSTRACT_BY_INDUCTION &&
            (interval_size(d.bytes) > 2 * (uint64_t)LONG_RUN ||
             memory_object(executor_memory(ex), d.object)->storage == STORAGE_INPUT));
}

/* Leaves out what needs no change: the dead part of the stack, and bytes that are arbitrary. */
static interval bytes_to_include(executor *ex, const loop_head *head, memory_difference d)
{
    if (d.object == ex->state.stack)
        d.bytes.least = greater(d.bytes.least, live_stack_start(ex) - STACK_BOTTOM);
    if (!interval_empty(d.bytes) && may_stay_arbitrary(ex, d) &&
        memory_is_arbitrary(&head->progress.memory, d.object, d.bytes) &&
        !memory_may_have_tags(executor_memory(ex), d.object, d.bytes))
        return NO_OFFSET;
    return d.bytes;
}

static bool is_to_be_forgotten(memory_difference d)
{
    return d.kind == DIFFERENT_BELOW && interval_size(d.bytes) > MOST_IGNORED_BELOW;
}

static bool either_has_tags(executor *ex, const loop_head *head, object_id object, interval bytes)
{
    return memory_may_have_tags(executor_memory(ex), object, bytes) ||
           memory_may_have_tags(&head->progress.memory, object, bytes);
}

/* A forgotten byte may be asked about, and with no tag would lose the bounds of its pointer. */
static bool loses_tags(executor *ex, const loop_head *head, memory_difference d)
{
    if (is_to_be_forgotten(d))
        return either_has_tags(ex, head, d.object, d.bytes);
    for (size_t i = 0; i < head->forgotten.count; i++) {
        forgotten_span s = head->forgotten.items[i];
        if (s.object == d.object && intervals_overlap(s.bytes, d.bytes) &&
            memory_may_have_tags(executor_memory(ex), d.object, interval_meet(s.bytes, d.bytes)))
            return true;
    }
    return false;
}

static void include_span(executor *ex, loop_head *head, forgotten_span s)
{
    loop_proof *proof = proof_of(ex);
    for (size_t i = 0; i < head->forgotten.count; i++) {
        forgotten_span other = head->forgotten.items[i];
        if (other.object == s.object && interval_holds(s.bytes, other.bytes))
            remove_forgotten(head, i--);
    }
    (void)vector_push(proof_heap(proof), &head->forgotten, s);
    forget_in_template(ex, head, s);
    if (proof->abstraction.kind == ABSTRACT_BY_INDUCTION &&
        steering_remove(head, s.object, s.bytes))
        proof_start_over(proof, executor_path(ex));
}

static bool differs_in(executor *ex, const loop_head *head, const indexed_array *a)
{
    const memory_differences *found = &proof_of(ex)->differences;
    for (size_t i = 0; i < found->count; i++) {
        memory_difference d = found->items[i];
        if (d.object == a->object && intervals_overlap(d.bytes, a->bytes))
            return !is_forgotten(head, a->object, a->bytes) ||
                   !memory_is_arbitrary(&head->progress.memory, a->object, a->bytes);
    }
    return false;
}

/* Returns whether the template has changed. */
static bool forget_arrays(executor *ex, loop_head *head)
{
    loop_proof *proof = proof_of(ex);
    uint32_t revision = head->revision;
    for (size_t i = 0; i < proof->arrays.count && head->forgotten.count < MOST_FORGOTTEN; i++) {
        indexed_array *a = &proof->arrays.items[i];
        if (a->has_pointers || !differs_in(ex, head, a) || !array_is_live(ex, a))
            continue;
        a->has_pointers = either_has_tags(ex, head, a->object, a->bytes);
        if (!a->has_pointers)
            include_span(ex, head, (forgotten_span){.object = a->object, .bytes = a->bytes});
    }
    return head->revision != revision;
}

static bool compare_memory(executor *ex, loop_head *head)
{
    return memory_compare(&head->progress.memory, executor_memory(ex), &executor_path(ex)->host,
                          &proof_of(ex)->differences);
}

static bool can_include_memory(executor *ex, loop_head *head)
{
    memory_differences *found = &proof_of(ex)->differences;
    if (!compare_memory(ex, head) || (forget_arrays(ex, head) && !compare_memory(ex, head)))
        return false;
    size_t spans = head->forgotten.count, bytes = head->ignored.count;
    for (size_t index = 0; index < found->count; index++) {
        memory_difference *d = &found->items[index];
        d->bytes = bytes_to_include(ex, head, *d);
        if (interval_empty(d->bytes))
            continue;
        if (memory_object(executor_memory(ex), d->object)->only_constants ||
            loses_tags(ex, head, *d))
            return false;
        if (is_to_be_forgotten(*d))
            spans++;
        else
            bytes += interval_size(d->bytes);
    }
    return spans <= MOST_FORGOTTEN && bytes <= MOST_IGNORED;
}

static void include_bytes(executor *ex, loop_head *head, memory_difference d)
{
    for (uint64_t at = d.bytes.least; at <= d.bytes.most; at++) {
        if (steering_at(head, d.object, at) || is_ignored(head, d.object, at) ||
            (is_forgotten(head, d.object, (interval){at, at}) &&
             memory_is_arbitrary(&head->progress.memory, d.object, (interval){at, at})))
            continue;
        ignore_byte(ex, head, d.object, at);
        if (proof_of(ex)->abstraction.kind == ABSTRACT_BY_PRUNING)
            ignore_ahead(ex, head, d.object, at);
    }
}

static void include_memory(executor *ex, loop_head *head)
{
    const memory_differences *found = &proof_of(ex)->differences;
    for (size_t index = 0; index < found->count; index++) {
        const memory_difference *d = &found->items[index];
        if (d->kind == DIFFERENT_DEMANDS) {
            memory_drop_demands(&head->progress.memory, &executor_path(ex)->host, d->object);
            head->revision++;
        } else if (is_to_be_forgotten(*d)) {
            include_span(ex, head, (forgotten_span){.object = d->object, .bytes = d->bytes});
        } else if (!interval_empty(d->bytes)) {
            include_bytes(ex, head, *d);
        }
    }
}

static void include_words(executor *ex, loop_head *head)
{
    term_pool *pool = ex->machine.pool;
    for (unsigned i = 0; i < CPU_FLAGS_WORD; i++) {
        if (same_value(cpu_word(pool, &ex->state.cpu, i), cpu_word(pool, &head->state.cpu, i)))
            continue;
        if (!steering_at(head, NO_OBJECT, (uint64_t)i * WORD_BYTES + WORD_BYTES - 1))
            ignore_word(ex, head, i);
    }
}

/* What the engine keeps besides the registers is joined as in a merge. A later generation of frames
 * is no new state: template_enter() keeps the path's own. */
static void include_engine_state(executor *ex, loop_head *head, engine_state *saved)
{
    engine_state joined = head->state;
    saved->calls.generation = joined.calls.generation;
    engine_state_join(ex->machine.pool, &joined, saved, constant(0));
    if (engine_state_compare(&joined, &head->state) != STATES_EQUAL) {
        head->state = joined;
        head->revision++;
    }
}

static bool include_saved(executor *ex, loop_head *head, engine_state *saved)
{
    if (!head->has_template)
        start_template(ex, head, saved);
    if (stack_pointer(ex) != head->state.cpu.registers[STACK_POINTER].bits)
        return false;
    cpu_copy_words(&saved->cpu, &head->state.cpu);
    if (cpu_compare(&saved->cpu, &head->state.cpu) != STATES_EQUAL)
        return false;
    state_relation relation = engine_state_compare(saved, &head->state);
    if (relation == STATES_APART || !can_include_memory(ex, head))
        return false;
    if (relation != STATES_EQUAL)
        include_engine_state(ex, head, saved);
    include_words(ex, head);
    include_memory(ex, head);
    return true;
}

bool template_include(executor *ex, loop_head *head)
{
    heap *h = engine_heap(ex->engine);
    engine_state saved;
    engine_state_save(h, &ex->state, &saved);
    bool included = include_saved(ex, head, &saved);
    engine_state_release(h, &saved);
    forget_pages(ex);
    return included;
}

void template_enter(executor *ex, const loop_head *head)
{
    heap *h = engine_heap(ex->engine);
    progress *now = &executor_path(ex)->now;
    uint64_t generation = greater(ex->state.calls.generation, head->state.calls.generation);
    if (!engine_state_restore(h, &ex->state, &head->state))
        executor_stop(ex);
    ex->state.calls.generation = generation;
    memory_release(h, &now->memory);
    now->memory = memory_share(&head->progress.memory);
    now->variables = (uint32_t)greater(now->variables, head->progress.variables);
    now->steps = 0;
}

void template_mark(const loop_proof *proof, const loop_head *head, uint32_t round)
{
    if (!head->has_template)
        return;
    engine_state_mark(&head->state, proof_pool(proof));
    memory_mark(&head->progress.memory, proof_pool(proof), round);
}

void template_clear(loop_proof *proof, loop_head *head)
{
    if (head->has_template) {
        engine_state_release(proof_heap(proof), &head->state);
        progress_release(proof_heap(proof), &head->progress);
    }
    map_free(proof_heap(proof), &head->ignored);
    for (size_t i = 0; i < head->forgotten.count; i++)
        if (head->forgotten.items[i].is_input)
            remove_forgotten(head, i--);
    head->has_template = false;
}
