#include "native/world/nodes.h"

#include <sys/stat.h>

#include "support/size_limits.h"

/* A copy of symbolic length makes each byte a choice between the new and the old, which every later
 * query pays for. Up to this many lengths, a path for each is cheaper. */
enum { FEW_VALUES = 64 };

row new_node(machine *m, node_kind kind, uint64_t mode)
{
    row node = add_row(m, NODE_KIND, constant(kind));
    set_number(m, NODE_MODE, node, mode);
    return node;
}

unsigned file_type(node_kind kind)
{
    static const unsigned types[] = {
        [KIND_FILE] = S_IFREG,    [KIND_FOLDER] = S_IFDIR, [KIND_PIPE] = S_IFIFO,
        [KIND_SOCKET] = S_IFSOCK, [KIND_OUTPUT] = S_IFIFO, [KIND_NULL] = S_IFCHR,
        [KIND_ZERO] = S_IFCHR,    [KIND_RANDOM] = S_IFCHR, [KIND_POLLER] = 0};
    return types[kind];
}

void forget_node_if_unused(machine *m, row node)
{
    static const column holders[] = {ENTRY_NODE, OPENING_NODE, OPENING_OUTLET, MAPPING_NODE};
    /* A folder may still be the working one, or another's parent. */
    bool is_used = !node || kind_of(m, node) == KIND_FOLDER;
    for (size_t i = 0; !is_used && i < COUNT_OF(holders); i++)
        is_used = find_row(m, holders[i], node, 0);
    if (!is_used)
        set_number(m, NODE_KIND, node, KIND_NONE);
}

void set_contents(machine *m, row node, span contents)
{
    set_cell(m, NODE_DATA, node, contents.address);
    set_cell(m, NODE_SIZE, node, contents.count);
    set_number(m, NODE_GROWS, node, false);
}

value constant_if_few(machine *m, value count)
{
    interval range = machine_range(m, count);
    return range.most - range.least <= FEW_VALUES ? constant(machine_enumerate(m, count)) : count;
}

static void copy_unless_empty(machine *m, value to, value from, value count)
{
    if (!machine_branch(m, is_zero(m, count)))
        machine_copy(m, to, from, count);
}

static value own_bytes(machine *m, row node)
{
    if (!number_in(m, NODE_GROWS, node)) {
        value room = machine_add_object(m, "that holds a file", constant(LARGEST_INPUT));
        copy_unless_empty(m, room, cell(m, NODE_DATA, node),
                          constant_if_few(m, cell(m, NODE_SIZE, node)));
        set_cell(m, NODE_DATA, node, room);
        set_number(m, NODE_GROWS, node, true);
    }
    return cell(m, NODE_DATA, node);
}

static value mapped_count(machine *m, row mapping)
{
    value size = cell(m, NODE_SIZE, number_in(m, MAPPING_NODE, mapping));
    return constant_if_few(m, smaller(m, excess(m, size, cell(m, MAPPING_OFFSET, mapping)),
                                      cell(m, MAPPING_LENGTH, mapping)));
}

void store_mapping(machine *m, row mapping)
{
    row node = number_in(m, MAPPING_NODE, mapping);
    if (node && number_in(m, MAPPING_WRITABLE, mapping))
        copy_unless_empty(m, sum(m, own_bytes(m, node), cell(m, MAPPING_OFFSET, mapping)),
                          cell(m, MAPPING_ADDRESS, mapping), mapped_count(m, mapping));
}

void load_mapping(machine *m, row mapping)
{
    value data = cell(m, NODE_DATA, number_in(m, MAPPING_NODE, mapping));
    copy_unless_empty(m, cell(m, MAPPING_ADDRESS, mapping),
                      sum(m, data, cell(m, MAPPING_OFFSET, mapping)), mapped_count(m, mapping));
}

span node_read(machine *m, row node, value offset, value wanted)
{
    row mapping = find_row(m, MAPPING_NODE, node, 0);
    if (mapping)
        store_mapping(m, mapping);
    value size = cell(m, NODE_SIZE, node);
    if (!machine_branch(m, below(m, offset, size)))
        return (span){constant(0), constant(0)};
    value left = difference(m, size, offset);
    return (span){sum(m, cell(m, NODE_DATA, node), offset),
                  machine_branch(m, below(m, left, wanted)) ? constant_if_few(m, left) : wanted};
}

static void require_room(machine *m, value offset, value count)
{
    value limit = constant(LARGEST_INPUT);
    if (machine_branch(
            m, either(m, below(m, limit, offset), below(m, difference(m, limit, offset), count))))
        machine_give_up(m, "a file grows beyond the limit of 1 GiB");
}

static void require_unmapped(machine *m, row node)
{
    if (find_row(m, MAPPING_NODE, node, 0))
        machine_give_up(m, "a file changes its size while it is mapped, which is not modelled");
}

void node_write(machine *m, row node, value offset, span bytes)
{
    if (machine_branch(m, is_zero(m, bytes.count)))
        return;
    require_room(m, offset, bytes.count);
    row mapping = find_row(m, MAPPING_NODE, node, 0);
    if (mapping)
        store_mapping(m, mapping);
    machine_copy(m, sum(m, own_bytes(m, node), offset), bytes.address, bytes.count);
    value end = sum(m, offset, bytes.count);
    if (machine_branch(m, below(m, cell(m, NODE_SIZE, node), end))) {
        require_unmapped(m, node);
        set_cell(m, NODE_SIZE, node, end);
    }
    if (mapping && !number_in(m, MAPPING_WRITABLE, mapping))
        machine_give_up(m, "a file changes under a read-only mapping, which is not modelled");
    if (mapping)
        load_mapping(m, mapping);
}

void node_resize(machine *m, row node, value size)
{
    require_room(m, size, constant(0));
    require_unmapped(m, node);
    if (is_true(is_zero(m, size))) {
        set_contents(m, node, (span){constant(0), size});
        return;
    }
    value data = own_bytes(m, node);
    machine_fill(m, sum(m, data, size), constant(0), excess(m, cell(m, NODE_SIZE, node), size));
    set_cell(m, NODE_SIZE, node, size);
}
