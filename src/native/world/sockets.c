/* Sockets. Setting one up succeeds, what it sends is dropped, and it receives what packets.h has.
 */
#include "native/world/packets.h"

#include <netinet/in.h>
#include <stddef.h>
#include <sys/socket.h>

#include "native/layout.h"
#include "native/world/transfer.h"
#include "path/inputs.h"

enum { OPENING_FLAG_BITS = SOCK_CLOEXEC | SOCK_NONBLOCK };

static value open_socket(machine *m, uint64_t family, uint64_t type, uint64_t state, int flags)
{
    path_note_assumption(m->path, "setting up a socket succeeds, and what it sends is dropped");
    row node = new_node(m, KIND_SOCKET, type);
    set_number(m, NODE_FAMILY, node, family);
    set_number(m, NODE_STATE, node, state);
    return open_node(m, node, O_RDWR | flags);
}

static value call_socket(machine *m, const value *a)
{
    int family = selector(m, a[0]), flags = selector(m, a[1]) & OPENING_FLAG_BITS;
    int type = selector(m, a[1]) - flags;
    if ((family != AF_INET && family != AF_INET6 && family != AF_UNIX) ||
        (type != SOCK_STREAM && type != SOCK_DGRAM && type != SOCK_RAW))
        machine_give_up(m, "a socket of family %d and type %d is not modelled", family, type);
    return open_socket(m, (uint64_t)family, (uint64_t)type, 0, flags);
}

/* SUCCESS if the descriptor is a socket's, which may be one of a pair. */
static value find_socket(machine *m, value descriptor, row *opening, row *node)
{
    *opening = opening_of(m, descriptor);
    *node = *opening ? number_in(m, OPENING_NODE, *opening) : 0;
    return !*node ? failure(EBADF) : number_in(m, NODE_FAMILY, *node) ? SUCCESS : failure(ENOTSOCK);
}

static void add_state(machine *m, row node, uint64_t bits)
{
    set_number(m, NODE_STATE, node, number_in(m, NODE_STATE, node) | bits);
}

static value length_of(machine *m, value argument) { return widened(m, low_bits(m, argument, 32)); }

static span copy_of_address(machine *m, value address, value size)
{
    value copy = machine_add_object(m, "that holds a socket's address", size);
    machine_copy(m, copy, address, size);
    return (span){copy, size};
}

static void set_peer(machine *m, row node, span peer)
{
    set_cell(m, NODE_PEER, node, peer.address);
    set_cell(m, NODE_PEER_SIZE, node, peer.count);
}

static value call_bind(machine *m, const value *a)
{
    row opening, node;
    value result = find_socket(m, a[0], &opening, &node), size = length_of(m, a[2]);
    if (is_failure(result))
        return result;
    if (kind_of(m, node) != KIND_SOCKET || number_in(m, NODE_DATA, node))
        return failure(EINVAL);
    set_contents(m, node, copy_of_address(m, a[1], size));
    return SUCCESS;
}

static value call_connect(machine *m, const value *a)
{
    row opening, node;
    value result = find_socket(m, a[0], &opening, &node);
    if (is_failure(result))
        return result;
    machine_check_access(m, a[1], length_of(m, a[2]), USE_READ);
    /* Else the C library would take the code's packets for a name server's answers. */
    if (number_in(m, NODE_FAMILY, node) == AF_UNIX && is_for_c_library(m)) {
        note_premise(m, "no service that the C library asks, such as nscd or syslog, is running");
        return failure(ENOENT);
    }
    if (!is_datagram_socket(m, node) && number_in(m, NODE_STATE, node) & SOCKET_CONNECTED)
        return failure(EISCONN);
    add_state(m, node, SOCKET_CONNECTED);
    set_peer(m, node, copy_of_address(m, a[1], length_of(m, a[2])));
    return SUCCESS;
}

static value call_listen(machine *m, const value *a)
{
    row opening, node;
    value result = find_socket(m, a[0], &opening, &node);
    if (is_failure(result) || is_datagram_socket(m, node))
        return is_failure(result) ? result : failure(EOPNOTSUPP);
    add_state(m, node, SOCKET_LISTENS);
    return SUCCESS;
}

/* As much of the address as there is room for, and its whole length. */
static void give_address(machine *m, span address, value to, value room)
{
    value size = smaller(m, address.count, widened(m, machine_load(m, room, sizeof(socklen_t))));
    machine_copy(m, to, address.address, size);
    machine_store(m, room, sizeof(socklen_t), low_bits(m, address.count, 32));
}

static void fill_with_input(machine *m, const char *name, value to, uint64_t size)
{
    tagged bytes = path_input_object(m->path, name, size, size);
    machine_assume(m, constant(path_alive(m->path)));
    machine_copy(m, to, value_of_tagged(m->pool, bytes), constant(size));
}

/* An address of the socket's family, whose host and port are inputs. */
static span any_peer(machine *m, row node)
{
    uint64_t family = number_in(m, NODE_FAMILY, node);
    value size = constant(family == AF_INET    ? sizeof(struct sockaddr_in)
                          : family == AF_INET6 ? sizeof(struct sockaddr_in6)
                                               : sizeof(sa_family_t));
    value peer = machine_add_object(m, "that holds a socket's address", size);
    machine_store(m, peer, sizeof(sa_family_t), constant(family));
    if (family != AF_UNIX)
        fill_with_input(m, "peer.port", plus(m, peer, offsetof(struct sockaddr_in, sin_port)),
                        sizeof(in_port_t));
    if (family == AF_INET)
        fill_with_input(m, "peer.address", plus(m, peer, offsetof(struct sockaddr_in, sin_addr)),
                        sizeof(struct in_addr));
    if (family == AF_INET6)
        fill_with_input(m, "peer.address", plus(m, peer, offsetof(struct sockaddr_in6, sin6_addr)),
                        sizeof(struct in6_addr));
    return (span){peer, size};
}

/* A socket that is connected has one for good. */
static span peer_of(machine *m, row node)
{
    if (!(number_in(m, NODE_STATE, node) & SOCKET_CONNECTED))
        return any_peer(m, node);
    if (!number_in(m, NODE_PEER, node))
        set_peer(m, node, any_peer(m, node));
    return (span){cell(m, NODE_PEER, node), cell(m, NODE_PEER_SIZE, node)};
}

static value accept_with(machine *m, const value *a, int flags)
{
    row opening, node;
    value result = find_socket(m, a[0], &opening, &node);
    if (is_failure(result) || !(number_in(m, NODE_STATE, node) & SOCKET_LISTENS))
        return is_failure(result) ? result : failure(EINVAL);
    if (!socket_is_ready(m, node))
        return wait_for_packet(m, opening, 0);
    count_connection(m);
    value accepted =
        open_socket(m, number_in(m, NODE_FAMILY, node), SOCK_STREAM, SOCKET_CONNECTED, flags);
    if (!is_null(m, a[1]))
        give_address(m, peer_of(m, node_of(m, accepted)), a[1], a[2]);
    return accepted;
}

static value call_accept(machine *m, const value *a) { return accept_with(m, a, 0); }

static value call_accept4(machine *m, const value *a)
{
    return accept_with(m, a, selector(m, a[3]) & OPENING_FLAG_BITS);
}

static value call_getsockname(machine *m, const value *a)
{
    row opening, node;
    value result = find_socket(m, a[0], &opening, &node);
    if (is_failure(result))
        return result;
    if (kind_of(m, node) != KIND_SOCKET || !number_in(m, NODE_DATA, node))
        machine_give_up(m, "the address of a socket that was not bound is not modelled");
    path_note_assumption(m->path, "a socket keeps the address that it was bound to, even port 0");
    give_address(m, (span){cell(m, NODE_DATA, node), cell(m, NODE_SIZE, node)}, a[1], a[2]);
    return SUCCESS;
}

static value call_getpeername(machine *m, const value *a)
{
    row opening, node;
    value result = find_socket(m, a[0], &opening, &node);
    if (is_failure(result))
        return result;
    if (kind_of(m, node) == KIND_SOCKET && !(number_in(m, NODE_STATE, node) & SOCKET_CONNECTED))
        return failure(ENOTCONN);
    give_address(m, peer_of(m, node), a[1], a[2]);
    return SUCCESS;
}

/* What setsockopt() sets is not kept, so only these can be asked for. */
static uint64_t socket_option(machine *m, row node, int level, int name)
{
    switch (level == SOL_SOCKET ? name : -1) {
    case SO_ERROR:
        return 0;
    case SO_TYPE:
        return kind_of(m, node) == KIND_SOCKET ? number_in(m, NODE_MODE, node) : SOCK_STREAM;
    case SO_DOMAIN:
        return number_in(m, NODE_FAMILY, node);
    case SO_ACCEPTCONN:
        return (number_in(m, NODE_STATE, node) & SOCKET_LISTENS) != 0;
    default:
        machine_give_up(m, "reading the option %d of a socket, at level %d, is not modelled", name,
                        level);
    }
}

static value call_getsockopt(machine *m, const value *a)
{
    row opening, node;
    value result = find_socket(m, a[0], &opening, &node);
    if (is_failure(result))
        return result;
    uint64_t option = socket_option(m, node, selector(m, a[1]), selector(m, a[2]));
    int room = selector(m, widened(m, machine_load(m, a[4], sizeof(socklen_t))));
    if (room < 0)
        return failure(EINVAL);
    unsigned size = (size_t)room < sizeof(int) ? (unsigned)room : sizeof(int);
    for (unsigned i = 0; i < size; i++)
        machine_store(m, plus(m, a[3], i), 1, constant((uint8_t)(option >> 8 * i)));
    machine_store(m, a[4], sizeof(socklen_t), constant(size));
    return SUCCESS;
}

static value call_setsockopt(machine *m, const value *a)
{
    row opening, node;
    value result = find_socket(m, a[0], &opening, &node);
    if (is_failure(result))
        return result;
    machine_check_access(m, a[3], length_of(m, a[4]), USE_READ);
    /* A wait that times out fails as one that is not begun does. */
    if (selector(m, a[1]) == SOL_SOCKET && selector(m, a[2]) == SO_RCVTIMEO &&
        !(is_null(m, machine_load(m, a[3], WORD_BYTES)) &&
          is_null(m, machine_load(m, plus(m, a[3], WORD_BYTES), WORD_BYTES))))
        add_state(m, node, SOCKET_TIMES_OUT);
    return SUCCESS;
}

static value call_shutdown(machine *m, const value *a)
{
    row opening, node;
    value result = find_socket(m, a[0], &opening, &node);
    int how = selector(m, a[1]);
    if (is_failure(result) || how < SHUT_RD || how > SHUT_RDWR)
        return is_failure(result) ? result : failure(EINVAL);
    if (kind_of(m, node) == KIND_PIPE) {
        if (how != SHUT_WR)
            machine_give_up(m, "shutting down the reading of a pair of sockets is not modelled");
        add_state(m, number_in(m, OPENING_OUTLET, opening), SOCKET_RECEIVED_ALL);
    } else if (!(number_in(m, NODE_STATE, node) & SOCKET_CONNECTED)) {
        return failure(ENOTCONN);
    }
    add_state(m, node,
              (how != SHUT_RD ? SOCKET_SENT_ALL : 0) | (how != SHUT_WR ? SOCKET_RECEIVED_ALL : 0));
    return SUCCESS;
}

/* One call of the recv() family. */
typedef struct {
    value descriptor;
    buffers to;
    int flags;
    value sender, sender_room;
    value was_cut; /* a result */
} reception;

static value receive_all(machine *m, row opening, const reception *r)
{
    if (r->to.count != 1 || r->flags & MSG_PEEK)
        machine_give_up(m, "MSG_WAITALL is modelled only for taking bytes into one buffer");
    value done = constant(0);
    while (machine_branch(m, below(m, done, r->to.total))) {
        buffers rest =
            one_buffer(m, sum(m, r->to.parts->address, done), difference(m, r->to.total, done));
        value count = receive_into(m, opening, rest, r->flags);
        if (is_failure(count) || machine_branch(m, is_zero(m, count)))
            return machine_branch(m, is_zero(m, done)) ? count : done;
        done = sum(m, done, count);
    }
    return done;
}

static value receive(machine *m, reception *r)
{
    row opening, node;
    value result = find_socket(m, r->descriptor, &opening, &node);
    if (is_failure(result))
        return result;
    bool is_datagram = is_datagram_socket(m, node);
    if (r->flags & ~(MSG_PEEK | MSG_DONTWAIT | MSG_WAITALL | MSG_NOSIGNAL | MSG_CMSG_CLOEXEC |
                     (is_datagram ? MSG_TRUNC : 0)))
        machine_give_up(m, "receiving with the flags %#x is not modelled", (unsigned)r->flags);
    value whole = is_datagram ? packet_size(m) : constant(0);
    result = !is_datagram && r->flags & MSG_WAITALL ? receive_all(m, opening, r)
                                                    : receive_into(m, opening, r->to, r->flags);
    if (is_failure(result))
        return result;
    if (!is_null(m, r->sender))
        give_address(m, is_datagram ? peer_of(m, node) : (span){r->sender, constant(0)}, r->sender,
                     r->sender_room);
    r->was_cut = below(m, result, whole);
    return r->flags & MSG_TRUNC ? whole : result;
}

static value call_recvfrom(machine *m, const value *a)
{
    reception r = {a[0], one_buffer(m, a[1], a[2]), selector(m, a[3]), a[4], a[5], constant(false)};
    return receive(m, &r);
}

#define IN_HEADER(header, member) plus(m, header, offsetof(struct msghdr, member))

static buffers buffers_of_header(machine *m, value header)
{
    value list = machine_load(m, IN_HEADER(header, msg_iov), WORD_BYTES);
    return listed_buffers(m, list, machine_load(m, IN_HEADER(header, msg_iovlen), WORD_BYTES));
}

static value call_recvmsg(machine *m, const value *a)
{
    reception r = {.descriptor = a[0], .sender_room = IN_HEADER(a[1], msg_namelen)};
    r.to = buffers_of_header(m, a[1]);
    r.flags = selector(m, a[2]);
    r.sender = machine_load(m, IN_HEADER(a[1], msg_name), WORD_BYTES);
    value result = receive(m, &r);
    if (is_failure(result))
        return result;
    if (!is_null(m, machine_load(m, IN_HEADER(a[1], msg_controllen), WORD_BYTES)))
        path_note_assumption(m->path, "no packet comes with control messages");
    machine_store(m, IN_HEADER(a[1], msg_controllen), WORD_BYTES, constant(0));
    machine_store(m, IN_HEADER(a[1], msg_flags), sizeof(int),
                  value_ite(m->pool, 32, r.was_cut, constant(MSG_TRUNC), constant(0)));
    return result;
}

static value send_to(machine *m, value descriptor, buffers from, value flags, span receiver)
{
    row opening, node;
    value result = find_socket(m, descriptor, &opening, &node);
    if (is_failure(result))
        return result;
    if (is_datagram_socket(m, node) && !is_null(m, receiver.address))
        machine_check_access(m, receiver.address, receiver.count, USE_READ);
    else
        require_peer(m, node);
    return send_from(m, opening, from, selector(m, flags));
}

static value call_sendto(machine *m, const value *a)
{
    return send_to(m, a[0], one_buffer(m, a[1], a[2]), a[3], (span){a[4], length_of(m, a[5])});
}

static value call_sendmsg(machine *m, const value *a)
{
    if (!is_null(m, machine_load(m, IN_HEADER(a[1], msg_controllen), WORD_BYTES)))
        machine_give_up(m, "sending control messages is not modelled");
    span receiver = {.address = machine_load(m, IN_HEADER(a[1], msg_name), WORD_BYTES)};
    receiver.count = widened(m, machine_load(m, IN_HEADER(a[1], msg_namelen), sizeof(socklen_t)));
    return send_to(m, a[0], buffers_of_header(m, a[1]), a[2], receiver);
}

const system_call_entry socket_calls[] = {
    CALL(socket, call_socket),           CALL(bind, call_bind),
    CALL(connect, call_connect),         CALL(listen, call_listen),
    CALL(accept, call_accept),           CALL(accept4, call_accept4),
    CALL(getsockname, call_getsockname), CALL(setsockopt, call_setsockopt),
    CALL(shutdown, call_shutdown),       CALL(recvfrom, call_recvfrom),
    CALL(recvmsg, call_recvmsg),         CALL(sendto, call_sendto),
    CALL(sendmsg, call_sendmsg),         CALL(getpeername, call_getpeername),
    CALL(getsockopt, call_getsockopt),   END_OF_CALLS,
};
