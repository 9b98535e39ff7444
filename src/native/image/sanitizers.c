#include "native/image/sanitizers.h"

#include <stdlib.h>
#include <string.h>

#include "native/image/module.h"
#include "support/checked_units.h"

typedef _Atomic(checked_unit *) unit_list;

static unit_list *units_of(const module *m)
{
    const Elf64_Sym *symbol = dynamic_find(&m->dynamic, CHECKED_UNITS_SYMBOL, NULL);
    return symbol ? (unit_list *)(m->bias + symbol->st_value) : NULL;
}

bool image_has_checked_runtime(image *im)
{
    modules_update(im);
    for (size_t i = 0; i < im->modules.loaded.count; i++)
        if (units_of(im->modules.loaded.items[i]))
            return true;
    return false;
}

static bool add_globals(heap *h, module *m, const checked_unit *unit)
{
    if (!interval_has(m->addresses, (uintptr_t)unit->globals))
        return true;
    for (const checked_global *g = unit->globals; g < unit->globals + unit->count; g++) {
        span extent = {interval_of_bytes(g->start, g->size_with_red_zone), (uintptr_t)g};
        if (interval_has(m->addresses, g->start) && !vector_push(h, &m->checked_globals, extent))
            return false;
    }
    return true;
}

static bool list_globals(image *im, module *m)
{
    m->checked_globals.count = 0;
    for (size_t i = 0; i < im->modules.loaded.count; i++) {
        unit_list *units = units_of(im->modules.loaded.items[i]);
        for (const checked_unit *unit = units ? *units : NULL; unit; unit = unit->next)
            if (!add_globals(im->heap, m, unit))
                return false;
    }
    spans_settle(&m->checked_globals);
    return true;
}

/* gcc calls a literal *.LC1, and clang .str or <string literal>. */
static const char *name_of_global(image *im, const checked_global *g)
{
    if (strchr("*.<", g->name[0]))
        return "of a string literal";
    uint64_t *kept = map_insert(im->heap, &im->substrings, (uintptr_t)g);
    if (kept && (!*kept || strcmp((const char *)*kept, g->name) != 0))
        *kept = (uintptr_t)image_keep(im, g->name, strlen(g->name) + 1);
    return kept ? (const char *)*kept : NULL;
}

bool image_checked_global(image *im, uint64_t address, image_global *out)
{
    module *m = module_at(im, address);
    if (!m || m->role != MODULE_USER)
        return false;
    if (!m->checked_globals_listed)
        m->checked_globals_listed = list_globals(im, m);
    const span *found = m->checked_globals_listed ? spans_find(&m->checked_globals, address) : NULL;
    if (!found)
        return false;
    const checked_global *g = (const checked_global *)found->owner;
    *out = (image_global){name_of_global(im, g), interval_of_bytes(g->start, g->size)};
    return out->name;
}

/* A variable is "OFFSET SIZE LENGTH NAME", where the name may end in ":LINE". */
static bool read_local(image *im, char **text, image_local *out)
{
    *out = (image_local){.aggregate = true, .block = EVERY_OFFSET};
    out->offset = strtoll(*text, text, 10);
    out->size = strtoull(*text, text, 10);
    size_t length = strtoull(*text, text, 10);
    if (**text != ' ' || strnlen(++*text, length) < length)
        return false;
    char *name = image_keep(im, *text, length + 1);
    *text += length;
    if (!name)
        return false;
    name[length] = '\0';
    name[strcspn(name, ":")] = '\0';
    out->name = name[0] && name[0] != '<' ? name : "of a temporary";
    return true;
}

/* The text is the number of variables, and then each: "2 32 8 3 a:5 64 16 3 b:7". */
static const sanitized_frame *read_frame(image *im, char *text, size_t length)
{
    size_t count = strtoull(text, &text, 10);
    if (count == 0 || count > length)
        return NULL;
    size_t size = sizeof(sanitized_frame) + count * sizeof(image_local);
    sanitized_frame *read = heap_alloc(im->heap, size);
    bool valid = read;
    for (size_t i = 0; valid && i < count; i++)
        valid = read_local(im, &text, &read->locals[i]);
    if (valid)
        read->count = count;
    const sanitized_frame *kept = valid ? image_keep(im, read, size) : NULL;
    heap_free(im->heap, read);
    return kept;
}

const sanitized_frame *image_sanitized_frame(image *im, uint64_t description)
{
    const module_segment *segment = segment_at(im, description);
    const uint64_t *known =
        segment ? map_find(&segment->module->sanitized_frames, description) : NULL;
    if (known)
        return (const sanitized_frame *)*known;
    module *m = module_at(im, description);
    image_mapping mapping = m ? module_mapping(m, description) : (image_mapping){0};
    if (!(mapping.permissions & MAY_READ))
        return NULL;
    size_t room = interval_end(mapping.addresses) - description;
    size_t length = strnlen((const char *)description, room);
    const sanitized_frame *frame =
        length < room ? read_frame(im, (char *)description, length) : NULL;
    if (frame)
        map_set(im->heap, &m->sanitized_frames, description, (uintptr_t)frame);
    return frame;
}
