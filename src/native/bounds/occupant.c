#include "native/bounds/occupant.h"

#include <string.h>

#include "native/bounds/frames.h"
#include "native/bounds/guarded.h"
#include "native/bounds/nameless.h"
#include "native/executor/shadow.h"

static occupant nameless(interval bytes)
{
    return (occupant){.variable = variable_of(NULL, bytes, BINDING_UNBOUNDED)};
}

/* Clang's tables of relative pointers lead outside themselves. */
static bool is_relative_table(const char *name) { return strncmp(name, "reltable.", 9) == 0; }

bool is_runtimes_own(const executor *ex, uint64_t address)
{
    return !ex->model && role_at(ex, address) == MODULE_RUNTIME &&
           role_at(ex, ex->current->address) == MODULE_RUNTIME;
}

static occupant occupant_in_host(executor *ex, uint64_t address)
{
    image *im = ex->engine->image;
    image_mapping mapping = image_mapping_at(im, address);
    if (!(mapping.permissions & MAY_READ))
        return nameless(NO_OFFSET);
    if (is_runtimes_own(ex, address))
        return nameless(mapping.addresses);
    occupant guarded;
    if (guarded_occupant(ex, address, &guarded))
        return guarded;
    variable table = character_table_at(address);
    if (table.name)
        return (occupant){.variable = table, .aggregate = true};
    image_global global;
    bool named = image_global_at(im, address, &global) && !is_relative_table(global.name);
    return (occupant){
        .variable = variable_of(named ? global.name : NULL, global.addresses, BINDING_UNBOUNDED),
        .aggregate = named,
        .padding = !global.name && role_at(ex, address) == MODULE_USER &&
                   image_has_all_symbols(im, address)};
}

occupant occupant_at(executor *ex, uint64_t address)
{
    if (in_stack(address))
        return occupant_in_stack(ex, address);
    if (address - STATICS_START < STATICS_BYTES)
        return nameless(interval_of_bytes(STATICS_START, STATICS_BYTES));
    if (address < NULL_REACH || address >= HOST_END || among_objects(address) ||
        is_shadow(ex, address))
        return nameless(NO_OFFSET);
    return occupant_in_host(ex, address);
}

occupant occupant_above(executor *ex, uint64_t address, uint64_t reach)
{
    for (uint64_t at = address; at - address <= reach;) {
        occupant found = occupant_at(ex, at);
        interval bytes = found.variable.bytes;
        if (found.variable.name && bytes.least > address)
            return found;
        at = interval_has(bytes, at) ? interval_end(bytes) : at + WORD_BYTES;
    }
    return nameless(NO_OFFSET);
}

variable bounds_of_occupant(executor *ex, const occupant *found)
{
    variable v = found->variable;
    if (v.name || !in_stack(v.bytes.least)) {
        v.binding = !v.name                        ? BINDING_UNBOUNDED
                    : found->guarded || v.is_block ? BINDING_EXACT
                                                   : BINDING_FIRST_USE;
        return v;
    }
    return bounds_of_area(found->unoptimized ? v : frame_area(ex, v.depth, v.bytes.least));
}

variable bounds_of_area(variable v)
{
    v.name = "on the stack";
    v.is_area = true;
    v.binding = BINDING_FIRST_USE;
    return v;
}

void allow_alternative(executor *ex, variable *v, uint64_t address)
{
    variable other = occupant_at(ex, address).variable;
    if (other.name)
        v->alternative = other.bytes;
}
