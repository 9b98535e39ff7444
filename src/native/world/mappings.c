/* mmap(). Each mapping is an object of its own, with a copy of its file's bytes. */
#include "native/world/descriptors.h"

#include <sys/mman.h>

#include "native/image/image.h"

enum {
    HARMLESS_FLAGS = MAP_ANONYMOUS | MAP_NORESERVE | MAP_POPULATE | MAP_STACK | MAP_DENYWRITE,
    READ_AND_WRITE = PROT_READ | PROT_WRITE,
};

#define LARGEST_MAPPING (UINT64_C(1) << 38)

static value whole_pages(machine *m, value size)
{
    return value_binary(m->pool, OP_AND, 64, plus(m, size, HOST_PAGE_BYTES - 1),
                        constant(-(uint64_t)HOST_PAGE_BYTES));
}

static bool starts_page(machine *m, value number)
{
    return machine_branch(m, is_zero(m, value_binary(m->pool, OP_AND, 64, untagged(number),
                                                     constant(HOST_PAGE_BYTES - 1))));
}

static row add_mapping(machine *m, value size, value length, bool is_writable)
{
    row mapping = add_row(m, MAPPING_ADDRESS, machine_add_object(m, "that mmap made", size));
    set_cell(m, MAPPING_LENGTH, mapping, length);
    set_number(m, MAPPING_WRITABLE, mapping, is_writable);
    return mapping;
}

static value finish_mapping(machine *m, row mapping)
{
    if (!number_in(m, MAPPING_WRITABLE, mapping))
        machine_protect_object(m, cell(m, MAPPING_ADDRESS, mapping));
    return cell(m, MAPPING_ADDRESS, mapping);
}

static value map_file(machine *m, const value *a, value length, bool is_shared, bool is_writable)
{
    row opening = opening_of(m, a[4]);
    if (!opening)
        return failure(EBADF);
    row node = number_in(m, OPENING_NODE, opening);
    if (!may_read(m, opening) ||
        (is_shared && is_writable && !number_in(m, OPENING_OUTLET, opening)))
        return failure(EACCES);
    if (kind_of(m, node) == KIND_ZERO)
        return finish_mapping(m, add_mapping(m, length, length, is_writable));
    if (kind_of(m, node) != KIND_FILE)
        return failure(ENODEV);
    if (is_shared && find_row(m, MAPPING_NODE, node, 0))
        machine_give_up(m, "a file is shared with two mappings, which is not modelled");

    /* The pages past the file's end are no part of the object, since using one raises SIGBUS. */
    span bytes = node_read(m, node, a[5], length);
    row mapping =
        add_mapping(m, constant_if_few(m, whole_pages(m, bytes.count)), length, is_writable);
    if (!is_true(is_zero(m, bytes.count)))
        machine_copy(m, cell(m, MAPPING_ADDRESS, mapping), bytes.address, bytes.count);
    set_number(m, MAPPING_NODE, mapping, is_shared ? node : 0);
    set_cell(m, MAPPING_OFFSET, mapping, a[5]);
    return finish_mapping(m, mapping);
}

static value call_mmap(machine *m, const value *a)
{
    int protection = selector(m, a[2]), flags = selector(m, a[3]);
    int sharing = flags & ~HARMLESS_FLAGS;
    if (!sharing || !starts_page(m, a[5]) || machine_branch(m, is_zero(m, a[1])))
        return failure(EINVAL);
    if ((sharing != MAP_SHARED && sharing != MAP_PRIVATE) ||
        (protection != PROT_READ && (protection | PROT_READ) != READ_AND_WRITE) || !protection)
        machine_give_up(m, "a mapping that is fixed, executable or inaccessible is not modelled");
    if (machine_branch(m, below(m, constant(LARGEST_MAPPING), a[1])))
        return failure(ENOMEM);
    path_note_assumption(m->path, "mapping up to 256 gigabytes succeeds");
    value length = whole_pages(m, a[1]);
    if (flags & MAP_ANONYMOUS)
        return finish_mapping(m, add_mapping(m, length, length, protection & PROT_WRITE));
    return map_file(m, a, length, sharing == MAP_SHARED, protection & PROT_WRITE);
}

static row whole_mapping(machine *m, const value *a, const char *call)
{
    row mapping = find_row(m, MAPPING_ADDRESS, machine_enumerate(m, a[0]), 0);
    if (!mapping ||
        !machine_branch(m, equal(m, 64, whole_pages(m, a[1]), cell(m, MAPPING_LENGTH, mapping))))
        machine_give_up(m, "%s is modelled only for the whole of a mapping that the path made",
                        call);
    return mapping;
}

static value call_munmap(machine *m, const value *a)
{
    if (!starts_page(m, a[0]) || machine_branch(m, is_zero(m, a[1])))
        return failure(EINVAL);
    row mapping = whole_mapping(m, a, "munmap");
    store_mapping(m, mapping);
    machine_remove_object(m, cell(m, MAPPING_ADDRESS, mapping));
    set_number(m, MAPPING_ADDRESS, mapping, 0);
    forget_node_if_unused(m, number_in(m, MAPPING_NODE, mapping));
    return SUCCESS;
}

static value call_mprotect(machine *m, const value *a)
{
    row mapping = whole_mapping(m, a, "mprotect");
    int protection = selector(m, a[2]);
    if (protection != PROT_READ &&
        (protection != READ_AND_WRITE || !number_in(m, MAPPING_WRITABLE, mapping)))
        machine_give_up(m, "mprotect is modelled only for making a mapping read-only");
    store_mapping(m, mapping);
    set_number(m, MAPPING_WRITABLE, mapping, protection != PROT_READ);
    finish_mapping(m, mapping);
    return SUCCESS;
}

/* A file takes in what was written to its mapping whenever it is read. */
static value call_msync(machine *m, const value *a)
{
    return starts_page(m, a[0]) ? SUCCESS : failure(EINVAL);
}

static value call_madvise(machine *m, const value *a)
{
    int advice = selector(m, a[2]);
    if (advice < MADV_NORMAL || advice > MADV_WILLNEED)
        machine_give_up(m, "the advice %d of the system call madvise is not modelled", advice);
    return call_msync(m, a);
}

const system_call_entry mapping_calls[] = {
    CALL(mmap, call_mmap),   CALL(munmap, call_munmap),   CALL(mprotect, call_mprotect),
    CALL(msync, call_msync), CALL(madvise, call_madvise), END_OF_CALLS,
};
