#include "native/world/descriptors.h"

#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "native/world/failures.h"
#include "native/world/world.h"

/* A descriptor's row is its number plus one. In place of an opening it may hold one of these. */
#define INHERITED 0
#define CLOSED UINT64_MAX

enum {
    CHANGEABLE_FLAGS = O_APPEND | O_NONBLOCK,
    KEPT_FLAGS = CHANGEABLE_FLAGS | O_ACCMODE | O_SYNC | O_DIRECTORY | O_NOFOLLOW,
};

enum { PRINTED, UNFLUSHED };

value output_mark(machine *m) { return machine_static(m, "printed", OUTPUT_MARK_BYTES); }

void world_note_output(machine *m, bool is_buffered)
{
    path_note_assumption(m->path, "writing to stdout and stderr succeeds");
    machine_store(m, plus(m, output_mark(m), is_buffered ? UNFLUSHED : PRINTED), 1, constant(true));
}

static value is_unflushed(machine *m)
{
    return negated(m, equals(m, 8, machine_load(m, plus(m, output_mark(m), UNFLUSHED), 1), 0));
}

void world_note_flush(machine *m)
{
    value printed = machine_load(m, plus(m, output_mark(m), PRINTED), 1);
    machine_store(m, plus(m, output_mark(m), PRINTED), 1,
                  value_ite(m->pool, 8, is_unflushed(m), constant(true), printed));
    machine_store(m, plus(m, output_mark(m), UNFLUSHED), 1, constant(false));
}

static row new_opening(machine *m, row node, int flags)
{
    row opening = add_row(m, OPENING_NODE, constant(node));
    set_number(m, OPENING_OUTLET, opening, (flags & O_ACCMODE) == O_RDONLY ? 0 : node);
    set_number(m, OPENING_FLAGS, opening, flags & KEPT_FLAGS);
    return opening;
}

static uint64_t state_of(machine *m, unsigned number)
{
    return number_in(m, DESCRIPTOR_OPENING, number + 1);
}

static void drop_watches(machine *m, column c, row opening)
{
    for (row watch = 0; (watch = find_row(m, c, opening, watch));)
        set_number(m, WATCH_POLLER, watch, 0);
}

static void release_opening(machine *m, uint64_t opening)
{
    if (opening == INHERITED || opening == CLOSED || find_row(m, DESCRIPTOR_OPENING, opening, 0))
        return;
    row node = number_in(m, OPENING_NODE, opening), outlet = number_in(m, OPENING_OUTLET, opening);
    set_number(m, OPENING_NODE, opening, 0);
    drop_watches(m, WATCH_OPENING, opening);
    drop_watches(m, WATCH_POLLER, opening);
    forget_node_if_unused(m, node);
    forget_node_if_unused(m, outlet);
}

static value assign(machine *m, unsigned number, uint64_t opening, bool closes_on_exec)
{
    reach_row(m, DESCRIPTOR_OPENING, number + 1);
    uint64_t earlier = state_of(m, number);
    set_number(m, DESCRIPTOR_OPENING, number + 1, opening);
    set_number(m, DESCRIPTOR_FLAGS, number + 1, closes_on_exec ? FD_CLOEXEC : 0);
    release_opening(m, earlier);
    if (number == STDOUT_FILENO && opening != CLOSED &&
        !world_drops_output(m, constant(STDOUT_FILENO)) && machine_may(m, is_unflushed(m)))
        machine_note_gap(m, "stdout was redirected before it was flushed, and its text was lost");
    return constant(number);
}

void world_set_standard_input(machine *m, value data, value size)
{
    row node = new_node(m, KIND_FILE, USUAL_FILE_MODE);
    set_contents(m, node, (span){data, size});
    assign(m, STDIN_FILENO, new_opening(m, node, O_RDONLY), false);
}

static void open_standard(machine *m, unsigned number)
{
    if (number == STDIN_FILENO) {
        note_premise(m, "standard input is empty");
        world_set_standard_input(m, constant(0), constant(0));
    } else {
        assign(m, number, new_opening(m, new_node(m, KIND_OUTPUT, S_IRUSR | S_IWUSR), O_WRONLY),
               false);
    }
}

/* Whether a program that the host started would get it. What the library opens for itself is
 * closed on exec, and so leaves the path's numbers as they would be in a real run. */
static bool host_passes_on(machine *m, unsigned number)
{
    static const char keys[MOST_ROWS]; /* their addresses, in the run's notes */
    enum { UNASKED, NO, YES };
    uint64_t *known =
        map_insert(&m->path->shared->heap, machine_run_notes(m), (uintptr_t)&keys[number]);
    if (known && *known == UNASKED) {
        int host_errno = errno;
        *known = fcntl((int)number, F_GETFD) == 0 ? YES : NO;
        errno = host_errno;
    }
    return known && *known == YES;
}

static bool is_free(machine *m, unsigned number)
{
    uint64_t state = state_of(m, number);
    return state == CLOSED ||
           (state == INHERITED && number > STDERR_FILENO && !host_passes_on(m, number));
}

static unsigned lowest_free(machine *m, unsigned number)
{
    while (number < MOST_ROWS && !is_free(m, number))
        number++;
    return number;
}

static unsigned descriptor_number(machine *m, value descriptor)
{
    value number = low_bits(m, descriptor, 32);
    return machine_branch(m, between(m, 32, number, 0, MOST_ROWS - 1))
               ? (unsigned)machine_enumerate(m, number)
               : MOST_ROWS;
}

row opening_of(machine *m, value descriptor)
{
    if (machine_branch(m, is_negative(m, 32, low_bits(m, descriptor, 32))))
        return 0;
    unsigned number = descriptor_number(m, descriptor);
    if (number <= STDERR_FILENO && state_of(m, number) == INHERITED)
        open_standard(m, number);
    if (number == MOST_ROWS || state_of(m, number) == INHERITED)
        machine_give_up(m, "a descriptor is used that the path did not open");
    return state_of(m, number) == CLOSED ? 0 : state_of(m, number);
}

row node_of(machine *m, value descriptor)
{
    row opening = opening_of(m, descriptor);
    return opening ? number_in(m, OPENING_NODE, opening) : 0;
}

bool world_drops_output(machine *m, value descriptor)
{
    unsigned number = descriptor_number(m, descriptor);
    if (number == MOST_ROWS || m->path->shared->options.io_failures)
        return false;
    uint64_t state = state_of(m, number);
    if (state == INHERITED)
        return number == STDOUT_FILENO || number == STDERR_FILENO;
    return state != CLOSED && number_in(m, OPENING_OUTLET, state) &&
           kind_of(m, number_in(m, OPENING_OUTLET, state)) == KIND_OUTPUT;
}

value open_node(machine *m, row node, int flags)
{
    return assign(m, lowest_free(m, 0), new_opening(m, node, flags), flags & O_CLOEXEC);
}

bool may_read(machine *m, row opening)
{
    return (number_in(m, OPENING_FLAGS, opening) & O_ACCMODE) != O_WRONLY;
}

bool may_wait(machine *m, row opening, int flags)
{
    return !(flags & MSG_DONTWAIT) && !(number_in(m, OPENING_FLAGS, opening) & O_NONBLOCK) &&
           !(number_in(m, NODE_STATE, number_in(m, OPENING_NODE, opening)) & SOCKET_TIMES_OUT);
}

bool has_reader(machine *m, row node)
{
    row opening = 0;
    do
        opening = find_row(m, OPENING_NODE, node, opening);
    while (opening && !may_read(m, opening));
    return opening;
}

bool has_writer(machine *m, row node)
{
    return find_row(m, OPENING_OUTLET, node, 0) &&
           !(number_in(m, NODE_STATE, node) & SOCKET_RECEIVED_ALL);
}

static value call_close(machine *m, const value *a)
{
    unsigned number = descriptor_number(m, a[0]);
    /* Programs close every number, to be rid of what they inherited. */
    if (number == MOST_ROWS || is_free(m, number))
        return failure(EBADF);
    bool was_written = number == STDOUT_FILENO ||
                       (state_of(m, number) && number_in(m, OPENING_OUTLET, state_of(m, number)));
    assign(m, number, CLOSED, false);
    return was_written ? injected_failure(m, FAILING_CLOSE) : SUCCESS;
}

static value call_dup(machine *m, const value *a)
{
    row opening = opening_of(m, a[0]);
    return opening ? assign(m, lowest_free(m, 0), opening, false) : failure(EBADF);
}

static value duplicate_to(machine *m, value from, value to, bool closes_on_exec)
{
    row opening = opening_of(m, from);
    if (!opening || machine_branch(m, is_negative(m, 32, low_bits(m, to, 32))))
        return failure(EBADF);
    unsigned number = descriptor_number(m, to);
    return number == descriptor_number(m, from) ? constant(number)
                                                : assign(m, number, opening, closes_on_exec);
}

static value call_dup2(machine *m, const value *a) { return duplicate_to(m, a[0], a[1], false); }

static value call_dup3(machine *m, const value *a)
{
    int flags = selector(m, a[2]);
    if (flags & ~O_CLOEXEC ||
        machine_branch(m, equal(m, 32, low_bits(m, a[0], 32), low_bits(m, a[1], 32))))
        return failure(EINVAL);
    return duplicate_to(m, a[0], a[1], flags);
}

static void change_flags(machine *m, row opening, uint64_t mask, uint64_t flags)
{
    set_number(m, OPENING_FLAGS, opening,
               (number_in(m, OPENING_FLAGS, opening) & ~mask) | (flags & mask));
}

static value take_lock(machine *m)
{
    path_note_assumption(m->path, "a lock on a file is always granted");
    return SUCCESS;
}

static value call_fcntl(machine *m, const value *a)
{
    row opening = opening_of(m, a[0]);
    if (!opening)
        return failure(EBADF);
    int command = selector(m, a[1]);
    switch (command) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
        if (selector(m, a[2]) < 0)
            return failure(EINVAL);
        return assign(m, lowest_free(m, descriptor_number(m, a[2])), opening, command != F_DUPFD);
    case F_GETFD:
        return cell(m, DESCRIPTOR_FLAGS, descriptor_number(m, a[0]) + 1);
    case F_SETFD:
        set_number(m, DESCRIPTOR_FLAGS, descriptor_number(m, a[0]) + 1,
                   selector(m, a[2]) & FD_CLOEXEC);
        return SUCCESS;
    case F_GETFL:
        return cell(m, OPENING_FLAGS, opening);
    case F_SETFL:
        change_flags(m, opening, CHANGEABLE_FLAGS, (uint64_t)selector(m, a[2]));
        return SUCCESS;
    case F_SETLK:
    case F_SETLKW:
        machine_check_access(m, a[2], constant(sizeof(struct flock)), USE_READ);
        return take_lock(m);
    default:
        machine_give_up(m, "the command %d of the system call fcntl is not modelled", command);
    }
}

static value call_flock(machine *m, const value *a)
{
    return opening_of(m, a[0]) ? take_lock(m) : failure(EBADF);
}

static value count_unread(machine *m, row opening, value to)
{
    row node = number_in(m, OPENING_NODE, opening);
    node_kind kind = kind_of(m, node);
    if (kind == KIND_SOCKET)
        machine_give_up(m, "counting the bytes that wait at a socket is not modelled");
    if (kind != KIND_FILE && kind != KIND_PIPE)
        return failure(ENOTTY);
    value taken = kind == KIND_FILE ? cell(m, OPENING_OFFSET, opening) : cell(m, NODE_TAKEN, node);
    machine_store(m, to, sizeof(int),
                  low_bits(m, difference(m, cell(m, NODE_SIZE, node), taken), 32));
    return SUCCESS;
}

static value call_ioctl(machine *m, const value *a)
{
    unsigned request = (unsigned)selector(m, a[1]), number = descriptor_number(m, a[0]);
    bool asks_terminal = request == TCGETS || request == TIOCGWINSZ || request == TIOCGPGRP;
    if (asks_terminal && number <= STDERR_FILENO) {
        path_note_assumption(m->path, "stdin, stdout and stderr are not terminals");
        return failure(is_free(m, number) ? EBADF : ENOTTY);
    }
    row opening = opening_of(m, a[0]);
    if (!opening || asks_terminal)
        return failure(opening ? ENOTTY : EBADF);
    if (request == FICLONE)
        return failure(EOPNOTSUPP); /* as on most file systems */
    if (request == FIONREAD)
        return count_unread(m, opening, a[2]);
    if (request != FIONBIO)
        machine_give_up(m, "the request %#x of the system call ioctl is not modelled", request);
    bool is_on = selector(m, machine_load(m, a[2], sizeof(int)));
    change_flags(m, opening, O_NONBLOCK, is_on ? O_NONBLOCK : 0);
    return SUCCESS;
}

static value store_pair(machine *m, value to, value first, value second)
{
    machine_store(m, to, sizeof(int), low_bits(m, first, 32));
    machine_store(m, plus(m, to, sizeof(int)), sizeof(int), low_bits(m, second, 32));
    return SUCCESS;
}

static value make_pipe(machine *m, value ends, int flags)
{
    if (flags & ~(O_CLOEXEC | O_NONBLOCK))
        machine_give_up(m, "a pipe with the flags %#x is not modelled", (unsigned)flags);
    row node = new_node(m, KIND_PIPE, S_IRUSR | S_IWUSR);
    value reading = open_node(m, node, flags | O_RDONLY);
    return store_pair(m, ends, reading, open_node(m, node, flags | O_WRONLY));
}

static value call_pipe(machine *m, const value *a) { return make_pipe(m, a[0], 0); }
static value call_pipe2(machine *m, const value *a)
{
    return make_pipe(m, a[0], selector(m, a[1]));
}

/* Two pipes, of which each end reads one and writes the other. */
static value call_socketpair(machine *m, const value *a)
{
    int type = selector(m, a[1]), flags = type & (SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (selector(m, a[0]) != AF_UNIX || type - flags != SOCK_STREAM)
        machine_give_up(m, "only a pair of local stream sockets is modelled");
    row nodes[2];
    value ends[2];
    for (size_t i = 0; i < 2; i++) {
        nodes[i] = new_node(m, KIND_PIPE, ACCESSPERMS);
        set_number(m, NODE_FAMILY, nodes[i], AF_UNIX);
        ends[i] = open_node(m, nodes[i], flags | O_RDWR);
    }
    for (size_t i = 0; i < 2; i++)
        set_number(m, OPENING_OUTLET, opening_of(m, ends[i]), nodes[1 - i]);
    return store_pair(m, a[3], ends[0], ends[1]);
}

const system_call_entry descriptor_calls[] = {
    CALL(close, call_close),
    CALL(dup, call_dup),
    CALL(dup2, call_dup2),
    CALL(dup3, call_dup3),
    CALL(fcntl, call_fcntl),
    CALL(flock, call_flock),
    CALL(ioctl, call_ioctl),
    CALL(pipe, call_pipe),
    CALL(pipe2, call_pipe2),
    CALL(socketpair, call_socketpair),
    END_OF_CALLS,
};
