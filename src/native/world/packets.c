#include "native/world/packets.h"

#include <sys/socket.h>

#include "native/world/sleeping.h"
#include "native/world/world.h"

#define DELIVERED "packets delivered"
#define ACCEPTED "connections accepted"

void world_add_packet(machine *m, value data, value size)
{
    set_cell(m, PACKET_SIZE, add_row(m, PACKET_DATA, data), size);
}

bool is_datagram_socket(machine *m, row node)
{
    return kind_of(m, node) == KIND_SOCKET && number_in(m, NODE_MODE, node) != SOCK_STREAM;
}

void require_peer(machine *m, row node)
{
    if (kind_of(m, node) == KIND_SOCKET && !(number_in(m, NODE_STATE, node) & SOCKET_CONNECTED))
        machine_give_up(m, "a socket that is not connected is written to");
}

/* 0 after the last. With none at all, a verdict would say nothing of the code that handles them. */
static row next_packet(machine *m)
{
    if (!last_row(m, PACKET_DATA))
        machine_give_up(m, "a socket waits for a packet, and none is declared: see --packet and "
                           "sx_any_packet()");
    path_note_assumption(m->path, "the declared packets have arrived, and no other ever does");
    row next = variable_named(m, DELIVERED) + 1;
    return next <= last_row(m, PACKET_DATA) ? next : 0;
}

bool socket_is_ready(machine *m, row node)
{
    /* Else a server that reads nothing would get connections without end. */
    if (number_in(m, NODE_STATE, node) & SOCKET_LISTENS)
        return next_packet(m) && variable_named(m, ACCEPTED) < last_row(m, PACKET_DATA);
    return next_packet(m) || !is_datagram_socket(m, node);
}

void count_connection(machine *m)
{
    set_variable_named(m, ACCEPTED, variable_named(m, ACCEPTED) + 1);
}

value wait_for_packet(machine *m, row opening, int flags)
{
    if (may_wait(m, opening, flags))
        wait_for_ever(m);
    return failure(EAGAIN);
}

value packet_size(machine *m)
{
    row packet = next_packet(m);
    return packet ? difference(m, cell(m, PACKET_SIZE, packet), cell(m, PACKET_TAKEN, packet))
                  : constant(0);
}

bool stream_has_ended(machine *m, row node)
{
    uint64_t state = number_in(m, NODE_STATE, node);
    return !is_datagram_socket(m, node) && state & SOCKET_CONNECTED &&
           (state & SOCKET_RECEIVED_ALL || machine_branch(m, is_zero(m, packet_size(m))));
}

span packet_look(machine *m, row opening, value wanted, int flags)
{
    row node = number_in(m, OPENING_NODE, opening);
    uint64_t state = number_in(m, NODE_STATE, node);
    if (!is_datagram_socket(m, node) && !(state & SOCKET_CONNECTED))
        return (span){.count = failure(ENOTCONN)};
    if (!socket_is_ready(m, node))
        return (span){.count = wait_for_packet(m, opening, flags)};
    row packet = next_packet(m);
    if (!packet || state & SOCKET_RECEIVED_ALL)
        return (span){.count = constant(0)};
    value left = packet_size(m);
    return (span){sum(m, cell(m, PACKET_DATA, packet), cell(m, PACKET_TAKEN, packet)),
                  machine_branch(m, below(m, wanted, left)) ? wanted : constant_if_few(m, left)};
}

void packet_take(machine *m, row node, value count)
{
    row packet = next_packet(m);
    uint64_t state = number_in(m, NODE_STATE, node);
    if (!packet || state & SOCKET_RECEIVED_ALL)
        return;
    bool is_stream = !is_datagram_socket(m, node);
    if (is_stream && machine_branch(m, is_zero(m, count)))
        set_number(m, NODE_STATE, node, state | SOCKET_RECEIVED_ALL);
    if (is_stream && machine_branch(m, below(m, count, packet_size(m))))
        set_cell(m, PACKET_TAKEN, packet, sum(m, cell(m, PACKET_TAKEN, packet), count));
    else
        set_variable_named(m, DELIVERED, packet);
}
