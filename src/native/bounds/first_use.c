/* The bounds of an access at a constant address. A pointer whose tag does not settle them is bound
 * to what it is first used to access, and its register then keeps that tag. */
#include "native/bounds/nameless.h"
#include "native/bounds/rules.h"
#include "native/executor/assumptions.h"
#include "native/executor/space.h"

/* Further from its variable, a tag has more likely strayed through a difference of pointers. */
enum { FIRST_USE_REACH = 4096 };

static bool is_near(const variable *v, uint64_t address)
{
    return interval_has(interval_widened(variable_extent(v), FIRST_USE_REACH), address);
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
    if (!is_firm(v) || interval_has(v->alternative, address))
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
    if (!use->occupant.padding || !origin)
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

/* Otherwise the pointer is taken to mean what it lands in. If that is wrong, an overrun is missed,
 * which is why this rule lists an assumption.
 *
 *     a[i - 1]                    lea -1(%rsp), %rax         an address in another variable
 *                                 movzbl (%rax,%rdi), %eax   an access in a
 */
static bool whatever_is_accessed(const first_use *use, variable *bounds)
{
    note_partial_bounds(use->executor, use->address.bits);
    allow_either_side(use, bounds);
    return true;
}

static binding_rule *const rules[] = {
    padding_beside_origin, nothing_there,        runtime_variable_in_model,
    literal_in_model,      whatever_is_accessed,
};

static term bind_by_rules(executor *ex, value address, uint64_t pointer)
{
    first_use use = {ex, address, pointer, occupant_at(ex, address.bits)};
    variable bounds = bounds_of_occupant(ex, &use.occupant);
    for (size_t i = 0; i < COUNT_OF(rules) && !rules[i](&use, &bounds); i++) {
    }
    return interval_empty(bounds.bytes) ? TERM_NONE : variable_tag(ex->engine, &bounds);
}

/* Heap blocks and inputs lie far apart, so an address near one names it. */
static term bind_among_objects(executor *ex, uint64_t address)
{
    interval room;
    object_id id = object_near(ex, address, &room);
    region_id whole = id ? memory_object(executor_memory(ex), id)->whole : NO_REGION;
    return whole ? term_const(ex->machine.pool, TAG_BITS, region_tag(whole)) : TERM_NONE;
}

term bind_access(executor *ex, value address, uint64_t pointer)
{
    if (among_objects(address.bits))
        return bind_among_objects(ex, address.bits);
    if (in_stack(address.bits) || ex->model || is_runtimes_own(ex, address.bits))
        return bind_by_rules(ex, address, pointer);

    /* A pointer that is read from memory for each access is bound each time. */
    global_entry *entry = &ex->caches.globals[address.bits / 64 % GLOBAL_ENTRIES];
    uint64_t origin = pointer ? origin_of_tag(ex->engine, address.tag) : 0;
    uint64_t source = origin ? origin : pointer;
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

static access_bounds bounds_of_constant_access(executor *ex, pointer_case *c,
                                               const access_request *request, interval sizes)
{
    uint64_t address = term_value(ex->machine.pool, c->address);
    access_bounds bounds = {.kind = BOUNDED_BY_STRETCH, .address = address};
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
