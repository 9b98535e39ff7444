/* stat(), and the other calls that ask about a file or change what they would say. */
#include "native/world/descriptors.h"

#include <stddef.h>
#include <sys/stat.h>
#include <unistd.h>

#include "native/world/names.h"

enum { BLOCK_BYTES = 4096, SECTOR_BYTES = 512, FIXED_TIME = 1000000000 };

static uint64_t link_count(machine *m, row node)
{
    uint64_t count = kind_of(m, node) != KIND_FILE;
    for (row entry = 0; (entry = find_row(m, ENTRY_NODE, node, entry));)
        count++;
    return count;
}

static uint64_t mode_of(machine *m, row node)
{
    if (number_in(m, NODE_FAMILY, node))
        return S_IFSOCK | ACCESSPERMS;
    return file_type(kind_of(m, node)) | number_in(m, NODE_MODE, node);
}

#define STORE_MEMBER(member, x)                                                                    \
    machine_store(m, plus(m, to, offsetof(struct stat, member)), sizeof(struct stat){0}.member, x)

static value describe(machine *m, row node, value to)
{
    /* The C library asks about every stream, and looks only at its type and sizes. */
    if (!is_for_c_library(m))
        path_note_assumption(m->path, "the owner, times, number and permissions that stat gives "
                                      "for a file do not matter");
    node_kind kind = kind_of(m, node);
    value size = kind == KIND_FILE ? cell(m, NODE_SIZE, node)
                                   : constant(kind == KIND_FOLDER ? BLOCK_BYTES : 0);
    value blocks =
        value_binary(m->pool, OP_UDIV, 64, plus(m, size, BLOCK_BYTES - 1), constant(BLOCK_BYTES));
    machine_fill(m, to, constant(0), constant(sizeof(struct stat)));
    STORE_MEMBER(st_dev, constant(1));
    STORE_MEMBER(st_ino, constant(node));
    STORE_MEMBER(st_nlink, constant(link_count(m, node)));
    STORE_MEMBER(st_mode, constant(mode_of(m, node)));
    STORE_MEMBER(st_size, size);
    STORE_MEMBER(st_blksize, constant(BLOCK_BYTES));
    STORE_MEMBER(st_blocks, times(m, blocks, BLOCK_BYTES / SECTOR_BYTES));
    STORE_MEMBER(st_atim.tv_sec, constant(FIXED_TIME));
    STORE_MEMBER(st_mtim.tv_sec, constant(FIXED_TIME));
    STORE_MEMBER(st_ctim.tv_sec, constant(FIXED_TIME));
    return SUCCESS;
}

static value call_fstat(machine *m, const value *a)
{
    row node = node_of(m, a[0]);
    return node ? describe(m, node, a[1]) : failure(EBADF);
}

static value call_stat(machine *m, const value *a)
{
    place p = find_place(m, a[0], a[1], TO_USE);
    return p.error ? failure(p.error) : describe(m, p.node, a[2]);
}

static value call_fstatat(machine *m, const value *a)
{
    if (selector(m, a[3]) & AT_EMPTY_PATH &&
        machine_branch(m, equals(m, 8, machine_load(m, a[1], 1), 0)))
        return selector(m, a[0]) == AT_FDCWD ? describe(m, working_folder(m), a[2])
                                             : call_fstat(m, (value[]){a[0], a[2]});
    return call_stat(m, a);
}

static value call_access(machine *m, const value *a)
{
    int wanted = selector(m, a[2]);
    if (wanted & ~(R_OK | W_OK | X_OK))
        return failure(EINVAL);
    place p = find_place(m, a[0], a[1], TO_USE);
    if (p.error)
        return failure(p.error);
    uint64_t mode = number_in(m, NODE_MODE, p.node);
    if (wanted & X_OK && !(mode & (S_IXUSR | S_IXGRP | S_IXOTH)))
        return failure(EACCES);
    if ((wanted & R_OK && !(mode & S_IRUSR)) || (wanted & W_OK && !(mode & S_IWUSR)))
        note_premise(m, "the permissions of a file deny nothing, as for root");
    return SUCCESS;
}

/* No name is a symbolic link. */
static value call_readlink(machine *m, const value *a)
{
    place p = find_place(m, a[0], a[1], TO_USE);
    return failure(p.error ? p.error : EINVAL);
}

static value change_mode(machine *m, row node, value mode)
{
    if (kind_of(m, node) != KIND_SOCKET)
        set_number(m, NODE_MODE, node, selector(m, mode) & PERMISSION_BITS);
    return SUCCESS;
}

static value call_chmod(machine *m, const value *a)
{
    place p = find_place(m, a[0], a[1], TO_USE);
    return p.error ? failure(p.error) : change_mode(m, p.node, a[2]);
}

static value call_fchmod(machine *m, const value *a)
{
    row node = node_of(m, a[0]);
    return node ? change_mode(m, node, a[1]) : failure(EBADF);
}

/* For the calls that set a file's times or owner, which stay as they are. */
static value change_nothing(machine *m, value start, value name)
{
    path_note_assumption(m->path,
                         "setting the times or the owner of a file succeeds, and is not seen");
    if (is_null(m, name))
        return node_of(m, start) ? SUCCESS : failure(EBADF);
    return failure(find_place(m, start, name, TO_USE).error);
}

static value call_on_name(machine *m, const value *a) { return change_nothing(m, a[0], a[1]); }
static value call_fchown(machine *m, const value *a)
{
    return change_nothing(m, a[0], constant(0));
}

/* Callers of these have another way, for kernels that lack them. */
static value call_of_newer_kernel(machine *m, const value *a)
{
    (void)a;
    path_note_assumption(m->path, "the kernel has neither statx nor copy_file_range");
    return failure(ENOSYS);
}

const system_call_entry status_calls[] = {
    CALL(newfstatat, call_fstatat),
    CALL(fstat, call_fstat),
    CALL_WITHOUT_FOLDER(stat, call_stat),
    CALL_WITHOUT_FOLDER(lstat, call_stat),
    CALL(faccessat, call_access),
    CALL(faccessat2, call_access),
    CALL_WITHOUT_FOLDER(access, call_access),
    CALL(readlinkat, call_readlink),
    CALL_WITHOUT_FOLDER(readlink, call_readlink),
    CALL(fchmodat, call_chmod),
    CALL_WITHOUT_FOLDER(chmod, call_chmod),
    CALL(fchmod, call_fchmod),
    CALL(utimensat, call_on_name),
    CALL(fchownat, call_on_name),
    CALL_WITHOUT_FOLDER(chown, call_on_name),
    CALL(fchown, call_fchown),
    CALL(statx, call_of_newer_kernel),
    CALL(copy_file_range, call_of_newer_kernel),
    END_OF_CALLS,
};
