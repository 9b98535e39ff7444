#include "native/machine/extent.h"

#include "native/bounds/bounds.h"
#include "native/bounds/occupant.h"
#include "native/executor/assumptions.h"
#include "native/executor/lifetimes.h"
#include "native/executor/snapshot.h"
#include "native/executor/space.h"
#include "path/decide.h"

static pointer_extent of_object(executor *ex, object_id id)
{
    term_pool *pool = ex->machine.pool;
    const object_info *object = memory_object(executor_memory(ex), id);
    return (pointer_extent){.start = constant(object->address),
                            .size = value_of(pool, object->size),
                            .is_live = value_of(pool, term_not(pool, object->freed)),
                            .is_writable = value_of(pool, term_not(pool, object->read_only)),
                            .is_on_heap = object->storage == STORAGE_HEAP};
}

static pointer_extent of_variable(executor *ex, const variable *v)
{
    return (pointer_extent){.start = constant(v->bytes.least),
                            .size = v->size ? value_of(ex->machine.pool, v->size)
                                            : constant(interval_size(v->bytes)),
                            .is_live = constant(variable_lifetime(ex, v) == VARIABLE_LIVE),
                            .is_writable = constant(stretch_at(ex, v->bytes.least).writable),
                            .is_loose = v->is_area};
}

static pointer_extent of_stretch(executor *ex, uint64_t address)
{
    stretch s = stretch_at(ex, address);
    if (!s.object)
        return (pointer_extent){0};
    if (among_objects(address))
        return of_object(ex, s.object);
    return (pointer_extent){.start = constant(s.addresses.least),
                            .size = constant(interval_size(s.addresses)),
                            .is_live = constant(true),
                            .is_writable = constant(s.writable),
                            .is_loose = true};
}

/* The rules for a symbolic address would report the inputs that stray. So one that its tag does not
 * settle is judged by the variable that it was computed from, or else by where it can start. */
static uint64_t telling_address(executor *ex, pointer_case c)
{
    enum { WIDEST_RANGE = 1 << 16 };
    term_pool *pool = ex->machine.pool;
    value address = value_of(pool, c.address);
    interval range = machine_range(&ex->machine, address);
    uint64_t origin = origin_of_tag(ex->engine, c.tag);
    variable from = origin ? occupant_at(ex, origin).variable : NO_VARIABLE;
    if (from.name && intervals_overlap(from.bytes, range))
        return origin;
    if (range.most - range.least < WIDEST_RANGE)
        return range.least;
    if (!machine_branch(&ex->machine, value_of(pool, term_ne(pool, c.address, word_term(ex, 0)))))
        return 0;
    uint64_t example = path_example(prepare_question(ex), c.address);
    stretch around = stretch_at(ex, example);
    if (around.object && among_objects(example) &&
        !may_hold(ex, TERM_TRUE, term_not(pool, lies_within(ex, c.address, around.addresses))))
        return example;
    return machine_pin(
        &ex->machine, address,
        "the code asks about a pointer whose object is not known, and one address was tried");
}

static pointer_extent of_case(executor *ex, pointer_case c)
{
    region_id region = region_of_tag(ex, c.tag);
    if (region)
        return of_object(ex, memory_region(executor_memory(ex), region)->object);
    if (!term_is_const(ex->machine.pool, c.address)) {
        const variable *v = variable_of_tag(ex->engine, c.tag);
        if (v && is_firm(v))
            return of_variable(ex, v);
        c.address = word_term(ex, telling_address(ex, c));
    }
    access_request request = {TERM_TRUE, value_of(ex->machine.pool, c.address), constant(1),
                              USE_READ, .only_checked = true};
    access_bounds bounds = bounds_of_access(ex, &c, &request, (interval){1, 1});
    if (bounds.kind == BOUNDED_BY_REGION)
        return of_object(ex, memory_region(executor_memory(ex), bounds.region)->object);
    return bounds.kind == BOUNDED_BY_VARIABLE ? of_variable(ex, &bounds.variable)
                                              : of_stretch(ex, bounds.address);
}

static void take_case(executor *ex, pointer_case c, void *found)
{
    if (machine_branch(&ex->machine, value_of(ex->machine.pool, c.guard)))
        *(pointer_extent *)found = of_case(ex, c);
}

pointer_extent machine_extent(machine *m, value pointer)
{
    pointer_extent found = {0};
    visit_cases(executor_of(m), TERM_TRUE, pointer, take_case, &found);
    return found;
}

/* For a question whose answer rests on the bounds as an access would. */
static pointer_extent assumed_extent(executor *ex, value pointer)
{
    pointer_extent e = machine_extent(&ex->machine, pointer);
    if (e.is_loose)
        note_assumption(ex, in_stack(e.start.bits)                     ? ASSUMED_STACK_BOUNDS
                            : role_at(ex, e.start.bits) == MODULE_NONE ? ASSUMED_HOST_BOUNDS
                                                                       : ASSUMED_GLOBAL_BOUNDS);
    return e;
}

pointer_reach machine_reach(machine *m, value pointer)
{
    term_pool *pool = m->pool;
    pointer_extent e = assumed_extent(executor_of(m), pointer);
    term start = value_term(pool, e.start, 64);
    term offset = term_sub(pool, value_term(pool, pointer, 64), start);
    value room = value_of(pool, room_from(pool, offset, value_term(pool, e.size, 64)));
    room = value_ite(pool, 64, e.is_live, room, constant(0));
    return (pointer_reach){start, value_term(pool, room, 64), value_term(pool, e.is_writable, 1)};
}

value machine_can_access(machine *m, value pointer, value size, pointer_use use)
{
    term_pool *pool = m->pool;
    pointer_extent e = assumed_extent(executor_of(m), pointer);
    value offset = value_binary(pool, OP_SUB, 64, untagged(pointer), e.start);
    value left = value_binary(pool, OP_SUB, 64, e.size, offset);
    value overruns = value_binary(pool, OP_OR, 1, value_binary(pool, OP_ULT, 64, e.size, offset),
                                  value_binary(pool, OP_ULT, 64, left, size));
    value usable =
        use == USE_WRITE ? value_binary(pool, OP_AND, 1, e.is_live, e.is_writable) : e.is_live;
    return value_binary(pool, OP_AND, 1, usable, value_not(pool, 1, overruns));
}
