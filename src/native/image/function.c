/* How a function was built, and where in the source an instruction is. */
#include <dwarf.h>
#include <string.h>

#include "native/image/scopes.h"

static int tag_of_type(Dwarf_Die *entry)
{
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    if (!dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &attribute), &type) ||
        dwarf_peel_type(&type, &type) != 0)
        return 0;
    return dwarf_tag(&type);
}

/* Compilers describe __func__ and string literals too, as artificial or nameless variables. */
static bool declares_array(Dwarf_Die *entry)
{
    int tag = dwarf_tag(entry);
    bool is_named_data = (tag == DW_TAG_variable || tag == DW_TAG_member) &&
                         dwarf_hasattr_integrate(entry, DW_AT_name) &&
                         !dwarf_hasattr_integrate(entry, DW_AT_artificial);
    bool points = tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type;
    /* A type that lies in a unit of its own is not looked into. */
    return dwarf_hasattr(entry, DW_AT_signature) ||
           ((is_named_data || points) && tag_of_type(entry) == DW_TAG_array_type);
}

static bool seek_arrays(heap *h, debug_index *index, debug_unit *unit)
{
    index->parents.count = 0;
    bool ok = vector_push(h, &index->parents, unit->root);
    while (ok && index->parents.count && !unit->has_arrays) {
        Dwarf_Die parent = vector_pop(&index->parents), entry;
        for (int end = dwarf_child(&parent, &entry); ok && !end && !unit->has_arrays;
             end = dwarf_siblingof(&entry, &entry)) {
            unit->has_arrays = declares_array(&entry);
            ok = dwarf_haschildren(&entry) <= 0 || vector_push(h, &index->parents, entry);
        }
    }
    return unit->arrays_sought = ok;
}

static bool is_aggregate(Dwarf_Die *variable)
{
    int tag = tag_of_type(variable);
    return !dwarf_hasattr_integrate(variable, DW_AT_artificial) &&
           (tag == DW_TAG_array_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
            tag == DW_TAG_class_type);
}

/* Any switch that takes a check away again, such as -fno-sanitize=bounds, makes it a plain build.
 */
static bool is_checked(debug_unit *unit)
{
    const char *producer = debug_string(&unit->root, DW_AT_producer);
    const char *flags = producer ? strstr(producer, "-fsanitize=kernel-address") : NULL;
    return flags && strstr(flags, "bounds") && !strstr(flags, "-fno-sanitize=") &&
           strstr(producer, "asan-instrumentation-with-call-threshold=0");
}

static const void *find_function(image *im, module *m, uint64_t address)
{
    static const image_function undescribed = {.described = false};
    debug_unit *unit;
    debug_function *function;
    if (!debug_find(im, m, address, &unit, &function))
        return NULL;
    if (!function)
        return &undescribed;
    image_function *facts = &function->facts;
    if (function->facts_known)
        return facts;
    facts->checked = is_checked(unit);
    facts->described = function->variables.count || unit->has_types;
    if (!facts->checked && !unit->arrays_sought && !seek_arrays(im->heap, m->debug, unit))
        return NULL;
    facts->unit_has_arrays = unit->has_arrays;
    for (size_t i = 0; i < function->variables.count; i++)
        facts->has_aggregates |= is_aggregate(&function->variables.items[i].entry);
    function->facts_known = true;
    return facts;
}

static const void *keep_function(image *im, module *m, uint64_t address)
{
    const image_function *facts = find_function(im, m, address);
    return facts ? image_keep(im, facts, sizeof *facts) : NULL;
}

image_function image_function_at(image *im, uint64_t address)
{
    module *m = module_at(im, address);
    const image_function *facts =
        may_be_described(m)
            ? debug_answer(im, m, QUESTION_FUNCTION, address - m->bias, keep_function)
            : NULL;
    return facts ? *facts : (image_function){.described = false};
}

bool image_has_debug_information(image *im, uint64_t address)
{
    image_function_at(im, address); /* which opens it */
    module *m = module_at(im, address);
    return m && m->debug && m->debug->dwarf;
}

static const void *find_position(image *im, module *m, uint64_t address)
{
    debug_unit *unit;
    debug_function *function;
    if (!debug_find(im, m, address, &unit, &function))
        return NULL;
    Dwarf_Line *row = unit ? dwarf_getsrc_die(&unit->skeleton, address) : NULL;
    int line = 0, column = 0;
    if (row && dwarf_lineno(row, &line) == 0)
        dwarf_linecol(row, &column);
    return image_keep(im, &(image_position){(unsigned)line, (unsigned)column},
                      sizeof(image_position));
}

image_position image_position_of(image *im, uint64_t address)
{
    module *m = module_at(im, address);
    const image_position *known =
        m ? debug_answer(im, m, QUESTION_POSITION, address - m->bias, find_position) : NULL;
    return known ? *known : (image_position){0, 0};
}
