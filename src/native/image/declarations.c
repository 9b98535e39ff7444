#include "native/image/declarations.h"

#include <dwarf.h>
#include <string.h>

#include "native/image/scopes.h"
#include "support/hash.h"

enum { MOST_NESTED = 32 };

struct declaration_query {
    uint64_t caller;
    const char *function;
};

static bool type_of(Dwarf_Die *entry, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &attribute), type) &&
           dwarf_peel_type(type, type) == 0;
}

/* Errs towards yes. */
static bool has_floats(Dwarf_Die *type, unsigned level)
{
    Dwarf_Die inner, member;
    int tag = dwarf_tag(type);
    if (level == MOST_NESTED)
        return true;
    if (tag == DW_TAG_array_type)
        return !type_of(type, &inner) || has_floats(&inner, level + 1);
    if (tag == DW_TAG_base_type) {
        uint64_t encoding = debug_number(type, DW_AT_encoding);
        return encoding == DW_ATE_float || encoding == DW_ATE_complex_float;
    }
    for (int end = dwarf_child(type, &member); !end; end = dwarf_siblingof(&member, &member))
        if ((dwarf_tag(&member) == DW_TAG_member || dwarf_tag(&member) == DW_TAG_inheritance) &&
            (!type_of(&member, &inner) || has_floats(&inner, level + 1)))
            return true;
    return false;
}

static declared_type describe(Dwarf_Die *type)
{
    declared_type found = {0};
    int tag = dwarf_tag(type);
    uint64_t encoding = debug_number(type, DW_AT_encoding);
    if (!debug_type_size(type, &found.size) || encoding == DW_ATE_complex_float)
        return found;
    if (tag == DW_TAG_structure_type || tag == DW_TAG_union_type || tag == DW_TAG_class_type) {
        found.kind = DECLARED_STRUCTURE;
        found.has_floats = has_floats(type, 0);
    } else if (tag == DW_TAG_base_type || tag == DW_TAG_enumeration_type ||
               tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
               tag == DW_TAG_rvalue_reference_type) {
        bool is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
        found.kind = encoding == DW_ATE_boolean ? DECLARED_BOOLEAN
                     : encoding == DW_ATE_float ? DECLARED_FLOAT
                     : is_signed                ? DECLARED_SIGNED
                                                : DECLARED_UNSIGNED;
    }
    return found;
}

static const void *find_declaration(image *im, module *m, uint64_t unused_key)
{
    (void)unused_key;
    const struct declaration_query *query = im->declaration_query;
    debug_unit *unit;
    debug_function *caller;
    if (!debug_find(im, m, query->caller - m->bias, &unit, &caller))
        return NULL;
    declared_type found = {0};
    Dwarf_Die entry, type;
    for (int end = unit ? dwarf_child(&unit->root, &entry) : 1; !end && !found.kind;
         end = dwarf_siblingof(&entry, &entry)) {
        const char *name =
            dwarf_tag(&entry) == DW_TAG_subprogram ? debug_string(&entry, DW_AT_name) : NULL;
        if (name && strcmp(name, query->function) == 0 && type_of(&entry, &type))
            found = describe(&type);
    }
    return image_keep(im, &found, sizeof found);
}

declared_type image_declared_result(image *im, uint64_t caller, const char *function)
{
    struct declaration_query query = {caller, function};
    module *m = module_at(im, caller);
    im->declaration_query = &query;
    const declared_type *found =
        m ? debug_answer(im, m, QUESTION_DECLARATION, hash_join(caller, hash_string(function)),
                         find_declaration)
          : NULL;
    im->declaration_query = NULL;
    return found ? *found : (declared_type){0};
}

static const declared_prototype undescribed;

static const void *find_prototype(image *im, module *m, uint64_t address)
{
    debug_unit *unit;
    debug_function *function;
    if (!debug_find(im, m, address, &unit, &function))
        return NULL;
    if (!function || !unit->has_types)
        return &undescribed;
    /* A function that is also inlined has all its parameters, in order, only at its origin. */
    Dwarf_Attribute origin;
    Dwarf_Die whole = function->entry, entry, type;
    dwarf_formref_die(dwarf_attr(&function->entry, DW_AT_abstract_origin, &origin), &whole);
    declared_prototype found = {.is_whole = true};
    if (type_of(&whole, &type))
        found.result = describe(&type);
    for (int end = dwarf_child(&whole, &entry); !end; end = dwarf_siblingof(&entry, &entry)) {
        int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_formal_parameter && found.count < MOST_PARAMETERS &&
            type_of(&entry, &type))
            found.parameters[found.count++] =
                (struct declared_parameter){debug_string(&entry, DW_AT_name), describe(&type)};
        else if (tag == DW_TAG_formal_parameter || tag == DW_TAG_unspecified_parameters ||
                 tag == DW_TAG_GNU_formal_parameter_pack)
            found.is_whole = false;
    }
    return image_keep(im, &found, sizeof found);
}

const declared_prototype *image_prototype(image *im, uint64_t address)
{
    module *m = module_at(im, address);
    const declared_prototype *found =
        m ? debug_answer(im, m, QUESTION_PROTOTYPE, address - m->bias, find_prototype) : NULL;
    return found == &undescribed ? NULL : found;
}
