/* Names the place of an instruction: by DWARF where there is any, else by symbol. */
#include <dwarf.h>
#include <string.h>

#include "native/image/scopes.h"
#include "native/image/symbols.h"

static const char *without_folder(const char *path, const char *folder)
{
    size_t length = folder ? strlen(folder) : 0;
    return length && strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1
                                                                               : path;
}

/* libdw puts the compiler's working folder before a name that had no folder. */
static const char *as_given(debug_unit *unit, const char *path)
{
    const char *source = debug_string(&unit->root, DW_AT_name);
    if (!path || !source)
        return path;
    const char *folder = debug_string(&unit->skeleton, DW_AT_comp_dir);
    const char *relative = without_folder(path, folder);
    if (strcmp(relative, without_folder(source, folder)) == 0)
        return source;
    return *source == '/' ? path : relative;
}

static void place_at_line(debug_unit *unit, uint64_t address, sx_frame *frame)
{
    Dwarf_Line *row = dwarf_getsrc_die(&unit->skeleton, address);
    int line;
    if (row && dwarf_lineno(row, &line) == 0) {
        frame->file = as_given(unit, dwarf_linesrc(row, NULL, NULL));
        frame->line = (unsigned)line;
    }
}

static void place_at_call(debug_unit *unit, Dwarf_Die *call, sx_frame *frame)
{
    Dwarf_Files *files;
    frame->file = NULL;
    frame->line = (unsigned)debug_number(call, DW_AT_call_line);
    if (dwarf_hasattr(call, DW_AT_call_file) &&
        dwarf_getsrcfiles(&unit->skeleton, &files, NULL) == 0)
        frame->file =
            as_given(unit, dwarf_filesrc(files, debug_number(call, DW_AT_call_file), NULL, NULL));
}

static bool name_by_symbol(image *im, module *m, sx_frame *frame)
{
    symbol_index *index = module_symbols(im, m);
    const span_vector *extents = index ? symbol_extents(im, index, SYMBOL_FUNCTION) : NULL;
    const span *found = extents ? spans_find(extents, m->bias + frame->address) : NULL;
    if (found)
        frame->function = symbol_source_name(im, index, found);
    return extents != NULL;
}

static bool list_frames(image *im, module *m, uint64_t address)
{
    sx_frame frame = {.module = m->path, .address = address};
    debug_unit *unit;
    debug_function *function;
    if (!debug_find(im, m, frame.address, &unit, &function))
        return false;
    if (unit)
        place_at_line(unit, frame.address, &frame);
    if (function) {
        debug_scope *scopes = function->scopes.items;
        for (size_t at = function_enter(function, frame.address); at; at = scopes[at].parent) {
            if (!scopes[at].inlined)
                continue;
            frame.function = debug_string(&scopes[at].entry, DW_AT_name);
            if (!vector_push(im->heap, &m->debug->frames, frame))
                return false;
            place_at_call(unit, &scopes[at].entry, &frame);
        }
        frame.function = debug_string(&function->entry, DW_AT_name);
    }
    return (frame.function || name_by_symbol(im, m, &frame)) &&
           vector_push(im->heap, &m->debug->frames, frame);
}

/* The list ends with a frame that has no module. */
static const void *find_frames(image *im, module *m, uint64_t address)
{
    debug_index *index = m->debug;
    index->frames.count = 0;
    if (!list_frames(im, m, address) || !vector_push(im->heap, &index->frames, (sx_frame){0}))
        return NULL;
    return image_keep(im, index->frames.items, index->frames.count * sizeof(sx_frame));
}

size_t image_frames(image *im, uint64_t address, sx_frame *frames, size_t capacity)
{
    if (!capacity)
        return 0;
    module *m = module_at(im, address);
    frames[0] = m ? (sx_frame){.module = m->path, .address = address - m->bias}
                  : (sx_frame){.address = address};
    const sx_frame *known =
        m ? debug_answer(im, m, QUESTION_FRAMES, frames[0].address, find_frames) : NULL;
    if (!known)
        return 1;
    size_t count = 0;
    for (; count < capacity && known[count].module; count++)
        frames[count] = known[count];
    return count;
}
