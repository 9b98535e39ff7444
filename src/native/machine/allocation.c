/* Heap blocks: making them, and checking what is given back. */
#include "native/machine/locate.h"
#include "native/machine/premises.h"
#include "native/machine/resolve.h"
#include "native/machine/snapshot.h"
#include "native/machine/space.h"
#include "path/access.h"
#include "path/decide.h"

value machine_allocate(machine *m, value size, bool zeroed)
{
    thread *t = thread_of(m);
    path *p = prepare_question(t);
    note_premise(t, PREMISE_HEAP_ADDRESSES);
    uint64_t at = user_instruction(t);
    object_info info = {.name = name_of_allocation(t, at),
                        .size = value_term(m->pool, size, 64),
                        .capacity = machine_range(m, size).most,
                        .storage = STORAGE_HEAP,
                        .backing = zeroed ? BACKING_ZEROS : BACKING_ON_DEMAND,
                        .origin = at};
    if (info.capacity > LARGEST_ADDRESSABLE) {
        info.capacity = LARGEST_ADDRESSABLE;
        path_restrict(p, term_ule(m->pool, info.size, word_term(t, info.capacity)),
                      "a block of more than 512 gigabytes was left out");
    }
    uint64_t plot = memory_object_count(thread_memory(t)) + 1;
    if (info.capacity <= LARGEST_IN_PLOT && plot < PLOT_COUNT) {
        info.placed = true;
        info.address = FIRST_PLOT + plot * PLOT_BYTES + PLOT_MARGIN;
    }
    tagged pointer = path_allocate(p, info);
    stop_if_dead(t);
    return value_of_tagged(m->pool, pointer);
}

/* The host's own allocator may have made it, and nothing tells how large it is. */
static bool may_be_host_block(thread *t, uint64_t address)
{
    image *im = t->engine->image;
    stretch s = stretch_at(t, address);
    image_global unused;
    return s.object == t->state.host && s.writable && address % WORD_BYTES == 0 &&
           image_module_role(im, address) == MODULE_NONE &&
           !image_global_at(im, address, &unused) &&
           !interval_holds(s.addresses, (interval){(uintptr_t)&s, (uintptr_t)&s});
}

static const char not_a_block[] = "free of an address that is no heap block's";

static void find_block(thread *t, pointer_case c, void *user)
{
    machine *m = &t->machine;
    targets *blocks = user;
    region_id region = region_of_tag(t, c.tag);
    if (!region) {
        term null = term_eq(m->pool, c.address, word_term(t, 0));
        if (!may_hold(t, c.guard, term_not(m->pool, null)))
            return;
        if (!term_is_const(m->pool, c.address)) {
            if (!machine_branch(
                    m, value_of(m->pool, term_and(m->pool, c.guard, term_not(m->pool, null)))))
                return;
            term unaligned =
                term_ne(m->pool, term_extract(m->pool, c.address, 0, 3), term_const(m->pool, 3, 0));
            term wild = term_or(m->pool, unaligned, term_extract(m->pool, c.address, 63, 1));
            bool is_wild = may_hold(t, TERM_TRUE, wild);
            machine_check(m, FAULT_INVALID_FREE, value_of(m->pool, wild), not_a_block);
            value address = value_of(m->pool, c.address);
            c.address = word_term(
                t, is_wild
                       ? machine_pin(m, address,
                                     "the input chooses what is freed, and one address was tried")
                       : machine_enumerate(m, address));
        }
        uint64_t address = term_value(m->pool, c.address);
        interval room;
        object_id id = object_near(t, address, &room);
        if (!id && may_be_host_block(t, address)) {
            if (!vector_push(engine_heap(t->engine), blocks, (target){.guard = c.guard}))
                thread_stop(t);
            return;
        }
        if (!id) {
            machine_check(m, FAULT_INVALID_FREE, value_of(m->pool, c.guard), not_a_block);
            return;
        }
        region = memory_object(thread_memory(t), id)->whole;
    }
    target one = target_in_region(t, c, region);
    path_check_targets(prepare_question(t), &(targets){&one, 1, 1}, word_term(t, 0), USE_FREE);
    if (!vector_push(engine_heap(t->engine), blocks, one))
        thread_stop(t);
}

/* A target with no region stands for a block of the host's. */
static const targets *find_blocks(thread *t, value pointer)
{
    t->pieces.count = 0;
    visit_cases(t, TERM_TRUE, pointer, find_block, &t->pieces);
    stop_if_dead(t);
    if (t->pieces.count == 1 && is_constant(pointer))
        t->pieces.items[0].guard = TERM_TRUE;
    return &t->pieces;
}

void machine_free(machine *m, value pointer)
{
    thread *t = thread_of(m);
    const targets *blocks = find_blocks(t, pointer);
    for (size_t i = 0; i < blocks->count; i++) {
        const target *one = &blocks->items[i];
        if (one->region)
            memory_free_object(thread_memory(t), &m->path->host, one->object, one->guard);
        else if (may_hold(t, one->guard, TERM_TRUE))
            path_note_assumption(
                m->path,
                "a block that the host allocated is freed rightly, and not used afterwards");
    }
    forget_pages(t);
    forget_bounds(t);
}

value machine_block_size(machine *m, value pointer)
{
    thread *t = thread_of(m);
    const targets *blocks = find_blocks(t, pointer);
    term size = word_term(t, 0);
    for (size_t i = 0; i < blocks->count; i++) {
        const target *one = &blocks->items[i];
        if (one->region)
            size = term_ite(m->pool, one->guard, memory_object(thread_memory(t), one->object)->size,
                            size);
        else if (machine_branch(m, value_of(m->pool, one->guard)))
            machine_give_up(m, "the size of a block that the host allocated is not known");
    }
    return value_of(m->pool, size);
}
