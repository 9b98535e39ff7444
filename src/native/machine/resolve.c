#include "native/machine/resolve.h"

#include "memory/access.h"
#include "native/machine/binding.h"
#include "native/machine/host_memory.h"
#include "native/machine/shadow.h"
#include "native/machine/snapshot.h"
#include "native/machine/space.h"
#include "path/access.h"
#include "path/check.h"
#include "path/decide.h"
#include "support/zeros.h"

/* A read lists the host's bytes at every place in its range, and a write clouds them all. */
enum { LOOSE_READ_BYTES = 4096, LOOSE_WRITE_BYTES = 64, WIDEST_RANGE = 1 << 18 };
enum { WIDEST_BLANK_RANGE = 1 << 26 };
enum { WIDENED_BYTES = 4 };

static const char dead_frame_message[] = "an access to the frame of a function that has returned";

typedef struct {
    access_request request;
    term size;
    interval sizes;
    targets *out;
    uint64_t longest; /* the most bytes that fit any target */
} resolution;

static void check_one(thread *t, target *one, term size, pointer_use use)
{
    if (one->guard == TERM_FALSE)
        return;
    path_check_targets(prepare_question(t), &(targets){one, 1, 1}, size, use);
    stop_if_dead(t);
}

static void check_if(thread *t, fault_kind kind, term fails, const char *message)
{
    stop_if_dead(t);
    machine_check(&t->machine, kind, value_of(t->machine.pool, fails), message);
}

/* Whether a heap block or an input has this address, but for its upper bits. */
static bool is_truncated_pointer(const thread *t, uint64_t address)
{
    uint64_t offset = address % SLOT_BYTES - SLOT_MARGIN;
    for (uint64_t high = FIRST_SLOT; address < FIRST_SLOT && high < 4 * FIRST_SLOT;
         high += HOST_END) {
        const object_info *info =
            memory_object(thread_memory(t), memory_object_at(thread_memory(t), high + address));
        if (info && offset < info->capacity)
            return true;
    }
    return false;
}

void check_stray(thread *t, term guard, term address, const access_request *request)
{
    term_pool *pool = t->machine.pool;
    if (term_is_const(pool, address) && is_truncated_pointer(t, term_value(pool, address)) &&
        machine_branch(&t->machine, value_of(pool, guard)))
        machine_give_up(&t->machine, "a pointer to an input or a large block lost its upper bits");
    term below_stack =
        lies_within(t, address, (interval){STACK_BOTTOM - STACK_GUARD_BYTES, STACK_BOTTOM - 1});
    if (term_is_const(pool, address))
        check_if(t, FAULT_STACK_OVERFLOW, term_and(pool, guard, below_stack),
                 STACK_OVERFLOW_MESSAGE);
    target nowhere = {guard, NO_REGION, NO_OBJECT, address, term_range(pool, address)};
    check_one(t, &nowhere, value_term(pool, request->size, 64), request->use);
}

target target_in_region(thread *t, pointer_case c, region_id region)
{
    term_pool *pool = t->machine.pool;
    object_id object = memory_region(thread_memory(t), region)->object;
    uint64_t base = memory_object(thread_memory(t), object)->address;
    term offset = term_sub(pool, c.address, word_term(t, base));
    return (target){c.guard, region, object, offset, term_range(pool, offset)};
}

static void add_target(thread *t, resolution *r, target one, uint64_t room)
{
    r->longest = greater(r->longest, room);
    if (!vector_push(engine_heap(t->engine), r->out, one))
        thread_stop(t);
}

static bool may_be_widened(thread *t, const resolution *r)
{
    return !t->model && r->request.use == USE_READ && r->sizes.least == WIDENED_BYTES &&
           r->sizes.most == WIDENED_BYTES &&
           image_locals(t->engine->image, t->current->address).widens_reads;
}

/* Gives up on the inputs for which an overrun may be the compiler's, and harmless. `end` is the
 * address after the object. */
static void doubt_widened_read(thread *t, pointer_case c, term end)
{
    term_pool *pool = t->machine.pool;
    term misalignment = term_and(pool, c.address, word_term(t, WIDENED_BYTES - 1));
    term is_aligned = term_eq(pool, misalignment, word_term(t, 0));
    term is_last = term_eq(pool, term_sub(pool, end, c.address), word_term(t, WIDENED_BYTES / 2));
    term widened = term_and(pool, c.guard, term_and(pool, is_aligned, is_last));
    stop_if_dead(t);
    if (machine_branch(&t->machine, value_of(pool, widened)))
        machine_give_up(&t->machine, "a 4-byte read ends 2 bytes past its object, as gcc -Os also "
                                     "makes of a correct 2-byte read; build with -O0 or -O2");
}

static term end_of_region(thread *t, region_id id)
{
    term_pool *pool = t->machine.pool;
    const region_info *region = memory_region(thread_memory(t), id);
    uint64_t base = memory_object(thread_memory(t), region->object)->address;
    return term_add(pool, term_add(pool, region->start, region->size), word_term(t, base));
}

static void resolve_in_region(thread *t, resolution *r, pointer_case c, region_id region)
{
    target one = target_in_region(t, c, region);
    hazard unused[MOST_HAZARDS];
    /* A question costs a snapshot, and most reads of an input need neither. */
    if (one.range.least < one.range.most || r->sizes.least < r->sizes.most ||
        target_hazards(thread_memory(t), &thread_path(t)->host, &one, r->size, r->request.use,
                       false, unused)) {
        if (may_be_widened(t, r))
            doubt_widened_read(t, c, end_of_region(t, region));
        check_one(t, &one, r->size, r->request.use);
    }
    add_target(t, r, one, memory_object(thread_memory(t), one.object)->capacity);
}

/* Finds the least feasible address in `range`, or the greatest, by halving. */
static uint64_t extreme_address(thread *t, pointer_case c, interval range, bool greatest)
{
    uint64_t end = greatest ? range.most : range.least;
    if (may_hold(t, c.guard, lies_within(t, c.address, (interval){end, end})))
        return end;
    while (range.least < range.most) {
        uint64_t middle = range.least + (range.most - range.least) / 2;
        interval halves[2] = {{range.least, middle}, {middle + 1, range.most}};
        bool outer = may_hold(t, c.guard, lies_within(t, c.address, halves[greatest]));
        range = halves[outer ? greatest : !greatest];
    }
    return range.least;
}

/* Blank pages cost little, so a large array that the host has hardly used is within reach. */
static bool is_within_reach(thread *t, interval range)
{
    if (range.most - range.least < WIDEST_RANGE)
        return true;
    if (range.most - range.least >= WIDEST_BLANK_RANGE || in_stack(range.least))
        return false;
    uint64_t filled = 0;
    for (uint64_t at = range.least - range.least % PAGE_BYTES;
         at <= range.most && filled < WIDEST_RANGE; at += PAGE_BYTES)
        filled += is_all_zeros(image_page(t->engine->image, at), PAGE_BYTES) ? 0 : PAGE_BYTES;
    return filled < WIDEST_RANGE;
}

static interval narrow(thread *t, pointer_case c, interval range, uint64_t loose_bytes)
{
    if (interval_empty(range) || range.most - range.least <= loose_bytes)
        return range;
    range.least = extreme_address(t, c, range, false);
    range.most = extreme_address(t, c, range, true);
    if (is_within_reach(t, range))
        return range;
    term_pool *pool = t->machine.pool;
    range.most = range.least + LOOSE_READ_BYTES;
    path_restrict(prepare_question(t),
                  term_or(pool, term_not(pool, c.guard), lies_within(t, c.address, range)),
                  "an address ranges over too much of the host's memory, and a part was tried");
    stop_if_dead(t);
    return range;
}

static term overlaps(thread *t, resolution *r, term address, uint64_t start, uint64_t size)
{
    term_pool *pool = t->machine.pool;
    term starts_inside = lies_within(t, address, interval_of_bytes(start, size));
    term runs_into = term_ult(pool, term_sub(pool, word_term(t, start), address), r->size);
    return term_or(pool, starts_inside, runs_into);
}

static void check_stack(thread *t, resolution *r, pointer_case c, interval touched)
{
    term_pool *pool = t->machine.pool;
    if (touched.least < live_stack_start(t) && c.tag) {
        term below = lies_within(t, c.address, (interval){STACK_BOTTOM, live_stack_start(t) - 1});
        check_if(t, FAULT_USE_AFTER_FREE, term_and(pool, c.guard, below), dead_frame_message);
    }
    if (r->request.use != USE_WRITE)
        return;
    for (size_t depth = frame_holding(&t->calls, touched.least); depth > 0; depth--) {
        uint64_t slot = t->calls.frames.items[depth].cfa - WORD_BYTES;
        if (slot > touched.most)
            break;
        if (slot >= stack_pointer(t))
            check_if(t, FAULT_OUT_OF_BOUNDS_WRITE,
                     term_and(pool, c.guard, overlaps(t, r, c.address, slot, WORD_BYTES)),
                     "a write to a return address");
    }
}

/* For an access that is known to lie within `allowed`, which is in the host's memory or the stack.
 */
static void accept(thread *t, resolution *r, pointer_case c, interval allowed, bool bounded)
{
    machine *m = &t->machine;
    stretch s = stretch_at(t, allowed.least);
    bool writing = r->request.use == USE_WRITE;
    if (writing && !s.writable) {
        check_if(t, FAULT_READ_ONLY_WRITE, c.guard, "a write to read-only memory");
        return;
    }
    interval starts = interval_meet(machine_range(m, value_of(m->pool, c.address)), allowed);
    if (s.object == t->state.host && (!bounded || allowed.most - allowed.least >= WIDEST_RANGE))
        starts = narrow(t, c, starts, writing ? LOOSE_WRITE_BYTES : LOOSE_READ_BYTES);
    else if (writing && !bounded)
        starts = narrow(t, c, starts, LOOSE_WRITE_BYTES);
    if (interval_empty(starts))
        return;
    interval touched = interval_meet(interval_touched(starts, r->sizes.most), allowed);
    if (s.object == t->state.stack) {
        check_stack(t, r, c, touched);
        note_stack_layer(t, touched);
    } else if (s.object == t->state.host && !image_page(t->engine->image, starts.least)) {
        machine_give_up(m, "the host's memory at an address cannot be read");
    } else if (s.object == t->state.host && writing && !r->request.only_checked) {
        note_host_write(t, touched,
                        c.guard == TERM_TRUE && starts.least == starts.most &&
                            r->sizes.least == r->sizes.most);
    }
    target one = target_in_region(t, c, memory_object(thread_memory(t), s.object)->whole);
    one.range = interval_shifted(starts, -s.base);
    add_target(t, r, one, allowed.most - starts.least + 1);
}

static term leaves(thread *t, resolution *r, pointer_case c, interval allowed)
{
    term_pool *pool = t->machine.pool;
    uint64_t room = allowed.most - allowed.least + 1;
    if (r->sizes.most <= room &&
        interval_holds((interval){allowed.least, allowed.most - r->sizes.most + 1},
                       machine_range(&t->machine, value_of(pool, c.address))))
        return TERM_FALSE;
    term left = term_sub(pool, word_term(t, allowed.most + 1), c.address);
    term outside = term_not(pool, lies_within(t, c.address, allowed));
    return term_and(pool, c.guard, term_or(pool, outside, term_ult(pool, left, r->size)));
}

/* The addresses from a stretch on that can be used alike, as a bulk access may span mappings. */
static interval usable_run(thread *t, stretch s, uint64_t wanted_end, bool writing)
{
    while (s.object == t->state.host && s.addresses.most < wanted_end) {
        stretch next = stretch_at(t, s.addresses.most + 1);
        if (next.object != s.object || (writing && next.writable != s.writable))
            break;
        s.addresses.most = next.addresses.most;
    }
    return s.addresses;
}

static void resolve_in_stretch(thread *t, resolution *r, pointer_case c, uint64_t address)
{
    stretch s = stretch_at(t, address);
    if (!s.object) {
        check_stray(t, c.guard, c.address, &r->request);
    } else if (among_objects(address)) {
        resolve_in_region(t, r, c, memory_object(thread_memory(t), s.object)->whole);
    } else {
        uint64_t end = capped_sum(address, r->sizes.most - 1);
        interval allowed = usable_run(t, s, end, r->request.use == USE_WRITE);
        check_if(t, FAULT_INVALID_POINTER, leaves(t, r, c, allowed),
                 "an access runs into memory that is not mapped for it");
        accept(t, r, c, allowed, false);
    }
}

/* Leaves the words of the report, and the choice of its input, to the path's own checks. */
static void report_overrun(thread *t, resolution *r, pointer_case c, const intention *meant)
{
    term_pool *pool = t->machine.pool;
    const variable *v = &meant->variable;
    stretch s = stretch_at(t, v->start);
    region_info bounds = {.name = engine_intern(t->engine, v->name),
                          .object = s.object,
                          .start = word_term(t, v->start - s.base),
                          .size = word_term(t, v->size)};
    region_id region = memory_add_region(thread_memory(t), &thread_path(t)->host, &bounds);
    stop_if_dead(t);
    target all = target_in_region(t, c, region), evident = all;

    term shown =
        term_not(pool, v->other_size ? lies_within(t, c.address,
                                                   interval_of_bytes(v->other_start, v->other_size))
                                     : TERM_FALSE);
    if (meant->inferred) {
        /* On constants, an access that starts inside the variable is bound to it. */
        shown = lies_within(t, c.address, interval_of_bytes(v->start, v->size));
        for (size_t i = 0; i < COUNT_OF(meant->evident); i++)
            shown = term_or(pool, shown, lies_within(t, c.address, meant->evident[i]));
    }
    evident.guard = term_and(pool, c.guard, shown);
    check_one(t, &evident, r->size, r->request.use);
    if (shown == TERM_TRUE)
        return;
    thread_path(t)->needs_symbols = true;
    check_one(t, &all, r->size, r->request.use);
    thread_path(t)->needs_symbols = false;
}

static void resolve_in_variable(thread *t, resolution *r, pointer_case c, const intention *meant)
{
    const variable *v = &meant->variable;
    if (!frame_is_live(t, v->depth, v->frame)) {
        check_if(t, FAULT_USE_AFTER_FREE, c.guard, dead_frame_message);
        return;
    }
    if (!is_firm(v) || !v->size || !stretch_at(t, v->start).object) {
        resolve_in_stretch(t, r, c, v->start);
        return;
    }
    interval allowed = interval_of_bytes(v->start, v->size);
    if (may_hold(t, TERM_TRUE, leaves(t, r, c, allowed))) {
        if (may_be_widened(t, r))
            doubt_widened_read(t, c, word_term(t, v->start + v->size));
        report_overrun(t, r, c, meant);
    }
    accept(t, r, c, allowed, !v->is_area);
}

/* Whether the tag's variable stands for a symbolic address. */
static bool tag_stands(thread *t, pointer_case c, const variable *v)
{
    if (!v)
        return false;
    if (!frame_is_live(t, v->depth, v->frame))
        return may_hold(
            t, c.guard,
            lies_within(t, c.address, interval_of_bytes(v->start, greater(v->size, 1))));
    if (!is_firm(v))
        return false;
    if (v->grip == GRIP_EXACT && !v->other_size)
        return true;
    interval own = interval_of_bytes(v->start, v->size);
    if (interval_holds(own, machine_range(&t->machine, value_of(t->machine.pool, c.address))) ||
        may_hold(t, c.guard, lies_within(t, c.address, own)))
        return true;
    return tag_decides(t, c.tag, path_example(prepare_question(t), c.address));
}

static void resolve_case(thread *t, pointer_case c, void *user)
{
    resolution *r = user;
    term_pool *pool = t->machine.pool;
    bool fixed = term_is_const(pool, c.address);
    uint64_t address = fixed ? term_value(pool, c.address) : 0;
    if (fixed && !tag_decides(t, c.tag, address) && (c.tag || !r->request.direct)) {
        term bound = bind_access(t, (value){address, TERM_NONE, c.tag}, address);
        /* A pointer that leads to no variable is still one that was computed. */
        c.tag = bound ? bound : c.tag;
        if (!bound) {
            resolve_in_stretch(t, r, c, address);
            return;
        }
    }
    region_id region = region_of_tag(t, c.tag);
    const variable *v = variable_of_tag(t->engine, c.tag);
    intention meant = {.variable = v ? *v : (variable){.start = address}};
    if (fixed && v && v->grip == GRIP_UNBOUNDED && r->sizes.most > v->start + v->size - address)
        note_partial_bounds(t, address);
    if (region)
        resolve_in_region(t, r, c, region);
    else if (fixed && !(v && (is_firm(v) || !frame_is_live(t, v->depth, v->frame))))
        resolve_in_stretch(t, r, c, address);
    else if (fixed || tag_stands(t, c, v ? &meant.variable : NULL) ||
             infer_intention(t, c, &r->request, &meant))
        resolve_in_variable(t, r, c, &meant);
}

uint64_t resolve_access(thread *t, access_request request, targets *out)
{
    machine *m = &t->machine;
    out->count = 0;
    resolution r = {request, value_term(m->pool, request.size, 64), machine_range(m, request.size),
                    out, 0};
    if (r.sizes.most == 0 || is_shadow_access(t, request.address))
        return 0;
    if (r.sizes.least == 0)
        request.guard = term_and(m->pool, request.guard, term_ne(m->pool, r.size, word_term(t, 0)));
    if (!is_constant(request.address)) {
        path_check_initialized(prepare_question(t), request.address.symbolic, "an address");
        stop_if_dead(t);
    }
    visit_cases(t, request.guard, request.address, resolve_case, &r);
    if (out->count == 1 && r.request.guard == TERM_TRUE && request.guard == TERM_TRUE)
        out->items[0].guard = TERM_TRUE; /* the other cases were faults */

    return lesser(machine_range(m, request.size).most, r.longest);
}
