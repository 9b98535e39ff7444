/* The layout of a function's stack frame, from its debug information. */
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "native/image/frame_rule.h"
#include "native/image/location.h"
#include "native/image/scopes.h"

enum { WIDEST_REGISTER_BYTES = 64, CANARY_BYTES = sizeof(uintptr_t) };

static const image_frame_layout undescribed = {.optimized = true};

/* gcc records its switches, unless told not to, and the last -O counts. NULL if there is none. */
static const char *level_among_switches(const char *producer)
{
    const char *level = NULL;
    for (const char *at = producer; (at = strstr(at, " -O")); at++)
        level = at + strlen(" -O");
    return level;
}

static bool switches_say_unoptimized(const char *producer)
{
    const char *level = level_among_switches(producer);
    return level ? *level == '0' : strstr(producer, " -g") != NULL;
}

static bool is_from_gcc(debug_unit *unit)
{
    const char *producer = debug_string(&unit->root, DW_AT_producer);
    return producer && strncmp(producer, "GNU C", strlen("GNU C")) == 0;
}

static bool is_unoptimized(debug_unit *unit, debug_function *function)
{
    const char *producer = debug_string(&unit->root, DW_AT_producer);
    if (!producer)
        return false;
    if (is_from_gcc(unit)) {
        /* An attribute or a pragma can optimise a single function. */
        for (size_t i = 0; i < function->variables.count; i++)
            if (function->variables.items[i].where.transient)
                return false;
        return switches_say_unoptimized(producer);
    }
    /* From DWARF 4 on, clang describes calls exactly when it optimises. */
    Dwarf_Half version;
    return strstr(producer, "clang") &&
           dwarf_cu_info(unit->root.cu, &version, NULL, NULL, NULL, NULL, NULL, NULL) == 0 &&
           version >= 4 && !dwarf_hasattr(&function->entry, DW_AT_call_all_calls) &&
           !dwarf_hasattr(&function->entry, DW_AT_GNU_all_call_sites) &&
           frame_base_register(function) == DWARF_FRAME_POINTER;
}

/* Leaves the size 0 for an empty variable. Returns false if it is not a constant. */
static bool read_type(Dwarf_Die *variable, image_local *local)
{
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    if (!dwarf_formref_die(dwarf_attr_integrate(variable, DW_AT_type, &attribute), &type) ||
        dwarf_peel_type(&type, &type) != 0)
        return false;
    /* With type units, this is only a pointer to the definition. */
    if (dwarf_attr(&type, DW_AT_signature, &attribute) && !dwarf_formref_die(&attribute, &type))
        return false;
    int tag = dwarf_tag(&type);
    local->aggregate = tag == DW_TAG_array_type || tag == DW_TAG_structure_type ||
                       tag == DW_TAG_union_type || tag == DW_TAG_class_type;
    return debug_type_size(&type, &local->size);
}

static int by_offset(const void *left, const void *right)
{
    const image_local *a = left, *b = right;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    return strcmp(a->name, b->name);
}

static bool origin_of(Dwarf_Die *entry, Dwarf_Die *origin)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr(entry, DW_AT_abstract_origin, &attribute), origin);
}

/* `body` is the scope of the function or of an inlined call. */
static bool has_instance(debug_function *function, size_t body, const Dwarf_Die *declared)
{
    const debug_scope *scopes = function->scopes.items;
    for (size_t i = 0; i < function->variables.count; i++) {
        debug_variable *variable = &function->variables.items[i];
        size_t scope = variable->scope;
        while (scope && !scopes[scope].inlined)
            scope = scopes[scope].parent;
        Dwarf_Die origin;
        if (scope == body && origin_of(&variable->entry, &origin) && origin.addr == declared->addr)
            return true;
    }
    return false;
}

/* Where clang loses track of an inlined function's variable, it leaves no entry for it at all. */
static bool seek_omissions(heap *h, debug_index *index, debug_function *function, size_t body)
{
    debug_scope *scope = &function->scopes.items[body];
    Dwarf_Die parent, entry;
    index->parents.count = 0;
    bool ok = !origin_of(&scope->entry, &parent) || vector_push(h, &index->parents, parent);
    while (ok && index->parents.count) {
        parent = vector_pop(&index->parents);
        for (int end = dwarf_child(&parent, &entry); ok && !end;
             end = dwarf_siblingof(&entry, &entry)) {
            int tag = dwarf_tag(&entry);
            image_local local = {0};
            if (tag == DW_TAG_lexical_block)
                ok = vector_push(h, &index->parents, entry);
            if ((tag != DW_TAG_variable && tag != DW_TAG_formal_parameter) ||
                is_never_on_stack(&entry))
                continue;
            read_type(&entry, &local);
            scope->omits_aggregate |= local.aggregate && !has_instance(function, body, &entry);
        }
    }
    return ok;
}

static bool is_within(const debug_function *function, size_t scope, size_t outer)
{
    while (scope > outer)
        scope = function->scopes.items[scope].parent;
    return scope == outer;
}

/* From a block's first instruction to its last. The variable of an inlined function may be its
 * caller's, as a C++ result is, and so has none. */
static interval instructions_of_block(const module *m, const debug_function *function, size_t scope)
{
    const debug_scope *scopes = function->scopes.items;
    for (size_t at = scope; at; at = scopes[at].parent)
        if (scopes[at].inlined)
            return EVERY_OFFSET;
    if (!scope || !scopes[scope].has_code)
        return EVERY_OFFSET;
    interval all = NO_OFFSET;
    for (size_t i = 0; i < function->ranges.count; i++)
        if (is_within(function, function->ranges.items[i].owner, scope))
            all = interval_hull(all, function->ranges.items[i].addresses);
    return interval_shifted(all, m->bias);
}

static bool describe_variables(heap *h, module *m, debug_function *function, uint64_t address)
{
    for (size_t i = 0; i < function->variables.count; i++) {
        debug_variable *variable = &function->variables.items[i];
        const char *name = debug_string(&variable->entry, DW_AT_name);
        variable->local.name = name ? name : "";
        variable->local.line = (unsigned)debug_number(&variable->entry, DW_AT_decl_line);
        variable->local.nested = variable->scope != 0;
        variable->local.block = instructions_of_block(m, function, variable->scope);
        variable->sized = read_type(&variable->entry, &variable->local);
        variable->where = locate_variable(m, function, &variable->entry, address);
    }
    for (size_t i = 0; i < function->scopes.count; i++)
        if ((i == 0 || function->scopes.items[i].inlined) &&
            !seek_omissions(h, m->debug, function, i))
            return false;
    return function->variables_described = true;
}

typedef struct {
    local_vector *in_scope, *all;
    bool complete;
} local_lists;

static bool list_variable(heap *h, const debug_function *function, const debug_variable *variable,
                          bool in_scope, local_lists *lists)
{
    location where = variable->where;
    image_local local = variable->local;
    if (where.kind == LOCATION_IN_FRAME && variable->sized) {
        local.offset = where.offset;
        local.transient = where.transient;
        local.rounded_bits = where.realigned ? function->realignment.alignment - 1 : 0;
        local.pushed = function->realignment.pushed;
        /* gcc places an argument of an empty class, such as std::forward_iterator_tag, where the
         * stack's arguments start. It is not passed, and that byte is the caller's. */
        bool is_empty = !local.size || (local.aggregate && local.size == 1 && local.offset >= 0);
        return is_empty || (vector_push(h, lists->all, local) &&
                            (!in_scope || vector_push(h, lists->in_scope, local)));
    }
    /* An aggregate without a location may be gone, or the compiler may have lost track of it. */
    bool missing =
        where.kind == LOCATION_UNSTATED ? local.aggregate : where.kind != LOCATION_OFF_STACK;
    /* Clang may give the first value of an array that fits in a register, and no word of the slot
     * that it lives in. */
    missing |= local.aggregate && local.size <= WIDEST_REGISTER_BYTES && where.transient;
    lists->complete &= !(in_scope && missing);
    return true;
}

static bool list_variables(heap *h, module *m, debug_function *function, uint64_t address,
                           local_lists *lists)
{
    if (!function->variables_described && !describe_variables(h, m, function, address))
        return false;
    function_enter(function, address);
    for (size_t i = 0; i < function->scopes.count; i++)
        if (function->scopes.items[i].active && function->scopes.items[i].omits_aggregate)
            lists->complete = false;
    for (size_t i = 0; i < function->variables.count; i++) {
        debug_variable *variable = &function->variables.items[i];
        bool in_scope = function->scopes.items[variable->scope].active;
        if (variable->where.transient) {
            /* Out of scope, a scalar's spill slot is not worth the search. */
            if (!in_scope && !variable->local.aggregate)
                continue;
            variable->where = locate_variable(m, function, &variable->entry, address);
        }
        if (!list_variable(h, function, variable, in_scope, lists))
            return false;
    }
    return true;
}

static bool same_locals(const image_local *kept, const local_vector *fresh)
{
    for (size_t i = 0; i < fresh->count; i++) {
        const image_local *a = &kept[i], *b = &fresh->items[i];
        if (by_offset(a, b) != 0 || a->aggregate != b->aggregate || a->nested != b->nested ||
            a->transient != b->transient || !intervals_equal(a->block, b->block))
            return false;
    }
    return true;
}

/* Sorts the list, and gives a lasting copy. Most instructions of a function share a few lists. */
static const image_local *share(image *im, debug_function *function, local_vector *fresh)
{
    if (fresh->count)
        qsort(fresh->items, fresh->count, sizeof *fresh->items, by_offset);
    for (size_t i = function->lists.count; i > 0; i--) {
        local_list kept = function->lists.items[i - 1];
        if (kept.count == fresh->count && same_locals(kept.items, fresh))
            return kept.items;
    }
    local_list list = {image_keep(im, fresh->items, fresh->count * sizeof *fresh->items),
                       fresh->count};
    return list.items && vector_push(im->heap, &function->lists, list) ? list.items : NULL;
}

static bool has_canary(debug_unit *unit)
{
    const char *producer = debug_string(&unit->root, DW_AT_producer);
    return producer && strstr(producer, " -fstack-protector");
}

/* The return address, the saved registers, and a canary with the padding above it. */
static uint64_t saved_bytes_at(module *m, debug_unit *unit, uint64_t address)
{
    uint64_t saved = frame_saved_bytes_at(m, address);
    uint64_t padded = (saved + STACK_ALIGNMENT - 1) & -(uint64_t)STACK_ALIGNMENT;
    return has_canary(unit) ? padded + CANARY_BYTES : saved;
}

static const void *find_layout(image *im, module *m, uint64_t address)
{
    debug_unit *unit;
    debug_function *function;
    if (!debug_find(im, m, address, &unit, &function))
        return NULL;
    if (!function || (!function->variables.count && !unit->has_types))
        return &undescribed;
    local_lists lists = {&m->debug->in_scope, &m->debug->all, true};
    lists.in_scope->count = lists.all->count = 0;
    if (!list_variables(im->heap, m, function, address, &lists))
        return NULL;
    image_frame_layout layout = {.count = lists.in_scope->count,
                                 .described = true,
                                 .complete = lists.complete,
                                 .optimized = !is_unoptimized(unit, function),
                                 .dense = is_from_gcc(unit),
                                 .has_canary = has_canary(unit),
                                 .saved_bytes = saved_bytes_at(m, unit, address),
                                 .saved_below_gap = function->realignment.saved,
                                 .all_count = lists.all->count};
    layout.locals = share(im, function, lists.in_scope);
    layout.all = share(im, function, lists.all);
    return layout.locals && layout.all ? image_keep(im, &layout, sizeof layout) : NULL;
}

image_frame_layout image_locals(image *im, uint64_t address)
{
    module *m = module_at(im, address);
    const image_frame_layout *layout =
        may_be_described(m) ? debug_answer(im, m, QUESTION_LOCALS, address - m->bias, find_layout)
                            : NULL;
    return layout ? *layout : undescribed;
}
