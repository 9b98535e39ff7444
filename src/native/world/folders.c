#include "native/world/folders.h"

#include <dirent.h>
#include <limits.h>
#include <stddef.h>
#include <string.h>

#include "native/layout.h"
#include "native/world/descriptors.h"
#include "native/world/outside.h"

/* A folder is listed in one call, after which this is its offset. */
#define LISTED INT64_MAX

typedef struct {
    span name;
    node_kind kind;
    row node; /* 0 for a file from before the run that the path has not used */
} member;

typedef struct {
    member *items;
    size_t count;
} member_list;

static member member_named(machine *m, const char *name, node_kind kind, row node)
{
    return (member){{text_to_path(m, name), constant(strlen(name))}, kind, node};
}

/* "." and ".." come first. */
static member_list list_members(machine *m, row folder)
{
    const char *outside = outside_name_of(m, folder);
    name_list earlier = outside ? outside_names_in(m, outside) : (name_list){0};
    if (outside)
        note_premise(m, "a folder that is listed holds no file but those declared");
    member_list all = {machine_scratch(m, (2 + MOST_ROWS + earlier.count) * sizeof(member)), 0};
    all.items[all.count++] = member_named(m, ".", KIND_FOLDER, folder);
    all.items[all.count++] = member_named(m, "..", KIND_FOLDER, number_in(m, NODE_PARENT, folder));
    for (row entry = 0; (entry = find_row(m, ENTRY_FOLDER, folder, entry));) {
        row node = number_in(m, ENTRY_NODE, entry);
        span name = {cell(m, ENTRY_NAME, entry), cell(m, ENTRY_LENGTH, entry)};
        if (node)
            all.items[all.count++] = (member){name, kind_of(m, node), node};
    }
    for (size_t i = 0; i < earlier.count; i++) {
        const char *name = earlier.names[i];
        if (!entry_named(m, folder, name))
            all.items[all.count++] =
                member_named(m, name, outside_file_named(m, name_within(m, outside, name)).kind, 0);
    }
    return all;
}

bool folder_is_empty(machine *m, row folder) { return list_members(m, folder).count == 2; }

static uint64_t record_size(const member *item)
{
    uint64_t size = offsetof(struct dirent64, d_name) + item->name.count.bits + 1;
    return (size + WORD_BYTES - 1) / WORD_BYTES * WORD_BYTES;
}

#define IN_RECORD(member) plus(m, to, offsetof(struct dirent64, member))

static void store_record(machine *m, value to, const member *item, uint64_t position)
{
    machine_fill(m, to, constant(0), constant(record_size(item)));
    machine_store(m, IN_RECORD(d_ino), WORD_BYTES,
                  constant(item->node ? item->node : MOST_ROWS + position));
    machine_store(m, IN_RECORD(d_off), WORD_BYTES, constant(position));
    machine_store(m, IN_RECORD(d_reclen), sizeof(short), constant(record_size(item)));
    machine_store(m, IN_RECORD(d_type), 1, constant(IFTODT(file_type(item->kind))));
    machine_copy(m, IN_RECORD(d_name), item->name.address, item->name.count);
}

static value call_getdents(machine *m, const value *a)
{
    row opening = opening_of(m, a[0]), folder = node_of(m, a[0]);
    if (!folder || kind_of(m, folder) != KIND_FOLDER)
        return failure(folder ? ENOTDIR : EBADF);
    if (machine_branch(m, equals(m, 64, cell(m, OPENING_OFFSET, opening), LISTED)))
        return constant(0);
    if (!machine_branch(m, is_zero(m, cell(m, OPENING_OFFSET, opening))))
        machine_give_up(m, "seeking in a folder is modelled only to its start");
    path_note_assumption(m->path, "the order in which a folder lists its files does not matter");
    member_list all = list_members(m, folder);
    uint64_t used = 0, room = (unsigned)selector(m, a[2]);
    for (size_t i = 0; i < all.count; used += record_size(&all.items[i++])) {
        if (used + record_size(&all.items[i]) > room)
            machine_give_up(m, "a folder whose list does not fit one call is not modelled");
        store_record(m, plus(m, a[1], used), &all.items[i], i + 1);
    }
    set_number(m, OPENING_OFFSET, opening, LISTED);
    return constant(used);
}

static value change_to(machine *m, row node)
{
    if (kind_of(m, node) != KIND_FOLDER)
        return failure(ENOTDIR);
    set_working_folder(m, node);
    return SUCCESS;
}

static value call_chdir(machine *m, const value *a)
{
    place p = find_place(m, WORKING_FOLDER, a[0], TO_USE);
    return p.error ? failure(p.error) : change_to(m, p.node);
}

static value call_fchdir(machine *m, const value *a)
{
    row node = node_of(m, a[0]);
    return node ? change_to(m, node) : failure(EBADF);
}

static value call_getcwd(machine *m, const value *a)
{
    row entries[MOST_ROWS];
    size_t depth = 0;
    uint64_t size = 1;
    for (row at = working_folder(m); at != root_folder(m); at = number_in(m, NODE_PARENT, at)) {
        if (!(entries[depth] = find_row(m, ENTRY_NODE, at, 0)))
            return failure(ENOENT);
        size += 1 + number_in(m, ENTRY_LENGTH, entries[depth++]);
    }
    size += depth == 0;
    if (machine_branch(m, below(m, a[1], constant(size))))
        return failure(ERANGE);
    path_note_assumption(m->path, "the working folder has the name that it has in this run");
    machine_fill(m, a[0], constant('/'), constant(size));
    for (value to = a[0]; depth-- > 0;) {
        value length = cell(m, ENTRY_LENGTH, entries[depth]);
        machine_copy(m, plus(m, to, 1), cell(m, ENTRY_NAME, entries[depth]), length);
        to = sum(m, plus(m, to, 1), length);
    }
    machine_store(m, plus(m, a[0], size - 1), 1, constant(0));
    return constant(size);
}

const system_call_entry folder_calls[] = {
    CALL(getdents64, call_getdents),
    CALL(chdir, call_chdir),
    CALL(fchdir, call_fchdir),
    CALL(getcwd, call_getcwd),
    END_OF_CALLS,
};
