#include "native/image/outline.h"

#include <dwarf.h>

#include "native/image/scopes.h"
#include "native/image/symbols.h"
#include "native/image/unwind_table.h"

/* dwarf_decl_file() refuses the file 0 of DWARF 5, and fails an assertion on a split unit. */
static const char *declaring_file(Dwarf_Die *entry, debug_unit *unit)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    Dwarf_Files *files;
    Dwarf_Die owner = unit->skeleton;
    if (dwarf_formudata(dwarf_attr_integrate(entry, DW_AT_decl_file, &attribute), &number) != 0)
        return NULL;
    /* After link-time optimisation, the declaration is in another unit. */
    if (attribute.cu != unit->root.cu &&
        !dwarf_cu_die(attribute.cu, &owner, NULL, NULL, NULL, NULL, NULL, NULL))
        return NULL;
    if (dwarf_getsrcfiles(&owner, &files, NULL) != 0)
        return NULL;
    return dwarf_filesrc(files, number, NULL, NULL);
}

static sx_frame declaration_of(const module *m, debug_unit *unit, Dwarf_Die *entry)
{
    Dwarf_Addr start = 0, base, end;
    if (dwarf_entrypc(entry, &start) != 0)
        dwarf_ranges(entry, 0, &base, &start, &end);
    const char *unique_name = debug_string(entry, DW_AT_linkage_name);
    return (sx_frame){.function = unique_name ? unique_name : debug_string(entry, DW_AT_name),
                      .file = declaring_file(entry, unit),
                      .line = (unsigned)debug_number(entry, DW_AT_decl_line),
                      .module = m->path,
                      .address = start};
}

static bool lies_in_one_segment(const module *m, interval offsets)
{
    interval addresses = interval_shifted(offsets, m->bias);
    return interval_holds(module_mapping(m, addresses.least).addresses, addresses);
}

/* Of several rows at one address only the last has code, and it is the one that reports name. */
static bool read_row(Dwarf_Lines *rows, size_t index, code_run *run)
{
    Dwarf_Line *row = dwarf_onesrcline(rows, index);
    bool ends_sequence;
    int line;
    Dwarf_Addr start, end;
    if (dwarf_lineendsequence(row, &ends_sequence) != 0 || ends_sequence ||
        dwarf_lineaddr(row, &start) != 0 || dwarf_lineno(row, &line) != 0 ||
        dwarf_lineaddr(dwarf_onesrcline(rows, index + 1), &end) != 0)
        return false;
    run->line = (unsigned)line;
    run->file = line > 0 ? dwarf_linesrc(row, NULL, NULL) : NULL;
    run->addresses = interval_before(start, end);
    return start < end;
}

static bool outline_unit(image *im, module *m, debug_unit *unit)
{
    Dwarf_Lines *rows;
    size_t count;
    if (dwarf_getsrclines(&unit->skeleton, &rows, &count) != 0)
        return true;
    code_run run = {.folder = debug_string(&unit->skeleton, DW_AT_comp_dir)};
    const void *described = NULL;
    for (size_t i = 0; i + 1 < count; i++) {
        debug_unit *holder;
        debug_function *function;
        if (!read_row(rows, i, &run))
            continue;
        if (!debug_find(im, m, run.addresses.least, &holder, &function))
            return false;
        /* Code that the linker dropped keeps its rows. */
        if (holder != unit || !function || !lies_in_one_segment(m, run.addresses))
            continue;
        if (function->entry.addr != described)
            run.function = declaration_of(m, unit, &function->entry);
        described = function->entry.addr;
        if (!vector_push(im->heap, &m->debug->outline, run))
            return false;
    }
    return true;
}

static const void *find_outline(image *im, module *m, uint64_t unused)
{
    (void)unused;
    debug_index *index = m->debug;
    index->outline.count = 0;
    for (size_t i = 0; i < index->units.count; i++)
        if (!outline_unit(im, m, &index->units.items[i]))
            return NULL;
    return &index->outline;
}

const code_outline *module_outline(image *im, module *m)
{
    return debug_answer(im, m, QUESTION_OUTLINE, 0, find_outline);
}

bool module_function_extent(image *im, module *m, uint64_t offset, code_run *out)
{
    *out = (code_run){.function.module = m->path};
    symbol_index *index = module_symbols(im, m);
    const span_vector *extents = index ? symbol_extents(im, index, SYMBOL_FUNCTION) : NULL;
    const span *named = extents ? spans_find(extents, m->bias + offset) : NULL;
    bool found = named;
    if (named) {
        out->addresses = interval_shifted(named->addresses, -m->bias);
        out->function.function = symbol_source_name(im, index, named);
    }
    unwind_entry entry;
    if (!found && image_unwind_entry(im, m->bias + offset, &entry) == UNWIND_FOUND) {
        out->addresses = interval_shifted(entry.addresses, -m->bias);
        found = true;
    }
    out->function.address = out->addresses.least;
    return found && lies_in_one_segment(m, out->addresses);
}
