/* Heap blocks: making them, and checking what is given back. */
#include <stdio.h>

#include "native/bounds/bounds.h"
#include "native/executor/assumptions.h"
#include "native/executor/locate.h"
#include "native/executor/snapshot.h"
#include "native/executor/space.h"
#include "native/machine/pause.h"
#include "native/machine/traced.h"
#include "native/machine/watch.h"
#include "path/access.h"
#include "path/decide.h"

static value add_object(executor *ex, object_info info)
{
    uint64_t plot = memory_object_count(executor_memory(ex)) + 1;
    if (info.capacity <= LARGEST_IN_PLOT && plot < PLOT_COUNT) {
        info.placed = true;
        info.address = FIRST_PLOT + plot * PLOT_BYTES + PLOT_MARGIN;
    }
    object_id id = path_add_object(executor_path(ex), info);
    stop_if_dead(ex);
    const object_info *made = memory_object(executor_memory(ex), id);
    term tag = term_const(ex->machine.pool, TAG_BITS, region_tag(made->whole));
    return (value){made->address, TERM_NONE, tag};
}

value machine_add_object(machine *m, const char *name, value size)
{
    prepare_question(executor_of(m));
    return add_object(executor_of(m), (object_info){.name = name,
                                                    .size = value_term(m->pool, size, 64),
                                                    .capacity = lesser(machine_range(m, size).most,
                                                                       LARGEST_ADDRESSABLE),
                                                    .storage = STORAGE_STATIC,
                                                    .backing = BACKING_ZEROS});
}

static object_id object_starting_at(executor *ex, value start)
{
    interval room;
    return object_near(ex, machine_enumerate(&ex->machine, start), &room);
}

void machine_protect_object(machine *m, value start)
{
    executor *ex = executor_of(m);
    memory_protect_object(executor_memory(ex), &m->path->host, object_starting_at(ex, start),
                          TERM_TRUE);
    machine_forget_memory(m);
}

void machine_remove_object(machine *m, value start)
{
    executor *ex = executor_of(m);
    memory_free_object(executor_memory(ex), &m->path->host, object_starting_at(ex, start),
                       TERM_TRUE);
    machine_forget_memory(m);
}

value machine_allocate(machine *m, value size, bool zeroed)
{
    return machine_allocate_by(m, BY_MALLOC, size, zeroed);
}

value machine_allocate_by(machine *m, allocator_kind maker, value size, bool zeroed)
{
    executor *ex = executor_of(m);
    if (needs_pinning(m, size) && traced_example(m, size) > LARGEST_UNPINNED_BLOCK) {
        value made = machine_allocate_by(m, maker, traced_pin(m, size), zeroed);
        traced_note_size(m, made, size);
        return made;
    }
    path *p = prepare_question(ex);
    note_assumption(ex, ASSUMED_HEAP_ADDRESSES);
    uint64_t at = user_instruction(ex);
    object_info info = {.name = name_of_allocation(ex, at),
                        .size = value_term(m->pool, size, 64),
                        .capacity =
                            is_traced(m) ? traced_example(m, size) : machine_range(m, size).most,
                        .storage = STORAGE_HEAP,
                        .backing = zeroed ? BACKING_ZEROS : BACKING_ON_DEMAND,
                        .allocator = (uint8_t)maker,
                        .origin = at};
    if (info.capacity > LARGEST_ADDRESSABLE) {
        info.capacity = LARGEST_ADDRESSABLE;
        path_restrict(p, term_ule(m->pool, info.size, word_term(ex, info.capacity)),
                      "a block of more than 512 gigabytes was left out");
    }
    value made = add_object(ex, info);
    if (is_traced(m))
        traced_note_size(m, made, size);
    return made;
}

/* The host's own allocator may have made it. */
static bool may_be_host_block(executor *ex, uint64_t address)
{
    image *im = ex->engine->image;
    stretch s = stretch_at(ex, address);
    image_global unused;
    return s.object == ex->state.host && s.writable && address % WORD_BYTES == 0 &&
           image_module_role(im, address) == MODULE_NONE &&
           !image_global_at(im, address, &unused) &&
           !interval_holds(s.addresses, (interval){(uintptr_t)&s, (uintptr_t)&s});
}

static const char not_a_block[] = "free of an address that is no heap block's";

static void find_block(executor *ex, pointer_case c, void *user)
{
    machine *m = &ex->machine;
    targets *blocks = user;
    region_id region = region_of_tag(ex, c.tag);
    if (!region) {
        term null = term_eq(m->pool, c.address, word_term(ex, 0));
        if (!may_hold(ex, c.guard, term_not(m->pool, null)))
            return;
        if (!term_is_const(m->pool, c.address)) {
            if (!machine_branch(
                    m, value_of(m->pool, term_and(m->pool, c.guard, term_not(m->pool, null)))))
                return;
            term unaligned =
                term_ne(m->pool, term_extract(m->pool, c.address, 0, 3), term_const(m->pool, 3, 0));
            term wild = term_or(m->pool, unaligned, term_extract(m->pool, c.address, 63, 1));
            bool is_wild = may_hold(ex, TERM_TRUE, wild);
            machine_check(m, FAULT_INVALID_FREE, value_of(m->pool, wild), not_a_block);
            value address = value_of(m->pool, c.address);
            c.address = word_term(
                ex, is_wild
                        ? machine_pin(m, address,
                                      "the input chooses what is freed, and one address was tried")
                        : machine_enumerate(m, address));
        }
        uint64_t address = term_value(m->pool, c.address);
        interval room;
        object_id id = object_near(ex, address, &room);
        if (!id && may_be_host_block(ex, address)) {
            if (!vector_push(engine_heap(ex->engine), blocks,
                             (target){.guard = c.guard, .offset = c.address}))
                executor_stop(ex);
            return;
        }
        if (!id) {
            machine_check(m, FAULT_INVALID_FREE, value_of(m->pool, c.guard), not_a_block);
            return;
        }
        region = memory_object(executor_memory(ex), id)->whole;
    }
    target one = target_in_region(ex, c, region);
    path_check_targets(prepare_question(ex), &(targets){&one, 1, 1}, word_term(ex, 0), USE_FREE);
    if (!vector_push(engine_heap(ex->engine), blocks, one))
        executor_stop(ex);
}

/* The usual case, which needs no term: the constant that was returned for a block that is live. */
static bool find_plain_block(executor *ex, value pointer)
{
    const memory *m = executor_memory(ex);
    region_id region = is_constant(pointer) ? region_of_tag(ex, pointer.tag) : NO_REGION;
    object_id id = region ? memory_region(m, region)->object : NO_OBJECT;
    const object_info *info = id ? memory_object(m, id) : NULL;
    if (!info || info->whole != region || info->address != pointer.bits ||
        info->storage != STORAGE_HEAP || info->freed != TERM_FALSE || info->read_only != TERM_FALSE)
        return false;
    return vector_push(engine_heap(ex->engine), &ex->pieces,
                       (target){TERM_TRUE, region, id, word_term(ex, 0), {0, 0}, 0});
}

/* A target with no region stands for the host's block at the address `offset`. */
static const targets *find_blocks(executor *ex, value pointer)
{
    ex->pieces.count = 0;
    if (is_traced(&ex->machine))
        pointer = traced_pin(&ex->machine, pointer);
    if (!same_value(pointer, constant(0)) && !find_plain_block(ex, pointer))
        visit_cases(ex, TERM_TRUE, pointer, find_block, &ex->pieces);
    stop_if_dead(ex);
    if (ex->pieces.count == 1 && is_constant(pointer))
        ex->pieces.items[0].guard = TERM_TRUE;
    return &ex->pieces;
}

static void check_pairing(machine *m, const target *given, allocator_kind maker, const value *size)
{
    static const struct {
        const char *makes, *frees;
    } names[] = {[BY_MALLOC] = {"malloc", "free or realloc"},
                 [BY_NEW] = {"new", "delete"},
                 [BY_NEW_ARRAY] = {"new[]", "delete[]"},
                 [BY_ALIGNED_NEW] = {"aligned new", "aligned delete"},
                 [BY_ALIGNED_NEW_ARRAY] = {"aligned new[]", "aligned delete[]"}};
    const object_info *info = memory_object(&m->path->now.memory, given->object);
    term fails = given->guard;
    char message[MESSAGE_BYTES];
    if (info->allocator != maker) {
        snprintf(message, sizeof message, "the block %s came from %s, and is given to %s",
                 info->name, names[info->allocator].makes, names[maker].frees);
    } else if (size) {
        term wrong = term_ne(m->pool, info->size, value_term(m->pool, *size, 64));
        fails = term_and(m->pool, fails, wrong);
        snprintf(message, sizeof message, "the block %s is given to %s with another size",
                 info->name, names[maker].frees);
    } else {
        return;
    }
    machine_check(m, FAULT_INVALID_FREE, value_of(m->pool, fails), message);
}

void machine_free(machine *m, value pointer) { machine_free_by(m, BY_MALLOC, pointer, NULL); }

void machine_free_by(machine *m, allocator_kind maker, value pointer, const value *size)
{
    executor *ex = executor_of(m);
    const targets *blocks = find_blocks(ex, pointer);
    for (size_t i = 0; i < blocks->count; i++)
        if (blocks->items[i].region)
            check_pairing(m, &blocks->items[i], maker, size);
    if (ex->state.watch.stack_from)
        watch_access(ex, &(access_request){.address = pointer, .use = USE_FREE}, &ex->pieces);
    for (size_t i = 0; i < blocks->count; i++) {
        const target *one = &blocks->items[i];
        if (one->region) {
            memory_free_object(executor_memory(ex), &m->path->host, one->object, one->guard);
            forget_object(ex, one->object);
            forget_earlier_state(ex); /* which cannot come again, and would keep the block */
        } else if (may_hold(ex, one->guard, TERM_TRUE)) {
            path_note_assumption(
                m->path,
                "a block that the host allocated is freed rightly, and not used afterwards");
        }
    }
}

value machine_block_size(machine *m, value pointer)
{
    executor *ex = executor_of(m);
    const targets *blocks = find_blocks(ex, pointer);
    term size = word_term(ex, 0);
    for (size_t i = 0; i < blocks->count; i++) {
        const target *one = &blocks->items[i];
        uint64_t bytes;
        if (one->region)
            size = term_ite(m->pool, one->guard,
                            memory_object(executor_memory(ex), one->object)->size, size);
        else if (image_block_size(ex->engine->image, term_value(m->pool, one->offset), &bytes))
            size = term_ite(m->pool, one->guard, word_term(ex, bytes), size);
        else if (machine_branch(m, value_of(m->pool, one->guard)))
            machine_give_up(m, "an address in the host's memory is no block of a known allocator");
    }
    return value_of(m->pool, size);
}
