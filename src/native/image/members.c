#include "native/image/members.h"

#include <dwarf.h>
#include <string.h>

#include "native/image/scopes.h"
#include "support/hash.h"

enum { DEEPEST_NESTING = 16 };

static const image_member no_member = {.offsets = {UINT64_MAX, 0}};

static bool type_of(Dwarf_Die *entry, Dwarf_Die *type, Dwarf_Word *size)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &attribute), type) &&
           dwarf_peel_type(type, type) == 0 && dwarf_aggregate_size(type, size) == 0 && *size > 0;
}

static bool is_structure(Dwarf_Die *type)
{
    return dwarf_tag(type) == DW_TAG_structure_type || dwarf_tag(type) == DW_TAG_class_type;
}

/* That of its last dimension. */
static uint64_t row_length(Dwarf_Die *array)
{
    Dwarf_Die dimension;
    uint64_t length = 0;
    for (int end = dwarf_child(array, &dimension); !end;
         end = dwarf_siblingof(&dimension, &dimension))
        length = dwarf_hasattr(&dimension, DW_AT_count)
                     ? debug_number(&dimension, DW_AT_count)
                     : debug_number(&dimension, DW_AT_upper_bound) + 1;
    return length;
}

static bool find_member(Dwarf_Die *structure, uint64_t offset, Dwarf_Die *member, Dwarf_Die *type,
                        uint64_t *start)
{
    for (int end = dwarf_child(structure, member); !end; end = dwarf_siblingof(member, member)) {
        Dwarf_Word size;
        *start = debug_number(member, DW_AT_data_member_location);
        if (dwarf_tag(member) == DW_TAG_member &&
            dwarf_hasattr(member, DW_AT_data_member_location) && type_of(member, type, &size) &&
            offset - *start < size)
            return true;
    }
    return false;
}

/* A union may be used as any of its members, so nothing inside one counts. Nor does an array of one
 * character, which old code uses for a member of any length. */
static image_member member_in_type(Dwarf_Die type, uint64_t offset, const char *name)
{
    uint64_t base = 0;
    image_member found = no_member;
    for (unsigned depth = 0; depth < DEEPEST_NESTING; depth++) {
        Dwarf_Die inner, member;
        Dwarf_Word size;
        uint64_t start;
        if (dwarf_tag(&type) == DW_TAG_array_type && type_of(&type, &inner, &size)) {
            bool has_characters = size == 1 && dwarf_tag(&inner) == DW_TAG_base_type;
            size = has_characters ? row_length(&type) : size;
            if (size <= 1)
                break;
            start = (offset - base) / size * size;
            if (has_characters) {
                found.name = name;
                found.offsets = interval_of_bytes(base + start, size);
                found.enclosing = found.enclosing ? found.enclosing : size;
                break;
            }
        } else if (is_structure(&type) &&
                   find_member(&type, offset - base, &member, &inner, &start)) {
            name = debug_string(&member, DW_AT_name);
            found.enclosing =
                found.enclosing ? found.enclosing : debug_number(&type, DW_AT_byte_size);
        } else {
            break;
        }
        base += start;
        type = inner;
    }
    return found.name ? found : no_member;
}

static void try_variable(Dwarf_Die *entry, const member_query *query, image_member *out)
{
    const char *name = debug_string(entry, DW_AT_name);
    Dwarf_Die type;
    Dwarf_Word size;
    if (!query->variable || !name || strcmp(name, query->variable) != 0 ||
        !type_of(entry, &type, &size) || size != query->size)
        return;
    image_member found = member_in_type(type, query->offset, name);
    /* Two blocks may each have a variable of this name and size. */
    bool differs = out->is_certain && !intervals_equal(out->offsets, found.offsets);
    *out = differs ? no_member : found;
    out->is_certain = true;
}

static void try_structure(Dwarf_Die *type, const member_query *query, image_member *out)
{
    uint64_t size = debug_number(type, DW_AT_byte_size);
    if (!size || query->size % size != 0)
        return;
    image_member found = member_in_type(*type, query->offset % size, NULL);
    if (!found.name)
        return;
    found.offsets = interval_shifted(found.offsets, query->offset / size * size);
    if (!out->name || found.offsets.most < out->offsets.most)
        *out = found;
}

static const void *find_character_member(image *im, module *m, uint64_t key)
{
    const member_query *query = im->member_query;
    debug_unit *unit;
    debug_function *function;
    (void)key;
    if (!debug_find(im, m, query->code - m->bias, &unit, &function))
        return NULL;
    image_member found = no_member;
    for (size_t i = 0; function && i < function->variables.count; i++)
        try_variable(&function->variables.items[i].entry, query, &found);

    debug_index *index = m->debug;
    index->parents.count = 0;
    bool ok = !unit || vector_push(im->heap, &index->parents, unit->root);
    while (ok && index->parents.count && !found.is_certain) {
        Dwarf_Die parent = vector_pop(&index->parents), entry;
        bool at_top = parent.addr == unit->root.addr;
        for (int end = dwarf_child(&parent, &entry); ok && !end && !found.is_certain;
             end = dwarf_siblingof(&entry, &entry)) {
            if (at_top && dwarf_tag(&entry) == DW_TAG_variable)
                try_variable(&entry, query, &found);
            else if (is_structure(&entry))
                try_structure(&entry, query, &found);
            ok = dwarf_haschildren(&entry) <= 0 || vector_push(im->heap, &index->parents, entry);
        }
    }
    return ok ? image_keep(im, &found, sizeof found) : NULL;
}

image_member image_character_member(image *im, const member_query *query)
{
    module *m = module_at(im, query->code);
    uint64_t key = hash_join(hash_join(query->code, query->size), query->offset);
    im->member_query = query;
    const image_member *found =
        m ? debug_answer(im, m, QUESTION_MEMBER,
                         hash_join(key, query->variable ? hash_string(query->variable) : 0),
                         find_character_member)
          : NULL;
    return found ? *found : no_member;
}
