#include "native/image/location.h"

#include <dwarf.h>

#include "native/image/scopes.h"

typedef struct {
    Dwarf_Op *operations;
    size_t count;
} expression;

static bool is_list(Dwarf_Attribute *attribute)
{
    unsigned form = dwarf_whatform(attribute);
    return form == DW_FORM_sec_offset || form == DW_FORM_loclistx || form == DW_FORM_data4 ||
           form == DW_FORM_data8;
}

static bool is_register(unsigned atom)
{
    return (atom >= DW_OP_reg0 && atom <= DW_OP_reg31) || atom == DW_OP_regx;
}

static bool is_register_relative(unsigned atom)
{
    return atom >= DW_OP_breg0 && atom <= DW_OP_breg31;
}

static expression frame_base(debug_function *function)
{
    Dwarf_Attribute attribute;
    expression e;
    if (!dwarf_attr(&function->entry, DW_AT_frame_base, &attribute) ||
        dwarf_getlocation(&attribute, &e.operations, &e.count) != 0)
        return (expression){0};
    return e;
}

int frame_base_register(debug_function *function)
{
    expression e = frame_base(function);
    unsigned atom = e.count == 1 ? e.operations->atom : 0;
    return atom >= DW_OP_reg0 && atom <= DW_OP_reg31 ? (int)(atom - DW_OP_reg0) : NO_FRAME_REGISTER;
}

/* gcc's frame base is the canonical frame address. Newer clang's, where there is no frame pointer,
 * is that plus a constant. */
static bool is_canonical_base(expression e, int64_t *distance)
{
    const Dwarf_Op *o = e.operations;
    bool is_moved = e.count == 3 && o[1].atom == DW_OP_consts && o[2].atom == DW_OP_plus;
    *distance = is_moved ? (int64_t)o[1].number : 0;
    return (e.count == 1 || is_moved) && o[0].atom == DW_OP_call_frame_cfa;
}

/* Judges one piece by its last operation. */
static bool ends_off_stack(unsigned atom)
{
    static const uint8_t endings[] = {DW_OP_stack_value,
                                      DW_OP_implicit_value,
                                      DW_OP_implicit_pointer,
                                      DW_OP_GNU_implicit_pointer,
                                      DW_OP_addr,
                                      DW_OP_addrx,
                                      DW_OP_GNU_addr_index,
                                      DW_OP_form_tls_address,
                                      DW_OP_GNU_push_tls_address};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (atom == endings[i])
            return true;
    return is_register(atom);
}

static bool is_piece(unsigned atom) { return atom == DW_OP_piece || atom == DW_OP_bit_piece; }

static bool is_off_stack(expression e)
{
    for (size_t i = 0; i < e.count; i++) {
        unsigned atom = e.operations[i].atom;
        bool last = i + 1 == e.count || is_piece(e.operations[i + 1].atom);
        if (last && !is_piece(atom) && !ends_off_stack(atom))
            return false;
    }
    return true;
}

/* Makes the offset count from the canonical frame address. */
static bool convert(module *m, debug_function *function, const Dwarf_Op *operation,
                    uint64_t address, location *where)
{
    where->offset = (int64_t)operation->number;
    int base;
    int64_t distance;
    if (operation->atom == DW_OP_fbreg && is_canonical_base(frame_base(function), &distance)) {
        where->offset = (int64_t)(operation->number + (uint64_t)distance);
        return true;
    }
    if (operation->atom == DW_OP_fbreg)
        base = frame_base_register(function);
    else if (is_register_relative(operation->atom))
        base = operation->atom - DW_OP_breg0;
    else
        return false;
    if (base != DWARF_FRAME_POINTER && base != DWARF_STACK_POINTER)
        return false;
    frame_rule rule = frame_rule_of_body(m, function);
    stack_realignment realignment = function->realignment;
    if (realignment.alignment &&
        (realignment.by_frame_pointer ? base == DWARF_FRAME_POINTER
                                      : base == DWARF_STACK_POINTER && !where->transient)) {
        where->offset -= (int64_t)realignment.pushed + realignment.base_depth;
        where->realigned = true;
        return true;
    }
    if (rule.base != base)
        return false;
    /* Compilers disagree on whether a list follows the register where it moves. */
    if (where->transient) {
        frame_rule here = frame_rule_at(m, address);
        if (here.base != rule.base || here.offset != rule.offset)
            return false;
    }
    where->offset = (int64_t)(operation->number - (uint64_t)rule.offset);
    return true;
}

bool is_never_on_stack(Dwarf_Die *variable)
{
    return dwarf_hasattr_integrate(variable, DW_AT_location) ||
           dwarf_hasattr_integrate(variable, DW_AT_const_value) ||
           dwarf_hasattr_integrate(variable, DW_AT_declaration);
}

location locate_variable(module *m, debug_function *function, Dwarf_Die *variable, uint64_t address)
{
    Dwarf_Attribute attribute;
    /* An inlined function's static variables and constants are described at its origin. */
    if (!dwarf_attr(variable, DW_AT_location, &attribute))
        return (location){.kind =
                              is_never_on_stack(variable) ? LOCATION_OFF_STACK : LOCATION_UNSTATED};
    location where = {.kind = LOCATION_ELUSIVE, .transient = is_list(&attribute)};
    expression e = {0};
    int found = dwarf_getlocation_addr(&attribute, address, &e.operations, &e.count, 1);
    if (found < 0)
        return where;
    if (found == 0 || e.count == 0)
        where.kind = LOCATION_UNSTATED;
    else if (is_off_stack(e))
        where.kind = LOCATION_OFF_STACK;
    else if (e.count == 1 && convert(m, function, e.operations, address, &where))
        where.kind = LOCATION_IN_FRAME;
    return where;
}
