/* The bounds of an access at a constant address. A pointer whose tag does not settle them is bound
 * to what it is first used to access, and its register then keeps that tag. */
#include "native/bounds/frames.h"
#include "native/bounds/guarded.h"
#include "native/bounds/nameless.h"
#include "native/bounds/rules.h"
#include "native/executor/assumptions.h"
#include "native/executor/space.h"
#include "path/abstraction.h"
#include "path/check.h"

static bool is_near(const variable *v, uint64_t address)
{
    return interval_has(surroundings_of(v), address);
}

/* A register may keep the address of a slot from one block to the next. If something larger is
 * there by now, the pointer's first use is out of date.
 *
 *     { char a[40]; ... }         lea 48(%rsp), %rdi         for a, and then for the literal
 *     { f((int[12]){0}); }
 */
bool slot_has_grown(executor *ex, const variable *v)
{
    if (v->binding != BINDING_FIRST_USE || v->is_area || !in_stack(v->bytes.least) ||
        !variable_is_live(ex, v))
        return false;
    occupant now = occupant_at(ex, v->bytes.least);
    uint64_t end = interval_end(v->bytes);
    return !now.unoptimized && interval_has(now.variable.bytes, end) &&
           !occupant_at(ex, end).padding;
}

bool tag_decides(executor *ex, term tag, uint64_t address)
{
    if (!tag)
        return false;
    const variable *v = variable_of_tag(ex->engine, tag);
    if (!v)
        return !term_is_const(ex->machine.pool, tag) || region_of_tag(ex, tag);
    if (!variable_is_live(ex, v))
        return in_stack(address) && v->binding != BINDING_UNBOUNDED && is_near(v, address);
    if (interval_has(v->bytes, address))
        return true;
    if (!is_firm(v) || interval_has(open_alternative(ex, tag, v), address) || slot_has_grown(ex, v))
        return false;
    return v->binding == BINDING_EXACT || !stretch_at(ex, address).object || is_near(v, address);
}

void note_partial_bounds(executor *ex, uint64_t address)
{
    assumption_kind which = in_stack(address)                     ? ASSUMED_STACK_BOUNDS
                            : role_at(ex, address) == MODULE_NONE ? ASSUMED_HOST_BOUNDS
                                                                  : ASSUMED_GLOBAL_BOUNDS;
    if (is_noted(ex, which) || address - STATICS_START < STATICS_BYTES ||
        is_runtimes_own(ex, address) || is_errno(address) || character_table_at(address).name)
        return;
    if (abi_is_beside_thread_pointer(ex->thread_pointer, address) &&
        !occupant_at(ex, address).variable.name)
        return;
    if (ex->model || !image_in_command(ex->engine->image, ex->current->address))
        note_assumption(ex, which);
}

typedef struct {
    executor *executor;
    value address;
    uint64_t pointer; /* see bind_access() */
    occupant occupant;
} first_use;

/* `bounds` are the occupant's, and the rule that applies may change them. */
typedef bool binding_rule(const first_use *use, variable *bounds);

/* A guarded variable is named by any origin from its start to its end. An access that lands in a
 * red zone, or far away, is an overrun of it. So is any other from an unoptimised frame, where
 * nothing is folded. The rest may be the compiler's way to another variable, and are left to the
 * last rule.
 *
 *     p = a; p[i] = 0;            lea 32(%rbx), %rdi; add %rax, %rdi
 *                                 call __asan_store1_noabort
 */
static bool origin_in_guarded_variable(const first_use *use, variable *bounds)
{
    executor *ex = use->executor;
    uint64_t origin = origin_of_tag(ex->engine, use->address.tag), at = use->address.bits;
    variable v;
    if (!origin || !guarded_variable_of(ex, origin, &v))
        return false;
    /* A module's first global has no red zone before it. */
    bool in_red_zone = use->occupant.guarded ? !interval_has(use->occupant.variable.bytes, at)
                                             : !in_stack(at) && v.bytes.least - at < PADDING_REACH;
    bool is_far = in_stack(origin) ? !in_stack(at) || frame_holding(&ex->state.calls, at) != v.depth
                                   : role_at(ex, at) != MODULE_USER;
    bool is_unfolded =
        in_stack(origin) && v.is_marked &&
        !image_locals(ex->engine->image, instruction_in_frame(ex, v.depth)).optimized;
    if (!interval_has(v.bytes, at) && !in_red_zone && !is_far && !is_unfolded)
        return false;
    if (!v.is_marked && !v.is_block && in_stack(origin) && !interval_has(v.bytes, at) &&
        !in_red_zone)
        return false;
    *bounds = v;
    return true;
}

/* An origin in a red zone has had an offset folded into it, and an access that lands in one is an
 * overrun whatever it came from.
 *
 *     a[i - 1]                    lea 31(%rbx,%rax), %rdi    with a at 32(%rbx)
 */
static bool next_to_guarded_variable(const first_use *use, variable *bounds)
{
    if (!use->occupant.guarded)
        return false;
    uint64_t origin = origin_of_tag(use->executor->engine, use->address.tag);
    return !interval_has(bounds->bytes, use->address.bits) ||
           (origin && bounds->bytes.least - origin <= PADDING_REACH) ||
           (use->pointer == use->address.bits && use->executor->model && !use->address.tag);
}

/* A checked build guards all that the source can point to. The rest of its frames is the
 * compiler's, as are the registers and the stack that va_arg() reads. */
static bool unguarded_part_of_checked_frame(const first_use *use, variable *bounds)
{
    executor *ex = use->executor;
    variable from;
    if (use->occupant.guarded || !is_in_checked_frame(ex, use->address.bits) ||
        guarded_variable_of(ex, origin_of_tag(ex->engine, use->address.tag), &from))
        return false;
    *bounds = NO_VARIABLE;
    return true;
}

static bool is_being_confirmed(const first_use *use, occupant found, variable *bounds)
{
    executor *ex = use->executor;
    const path *p = executor_path(ex);
    variable v = bounds_of_occupant(ex, &found);
    uint64_t origin = origin_of_tag(ex->engine, use->address.tag);
    /* Some code adds the index to the frame's base first, and the variable's offset last. */
    bool comes_from_it = !origin || origin == stack_pointer(ex) ||
                         (origin <= v.bytes.most && is_near(&v, origin) &&
                          !(ex->model && origin == use->address.bits));
    if (!v.name || !comes_from_it || interval_has(v.bytes, use->address.bits) ||
        (!path_replays_fault(p, FAULT_OUT_OF_BOUNDS_READ, v.name) &&
         !path_replays_fault(p, FAULT_OUT_OF_BOUNDS_WRITE, v.name)))
        return false;
    *bounds = v;
    return true;
}

/* symbolic.c finds an overrun where some inputs keep an access in a variable and others take it
 * over the edge. One run on constants cannot see that. So the replay that confirms such a fault is
 * asked only whether the same instruction lands beside that variable, by a pointer that comes from
 * it.
 *
 *     a[i]                        mov 16(%rsp,%rdi,4), %eax  with a at 16(%rsp), and b after it
 */
static bool overrun_that_is_being_confirmed(const first_use *use, variable *bounds)
{
    executor *ex = use->executor;
    const path *p = executor_path(ex);
    uint64_t at = use->address.bits, origin = origin_of_tag(ex->engine, use->address.tag);
    if (!p->replay || !p->replay->address || p->replay->address != path_address(p))
        return false;
    for (uint64_t back = 1; back <= PADDING_REACH; back++)
        if (is_being_confirmed(use, occupant_at(ex, at - back), bounds))
            return true;
    return is_being_confirmed(use, occupant_above(ex, at, PADDING_REACH), bounds) ||
           (origin && is_being_confirmed(use, occupant_at(ex, origin), bounds));
}

/* Clang reaches a literal from whatever address it has at hand, and until the literal is written it
 * looks like padding.
 *
 *     f((char[6]){4, 5});         lea 18(%rsp), %rbx         its end, and the start of a
 *                                 movw $0x504, -6(%rbx)
 */
static bool is_offset_in_own_frame(const first_use *use, uint64_t origin)
{
    executor *ex = use->executor;
    image_frame_layout layout = image_locals(ex->engine->image, ex->current->address);
    return !ex->model && use->pointer == origin && ex->current->memory.index == NO_REGISTER &&
           layout.optimized && !layout.dense && in_stack(origin) &&
           frame_holding(&ex->state.calls, origin) + 1 == ex->state.calls.frames.count;
}

/* Nothing is kept in padding. So an access there, beside the array whose very start the code took,
 * is an overrun of that array.
 *
 *     char a[5]; a[i] = 0;        lea 3(%rsp), %rax
 *                                 movb $0, (%rax,%rdi)       with i = 5
 */
static bool padding_beside_origin(const first_use *use, variable *bounds)
{
    uint64_t origin = origin_of_tag(use->executor->engine, use->address.tag),
             at = use->address.bits;
    if (!use->occupant.padding || !origin || is_offset_in_own_frame(use, origin))
        return false;
    occupant array = occupant_at(use->executor, origin);
    variable v = bounds_of_occupant(use->executor, &array);
    bool applies = array.aggregate && v.bytes.least == origin &&
                   (at - interval_end(v.bytes) < PADDING_REACH ||
                    (in_stack(origin) && origin - at <= PADDING_REACH));
    if (applies)
        *bounds = v;
    return applies;
}

/* The access is then judged by whether there is memory at all. */
static bool nothing_there(const first_use *use, variable *bounds)
{
    (void)use;
    return interval_empty(bounds->bytes);
}

/* An address where two variables meet may mean either, whichever of them is accessed first.
 *
 *     end = a + 8; ... end[-1]    lea 8(%rsp), %rbx          also the address of b
 */
static void allow_either_side(const first_use *use, variable *bounds)
{
    uint64_t origin = use->pointer ? origin_of_tag(use->executor->engine, use->address.tag) : 0;
    uint64_t pointer = origin ? origin : use->pointer;
    if (use->occupant.guarded)
        return;
    if (use->occupant.variable.name && pointer == bounds->bytes.least)
        allow_alternative(use->executor, bounds, pointer - 1);
    else if (use->occupant.variable.name && pointer == interval_end(bounds->bytes))
        allow_alternative(use->executor, bounds, pointer);
}

/* Models use the C library's variables, such as stdout, by their own addresses, so no assumption
 * is needed. */
static bool runtime_variable_in_model(const first_use *use, variable *bounds)
{
    if (!use->executor->model || !bounds->name || use->address.tag ||
        role_at(use->executor, bounds->bytes.least) != MODULE_RUNTIME)
        return false;
    allow_either_side(use, bounds);
    return true;
}

/* Nearly every run gives a model a string literal, so an assumption for each would say nothing. A
 * model that stays inside the literal needs none.
 *
 *     strcmp(s, "GET")            lea .LC0(%rip), %rsi
 */
static bool literal_in_model(const first_use *use, variable *bounds)
{
    executor *ex = use->executor;
    uint64_t at = use->address.bits;
    if (!ex->model || bounds->binding != BINDING_UNBOUNDED || stretch_at(ex, at).writable)
        return false;
    const variable *source = variable_of_tag(ex->engine, use->address.tag);
    uint64_t start = source && !is_firm(source) ? variable_extent(source).least : at;
    if (!interval_has(bounds->bytes, start))
        return false;
    interval literal = string_within(ex, (interval){start, bounds->bytes.most});
    if (!interval_has(literal, at))
        return false;
    bounds->bytes = literal;
    return true;
}

/* Pruning makes a constant of an index that the search has as a term, and there the anchor would
 * show an overrun. So it proves nothing of an access that lands away from its origin. */
static bool may_hide_overrun(const first_use *use, const variable *bounds)
{
    executor *ex = use->executor;
    const abstraction *a = executor_path(ex)->abstract.of;
    uint64_t origin = origin_of_tag(ex->engine, use->address.tag);
    if (!a || !a->has_split_values || !origin || interval_has(bounds->bytes, origin))
        return false;
    return occupant_at(ex, origin).aggregate ||
           (origin != interval_end(bounds->bytes) &&
            occupant_above(ex, origin, FOLDING_REACH).variable.bytes.least != bounds->bytes.least);
}

/* Otherwise the pointer is taken to mean what it lands in. If that is wrong, an overrun is missed,
 * which is why this rule lists an assumption.
 *
 *     a[i - 1]                    lea -1(%rsp), %rax         an address in another variable
 *                                 movzbl (%rax,%rdi), %eax   an access in a
 */
static bool whatever_is_accessed(const first_use *use, variable *bounds)
{
    if (may_hide_overrun(use, bounds))
        machine_give_up(&use->executor->machine, "a constant index may have left its array");
    note_partial_bounds(use->executor, use->address.bits);
    allow_either_side(use, bounds);
    return true;
}

static binding_rule *const rules[] = {
    origin_in_guarded_variable,      next_to_guarded_variable, unguarded_part_of_checked_frame,
    overrun_that_is_being_confirmed, padding_beside_origin,    nothing_there,
    runtime_variable_in_model,       literal_in_model,         whatever_is_accessed,
};

static variable bounds_by_rules(executor *ex, value address, uint64_t pointer)
{
    variable bounds;
    /* Only the last rule could apply there, and libraries come this way all the time. */
    if (in_stack(address.bits) && !executor_path(ex)->replay &&
        find_undescribed_area(ex, address.bits, &bounds)) {
        note_partial_bounds(ex, address.bits);
        return bounds_of_area(bounds);
    }
    first_use use = {ex, address, pointer, occupant_at(ex, address.bits)};
    bounds = bounds_of_occupant(ex, &use.occupant);
    for (size_t i = 0; i < COUNT_OF(rules) && !rules[i](&use, &bounds); i++) {
    }
    return bounds;
}

static term bind_by_rules(executor *ex, value address, uint64_t pointer)
{
    variable bounds = bounds_by_rules(ex, address, pointer);
    if (interval_empty(bounds.bytes))
        return TERM_NONE;
    term tag = variable_tag(ex->engine, &bounds);
    if (!tag)
        note_partial_bounds(ex, address.bits);
    return tag;
}

/* Heap blocks and inputs lie far apart, so an address near one names it. */
static term bind_among_objects(executor *ex, uint64_t address)
{
    interval room;
    object_id id = object_near(ex, address, &room);
    region_id whole = id ? memory_object(executor_memory(ex), id)->whole : NO_REGION;
    return whole ? term_const(ex->machine.pool, TAG_BITS, region_tag(whole)) : TERM_NONE;
}

/* A run-time library's code gets the whole of its own mapping, whatever the pointer came from. */
static term bind_to_own_mapping(executor *ex, value address, uint64_t pointer)
{
    const uint64_t no_source = UINT64_MAX;
    global_entry *entry = &ex->caches.globals[address.bits / HOST_PAGE_BYTES % GLOBAL_ENTRIES];
    if (entry->run == ex->caches.run && interval_has(entry->bytes, address.bits) &&
        entry->source == no_source && entry->named)
        return entry->tag;
    term tag = bind_by_rules(ex, address, pointer);
    const variable *v = variable_of_tag(ex->engine, tag);
    if (v && !v->name)
        *entry = (global_entry){v->bytes, no_source, ex->caches.run, tag, .named = true};
    return tag;
}

term bind_access(executor *ex, value address, uint64_t pointer)
{
    if (among_objects(address.bits))
        return bind_among_objects(ex, address.bits);
    if (in_stack(address.bits) || ex->model || ex->engine->has_shadow || executor_path(ex)->replay)
        return bind_by_rules(ex, address, pointer);
    if (is_runtimes_own(ex, address.bits))
        return bind_to_own_mapping(ex, address, pointer);

    /* A pointer that is read from memory for each access is bound each time. */
    global_entry *entry = &ex->caches.globals[address.bits / 64 % GLOBAL_ENTRIES];
    uint64_t origin = pointer ? origin_of_tag(ex->engine, address.tag) : 0;
    uint64_t source = lesser(origin ? origin : pointer, HOST_END);
    if (entry->run == ex->caches.run && interval_has(entry->bytes, address.bits) &&
        (entry->source == source || !entry->named))
        return entry->tag;
    term tag = bind_by_rules(ex, address, pointer);
    const variable *v = variable_of_tag(ex->engine, tag);
    if (v && interval_has(v->bytes, address.bits)) {
        /* Who padding belongs to depends on the origin. */
        interval sure = {v->bytes.least + (v->name ? 0 : PADDING_REACH), v->bytes.most};
        *entry = (global_entry){sure, source, ex->caches.run, tag, v->name};
    }
    return tag;
}

value bounds_of_argument(executor *ex, value argument)
{
    if (!is_constant(argument) || argument.bits < LOWEST_MODULE ||
        (argument.tag && interval_has(bounds_of_tag(ex, argument.tag)->bytes, argument.bits)) ||
        tag_decides(ex, argument.tag, argument.bits))
        return argument;
    /* Only an address of the stack or of a module is surely meant as one. */
    if (!in_stack(argument.bits) && !among_objects(argument.bits) &&
        role_at(ex, argument.bits) != MODULE_USER)
        return argument;
    term tag = bind_access(ex, argument, argument.bits);
    return tag ? (value){argument.bits, TERM_NONE, tag} : argument;
}

/* gcc -Os clears a compound literal with one instruction. If the literal shares the slot of a
 * slightly smaller variable, that ends in what has so far looked like the variable's padding.
 *
 *     char a[20]; f((char[32]){0});   mov $32, %ecx; rep stosb
 */
static bool fills_shared_slot(executor *ex, const variable *v, uint64_t address, interval sizes)
{
    const path *p = executor_path(ex);
    uint64_t end = address + sizes.most;
    if (ex->model || v->binding != BINDING_FIRST_USE || !in_stack(address) ||
        v->depth + 1 != ex->state.calls.frames.count || sizes.least != sizes.most ||
        sizes.most <= STACK_ALIGNMENT || end - 1 - interval_end(v->bytes) >= STACK_ALIGNMENT ||
        !interval_has(v->bytes, address) || (p->replay && p->replay->address == path_address(p)))
        return false;
    image_frame_layout layout = image_locals(ex->engine->image, ex->current->address);
    return layout.dense && layout.optimized && !occupant_at(ex, end - 1).variable.name;
}

static access_bounds bounds_of_constant_access(executor *ex, pointer_case *c,
                                               const access_request *request, interval sizes)
{
    uint64_t address = term_value(ex->machine.pool, c->address);
    access_bounds bounds = {.kind = BOUNDED_BY_STRETCH, .address = address};
    if (request->direct && in_checked_code(ex) && !region_of_tag(ex, c->tag))
        return bounds; /* its hook has checked it */
    if (!tag_decides(ex, c->tag, address) && (c->tag || !request->direct)) {
        term bound = bind_access(ex, (value){address, TERM_NONE, c->tag}, address);
        /* A pointer that leads to no variable keeps its tag: it is still one that was computed. */
        if (!bound)
            return bounds;
        c->tag = bound;
    }
    bounds.region = region_of_tag(ex, c->tag);
    const variable *v = variable_of_tag(ex->engine, c->tag);
    if (bounds.region) {
        bounds.kind = BOUNDED_BY_REGION;
    } else if (v && (is_firm(v) || !variable_is_live(ex, v))) {
        bounds.kind = BOUNDED_BY_VARIABLE;
        bounds.variable = *v;
        bounds.variable.alternative = open_alternative(ex, c->tag, v);
        if (may_be_an_end(ex, c->tag, v) && interval_has(v->bytes, address))
            engine_state_add_start(&ex->state, c->tag);
        if (sizes.most > interval_end(v->bytes) - address && slot_has_grown(ex, v))
            bounds.variable.bytes.most = occupant_at(ex, v->bytes.least).variable.bytes.most;
        else if (request->use == USE_WRITE && fills_shared_slot(ex, v, address, sizes))
            bounds.variable.bytes.most = address + sizes.most - 1;
    }
    if (v && v->binding == BINDING_UNBOUNDED && sizes.most > interval_end(v->bytes) - address)
        note_partial_bounds(ex, address);
    return bounds;
}

access_bounds bounds_of_access(executor *ex, pointer_case *c, const access_request *request,
                               interval sizes)
{
    return term_is_const(ex->machine.pool, c->address)
               ? bounds_of_constant_access(ex, c, request, sizes)
               : bounds_of_symbolic_access(ex, *c, request);
}
