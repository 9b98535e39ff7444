#include "native/world/names.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "native/world/descriptors.h"
#include "native/world/outside.h"
#include "support/text.h"

#define ROOT "root folder"
#define WORKING "working folder"

static value byte_at(machine *m, value name, uint64_t index)
{
    return machine_load(m, plus(m, name, index), 1);
}

static value ends_part(machine *m, value byte)
{
    return either(m, equals(m, 8, byte, 0), equals(m, 8, byte, '/'));
}

/* Whether the part of a name at `at` is `known`, whose bytes are the path's if it has no `text`. */
static bool spells(machine *m, value at, const char *text, span known)
{
    value same = constant(true);
    for (uint64_t i = 0; i < known.count.bits && machine_may(m, same); i++) {
        value wanted = text ? constant((uint8_t)text[i]) : byte_at(m, known.address, i);
        same = both(m, same, equal(m, 8, machine_load_if(m, same, plus(m, at, i), 1), wanted));
    }
    if (!machine_may(m, same))
        return false;
    value next = machine_load_if(m, same, sum(m, at, known.count), 1);
    return machine_branch(m, both(m, same, ends_part(m, next)));
}

static bool spells_text(machine *m, value at, const char *text)
{
    return spells(m, at, text, (span){.count = constant(strlen(text))});
}

static span name_of_entry(machine *m, row entry)
{
    return (span){cell(m, ENTRY_NAME, entry), constant(number_in(m, ENTRY_LENGTH, entry))};
}

static row find_entry(machine *m, row folder, value at)
{
    row entry = 0;
    do
        entry = find_row(m, ENTRY_FOLDER, folder, entry);
    while (entry && !spells(m, at, NULL, name_of_entry(m, entry)));
    return entry;
}

row entry_named(machine *m, row folder, const char *name)
{
    return find_entry(m, folder, text_to_path(m, name));
}

void set_place(machine *m, const place *p, row node)
{
    row entry = p->entry;
    if (!entry) {
        value name = machine_add_object(m, "that names a file", p->last_part.count);
        machine_copy(m, name, p->last_part.address, p->last_part.count);
        entry = add_row(m, ENTRY_FOLDER, constant(p->folder));
        set_cell(m, ENTRY_NAME, entry, name);
        set_cell(m, ENTRY_LENGTH, entry, p->last_part.count);
    }
    set_number(m, ENTRY_NODE, entry, node);
    if (node && kind_of(m, node) == KIND_FOLDER)
        set_number(m, NODE_PARENT, node, p->folder);
    forget_node_if_unused(m, p->node);
}

row root_folder(machine *m)
{
    if (!variable_named(m, ROOT)) {
        row root = new_node(m, KIND_FOLDER, USUAL_FOLDER_MODE);
        set_number(m, NODE_PARENT, root, root);
        set_cell(m, NODE_OUTSIDE, root, text_to_path(m, ""));
        set_variable_named(m, ROOT, root);
    }
    return variable_named(m, ROOT);
}

void set_working_folder(machine *m, row folder) { set_variable_named(m, WORKING, folder); }

row working_folder(machine *m)
{
    if (!variable_named(m, WORKING)) {
        value name = text_to_path(m, name_within(m, outside_working_folder(m), "."));
        place found = find_place(m, WORKING_FOLDER, name, TO_USE);
        if (found.error)
            machine_give_up(m, "the working folder was removed before it was first used");
        set_working_folder(m, found.node);
    }
    return variable_named(m, WORKING);
}

const char *outside_name_of(machine *m, row folder)
{
    return number_in(m, NODE_OUTSIDE, folder) ? text_from_path(m, cell(m, NODE_OUTSIDE, folder))
                                              : NULL;
}

/* The bytes up to the end of the name or, with `one_part`, of its part; NULL if one is symbolic. */
static char *constant_text(machine *m, value at, bool one_part)
{
    char *text = machine_scratch(m, PATH_MAX);
    for (size_t i = 0; i < PATH_MAX; i++) {
        value byte = byte_at(m, at, i);
        if (!is_constant(byte))
            break;
        text[i] = (char)(one_part && byte.bits == '/' ? 0 : byte.bits);
        if (!text[i])
            return text;
    }
    return NULL;
}

static const char *outside_part(machine *m, const char *folder, value at)
{
    const char *part = constant_text(m, at, true);
    if (part)
        return part;
    name_list all = outside_names_in(m, folder);
    for (size_t i = 0; i < all.count; i++)
        if (spells_text(m, at, all.names[i]))
            return all.names[i];
    return NULL;
}

static row bring_in(machine *m, const char *name, outside_file file)
{
    row node = new_node(m, file.kind, file.mode);
    set_number(m, NODE_RELIABLE, node, file.is_system);
    if (file.kind == KIND_FOLDER)
        set_cell(m, NODE_OUTSIDE, node, text_to_path(m, name));
    if (file.kind == KIND_FILE)
        set_contents(m, node, outside_contents(m, name));
    return node;
}

/* Looks for a part that no entry has. Returns whether its absence is an assumption. */
static bool look_outside(machine *m, place *p, value at)
{
    const char *folder = outside_name_of(m, p->folder);
    const char *part = folder ? outside_part(m, folder, at) : NULL;
    if (!part)
        return folder;
    const char *name = name_within(m, folder, part);
    outside_file file = outside_file_named(m, name);
    if (file.is_real)
        path_note_assumption(m->path,
                             file.is_system
                                 ? "time zones, locales and character sets are this machine's"
                                 : "the files that allow-reads names are as they were in this run");
    if (!file.kind)
        return !file.is_real;
    p->last_part.count = constant(strlen(part));
    row node = file.descriptor < 0 ? bring_in(m, name, file)
                                   : node_of(m, constant((uint64_t)file.descriptor));
    if (file.descriptor < 0) {
        set_place(m, p, node);
        p->entry = find_row(m, ENTRY_NODE, node, 0);
    }
    p->node = node;
    return false;
}

static void note_absence(machine *m, value name)
{
    const char *text = constant_text(m, name, false);
    char premise[MESSAGE_BYTES] =
        "a name that depends on the input names no file but those declared";
    if (text)
        snprintf(premise, sizeof premise, "the file %s does not exist", excerpt_of(text).text);
    note_premise(m, premise);
}

/* The kernel reads all of a name. Returns the error for one whose part at `at` is missing. */
static int read_missing_name(machine *m, value at)
{
    value going = constant(true), in_part = going;
    for (uint64_t i = 0; machine_may(m, going); i++) {
        if (machine_branch(m, i == NAME_MAX + 1 ? in_part
                              : i == PATH_MAX   ? going
                                                : constant(false)))
            return ENAMETOOLONG;
        value byte = machine_load_if(m, going, plus(m, at, i), 1);
        going = both(m, going, negated(m, equals(m, 8, byte, 0)));
        in_part = both(m, in_part, negated(m, ends_part(m, byte)));
    }
    return ENOENT;
}

static void measure_missing_part(machine *m, place *p, value at)
{
    uint64_t length = 1;
    while (length <= NAME_MAX && !machine_branch(m, ends_part(m, byte_at(m, at, length))))
        length++;
    p->last_part.count = constant(length);
    p->error = length > NAME_MAX ? ENAMETOOLONG : 0;
}

/* Goes from the place, a folder, to the part of `name` that starts at `at`. */
static void step(machine *m, place *p, value name, value at, lookup purpose)
{
    *p = (place){.folder = p->node, .last_part.address = at};
    bool stays = spells_text(m, at, ".");
    if (stays || spells_text(m, at, "..")) {
        p->node = stays ? p->folder : number_in(m, NODE_PARENT, p->folder);
        p->last_part.count = constant(stays ? 1 : 2);
        return;
    }
    if ((p->entry = find_entry(m, p->folder, at))) {
        p->node = number_in(m, ENTRY_NODE, p->entry);
        p->last_part.count = name_of_entry(m, p->entry).count;
    } else if (look_outside(m, p, at) && purpose != TO_DECLARE) {
        note_absence(m, name);
    }
    bool is_removed = p->folder != root_folder(m) && !find_row(m, ENTRY_NODE, p->folder, 0);
    if (!p->node && (purpose == TO_USE || is_removed))
        p->error = read_missing_name(m, at);
    else if (!p->node && !p->entry)
        measure_missing_part(m, p, at);
}

static place starting_place(machine *m, value start, value name)
{
    if (machine_branch(m, equals(m, 8, byte_at(m, name, 0), 0)))
        return (place){.error = ENOENT};
    if (machine_branch(m, equals(m, 8, byte_at(m, name, 0), '/')))
        return (place){.node = root_folder(m)};
    if (machine_branch(m, equals(m, 32, low_bits(m, start, 32), (uint32_t)AT_FDCWD)))
        return (place){.node = working_folder(m)};
    row node = node_of(m, start);
    return (place){.node = node, .error = node ? 0 : EBADF};
}

place find_place(machine *m, value start, value name, lookup purpose)
{
    place p = starting_place(m, start, name);
    for (uint64_t at = 0; !p.error; at += p.last_part.count.bits) {
        for (; machine_branch(m, equals(m, 8, byte_at(m, name, at), '/')); at++)
            p.ends_in_slash = true;
        bool has_ended = machine_branch(m, equals(m, 8, byte_at(m, name, at), 0));
        if (!p.node && !has_ended && purpose == TO_DECLARE) {
            row made = new_node(m, KIND_FOLDER, USUAL_FOLDER_MODE);
            set_place(m, &p, made);
            p.node = made;
        }
        bool needs_folder = !has_ended || (p.ends_in_slash && purpose == TO_USE);
        if (p.node && needs_folder && kind_of(m, p.node) != KIND_FOLDER)
            p.error = ENOTDIR;
        else if (has_ended)
            break;
        else if (!p.node)
            p.error = ENOENT;
        else
            step(m, &p, name, plus(m, name, at), purpose);
    }
    return p;
}
