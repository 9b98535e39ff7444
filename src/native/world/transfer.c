#include "native/world/transfer.h"

#include <limits.h>
#include <signal.h>
#include <stddef.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include "native/layout.h"
#include "native/world/failures.h"
#include "native/world/packets.h"
#include "native/world/signals.h"
#include "native/world/world.h"
#include "path/inputs.h"

/* A size that looks like a failure is too large for any buffer, and must be reported as such. */
buffers one_buffer(machine *m, value address, value size)
{
    span *part = machine_scratch(m, sizeof *part);
    *part = (span){address, is_failure(size) ? constant(SSIZE_MAX) : size};
    return (buffers){part, 1, part->count};
}

buffers listed_buffers(machine *m, value list, value count)
{
    if (!machine_branch(m, between(m, 32, low_bits(m, count, 32), 0, IOV_MAX)))
        return (buffers){.total = failure(EINVAL)};
    buffers all = {.count = machine_enumerate(m, low_bits(m, count, 32))};
    span *parts = machine_scratch(m, (all.count + 1) * sizeof *parts);
    for (size_t i = 0; i < all.count; i++) {
        value item = plus(m, list, i * sizeof(struct iovec));
        parts[i].address = machine_load(m, item, WORD_BYTES);
        parts[i].count =
            machine_load(m, plus(m, item, offsetof(struct iovec, iov_len)), WORD_BYTES);
        if (machine_branch(m, is_negative(m, 64, parts[i].count)))
            return (buffers){.total = failure(EINVAL)};
        all.total = sum(m, all.total, parts[i].count);
    }
    all.parts = parts;
    return all;
}

/* Where the part at `index` meets the first `count` bytes, of which `done` came before it. */
static span part_within(machine *m, buffers all, size_t index, value count, value done)
{
    value rest = difference(m, count, done);
    return (span){all.parts[index].address,
                  index + 1 == all.count ? rest : smaller(m, all.parts[index].count, rest)};
}

static void scatter(machine *m, buffers to, span bytes)
{
    value done = constant(0);
    for (size_t i = 0; i < to.count; i++) {
        span part = part_within(m, to, i, bytes.count, done);
        if (!machine_branch(m, is_zero(m, part.count)))
            machine_copy(m, part.address, sum(m, bytes.address, done), part.count);
        done = sum(m, done, part.count);
    }
}

/* Writes the first `count` bytes to the node, or without one only checks them. */
static void gather(machine *m, buffers from, value count, row node, value offset)
{
    value done = constant(0);
    for (size_t i = 0; i < from.count; i++) {
        span part = part_within(m, from, i, count, done);
        if (node)
            node_write(m, node, sum(m, offset, done), part);
        else
            machine_check_access(m, part.address, part.count, USE_READ);
        done = sum(m, done, part.count);
    }
}

static span no_bytes(value result) { return (span){constant(0), result}; }

value bytes_in_pipe(machine *m, row node)
{
    return difference(m, cell(m, NODE_SIZE, node), cell(m, NODE_TAKEN, node));
}

static value wait_for_writer(machine *m, row opening, int flags)
{
    if (may_wait(m, opening, flags))
        machine_give_up(m, "the only thread waits at an empty pipe");
    return failure(EAGAIN);
}

static span random_bytes(machine *m, value wanted)
{
    if (machine_branch(m, below(m, constant(LARGEST_EAGER_INPUT), wanted)))
        machine_give_up(m, "more than %d random bytes are read at once", LARGEST_EAGER_INPUT);
    uint64_t count = machine_enumerate(m, wanted);
    if (machine_world_is_fixed(m)) {
        value fixed = machine_static(m, "/dev/urandom", LARGEST_EAGER_INPUT);
        for (uint64_t i = 0; i < count; i++)
            machine_store(m, value_binary(m->pool, OP_ADD, 64, fixed, constant(i)), 1,
                          machine_outside_value(m, "/dev/urandom", SX_U8));
        return (span){fixed, constant(count)};
    }
    tagged bytes = path_input_object(m->path, "/dev/urandom", count, count);
    machine_assume(m, constant(path_alive(m->path)));
    return (span){value_of_tagged(m->pool, bytes), constant(count)};
}

/* What a read would give, without taking it. */
static span look(machine *m, row opening, value offset, value wanted, int flags)
{
    row node = number_in(m, OPENING_NODE, opening);
    switch (kind_of(m, node)) {
    case KIND_FILE:
        return node_read(m, node, offset, wanted);
    case KIND_PIPE:
        if (has_writer(m, node) && machine_branch(m, is_zero(m, bytes_in_pipe(m, node))))
            return no_bytes(wait_for_writer(m, opening, flags));
        return node_read(m, node, cell(m, NODE_TAKEN, node), wanted);
    case KIND_SOCKET:
        return packet_look(m, opening, wanted, flags);
    case KIND_ZERO:
        return (span){machine_add_object(m, "/dev/zero", wanted), wanted};
    case KIND_RANDOM:
        return random_bytes(m, wanted);
    case KIND_FOLDER:
        return no_bytes(failure(EISDIR));
    case KIND_POLLER:
        return no_bytes(failure(EINVAL));
    default:
        return no_bytes(constant(0));
    }
}

static value read_at(machine *m, row opening, buffers to, value offset, int flags)
{
    if (!opening || !may_read(m, opening))
        return failure(EBADF);
    row node = number_in(m, OPENING_NODE, opening);
    bool is_whole = is_datagram_socket(m, node), is_reliable = number_in(m, NODE_RELIABLE, node);
    if (is_failure(to.total) || (!is_whole && machine_branch(m, is_zero(m, to.total))))
        return is_failure(to.total) ? to.total : constant(0);
    value outcome = is_reliable ? SUCCESS : injected_failure(m, FAILING_READ);
    if (is_failure(outcome))
        return outcome;
    span bytes = look(m, opening, offset, to.total, flags);
    if (is_failure(bytes.count))
        return bytes.count;
    if (!is_whole && !is_reliable && !(flags & MSG_WAITALL))
        bytes.count = shortened(m, FAILING_READ, bytes.count);
    scatter(m, to, bytes);
    return bytes.count;
}

static void advance(machine *m, column c, row r, value count)
{
    set_cell(m, c, r, sum(m, cell(m, c, r), count));
}

value receive_into(machine *m, row opening, buffers to, int flags)
{
    value count = read_at(m, opening, to, cell(m, OPENING_OFFSET, opening), flags);
    if (is_failure(count) || flags & MSG_PEEK)
        return count;
    row node = number_in(m, OPENING_NODE, opening);
    if (kind_of(m, node) == KIND_FILE)
        advance(m, OPENING_OFFSET, opening, count);
    else if (kind_of(m, node) == KIND_PIPE)
        advance(m, NODE_TAKEN, node, count);
    else if (is_datagram_socket(m, node) ||
             (kind_of(m, node) == KIND_SOCKET && !machine_branch(m, is_zero(m, to.total))))
        packet_take(m, node, count);
    return count;
}

static value broken_pipe(machine *m, int flags)
{
    if (!(flags & MSG_NOSIGNAL) && !signal_is_ignored(m, SIGPIPE))
        machine_give_up(m, "a write with no reader raises SIGPIPE, and signals are not supported");
    return failure(EPIPE);
}

static value write_to_pipe(machine *m, row opening, buffers from, value count, int flags)
{
    row node = number_in(m, OPENING_OUTLET, opening);
    if (!has_reader(m, node))
        return broken_pipe(m, flags);
    if (machine_branch(m, below(m, constant(PIPE_CAPACITY), sum(m, bytes_in_pipe(m, node), count))))
        machine_give_up(m, "a pipe is filled beyond %d bytes", PIPE_CAPACITY);
    gather(m, from, count, node, cell(m, NODE_SIZE, node));
    return count;
}

/* Moves the offset past what it writes to a file. */
static value write_at(machine *m, row opening, buffers from, value *offset, int flags)
{
    row node = opening ? number_in(m, OPENING_OUTLET, opening) : 0;
    if (!node)
        return failure(EBADF);
    node_kind kind = kind_of(m, node);
    if (number_in(m, NODE_STATE, number_in(m, OPENING_NODE, opening)) & SOCKET_SENT_ALL)
        return broken_pipe(m, flags);
    value count = is_failure(from.total) ? from.total : injected_failure(m, FAILING_WRITE);
    if (is_failure(count))
        return count;
    count = is_datagram_socket(m, node) ? from.total : shortened(m, FAILING_WRITE, from.total);
    if (kind == KIND_PIPE)
        return write_to_pipe(m, opening, from, count, flags);
    if (kind == KIND_FILE && number_in(m, OPENING_FLAGS, opening) & O_APPEND &&
        !machine_branch(m, is_zero(m, count)))
        *offset = cell(m, NODE_SIZE, node);
    gather(m, from, count, kind == KIND_FILE ? node : 0, *offset);
    if (kind == KIND_FILE)
        *offset = sum(m, *offset, count);
    return count;
}

value send_from(machine *m, row opening, buffers from, int flags)
{
    value offset = cell(m, OPENING_OFFSET, opening);
    value count = write_at(m, opening, from, &offset, flags);
    if (!is_failure(count))
        set_cell(m, OPENING_OFFSET, opening, offset);
    return count;
}

static value write_to(machine *m, value descriptor, buffers from)
{
    if (is_failure(from.total) || !world_drops_output(m, low_bits(m, descriptor, 32))) {
        row opening = opening_of(m, descriptor);
        if (opening)
            require_peer(m, number_in(m, OPENING_NODE, opening));
        return send_from(m, opening, from, 0);
    }
    gather(m, from, from.total, 0, constant(0));
    world_note_output(m, false);
    return from.total;
}

static value call_read(machine *m, const value *a)
{
    return receive_into(m, opening_of(m, a[0]), one_buffer(m, a[1], a[2]), 0);
}

static value call_readv(machine *m, const value *a)
{
    row opening = opening_of(m, a[0]);
    return receive_into(m, opening, listed_buffers(m, a[1], a[2]), 0);
}

static value call_write(machine *m, const value *a)
{
    return write_to(m, a[0], one_buffer(m, a[1], a[2]));
}

static value call_writev(machine *m, const value *a)
{
    return write_to(m, a[0], listed_buffers(m, a[1], a[2]));
}

static bool can_seek(machine *m, row opening)
{
    node_kind kind = kind_of(m, number_in(m, OPENING_NODE, opening));
    return kind != KIND_PIPE && kind != KIND_SOCKET && kind != KIND_OUTPUT;
}

static value transfer_at(machine *m, const value *a, bool writes)
{
    value offset = a[3];
    if (machine_branch(m, is_negative(m, 64, offset)))
        return failure(EINVAL);
    row opening = opening_of(m, a[0]);
    if (opening && !can_seek(m, opening))
        return failure(ESPIPE);
    return writes ? write_at(m, opening, one_buffer(m, a[1], a[2]), &offset, 0)
                  : read_at(m, opening, one_buffer(m, a[1], a[2]), offset, 0);
}

static value call_pread(machine *m, const value *a) { return transfer_at(m, a, false); }
static value call_pwrite(machine *m, const value *a) { return transfer_at(m, a, true); }

static value call_sendfile(machine *m, const value *a)
{
    row from = opening_of(m, a[1]), to = opening_of(m, a[0]);
    if (!from || !may_read(m, from) || !to || !number_in(m, OPENING_OUTLET, to))
        return failure(EBADF);
    row node = number_in(m, OPENING_NODE, from);
    if (kind_of(m, node) != KIND_FILE)
        machine_give_up(m, "sendfile is modelled only from a file");
    bool has_own_offset = !is_null(m, a[2]);
    value offset =
        has_own_offset ? machine_load(m, a[2], WORD_BYTES) : cell(m, OPENING_OFFSET, from);
    if (number_in(m, OPENING_FLAGS, to) & O_APPEND ||
        machine_branch(m, either(m, is_negative(m, 64, offset), is_negative(m, 64, a[3]))))
        return failure(EINVAL);
    span bytes = node_read(m, node, offset, a[3]);
    value count = write_to(m, a[0], one_buffer(m, bytes.address, bytes.count));
    if (is_failure(count))
        return count;
    if (has_own_offset)
        machine_store(m, a[2], WORD_BYTES, sum(m, offset, count));
    else
        set_cell(m, OPENING_OFFSET, from, sum(m, offset, count));
    return count;
}

static value call_lseek(machine *m, const value *a)
{
    row opening = opening_of(m, a[0]);
    if (!opening)
        return failure(EBADF);
    value origin = low_bits(m, a[2], 32);
    if (!machine_branch(m, between(m, 32, origin, SEEK_SET, SEEK_HOLE)))
        return failure(EINVAL);
    if (!can_seek(m, opening))
        return failure(ESPIPE);
    row node = number_in(m, OPENING_NODE, opening);
    if (kind_of(m, node) != KIND_FILE && kind_of(m, node) != KIND_FOLDER)
        return constant(0);
    uint64_t whence = machine_enumerate(m, origin);
    value size = cell(m, NODE_SIZE, node), offset = untagged(a[1]);
    /* As on a file system that keeps no holes. */
    if (whence >= SEEK_DATA && !machine_branch(m, below(m, offset, size)))
        return failure(ENXIO);
    if (whence == SEEK_CUR || whence == SEEK_END)
        offset = sum(m, offset, whence == SEEK_CUR ? cell(m, OPENING_OFFSET, opening) : size);
    else if (whence == SEEK_HOLE)
        offset = size;
    if (machine_branch(m, is_negative(m, 64, offset)))
        return failure(EINVAL);
    set_cell(m, OPENING_OFFSET, opening, offset);
    return offset;
}

static value call_ftruncate(machine *m, const value *a)
{
    if (machine_branch(m, is_negative(m, 64, a[1])))
        return failure(EINVAL);
    row opening = opening_of(m, a[0]), node = opening ? number_in(m, OPENING_OUTLET, opening) : 0;
    if (!node || kind_of(m, node) != KIND_FILE)
        return failure(opening ? EINVAL : EBADF);
    node_resize(m, node, a[1]);
    return SUCCESS;
}

static value call_fallocate(machine *m, const value *a)
{
    row opening = opening_of(m, a[0]), node = opening ? number_in(m, OPENING_OUTLET, opening) : 0;
    value is_wrong = either(m, is_negative(m, 64, a[2]), is_negative(m, 64, a[3]));
    if (opening && machine_branch(m, either(m, is_wrong, is_zero(m, a[3]))))
        return failure(EINVAL);
    if (!node)
        return failure(EBADF);
    if (selector(m, a[1]) || kind_of(m, node) != KIND_FILE)
        machine_give_up(m, "fallocate is modelled only for making a file longer");
    value end = untagged(sum(m, a[2], a[3]));
    if (machine_branch(m, below(m, cell(m, NODE_SIZE, node), end)))
        node_resize(m, node, end);
    return SUCCESS;
}

static value call_fsync(machine *m, const value *a)
{
    row node = node_of(m, a[0]);
    if (node && (kind_of(m, node) == KIND_FILE || kind_of(m, node) == KIND_FOLDER))
        return SUCCESS;
    return failure(node ? EINVAL : EBADF);
}

static value call_fadvise(machine *m, const value *a)
{
    row opening = opening_of(m, a[0]);
    return !opening ? failure(EBADF) : can_seek(m, opening) ? SUCCESS : failure(ESPIPE);
}

const system_call_entry transfer_calls[] = {
    CALL(read, call_read),           CALL(write, call_write),
    CALL(readv, call_readv),         CALL(writev, call_writev),
    CALL(pread64, call_pread),       CALL(pwrite64, call_pwrite),
    CALL(lseek, call_lseek),         CALL(ftruncate, call_ftruncate),
    CALL(fsync, call_fsync),         CALL(fdatasync, call_fsync),
    CALL(fadvise64, call_fadvise),   CALL(sendfile, call_sendfile),
    CALL(fallocate, call_fallocate), END_OF_CALLS,
};
