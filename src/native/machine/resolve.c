#include "native/machine/resolve.h"

#include <stdio.h>

#include "expr/lookup.h"
#include "memory/access.h"
#include "native/bounds/bounds.h"
#include "native/executor/host_memory.h"
#include "native/executor/shadow.h"
#include "native/executor/snapshot.h"
#include "native/executor/space.h"
#include "native/loops/loops.h"
#include "native/machine/watch.h"
#include "native/machine/widened.h"
#include "path/abstraction.h"
#include "path/access.h"
#include "path/check.h"
#include "path/decide.h"
#include "path/few_values.h"
#include "path/merge.h"
#include "support/zeros.h"

/* A read lists the host's bytes at every place in its range, and a write clouds them all. */
enum { LOOSE_READ_BYTES = 4096, LOOSE_WRITE_BYTES = 64, WIDEST_RANGE = 1 << 18 };
enum { WIDEST_BLANK_RANGE = 1 << 26 };

static const char dead_frame_message[] = "an access to the frame of a function that has returned";

typedef struct {
    access_request request;
    term size;
    interval sizes;
    targets *out;
    uint64_t longest; /* the most bytes that fit any target */
} resolution;

static void add_target(executor *ex, resolution *r, target one, uint64_t room)
{
    r->longest = greater(r->longest, room);
    if (!vector_push(engine_heap(ex->engine), r->out, one))
        executor_stop(ex);
}

static bool is_widened_in_region(executor *ex, const resolution *r, pointer_case c, region_id id)
{
    term_pool *pool = ex->machine.pool;
    const region_info *region = memory_region(executor_memory(ex), id);
    const object_info *object = memory_object(executor_memory(ex), region->object);
    if (!r->request.widened || region->enclosing || object->freed != TERM_FALSE)
        return false;
    term start = term_add(pool, region->start, word_term(ex, object->address));
    return find_widened_read(ex, c, &r->request, start, term_add(pool, start, region->size),
                             region->name);
}

/* After `at += code == PAD ? 1 : 2 + length`, each read of the packet is a choice among all its
 * bytes. Unmerged, many of a parser's paths keep a constant cursor, and find its faults sooner. */
static void regret_merged_cursor(executor *ex, const resolution *r, const target *t)
{
    enum { FEW_POSITIONS = 128 };
    path *p = executor_path(ex);
    if (p->merged && p->shared->keeps_cursors_apart && !p->abstract.of &&
        r->request.use == USE_READ && t->range.most - t->range.least >= FEW_POSITIONS &&
        memory_object(executor_memory(ex), t->object)->storage == STORAGE_INPUT) {
        path_regrets_merging(p);
        stop_if_dead(ex);
    }
}

static void resolve_in_region(executor *ex, resolution *r, pointer_case c, region_id region)
{
    target one = target_in_region(ex, c, region);
    regret_merged_cursor(ex, r, &one);
    hazard unused[MOST_HAZARDS];
    /* A question costs a snapshot, and most reads of an input need neither. */
    if (one.range.least < one.range.most || r->sizes.least < r->sizes.most ||
        target_hazards(executor_memory(ex), &executor_path(ex)->host, &one, r->size, r->request.use,
                       false, unused)) {
        if (is_widened_in_region(ex, r, c, region))
            return;
        check_target(ex, &one, r->size, r->request.use);
    }
    add_target(ex, r, one, memory_object(executor_memory(ex), one.object)->capacity);
}

/* Finds the least feasible address in `range`, or the greatest, by halving. */
static uint64_t extreme_address(executor *ex, pointer_case c, interval range, bool greatest)
{
    uint64_t end = greatest ? range.most : range.least;
    if (may_hold(ex, c.guard, lies_within(ex, c.address, (interval){end, end})))
        return end;
    while (range.least < range.most) {
        uint64_t middle = range.least + (range.most - range.least) / 2;
        interval halves[2] = {{range.least, middle}, {middle + 1, range.most}};
        bool outer = may_hold(ex, c.guard, lies_within(ex, c.address, halves[greatest]));
        range = halves[outer ? greatest : !greatest];
    }
    return range.least;
}

/* Blank pages cost little, so a large array that the host has hardly used is within reach. */
static bool is_within_reach(executor *ex, interval range)
{
    if (range.most - range.least < WIDEST_RANGE)
        return true;
    if (range.most - range.least >= WIDEST_BLANK_RANGE || in_stack(range.least))
        return false;
    uint64_t filled = 0;
    for (uint64_t at = range.least - range.least % PAGE_BYTES;
         at <= range.most && filled < WIDEST_RANGE; at += PAGE_BYTES)
        filled += is_all_zeros(image_page(ex->engine->image, at), PAGE_BYTES) ? 0 : PAGE_BYTES;
    return filled < WIDEST_RANGE;
}

static interval narrow(executor *ex, pointer_case c, interval range, uint64_t loose_bytes)
{
    if (interval_empty(range) || range.most - range.least <= loose_bytes)
        return range;
    range.least = extreme_address(ex, c, range, false);
    range.most = extreme_address(ex, c, range, true);
    if (is_within_reach(ex, range))
        return range;
    term_pool *pool = ex->machine.pool;
    range.most = range.least + LOOSE_READ_BYTES;
    path_restrict(prepare_question(ex),
                  term_or(pool, term_not(pool, c.guard), lies_within(ex, c.address, range)),
                  "an address ranges over too much of the host's memory, and a part was tried");
    stop_if_dead(ex);
    return range;
}

static term overlaps(executor *ex, resolution *r, term address, uint64_t start, uint64_t size)
{
    term_pool *pool = ex->machine.pool;
    term starts_inside = lies_within(ex, address, interval_of_bytes(start, size));
    term runs_into = term_ult(pool, term_sub(pool, word_term(ex, start), address), r->size);
    return term_or(pool, starts_inside, runs_into);
}

static void check_stack(executor *ex, resolution *r, pointer_case c, interval touched)
{
    term_pool *pool = ex->machine.pool;
    if (touched.least < live_stack_start(ex) && c.tag) {
        term below = lies_within(ex, c.address, (interval){STACK_BOTTOM, live_stack_start(ex) - 1});
        /* A pointer that one side overwrote in part has kept a tag that it would not have alone. */
        if (may_hold(ex, c.guard, below) && path_regrets_merging(executor_path(ex)))
            executor_stop(ex);
        check_if(ex, FAULT_USE_AFTER_FREE, term_and(pool, c.guard, below), dead_frame_message);
    }
    if (r->request.use != USE_WRITE)
        return;
    for (size_t depth = frame_holding(&ex->state.calls, touched.least); depth > 0; depth--) {
        uint64_t slot = return_slot(&ex->state.calls.frames.items[depth]);
        if (slot > touched.most)
            break;
        if (slot >= stack_pointer(ex))
            check_if(
                ex, FAULT_OUT_OF_BOUNDS_WRITE,
                term_and(pool, c.guard, overlaps(ex, r, c.address, slot, RETURN_ADDRESS_BYTES)),
                "a write to a return address");
    }
}

/* For an access that is known to lie within `allowed`, which is in the host's memory or the stack.
 */
static void accept(executor *ex, resolution *r, pointer_case c, interval allowed, bool bounded)
{
    machine *m = &ex->machine;
    stretch s = stretch_at(ex, allowed.least);
    bool writing = r->request.use == USE_WRITE;
    if (writing && !s.writable) {
        check_if(ex, FAULT_READ_ONLY_WRITE, c.guard, "a write to read-only memory");
        return;
    }
    if (r->request.only_checked && bounded && s.object == ex->state.host)
        return;
    interval starts = interval_meet(machine_range(m, value_of(m->pool, c.address)), allowed);
    if (s.object == ex->state.host && (!bounded || allowed.most - allowed.least >= WIDEST_RANGE))
        starts = narrow(ex, c, starts, writing ? LOOSE_WRITE_BYTES : LOOSE_READ_BYTES);
    else if (writing && !bounded)
        starts = narrow(ex, c, starts, LOOSE_WRITE_BYTES);
    if (interval_empty(starts))
        return;
    uint64_t most = r->sizes.most;
    /* Such as the distance to what memchr() found, whose range allows for the null pointer. */
    if (writing && !bounded && most - r->sizes.least > LOOSE_WRITE_BYTES)
        most = extreme_address(ex, (pointer_case){.guard = c.guard, .address = r->size}, r->sizes,
                               true);
    interval touched = interval_meet(interval_touched(starts, greater(most, 1)), allowed);
    if (s.object == ex->state.stack) {
        check_stack(ex, r, c, touched);
        if (!r->request.only_checked)
            note_stack_layer(ex, touched);
    } else if (s.object == ex->state.host && !image_page(ex->engine->image, starts.least)) {
        machine_give_up(m, "the host's memory at an address cannot be read");
    } else if (s.object == ex->state.host && writing && !r->request.only_checked) {
        note_host_write(ex, touched,
                        c.guard == TERM_TRUE && starts.least == starts.most &&
                            r->sizes.least == r->sizes.most);
    }
    target one = target_in_region(ex, c, memory_object(executor_memory(ex), s.object)->whole);
    one.range = interval_shifted(starts, -s.base);
    one.end = allowed.most - s.base + 1;
    add_target(ex, r, one, lesser(most, allowed.most - starts.least + 1));
}

static term leaves(executor *ex, resolution *r, pointer_case c, interval allowed)
{
    term_pool *pool = ex->machine.pool;
    uint64_t room = allowed.most - allowed.least + 1;
    if (r->sizes.most <= room &&
        interval_holds((interval){allowed.least, allowed.most - r->sizes.most + 1},
                       machine_range(&ex->machine, value_of(pool, c.address))))
        return TERM_FALSE;
    term left = term_sub(pool, word_term(ex, allowed.most + 1), c.address);
    term outside = term_not(pool, lies_within(ex, c.address, allowed));
    return term_and(pool, c.guard, term_or(pool, outside, term_ult(pool, left, r->size)));
}

/* The addresses from a stretch on that can be used alike, as a bulk access may span mappings. */
static interval usable_run(executor *ex, stretch s, uint64_t wanted_end, bool writing)
{
    while (s.object == ex->state.host && s.addresses.most < wanted_end) {
        stretch next = stretch_at(ex, s.addresses.most + 1);
        if (next.object != s.object || (writing && next.writable != s.writable))
            break;
        s.addresses.most = next.addresses.most;
    }
    return s.addresses;
}

static void resolve_in_stretch(executor *ex, resolution *r, pointer_case c, uint64_t address)
{
    stretch s = stretch_at(ex, address);
    if (!s.object) {
        check_stray(ex, c.guard, c.address, &r->request);
    } else if (among_objects(address)) {
        resolve_in_region(ex, r, c, memory_object(executor_memory(ex), s.object)->whole);
    } else {
        uint64_t end = capped_sum(address, r->sizes.most - 1);
        interval allowed = usable_run(ex, s, end, r->request.use == USE_WRITE);
        check_if(ex, FAULT_INVALID_POINTER, leaves(ex, r, c, allowed),
                 "an access runs into memory that is not mapped for it");
        accept(ex, r, c, allowed, false);
    }
}

static term size_of_variable(executor *ex, const variable *v)
{
    return v->size ? v->size : word_term(ex, interval_size(v->bytes));
}

/* Leaves the words of the report, and the choice of its input, to the path's own checks. */
static void report_overrun(executor *ex, resolution *r, pointer_case c, const access_bounds *meant)
{
    term_pool *pool = ex->machine.pool;
    path *p = executor_path(ex);
    const variable *v = &meant->variable;
    bool guessed = v->binding != BINDING_EXACT;
    /* Unmerged, each side's pointer would have had its own origin and its own first use. */
    if (guessed && path_regrets_merging(p))
        executor_stop(ex);
    stretch s = stretch_at(ex, v->bytes.least);
    region_info bounds = {.name = engine_intern(ex->engine, v->name),
                          .object = s.object,
                          .start = word_term(ex, v->bytes.least - s.base),
                          .size = size_of_variable(ex, v),
                          .is_transient = true};
    region_id region = memory_add_region(executor_memory(ex), &p->host, &bounds);
    stop_if_dead(ex);
    target all = target_in_region(ex, c, region), evident = all;

    term shown = term_not(pool, lies_within(ex, c.address, v->alternative));
    if (meant->inferred && guessed) {
        /* On constants, an access that starts inside the variable is bound to it. */
        shown = lies_within(ex, c.address, v->bytes);
        for (size_t i = 0; i < COUNT_OF(meant->evident); i++)
            shown = term_or(pool, shown, lies_within(ex, c.address, meant->evident[i]));
    }
    evident.guard = term_and(pool, c.guard, shown);
    p->bounds_are_guessed = guessed;
    check_target(ex, &evident, r->size, r->request.use);
    p->bounds_are_guessed = true;
    if (shown != TERM_TRUE)
        check_target(ex, &all, r->size, r->request.use);
    p->bounds_are_guessed = false;
}

static void check_ended(executor *ex, pointer_case c, const variable *v, lifetime state)
{
    char message[MESSAGE_BYTES];
    snprintf(message, sizeof message, "an access to the object %.64s after its block has ended",
             v->name ? v->name : "");
    check_if(ex, FAULT_USE_AFTER_FREE, c.guard,
             state == FRAME_RETURNED ? dead_frame_message : message);
}

static void resolve_in_variable(executor *ex, resolution *r, pointer_case c,
                                const access_bounds *meant)
{
    term_pool *pool = ex->machine.pool;
    const variable *v = &meant->variable;
    lifetime state = variable_lifetime(ex, v);
    if (state != VARIABLE_LIVE) {
        check_ended(ex, c, v, state);
        return;
    }
    if (interval_empty(v->bytes) || !stretch_at(ex, v->bytes.least).object) {
        resolve_in_stretch(ex, r, c, v->bytes.least);
        return;
    }
    interval surely =
        v->size ? interval_of_bytes(v->bytes.least, term_range(pool, v->size).least) : v->bytes;
    term start = word_term(ex, v->bytes.least),
         end = term_add(pool, start, size_of_variable(ex, v));
    term outside = interval_empty(surely) ? c.guard : leaves(ex, r, c, surely);
    if (v->size && outside != TERM_FALSE) {
        term offset = term_sub(pool, c.address, start);
        outside = term_or(pool, term_ult(pool, v->size, offset),
                          term_ult(pool, term_sub(pool, v->size, offset), r->size));
        outside = term_and(pool, c.guard, outside);
    }
    if (may_hold(ex, TERM_TRUE, outside)) {
        if (find_widened_read(ex, c, &r->request, start, end, v->name))
            return;
        report_overrun(ex, r, c, meant);
    }
    accept(ex, r, c, v->bytes, !v->is_area);
}

static void resolve_case(executor *ex, pointer_case c, void *user)
{
    resolution *r = user;
    if (r->request.widened && r->request.widened->found)
        return; /* no input is left to the other cases */
    access_bounds bounds = bounds_of_access(ex, &c, &r->request, r->sizes);
    switch (bounds.kind) {
    case BOUNDED_BY_REGION:
        resolve_in_region(ex, r, c, bounds.region);
        break;
    case BOUNDED_BY_VARIABLE:
        resolve_in_variable(ex, r, c, &bounds);
        break;
    case BOUNDED_BY_STRETCH:
        resolve_in_stretch(ex, r, c, bounds.address);
        break;
    case NO_INPUT_LEFT:
        break;
    }
}

/* It comes after the checks, since an index that is a constant shows less about its bounds. */
static void split_by_offset(executor *ex, target *one)
{
    enum { FEW_OFFSETS = 1 << 12 };
    abstraction *a = executor_path(ex)->abstract.of;
    if (!a || a->kind != ABSTRACT_NOTHING || one->guard != TERM_TRUE ||
        term_is_const(ex->machine.pool, one->offset) ||
        !path_has_few_values(prepare_question(ex), one->offset, FEW_OFFSETS))
        return;
    uint64_t offset = machine_enumerate(&ex->machine, value_of(ex->machine.pool, one->offset));
    one->offset = word_term(ex, offset);
    one->range = (interval){offset, offset};
    a->states++;
}

uint64_t resolve_access(executor *ex, access_request request, targets *out)
{
    machine *m = &ex->machine;
    out->count = 0;
    if (term_at(m->pool, request.address.symbolic)->deferred) {
        term expanded = term_expand(m->pool, request.address.symbolic);
        stop_if_dead(ex);
        request.address = value_of_tagged(m->pool, (tagged){expanded, request.address.tag});
    }
    resolution r = {request, value_term(m->pool, request.size, 64), machine_range(m, request.size),
                    out, 0};
    if (r.sizes.most == 0 || is_shadow_access(ex, request.address))
        return 0;
    if (r.sizes.least == 0)
        request.guard =
            term_and(m->pool, request.guard, term_ne(m->pool, r.size, word_term(ex, 0)));
    if (!is_constant(request.address)) {
        path_check_initialized(prepare_question(ex), request.address.symbolic, "an address");
        stop_if_dead(ex);
    }
    visit_cases(ex, request.guard, request.address, resolve_case, &r);
    if (out->count == 1 && r.request.guard == TERM_TRUE && request.guard == TERM_TRUE)
        out->items[0].guard = TERM_TRUE; /* the other cases were faults */
    if ((ex->state.watch.stack_from || ex->state.watch.has_reads) && !request.only_checked)
        watch_access(ex, &request, out);

    if (out->count == 1 && !request.only_checked)
        split_by_offset(ex, out->items);
    for (size_t i = 0; cuts_loops(executor_path(ex)) && i < out->count; i++)
        loops_note_access(ex, &out->items[i], lesser(r.sizes.most, r.longest));
    return lesser(machine_range(m, request.size).most, r.longest);
}
