/* The calls that open, make, remove and rename files. */
#include "native/world/descriptors.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "native/world/failures.h"
#include "native/world/folders.h"
#include "native/world/world.h"

/* It is kept as its difference from the usual one, so that it starts as that. */
#define MASK "umask"
enum { USUAL_MASK = 022 };

static uint64_t creation_mask(machine *m) { return variable_named(m, MASK) ^ USUAL_MASK; }

static value call_umask(machine *m, const value *a)
{
    uint64_t earlier = creation_mask(m);
    set_variable_named(m, MASK, (selector(m, a[0]) & ACCESSPERMS) ^ USUAL_MASK);
    return constant(earlier);
}

static row create(machine *m, node_kind kind, value mode)
{
    return new_node(m, kind, selector(m, mode) & PERMISSION_BITS & ~creation_mask(m));
}

int world_add_file(machine *m, value name, value data, value size)
{
    place p = find_place(m, WORKING_FOLDER, name, TO_DECLARE);
    if (p.error || p.ends_in_slash || (p.node && kind_of(m, p.node) == KIND_FOLDER))
        return p.error ? p.error : EISDIR;
    row node = new_node(m, KIND_FILE, USUAL_FILE_MODE);
    set_contents(m, node, (span){data, size});
    set_place(m, &p, node);
    return 0;
}

static int open_error(machine *m, const place *p, int flags)
{
    if (p->error)
        return p->error;
    if (flags & O_CREAT && p->ends_in_slash)
        return EISDIR;
    if (!p->node)
        return 0;
    if (flags & O_CREAT && flags & O_EXCL)
        return EEXIST;
    if (kind_of(m, p->node) != KIND_FOLDER)
        return flags & O_DIRECTORY ? ENOTDIR : 0;
    return (flags & O_TMPFILE) != O_TMPFILE && flags & (O_ACCMODE | O_CREAT | O_TRUNC) ? EISDIR : 0;
}

static value open_named(machine *m, value start, value name, int flags, value mode)
{
    if (flags & O_PATH)
        flags &= O_CLOEXEC | O_DIRECTORY;
    place p = find_place(m, start, name, flags & O_CREAT ? TO_CREATE : TO_USE);
    int error = open_error(m, &p, flags);
    if (error)
        return failure(error);
    value outcome =
        number_in(m, NODE_RELIABLE, p.node) ? SUCCESS : injected_failure(m, FAILING_OPEN);
    if (is_failure(outcome))
        return outcome;
    if ((flags & O_TMPFILE) == O_TMPFILE)
        return open_node(m, create(m, KIND_FILE, mode), flags);
    if (!p.node) {
        row made = create(m, KIND_FILE, mode);
        set_place(m, &p, made);
        return open_node(m, made, flags);
    }
    uint64_t needed = (flags & O_ACCMODE) == O_RDONLY ? S_IRUSR : S_IRUSR | S_IWUSR;
    if (needed & ~number_in(m, NODE_MODE, p.node))
        note_premise(m, "the permissions of a file deny nothing, as for root");
    if (flags & O_TRUNC && kind_of(m, p.node) == KIND_FILE)
        node_resize(m, p.node, constant(0));
    return open_node(m, p.node, flags);
}

static value call_openat(machine *m, const value *a)
{
    return open_named(m, a[0], a[1], selector(m, a[2]), a[3]);
}

static value call_creat(machine *m, const value *a)
{
    return open_named(m, WORKING_FOLDER, a[0], O_CREAT | O_WRONLY | O_TRUNC, a[1]);
}

static value call_memfd_create(machine *m, const value *a)
{
    machine_check_access(m, a[0], constant(1), USE_READ);
    return open_node(m, new_node(m, KIND_FILE, ACCESSPERMS),
                     O_RDWR | (selector(m, a[1]) & MFD_CLOEXEC ? O_CLOEXEC : 0));
}

static value call_mkdirat(machine *m, const value *a)
{
    place p = find_place(m, a[0], a[1], TO_CREATE);
    if (p.error || p.node)
        return failure(p.error ? p.error : EEXIST);
    set_place(m, &p, create(m, KIND_FOLDER, a[2]));
    return SUCCESS;
}

/* The error of removing what is at the place, if a folder is expected there or if none is. */
static int removal_error(machine *m, const place *p, bool expects_folder)
{
    if (p->error || (kind_of(m, p->node) == KIND_FOLDER) != expects_folder)
        return p->error ? p->error : expects_folder ? ENOTDIR : EISDIR;
    if (!p->entry) {
        static const int by_dots[] = {EBUSY, EINVAL, ENOTEMPTY};
        return expects_folder ? by_dots[p->last_part.count.bits] : EACCES;
    }
    return expects_folder && !folder_is_empty(m, p->node) ? ENOTEMPTY : 0;
}

static value remove_named(machine *m, value start, value name, bool is_folder)
{
    place p = find_place(m, start, name, TO_USE);
    int error = removal_error(m, &p, is_folder);
    if (!error)
        set_place(m, &p, 0);
    return failure(error);
}

static value call_unlinkat(machine *m, const value *a)
{
    return remove_named(m, a[0], a[1], selector(m, a[2]) & AT_REMOVEDIR);
}

static value call_unlink(machine *m, const value *a)
{
    return remove_named(m, WORKING_FOLDER, a[0], false);
}

static value call_rmdir(machine *m, const value *a)
{
    return remove_named(m, WORKING_FOLDER, a[0], true);
}

static bool lies_within(machine *m, row folder, row outer)
{
    while (folder != outer && folder != root_folder(m))
        folder = number_in(m, NODE_PARENT, folder);
    return folder == outer;
}

static int renaming_error(machine *m, const place *from, const place *to, int flags)
{
    if (from->error || to->error)
        return from->error ? from->error : to->error;
    if ((from->node && !from->entry) || (to->node && !to->entry))
        return EBUSY;
    if (!from->node)
        return ENOENT;
    if (to->node && flags & RENAME_NOREPLACE)
        return EEXIST;
    bool is_folder = kind_of(m, from->node) == KIND_FOLDER;
    if (!is_folder && (from->ends_in_slash || to->ends_in_slash))
        return ENOTDIR;
    if (is_folder && lies_within(m, to->folder, from->node))
        return EINVAL;
    if (to->node && lies_within(m, from->folder, to->node))
        return ENOTEMPTY;
    return to->node && to->node != from->node ? removal_error(m, to, is_folder) : 0;
}

static value rename_with(machine *m, const value *a, int flags)
{
    if (flags & ~RENAME_NOREPLACE)
        machine_give_up(m, "renaming with the flags %#x is not modelled", (unsigned)flags);
    place from = find_place(m, a[0], a[1], TO_CREATE), to = find_place(m, a[2], a[3], TO_CREATE);
    int error = renaming_error(m, &from, &to, flags);
    if (!error && from.node != to.node) {
        set_place(m, &to, from.node);
        set_place(m, &from, 0);
    }
    return failure(error);
}

static value call_renameat(machine *m, const value *a) { return rename_with(m, a, 0); }
static value call_renameat2(machine *m, const value *a)
{
    return rename_with(m, a, selector(m, a[4]));
}

static value call_rename(machine *m, const value *a)
{
    return call_renameat(m, (value[]){WORKING_FOLDER, a[0], WORKING_FOLDER, a[1]});
}

static value call_linkat(machine *m, const value *a)
{
    place from = find_place(m, a[0], a[1], TO_USE);
    place to = from.error ? from : find_place(m, a[2], a[3], TO_CREATE);
    if (to.error || to.node || to.ends_in_slash)
        return failure(to.error ? to.error : to.node ? EEXIST : ENOENT);
    if (kind_of(m, from.node) == KIND_FOLDER)
        return failure(EPERM);
    set_place(m, &to, from.node);
    return SUCCESS;
}

static value call_link(machine *m, const value *a)
{
    return call_linkat(m, (value[]){WORKING_FOLDER, a[0], WORKING_FOLDER, a[1]});
}

static value call_truncate(machine *m, const value *a)
{
    if (machine_branch(m, is_negative(m, 64, a[1])))
        return failure(EINVAL);
    place p = find_place(m, WORKING_FOLDER, a[0], TO_USE);
    if (p.error || kind_of(m, p.node) != KIND_FILE)
        return failure(p.error ? p.error : kind_of(m, p.node) == KIND_FOLDER ? EISDIR : EINVAL);
    node_resize(m, p.node, a[1]);
    return SUCCESS;
}

const system_call_entry naming_calls[] = {
    CALL(openat, call_openat),
    CALL_WITHOUT_FOLDER(open, call_openat),
    CALL(creat, call_creat),
    CALL(memfd_create, call_memfd_create),
    CALL(mkdirat, call_mkdirat),
    CALL_WITHOUT_FOLDER(mkdir, call_mkdirat),
    CALL(unlinkat, call_unlinkat),
    CALL(unlink, call_unlink),
    CALL(rmdir, call_rmdir),
    CALL(rename, call_rename),
    CALL(renameat, call_renameat),
    CALL(renameat2, call_renameat2),
    CALL(link, call_link),
    CALL(linkat, call_linkat),
    CALL(truncate, call_truncate),
    CALL(umask, call_umask),
    END_OF_CALLS,
};
