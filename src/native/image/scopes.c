#include "native/image/scopes.h"

#include <dwarf.h>

debug_function *function_new(heap *h, const Dwarf_Die *entry)
{
    debug_function *function = heap_zeroed(h, 1, sizeof *function);
    if (function)
        function->entry = *entry;
    return function;
}

void function_free(heap *h, debug_function *function)
{
    if (!function)
        return;
    vector_free(h, &function->scopes);
    vector_free(h, &function->ranges);
    vector_free(h, &function->variables);
    vector_free(h, &function->lists);
    heap_free(h, function);
}

static bool add_scope(heap *h, const module *m, debug_function *function, Dwarf_Die *entry,
                      size_t parent)
{
    size_t known = function->ranges.count;
    if (!debug_add_ranges(h, m, entry, function->scopes.count, &function->ranges))
        return false;
    debug_scope scope = {.entry = *entry,
                         .parent = parent,
                         .inlined = dwarf_tag(entry) == DW_TAG_inlined_subroutine,
                         .has_code = function->ranges.count > known};
    return vector_push(h, &function->scopes, scope);
}

static bool add_children(heap *h, const module *m, debug_function *function, size_t scope)
{
    Dwarf_Die entry;
    bool ok = true;
    for (int end = dwarf_child(&function->scopes.items[scope].entry, &entry); ok && !end;
         end = dwarf_siblingof(&entry, &entry)) {
        int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
            ok = vector_push(h, &function->variables,
                             (debug_variable){.entry = entry, .scope = scope});
        else if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine ||
                 tag == DW_TAG_GNU_formal_parameter_pack)
            ok = add_scope(h, m, function, &entry, scope);
    }
    return ok;
}

bool function_read(heap *h, const module *m, debug_function *function)
{
    if (function->scopes.count)
        return true;
    bool ok = add_scope(h, m, function, &function->entry, 0);
    for (size_t scope = 0; ok && scope < function->scopes.count; scope++)
        ok = add_children(h, m, function, scope);
    if (!ok)
        function->scopes.count = function->ranges.count = function->variables.count = 0;
    return ok;
}

size_t function_enter(debug_function *function, uint64_t address)
{
    debug_scope *scopes = function->scopes.items;
    for (size_t i = 0; i < function->scopes.count; i++)
        scopes[i].active = i == 0;
    size_t innermost = 0;
    for (size_t i = 0; i < function->ranges.count; i++) {
        if (!interval_has(function->ranges.items[i].addresses, address))
            continue;
        innermost = function->ranges.items[i].owner;
        for (size_t scope = innermost; !scopes[scope].active; scope = scopes[scope].parent)
            scopes[scope].active = true;
    }
    /* A block that gives no addresses extends as far as its parent. */
    for (size_t i = 1; i < function->scopes.count; i++)
        if (!scopes[i].has_code && !scopes[i].inlined)
            scopes[i].active |= scopes[scopes[i].parent].active;
    return innermost;
}
